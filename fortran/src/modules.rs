//! `mpi`, `mpi_f08`, and the modules that they are made of.
//!
//! A module's name is part of its symbols. Those that start with `mpi_f08_` have MPICH's names, so
//! that a program compiled with MPICH's modules finds here what it refers to.

use runnel_specs::table::Form;

use crate::constants::Constants;
use crate::dummy::Role;
use crate::interface::{assemble, body, declarations, unchecked};
use crate::procedure::{Binding, Prefix, Procedure};
use crate::{callbacks, include};

/// Each operator, and the end of the name of the function behind it.
pub const COMPARISONS: [(&str, &str); 2] = [("==", "eq"), ("/=", "neq")];

/// `glue/sentinels.c` knows these by their symbols.
const LINK_CONSTANTS: &str = "module mpi_f08_link_constants
    use, intrinsic :: iso_c_binding, only: c_int
    use mpi_f08_types
    implicit none
    private :: c_int
    integer(c_int), target, bind(C, name='MPIR_F08_MPI_BOTTOM') :: MPI_BOTTOM
    integer(c_int), target, bind(C, name='MPIR_F08_MPI_IN_PLACE') :: MPI_IN_PLACE
    type(MPI_Status), target, bind(C, name='MPIR_F08_MPI_STATUS_IGNORE_OBJ') :: MPI_STATUS_IGNORE
    type(MPI_Status), target, bind(C, name='MPIR_F08_MPI_STATUSES_IGNORE_OBJ') :: MPI_STATUSES_IGNORE(1)
    integer, target :: MPI_BUFFER_AUTOMATIC, MPI_ERRCODES_IGNORE(1), MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
    character(1), target :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
end module
";

pub fn all(constants: &Constants, procedures: &[Procedure]) -> String {
    [
        common(constants),
        types(constants),
        typed_constants(constants),
        LINK_CONSTANTS.to_owned(),
        mpi_f08(procedures),
        mpi(constants, procedures),
    ]
    .join("\n")
}

/// What is one entity in both modules, so that a scope may see it through both.
fn common(constants: &Constants) -> String {
    let numbers = include::parameters(&constants.numbers) + &include::features(true);
    let size = [
        "type(*), intent(in) :: x(..)",
        "integer, intent(out) :: size",
        "integer, optional, intent(out) :: ierror",
    ];
    let size =
        assemble("subroutine", "MPI_Sizeof", &["x", "size", "ierror"], &size.map(From::from));
    let synchronize = assemble("subroutine", "MPI_F_sync_reg", &["buf"], &[unchecked("buf")]);
    format!(
        "module runnel_common\n    implicit none\n{numbers}    interface\n{size}{synchronize}    \
         end interface\nend module\n"
    )
}

fn types(constants: &Constants) -> String {
    let mut text = "module mpi_f08_types
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    private
    public :: operator(==), operator(/=)
    type, public, bind(C) :: MPI_Status
        integer(c_int) :: count_lo, count_hi_and_cancelled, MPI_SOURCE, MPI_TAG, MPI_ERROR
    end type
"
    .to_owned();
    let mut functions = String::new();
    for name in constants.handles.iter().map(|handle| handle.name) {
        emit!(text, "    type, public, bind(C) :: {name}\n        integer(c_int) :: MPI_VAL");
        emit!(text, "    end type");
        for (operator, ending) in COMPARISONS {
            emit!(text, "    interface operator({operator})");
            emit!(text, "        module procedure {name}_{ending}\n    end interface");
            emit!(functions, "    elemental logical function {name}_{ending}(left, right)");
            emit!(functions, "        type({name}), intent(in) :: left, right");
            emit!(functions, "        {name}_{ending} = left%MPI_VAL {operator} right%MPI_VAL");
            emit!(functions, "    end function");
        }
    }
    format!("{text}contains\n{functions}end module\n")
}

fn typed_constants(constants: &Constants) -> String {
    let mut text =
        "module mpi_f08_compile_constants\n    use mpi_f08_types\n    implicit none\n".to_owned();
    for handle in &constants.handles {
        for constant in &handle.constants {
            let (kind, name, value) = (handle.name, constant.name, constant.value);
            emit!(text, "    type({kind}), parameter :: {name} = {kind}({value})");
        }
    }
    text + "end module\n"
}

fn mpi_f08(procedures: &[Procedure]) -> String {
    let mut text = "module mpi_f08
    use, intrinsic :: iso_c_binding, only: c_ptr
    use runnel_common
    use mpi_f08_compile_constants
    use mpi_f08_link_constants
    implicit none
    private :: c_ptr
"
    .to_owned();
    emit!(text, "    abstract interface\n{}    end interface", callbacks::abstract_interfaces());
    for callback in callbacks::predefined() {
        if let Some(interface) = callback.interface {
            emit!(text, "    procedure({interface}) :: {}", callback.name);
        }
    }
    let typed = Vec::from_iter(procedures.iter().filter(|it| it.is_in(Binding::Typed)));
    for forms in typed.chunk_by(|left, right| left.function.name == right.function.name) {
        for (procedure, prefix) in forms.iter().flat_map(|it| Prefix::BOTH.map(|first| (it, first)))
        {
            if let Some(name) = generic_name(procedure, forms[0]) {
                emit!(text, "    interface {}", prefix.before(&name));
                emit!(text, "{}    end interface", body(procedure, Binding::Typed, prefix));
            }
        }
    }
    text + "end module\n"
}

/// A large form shares the name of the `plain` one, if a compiler can tell the two apart. `None` if
/// the plain one takes large counts already.
fn generic_name(procedure: &Procedure, plain: &Procedure) -> Option<String> {
    let function = procedure.function;
    let with_kinds_resolved =
        |it| declarations(it, Binding::Typed).concat().replace("_COUNT_KIND", "_ADDRESS_KIND");
    match procedure.form {
        Form::Plain => Some(function.name.to_owned()),
        Form::Large if procedure.has(|role| role == Role::Callback) => {
            Some(function.name_in(Form::Large))
        }
        Form::Large if with_kinds_resolved(procedure) == with_kinds_resolved(plain) => None,
        Form::Large => Some(function.name.to_owned()),
    }
}

/// Its procedures are renamed and not generic, so that an array element may stand for an array.
fn mpi(constants: &Constants, procedures: &[Procedure]) -> String {
    let (mut bodies, mut renamings) = (String::new(), String::new());
    for procedure in procedures.iter().filter(|it| it.is_in(Binding::Module)) {
        for prefix in Prefix::BOTH {
            bodies += &body(procedure, Binding::Module, prefix);
            let [name, specific] =
                [Binding::Include, Binding::Module].map(|it| procedure.specific_name(it, prefix));
            if name != specific {
                emit!(renamings, "    use runnel_specifics, {name} => {specific}");
            }
        }
    }
    let constants = include::shared_with_module(constants);
    format!(
        "module runnel_specifics\n    use runnel_common\n    use mpi_f08_types\n    implicit none\n    \
         interface\n{bodies}    end interface\nend module\n\n\
         module mpi\n{renamings}    implicit none\n{constants}end module\n"
    )
}
