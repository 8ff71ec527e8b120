//! What the two ends tell each other, and its encoding.

use runnel::error;
use runnel::error::Result;
use runnel::transport::fabric::Token;

use super::PACKET;

/// Starts every address. Its last byte rises with each change to the protocol.
const MARK: [u8; 4] = *b"ibv1";

/// Queue pairs and sequence numbers have 24 bits.
const NUMBERS: u32 = 1 << 24;

/// Where a queue pair is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub ethernet: bool,
    /// In verbs's code: 1 is 256 bytes, and 5 is 4,096.
    pub mtu: u8,
    pub lid: u16,
    pub gid: [u8; 16],
    pub queue_pair: u32,
}

impl Address {
    pub fn mtu_bytes(&self) -> usize {
        128 << self.mtu
    }

    pub fn encode(&self) -> Vec<u8> {
        let (lid, queue_pair) = (self.lid.to_le_bytes(), self.queue_pair.to_le_bytes());
        [&MARK[..], &[self.ethernet.into(), self.mtu], &lid, &self.gid, &queue_pair].concat()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        whole(bytes, "address", Self::read)
    }

    fn read(rest: &mut &[u8]) -> Option<Self> {
        let (MARK, [ethernet @ 0..=1, mtu @ 1..=5]) = (take(rest)?, take(rest)?) else {
            return None;
        };
        let (lid, gid) = (u16::from_le_bytes(take(rest)?), take(rest)?);
        Some(Self { ethernet: ethernet == 1, mtu, lid, gid, queue_pair: take_number(rest)? })
    }
}

/// Registered memory, as a write names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub address: u64,
    pub key: u32,
}

impl Place {
    pub fn plus(self, offset: usize) -> Self {
        Self { address: self.address.wrapping_add(offset as u64), ..self }
    }

    fn encode(&self) -> Vec<u8> {
        [&self.address.to_le_bytes()[..], &self.key.to_le_bytes()].concat()
    }

    fn read(rest: &mut &[u8]) -> Option<Self> {
        Some(Self {
            address: u64::from_le_bytes(take(rest)?),
            key: u32::from_le_bytes(take(rest)?),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Greeting {
    pub address: Address,
    /// The sequence number with which this end starts to send.
    pub sequence: u32,
    pub ring: Place,
}

impl Greeting {
    /// Only the low bits of `entropy` are used.
    pub fn new(address: Address, ring: Place, entropy: u64) -> Self {
        Self { address, sequence: entropy as u32 % NUMBERS, ring }
    }

    pub fn encode(&self) -> Vec<u8> {
        [self.address.encode(), self.sequence.to_le_bytes().into(), self.ring.encode()].concat()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        whole(bytes, "greeting", |rest| {
            let (address, sequence) = (Address::read(rest)?, take_number(rest)?);
            Some(Self { address, sequence, ring: Place::read(rest)? })
        })
    }
}

/// Memory that awaits a push: the meaning of a [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Landing {
    pub place: Place,
    pub length: u64,
    /// Below [`Self::NAMES`]. It comes back in the last write's notice.
    pub name: u32,
}

impl Landing {
    pub const NAMES: u32 = 1 << Notice::VALUE_BITS;

    pub fn encode(&self) -> Token {
        let (length, name) = (self.length.to_le_bytes(), self.name.to_le_bytes());
        let bytes = [&self.place.encode()[..], &length, &name].concat();
        let mut token = Token::default();
        token[..bytes.len()].copy_from_slice(&bytes);
        token
    }

    pub fn decode(token: &Token) -> Option<Self> {
        let rest = &mut &token[..];
        let (place, length) = (Place::read(rest)?, u64::from_le_bytes(take(rest)?));
        let name = u32::from_le_bytes(take(rest)?);
        (name < Self::NAMES).then_some(Self { place, length, name })
    }
}

/// The 32 bits of immediate data with a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notice {
    /// `None` if it only returns credit.
    pub arrival: Option<Arrival>,
    /// How many more of the peer's arrivals its sender has dealt with.
    pub credit: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// At the next place in the ring.
    Packet { length: usize },
    /// The last write of a push.
    Landed { name: u32 },
}

impl Notice {
    const VALUE_BITS: u32 = 22;

    pub fn encode(self) -> u32 {
        let (kind, value) = match self.arrival {
            None => (1, 0),
            Some(Arrival::Packet { length }) => (2, length as u32),
            Some(Arrival::Landed { name }) => (3, name),
        };
        value << 10 | kind << 8 | u32::from(self.credit)
    }

    pub fn decode(bits: u32) -> Option<Self> {
        let arrival = match (bits >> 8 & 3, bits >> 10) {
            (1, 0) => None,
            (2, length) if length as usize <= PACKET => {
                Some(Arrival::Packet { length: length as usize })
            }
            (3, name) => Some(Arrival::Landed { name }),
            _ => return None,
        };
        Some(Self { arrival, credit: bits as u8 })
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn take_number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(take(rest)?)).filter(|&number| number < NUMBERS)
}

fn whole<T>(mut bytes: &[u8], what: &str, read: impl Fn(&mut &[u8]) -> Option<T>) -> Result<T> {
    read(&mut bytes).filter(|_| bytes.is_empty()).ok_or_else(|| {
        error!(
            Other,
            "the peer's ibverbs {what} is malformed; every host needs the same release of Runnel \
             and the same RUNNEL_TRANSPORT"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    pub const GREETING: Greeting = Greeting {
        address: Address { ethernet: true, mtu: 3, lid: 7, gid: [9; 16], queue_pair: 0xabcdef },
        sequence: 0x123456,
        ring: Place { address: 0x7f00_1234_5000, key: 0xdead_beef },
    };

    #[test]
    fn everything_comes_back_as_it_was_sent() {
        assert_eq!(Greeting::decode(&GREETING.encode()).unwrap(), GREETING);
        assert_eq!(Address::decode(&GREETING.address.encode()).unwrap(), GREETING.address);
        let landing = Landing { place: GREETING.ring, length: 5 << 32, name: Landing::NAMES - 1 };
        assert_eq!(Landing::decode(&landing.encode()), Some(landing));
        let arrivals = [Arrival::Packet { length: PACKET }, Arrival::Landed { name: landing.name }];
        for arrival in arrivals.map(Some).into_iter().chain([None]) {
            let notice = Notice { arrival, credit: u8::MAX };
            assert_eq!(Notice::decode(notice.encode()), Some(notice));
        }
    }

    #[test]
    fn malformed_values_are_refused() {
        let good = GREETING.encode();
        assert!((0..good.len()).all(|length| Greeting::decode(&good[..length]).is_err()));
        assert!(Address::decode(&good).is_err());
        for (index, value) in [(3, b'2'), (4, 2), (5, 0), (5, 6), (27, 1), (31, 1)] {
            let mut bad = good.clone();
            bad[index] = value;
            assert!(Greeting::decode(&bad).is_err(), "{value} at {index}");
        }
        assert_eq!(Landing::decode(&[0xff; 32]), None);
        let long = Notice { arrival: Some(Arrival::Packet { length: PACKET + 1 }), credit: 0 };
        assert_eq!(Notice::decode(long.encode()), None);
    }
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;
    use runnel_fuzz::{config, fitted, fuzz};

    use super::tests::GREETING;
    use super::*;

    #[test]
    fn addresses() {
        fuzz([GREETING.address.encode()], |bytes| {
            let Ok(address) = Address::decode(bytes) else { return false };
            assert!(address.encode() == bytes && (256..=4096).contains(&address.mtu_bytes()));
            true
        });
    }

    #[test]
    fn greetings() {
        fuzz([GREETING.encode()], |bytes| {
            Greeting::decode(bytes).map(|it| assert_eq!(it.encode(), bytes)).is_ok()
        });
    }

    #[test]
    fn landings() {
        fuzz([Landing { place: GREETING.ring, length: 1 << 20, name: 5 }.encode()], |bytes| {
            let landing = Landing::decode(&fitted(bytes));
            landing.map(|it| assert_eq!(Landing::decode(&it.encode()), Some(it))).is_some()
        });
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_notice_has_one_encoding(bits: u32) {
            prop_assert!(Notice::decode(bits).is_none_or(|notice| notice.encode() == bits));
        }
    }
}
