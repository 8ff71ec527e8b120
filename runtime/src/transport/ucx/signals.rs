//! Signals are packets without a head, on a wire of their own. UCX needs only the sender to connect.

use std::os::fd::BorrowedFd;

use rustc_hash::FxHashMap;

use super::wire::UcxWire;
use crate::error::Result;
use crate::transport::as_bytes;
use crate::transport::fabric::{Event, LinkId, Pollable, Signal, Signals, Wire};

pub struct UcxSignals {
    wire: UcxWire,
    links: FxHashMap<u32, LinkId>,
    /// By their links.
    processes: Vec<u32>,
}

impl UcxSignals {
    pub fn new(wire: UcxWire) -> Self {
        Self { wire, links: FxHashMap::default(), processes: Vec::new() }
    }

    fn link(&mut self, process: u32, address: &[u8]) -> Result<LinkId> {
        if let Some(&link) = self.links.get(&process) {
            return Ok(link);
        }
        let link = LinkId(self.processes.len() as u32);
        self.processes.push(process);
        self.wire.open(link)?;
        self.wire.connect(link, address)?;
        self.links.insert(process, link);
        Ok(link)
    }
}

impl Pollable for UcxSignals {
    fn descriptor(&self) -> BorrowedFd<'_> {
        self.wire.descriptor()
    }

    fn arm(&mut self) -> bool {
        self.wire.arm()
    }
}

impl Signals for UcxSignals {
    fn address(&self) -> Vec<u8> {
        self.wire.greeting().to_vec()
    }

    fn send(&mut self, process: u32, address: &[u8], datagram: &[u8]) -> Result<()> {
        let link = self.link(process, address)?;
        self.wire.send_packet(link, &[], as_bytes(datagram));
        Ok(())
    }

    fn poll(&mut self, listener: &mut dyn FnMut(Signal<'_>)) -> bool {
        self.wire.poll(&mut |event| match event {
            Event::Packet { body, .. } => {
                // SAFETY: a datagram has no padding.
                listener(Signal::Datagram(unsafe { body.assume_init_ref() }));
            }
            Event::Broken { link, cause } => {
                listener(Signal::Unreachable { process: self.processes[link.0 as usize], cause });
            }
            Event::Landed(_) | Event::Pushed(_) => {}
        })
    }
}
