//! A window as one process sees it: every rank's part, and the way there. The process's calls and
//! its service share this.

use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;

use parking_lot::RwLock;

use super::attachments::Attachments;
use super::command::{Closing, Place};
use super::control::Control;
use crate::channel::{Block, Destination, Engine, Station};
use crate::comm::{Communicator, Source, Target};
use crate::datatype::{Buffer, Datatype};
use crate::envelope::{Pattern, Rank, StreamIndex, Tag};
use crate::transport::Address;

/// A window's communicator has the program's stream at the first index, and the service's here.
pub(super) const SERVICE: StreamIndex = StreamIndex(1);
pub(super) const PROGRAM: StreamIndex = StreamIndex::FIRST;

/// One rank's memory.
pub(super) struct Part {
    pub size: usize,
    pub unit: usize,
    pub route: Route,
    /// Its index among the controls at the start of the block, if this process has that.
    pub control: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Route {
    /// At this address here, for as long as the window lasts.
    Mapped(usize),
    /// At this address in another process of this host. The kernel may be willing to copy.
    Nearby(usize),
    /// Only through its service.
    Served,
}

pub(super) struct Site {
    pub engine: &'static Engine,
    pub members: Communicator,
    pub parts: Box<[Part]>,
    /// The ranks that have their controls in the block.
    pub neighbours: Box<[Rank]>,
    /// Whether the ranks have services.
    pub is_served: bool,
    /// For a dynamic window. Its parts are at address 0, and as large as can be.
    pub attachments: Option<RwLock<Attachments>>,
    pub block: Block,
}

impl Site {
    pub fn rank(&self) -> Rank {
        self.members.rank()
    }

    pub fn station(&self, index: StreamIndex) -> &'static Station {
        self.members.station(index)
    }

    pub fn part(&self, rank: Rank) -> &Part {
        &self.parts[rank.index()]
    }

    /// `None` if only the rank's service can reach it.
    pub fn control(&self, rank: Rank) -> Option<&Control> {
        let index = self.part(rank).control? as usize;
        // SAFETY: the block starts with that many, which are valid when zeroed and are all atomics.
        Some(unsafe { self.block.start().cast::<Control>().add(index).as_ref() })
    }

    pub fn own_control(&self) -> &Control {
        self.control(self.rank()).expect("a process is its own neighbour")
    }

    pub fn destination(&self, rank: Rank, to: StreamIndex, tag: Tag) -> Destination {
        self.members.destination(Target { rank, tag, from: PROGRAM, to })
    }

    pub fn pattern(&self, rank: Rank, to: StreamIndex, tag: Tag) -> Pattern {
        self.members.pattern(Source { rank: Some(rank), tag: Some(tag), from: Some(PROGRAM), to })
    }

    pub fn address(&self, rank: Rank, index: StreamIndex) -> Address {
        self.destination(rank, index, Tag(0)).address
    }

    /// Whether `count` elements, `start` bytes from its base, lie within a rank's part.
    pub fn fits(&self, rank: Rank, start: isize, count: usize, datatype: &Datatype) -> bool {
        span(start, count, datatype).is_some_and(|span| span.end <= self.part(rank).size)
    }

    /// The place as memory, unless it is not mapped or not all within the window.
    ///
    /// # Safety
    /// The buffer is for use within an epoch, in which the standard forbids conflicting accesses.
    /// The site outlives it, and so does the datatype unless it is kept.
    pub unsafe fn locate(&self, rank: Rank, place: Place, datatype: &Datatype) -> Option<Buffer> {
        let Route::Mapped(base) = self.part(rank).route else { return None };
        let Place { start, count, skip, size, .. } = place;
        let (data, span) = (skip..skip.checked_add(size)?, span(start, count, datatype)?);
        let is_within = data.end <= count.checked_mul(datatype.size())?
            && span.end <= self.part(rank).size
            && self.attachments.as_ref().is_none_or(|attachments| {
                let attachments = attachments.read();
                // The gaps of a datatype need not be attached.
                let covers_each_segment = || {
                    let mut is_attached = true;
                    datatype.for_each_segment_of(data, |segment| {
                        let first = start.wrapping_add(segment.displacement).cast_unsigned();
                        is_attached &= attachments.cover(first..first + segment.length);
                    });
                    is_attached
                };
                attachments.cover(span) || !datatype.is_one_piece(count) && covers_each_segment()
            });
        let base = with_exposed_provenance_mut(base.wrapping_add_signed(start));
        // SAFETY: checked to be the window's memory, which is the host's. The rest is the caller's.
        is_within.then(|| unsafe { Buffer::on_host(base, count, datatype) }.part(skip, size))
    }

    /// Ends an origin's epoch at a neighbour, and wakes whoever may be waiting for that.
    #[inline]
    pub fn close(&self, rank: Rank, control: &Control, closing: Closing) {
        let wake = |rank, index| self.engine.doorbell(self.address(rank, index)).ring();
        match closing {
            Closing::Unlock(kind) if control.release(kind) => {
                self.neighbours.iter().for_each(|&neighbour| wake(neighbour, PROGRAM));
                if self.is_served {
                    wake(rank, SERVICE);
                }
            }
            Closing::Flush | Closing::Unlock(_) => {}
            Closing::Complete => {
                control.add_completion();
                wake(rank, PROGRAM);
            }
        }
    }
}

/// The offsets that the elements' data lies between, unless one is negative or overflows.
fn span(start: isize, count: usize, datatype: &Datatype) -> Option<Range<usize>> {
    let span = datatype.span(count)?;
    let offset = |bound| usize::try_from(start.checked_add(bound)?).ok();
    Some(offset(span.start)?..offset(span.end)?)
}
