//! Making a window. The ranks agree after each step that can fail, so that all fail or none does.

use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;

use super::epochs::Epochs;
use super::layout::Layout;
use super::messenger::Messenger;
use super::service::{Mailbox, Registration};
use super::site::{PROGRAM, Part, Route, Site};
use super::{Flavor, Service, Window};
use crate::channel::{Block, Engine, Label, Plot};
use crate::collective::Collective;
use crate::comm::{Communicator, Target};
use crate::datatype::{Buffer, Datatype};
use crate::envelope::{Rank, Tag};
use crate::error;
use crate::error::{Call, Error, ErrorClass, Result};
use crate::transport::Address;
use crate::valgrind;

/// What one rank gives to a window, or asks for.
#[derive(Clone, Copy)]
pub struct Memory {
    /// Of a created window.
    pub address: usize,
    pub size: usize,
    pub unit: usize,
    /// Of an allocated or shared window: a power of two.
    pub alignment: usize,
    /// Of a shared window: each rank's memory must follow the last one's.
    pub is_contiguous: bool,
}

impl Memory {
    pub const NONE: Self =
        Self { address: 0, size: 0, unit: 1, alignment: 1, is_contiguous: false };

    fn to_words(self, mailbox: Option<Mailbox>) -> [u64; 7] {
        let [context, window] = mailbox.map_or([0; 2], Mailbox::to_words);
        let [address, size, unit, alignment] =
            [self.address, self.size, self.unit, self.alignment].map(|word| word as u64);
        [address, size, unit, alignment, self.is_contiguous.into(), context, window]
    }

    fn from_words(words: [u64; 7]) -> (Self, Mailbox) {
        let [address, size, unit, alignment, is_contiguous, ..] = words.map(|word| word as usize);
        let memory = Self { address, size, unit, alignment, is_contiguous: is_contiguous != 0 };
        (memory, Mailbox::from_words([words[5], words[6]]))
    }
}

impl Window {
    /// Collective over an intra-communicator, on whose first stream the window then works. A rank
    /// whose arguments are wrong passes their error, so that the others do not wait for it.
    ///
    /// # Safety
    /// The memory of a created window can be read and written until the window is dropped.
    pub unsafe fn create(
        call: &'static Call,
        service: &Service,
        parent: &Communicator,
        flavor: Flavor,
        memory: Result<Memory>,
    ) -> Result<Self> {
        parent.require_processes("a window")?;
        let (engine, size) = (service.engine, parent.size());
        let neighbours = neighbours(service, parent, flavor);
        let is_mapped = matches!(flavor, Flavor::Allocated | Flavor::Shared) || size == 1;
        let is_whole = neighbours.len() == size as usize;
        if flavor == Flavor::Shared && !is_whole {
            return Err(error!(RmaShared, "comm has ranks that share no memory with this one"));
        }
        let is_served = !(is_mapped && is_whole);
        let registration = is_served.then(|| service.register(call)).transpose();
        let (members, announcement) = if is_served {
            let of_service = registration.iter().flatten().map(Registration::stream).next();
            parent.with_streams(vec![parent.stream(PROGRAM).cloned(), of_service])
        } else {
            parent.duplicate()
        };
        announcement.start(call, Label::default())?.wait(call).status.check()?;

        let own = memory.and_then(|memory| {
            if flavor == Flavor::Created {
                check_given(memory.address, memory.size)?;
                // A neighbour's put goes through the kernel.
                valgrind::note_foreign_write(memory.address, memory.size);
            }
            let registration = registration.as_ref().map_err(Error::clone)?;
            Ok(memory.to_words(registration.as_ref().map(Registration::mailbox)))
        });
        let (memories, mailboxes): (Vec<_>, Vec<_>) =
            agree(call, &members, own)?.into_iter().map(Memory::from_words).unzip();
        let wish = |rank: &Rank| match flavor {
            Flavor::Allocated | Flavor::Shared => memories[rank.index()],
            Flavor::Created | Flavor::Dynamic => Memory::NONE,
        };
        let wishes: Vec<_> = neighbours.iter().map(wish).collect();
        let (block, plot, layout) = allocate(call, engine, &members, &neighbours, &wishes)?;

        let far = |&Memory { size, unit, .. }| {
            let size = if flavor == Flavor::Dynamic { usize::MAX } else { size };
            Part { size, unit, route: Route::Served, control: None }
        };
        let mut parts: Box<[_]> = memories.iter().map(far).collect();
        for (index, &rank) in neighbours.iter().enumerate() {
            let (part, address) = (&mut parts[rank.index()], memories[rank.index()].address);
            part.control = Some(index as u32);
            part.route = match flavor {
                Flavor::Allocated | Flavor::Shared => {
                    Route::Mapped(block.start().addr().get() + layout.parts[index].start)
                }
                _ if rank == members.rank() => Route::Mapped(address),
                Flavor::Created => engine
                    .view(address_of(parent, rank), address, part.size)
                    .map_or(Route::Nearby(address), |view| Route::Mapped(view.addr().get())),
                Flavor::Dynamic => Route::Served,
            };
        }
        let attachments = (flavor == Flavor::Dynamic).then(Default::default);
        let site =
            Arc::new(Site { engine, members, parts, neighbours, is_served, attachments, block });
        let remote = registration?.map(|registration| {
            registration.open(Arc::clone(&site));
            (Messenger::new(Arc::clone(&site), mailboxes.into()), registration)
        });
        let (epochs, group) = (Epochs::new(size), Default::default());
        let window = Self { flavor, site, epochs, group, remote, plot: plot.into() };
        if is_served {
            window.barrier(call)?;
        }
        Ok(window)
    }
}

/// Checks memory that the program gives to a window.
pub(super) fn check_given(address: usize, size: usize) -> Result<()> {
    if size == 0 {
        return Ok(());
    }
    if address == 0 || address.checked_add(size).is_none_or(|end| isize::try_from(end).is_err()) {
        return Err(error!(Base, "base is {address:#x}, where {size} bytes cannot lie"));
    }
    // SAFETY: the buffer is not used.
    if unsafe { Buffer::new(with_exposed_provenance_mut(address), size, Datatype::BYTE) }
        .is_on_device()
    {
        return Err(error!(Base, "base is {address:#x}, a GPU's memory, which no window can have"));
    }
    Ok(())
}

/// The ranks that this one is to share memory with, itself among them.
fn neighbours(service: &Service, parent: &Communicator, flavor: Flavor) -> Box<[Rank]> {
    if service.is_network_forced && flavor != Flavor::Shared {
        return [parent.rank()].into();
    }
    let is_near = |&rank: &Rank| service.engine.shares_host(address_of(parent, rank));
    (0..parent.size()).map(Rank).filter(is_near).collect()
}

fn address_of(parent: &Communicator, rank: Rank) -> Address {
    parent.destination(Target { rank, tag: Tag(0), from: PROGRAM, to: PROGRAM }).address
}

/// The first neighbour places the block. Each reserves its own part, which puts that near it.
fn allocate(
    call: &'static Call,
    engine: &'static Engine,
    members: &Communicator,
    neighbours: &[Rank],
    wishes: &[Memory],
) -> Result<(Block, Option<Plot>, Layout)> {
    let own = neighbours.binary_search(&members.rank()).expect("a rank is its own neighbour");
    let (layout, is_shared) = (Layout::new(wishes), neighbours.len() > 1);
    let plot = layout.as_ref().map_err(Error::clone).and_then(|layout| {
        (is_shared && own == 0).then(|| engine.place_block(layout.size)).transpose()
    });
    let place = plot.as_ref().map(|it| [it.as_ref().map_or(0, Plot::place)]).map_err(Error::clone);
    let [place] = agree(call, members, place)?[neighbours[0].index()];
    let layout = layout?;
    let block = if is_shared {
        engine.map_block(place, layout.size, layout.alignment)
    } else {
        Block::private(layout.size, layout.alignment)
    };
    let reserved = block.as_ref().map_err(Error::clone).and_then(|block| {
        block.reserve(if own == 0 { layout.controls.clone() } else { 0..0 })?;
        block.reserve(layout.parts[own].clone())
    });
    agree(call, members, reserved.map(|()| []))?;
    Ok((block?, plot?, layout))
}

/// Every rank's words, unless one of them has failed.
fn agree<const N: usize>(
    call: &'static Call,
    members: &Communicator,
    own: Result<[u64; N]>,
) -> Result<Vec<[u64; N]>> {
    use ErrorClass::{Base, Displacement, InfoValue, NoMemory, Other, Size};
    const FAILURES: [(ErrorClass, &str); 6] = [
        (Other, "could not take part in the window"),
        (NoMemory, "could not get the memory for the window"),
        (Base, "has given a wrong base"),
        (Size, "has given a wrong size"),
        (Displacement, "has given a wrong disp_unit"),
        (InfoValue, "has given a wrong hint"),
    ];
    let failure = |error: &Error| FAILURES.iter().position(|it| it.0 == error.class()).unwrap_or(0);
    let mut row = vec![own.as_ref().err().map_or(u64::MAX, |error| failure(error) as u64)];
    row.extend(own.as_ref().unwrap_or(&[0; N]));
    let mut rows = row.repeat(members.size() as usize);
    // SAFETY: the rows outlive the wait.
    let receive = unsafe { Buffer::lend(&mut rows) };
    let gather = Collective::Allgather { send: None, receive };
    members.await_collective(call, gather, Label::default())?;
    own?;
    let words = |(rank, row): (usize, &[u64])| match FAILURES.get(row[0] as usize) {
        Some(&(class, cause)) => Err(Error::new(class, format_args!("rank {rank} {cause}"))),
        None => Ok(row[1..].try_into().expect("a row has N words after the first")),
    };
    rows.chunks(N + 1).enumerate().map(words).collect()
}
