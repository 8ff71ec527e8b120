//! A queue with many writers and one reader, linked through entries that the writers own.
//!
//! It is never full, and a writer that is descheduled halfway holds nobody up. Writers push onto
//! a stack; the reader takes the whole stack and turns it round, so there is no ABA problem.

use std::num::NonZeroU32;

use crate::sync::{AtomicU32, Ordering};

/// The name of the next entry, or zero.
#[derive(Default)]
#[repr(transparent)]
pub struct Link(AtomicU32);

#[derive(Default)]
#[repr(transparent)]
pub struct Inbox {
    newest: AtomicU32,
}

impl Inbox {
    /// Hands over the entry called `name`, whose link this is.
    pub fn push(&self, name: NonZeroU32, link: &Link) {
        let mut newest = 0;
        loop {
            link.0.store(newest, Ordering::Relaxed);
            // Pairs with the acquires in `take` and `peek`. Later pushes continue the release
            // sequence.
            match self.newest.compare_exchange(
                newest,
                name.get(),
                Ordering::Release,
                Ordering::Relaxed,
            ) {
                Ok(_) => return,
                Err(current) => newest = current,
            }
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.newest.load(Ordering::Relaxed) == 0
    }

    /// Every entry pushed so far, newest first. They stay in the inbox, so only its reader may look.
    pub fn peek<'a>(
        &self,
        link_of: impl Fn(NonZeroU32) -> &'a Link,
    ) -> impl Iterator<Item = NonZeroU32> {
        // Pairs with the release in `push`.
        let newest = NonZeroU32::new(self.newest.load(Ordering::Acquire));
        std::iter::successors(newest, move |&name| {
            NonZeroU32::new(link_of(name).0.load(Ordering::Relaxed))
        })
    }

    /// Every entry pushed so far, oldest first. An entry may be pushed again as soon as it is yielded.
    pub fn take<'a>(
        &self,
        link_of: impl Fn(NonZeroU32) -> &'a Link,
    ) -> impl Iterator<Item = NonZeroU32> {
        let (mut older, mut newer) = (self.newest.swap(0, Ordering::Acquire), 0);
        while let Some(name) = NonZeroU32::new(older) {
            let link = &link_of(name).0;
            older = link.load(Ordering::Relaxed);
            link.store(newer, Ordering::Relaxed);
            newer = name.get();
        }
        std::iter::from_fn(move || {
            let name = NonZeroU32::new(newer)?;
            newer = link_of(name).0.load(Ordering::Relaxed);
            Some(name)
        })
    }
}

#[cfg(all(test, loom))]
mod model {
    use loom::thread;

    use super::*;
    use crate::sync::UnsafeCell;
    use crate::testing::{bounded_model, leak};

    struct Entry {
        link: Link,
        value: UnsafeCell<u32>,
    }

    #[derive(Clone, Copy)]
    struct Entries(&'static [Entry; 4]);

    // SAFETY: loom checks every access.
    unsafe impl Send for Entries {}

    impl Entries {
        fn new() -> Self {
            Self(leak([(); 4].map(|()| Entry { link: Link::default(), value: UnsafeCell::new(0) })))
        }

        fn send(self, inbox: &Inbox, name: u32, value: u32) {
            let entry = &self.0[name as usize];
            // SAFETY: loom checks the access.
            entry.value.with_mut(|cell| unsafe { *cell = value });
            inbox.push(NonZeroU32::new(name).unwrap(), &entry.link);
        }

        fn receive(self, inbox: &Inbox, count: usize) -> Vec<u32> {
            let mut values = Vec::new();
            while values.len() < count {
                if inbox.is_empty() {
                    thread::yield_now();
                    continue;
                }
                for name in inbox.take(|name| &self.0[name.get() as usize].link) {
                    // SAFETY: loom checks the access.
                    values.push(self.0[name.get() as usize].value.with(|cell| unsafe { *cell }));
                }
            }
            values
        }
    }

    #[test]
    fn nothing_is_lost_and_each_writer_keeps_its_order() {
        bounded_model(3, || {
            let (entries, inbox) = (Entries::new(), leak(Inbox::default()));
            thread::spawn(move || (1..=2).for_each(|name| entries.send(inbox, name, name)));
            thread::spawn(move || entries.send(inbox, 3, 3));
            let values = entries.receive(inbox, 3);
            assert!([[1, 2, 3], [1, 3, 2], [3, 1, 2]].iter().any(|order| values == order));
        });
    }

    #[test]
    fn a_peek_sees_whole_entries_and_takes_none() {
        loom::model(|| {
            let (entries, inbox) = (Entries::new(), leak(Inbox::default()));
            thread::spawn(move || entries.send(inbox, 1, 10));
            for name in inbox.peek(|name| &entries.0[name.get() as usize].link) {
                // SAFETY: loom checks the access.
                assert_eq!(entries.0[name.get() as usize].value.with(|cell| unsafe { *cell }), 10);
            }
            assert_eq!(entries.receive(inbox, 1), [10]);
        });
    }

    #[test]
    fn an_entry_goes_back_to_its_owner_and_is_used_again() {
        bounded_model(3, || {
            let entries = Entries::new();
            let (there, home) = (leak(Inbox::default()), leak(Inbox::default()));
            thread::spawn(move || {
                entries.send(there, 1, 10);
                assert_eq!(entries.receive(home, 1), [11]);
                entries.send(there, 1, 12);
            });
            assert_eq!(entries.receive(there, 1), [10]);
            entries.send(home, 1, 11);
            assert_eq!(entries.receive(there, 1), [12]);
        });
    }
}
