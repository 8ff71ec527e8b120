//! The buffers of operations whose requests have been dropped.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::Mutex;
use runnel::channel::{Request, Tally};
use runnel::error::Call;

struct Orphan {
    /// The engine shares it until the operation is complete.
    tally: Arc<Tally>,
    _buffer: Box<dyn Any>,
}

// SAFETY: the buffer is a vector of `Pod`, which is only ever freed, and so runs no code.
unsafe impl Send for Orphan {}

static ORPHANS: Mutex<Vec<Orphan>> = Mutex::new(Vec::new());

/// Lets the operation go on, and frees the buffers of those that have ended since.
#[cold]
pub(crate) fn adopt<T: Pod>(call: &'static Call, operation: Request, buffer: Vec<T>) {
    let mut orphan = Orphan { tally: Arc::default(), _buffer: Box::new(buffer) };
    operation.free_into(call, Some(&orphan.tally)).expect("only a user's reduction refuses");
    let is_under_way = |orphan: &mut Orphan| Arc::get_mut(&mut orphan.tally).is_none();
    if is_under_way(&mut orphan) {
        let mut orphans = ORPHANS.lock();
        // Only when it is full, and then with room to spare, so that the cost stays constant.
        if orphans.len() == orphans.capacity() {
            orphans.retain_mut(is_under_way);
            let kept = orphans.len();
            orphans.shrink_to(2 * kept);
            orphans.reserve(kept);
        }
        orphans.push(orphan);
    }
}
