//! Groups, and choices of their ranks.

use std::ffi::{c_char, c_int};
use std::fmt::Display;

use runnel::comm;
use runnel::envelope::Rank;
use runnel::error;
use runnel::error::{Error, ErrorClass, Result};

use super::array::{array, mutable_array};
use super::envelope::rank_among;
use super::object::invalid;
use super::{Argument, text, value};
use crate::abi::{MPI_Group, MPI_MAX_STRINGTAG_LEN};
use crate::objects::group::{GROUPS, Group};

pub unsafe fn group<'call>(group: Argument<MPI_Group>) -> Result<&'call Group> {
    // SAFETY: the caller's promise.
    unsafe { GROUPS.get(group.value) }.ok_or_else(|| not_a_group(group))
}

pub fn not_a_group(Argument { name, value }: Argument<MPI_Group>) -> Error {
    invalid(ErrorClass::Group, "a group", name, value)
}

pub fn group_rank(name: impl Display, rank: i64, group: &comm::Group) -> Result<Rank> {
    rank_among(name, rank, "group", group.size())
}

pub unsafe fn distinct_ranks(
    count: Argument<c_int>,
    ranks: Argument<*const c_int>,
    group: &Group,
) -> Result<Vec<Rank>> {
    let (mut choice, name, size) = (Choice::new(group), ranks.name, group.size());
    let length = value::length(count)?;
    if length > size as usize {
        return Err(error!(Argument, "{count}, but the size of the group is {size}"));
    }
    // SAFETY: the caller's promise.
    for (at, rank) in unsafe { array(ranks) }?.read(length)?.into_iter().enumerate() {
        choice.add(format_args!("{name}[{at}]"), rank.into())?;
    }
    Ok(choice.ranks)
}

/// Each triplet is a first rank, a bound that need not be a rank, and a stride.
pub unsafe fn rank_triplets(
    count: Argument<c_int>,
    ranges: Argument<*mut [c_int; 3]>,
    group: &Group,
) -> Result<Vec<Rank>> {
    let (mut choice, name) = (Choice::new(group), ranges.name);
    // SAFETY: the caller's promise.
    let triplets = unsafe { mutable_array(ranges) }?.read(value::length(count)?)?;
    for (at, triplet) in triplets.into_iter().enumerate() {
        let [first, last, stride] = triplet.map(i64::from);
        if stride == 0 || (last - first).signum() == -stride.signum() {
            return Err(error!(
                Argument,
                "the stride of {name}[{at}] is {stride}, which does not lead from {first} to {last}"
            ));
        }
        for step in 0..=(last - first) / stride {
            choice.add(format_args!("a rank in {name}[{at}]"), first + step * stride)?;
        }
    }
    Ok(choice.ranks)
}

/// Tells apart constructors that have no parent.
pub unsafe fn string_tag<'call>(tag: Argument<*const c_char>) -> Result<&'call [u8]> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { text::string(tag) }?;
    text::at_most(MPI_MAX_STRINGTAG_LEN, ErrorClass::Argument, tag.name, bytes)
}

/// Distinct ranks of one group.
struct Choice<'a> {
    group: &'a Group,
    ranks: Vec<Rank>,
    is_chosen: Vec<bool>,
}

impl<'a> Choice<'a> {
    fn new(group: &'a Group) -> Self {
        Self { group, ranks: Vec::new(), is_chosen: vec![false; group.size() as usize] }
    }

    fn add(&mut self, name: impl Display, rank: i64) -> Result<()> {
        let rank = group_rank(&name, rank, self.group)?;
        if std::mem::replace(&mut self.is_chosen[rank.index()], true) {
            return Err(error!(Rank, "{name} is {rank}, which has been given before"));
        }
        self.ranks.push(rank);
        Ok(())
    }
}
