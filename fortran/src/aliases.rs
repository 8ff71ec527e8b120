//! A linker script that gives each C function its further names.

use crate::callbacks;
use crate::constants::Constants;
use crate::dummy::Role;
use crate::modules::COMPARISONS;
use crate::procedure::{Binding, Prefix, Procedure};

#[derive(Default)]
struct Script(String);

impl Script {
    fn add(&mut self, alias: &str, function: &str) {
        if alias != function {
            emit!(self.0, "{alias} = {function};");
        }
    }

    /// Compilers, and their options, differ in the symbol of an external procedure.
    fn add_spellings(&mut self, name: &str, function: &str) {
        let lower = name.to_lowercase();
        for alias in [name.to_uppercase(), format!("{lower}_"), format!("{lower}__"), lower] {
            self.add(&alias, function);
        }
    }
}

pub fn all(constants: &Constants, procedures: &[Procedure]) -> String {
    let mut script = Script::default();
    for procedure in procedures {
        Prefix::BOTH.into_iter().for_each(|prefix| add_procedure(&mut script, procedure, prefix));
    }
    for callback in callbacks::predefined() {
        for prefix in Prefix::BOTH {
            script.add_spellings(&prefix.before(&callback.name), callback.implementation);
        }
    }
    for prefix in Prefix::BOTH {
        script.add_spellings(&prefix.before("MPI_F_sync_reg"), "runnel_synchronize_register");
    }
    add_names_from_mpich(&mut script, constants, procedures);
    script.0
}

fn add_procedure(script: &mut Script, procedure: &Procedure, prefix: Prefix) {
    let [included, in_module, typed] =
        [Binding::Include, Binding::Module, Binding::Typed].map(|it| procedure.symbol(it, prefix));
    if procedure.is_in(Binding::Include) {
        let name = procedure.specific_name(Binding::Include, prefix);
        script.add_spellings(&name, &included);
        if procedure.has(|role| role == Role::BasePointer) {
            script.add_spellings(&format!("{name}_cptr"), &included);
        }
        if in_module != included {
            script.add(&in_module, &typed);
        }
    }
    if procedure.has_one_entry() {
        script.add(&typed, &included);
    }
}

/// What programs refer to that were compiled with the modules of MPICH 4 or 5. This library may
/// come before MPICH's on their library path.
fn add_names_from_mpich(script: &mut Script, constants: &Constants, procedures: &[Procedure]) {
    let in_types = |name: &str| format!("__mpi_f08_types_MOD_{name}");
    for symbol in procedures.iter().map(|it| it.symbol(Binding::Typed, Prefix::Profiling)) {
        script.add(&symbol.replacen('_', "r_", 1), &symbol);
    }
    for name in constants.handles.iter().map(|handle| handle.name.to_lowercase()) {
        let (_, object) = name.split_once('_').expect("a type has a prefix");
        for (_, ending) in COMPARISONS {
            let function = in_types(&format!("{name}_{ending}"));
            script.add(&format!("__mpi_constants_MOD_{object}{ending}"), &function);
            script.add(&in_types(&format!("{name}_f08_{ending}_f")), &function);
            script.add(&in_types(&format!("{name}_f_{ending}_f08")), &function);
        }
    }
    for callback in callbacks::predefined().iter().filter(|it| it.interface.is_some()) {
        let name = callback.name.to_lowercase();
        script.add(&format!("__mpi_f08_callbacks_MOD_{name}"), callback.implementation);
    }
    for name in ["mpi_status_f082f", "mpi_status_f2f08", "pmpi_status_f082f", "pmpi_status_f2f08"] {
        script.add(&in_types(name), &format!("{name}_"));
    }
    for name in ["mpi_f_sync_reg_f08ts_", "pmpir_f_sync_reg_f08ts_"] {
        script.add(name, "runnel_synchronize_register");
    }

    let numbers = "int8 int16 int32 int64 real32 real64 real128 complex32 complex64 complex128";
    let numbers = numbers.split(' ').map(|number| format!("x{number}"));
    for kind in numbers.chain(["character".into(), "logical".into()]) {
        script.add(&in_types(&format!("mpi_sizeof_{kind}")), "mpi_sizeof_");
    }
    for kind in "ch1 cx8 cx16 i1 i2 i4 i8 l4 r4 r8".split(' ') {
        let function = format!("runnel_size_{}", kind.trim_start_matches(char::is_alphabetic));
        script.add(&format!("__mpi_sizeofs_MOD_mpi_sizeof_{kind}"), &function);
        script.add(&format!("__mpi_sizeofs_MOD_mpi_sizeof_{kind}v"), &function);
    }
}
