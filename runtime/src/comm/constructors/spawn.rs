//! Spawning. The children are a job of their own, which connects to a port of the root's as it
//! starts.

use std::sync::Arc;

use crate::bootstrap::{Family, Order, Parent};
use crate::channel::Label;
use crate::collective::Collective;
use crate::comm::Communicator;
use crate::envelope::Rank;
use crate::error;
use crate::error::{Call, Result};
use crate::transport::gateway::{Patience, Reach};

/// The processes of one program.
#[derive(Clone, Copy)]
pub struct Headcount {
    pub wanted: u32,
    pub started: u32,
}

impl Communicator {
    /// Only the root calls `commission`, which gives the number wanted of each program, and an
    /// order for at most so many. Every member gets the counts, whether the spawn succeeds or not.
    pub fn spawn(
        &self,
        call: &'static Call,
        family: &Arc<Family>,
        root: Rank,
        commission: impl FnOnce() -> (Vec<u32>, Result<Order>),
    ) -> Result<(Vec<Headcount>, Result<Self>)> {
        let (assembly, engine) = (self.assemble(), self.engine);
        let (mut counts, mut opened) = (Vec::new(), None);
        let children = self.accept(call, root, || {
            let (wanted, order) = commission();
            counts = wanted.into_iter().map(|wanted| [wanted.into(), 0]).collect();
            let mut order = order?;
            if order.commands.iter().all(|command| command.ranks == 0) {
                return Err(error!(Spawn, "the info key soft allows no process at all"));
            }
            let reach = if family.spawns_on_other_hosts() { Reach::Network } else { Reach::Usual };
            // A host with no network can still have children beside their parent.
            let gateway = engine.gateway()?;
            let port = gateway.open_port(reach).or_else(|_| gateway.open_port(Reach::Usual))?;
            let port = opened.insert(port).as_bytes();
            for (command, [_, started]) in order.commands.iter_mut().zip(&mut counts) {
                (command.parent.port, command.parent.family) = (port.into(), family.id());
                *started = command.ranks.into();
            }
            Ok((port, Box::new(family.spawn(order)?) as Patience))
        });
        if let Some(port) = opened {
            engine.gateway()?.close_port(port.as_bytes())?;
        }
        let counts = assembly.broadcast(call, root, counts.into_flattened())?;
        let headcount = |&[wanted, started]: &[u64; 2]| Headcount {
            wanted: wanted as u32,
            started: if children.is_ok() { started as u32 } else { 0 },
        };
        Ok((counts.as_chunks().0.iter().map(headcount).collect(), children))
    }

    /// The other side of [`spawn`](Self::spawn), on the children's world.
    pub fn meet_parent(&self, call: &'static Call, parent: &Parent) -> Result<Self> {
        // Until the parent has accepted, a rank that fails to start is only an error of its call.
        self.await_collective(call, Collective::Barrier, Label::default())?;
        self.connect(call, Rank(0), || Ok((&parent.port[..], Box::new(|| Ok(())) as Patience)))
            .map_err(|cause| {
                error!(Spawn, "cannot reach the process that spawned this one: {cause}")
            })
    }
}
