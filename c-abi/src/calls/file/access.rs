//! Reading and writing files. The order tells which, and where, so each body serves both.

use runnel::channel::Status;
use runnel::error;
use runnel::error::{Call, Result};
use runnel::io::Order;

use crate::abi::MPI_Request;
use crate::arguments::file::OpenFile;
use crate::arguments::pointer::Out;
use crate::arguments::status::StatusOut;
use crate::objects::file::Split;
use crate::objects::request;

pub fn access(
    call: &'static Call,
    file: OpenFile,
    order: Result<Order>,
    status: StatusOut,
) -> Result<()> {
    report(order.and_then(|order| file.access(call, order)), status)
}

pub fn start_access(
    call: &'static Call,
    file: OpenFile,
    order: Result<Order>,
    handle: Out<MPI_Request>,
) -> Result<()> {
    handle.set(request::handle(file.start_access(call, order?, file.label())?));
    Ok(())
}

pub fn access_all(
    call: &'static Call,
    file: OpenFile,
    order: Result<Order>,
    status: StatusOut,
) -> Result<()> {
    report(file.access_all(call, order), status)
}

pub fn start_access_all(
    call: &'static Call,
    file: OpenFile,
    order: Result<Order>,
    handle: Out<MPI_Request>,
) -> Result<()> {
    handle.set(request::handle(file.start_access_all(call, order, file.label())?));
    Ok(())
}

pub fn access_ordered(
    call: &'static Call,
    file: OpenFile,
    order: Result<Order>,
    status: StatusOut,
) -> Result<()> {
    report(file.access_ordered(call, order), status)
}

pub fn begin_all(call: &'static Call, file: OpenFile, order: Result<Order>) -> Result<()> {
    begin_split(call, file, order, |order| file.access_all(call, order))
}

pub fn begin_ordered(call: &'static Call, file: OpenFile, order: Result<Order>) -> Result<()> {
    begin_split(call, file, order, |order| file.access_ordered(call, order))
}

/// The standard lets it wait for the other ranks, so it does all the work. After a failure the
/// program may call the end or not.
fn begin_split(
    call: &Call,
    file: OpenFile,
    order: Result<Order>,
    access: impl FnOnce(Result<Order>) -> Result<usize>,
) -> Result<()> {
    let active = file.split.lock().as_ref().filter(|it| it.outcome.is_ok()).map(|it| it.kind);
    let refuse = |kind| Err(error!(InputOutput, "{kind}_begin has not been ended"));
    let outcome = access(active.map_or(order, refuse));
    if active.is_none() {
        *file.split.lock() = Some(Split { kind: kind(call), outcome: outcome.clone() });
    }
    outcome.map(drop)
}

pub fn end_split<Pointer>(
    call: &Call,
    file: OpenFile,
    _buffer: Pointer,
    status: StatusOut,
) -> Result<()> {
    let kind = kind(call);
    let split = file.split.lock().take_if(|split| split.kind == kind);
    report(
        split.ok_or_else(|| error!(InputOutput, "no {kind}_begin is under way"))?.outcome,
        status,
    )
}

fn kind(call: &Call) -> &'static str {
    call.plain_name().trim_end_matches("_begin").trim_end_matches("_end")
}

/// An access that failed vouches for no byte.
fn report(outcome: Result<usize>, status: StatusOut) -> Result<()> {
    status.set(Status::Transferred(*outcome.as_ref().unwrap_or(&0)));
    outcome.map(drop)
}
