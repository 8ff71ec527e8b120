//! The program's callbacks, and the predefined ones that `glue/callbacks.c` implements.

use crate::interface::assemble;

const ADDRESS: &str = "integer(MPI_ADDRESS_KIND)";
const DATATYPE: &str = "type(MPI_Datatype)";
const MEMORY: &str = "type(c_ptr), value";
const EXTRA_STATE: (&str, &str) = ("extra_state", ADDRESS);
const IERROR: (&str, &str) = ("ierror", "integer");

/// The objects that have attributes: the word in the callbacks' names, and the handle's type.
const OWNERS: [(&str, &str); 3] =
    [("Comm", "type(MPI_Comm)"), ("Type", DATATYPE), ("Win", "type(MPI_Win)")];

pub struct Predefined {
    pub name: String,
    /// In `mpi_f08`, unless that lacks it.
    pub interface: Option<String>,
    /// The C function.
    pub implementation: &'static str,
}

pub fn predefined() -> Vec<Predefined> {
    let mut all = Vec::new();
    let mut add = |name, interface, implementation| {
        all.push(Predefined { name, interface, implementation });
    };
    for (owner, _) in OWNERS {
        let upper = owner.to_uppercase();
        let interface = |action| Some(format!("MPI_{owner}_{action}_attr_function"));
        add(format!("MPI_{upper}_DUP_FN"), interface("copy"), "runnel_duplicate");
        add(format!("MPI_{upper}_NULL_COPY_FN"), interface("copy"), "runnel_copy_nothing");
        add(format!("MPI_{upper}_NULL_DELETE_FN"), interface("delete"), "runnel_delete_nothing");
    }
    add("MPI_DUP_FN".into(), None, "runnel_duplicate_integer");
    add("MPI_NULL_COPY_FN".into(), None, "runnel_copy_nothing");
    add("MPI_NULL_DELETE_FN".into(), None, "runnel_delete_nothing");
    for (name, suffix) in [("MPI_CONVERSION_FN_NULL", ""), ("MPI_CONVERSION_FN_NULL_C", "_c")] {
        let interface = format!("MPI_Datarep_conversion_function{suffix}");
        add(name.into(), Some(interface), "runnel_convert_nothing");
    }
    all
}

/// The abstract interfaces of `mpi_f08`. The standard gives their dummies no intent.
pub fn abstract_interfaces() -> String {
    let mut text = String::new();
    let mut add = |name: &str, dummies: &[(&str, &str)]| {
        let names = Vec::from_iter(dummies.iter().map(|&(name, _)| name));
        let declare = |(name, declared): &(&str, &str)| format!("{declared} :: {name}");
        text += &assemble("subroutine", name, &names, &Vec::from_iter(dummies.iter().map(declare)));
    };
    for (suffix, count) in [("", "integer"), ("_c", "integer(MPI_COUNT_KIND)")] {
        add(
            &format!("MPI_User_function{suffix}"),
            &[("invec", MEMORY), ("inoutvec", MEMORY), ("len", count), ("datatype", DATATYPE)],
        );
        add(
            &format!("MPI_Datarep_conversion_function{suffix}"),
            &[
                ("userbuf", MEMORY),
                ("datatype", DATATYPE),
                ("count", count),
                ("filebuf", MEMORY),
                ("position", "integer(MPI_OFFSET_KIND)"),
                EXTRA_STATE,
                IERROR,
            ],
        );
    }
    for (owner, handle) in OWNERS {
        let (object, keyval) = (("object", handle), ("keyval", "integer"));
        let (original, copy) = (("attribute_val_in", ADDRESS), ("attribute_val_out", ADDRESS));
        add(
            &format!("MPI_{owner}_copy_attr_function"),
            &[object, keyval, EXTRA_STATE, original, copy, ("flag", "logical"), IERROR],
        );
        add(
            &format!("MPI_{owner}_delete_attr_function"),
            &[object, keyval, ("attribute_val", ADDRESS), EXTRA_STATE, IERROR],
        );
    }
    for owner in ["Comm", "File", "Session", "Win"] {
        add(
            &format!("MPI_{owner}_errhandler_function"),
            &[("object", &format!("type(MPI_{owner})")), ("error_code", "integer")],
        );
    }
    add("MPI_Grequest_query_function", &[EXTRA_STATE, ("status", "type(MPI_Status)"), IERROR]);
    add("MPI_Grequest_free_function", &[EXTRA_STATE, IERROR]);
    add("MPI_Grequest_cancel_function", &[EXTRA_STATE, ("complete", "logical"), IERROR]);
    add(
        "MPI_Datarep_extent_function",
        &[("datatype", DATATYPE), ("extent", ADDRESS), EXTRA_STATE, IERROR],
    );
    text
}
