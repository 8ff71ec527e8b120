//! An observed collective, described by the same functions that describe it to the engine.

use std::ffi::c_int;

use runnel::collective::Collective;
use runnel::datatype::Buffer;
use runnel::error::Result;

use super::{ByForm, Given, Observed};
use crate::abi::{MPI_Aint, MPI_Count, MPI_Datatype};
use crate::arguments::collective::{self as convert, Base, Blocks, Data, Integer, ReducingVector};
use crate::arguments::{Argument, envelope};
use crate::calls::collective::{movement, reduction};
use crate::calls::neighborhood;

/// Converts the blocks of a `v` or a `w` call, in either form.
macro_rules! blocks {
    ($convert:ident, $parameters:expr) => {
        $parameters.and_then(|(base, counts, displacements, datatypes)| {
            // SAFETY: the invariant of `Given`.
            unsafe {
                match (counts.value, displacements.value) {
                    (ByForm::Plain(first), ByForm::Plain(second)) => {
                        let (first, second) =
                            (counts.map(|_| first), displacements.map(|_| second));
                        boxed(convert::$convert(base, first, second, datatypes))
                    }
                    (ByForm::Large(first), ByForm::Large(second)) => {
                        let (first, second) =
                            (counts.map(|_| first), displacements.map(|_| second));
                        boxed(convert::$convert(base, first, second, datatypes))
                    }
                    _ => unreachable!("a call has one form"),
                }
            }
        })
    };
}

impl Observed<'_> {
    /// `None` for another call, or for one that will refuse its arguments.
    pub fn collective(&self) -> Option<Collective> {
        if !matches!(self.chapter, "collective" | "neighborhood" | "enqueue") {
            return None;
        }
        let (given, comm) = (self.given, self.comm()?);
        let root = || envelope::root(given.root()?, &comm).ok();
        let (send, receive) = (|| data(given.send_data()?), || data(given.receive_data()?));
        let (sends, receives) = (|| send_blocks(given), || receive_blocks(given));
        let operands = || {
            let (send, receive, count, datatype, op) = given.reduction()?;
            // SAFETY: the invariant of `Given`.
            unsafe { convert::reduction(send, receive, count, datatype, op) }.ok()
        };
        let described = match family(self.call.name).as_str() {
            "barrier" => movement::barrier(comm),
            "bcast" => movement::broadcast(receive()?, root()?, comm),
            "gather" => movement::gather(send()?, receive()?, root()?, comm),
            "gatherv" => movement::gatherv(send()?, receives()?, root()?, comm),
            "scatter" => movement::scatter(send()?, receive()?, root()?, comm),
            "scatterv" => movement::scatterv(sends()?, receive()?, root()?, comm),
            "allgather" => movement::allgather(send()?, receive()?, comm),
            "allgatherv" => movement::allgatherv(send()?, receives()?, comm),
            "alltoall" => movement::alltoall(send()?, receive()?, comm),
            "alltoallv" | "alltoallw" => movement::alltoallv(sends()?, receives()?, comm),
            "reduce" => reduction::reduce(operands()?, root()?, comm),
            "allreduce" => reduction::allreduce(operands()?, comm),
            "reduce_scatter_block" => reduction::reduce_scatter_block(operands()?, comm),
            "reduce_scatter" => match given.vector_reduction()?.2.value {
                ByForm::Plain(counts) => reduction::reduce_scatter(counted(given, counts)?, comm),
                ByForm::Large(counts) => reduction::reduce_scatter(counted(given, counts)?, comm),
            },
            "scan" => reduction::scan(operands()?, comm),
            "exscan" => reduction::exscan(operands()?, comm),
            "neighbor_allgather" | "neighbor_allgatherv" => {
                neighborhood::allgather(send()?, receives()?, comm)
            }
            "neighbor_alltoall" | "neighbor_alltoallv" | "neighbor_alltoallw" => {
                neighborhood::alltoall(sends()?, receives()?, comm)
            }
            _ => return None,
        };
        described.ok()
    }
}

/// `gather` for `MPI_Gather`, `MPI_Igather_c` and `MPI_Gather_init` alike.
fn family(name: &str) -> String {
    let name = name.trim_start_matches("MPI_").trim_start_matches("MPIX_").trim_start_matches('I');
    name.trim_end_matches("_c")
        .trim_end_matches("_init")
        .trim_end_matches("_enqueue")
        .to_lowercase()
}

type AnyBlocks<'call> = Box<dyn Blocks + 'call>;

impl Blocks for AnyBlocks<'_> {
    fn is_in_place(&self) -> bool {
        (**self).is_in_place()
    }

    fn list(&self, count: usize) -> Result<Vec<Buffer>> {
        (**self).list(count)
    }
}

fn boxed<'call>(blocks: Result<impl Blocks + 'call>) -> Option<AnyBlocks<'call>> {
    Some(Box::new(blocks.ok()?))
}

fn data<'call>(
    (base, count, datatype): (Argument<impl Base>, Argument<impl Integer>, Argument<MPI_Datatype>),
) -> Option<Data<'call>> {
    // SAFETY: the invariant of `Given`.
    unsafe { convert::data(base, count, datatype) }.ok()
}

/// The operands of `MPI_Reduce_scatter`. `counts` is the call's own array, in the type of its form.
fn counted<C>(given: Given<'_>, counts: *const C) -> Option<ReducingVector<'_, C>> {
    let (send, receive, either, datatype, op) = given.vector_reduction()?;
    // SAFETY: the invariant of `Given`.
    unsafe { convert::vector_reduction(send, receive, either.map(|_| counts), datatype, op) }.ok()
}

fn send_blocks(given: Given<'_>) -> Option<AnyBlocks<'_>> {
    (given.send_data().and_then(data).and_then(|data| boxed(Ok(data))))
        .or_else(|| blocks!(vector, given.send_vector()))
        .or_else(|| blocks!(mixture, given.send_mixture()))
        .or_else(|| neighbor_blocks(given.neighbor_send_mixture()?))
}

fn receive_blocks(given: Given<'_>) -> Option<AnyBlocks<'_>> {
    (given.receive_data().and_then(data).and_then(|data| boxed(Ok(data))))
        .or_else(|| blocks!(vector, given.receive_vector()))
        .or_else(|| blocks!(mixture, given.receive_mixture()))
        .or_else(|| neighbor_blocks(given.neighbor_receive_mixture()?))
}

type Counts = Argument<ByForm<*const c_int, *const MPI_Count>>;
type Array<T> = Argument<*const T>;

/// Its displacements have one type in both forms.
fn neighbor_blocks<'call>(
    (base, counts, displacements, types): (
        Argument<impl Base>,
        Counts,
        Array<MPI_Aint>,
        Array<MPI_Datatype>,
    ),
) -> Option<AnyBlocks<'call>> {
    // SAFETY: the invariant of `Given`.
    unsafe {
        match counts.value {
            ByForm::Plain(it) => {
                boxed(convert::mixture(base, counts.map(|_| it), displacements, types))
            }
            ByForm::Large(it) => {
                boxed(convert::mixture(base, counts.map(|_| it), displacements, types))
            }
        }
    }
}
