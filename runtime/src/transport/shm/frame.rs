//! A record as it lies in a ring's slot or in a parcel.

use std::mem::MaybeUninit;
use std::slice;

use super::segment::{LINE, Offset, Segment};
use crate::branch::aside;
use crate::datatype::Buffer;
use crate::envelope::Envelope;
use crate::transport::{Appetite, Bytes, Header, Payload, Recipient, SHORT};
use crate::valgrind;

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Frame {
    /// A whole message.
    Short { length: u8, payload: [MaybeUninit<u8>; SHORT], envelope: Envelope },
    /// The payload is at `place`, which is the frame's for as long as the frame is readable. If that
    /// is a [shuttle](super::shuttle), it is the reader's afterwards.
    Long { is_shuttle: bool, length: u16, place: Offset, header: Header },
}

const _: () =
    assert!(size_of::<Frame>() + size_of::<u64>() == LINE, "a stamp and a frame fill a line");

impl Frame {
    /// Builds in place, since a copy of freshly written bytes would stall the processor.
    #[inline(always)]
    pub fn write_short<'a>(
        frame: &'a mut MaybeUninit<Self>,
        envelope: Envelope,
        buffer: &Buffer,
    ) -> &'a mut Self {
        let (length, payload) = (buffer.size(), [MaybeUninit::uninit(); SHORT]);
        let frame = frame.write(Self::Short { length: length as u8, payload, envelope });
        if let Self::Short { payload, .. } = frame {
            buffer.pack(0, &mut payload[..length]);
        }
        frame
    }

    pub fn bare(header: Header) -> Self {
        Self::Long { is_shuttle: false, length: 0, place: Offset::FIRST, header }
    }

    /// # Safety
    /// The payload's length at `place` is the caller's, until the frame has been delivered. If
    /// `is_shuttle`, the caller has one there and gives it up.
    #[inline(always)]
    pub unsafe fn long(
        segment: &Segment,
        place: Offset,
        is_shuttle: bool,
        header: Header,
        payload: Payload,
    ) -> Self {
        let wire = segment.pointer(place).cast().as_ptr();
        // SAFETY: the caller's.
        payload.pack(unsafe { slice::from_raw_parts_mut(wire, payload.length) });
        Self::Long { is_shuttle, length: payload.length as u16, place, header }
    }

    /// What a payload of this length takes of a ring's area.
    #[inline(always)]
    pub fn footprint(length: usize) -> u32 {
        length.next_multiple_of(LINE) as u32
    }

    /// Like `deliver`, but only if it is an eager message that came whole, and `take` wants it.
    #[inline(always)]
    pub fn deliver_whole<R: Recipient>(
        &self,
        segment: &Segment,
        recipient: &mut R,
        peer: R::Peer,
        take: &mut impl FnMut(Envelope, &Bytes) -> Option<Appetite>,
    ) -> Option<(Appetite, u32)> {
        match *self {
            Self::Short { length, ref payload, envelope } => {
                Some((take(envelope, &payload[..usize::from(length)])?, 0))
            }
            Self::Long { length, place, header: Header::Eager { envelope, size }, .. }
                if size == usize::from(length) =>
            {
                let appetite = take(envelope, self.payload_at(segment, place, size))?;
                Some((appetite, self.vacate(recipient, peer)))
            }
            Self::Long { .. } => None,
        }
    }

    /// The envelope and size of the message that it begins or offers.
    pub fn heading(&self) -> Option<(Envelope, usize)> {
        match *self {
            Self::Short { length, envelope, .. } => Some((envelope, length.into())),
            Self::Long { header: Header::Eager { envelope, size }, .. } => Some((envelope, size)),
            Self::Long { header: Header::Offer(offer) | Header::Loan(offer), .. } => {
                Some((offer.envelope, offer.size))
            }
            Self::Long { .. } => None,
        }
    }

    /// Only for this frame's own place and length.
    #[inline(always)]
    fn payload_at(&self, segment: &Segment, place: Offset, length: usize) -> &Bytes {
        let start = segment.pointer(place);
        // What this process last wrote into a shuttle may have had padding anywhere.
        valgrind::note_foreign_write(start.addr().get(), length);
        // SAFETY: by the promise made to `long`, the sender leaves these bytes alone.
        unsafe { slice::from_raw_parts(start.cast().as_ptr(), length) }
    }

    /// Also returns the frame's footprint.
    #[inline(always)]
    pub fn deliver<R: Recipient>(
        &self,
        segment: &Segment,
        recipient: &mut R,
        peer: R::Peer,
    ) -> (Appetite, u32) {
        match self {
            Self::Short { length, payload, envelope } => {
                (recipient.message(peer, *envelope, &payload[..usize::from(*length)]), 0)
            }
            Self::Long { length, place, header, .. } => {
                let payload = self.payload_at(segment, *place, usize::from(*length));
                (recipient.record(peer, header, payload), self.vacate(recipient, peer))
            }
        }
    }

    /// Once the payload has been read: keeps its shuttle, or returns its footprint.
    #[inline(always)]
    fn vacate<R: Recipient>(&self, recipient: &mut R, peer: R::Peer) -> u32 {
        match *self {
            Self::Short { .. } => 0,
            Self::Long { is_shuttle: false, length, .. } => Self::footprint(length.into()),
            Self::Long { is_shuttle: true, place, .. } => {
                aside(move || recipient.memory(peer).1.shuttles.dock(place));
                0
            }
        }
    }
}
