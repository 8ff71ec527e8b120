//! The commands of one origin that are not yet complete there.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::envelope::Rank;

/// Past either bound a further operation waits, so a flood takes bounded memory at both ends.
const MOST_ENTRIES: usize = 1024;
const MOST_BYTES: usize = 4 << 20;

/// Its lock is taken while a channel is borrowed, so nothing is done under it.
#[derive(Default)]
pub(super) struct Ledger {
    accounts: Mutex<Accounts>,
    /// It orders nothing: a flush covers only the commands that happened before it.
    has_been_used: AtomicBool,
}

#[derive(Default)]
struct Accounts {
    open: BTreeSet<(Rank, Serial)>,
    next: Serial,
    /// What the open commands have had copied.
    bytes: usize,
    /// The targets that have refused an operation, until a call reports that.
    refusals: BTreeSet<Rank>,
}

/// Lets a flush wait for what came before it, however much other threads add.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Serial(u64);

/// An open command. Dropping it takes it out.
pub(super) struct Entry {
    ledger: Arc<Ledger>,
    key: (Rank, Serial),
    bytes: usize,
}

impl Ledger {
    /// False for many windows, whose every operation is loads and stores.
    #[inline(always)]
    pub fn has_been_used(&self) -> bool {
        self.has_been_used.load(Ordering::Relaxed)
    }

    pub fn has_room(&self) -> bool {
        let accounts = self.accounts.lock();
        accounts.open.len() < MOST_ENTRIES && accounts.bytes < MOST_BYTES
    }

    pub fn open(self: &Arc<Self>, target: Rank, bytes: usize) -> Entry {
        let mut accounts = self.accounts.lock();
        self.has_been_used.store(true, Ordering::Relaxed);
        let key = (target, accounts.next);
        accounts.open.insert(key);
        accounts.next.0 += 1;
        accounts.bytes += bytes;
        Entry { ledger: Arc::clone(self), key, bytes }
    }

    pub fn now(&self) -> Serial {
        self.accounts.lock().next
    }

    pub fn is_settled(&self, target: Rank, before: Serial) -> bool {
        self.accounts.lock().open.range((target, Serial(0))..(target, before)).next().is_none()
    }

    /// Those with an open command or a refusal.
    pub fn targets(&self) -> BTreeSet<Rank> {
        let accounts = self.accounts.lock();
        accounts.open.iter().map(|&(target, _)| target).chain(accounts.refusals.clone()).collect()
    }

    pub fn take_refusal(&self, target: Rank) -> bool {
        self.accounts.lock().refusals.remove(&target)
    }
}

impl Entry {
    pub fn close(self, reports_refusal: bool) {
        if reports_refusal {
            self.ledger.accounts.lock().refusals.insert(self.key.0);
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut accounts = self.ledger.accounts.lock();
        accounts.open.remove(&self.key);
        accounts.bytes -= self.bytes;
    }
}
