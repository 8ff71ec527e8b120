//! The origin's side of the commands. Each is a schedule on the window's stream.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::command::{Closing, Command, Place, load_words, store_words, tag};
use super::control::LockKind;
use super::ledger::Ledger;
use super::service::Mailbox;
use super::site::{PROGRAM, SERVICE, Site};
use super::update::{PIECE, Updater};
use crate::channel::{Destination, Label, Request, Schedule, Step, wait_until};
use crate::datatype::{Buffer, Datatype, Scratch};
use crate::envelope::Rank;
use crate::error::{Call, Result};

pub(super) struct Messenger {
    site: Arc<Site>,
    /// By rank.
    mailboxes: Box<[Mailbox]>,
    /// Held while a command is sent, so that replies are awaited in the order of their commands.
    outbox: Mutex<Outbox>,
    pub ledger: Arc<Ledger>,
}

#[derive(Default)]
struct Outbox {
    /// The datatype that each target has last been told of. A weak one keeps its address taken.
    described: FxHashMap<Rank, Weak<Datatype>>,
    /// The targets where an operation may be incomplete after it has left the ledger.
    unconfirmed: BTreeSet<Rank>,
}

/// A target buffer that a command is for.
#[derive(Clone, Copy)]
pub(super) struct Aim<'a> {
    pub rank: Rank,
    pub place: Place,
    pub datatype: &'a Datatype,
}

impl Messenger {
    pub fn new(site: Arc<Site>, mailboxes: Box<[Mailbox]>) -> Self {
        Self { site, mailboxes, outbox: Mutex::default(), ledger: Arc::default() }
    }

    pub fn put(&self, call: &'static Call, aim: Aim, data: &Buffer) -> Result<Request> {
        if data.size() <= PIECE {
            return self.operate(call, aim, Command::Put(aim.place), data, None);
        }
        let send = Step::Send(self.site.destination(aim.rank, SERVICE, tag::DATA), *data);
        self.operate(call, aim, Command::PutApart(aim.place), &Buffer::EMPTY, Some(send))
    }

    pub fn get(&self, call: &'static Call, aim: Aim, data: &Buffer) -> Result<Request> {
        let reply = self.reply(aim.rank, *data);
        self.operate(call, aim, Command::Get(aim.place), &Buffer::EMPTY, Some(reply))
    }

    /// For at most one piece.
    pub fn accumulate(
        &self,
        call: &'static Call,
        aim: Aim,
        &Updater { update, element, .. }: &Updater,
        operand: &Buffer,
        fetched: Option<&Buffer>,
    ) -> Result<Request> {
        let (place, fetches) = (aim.place, fetched.is_some());
        let reply = fetched.map(|fetched| self.reply(aim.rank, *fetched));
        self.operate(
            call,
            aim,
            Command::Accumulate { place, update, element, fetches },
            operand,
            reply,
        )
    }

    /// Returns once the lock is granted. It is not in the ledger, since no flush must wait for it.
    pub fn lock(&self, call: &'static Call, rank: Rank, kind: LockKind) -> Result<()> {
        let mut schedule = Schedule::default();
        self.push(&mut schedule, rank, Command::Lock(kind), &Buffer::EMPTY)?;
        schedule.push(Step::Receive(self.site.pattern(rank, PROGRAM, tag::GRANT), Buffer::EMPTY));
        self.run(call, schedule)?.wait(call).status.check()
    }

    /// Once this has left the ledger, so have the earlier operations, and the target has done them.
    pub fn close(&self, call: &'static Call, rank: Rank, closing: Closing) -> Result<()> {
        let mut outbox = self.outbox.lock();
        if closing == Closing::Flush && !outbox.unconfirmed.contains(&rank) {
            return Ok(());
        }
        let (mut schedule, entry) = (Schedule::default(), self.ledger.open(rank, 0));
        self.push(&mut schedule, rank, Command::Close(closing), &Buffer::EMPTY)?;
        // SAFETY: only the schedule's steps use it.
        let verdict = unsafe { schedule.adopt(Scratch::packed(size_of::<i64>())?) };
        store_words(&verdict, &[0]);
        schedule.push(self.reply(rank, verdict));
        schedule.push(Step::Wait);
        schedule.push(Step::Then(Box::new(move || entry.close(load_words(&verdict) != [0]))));
        self.run(call, schedule)?.free(call)?;
        outbox.unconfirmed.remove(&rank);
        Ok(())
    }

    /// The targets that a flush has anything to do or to report for.
    pub fn busy_targets(&self) -> Vec<Rank> {
        let outbox = self.outbox.lock();
        let mut targets = self.ledger.targets();
        targets.extend(&outbox.unconfirmed);
        targets.into_iter().collect()
    }

    /// `further` sends the data or receives the reply.
    fn operate(
        &self,
        call: &'static Call,
        Aim { rank, place, datatype }: Aim,
        command: Command,
        payload: &Buffer,
        further: Option<Step>,
    ) -> Result<Request> {
        if !self.ledger.has_room() {
            let station = self.site.station(PROGRAM);
            wait_until(call, &[station], || self.ledger.has_room().then_some(()));
        }
        // A short reply is a copy, and so shows that the target is done. But only a verdict tells
        // whether the memory was attached.
        let confirms_itself = matches!(further, Some(Step::Receive(..)))
            && place.size <= PIECE
            && self.site.attachments.is_none();
        let (mut schedule, mut outbox) = (Schedule::default(), self.outbox.lock());
        let mut copied = place.size.min(PIECE);
        let is_known = |known: &Weak<_>| ptr::eq(known.as_ptr(), datatype);
        let is_new = place.is_described && !outbox.described.get(&rank).is_some_and(is_known);
        if is_new {
            let mut words = datatype.describe();
            copied += size_of_val(&words[..]);
            // SAFETY: `push` copies the words, and nothing else has the buffer.
            let description = unsafe { Buffer::lend(&mut words) };
            self.push(&mut schedule, rank, Command::Describe, &description)?;
        }
        self.push(&mut schedule, rank, command, payload)?;
        further.into_iter().for_each(|step| schedule.push(step));
        let entry = self.ledger.open(rank, copied);
        schedule.push(Step::Wait);
        schedule.push(Step::Then(Box::new(move || entry.close(false))));
        let request = self.run(call, schedule)?;
        if is_new {
            let known = datatype.keep().map_or_else(Weak::new, |kept| Arc::downgrade(&kept));
            outbox.described.insert(rank, known);
        }
        if !confirms_itself {
            outbox.unconfirmed.insert(rank);
        }
        Ok(request)
    }

    fn push(
        &self,
        schedule: &mut Schedule,
        rank: Rank,
        command: Command,
        payload: &Buffer,
    ) -> Result<()> {
        // SAFETY: only the step below uses it.
        let message = unsafe { schedule.adopt(command.with_payload(payload)?) };
        let address = self.site.address(rank, SERVICE);
        let envelope = self.mailboxes[rank.index()].envelope(self.site.rank());
        schedule.push(Step::Send(Destination { address, envelope }, message));
        Ok(())
    }

    fn reply(&self, rank: Rank, buffer: Buffer) -> Step {
        Step::Receive(self.site.pattern(rank, PROGRAM, tag::REPLY), buffer)
    }

    fn run(&self, call: &'static Call, schedule: Schedule) -> Result<Request> {
        self.site.station(PROGRAM).run(call, schedule, Label::default())
    }
}
