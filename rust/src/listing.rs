//! The communicators that exist, so that the report of a deadlock can speak of ranks and tags.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use runnel::comm::Communicator;
use runnel::witness::CommunicatorVisitor;

use crate::job::process;

static LISTED: Mutex<BTreeMap<u64, (Arc<Communicator>, &str)>> = Mutex::new(BTreeMap::new());

/// Keeps a communicator on the list.
pub(crate) struct Listing(u64);

impl Listing {
    pub fn new(members: &Arc<Communicator>, kind: &'static str) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let number = MADE.fetch_add(1, Ordering::Relaxed);
        LISTED.lock().insert(number, (Arc::clone(members), kind));
        Self(number)
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        // Dropped outside the lock, since that may free a stream.
        let _removed = LISTED.lock().remove(&self.0);
    }
}

pub(crate) fn list(visit: &mut CommunicatorVisitor<'_>) {
    visit(process().world(), &|| None);
    for (number, (members, kind)) in LISTED.lock().iter() {
        visit(members, &|| Some(format!("communicator {number} ({kind})")));
    }
}
