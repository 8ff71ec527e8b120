//! Neighbourhood collectives. All five are one round of messages along the topology's edges.

use super::builder::Builder;
use crate::datatype::Buffer;
use crate::envelope::Rank;

/// The blocks in their order, each with its neighbour. `None` is `MPI_PROC_NULL`.
pub struct Neighborhood {
    pub sends: Vec<(Option<Rank>, Buffer)>,
    pub receives: Vec<(Option<Rank>, Buffer)>,
    /// If so, the blocks come in pairs: the lower and the upper neighbour in each dimension.
    pub is_cartesian: bool,
}

impl Neighborhood {
    /// The indices of the `receives`, in the order in which they are posted.
    ///
    /// Messages between two ranks match in order, which is right for a graph's repeated edges.
    /// In a periodic dimension of 1 or 2, both neighbours are one rank, and what that rank sends
    /// downwards must arrive from above (MPI 5.0, 8.6). So there the upper block is received first.
    pub fn receiving_order(&self) -> impl Iterator<Item = usize> {
        (0..self.receives.len()).map(|index| index ^ usize::from(self.is_cartesian))
    }

    pub(super) fn plan(&self, plan: &mut Builder) {
        for index in self.receiving_order() {
            if let (Some(source), buffer) = self.receives[index] {
                plan.receive(source.0, buffer);
            }
        }
        for &(destination, buffer) in &self.sends {
            if let Some(destination) = destination {
                plan.send(destination.0, buffer);
            }
        }
    }
}
