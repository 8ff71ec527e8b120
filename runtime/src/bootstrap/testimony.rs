//! How a stalled rank's testimony gets to `mpiexec`, and `mpiexec`'s inquiry to the ranks.

use super::fields::{self, fixed};
use super::message::unintelligible;
use crate::config::OnDeadlock;
use crate::hang::{Heading, Line, Testimony};
use std::io;
use std::os::fd::BorrowedFd;

/// Where the job's memory has the number of the latest inquiry. It does not go through the rank's
/// connection, since one that is closed with unread packets loses its last words.
pub(crate) const INQUIRY_PLACE: usize = 16;

/// A rank that reads it half written answers an inquiry that nobody made, and then the right one.
pub fn post_inquiry(memory: BorrowedFd<'_>, inquiry: u64) -> io::Result<()> {
    Ok(rustix::io::pwrite(memory, &inquiry.to_ne_bytes(), INQUIRY_PLACE as u64).map(drop)?)
}

impl Testimony {
    pub(super) fn encode(&self) -> Vec<u8> {
        let flags =
            [self.on_deadlock as u8, self.is_computing.into(), self.meets_other_jobs.into()];
        fields::pack([
            &self.epoch.to_le_bytes()[..],
            &self.inquiry.to_le_bytes(),
            &flags,
            &fields::pack(self.awaited.iter().map(|rank| rank.to_le_bytes())),
            &fields::pack(self.lines.iter().map(Line::encode)),
        ])
    }

    pub(super) fn decode(packed: &[u8]) -> io::Result<Self> {
        let [epoch, inquiry, flags, awaited, lines] = fields::unpack(packed)?;
        let [on_deadlock, is_computing, meets_other_jobs] = fixed(flags)?;
        Ok(Self {
            epoch: u64::from_le_bytes(fixed(epoch)?),
            inquiry: u64::from_le_bytes(fixed(inquiry)?),
            on_deadlock: choose(&OnDeadlock::ALL, on_deadlock)?,
            is_computing: is_computing != 0,
            meets_other_jobs: meets_other_jobs != 0,
            awaited: decode_each(awaited, decode_rank)?,
            lines: decode_each(lines, Line::decode)?,
        })
    }
}

impl Line {
    fn encode(&self) -> Vec<u8> {
        let peer = fields::pack(self.peer.map(u32::to_le_bytes));
        fields::pack([&[self.heading as u8], self.before.as_bytes(), &peer, self.after.as_bytes()])
    }

    fn decode(packed: &[u8]) -> io::Result<Self> {
        let [heading, before, peer, after] = fields::unpack(packed)?;
        let [before, after] = [before, after].map(|text| String::from_utf8_lossy(text).into());
        let heading = choose(&Heading::ALL, u8::from_le_bytes(fixed(heading)?))?;
        Ok(Self { heading, before, peer: decode_each(peer, decode_rank)?.pop(), after })
    }
}

fn decode_each<T>(packed: &[u8], decode: fn(&[u8]) -> io::Result<T>) -> io::Result<Vec<T>> {
    fields::unpack_list(packed)?.into_iter().map(decode).collect()
}

fn decode_rank(field: &[u8]) -> io::Result<u32> {
    fixed(field).map(u32::from_le_bytes)
}

fn choose<T: Copy>(all: &[T], place: u8) -> io::Result<T> {
    all.get(usize::from(place)).copied().ok_or_else(unintelligible)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_testimony_survives_encoding_and_a_part_of_one_is_refused() {
        let clue = Line { peer: Some(7), after: "é".into(), ..Line::plain(Heading::Clue, "a") };
        let testimony = Testimony {
            epoch: 1 << 40,
            inquiry: 3,
            on_deadlock: OnDeadlock::Report,
            is_computing: false,
            meets_other_jobs: true,
            awaited: vec![0, 9],
            lines: vec![clue, Line::plain(Heading::Doubt, "")],
        };
        let packed = testimony.encode();
        assert_eq!(Testimony::decode(&packed).unwrap(), testimony);
        assert!((0..packed.len()).all(|length| Testimony::decode(&packed[..length]).is_err()));
    }
}
