//! Where a channel's exchange lies, so that the service can tend it while the channel does not.

use std::mem;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};

use super::batch::HOLD;
use super::exchange::Exchange;
use super::{Chore, Network, cannot_wait};
use crate::error::fatal;
use crate::sync::{AtomicBool, Doorbell, Ordering, Tended};
use crate::transport::Address;

/// Polls of one wire before the lock is let go, so that its owner and other wires get their turn.
const TURN: usize = 64;

/// The flags are hints, and order nothing: the exchange itself is reached only through `mooring`.
#[repr(align(128))]
pub struct Berth {
    pub(super) network: &'static Network,
    pub(super) address: Address,
    doorbell: Doorbell,
    /// The service has left arrivals for the channel.
    has_news: AtomicBool,
    /// The owner has had traffic, and has polled, since the service last looked.
    is_attended: AtomicBool,
    mooring: Tended<Mooring>,
}

struct Mooring {
    exchange: Exchange,
    /// The service looks at `is_attended` on each tick.
    is_watched: bool,
    /// The wire's descriptor is among the service's.
    is_listed: bool,
    /// Calls the service to packets that are held. Made for the first of them.
    timer: Option<OwnedFd>,
    is_timed: bool,
}

/// Marks a timer's event. The other bits, like all of a wire's, are the berth's address.
pub const OVERDUE: u64 = 1 << 63;

impl Berth {
    pub(super) fn new(network: &'static Network, address: Address, doorbell: Doorbell) -> Self {
        let exchange = Exchange::new(address, network.card.secret);
        let mooring = Tended::new(Mooring {
            exchange,
            is_watched: false,
            is_listed: false,
            timer: None,
            is_timed: false,
        });
        let (has_news, is_attended) = (AtomicBool::new(false), AtomicBool::new(false));
        Self { network, address, doorbell, has_news, is_attended, mooring }
    }

    #[inline(always)]
    pub(super) fn has_news(&self) -> bool {
        self.has_news.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub(super) fn is_lent(&self) -> bool {
        self.mooring.is_lent()
    }

    /// # Safety
    /// The caller has borrowed the berth's channel.
    #[inline(always)]
    pub(super) unsafe fn own<R>(&'static self, work: impl FnOnce(&mut Exchange) -> R) -> R {
        // SAFETY: the caller's.
        unsafe {
            self.mooring.own(
                #[inline(always)]
                |mooring, was_lent| {
                    if was_lent {
                        self.reclaimed(mooring);
                    }
                    let result = work(&mut mooring.exchange);
                    if mooring.exchange.is_holding() != mooring.is_timed {
                        self.set_timer(mooring);
                    }
                    result
                },
            )
        }
    }

    #[cold]
    fn reclaimed(&'static self, mooring: &mut Mooring) {
        if !mem::replace(&mut mooring.is_watched, true) {
            self.network.ask(Chore::Watch(self));
        }
        // Even a descriptor that is listed but disabled slows every packet that arrives.
        if mem::take(&mut mooring.is_listed)
            && let Some(wire) = mooring.exchange.wire()
        {
            or_end_job(epoll::delete(&self.network.poller, wire.descriptor()));
        }
        // Another thread may sleep on this channel, trusting the service to wake it.
        self.doorbell.ring();
    }

    /// Starts it if packets are held, and stops it if not.
    #[inline(never)]
    fn set_timer(&self, mooring: &mut Mooring) {
        let timer = mooring.timer.get_or_insert_with(|| {
            let timer =
                or_end_job(timerfd_create(TimerfdClockId::Monotonic, TimerfdFlags::CLOEXEC));
            let data = EventData::new_u64(self.address.to_bits() | OVERDUE);
            or_end_job(epoll::add(
                &self.network.poller,
                &timer,
                data,
                EventFlags::IN | EventFlags::ET,
            ));
            timer
        });
        mooring.is_timed = mooring.exchange.is_holding();
        let delay = if mooring.is_timed { HOLD } else { Duration::ZERO };
        let it_value = delay.try_into().expect("a short time");
        let setting = Itimerspec { it_value, it_interval: Timespec::default() };
        or_end_job(timerfd_settime(timer, TimerfdTimerFlags::empty(), &setting));
    }

    /// For the owner, which then answers for the arrivals until the wire is lent again.
    #[inline(always)]
    pub(super) fn note_poll(&self, had_traffic: bool) {
        self.has_news.store(false, Ordering::Relaxed);
        if had_traffic {
            self.is_attended.store(true, Ordering::Relaxed);
        }
    }

    /// Leaves the wire to the service, which rings the channel's doorbell when there is news.
    pub fn lend(&'static self) {
        if !self.is_lent() {
            self.take_over(|_| ());
        }
    }

    /// Lends the wire if its owner has not attended it. Returns whether to look again.
    pub(super) fn tick(&'static self) -> bool {
        self.is_attended.swap(false, Ordering::Relaxed)
            || self.mooring.take_over(|mooring| {
                mooring.is_watched = false;
                self.tend(mooring);
                false
            })
    }

    pub(super) fn take_over<R>(&'static self, work: impl FnOnce(&mut Exchange) -> R) -> R {
        self.mooring.take_over(|mooring| {
            let result = work(&mut mooring.exchange);
            self.tend(mooring);
            result
        })
    }

    /// Afterwards the channel's next pass finds all that the service had received.
    pub fn tend_if_lent(&'static self) {
        self.mooring.if_lent(|mooring| self.tend(mooring));
    }

    /// Polls a lent wire, and sees to it that the service comes back when there is more.
    fn tend(&'static self, Mooring { exchange, is_listed, is_timed, .. }: &mut Mooring) {
        // The first poll sends what is held, so the owner's next burst must set the timer afresh.
        *is_timed = false;
        let is_armed =
            (0..TURN).any(|_| !exchange.poll() && exchange.wire().is_none_or(|wire| wire.arm()));
        if !is_armed {
            self.network.ask(Chore::Tend(self));
        } else if let Some(wire) = exchange.wire() {
            let list = if mem::replace(is_listed, true) { epoll::modify } else { epoll::add };
            let (data, flags) = (EventData::new_u64(self.address.to_bits()), EventFlags::ONESHOT);
            or_end_job(list(&self.network.poller, wire.descriptor(), data, EventFlags::IN | flags));
        }
        self.network.report(exchange.troubles());
        if !exchange.arrivals().list.is_empty() {
            self.has_news.store(true, Ordering::Relaxed);
            self.doorbell.ring();
        }
    }
}

fn or_end_job<T>(outcome: rustix::io::Result<T>) -> T {
    outcome.unwrap_or_else(|cause| fatal(cannot_wait(cause)))
}
