//! The members of a simulated collective, and their memory.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::hosts::Layout;
use super::simulator::{Cost, Processes, simulate};
use crate::channel::Schedule;
use crate::collective::{Collective, Limits, Placement};
use crate::datatype::{Buffer, Datatype, Element, Scalar};
use crate::envelope::{Rank, Root};

/// Six bytes of data in an extent of eight.
static GAPPED: Datatype = Datatype::predefined(Element::Pair(Scalar::I16, Scalar::I32));

/// Processes are numbered through the first group, and then through the second.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub size: u32,
    /// Zero for an intra-communicator.
    pub second_size: u32,
    /// In the first group.
    pub root: u32,
    pub in_place: bool,
    /// Elements in a block, or in a reduction's vector.
    pub count: usize,
    pub limits: &'static Limits,
    pub layout: Layout,
}

impl Case {
    pub fn processes(self) -> Range<u32> {
        0..self.size + self.second_size
    }

    pub fn group(self, process: u32) -> Range<u32> {
        if process < self.size { 0..self.size } else { self.size..self.size + self.second_size }
    }

    pub fn peers(self, process: u32) -> Range<u32> {
        self.group(if process < self.size && self.second_size > 0 { self.size } else { 0 })
    }

    pub fn root_for(self, process: u32) -> Root {
        match self.peers(process).contains(&self.root) {
            true => Root::Rank(Rank(self.root)),
            false if process == self.root => Root::ThisProcess,
            false => Root::NoProcess,
        }
    }

    pub fn schedule(self, own: u32, collective: Collective) -> Schedule {
        let is_on_one_host = matches!(self.layout, Layout::OneHost);
        let view =
            |members| Processes { own, members, placement: None, is_on_one_host, remote: None };
        let remote = (self.second_size > 0).then(|| Box::new(view(self.peers(own))));
        let group = self.group(own);
        let hosts = group.clone().map(|process| self.layout.host_of(process));
        let placement = match self.layout {
            Layout::OneHost => None,
            _ => Placement::new(own - group.start, hosts),
        };
        let team = Processes { placement, remote, ..view(group) };
        collective.schedule_within(self.limits, &team).expect("there is memory")
    }

    /// Runs a collective to which each process gives a `send` and a `receive` buffer, and checks
    /// that the first is unchanged and that the second starts with what is `expected`.
    pub fn check(
        self,
        memory: impl Fn(u32) -> (Memory, Memory),
        collective: impl Fn(u32, Buffer, Buffer) -> Collective,
        expected: impl Fn(u32) -> Vec<u8>,
    ) -> Cost {
        let memory: Vec<_> = self.processes().map(memory).collect();
        let sent: Vec<_> = memory.iter().map(|(send, _)| send.data()).collect();
        let schedule = |(process, (send, receive)): (u32, &(Memory, Memory))| {
            self.schedule(process, collective(process, send.buffer, receive.buffer))
        };
        let schedules: Vec<_> = self.processes().zip(&memory).map(schedule).collect();
        let cost = simulate(&schedules, self.layout, schedules.len() / 2, false);
        for ((process, (send, receive)), sent) in self.processes().zip(&memory).zip(sent) {
            assert!(send.data() == sent, "process {process} changed its send buffer in {self:?}");
            let is_right = receive.data().starts_with(&expected(process));
            assert!(is_right, "process {process} has the wrong result in {self:?}");
        }
        cost
    }
}

pub struct Memory {
    buffer: Buffer,
    _bytes: Vec<Cell<u8>>,
}

impl Memory {
    /// A multiple of six bytes, which every third process holds with gaps.
    pub fn of(process: u32, data: &[u8]) -> Self {
        Self::new(data, if process % 3 == 1 { &GAPPED } else { Datatype::BYTE })
    }

    pub fn new(data: &[u8], datatype: &'static Datatype) -> Self {
        let count = data.len() / datatype.size();
        let bytes = vec![Cell::new(0); 2 * data.len()];
        // SAFETY: no datatype here is half gaps, and the cells live as long as the buffer.
        let buffer = unsafe { Buffer::new(bytes.as_ptr().cast_mut().cast(), count, datatype) };
        // SAFETY: the two types have one layout, and the slice is only read.
        buffer.unpack(0, unsafe { &*(data as *const [u8] as *const [MaybeUninit<u8>]) });
        Self { buffer, _bytes: bytes }
    }

    fn data(&self) -> Vec<u8> {
        let mut data = Box::new_uninit_slice(self.buffer.size());
        self.buffer.pack(0, &mut data);
        // SAFETY: packing fills it.
        unsafe { data.assume_init() }.into_vec()
    }
}

/// Different arguments give unrelated results.
pub fn mix(left: u64, right: u64) -> u64 {
    let sum = (left ^ 0x52).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_add(right);
    sum.wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(29)
}
