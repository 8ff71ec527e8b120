//! What a rank and `mpiexec` say to each other, and its encoding.

use super::fields::{self, fixed};
use super::{CARD_LIMIT, Order, Parent};
use crate::hang::Testimony;
use std::io;

/// Comes first in every packet. Change it whenever the encoding changes.
const VERSION: u32 = 4;

/// Every packet starts with four words: the version, its kind and two values. Bytes may follow.
const HEADER: usize = 16;

pub(super) const PACKET_LIMIT: usize = HEADER + CARD_LIMIT;

/// From a rank to the launcher.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// The first message.
    Join { rank: u32 },
    /// The process has left `MPI_Finalize`, so nobody waits for it any more. Not answered.
    Finalized,
    /// It has begun a session since. Not answered.
    Resumed,
    /// A thread has long been asleep in MPI. It replaces any earlier testimony. Not answered.
    Stalled(Testimony),
    /// That thread has woken. Not answered.
    Stirred,
    /// The process called `MPI_Abort` and is about to exit. Not answered.
    Abort { code: i32 },
    /// Not answered.
    Publish { card: Vec<u8> },
    /// Answered by [`Reply::Card`] or [`Reply::NoCard`].
    Fetch { rank: u32 },
    /// Answered by [`Reply::Released`], once every rank has asked.
    Fence,
    /// For the right to report the mistakes that have this digest. Answered by [`Reply::Done`] the
    /// first time in a job, and then by [`Reply::Taken`].
    Claim { digest: u64 },
    /// Not for `mpiexec`: under another launcher, a rank asks a neighbour for their host's memory.
    Visit { rank: u32, secret: Vec<u8> },
    /// The only request on its connection. Answered by [`Reply::Done`] once every rank of the new
    /// job has joined, or by [`Reply::Refused`].
    Spawn(Order),
    /// The same, but only asks whether the programs could run.
    Examine(Order),
    /// To the publisher of a name. Answered by [`Reply::Port`], or not at all.
    LookUp { name: Vec<u8> },
    /// To the publisher of a name. Answered by [`Reply::Done`], or not at all.
    Unpublish { name: Vec<u8>, port: Vec<u8> },
}

/// From the launcher to a rank. The first three answer [`Request::Join`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Comes with the job's memory.
    Welcome {
        size: u32,
        application: u32,
        universe: u32,
        parent: Option<Parent>,
    },
    /// A live process holds that rank. The caller only inherited its environment, and runs alone.
    Taken,
    /// The job has no such rank.
    NoSuchRank {
        size: u32,
    },
    Card(Vec<u8>),
    NoCard,
    Released,
    /// Answers [`Request::Visit`], and comes with the host's memory.
    Admitted {
        keeper: u32,
    },
    Done,
    Refused(String),
    /// From a process's private `mpiexec`: the last word on the job that it spawned.
    Ended {
        /// If the job failed, and so may have left its parent waiting.
        fatal_status: Option<u8>,
    },
    /// From the usher of a rank that Hydra has spawned.
    Spawned(Parent),
    Port(Vec<u8>),
}

impl Request {
    pub(super) fn encode(&self) -> Vec<u8> {
        match self {
            Self::Join { rank } => pack(1, *rank, 0, &[]),
            Self::Finalized => pack(2, 0, 0, &[]),
            Self::Resumed => pack(30, 0, 0, &[]),
            Self::Stalled(testimony) => pack(50, 0, 0, &testimony.encode()),
            Self::Stirred => pack(51, 0, 0, &[]),
            Self::Abort { code } => pack(3, code.cast_unsigned(), 0, &[]),
            Self::Publish { card } => pack(7, 0, 0, card),
            Self::Fetch { rank } => pack(8, *rank, 0, &[]),
            Self::Fence => pack(9, 0, 0, &[]),
            Self::Claim { digest } => pack(40, 0, 0, &digest.to_le_bytes()),
            Self::Visit { rank, secret } => pack(13, *rank, 0, secret),
            Self::Spawn(order) => pack(15, 0, 0, &order.encode()),
            Self::Examine(order) => pack(16, 0, 0, &order.encode()),
            Self::LookUp { name } => pack(17, 0, 0, name),
            Self::Unpublish { name, port } => pack(18, 0, 0, &fields::pack([name, port])),
        }
    }

    pub(super) fn decode(packet: &[u8]) -> io::Result<Self> {
        match unpack(packet)? {
            ([VERSION, 1, rank, 0], []) => Ok(Self::Join { rank }),
            ([VERSION, 2, 0, 0], []) => Ok(Self::Finalized),
            ([VERSION, 30, 0, 0], []) => Ok(Self::Resumed),
            ([VERSION, 50, 0, 0], testimony) => Testimony::decode(testimony).map(Self::Stalled),
            ([VERSION, 51, 0, 0], []) => Ok(Self::Stirred),
            ([VERSION, 3, code, 0], []) => Ok(Self::Abort { code: code.cast_signed() }),
            ([VERSION, 7, 0, 0], card) => Ok(Self::Publish { card: card.into() }),
            ([VERSION, 8, rank, 0], []) => Ok(Self::Fetch { rank }),
            ([VERSION, 9, 0, 0], []) => Ok(Self::Fence),
            ([VERSION, 40, 0, 0], digest) => {
                Ok(Self::Claim { digest: u64::from_le_bytes(fixed(digest)?) })
            }
            ([VERSION, 13, rank, 0], secret) => Ok(Self::Visit { rank, secret: secret.into() }),
            ([VERSION, 15, 0, 0], order) => Order::decode(order).map(Self::Spawn),
            ([VERSION, 16, 0, 0], order) => Order::decode(order).map(Self::Examine),
            ([VERSION, 17, 0, 0], name) => Ok(Self::LookUp { name: name.into() }),
            ([VERSION, 18, 0, 0], both) => {
                let [name, port] = fields::unpack(both)?.map(Vec::from);
                Ok(Self::Unpublish { name, port })
            }
            _ => Err(unintelligible()),
        }
    }
}

impl Reply {
    pub(super) fn encode(&self) -> Vec<u8> {
        match self {
            Self::Welcome { size, application, universe, parent } => {
                let parent = parent.as_ref().map(Parent::encode).unwrap_or_default();
                pack(4, *size, *application, &fields::pack([&universe.to_le_bytes()[..], &parent]))
            }
            Self::Taken => pack(5, 0, 0, &[]),
            Self::NoSuchRank { size } => pack(6, *size, 0, &[]),
            Self::Card(card) => pack(10, 0, 0, card),
            Self::NoCard => pack(11, 0, 0, &[]),
            Self::Released => pack(12, 0, 0, &[]),
            Self::Admitted { keeper } => pack(14, *keeper, 0, &[]),
            Self::Done => pack(19, 0, 0, &[]),
            // It may quote a command of any length.
            Self::Refused(cause) => {
                pack(20, 0, 0, &cause.as_bytes()[..cause.len().min(CARD_LIMIT)])
            }
            Self::Ended { fatal_status } => pack(21, 0, 0, fatal_status.as_slice()),
            Self::Spawned(parent) => pack(22, 0, 0, &parent.encode()),
            Self::Port(port) => pack(23, 0, 0, port),
        }
    }

    pub(super) fn decode(packet: &[u8]) -> io::Result<Self> {
        match unpack(packet)? {
            ([VERSION, 4, size, application], rest) => {
                let [universe, parent] = fields::unpack(rest)?;
                let universe = u32::from_le_bytes(fixed(universe)?);
                let parent = (!parent.is_empty()).then(|| Parent::decode(parent)).transpose()?;
                Ok(Self::Welcome { size, application, universe, parent })
            }
            ([VERSION, 5, 0, 0], []) => Ok(Self::Taken),
            ([VERSION, 6, size, 0], []) => Ok(Self::NoSuchRank { size }),
            ([VERSION, 10, 0, 0], card) => Ok(Self::Card(card.into())),
            ([VERSION, 11, 0, 0], []) => Ok(Self::NoCard),
            ([VERSION, 12, 0, 0], []) => Ok(Self::Released),
            ([VERSION, 14, keeper, 0], []) => Ok(Self::Admitted { keeper }),
            ([VERSION, 19, 0, 0], []) => Ok(Self::Done),
            ([VERSION, 20, 0, 0], cause) => {
                Ok(Self::Refused(String::from_utf8_lossy(cause).into()))
            }
            ([VERSION, 21, 0, 0], status) => {
                Ok(Self::Ended { fatal_status: status.first().copied() })
            }
            ([VERSION, 22, 0, 0], parent) => Parent::decode(parent).map(Self::Spawned),
            ([VERSION, 23, 0, 0], port) => Ok(Self::Port(port.into())),
            _ => Err(unintelligible()),
        }
    }
}

fn pack(kind: u32, first: u32, second: u32, rest: &[u8]) -> Vec<u8> {
    [[VERSION, kind, first, second].map(u32::to_le_bytes).as_flattened(), rest].concat()
}

fn unpack(packet: &[u8]) -> io::Result<([u32; 4], &[u8])> {
    let (header, rest) = packet.split_at_checked(HEADER).ok_or_else(unintelligible)?;
    let (words, _) = header.as_chunks();
    Ok((std::array::from_fn(|index| u32::from_le_bytes(words[index])), rest))
}

pub(super) fn unintelligible() -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        "mpiexec and the MPI library come from different versions of Runnel",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_survive_encoding() {
        for request in [
            Request::Join { rank: 7 },
            Request::Finalized,
            Request::Resumed,
            Request::Stalled(Testimony::default()),
            Request::Stirred,
            Request::Abort { code: -1 },
            Request::Publish { card: vec![0, 255, 10] },
            Request::Fetch { rank: 4 },
            Request::Fence,
            Request::Claim { digest: u64::MAX - 1 },
            Request::Visit { rank: 3, secret: vec![9; 16] },
            Request::Spawn(Order::default()),
            Request::Examine(Order::default()),
            Request::LookUp { name: b"a b".into() },
            Request::Unpublish { name: Vec::new(), port: b"=".into() },
        ] {
            assert_eq!(Request::decode(&request.encode()).unwrap(), request);
        }
        for reply in [
            Reply::Welcome { size: 9, application: 2, universe: 12, parent: None },
            Reply::Welcome {
                size: 1,
                application: 0,
                universe: 1,
                parent: Some(Parent::default()),
            },
            Reply::Taken,
            Reply::NoSuchRank { size: 3 },
            Reply::Card(Vec::new()),
            Reply::NoCard,
            Reply::Released,
            Reply::Admitted { keeper: 5 },
            Reply::Done,
            Reply::Refused("no".into()),
            Reply::Ended { fatal_status: Some(0) },
            Reply::Spawned(Parent::default()),
            Reply::Port(b"port".into()),
        ] {
            assert_eq!(Reply::decode(&reply.encode()).unwrap(), reply);
        }
    }

    #[test]
    fn another_version_or_length_is_refused() {
        let packet = Request::Finalized.encode();
        let newer = [&(VERSION + 1).to_le_bytes(), &packet[4..]].concat();
        for packet in [&newer, &packet[..HEADER - 1], &[&packet[..], &[0]].concat()] {
            assert_eq!(Request::decode(packet).unwrap_err().kind(), io::ErrorKind::InvalidData);
        }
    }
}
