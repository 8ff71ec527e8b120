//! The communicators, by the names that the report of a hang gives them.

use runnel::witness::CommunicatorVisitor;

use super::{COMMUNICATORS, Communicator, Threads};
use crate::abi::{MPI_COMM_SELF, MPI_COMM_WORLD, MPI_Comm};
use crate::lifecycle;

pub fn list(visit: &mut CommunicatorVisitor<'_>) {
    if let Some(started) = lifecycle::if_started() {
        visit(started.process.world(), &|| None);
    }
    COMMUNICATORS.inspect_all(|handle, object| {
        let objects = match object.threads() {
            None => std::slice::from_ref(object),
            Some(Threads::All { by_seat, .. }) => by_seat,
            Some(Threads::One { own, .. }) => std::slice::from_ref(&**own),
        };
        objects.iter().for_each(|object| visit(object, &|| Some(name(handle, object))));
    });
}

/// A name of the program's choosing is quoted, so that it cannot pass for a part of the report.
fn name(handle: MPI_Comm, object: &Communicator) -> String {
    let name = object.name.lock();
    match &*String::from_utf8_lossy(&name) {
        "" => format!("communicator {handle} of size {}", object.size()),
        name @ "MPI_COMM_WORLD" if handle == MPI_COMM_WORLD => name.into(),
        name @ "MPI_COMM_SELF" if handle == MPI_COMM_SELF => name.into(),
        name => format!("{name:?}"),
    }
}
