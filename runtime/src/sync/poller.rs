//! Waiting on an epoll descriptor.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::Duration;

use rustix::event::epoll::EventData;
use rustix::io::Errno;

const AT_ONCE: usize = 64;

/// The data of each source that is ready. rustix's wait leaves one of the system call's arguments
/// unset, which valgrind reports in every program that runs a service.
pub fn await_events(
    poller: &OwnedFd,
    patience: Option<Duration>,
) -> Result<impl Iterator<Item = EventData> + use<>, Errno> {
    let rounded_up =
        |it: Duration| it.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(i32::MAX);
    let milliseconds = patience.map_or(-1, rounded_up);
    let mut events = [libc::epoll_event { events: 0, u64: 0 }; AT_ONCE];
    let (poller, room) = (poller.as_raw_fd(), events.as_mut_ptr());
    // SAFETY: there is room for that many.
    let count = unsafe { libc::epoll_wait(poller, room, AT_ONCE as i32, milliseconds) };
    let cause = |_| Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::INVAL);
    let count = usize::try_from(count).map_err(cause)?;
    Ok(events.into_iter().take(count).map(|event| EventData::new_u64(event.u64)))
}
