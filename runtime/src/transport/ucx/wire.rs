//! A wire is a worker. Packets are eager active messages or [`tagged`] ones, and a push is an
//! active message by rendezvous or a series of [pieces](super::pieces).

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::mem;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::callbacks::{Listener, Notice};
use super::context::Context;
use super::expected::{Expected, Mismatch};
use super::log;
use super::pieces::Remainder;
use super::sys::{self, Handle, Status, StatusPointer};
use super::tagged;
use super::worker::{Endpoint, Worker};
use crate::error;
use crate::error::Result;
use crate::transport::Bytes;
use crate::transport::fabric::{Event, Head, LinkId, Pollable, Region, Token, TransferId, Wire};

pub struct UcxWire {
    /// First, so that it is dropped before the copies that its requests read.
    worker: Worker,
    /// The worker's address and a checksum of it.
    greeting: Vec<u8>,
    /// A link has no endpoint before it is connected, nor once it is broken.
    links: Vec<Option<Endpoint>>,
    /// By their requests.
    operations: FxHashMap<Handle, Operation>,
    /// For the next poll.
    outcomes: VecDeque<Outcome>,
    /// The memory of the last copy, for the next one.
    spare: Copies,
    has_only_tcp: bool,
    pushes_pieces: bool,
}

// SAFETY: a serialized worker may be used from any thread, and all that points into it,
// every `Rc` included, moves with it.
unsafe impl Send for UcxWire {}

struct Operation {
    link: LinkId,
    /// What to report if it succeeds.
    outcome: Option<Outcome>,
    copies: Copies,
}

/// What UCX reads until an operation is over.
#[derive(Default)]
struct Copies {
    header: Vec<u8>,
    body: Vec<mem::MaybeUninit<u8>>,
}

enum Outcome {
    Landed(TransferId),
    Pushed(TransferId),
    /// One piece of a push has gone.
    Continued(Remainder),
    Broken(LinkId, String),
}

impl UcxWire {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let worker = Worker::new(context)?;
        let mut greeting = worker.address()?;
        greeting.extend(checksum(&greeting));
        Ok(Self {
            worker,
            greeting,
            links: Vec::new(),
            operations: FxHashMap::default(),
            outcomes: VecDeque::new(),
            spare: Copies::default(),
            has_only_tcp: context.has_only_tcp,
            pushes_pieces: context.has_only_tcp && context.has_long_segments,
        })
    }

    /// The same for every link.
    pub fn greeting(&self) -> &[u8] {
        &self.greeting
    }

    #[inline(always)]
    pub fn send_packet(&mut self, link: LinkId, head: &[u8], body: &Bytes) {
        if let Some(endpoint) = self.links[link.0 as usize]
            && !self.worker.send_at_once(endpoint, head, body)
        {
            self.send_copy(link, endpoint, head, body);
        }
    }

    #[inline(never)]
    fn send_copy(&mut self, link: LinkId, endpoint: Endpoint, head: &[u8], body: &Bytes) {
        let copies = self.copy(head, body);
        // SAFETY: the operation keeps the copies.
        let started = unsafe { self.worker.send(endpoint, &copies.header, &copies.body) };
        self.follow(started, Operation { link, outcome: None, copies });
    }

    fn send_piece(&mut self, mut remainder: Remainder) {
        let link = remainder.link;
        let Some(endpoint) = self.links[link.0 as usize] else { return };
        let (label, piece) = remainder.take_piece();
        let copies = self.copy(&label.encode(), &[]);
        // SAFETY: the operation keeps the label's copy, and the caller of `push` lent the memory.
        let started = unsafe { self.worker.send_piece(endpoint, &copies.header, piece) };
        let outcome = if remainder.is_empty() {
            Outcome::Pushed(remainder.transfer)
        } else {
            Outcome::Continued(remainder)
        };
        self.follow(started, Operation { link, outcome: Some(outcome), copies });
    }

    fn copy(&mut self, header: &[u8], body: &Bytes) -> Copies {
        let mut copies = mem::take(&mut self.spare);
        header.clone_into(&mut copies.header);
        body.clone_into(&mut copies.body);
        copies
    }

    fn follow(&mut self, started: StatusPointer, operation: Operation) {
        match sys::immediate_status(started) {
            Some(status) => self.finish(operation, status),
            None => drop(self.operations.insert(started, operation)),
        }
    }

    fn finish(&mut self, operation: Operation, status: Status) {
        if operation.copies.header.capacity() > 0 {
            self.spare = operation.copies;
        }
        match status {
            sys::UCS_OK => self.outcomes.extend(operation.outcome),
            _ => self.break_link(operation.link, log::explain(self.worker.api, status)),
        }
    }

    /// Only the first cause is reported.
    #[cold]
    fn break_link(&mut self, link: LinkId, cause: String) {
        if self.links[link.0 as usize].take().is_some() {
            self.outcomes.push_back(Outcome::Broken(link, cause));
        }
    }

    fn take_notice(&mut self, notice: Notice, listener: &mut Listener<'_>) {
        match notice {
            Notice::Packet { head, body } => listener(Event::Packet { head: &head, body: &body }),
            Notice::Push { token, length, descriptor } => {
                let expected = self.worker.mailbox.expectations.borrow_mut().take(&token, length);
                if let Some(Ok(Expected { link, transfer, into, .. })) = expected {
                    // SAFETY: the length is right, and the caller of `expect` lent the memory.
                    let started = unsafe { self.worker.accept(descriptor, into) };
                    let outcome = Some(Outcome::Landed(transfer));
                    return self
                        .follow(started, Operation { link, outcome, copies: Copies::default() });
                }
                // SAFETY: straight from the notice.
                unsafe { self.worker.refuse(descriptor) };
                if let Some(Err(Mismatch { link, cause })) = expected {
                    self.break_link(link, cause);
                }
            }
            Notice::Stored(Ok(transfer)) => listener(Event::Landed(transfer)),
            Notice::Stored(Err(Mismatch { link, cause })) => self.break_link(link, cause),
            Notice::Finished { request, status } => {
                // SAFETY: straight from the notice.
                unsafe { self.worker.free(request) };
                let operation = self.operations.remove(&request).expect("each request is followed");
                self.finish(operation, status);
            }
            Notice::Failed { endpoint, status } => {
                if let Some(index) = self.links.iter().position(|&e| e == Some(Endpoint(endpoint)))
                {
                    self.break_link(LinkId(index as u32), log::explain(self.worker.api, status));
                }
            }
        }
    }

    #[inline(never)]
    fn report(&mut self, listener: &mut Listener<'_>) {
        while let Some(notice) = self.worker.mailbox.take() {
            self.take_notice(notice, listener);
        }
        // What these add waits for the next poll, so that a long push does not keep us from receiving.
        for _ in 0..self.outcomes.len() {
            match self.outcomes.pop_front().expect("it was counted") {
                Outcome::Landed(transfer) => listener(Event::Landed(transfer)),
                Outcome::Pushed(transfer) => listener(Event::Pushed(transfer)),
                Outcome::Continued(remainder) => self.send_piece(remainder),
                Outcome::Broken(link, cause) => listener(Event::Broken { link, cause: &cause }),
            }
        }
    }
}

fn checksum(address: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one(address).to_le_bytes()
}

impl Pollable for UcxWire {
    fn descriptor(&self) -> BorrowedFd<'_> {
        self.worker.descriptor()
    }

    fn arm(&mut self) -> bool {
        self.outcomes.is_empty() && self.worker.arm()
    }
}

impl Wire for UcxWire {
    fn open(&mut self, link: LinkId) -> Result<Vec<u8>> {
        self.links.resize(link.0 as usize + 1, None);
        Ok(self.greeting.clone())
    }

    fn connect(&mut self, link: LinkId, greeting: &[u8]) -> Result<()> {
        let (address, _) = greeting
            .split_last_chunk()
            .filter(|(address, sum)| !address.is_empty() && checksum(address) == **sum)
            .ok_or_else(|| error!(Other, "the peer's UCX address is damaged"))?;
        // SAFETY: the checksum shows that a wire made it.
        self.links[link.0 as usize] = Some(unsafe { self.worker.connect(address) }?);
        Ok(())
    }

    fn send(&mut self, link: LinkId, head: &Head, body: &Bytes) {
        if self.has_only_tcp
            && body.len() <= tagged::LONGEST_BODY
            && let Some(endpoint) = self.links[link.0 as usize]
            && self.worker.send_tagged(
                endpoint,
                tagged::join(&mut [mem::MaybeUninit::uninit(); _], head, body),
            )
        {
            return;
        }
        self.send_packet(link, head, body);
    }

    unsafe fn expect(&mut self, link: LinkId, transfer: TransferId, into: Region) -> Option<Token> {
        // SAFETY: the caller's promise.
        Some(unsafe { self.worker.mailbox.expectations.borrow_mut().add(link, transfer, into) })
    }

    unsafe fn push(&mut self, link: LinkId, transfer: TransferId, token: &Token, from: Region) {
        if self.pushes_pieces {
            return self.send_piece(Remainder::new(link, transfer, *token, from));
        }
        let Some(endpoint) = self.links[link.0 as usize] else { return };
        let copies = self.copy(token, &[]);
        // SAFETY: the operation keeps the token's copy, and the caller lends the memory.
        let started = unsafe { self.worker.push(endpoint, &copies.header, from) };
        self.follow(started, Operation { link, outcome: Some(Outcome::Pushed(transfer)), copies });
    }

    fn poll(&mut self, listener: &mut dyn FnMut(Event<'_>)) -> bool {
        let progressed = self.worker.progress(listener);
        if self.worker.mailbox.is_empty() && self.outcomes.is_empty() {
            return progressed;
        }
        self.report(listener);
        true
    }
}
