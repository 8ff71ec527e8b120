//! A procedure's interface body.

use crate::dummy::{Dummy, Role, Scalar};
use crate::procedure::{Binding, Prefix, Procedure, Term};

pub fn body(procedure: &Procedure, binding: Binding, prefix: Prefix) -> String {
    let mut names = Vec::from_iter(procedure.present_dummies().map(|dummy| dummy.name));
    let mut declarations = declarations(procedure, binding);
    if procedure.has_ierror() {
        names.push("ierror");
        let optional = if binding == Binding::Typed { ", optional" } else { "" };
        // With no intent, since programs pass one variable as a code and as `ierror`.
        declarations.push(format!("integer{optional} :: ierror"));
    }
    let name = procedure.specific_name(binding, prefix);
    declarations.extend(procedure.result().map(|result| format!("{result} :: {name}")));
    let kind = if procedure.result().is_some() { "function" } else { "subroutine" };
    assemble(kind, &name, &names, &declarations)
}

pub fn assemble(kind: &str, name: &str, dummies: &[&str], declarations: &[String]) -> String {
    let mut text = format!("        {kind} {name}({})\n            import\n", dummies.join(", "));
    for line in declarations.iter().flat_map(|declaration| declaration.lines()) {
        emit!(text, "            {line}");
    }
    text + &format!("        end {kind}\n")
}

/// Of all the dummies but `ierror`.
pub fn declarations(procedure: &Procedure, binding: Binding) -> Vec<String> {
    procedure.present_dummies().map(|dummy| declaration(dummy, procedure, binding)).collect()
}

/// What a call may write has no intent, since C's types do not tell whether it is read too.
fn declaration(dummy: &Dummy, procedure: &Procedure, binding: Binding) -> String {
    let (name, is_typed) = (dummy.name, binding == Binding::Typed);
    let of = |scalar| scalar_type(scalar, binding);
    let (declared, shape) = match dummy.role {
        Role::Absent => unreachable!("it is no dummy"),
        Role::Value(scalar)
        | Role::Variable(scalar)
        | Role::ExtraState(scalar)
        | Role::AttributeIn(scalar)
        | Role::AttributeOut(scalar) => (of(scalar), ""),
        Role::Array(scalar) => (of(scalar), "(*)"),
        Role::NarrowAddress | Role::Index | Role::TextLength => (of(Scalar::Integer), ""),
        Role::SharedState => (of(Scalar::Address) + ", target", ""),
        Role::Triplets => (of(Scalar::Integer), "(3, *)"),
        Role::StatusAsType => ("type(MPI_Status)".into(), ""),
        Role::Status if is_typed => ("type(MPI_Status)".into(), ""),
        Role::Statuses if is_typed => ("type(MPI_Status)".into(), "(*)"),
        Role::NarrowAddresses
        | Role::Weights
        | Role::ErrorCodes
        | Role::Indices
        | Role::Status
        | Role::Statuses
        | Role::StatusAsIntegers => (of(Scalar::Integer), "(*)"),
        Role::Choice(_) if !procedure.takes_descriptors(binding) => return unchecked(name),
        // As a target its address escapes, so the compiler expects a later wait to change it. The
        // procedure is not `bind(C)`, since gfortran would then move an allocatable `a` for `a%x`.
        Role::Choice(_) if procedure.term() == Term::UntilReturn => {
            ("type(*), target".into(), "(..)")
        }
        Role::Choice(_) => ("type(*), target, asynchronous".into(), "(..)"),
        Role::BasePointer | Role::DetachedBuffer if is_typed => ("type(c_ptr)".into(), ""),
        Role::BasePointer | Role::DetachedBuffer => return unchecked(name),
        Role::Text | Role::Name | Role::TextOut => ("character(*)".into(), ""),
        Role::Commands | Role::Arguments => ("character(*)".into(), "(*)"),
        Role::ArgumentLists => ("character(*)".into(), "(count, *)"),
        Role::Callback if is_typed => (format!("procedure({})", dummy.c_type.base()), ""),
        Role::Callback => ("external".into(), ""),
    };
    let intent = if dummy.is_read_only() { ", intent(in)" } else { "" };
    format!("{declared}{intent} :: {name}{shape}")
}

/// Takes the address of anything.
pub fn unchecked(name: &str) -> String {
    format!("!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}\ntype(*), target :: {name}(*)")
}

fn scalar_type(scalar: Scalar, binding: Binding) -> String {
    match scalar {
        Scalar::Handle(name) if binding == Binding::Typed => format!("type({name})"),
        Scalar::Integer | Scalar::Handle(_) => "integer".into(),
        Scalar::Logical => "logical".into(),
        Scalar::Address => "integer(MPI_ADDRESS_KIND)".into(),
        Scalar::Offset => "integer(MPI_OFFSET_KIND)".into(),
        Scalar::Count => "integer(MPI_COUNT_KIND)".into(),
    }
}
