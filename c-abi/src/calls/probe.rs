//! Probes and matched receives.

use std::ffi::c_int;

use runnel::channel::{Label, Phase, Request, Station, Status, Subject, advance, wait_for};
use runnel::comm::Source;
use runnel::datatype::Buffer;
use runnel::envelope::{Pattern, StreamIndex, Tag};
use runnel::error;
use runnel::error::{Call, ErrorClass, Result};

use super::point_to_point::finish_receive;
use crate::abi::{MPI_MESSAGE_NO_PROC, MPI_MESSAGE_NULL, MPI_Message, MPI_Request};
use crate::arguments::envelope::Sender;
use crate::arguments::object::{Comm, invalid};
use crate::arguments::pointer::{InOut, Out};
use crate::arguments::status::StatusOut;
use crate::errors::Failure;
use crate::objects::request::{self, RECEIVED_NOTHING};

const FIRST: StreamIndex = StreamIndex::FIRST;
const NO_PROCESS: (MPI_Message, Status) = (MPI_MESSAGE_NO_PROC, Status::NoProcess);

pub fn probe(
    call: &'static Call,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    status: StatusOut,
) -> Result<()> {
    stream_probe(call, source, tag, comm, Some(FIRST), FIRST, status)
}

pub fn iprobe(
    call: &'static Call,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    flag: Out<c_int>,
    status: StatusOut,
) -> Result<()> {
    stream_iprobe(call, source, tag, comm, Some(FIRST), FIRST, flag, status)
}

pub fn stream_probe(
    call: &'static Call,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    from: Option<StreamIndex>,
    to: StreamIndex,
    status: StatusOut,
) -> Result<()> {
    let search = Search::new(call, source.indexed(tag, from, to), comm)?;
    status.set(search.map_or(Status::NoProcess, |search| search.wait(comm, Search::look)));
    Ok(())
}

pub fn stream_iprobe(
    call: &'static Call,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    from: Option<StreamIndex>,
    to: StreamIndex,
    flag: Out<c_int>,
    status: StatusOut,
) -> Result<()> {
    let search = Search::new(call, source.indexed(tag, from, to), comm)?;
    let found = search.map_or(Some(Status::NoProcess), |search| search.test(Search::look));
    flag.set(found.is_some().into());
    if let Some(found) = found {
        status.set(found);
    }
    Ok(())
}

pub fn mprobe(
    call: &'static Call,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    message: Out<MPI_Message>,
    status: StatusOut,
) -> Result<()> {
    let search = Search::new(call, source.tagged(tag), comm)?;
    let (handle, found) =
        search.map_or(Ok(NO_PROCESS), |search| search.wait(comm, Search::take))?;
    message.set(handle);
    status.set(found);
    Ok(())
}

pub fn improbe(
    call: &'static Call,
    source: Sender,
    tag: Option<Tag>,
    comm: Comm,
    flag: Out<c_int>,
    message: Out<MPI_Message>,
    status: StatusOut,
) -> Result<()> {
    let search = Search::new(call, source.tagged(tag), comm)?;
    let found =
        search.map_or(Some(Ok(NO_PROCESS)), |search| search.test(Search::take)).transpose()?;
    flag.set(found.is_some().into());
    message.set(found.map_or(MPI_MESSAGE_NULL, |(handle, _)| handle));
    if let Some((_, found)) = found {
        status.set(found);
    }
    Ok(())
}

pub fn mrecv(
    call: &'static Call,
    buffer: Buffer,
    message: InOut<MPI_Message>,
    status: StatusOut,
) -> Result<(), Failure> {
    finish_receive(call, start_matched(call, buffer, message)?, status)
}

pub fn imrecv(
    call: &'static Call,
    buffer: Buffer,
    message: InOut<MPI_Message>,
    request: Out<MPI_Request>,
) -> Result<()> {
    request.set(start_matched(call, buffer, message)?.map_or(RECEIVED_NOTHING, request::handle));
    Ok(())
}

/// `None` for `MPI_MESSAGE_NO_PROC`.
fn start_matched(
    call: &'static Call,
    buffer: Buffer,
    message: InOut<MPI_Message>,
) -> Result<Option<Request>> {
    let argument = message.argument();
    let receive = match request::created(argument.value.bits()) {
        Some((request, Phase::Matched)) => Some(request),
        _ if argument.value == MPI_MESSAGE_NO_PROC => None,
        _ => {
            return Err(invalid(
                ErrorClass::Request,
                "a matched message",
                argument.name,
                argument.value,
            ));
        }
    };
    message.set(MPI_MESSAGE_NULL);
    Ok(receive.inspect(|request| request.receive_matched(call, &buffer)))
}

struct Search {
    call: &'static Call,
    index: StreamIndex,
    station: &'static Station,
    pattern: Pattern,
    label: Label,
}

impl Search {
    /// `None` for `MPI_PROC_NULL`.
    fn new(call: &'static Call, source: Option<Source>, comm: Comm) -> Result<Option<Self>> {
        let Some(source) = source else { return Ok(None) };
        if comm.implicit_queue(source.to).is_some() {
            return Err(error!(
                UnsupportedOperation,
                "the stream's calls are enqueued implicitly, and a probe must answer at once"
            ));
        }
        let (station, pattern) = (comm.station(source.to), comm.pattern(source));
        Ok(Some(Self { call, index: source.to, station, pattern, label: comm.label() }))
    }

    fn look(&self) -> Option<Status> {
        self.station.probe(self.call, &self.pattern)
    }

    fn take(&self) -> Option<Result<(MPI_Message, Status)>> {
        let taken = self.station.probe_matched(self.call, &self.pattern, self.label).transpose()?;
        Some(taken.map(|(message, status)| {
            (MPI_Message::from_bits(request::handle(message).bits()), status)
        }))
    }

    fn test<T>(&self, attempt: impl Fn(&Self) -> Option<T>) -> Option<T> {
        attempt(self).or_else(|| {
            advance(self.call, &[self.station]);
            attempt(self)
        })
    }

    fn wait<T>(&self, comm: Comm, attempt: impl Fn(&Self) -> Option<T>) -> T {
        attempt(self).unwrap_or_else(|| {
            // A probe has no request to keep the stream, should another thread free the communicator.
            let _stream = comm.stream(self.index).cloned();
            wait_for(self.call, &[self.station], || Subject::Probe(self.pattern), || attempt(self))
        })
    }
}
