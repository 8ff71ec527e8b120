//! Streams, as the C interface sees them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use runnel::error::Result;
use runnel::stream::Stream;

use crate::abi::MPIX_Stream;
use crate::handle::Table;

pub static STREAMS: Table<MPIX_Stream, Entry> = Table::new();

/// A handle outlives `MPIX_Stream_free` while communicators use it, since `MPIX_Comm_get_stream`
/// gives it out again. The table's lock orders all changes.
pub struct Entry {
    pub stream: Arc<Stream>,
    /// The program until it frees the stream, and each [`StreamUse`].
    users: AtomicU32,
    freed: AtomicBool,
}

impl Entry {
    pub fn is_to_be_freed(&self) -> bool {
        !self.freed.load(Ordering::Relaxed)
    }
}

pub fn insert(stream: Stream) -> Result<MPIX_Stream> {
    STREAMS.insert(Entry { stream: Arc::new(stream), users: 1.into(), freed: false.into() })
}

/// Returns false unless the handle names a stream that the program has yet to free.
pub fn free(handle: MPIX_Stream) -> bool {
    let owned =
        STREAMS.inspect(handle, |entry| !entry.freed.swap(true, Ordering::Relaxed)) == Some(true);
    if owned {
        drop(StreamUse(handle));
    }
    owned
}

/// Keeps a handle valid. It may be `MPIX_STREAM_NULL`.
pub struct StreamUse(MPIX_Stream);

impl StreamUse {
    pub fn new(handle: MPIX_Stream) -> Self {
        STREAMS.inspect(handle, |entry| entry.users.fetch_add(1, Ordering::Relaxed));
        Self(handle)
    }

    /// A handle to a stream of the library's, which the program may use but not free.
    pub fn lent(stream: Arc<Stream>) -> Result<Self> {
        STREAMS.insert(Entry { stream, users: 1.into(), freed: true.into() }).map(Self)
    }

    pub fn handle(&self) -> MPIX_Stream {
        self.0
    }
}

impl Drop for StreamUse {
    fn drop(&mut self) {
        if STREAMS.inspect(self.0, |entry| entry.users.fetch_sub(1, Ordering::Relaxed)) == Some(1) {
            STREAMS.remove(self.0);
        }
    }
}
