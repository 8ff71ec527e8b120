//! Point-to-point communication. `None` for a target or a source is `MPI_PROC_NULL`.
//!
//! A call is enqueued if its stream asks for that. One branch decides.

use std::hint::cold_path;
use std::sync::Arc;

use runnel::channel::{Plan, Request, SendMode, Status};
use runnel::comm::{Source, Target};
use runnel::datatype::Buffer;
use runnel::envelope::{StreamIndex, Tag};
use runnel::error::{Call, Result};

use super::enqueue::{self, Form};
use crate::abi::MPI_Request;
use crate::arguments::envelope::{Receiver, Sender};
use crate::arguments::object::Comm;
use crate::arguments::pointer::Out;
use crate::arguments::status::StatusOut;
use crate::completion;
use crate::errors::Failure;
use crate::objects::request::{self, RECEIVED_NOTHING, SENT};

const FIRST: StreamIndex = StreamIndex::FIRST;

/// Defines the blocking, nonblocking and persistent calls of one send mode.
macro_rules! sends {
    ($mode:ident: $blocking:ident, $nonblocking:ident, $persistent:ident) => {
        #[inline(always)]
        pub fn $blocking(
            call: &'static Call,
            buffer: Buffer,
            dest: Receiver,
            tag: Tag,
            comm: Comm,
        ) -> Result<()> {
            send_from(FIRST, call, buffer, dest.tagged(tag), comm, SendMode::$mode)
        }

        #[inline(always)]
        pub fn $nonblocking(
            call: &'static Call,
            buffer: Buffer,
            dest: Receiver,
            tag: Tag,
            comm: Comm,
            request: Out<MPI_Request>,
        ) -> Result<()> {
            isend_from(FIRST, call, buffer, dest.tagged(tag), comm, SendMode::$mode, request)
        }

        pub fn $persistent(
            call: &'static Call,
            buffer: Buffer,
            dest: Receiver,
            tag: Tag,
            comm: Comm,
            request: Out<MPI_Request>,
        ) -> Result<()> {
            prepare(call, comm.send_plan(dest.tagged(tag), SendMode::$mode), buffer, comm, request)
        }
    };
}

sends!(Standard: send, isend, send_init);
sends!(Synchronous: ssend, issend, ssend_init);

pub fn bsend(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    tag: Tag,
    comm: Comm,
) -> Result<()> {
    send_buffered(call, buffer, dest.tagged(tag), comm, Form::WITHOUT_STATUS)
}

pub fn ibsend(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    tag: Tag,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<()> {
    send_buffered(call, buffer, dest.tagged(tag), comm, Form::Nonblocking(request))
}

pub fn bsend_init(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    tag: Tag,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<()> {
    prepare(call, buffered_plan(dest.tagged(tag), comm), buffer, comm, request)
}

fn send_buffered(
    call: &'static Call,
    buffer: Buffer,
    target: Option<Target>,
    comm: Comm,
    form: Form,
) -> Result<()> {
    if let Some(queue) = comm.implicit_queue(FIRST) {
        return enqueue::message(call, queue, buffered_plan(target, comm), buffer, comm, form);
    }
    if let Some(target) = target {
        comm.station(FIRST).send_buffered(
            call,
            comm.destination(target),
            &buffer,
            comm.buffer_for_send(),
        )?;
    }
    if let Form::Nonblocking(request) = form {
        request.set(SENT);
    }
    Ok(())
}

fn buffered_plan(target: Option<Target>, comm: Comm) -> Plan {
    let plan =
        |target| Plan::BufferedSend(comm.destination(target), Arc::clone(comm.buffer_for_send()));
    target.map_or(Plan::Nothing(Status::Empty), plan)
}

#[inline(always)]
pub fn stream_send(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    tag: Tag,
    comm: Comm,
    from: StreamIndex,
    to: StreamIndex,
) -> Result<()> {
    send_from(from, call, buffer, dest.indexed(tag, from, to), comm, SendMode::Standard)
}

#[inline(always)]
pub fn stream_isend(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    tag: Tag,
    comm: Comm,
    from: StreamIndex,
    to: StreamIndex,
    request: Out<MPI_Request>,
) -> Result<()> {
    isend_from(from, call, buffer, dest.indexed(tag, from, to), comm, SendMode::Standard, request)
}

#[inline(always)]
pub fn recv(
    call: &'static Call,
    buffer: Buffer,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    status: StatusOut,
) -> Result<(), Failure> {
    stream_recv(call, buffer, source, tag, comm, Some(FIRST), FIRST, status)
}

#[inline(always)]
pub fn irecv(
    call: &'static Call,
    buffer: Buffer,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<()> {
    stream_irecv(call, buffer, source, tag, comm, Some(FIRST), FIRST, request)
}

pub fn recv_init(
    call: &'static Call,
    buffer: Buffer,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<()> {
    prepare(call, comm.receive_plan(source.tagged(tag)), buffer, comm, request)
}

#[inline(always)]
pub fn stream_recv(
    call: &'static Call,
    buffer: Buffer,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    from: Option<StreamIndex>,
    to: StreamIndex,
    status: StatusOut,
) -> Result<(), Failure> {
    let source = source.indexed(tag, from, to);
    if let Some(queue) = comm.implicit_queue(to) {
        cold_path();
        let plan = comm.receive_plan(source);
        return Ok(enqueue::message(call, queue, plan, buffer, comm, Form::Blocking(status))?);
    }
    if let Some(source) = source
        && let Some(received) =
            comm.station(source.to).receive_directly(call, comm.pattern(source), buffer)
    {
        status.set(received);
        return Ok(());
    }
    finish_receive(call, start_receive(call, buffer, source, comm)?, status)
}

#[inline(always)]
pub fn stream_irecv(
    call: &'static Call,
    buffer: Buffer,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    from: Option<StreamIndex>,
    to: StreamIndex,
    request: Out<MPI_Request>,
) -> Result<()> {
    let source = source.indexed(tag, from, to);
    if let Some(queue) = comm.implicit_queue(to) {
        cold_path();
        let plan = comm.receive_plan(source);
        return enqueue::message(call, queue, plan, buffer, comm, Form::Nonblocking(request));
    }
    let receive = start_receive(call, buffer, source, comm)?;
    request.set(receive.map_or(RECEIVED_NOTHING, request::handle));
    Ok(())
}

/// Not an exchange with a wait, which would allocate a schedule on a path that halo codes live on.
pub fn sendrecv(
    call: &'static Call,
    outgoing: Buffer,
    dest: Receiver,
    send_tag: Tag,
    incoming: Buffer,
    source: Sender,
    receive_tag: Option<Tag>,
    comm: Comm,
    status: StatusOut,
) -> Result<(), Failure> {
    let (target, source) = (dest.tagged(send_tag), source.tagged(receive_tag));
    if comm.implicit_queue(FIRST).is_some() {
        cold_path();
        return exchange(
            call,
            (Some(outgoing), target),
            (incoming, source),
            comm,
            Form::Blocking(status),
        );
    }
    let send = start_send(call, outgoing, target, comm, SendMode::Standard)?;
    let receive = start_receive(call, incoming, source, comm);
    // Both are on one stream, so this wait advances the receive too.
    finish_send(call, send)?;
    finish_receive(call, receive?, status)
}

pub fn isendrecv(
    call: &'static Call,
    outgoing: Buffer,
    dest: Receiver,
    send_tag: Tag,
    incoming: Buffer,
    source: Sender,
    receive_tag: Option<Tag>,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<(), Failure> {
    let (send, receive) =
        ((Some(outgoing), dest.tagged(send_tag)), (incoming, source.tagged(receive_tag)));
    exchange(call, send, receive, comm, Form::Nonblocking(request))
}

pub fn sendrecv_replace(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    send_tag: Tag,
    source: Sender,
    receive_tag: Option<Tag>,
    comm: Comm,
    status: StatusOut,
) -> Result<(), Failure> {
    let (send, receive) = ((None, dest.tagged(send_tag)), (buffer, source.tagged(receive_tag)));
    exchange(call, send, receive, comm, Form::Blocking(status))
}

pub fn isendrecv_replace(
    call: &'static Call,
    buffer: Buffer,
    dest: Receiver,
    send_tag: Tag,
    source: Sender,
    receive_tag: Option<Tag>,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<(), Failure> {
    let (send, receive) = ((None, dest.tagged(send_tag)), (buffer, source.tagged(receive_tag)));
    exchange(call, send, receive, comm, Form::Nonblocking(request))
}

/// With no `outgoing` buffer, the message is what `incoming` holds.
fn exchange(
    call: &'static Call,
    (outgoing, target): (Option<Buffer>, Option<Target>),
    receive @ (incoming, source): (Buffer, Option<Source>),
    comm: Comm,
    form: Form,
) -> Result<(), Failure> {
    if let Some(queue) = comm.implicit_queue(FIRST) {
        let plans = [comm.send_plan(target, SendMode::Standard), comm.receive_plan(source)];
        return Ok(enqueue::exchange(call, queue, plans, (outgoing, incoming), comm, form)?);
    }
    let send = (outgoing, target.map(|target| comm.destination(target)));
    let request = comm.start_exchange(call, send, receive, comm.label())?;
    match form {
        Form::Blocking(status) => completion::report(request.wait(call), status)?,
        Form::Nonblocking(out) => out.set(request::handle(request)),
        Form::Persistent(_) => unreachable!("the standard has no persistent send-receive"),
    }
    Ok(())
}

#[inline(always)]
fn send_from(
    from: StreamIndex,
    call: &'static Call,
    buffer: Buffer,
    target: Option<Target>,
    comm: Comm,
    mode: SendMode,
) -> Result<()> {
    if let Some(queue) = comm.implicit_queue(from) {
        cold_path();
        let plan = comm.send_plan(target, mode);
        return enqueue::message(call, queue, plan, buffer, comm, Form::WITHOUT_STATUS);
    }
    finish_send(call, start_send(call, buffer, target, comm, mode)?)
}

#[inline(always)]
fn isend_from(
    from: StreamIndex,
    call: &'static Call,
    buffer: Buffer,
    target: Option<Target>,
    comm: Comm,
    mode: SendMode,
    request: Out<MPI_Request>,
) -> Result<()> {
    if let Some(queue) = comm.implicit_queue(from) {
        cold_path();
        let plan = comm.send_plan(target, mode);
        return enqueue::message(call, queue, plan, buffer, comm, Form::Nonblocking(request));
    }
    request.set(start_send(call, buffer, target, comm, mode)?.map_or(SENT, request::handle));
    Ok(())
}

/// `None` if the send is complete.
#[inline(always)]
fn start_send(
    call: &'static Call,
    buffer: Buffer,
    target: Option<Target>,
    comm: Comm,
    mode: SendMode,
) -> Result<Option<Request>> {
    let Some(target) = target else { return Ok(None) };
    comm.station(target.from).send(call, comm.destination(target), &buffer, mode, comm.label())
}

/// A send that has started cannot fail.
#[inline(always)]
fn finish_send(call: &'static Call, send: Option<Request>) -> Result<()> {
    if let Some(request) = send {
        request.wait(call);
    }
    Ok(())
}

#[inline(always)]
fn start_receive(
    call: &'static Call,
    buffer: Buffer,
    source: Option<Source>,
    comm: Comm,
) -> Result<Option<Request>> {
    let Some(source) = source else { return Ok(None) };
    comm.station(source.to).receive(call, comm.pattern(source), &buffer, comm.label()).map(Some)
}

#[inline(always)]
pub(super) fn finish_receive(
    call: &'static Call,
    receive: Option<Request>,
    status: StatusOut,
) -> Result<(), Failure> {
    let Some(request) = receive else {
        status.set(Status::NoProcess);
        return Ok(());
    };
    completion::report(request.wait(call), status)
}

fn prepare(
    call: &'static Call,
    plan: Plan,
    buffer: Buffer,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Result<()> {
    if let Some(queue) = comm.implicit_queue(FIRST) {
        return enqueue::message(call, queue, plan, buffer, comm, Form::Persistent(request));
    }
    let prepared = comm.station(FIRST).prepare(call, plan, &buffer, comm.label())?;
    request.set(request::handle(prepared));
    Ok(())
}
