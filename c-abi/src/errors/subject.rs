//! The objects that have error handlers, and the program's functions for each kind of them.

use std::ffi::{c_int, c_void};

use crate::abi::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Comm,
    File,
    Session,
    Win,
}

impl Kind {
    pub fn plural(self) -> &'static str {
        match self {
            Self::Comm => "communicators",
            Self::File => "files",
            Self::Session => "sessions",
            Self::Win => "windows",
        }
    }
}

/// Defines each type with a variant for each [`Kind`].
macro_rules! kinds {
    ($($kind:ident: $handle:ty, $function:ty, $with_state:ty;)+) => {
        /// The object on which an error arose.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Subject {
            $($kind($handle)),+
        }

        #[derive(Clone, Copy)]
        pub enum Function {
            $($kind($function)),+
        }

        #[derive(Clone, Copy)]
        pub enum FunctionWithState {
            $($kind($with_state)),+
        }

        $(
            impl From<$function> for Function {
                fn from(function: $function) -> Self {
                    Self::$kind(function)
                }
            }

            impl From<$with_state> for FunctionWithState {
                fn from(function: $with_state) -> Self {
                    Self::$kind(function)
                }
            }
        )+

        impl Function {
            pub fn kind(self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind),+
                }
            }

            /// Does nothing for a subject of another kind.
            pub fn call(self, subject: Subject, code: &mut c_int) {
                match (self, subject) {
                    $((Self::$kind(function), Subject::$kind(mut handle)) => {
                        // SAFETY: the program gave it as a handler, and both pointers are valid.
                        unsafe { function(&mut handle, code) }
                    })+
                    _ => {}
                }
            }
        }

        impl FunctionWithState {
            pub fn kind(self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind),+
                }
            }

            /// Does nothing for a subject of another kind.
            ///
            /// # Safety
            /// The program gave `state` with this function.
            pub unsafe fn call(self, subject: Subject, code: c_int, state: *mut c_void) {
                match (self, subject) {
                    $((Self::$kind(function), Subject::$kind(handle)) => {
                        // SAFETY: the caller's promise.
                        unsafe { function(handle, code, state) }
                    })+
                    _ => {}
                }
            }
        }
    };
}

kinds! {
    Comm: MPI_Comm, MPI_Comm_errhandler_function, MPIX_Comm_errhandler_function_x;
    File: MPI_File, MPI_File_errhandler_function, MPIX_File_errhandler_function_x;
    Session: MPI_Session, MPI_Session_errhandler_function, MPIX_Session_errhandler_function_x;
    Win: MPI_Win, MPI_Win_errhandler_function, MPIX_Win_errhandler_function_x;
}
