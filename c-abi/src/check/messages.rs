//! Sends that tell their type signature, and receives that remember theirs.

use std::ffi::c_void;
use std::sync::Arc;

use runnel::channel::{Destination, Phase, Plan, Request, Schedule, SendCall, SendMode};
use runnel::comm::Source;
use runnel::datatype::{Buffer, Datatype, Fingerprint};
use runnel::envelope::{StreamIndex, Tag};
use runnel::error::{Call, Result};

use super::ledger::{Activity, Leg};
use super::{Body, Check, subject};
use crate::abi::{MPI_Datatype, MPI_Message};
use crate::arguments::envelope::{self, Sender};
use crate::arguments::object::Comm;
use crate::arguments::status::{StatusOut, status_out};
use crate::arguments::{Argument, buffer, datatype, pointer};
use crate::calls::enqueue::Form;
use crate::calls::{point_to_point, probe};
use crate::completion;
use crate::errors::Failure;
use crate::objects::request;
use crate::observe::{Meaning, Observed};

/// `None` for a call that moves no message, or has a bad argument.
pub fn plan<'call>(observed: &Observed<'call>, check: &mut Check<'call>) -> Option<()> {
    let (call, given) = (observed.call, observed.given);
    let Some(comm) = observed.comm() else {
        check.body = Some(matched_receive(observed)?);
        return Some(());
    };
    let (own, activity) = (observed.own_index(&comm)?, &mut check.activity);
    let subject = subject(comm.handle, &comm);
    let purpose = || format!("rank {}'s {} on {subject}", comm.rank(), call.plain_name());
    let receive = |activity: &mut Activity| {
        let selection = Selection::new(observed, comm, own)?;
        activity.legs.extend(selection.source().map(|it| Leg::Receive(comm.pattern(it))));
        Some(selection)
    };
    check.body = Some(match SendCall::of(call) {
        None if observed.chapter == "probe" => {
            return given.has(Meaning::message_out).then(|| receive(activity))?.map(drop);
        }
        None => {
            let (incoming, form) = (Incoming::new(observed, purpose())?, form(observed)?);
            let selection = receive(activity)?;
            Box::new(move || incoming.receive(call, selection, comm, form))
        }
        Some(send) if given.has(Meaning::source) => {
            let outgoing = Outgoing::new(observed, send, comm, own, &subject, activity)?;
            let (incoming, form) = (Incoming::new(observed, purpose())?, form(observed)?);
            let source = receive(activity)?.source();
            Box::new(move || exchange(call, outgoing, (incoming, source), comm, form))
        }
        Some(send) => {
            let outgoing = Outgoing::new(observed, send, comm, own, &subject, activity)?;
            let (buffer, to, form) = (outgoing.buffer?, outgoing.destination?, form(observed)?);
            Box::new(move || {
                Ok(self::send(call, plan_for(send, to, comm), buffer, comm, own, form)?)
            })
        }
    });
    Some(())
}

pub(super) fn form<'call>(observed: &Observed<'call>) -> Option<Form<'call>> {
    let given = observed.given;
    // SAFETY: the invariant of `Given`.
    unsafe {
        let Some(request) = given.request_out() else {
            let status = given.status_out().map_or(Ok(StatusOut::IGNORED), |it| status_out(it));
            return status.ok().map(Form::Blocking);
        };
        let request = pointer::out(request).ok()?;
        Some(if observed.makes_persistent_request() {
            Form::Persistent(request)
        } else {
            Form::Nonblocking(request)
        })
    }
}

/// A buffer, and its datatype unless it is empty.
fn elements<'call>(
    (base, count, handle): (
        Argument<*mut c_void>,
        Argument<impl Into<i64>>,
        Argument<MPI_Datatype>,
    ),
) -> Option<(Buffer, Option<&'call Datatype>)> {
    // SAFETY: the invariant of `Given`.
    unsafe {
        let buffer = buffer::receive_buffer(base, count, handle).ok()?;
        Some((buffer, datatype::datatype(handle).ok().filter(|_| buffer.size() > 0)))
    }
}

struct Outgoing {
    /// `None` if the message is what the receive's buffer holds.
    buffer: Option<Buffer>,
    /// `None` is `MPI_PROC_NULL`.
    destination: Option<Destination>,
}

impl Outgoing {
    fn new(
        observed: &Observed,
        call: SendCall,
        comm: Comm,
        from: StreamIndex,
        subject: &str,
        activity: &mut Activity,
    ) -> Option<Self> {
        let given = observed.given;
        let own = given.send_buffer().map(|it| (it.0.map(<*const _>::cast_mut), it.1, it.2));
        let (buffer, datatype) = elements(own.or_else(|| given.in_out_buffer())?)?;
        let receiver = envelope::destination(given.destination()?, &comm).ok()?;
        let to = given.destination_stream_index().map_or(Ok(StreamIndex::FIRST), |index| {
            envelope::destination_stream_index(index, &comm, &receiver)
        });
        let tag = envelope::send_tag(given.send_tag()?).ok()?;
        let fingerprint =
            datatype.map_or(Fingerprint::UNTYPED, |it| it.cargo(buffer.size()).fingerprint);
        let buffer = own.map(|_| buffer);
        let destination = receiver.indexed(tag, from, to.ok()?).map(|target| {
            let to = comm.destination(target);
            let (rank, Tag(tag)) = (comm.rank(), target.tag);
            activity.legs.push(Leg::Send { call, to, is_buffered: is_buffered(call) });
            if given.has(Meaning::request_out) {
                let peer = target.rank;
                let about = format!("from rank {rank} to rank {peer} with tag {tag} on {subject}");
                activity.guard(buffer, about);
            }
            to.remarked(call, fingerprint)
        });
        Some(Self { buffer, destination })
    }
}

fn is_buffered(call: SendCall) -> bool {
    matches!(call.name(), "MPI_Bsend" | "MPI_Ibsend" | "MPI_Bsend_init")
}

fn plan_for(call: SendCall, to: Destination, comm: Comm) -> Plan {
    match call.name() {
        _ if is_buffered(call) => Plan::BufferedSend(to, Arc::clone(comm.buffer_for_send())),
        "MPI_Ssend" | "MPI_Issend" | "MPI_Ssend_init" => Plan::Send(to, SendMode::Synchronous),
        _ => Plan::Send(to, SendMode::Standard),
    }
}

fn send(
    call: &'static Call,
    plan: Plan,
    buffer: Buffer,
    comm: Comm,
    from: StreamIndex,
    form: Form,
) -> Result<()> {
    let (station, label) = (comm.station(from), comm.label());
    let request = match plan {
        Plan::Send(to, mode) if !matches!(form, Form::Persistent(_)) => {
            station.send(call, to, &buffer, mode, label)?
        }
        Plan::BufferedSend(to, scope) if !matches!(form, Form::Persistent(_)) => {
            station.send_buffered(call, to, &buffer, &scope).map(|()| None)?
        }
        plan => Some(station.prepare(call, plan, &buffer, label)?),
    };
    match form {
        Form::Blocking(_) => drop(request.map(|request| request.wait(call))),
        Form::Nonblocking(out) | Form::Persistent(out) => {
            // Sends that are complete otherwise share one handle, which could name no buffer.
            let complete = || station.run(call, Schedule::default(), label);
            out.set(request::handle(request.map_or_else(complete, Ok)?));
        }
    }
    Ok(())
}

fn exchange(
    call: &'static Call,
    Outgoing { buffer, destination }: Outgoing,
    (incoming, source): (Incoming, Option<Source>),
    comm: Comm,
    form: Form,
) -> Result<(), Failure> {
    let (send, receive) = ((buffer, destination), (incoming.buffer, source));
    hand_over(call, comm.start_exchange(call, send, receive, comm.label())?, form)
}

/// Waits for the request, or gives it to the program.
pub(super) fn hand_over(call: &'static Call, request: Request, form: Form) -> Result<(), Failure> {
    match form {
        Form::Blocking(status) => completion::report(request.wait(call), status)?,
        Form::Nonblocking(out) | Form::Persistent(out) => out.set(request::handle(request)),
    }
    Ok(())
}

/// The messages that a receive accepts.
#[derive(Clone, Copy)]
struct Selection {
    sender: Sender,
    tag: Option<Tag>,
    from: Option<StreamIndex>,
    to: StreamIndex,
}

impl Selection {
    fn new(observed: &Observed, comm: Comm, to: StreamIndex) -> Option<Self> {
        let given = observed.given;
        let sender = envelope::source(given.source()?, &comm).ok()?;
        let from = given.source_stream_index().map_or(Ok(Some(StreamIndex::FIRST)), |index| {
            envelope::source_stream_index(index, &comm, &sender)
        });
        let tag = envelope::receive_tag(given.receive_tag()?).ok()?;
        Some(Self { sender, tag, from: from.ok()?, to })
    }

    fn source(self) -> Option<Source> {
        self.sender.indexed(self.tag, self.from, self.to)
    }
}

struct Incoming {
    buffer: Buffer,
    /// Keeps the buffer's purpose until the engine does.
    _datatype: Option<Arc<Datatype>>,
}

impl Incoming {
    fn new(observed: &Observed, purpose: String) -> Option<Self> {
        let given = observed.given;
        let (buffer, datatype) =
            elements(given.receive_buffer().or_else(|| given.in_out_buffer())?)?;
        let Some(datatype) = datatype.filter(|_| !buffer.is_on_device()) else {
            return Some(Self { buffer, _datatype: None });
        };
        // SAFETY: the buffer was made from the datatype, and the result keeps the new one.
        let (buffer, whole) = unsafe { buffer.with_purpose(datatype, purpose.into()) }.ok()?;
        Some(Self { buffer, _datatype: Some(whole) })
    }

    fn receive(
        self,
        call: &'static Call,
        Selection { sender, tag, from, to }: Selection,
        comm: Comm,
        form: Form,
    ) -> Result<(), Failure> {
        use point_to_point::{recv_init, stream_irecv, stream_recv};
        let buffer = self.buffer;
        match form {
            Form::Blocking(status) => {
                stream_recv(call, buffer, sender, tag, comm, from, to, status)
            }
            Form::Nonblocking(out) => {
                Ok(stream_irecv(call, buffer, sender, tag, comm, from, to, out)?)
            }
            Form::Persistent(out) => Ok(recv_init(call, buffer, sender, tag, comm, out)?),
        }
    }

    fn receive_matched(
        self,
        call: &'static Call,
        message: pointer::InOut<MPI_Message>,
        form: Form,
    ) -> Result<(), Failure> {
        match form {
            Form::Blocking(status) => probe::mrecv(call, self.buffer, message, status),
            Form::Nonblocking(out) | Form::Persistent(out) => {
                Ok(probe::imrecv(call, self.buffer, message, out)?)
            }
        }
    }
}

fn matched_receive<'call>(observed: &Observed<'call>) -> Option<Body<'call>> {
    let call = observed.call;
    let message = observed.message()?;
    let (_, Phase::Matched) = request::created(message.get().bits())? else { return None };
    let (incoming, form) = (Incoming::new(observed, call.plain_name().into())?, form(observed)?);
    Some(Box::new(move || incoming.receive_matched(call, message, form)))
}
