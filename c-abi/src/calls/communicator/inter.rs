//! Making inter-communicators, and merging their groups.

use std::ffi::c_int;

use runnel::envelope::Rank;
use runnel::error::{Call, Result};

use crate::abi::{MPI_COMM_NULL, MPI_Comm, MPI_Errhandler, MPI_GROUP_EMPTY, MPI_Group};
use crate::arguments::Argument;
use crate::arguments::envelope::{peer_rank, send_tag};
use crate::arguments::group::{group, group_rank};
use crate::arguments::object::{self, Intercomm, Intracomm};
use crate::arguments::pointer::Out;
use crate::objects::communicator::{self, Offspring};
use crate::objects::group::Group;
use crate::objects::info::Info;

/// Only the leader looks at the arguments that lead to the other group.
pub fn intercomm_create(
    call: &'static Call,
    Intracomm(local): Intracomm,
    leader: Rank,
    peer: Argument<MPI_Comm>,
    remote_leader: Argument<c_int>,
    tag: Argument<c_int>,
    created: Out<MPI_Comm>,
) -> Result<()> {
    let bridge = || {
        // SAFETY: the program keeps it until the call blocks, and it is not used after that.
        let peer = unsafe { object::comm(peer) }?;
        Ok(peer.bridge(peer_rank(remote_leader, &peer)?, send_tag(tag)?))
    };
    created.set(local.offspring().adopt(Some(local.join(call, leader, bridge)?))?);
    Ok(())
}

pub fn intercomm_create_from_groups(
    call: &'static Call,
    local: &Group,
    leader: Argument<c_int>,
    remote: Argument<MPI_Group>,
    remote_leader: Argument<c_int>,
    name: &[u8],
    hints: Option<&Info>,
    errhandler: MPI_Errhandler,
    created: Out<MPI_Comm>,
) -> Result<()> {
    if local.size() == 0 || remote.value == MPI_GROUP_EMPTY {
        created.set(MPI_COMM_NULL);
        return Ok(());
    }
    let world = communicator::world();
    let offspring = Offspring::new(errhandler).derived_from(&local.lineage).with_hints(hints);
    let leader = group_rank(leader.name, leader.value.into(), local)?;
    let bridge = || {
        // SAFETY: the program keeps it until the call blocks, and it is not used after that.
        let remote = unsafe { group(remote) }?;
        let rank = group_rank(remote_leader.name, remote_leader.value.into(), remote)?;
        Ok(world.bridge_named(remote.process(rank), name))
    };
    created.set(offspring.adopt(Some(world.join_named(call, (local, leader), name, bridge)?))?);
    Ok(())
}

pub fn intercomm_merge(
    call: &'static Call,
    Intercomm(comm): Intercomm,
    high: bool,
    created: Out<MPI_Comm>,
) -> Result<()> {
    created.set(comm.offspring().adopt(Some(comm.merge(call, high)?))?);
    Ok(())
}
