//! Where an operation or a message belongs, in the program's terms.

use std::ptr;
use std::sync::OnceLock;

use crate::channel::{Message, Pending};
use crate::comm::{Communicator, ProcessId, Purpose};
use crate::envelope::{ANY_INDEX, ANY_SOURCE, ANY_TAG, Envelope, Rank, StreamIndex, Tag};

/// Gets a communicator and the way to its name. One that is the library's own has none.
pub type CommunicatorVisitor<'a> = dyn FnMut(&Communicator, &dyn Fn() -> Option<String>) + 'a;

static LIST: OnceLock<fn(&mut CommunicatorVisitor<'_>)> = OnceLock::new();

/// Communicators belong to whoever made them, so that is who must show them for a report.
pub fn list_communicators_with(list: fn(&mut CommunicatorVisitor<'_>)) {
    LIST.get_or_init(|| list);
}

/// An envelope or a pattern, and what has been found out about it. `None` is a wildcard.
pub struct Route {
    envelope: Envelope,
    /// Of a send.
    destination: Option<ProcessId>,
    pub place: Option<Place>,
}

pub struct Place {
    /// Only to tell one communicator from another.
    pub identity: usize,
    pub name: Option<String>,
    pub is_multiplex: bool,
    pub purpose: Purpose,
    /// The other side, in the communicator and in the job.
    pub peer: Option<Rank>,
    pub process: Option<ProcessId>,
}

impl Route {
    pub fn of_message(message: &Message) -> Self {
        Self { envelope: message.envelope, destination: None, place: None }
    }

    pub fn of_operation(operation: &Pending) -> Option<Self> {
        let (envelope, destination) = match *operation {
            Pending::Receive(pattern) | Pending::Probe(pattern) => (pattern.key(), None),
            Pending::Send { process, message } => (message.envelope, Some(ProcessId(process))),
            Pending::Transfer | Pending::Partitioned | Pending::Generalized => return None,
        };
        Some(Self { envelope, destination, place: None })
    }

    pub fn tag(&self) -> Option<Tag> {
        Some(self.envelope.tag()).filter(|&tag| tag != ANY_TAG)
    }

    /// The sender's.
    pub fn index(&self) -> Option<StreamIndex> {
        Some(self.envelope.index()).filter(|&index| index != ANY_INDEX)
    }

    /// The process at the other end, if that is known.
    pub fn process(&self) -> Option<ProcessId> {
        self.destination.or_else(|| self.place.as_ref()?.process)
    }

    fn locate(
        &mut self,
        communicator: &Communicator,
        name: &dyn Fn() -> Option<String>,
    ) -> Option<()> {
        let context = self.envelope.context();
        let (purpose, peer, process) = match self.destination {
            Some(process) => {
                let (purpose, rank) = communicator.decode_outgoing(context, process)?;
                (purpose, Some(rank), Some(process))
            }
            None => {
                let source = Some(self.envelope.source()).filter(|&rank| rank != ANY_SOURCE);
                let (purpose, process) = communicator.decode_incoming(context, source)?;
                (purpose, source, process)
            }
        };
        let identity = ptr::from_ref(communicator).addr();
        let is_multiplex = communicator.greatest_stream_count() > 1;
        self.place = Some(Place { identity, name: name(), is_multiplex, purpose, peer, process });
        Some(())
    }
}

/// Goes through the communicators once. What belongs to a freed one, a window or a file gets no place.
pub fn locate<'a>(routes: impl Iterator<Item = &'a mut Route>) {
    let mut lost = Vec::from_iter(routes);
    if let Some(list) = LIST.get() {
        list(&mut |communicator, name| {
            lost.retain_mut(|it| it.locate(communicator, name).is_none())
        });
    }
}
