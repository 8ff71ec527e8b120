//! `mpif.h`. Its lines start in column 7 and end by 72, so that fixed and free form both take them.

use crate::callbacks;
use crate::constants::{Constants, Number};
use crate::procedure::{Binding, Prefix, Procedure};

/// The constants that the library knows by their addresses, in MPICH's common blocks.
/// `glue/sentinels.c` has the same layout.
const SENTINELS: &str = "      integer MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC(1)
      integer MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
      integer MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
      integer MPI_ERRCODES_IGNORE(1)
      integer MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
      character(1) MPI_ARGVS_NULL(1, 1), MPI_ARGV_NULL(1)
      common /mpipriv1/ MPI_BOTTOM, MPI_IN_PLACE, MPI_STATUS_IGNORE
      common /mpipriv2/ MPI_STATUSES_IGNORE, MPI_ERRCODES_IGNORE
      common /mpiprivc/ MPI_ARGVS_NULL, MPI_ARGV_NULL
      common /mpifcmb5/ MPI_UNWEIGHTED
      common /mpifcmb9/ MPI_WEIGHTS_EMPTY
      common /mpifcmba/ MPI_BUFFER_AUTOMATIC
      save /mpipriv1/, /mpipriv2/, /mpiprivc/
      save /mpifcmb5/, /mpifcmb9/, /mpifcmba/
";

pub fn mpif(constants: &Constants, procedures: &[Procedure]) -> String {
    let mut text = "! Runnel's Fortran interface to MPI. Generated from the table.\n".to_owned();
    text += &parameters(&constants.numbers);
    text += &shared_with_module(constants);
    text += &features(false);
    for procedure in procedures {
        if let Some(result) = procedure.result() {
            for name in Prefix::BOTH.map(|it| procedure.specific_name(Binding::Include, it)) {
                emit!(text, "      {result} {name}\n      external {name}");
            }
        }
    }
    text
}

/// What `use mpi` declares in the same way.
pub fn shared_with_module(constants: &Constants) -> String {
    let mut text = parameters(constants.handle_constants()) + SENTINELS;
    for callback in callbacks::predefined() {
        emit!(text, "      external {}", callback.name);
    }
    text
}

pub fn parameters<'a>(numbers: impl IntoIterator<Item = &'a Number>) -> String {
    let declare = |Number { name, value, declared }: &Number| {
        format!("      {declared} {name}\n      parameter ({name} = {value})\n")
    };
    numbers.into_iter().map(declare).collect()
}

/// Both take descriptors for buffers, and so explicit interfaces.
pub fn features(has_interfaces: bool) -> String {
    let declare =
        |name| format!("      logical {name}\n      parameter ({name} = .{has_interfaces}.)\n");
    ["MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING"].map(declare).concat()
}
