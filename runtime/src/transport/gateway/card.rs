//! Who a process is among all jobs, and how to reach it.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use crate::error;
use crate::error::Result;
use crate::transport::network::fields::{Reader, Writer};
use crate::transport::random;

/// A card in a message takes this many words, whatever it holds.
pub const CARD_WORDS: usize = 32;

/// So many fit a card, and the 255 characters of a port name.
pub const ADDRESS_LIMIT: usize = 6;

/// In bytes. The kernel's limit, which a name passes only once its stray bytes are replaced.
const HOST_NAME_LIMIT: usize = 64;

/// The one name of a process on which all jobs agree. Its order is arbitrary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub job: u64,
    pub rank: u32,
}

/// What a caller must show: of a port to meet there, or of a process to send to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Secret(pub u128);

impl Secret {
    pub fn draw() -> Result<Self> {
        Ok(Self(u128::from(random()?) << 64 | u128::from(random()?)))
    }

    pub fn write(self, writer: Writer) -> Writer {
        writer.word((self.0 >> 64) as u64).word(self.0 as u64)
    }

    pub fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self(u128::from(reader.word()?) << 64 | u128::from(reader.word()?)))
    }
}

/// Where a gateway listens. None of it is secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contact {
    /// Equal for processes that reach each other's abstract Unix sockets.
    pub host: u64,
    /// Random. It names the Unix socket, and tells a caller that the right gateway has answered.
    pub token: u64,
    pub tcp_port: u16,
    pub addresses: Vec<IpAddr>,
}

/// All that a process of another job needs in order to send to this one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    pub identity: Identity,
    pub secret: Secret,
    pub contact: Contact,
    pub host_name: String,
}

impl Card {
    /// Change it whenever an encoding in this folder, or that of a record, changes.
    pub const VERSION: u64 = u64::from_le_bytes(*b"runnel01");

    pub fn to_words(&self) -> [u64; CARD_WORDS] {
        let Contact { host, token, tcp_port, ref addresses } = self.contact;
        let wide = |address: &IpAddr| match *address {
            IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
            IpAddr::V6(address) => address.octets(),
        };
        let addresses = Vec::from_iter(addresses.iter().flat_map(wide));
        let writer = Writer::default().word(Self::VERSION).word(self.identity.job);
        let writer = self.secret.write(writer.number(self.identity.rank)).word(host).word(token);
        let name =
            &self.host_name.as_bytes()[..self.host_name.floor_char_boundary(HOST_NAME_LIMIT)];
        let Writer(mut bytes) = writer.number(tcp_port.into()).run(&addresses).run(name);
        bytes.resize(size_of::<[u64; CARD_WORDS]>(), 0);
        std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]))
    }

    pub fn from_words(words: &[u64; CARD_WORDS]) -> Option<Self> {
        let bytes = words.map(u64::to_le_bytes);
        let reader = &mut Reader(bytes.as_flattened());
        reader.word().filter(|&version| version == Self::VERSION)?;
        let narrow = |&octets: &[u8; 16]| Ipv6Addr::from(octets).to_canonical();
        Some(Self {
            identity: Identity { job: reader.word()?, rank: reader.number()? },
            secret: Secret::read(reader)?,
            contact: Contact {
                host: reader.word()?,
                token: reader.word()?,
                tcp_port: reader.number()?.try_into().ok()?,
                addresses: reader.run()?.as_chunks().0.iter().map(narrow).collect(),
            },
            host_name: str::from_utf8(reader.run()?)
                .ok()
                .filter(|it| it.len() <= HOST_NAME_LIMIT)?
                .into(),
        })
    }
}

/// It has no character that a shell or a file would treat specially.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortName {
    pub contact: Contact,
    pub secret: Secret,
}

impl PortName {
    /// Allows white space around it, since names pass through files and Fortran strings.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let text = text.trim_ascii();
        let name = str::from_utf8(text).ok().and_then(Self::read);
        name.filter(|name| name.to_string().as_bytes() == text).ok_or_else(|| {
            // No more than comes before the secret.
            let (start, rest) = text.split_at(text.len().min(40));
            let (start, rest) = (start.escape_ascii(), if rest.is_empty() { "" } else { "..." });
            error!(Port, "port_name is \"{start}{rest}\", which is not from MPI_Open_port")
        })
    }

    fn read(text: &str) -> Option<Self> {
        let mut parts = text.strip_prefix("runnel/")?.split('/');
        let mut number = || u128::from_str_radix(parts.next()?, 16).ok();
        let (host, token, secret) = (number()? as u64, number()? as u64, Secret(number()?));
        let tcp_port = parts.next().map_or(Some(0), |port| port.parse().ok())?;
        let addresses =
            parts.take(ADDRESS_LIMIT).map(|it| it.parse().ok()).collect::<Option<_>>()?;
        Some(Self { contact: Contact { host, token, tcp_port, addresses }, secret })
    }
}

impl fmt::Display for PortName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contact { host, token, tcp_port, addresses } = &self.contact;
        write!(formatter, "runnel/{host:016x}/{token:016x}/{:032x}", self.secret.0)?;
        if !addresses.is_empty() {
            write!(formatter, "/{tcp_port}")?;
        }
        addresses.iter().try_for_each(|address| write!(formatter, "/{address}"))
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    fn longest_contact() -> Contact {
        let addresses = vec![IpAddr::from([192, 168, 100, 200]); ADDRESS_LIMIT];
        Contact { host: 1, token: u64::MAX, tcp_port: 65535, addresses }
    }

    #[test]
    fn the_longest_card_fits_its_words() {
        let (identity, secret) = (Identity { job: 7, rank: 9 }, Secret(u128::MAX - 5));
        let card = Card { identity, secret, contact: longest_contact(), host_name: "h".repeat(64) };
        assert_eq!(Card::from_words(&card.to_words()).as_ref(), Some(&card));
        let stray = Card { host_name: String::from_utf8_lossy(&[0xff; 64]).into(), ..card };
        let cut = Card { host_name: "\u{fffd}".repeat(21), ..stray.clone() };
        assert_eq!(Card::from_words(&stray.to_words()), Some(cut));
        assert_eq!(Card::from_words(&[0; _]), None);
    }

    #[test]
    fn the_longest_port_name_fits_and_is_read_back() {
        let name = PortName { contact: longest_contact(), secret: Secret(3) };
        assert!(name.to_string().len() < 256);
        assert_eq!(PortName::parse(format!(" {name}\r\n").as_bytes()).unwrap(), name);
    }

    #[test]
    fn a_damaged_name_is_refused_without_showing_its_secret() {
        let name = PortName { contact: longest_contact(), secret: Secret(0xabcdef << 104) };
        let text = name.to_string();
        for wrong in ["", "runnel", &text[..60], &text[1..], &format!("{text}/10.0.0.1")] {
            let refusal = PortName::parse(wrong.as_bytes()).unwrap_err().to_string();
            assert!(!refusal.contains("abc"), "{refusal}");
        }
    }
}
