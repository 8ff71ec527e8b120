//! The shared-memory transport.
//!
//! Every channel has an inbox that any other can push parcels onto, without its help and without
//! limit. A pair that keeps talking moves to a ring of its own, which is announced through the
//! inbox and so keeps its place in the order.

mod block;
mod claim;
mod frame;
mod heap;
mod inbound;
mod inbox;
mod knock;
mod node;
mod outbound;
mod parcel;
mod ring;
mod runway;
mod segment;
mod shuttle;
mod single_copy;

pub use block::{Block, Plot};
pub use claim::{Claim, Recall};
pub use heap::Snapshot;
pub use inbound::{Inbound, Served};
pub use knock::Knock;
pub use node::{Address, Node};
pub use outbound::{Connection, Port};
pub use ring::{Reader, Ring, Writer};
