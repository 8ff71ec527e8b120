//! The table's functions as Fortran procedures.

use runnel_specs::table::{CType, Form, Function, Result, Table};

use crate::dummy::{Dummy, Role, Scalar, Usage};

/// From MPI-1, where an address was a default `INTEGER`. `mpi_f08` never had them.
const SUPERSEDED: [&str; 15] = [
    "MPI_Address",
    "MPI_Attr_delete",
    "MPI_Attr_get",
    "MPI_Attr_put",
    "MPI_Errhandler_create",
    "MPI_Errhandler_get",
    "MPI_Errhandler_set",
    "MPI_Keyval_create",
    "MPI_Keyval_free",
    "MPI_Type_extent",
    "MPI_Type_hindexed",
    "MPI_Type_hvector",
    "MPI_Type_lb",
    "MPI_Type_struct",
    "MPI_Type_ub",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// `mpif.h`
    Include,
    /// `use mpi`
    Module,
    /// `use mpi_f08`
    Typed,
}

/// Each procedure has two names. The second serves profilers, and calls C's second name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Plain,
    Profiling,
}

impl Prefix {
    pub const BOTH: [Self; 2] = [Self::Plain, Self::Profiling];

    pub fn before(self, name: &str) -> String {
        if self == Self::Plain { name.to_owned() } else { format!("P{name}") }
    }
}

/// For how long a call needs its buffers. `glue/binding.h` has the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    UntilReturn,
    UntilCompletion,
    UntilFreed,
    /// Until something that no request tells of, such as the end of an epoch.
    Untold,
}

/// One form of a function.
pub struct Procedure<'table> {
    pub function: &'table Function,
    pub form: Form,
    pub dummies: Vec<Dummy>,
}

pub fn all(table: &Table) -> Result<Vec<Procedure<'_>>> {
    let functions = table.functions().filter(|function| is_bound(function));
    let forms = functions.flat_map(|it| it.forms().iter().map(move |&form| (it, form)));
    forms.map(|(function, form)| Procedure::new(function, form)).collect()
}

/// The tool interface, the conversions of handles and some extensions exist only in C.
fn is_bound(function: &Function) -> bool {
    let mut parameters = function.parameters(Form::Plain);
    let is_of_c = |(c_type, name): (CType, &str)| {
        let is_extension = c_type.base().starts_with("MPIX_") && c_type.base() != "MPIX_Stream";
        is_extension || name == "c_status"
    };
    let converts_handles = function.module == "language" && function.returns.is_some();
    let is_public = function.declared && function.profiling_name_in(Form::Plain).is_some();
    is_public && !function.tool && !converts_handles && !parameters.any(is_of_c)
}

impl<'table> Procedure<'table> {
    fn new(function: &'table Function, form: Form) -> Result<Self> {
        let address =
            if SUPERSEDED.contains(&function.name) { Scalar::Integer } else { Scalar::Address };
        let mut dummies = Vec::new();
        for argument in &function.arguments {
            let own = Dummy::all_of(argument, form, address);
            dummies.extend(own.map_err(|cause| format!("{}: {cause}", function.name))?);
        }
        if function.position("request_fns").is_some() {
            let states = dummies.iter_mut().filter(|it| matches!(it.role, Role::ExtraState(_)));
            states.for_each(|state| state.role = Role::SharedState);
        }
        Ok(Self { function, form, dummies })
    }

    pub fn is_in(&self, binding: Binding) -> bool {
        match binding {
            Binding::Typed => !SUPERSEDED.contains(&self.function.name),
            Binding::Include | Binding::Module => self.form == Form::Plain,
        }
    }

    /// The specific name, by the standard's scheme ("Interface Specifications, Procedure Names, and
    /// the Profiling Interface"). With `ts`, buffers are passed by descriptor.
    pub fn specific_name(&self, binding: Binding, prefix: Prefix) -> String {
        let suffix = match (binding, self.takes_descriptors(binding)) {
            (Binding::Include, _) | (Binding::Module, false) => "",
            (Binding::Module, true) => "_fts",
            (Binding::Typed, false) => "_f08",
            (Binding::Typed, true) => "_f08ts",
        };
        prefix.before(&self.function.name_in(self.form)) + suffix
    }

    /// What gfortran calls it.
    pub fn symbol(&self, binding: Binding, prefix: Prefix) -> String {
        self.specific_name(binding, prefix).to_lowercase() + "_"
    }

    /// Whether `mpi_f08` can use the C function of `mpif.h`.
    pub fn has_one_entry(&self) -> bool {
        let differs = |role| matches!(role, Role::Choice(_) | Role::DetachedBuffer);
        self.form == Form::Plain && !self.has(differs)
    }

    /// Otherwise the compiler passes an address, of a copy if it must. That suits a call that has
    /// done with it on return, and takes more kinds of argument, so `use mpi` prefers it.
    pub fn takes_descriptors(&self, binding: Binding) -> bool {
        self.has(|role| match (role, binding) {
            (Role::Choice(_), Binding::Typed) => true,
            (Role::Choice(Usage::Memory), Binding::Module) => true,
            (Role::Choice(_), Binding::Module) => self.term() != Term::UntilReturn,
            _ => false,
        })
    }

    pub fn has(&self, is_wanted: impl Fn(Role) -> bool) -> bool {
        self.dummies.iter().any(|dummy| is_wanted(dummy.role))
    }

    pub fn present_dummies(&self) -> impl Iterator<Item = &Dummy> {
        self.dummies.iter().filter(|dummy| dummy.role != Role::Absent)
    }

    pub fn has_ierror(&self) -> bool {
        self.function.returns.is_none() && self.function.position("variadic").is_none()
    }

    /// The type of its result, if it is a function.
    pub fn result(&self) -> Option<&'static str> {
        self.function.returns.map(|returns| match returns.0 {
            "double" => "double precision",
            "MPI_Aint" => "integer(MPI_ADDRESS_KIND)",
            _ => "integer",
        })
    }

    pub fn term(&self) -> Term {
        let Function { name, module, .. } = *self.function;
        match self.function.position("request_out") {
            _ if module == "enqueue" => Term::Untold,
            Some(_) if name.ends_with("_init") => Term::UntilFreed,
            Some(_) => Term::UntilCompletion,
            None if module == "window" || name.ends_with("_begin") => Term::Untold,
            None => Term::UntilReturn,
        }
    }
}
