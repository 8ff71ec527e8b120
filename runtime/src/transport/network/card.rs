//! What a process publishes through its launcher, so that the others can signal to it.

use std::fmt;

use super::fields::{Reader, Writer};
use crate::bootstrap::Launcher;
use crate::config::Transport;
use crate::error;
use crate::error::Result;
use crate::transport::random;

/// Random, and known only to the job. It keeps out strays, not those who can read the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret(pub u64);

impl Secret {
    pub fn draw() -> Result<Self> {
        random().map(Self)
    }
}

/// What all processes of a job must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    pub transport: Transport,
    /// It is used within a host too.
    pub is_forced: bool,
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let between = if self.is_forced { "all ranks" } else { "hosts" };
        write!(formatter, "{} between {between}", self.transport)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    pub secret: Secret,
    pub route: Route,
    pub host: String,
    /// Of its signals.
    pub address: Vec<u8>,
}

impl Card {
    /// Change it whenever an encoding changes, in this folder or in a fabric.
    const VERSION: u32 = 4;

    pub fn write(&self, writer: Writer) -> Writer {
        let writer = writer.number(Self::VERSION).word(self.secret.0);
        let writer = writer.flag(self.route.transport == Transport::Verbs);
        writer.flag(self.route.is_forced).run(self.host.as_bytes()).run(&self.address)
    }

    pub fn fetch(launcher: &Launcher, process: u32) -> Result<Self> {
        Self::read(&mut Reader(&launcher.fetch(process)?))
            .ok_or_else(|| error!(Other, "rank {process} runs another version of Runnel"))
    }

    pub fn read(reader: &mut Reader) -> Option<Self> {
        reader.number().filter(|&version| version == Self::VERSION)?;
        Some(Self {
            secret: Secret(reader.word()?),
            route: Route {
                transport: if reader.flag()? { Transport::Verbs } else { Transport::Ucx },
                is_forced: reader.flag()?,
            },
            host: String::from_utf8_lossy(reader.run()?).into(),
            address: reader.run()?.into(),
        })
    }
}
