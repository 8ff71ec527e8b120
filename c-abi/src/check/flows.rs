//! Who gives what to whom, as the standard defines a collective and whatever its algorithm does.

use runnel::collective::Collective;
use runnel::datatype::{Buffer, Cargo};
use runnel::envelope::{Rank, Root};

use crate::abi::MPI_Datatype;
use crate::arguments::object::Comm;
use crate::arguments::{Argument, datatype};
use crate::calls::collective::is_root;
use crate::observe::Given;

/// The datatypes of the blocks that a member sends, or of those that it receives.
#[derive(Clone, Copy)]
enum Datatypes {
    One(Argument<MPI_Datatype>),
    Each(Argument<*const MPI_Datatype>),
}

/// The block at an index, given its size.
fn cargo(datatypes: Option<Datatypes>, index: usize, size: usize) -> Cargo {
    let handle = match datatypes.filter(|_| size > 0) {
        None => return Cargo::NOTHING,
        Some(Datatypes::One(handle)) => handle,
        // SAFETY: the call's description has read that entry, since the block is not empty.
        Some(Datatypes::Each(handles)) => handles.map(|it| unsafe { it.add(index).read() }),
    };
    // SAFETY: the invariant of `Given`.
    unsafe { datatype::datatype(handle) }.expect("the description has checked it").cargo(size)
}

pub type Flow = Vec<(Rank, Cargo)>;

pub struct Flows<'call> {
    comm: Comm<'call>,
    root: Option<Root>,
    send: Option<Datatypes>,
    receive: Option<Datatypes>,
}

impl<'call> Flows<'call> {
    pub fn new(given: Given, comm: Comm<'call>, root: Option<Root>) -> Self {
        use Datatypes::{Each, One};
        let operands = (given.reduction().map(|it| One(it.3)))
            .or_else(|| given.vector_reduction().map(|it| One(it.3)));
        let send = (given.send_data().map(|it| One(it.2)))
            .or_else(|| given.send_vector().map(|it| One(it.3)))
            .or_else(|| given.send_mixture().map(|it| Each(it.3)))
            .or_else(|| given.neighbor_send_mixture().map(|it| Each(it.3)));
        let receive = (given.receive_data().map(|it| One(it.2)))
            .or_else(|| given.receive_vector().map(|it| One(it.3)))
            .or_else(|| given.receive_mixture().map(|it| Each(it.3)))
            .or_else(|| given.neighbor_receive_mixture().map(|it| Each(it.3)))
            .or(operands);
        Self { comm, root, send: send.or(receive), receive }
    }

    /// What this member sends, and what it expects.
    pub fn of(&self, collective: &Collective) -> (Flow, Flow) {
        use Collective::*;
        let (own, peers) = (self.comm.rank().index(), self.comm.peer_count() as usize);
        let sent = |index, buffer: &Buffer| cargo(self.send, index, buffer.size());
        let expected = |index, buffer: &Buffer| cargo(self.receive, index, buffer.size());
        let sent_to_each = |all: &Buffer| cargo(self.send, 0, all.size() / peers);
        let expected_of_each = |all: &Buffer| cargo(self.receive, 0, all.size() / peers);
        // A root that has its own block in place gives itself what it expects.
        let or_in_place = |block: &Option<Buffer>, side, other: &dyn Fn() -> Cargo| match block {
            Some(block) => cargo(side, 0, block.size()),
            None => other(),
        };
        match collective {
            Bystander | Barrier => Default::default(),
            Broadcast { buffer, .. } => {
                (self.at_root(|_| sent(0, buffer)), self.with_root(|| expected(0, buffer)))
            }
            Gather { send, receive, .. } => (
                self.with_root(|| or_in_place(send, self.send, &|| expected_of_each(receive))),
                self.at_root(|_| expected_of_each(receive)),
            ),
            Gatherv { send, receive, .. } => (
                self.with_root(|| or_in_place(send, self.send, &|| expected(own, &receive[own]))),
                self.at_root(|peer| expected(peer, &receive[peer])),
            ),
            Scatter { send, receive, .. } => (
                self.at_root(|_| sent_to_each(send)),
                self.with_root(|| or_in_place(receive, self.receive, &|| sent_to_each(send))),
            ),
            Scatterv { send, receive, .. } => (
                self.at_root(|peer| sent(peer, &send[peer])),
                self.with_root(|| or_in_place(receive, self.receive, &|| sent(own, &send[own]))),
            ),
            Allgather { send, receive } => {
                let block = expected_of_each(receive);
                self.alike(or_in_place(send, self.send, &|| block), block)
            }
            Allgatherv { send, receive } => {
                let block = or_in_place(send, self.send, &|| expected(own, &receive[own]));
                (self.with_each(|_| block), self.with_each(|peer| expected(peer, &receive[peer])))
            }
            Alltoall { send, receive } => {
                let block = expected_of_each(receive);
                self.alike(send.as_ref().map_or(block, sent_to_each), block)
            }
            Alltoallv { send, receive } => {
                let receives = self.with_each(|peer| expected(peer, &receive[peer]));
                let sends = |send: &Vec<Buffer>| self.with_each(|peer| sent(peer, &send[peer]));
                (send.as_ref().map_or_else(|| receives.clone(), sends), receives)
            }
            Reduce { operands, .. } => (
                self.with_root(|| sent(0, &operands.own())),
                self.at_root(|_| expected(0, &operands.receive)),
            ),
            ReduceScatter { sizes, .. } if self.comm.remote_size().is_none() => (
                self.with_each(|peer| cargo(self.send, 0, sizes[peer])),
                self.with_each(|_| cargo(self.receive, 0, sizes[own])),
            ),
            Allreduce(operands)
            | ReduceScatterBlock(operands)
            | ReduceScatter { operands, .. }
            | Scan(operands)
            | Exscan(operands) => self.alike(sent(0, &operands.own()), sent(0, &operands.own())),
            Neighborhood(all) => {
                let send = |at: usize| Some((all.sends[at].0?, sent(at, &all.sends[at].1)));
                let receive =
                    |at: usize| Some((all.receives[at].0?, expected(at, &all.receives[at].1)));
                let sends = (0..all.sends.len()).filter_map(send).collect();
                (sends, all.receiving_order().filter_map(receive).collect())
            }
        }
    }

    fn with_each(&self, block: impl Fn(usize) -> Cargo) -> Flow {
        (0..self.comm.peer_count()).map(|peer| (Rank(peer), block(peer as usize))).collect()
    }

    fn at_root(&self, block: impl Fn(usize) -> Cargo) -> Flow {
        let is_root = self.root.is_some_and(|root| is_root(root, self.comm));
        if is_root { self.with_each(block) } else { Vec::new() }
    }

    fn with_root(&self, block: impl Fn() -> Cargo) -> Flow {
        if let Some(Root::Rank(root)) = self.root { vec![(root, block())] } else { Vec::new() }
    }

    /// Where all blocks of one group must be alike, a ring of comparisons is enough.
    fn alike(&self, sent: Cargo, expected: Cargo) -> (Flow, Flow) {
        if self.comm.remote_size().is_some() {
            return (self.with_each(|_| sent), self.with_each(|_| expected));
        }
        let (Rank(own), size) = (self.comm.rank(), self.comm.size());
        let (next, previous) = (Rank((own + 1) % size), Rank((own + size - 1) % size));
        (vec![(Rank(own), sent), (next, sent)], vec![(Rank(own), expected), (previous, expected)])
    }
}
