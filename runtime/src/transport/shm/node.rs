//! What the processes of one node know of each other from the start.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::{ptr, slice};

use crossbeam_utils::CachePadded;
use rustix::thread::{CpuSet, sched_getaffinity};

use super::heap::{Catalogue, Heap};
use super::inbox::Inbox;
use super::segment::{LINE, Offset, Segment, Shared};
use super::single_copy::{Identity, SingleCopy};
use crate::bootstrap::Hosts;
use crate::config::Config;
use crate::datatype::Buffer;
use crate::error::Result;
use crate::sync::{Alarm, AtomicU32, AtomicU64, Doorbell, Ordering};
use crate::transport::{Bytes, Offer};

/// Rings that one channel polls. Further peers stay with the inbox.
pub(super) const RINGS_PER_READER: u32 = 32;

/// Rings that the channels of one process write to, which bounds its shared memory.
const RINGS_PER_PROCESS: u32 = 512;

/// Names a channel, anywhere in the job. One in another job has a name that holds only in this
/// process, and a door that is not in its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Address {
    process: u32,
    door: Offset,
}

impl Address {
    pub fn process(self) -> u32 {
        self.process
    }

    pub fn to_bits(self) -> u64 {
        u64::from(self.process) << 32 | u64::from(self.door.0.get())
    }

    /// # Safety
    /// `bits` came from `to_bits` in this job.
    pub unsafe fn from_bits(bits: u64) -> Self {
        Self::from_afar(bits).expect("an offset is never zero")
    }

    /// The same door, in the process that has this number here.
    ///
    /// # Safety
    /// The address is one of that process's own.
    pub unsafe fn renumbered(self, process: u32) -> Self {
        Self { process, ..self }
    }

    /// For bits that may be anything. The result may be compared, and reached over the network.
    pub(in crate::transport) fn from_afar(bits: u64) -> Option<Self> {
        Some(Self { process: (bits >> 32) as u32, door: Offset((bits as u32).try_into().ok()?) })
    }

    /// Both parts as they lie in memory, so that one load and one comparison do for the two.
    #[inline(always)]
    pub fn word(self) -> u64 {
        u64::from(self.door.0.get()) << 32 | u64::from(self.process)
    }

    /// Well mixed in its upper bits. Channels on different hosts may have equal doors.
    #[inline(always)]
    pub fn number(self) -> u32 {
        (self.word().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }
}

/// A channel's presence in shared memory. Senders on rings read only the second line.
#[repr(C, align(128))]
pub(super) struct Door {
    pub inbox: Inbox,
    quiet: Quiet,
}

#[repr(C, align(64))]
struct Quiet {
    doorbell: AtomicU32,
    rings: AtomicU32,
}

#[repr(C)]
struct Resident {
    /// Of the channel that serves the world communicator.
    door: Door,
    alarm: Alarm,
    identity: Identity,
    /// The offset of its heap's catalogue, or zero. That is zeroed memory, so nothing needs ordering.
    catalogue: AtomicU32,
}

/// The processors that any rank may run on.
#[repr(C)]
struct Processors {
    count: CachePadded<AtomicU32>,
    set: [AtomicU64; CpuSet::MAX_CPU / 64],
}

/// Zero until a process has named the job.
#[repr(C)]
struct JobName(AtomicU64);

// SAFETY: all four hold only atomics.
unsafe impl Shared for JobName {}
// SAFETY: as above.
unsafe impl Shared for Door {}
// SAFETY: as above.
unsafe impl Shared for Resident {}
// SAFETY: as above.
unsafe impl Shared for Processors {}

/// One process's view of its node.
pub struct Node {
    pub(super) segment: Segment,
    process: u32,
    size: u32,
    hosts: Hosts,
    /// The processes on this host.
    population: u32,
    single_copy: SingleCopy,
    pub(super) heap: Heap,
    rings: AtomicU32,
}

impl Node {
    /// Waits for nobody: zeroed memory is the right state for a rank that has yet to start.
    pub fn join(
        memory: OwnedFd,
        process: u32,
        size: u32,
        hosts: Hosts,
        config: Config,
    ) -> Result<Self> {
        let fixed = LINE + size_of::<Processors>() + size as usize * size_of::<Resident>();
        let node = Self {
            segment: Segment::open(memory, fixed)?,
            process,
            size,
            population: hosts.population(hosts.of(process)),
            hosts,
            single_copy: SingleCopy::new(size, config.single_copy),
            heap: Heap::new(size, config.shared_heap),
            rings: AtomicU32::new(0),
        };
        node.resident(process).identity.publish();
        node.add_processors();
        Ok(node)
    }

    /// The one channel of each process that needs no introduction.
    pub fn first_address(process: u32) -> Address {
        let residents = LINE + size_of::<Processors>();
        let door = Offset::FIRST.plus(residents + process as usize * size_of::<Resident>());
        Address { process, door }
    }

    pub fn new_address(&self) -> Result<Address> {
        Ok(Address { process: self.process, door: self.segment.allocate(size_of::<Door>())? })
    }

    pub fn process(&self) -> u32 {
        self.process
    }

    /// Of the job.
    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn is_in_job(&self, process: u32) -> bool {
        process < self.size
    }

    /// The first name that any process of this node has proposed for the job.
    pub fn job(&self, proposal: u64) -> u64 {
        // SAFETY: in the fixed part of the segment, in the line that aligns the rest.
        let JobName(name) = unsafe { self.segment.get(Offset::FIRST) };
        let _ = name.compare_exchange(0, proposal.max(1), Ordering::Relaxed, Ordering::Relaxed);
        name.load(Ordering::Relaxed)
    }

    pub fn hosts(&self) -> &Hosts {
        &self.hosts
    }

    /// How many of the job's processes are on this host.
    pub fn population(&self) -> u32 {
        self.population
    }

    /// How many processors the ranks that have started may use between them.
    pub fn processor_count(&self) -> u32 {
        self.processors().count.load(Ordering::Relaxed)
    }

    /// The rings that this process writes to.
    pub fn ring_count(&self) -> u32 {
        self.rings.load(Ordering::Relaxed)
    }

    /// The bytes that the ranks have claimed between them.
    pub fn memory_size(&self) -> u64 {
        self.segment.size()
    }

    /// The latest that `mpiexec` has posted, in its search for a deadlock.
    pub fn inquiry(&self) -> u64 {
        self.segment.inquiry()
    }

    pub fn doorbell(&self, address: Address) -> Doorbell {
        let alarm = &self.resident(address.process).alarm;
        Doorbell::new(&self.door(address).quiet.doorbell, alarm, address.number() >> 27)
    }

    pub fn is_local(&self, address: Address) -> bool {
        address.process == self.process
    }

    pub fn is_resident(&self, address: Address) -> bool {
        address.process < self.size && self.hosts.of(address.process) == self.hosts.of(self.process)
    }

    /// The way into a resident's memory, if the kernel allows that.
    pub fn reachable(&self, resident: Address) -> Option<&'static Identity> {
        let identity = &self.resident(resident.process).identity;
        self.single_copy.reaches(resident.process, identity).then_some(identity)
    }

    /// Whether `fetch` is worth trying.
    pub fn can_fetch(&'static self, sender: Address, offer: &Offer) -> bool {
        self.can_load(sender, offer) || offer.origin.is_some() && self.reachable(sender).is_some()
    }

    /// Whether `offered` would have the data.
    pub fn can_load(&'static self, sender: Address, offer: &Offer) -> bool {
        let is_mapped =
            |origin: NonZeroUsize| self.view(sender, origin.get(), offer.size).is_some();
        offer.origin.is_some_and(|origin| self.is_local(sender) || is_mapped(origin))
    }

    /// The data of a claimed offer, if this process can load it. It is not to be used past the answer.
    pub fn offered<'a>(&'static self, sender: Address, offer: &'a Offer) -> Option<&'a Bytes> {
        let origin = offer.origin?.get();
        let start = match self.is_local(sender) {
            true => ptr::with_exposed_provenance(origin),
            false => self.view(sender, origin, offer.size)?.as_ptr().cast_const(),
        };
        // SAFETY: the sender exposed the address, and leaves its buffer alone until the answer.
        Some(unsafe { slice::from_raw_parts(start.cast(), offer.size) })
    }

    /// Copies part of a claimed offer out of the sender's memory. Even a process that can be read
    /// may have memory that cannot, such as a device's.
    pub fn fetch(
        &'static self,
        sender: Address,
        offer: &Offer,
        buffer: &Buffer,
        part: Range<usize>,
    ) -> bool {
        if let Some(bytes) = self.offered(sender, offer) {
            buffer.unpack(part.start, &bytes[part]);
            return true;
        }
        buffer.fill(part, |offset, piece| self.read(sender, offer, offset, piece))
    }

    /// Has the kernel copy part of an offer that [can be fetched](Self::can_fetch). The bytes mean
    /// nothing unless the offer is claimed, now or later.
    pub fn read(&self, sender: Address, offer: &Offer, offset: usize, piece: &mut Bytes) -> bool {
        let identity = || &self.resident(sender.process).identity;
        offer.origin.is_some_and(|origin| identity().read(origin.get() + offset, piece))
    }

    /// Only a process on this host has one, from its first arena on.
    pub(super) fn catalogue(&self, process: u32) -> Option<&'static Catalogue> {
        let offset = self.resident(process).catalogue.load(Ordering::Relaxed).try_into().ok()?;
        // SAFETY: `open_catalogue` allocated it.
        Some(unsafe { self.segment.get(Offset(offset)) })
    }

    /// The caller holds the heap's lock.
    pub(super) fn open_catalogue(&self) -> Result<&'static Catalogue> {
        if self.catalogue(self.process).is_none() {
            let Offset(offset) = self.segment.allocate(size_of::<Catalogue>())?;
            self.resident(self.process).catalogue.store(offset.get(), Ordering::Relaxed);
        }
        Ok(self.catalogue(self.process).expect("it has been stored"))
    }

    /// Takes one of the rings that this process may write and one that `reader` may poll.
    pub(super) fn admit_ring(&self, reader: Address) -> bool {
        let take = |rings: &AtomicU32, limit| {
            let one_more = |taken| (taken < limit).then_some(taken + 1);
            rings.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok()
        };
        self.rings.load(Ordering::Relaxed) < RINGS_PER_PROCESS
            && take(&self.door(reader).quiet.rings, RINGS_PER_READER)
            && take(&self.rings, RINGS_PER_PROCESS)
    }

    /// Only for a channel on this host: any other's door is not in this memory.
    pub(super) fn door(&self, address: Address) -> &'static Door {
        // SAFETY: the address of a channel on this host is the offset of its door.
        unsafe { self.segment.get(address.door) }
    }

    fn resident(&self, process: u32) -> &'static Resident {
        assert!(process < self.size);
        // SAFETY: in the fixed part of the segment, where a resident starts with its door.
        unsafe { self.segment.get(Self::first_address(process).door) }
    }

    fn processors(&self) -> &'static Processors {
        // SAFETY: in the fixed part of the segment, right after the line with the job's name.
        unsafe { self.segment.get(Offset::FIRST.plus(LINE)) }
    }

    fn add_processors(&self) {
        let processors = self.processors();
        // Only a machine with more processors than a set holds refuses.
        let allowed = sched_getaffinity(None).ok();
        for (word, set) in processors.set.iter().enumerate() {
            let mine = (0..64)
                .filter(|bit| allowed.is_none_or(|allowed| allowed.is_set(word * 64 + bit)))
                .fold(0, |mine, bit| mine | 1 << bit);
            let added = mine & !set.fetch_or(mine, Ordering::Relaxed);
            processors.count.fetch_add(added.count_ones(), Ordering::Relaxed);
        }
    }
}
