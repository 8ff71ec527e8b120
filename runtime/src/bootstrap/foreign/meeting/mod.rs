//! How the ranks find out who shares their host, and come by its memory.
//!
//! A launcher's own map of hosts may be missing, may give one machine several names, and knows
//! nothing of containers. So the ranks try for themselves. Rank 0 invents the name of an abstract
//! socket. On each host the first rank to bind it is the *keeper*, which makes the memory, and the
//! others fetch it there. A host is thus, by construction, a set of ranks that share memory.

use super::watch::{Neighbour, Role, Stop};
use super::{Store, await_output, malformed};
use crate::bootstrap::{Connection, Hosts, Listener, Reply, Request, create_memory};
use crate::config::Mistakes;
use crate::shortage::{Limit, explain_start};
use rustix::rand::{GetRandomFlags, getrandom};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

/// Rank 0's: the socket's name, which any user can see, a secret, which only the job can, and the
/// digest of the mistakes that it has reported.
const INVITATION: &str = "invitation";
/// Every rank's: its keeper.
const KEEPER: &str = "keeper";
/// A keeper's: the ranks of its host.
const RESIDENTS: &str = "residents";

/// How long a keeper may take between binding its socket and listening on it.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Meeting {
    /// Known to all ranks, and the same in no other job.
    pub name: String,
    pub hosts: Hosts,
    pub memory: OwnedFd,
    pub role: Role,
    pub neighbours: Vec<Neighbour>,
}

/// When it returns, every rank's mistakes have been reported: by rank 0 if it has the same ones, and
/// otherwise by one rank of each host that has them.
pub(super) fn meet(
    store: &Arc<dyn Store>,
    rank: u32,
    size: u32,
    mistakes: &Mistakes,
) -> io::Result<Meeting> {
    let digest = mistakes.digest();
    if rank == 0 {
        report(mistakes);
    }
    let Invitation { name, secret, reported } = share_invitation(store, rank, digest)?;
    let is_news = !mistakes.is_empty() && digest != reported;
    // Held until the host's other ranks have all tried for it.
    let claim = is_news.then(|| Listener::bind_as(format!("{name}-{digest:x}")));
    if claim.as_ref().is_some_and(Result::is_ok) {
        report(mistakes);
    }
    let (role, (memory, neighbours)) = match Listener::bind_as(name.clone()) {
        Ok(listener) => (Role::Keeper, keep(store, rank, listener, &secret)?),
        Err(cause) if cause.kind() == ErrorKind::AddrInUse => {
            (Role::Visitor, visit(store, rank, &name, secret)?)
        }
        Err(cause) => return Err(cause),
    };
    Ok(Meeting { name, hosts: read_hosts(store, size)?, memory, role, neighbours })
}

fn report(mistakes: &Mistakes) {
    mistakes.report();
    if mistakes.are_fatal() {
        await_output();
    }
}

struct Invitation {
    name: String,
    secret: Vec<u8>,
    reported: u64,
}

fn share_invitation(store: &Arc<dyn Store>, rank: u32, digest: u64) -> io::Result<Invitation> {
    let mut random = [0; 32];
    getrandom(&mut random, GetRandomFlags::empty())?;
    let own = [&random[..], &digest.to_le_bytes()].concat();
    store.exchange(INVITATION, (rank == 0).then_some(&own))?;
    match store.get(INVITATION, 0)?.as_chunks() {
        (&[name, secret], reported) if let Ok(reported) = reported.try_into() => Ok(Invitation {
            name: format!("runnel-{:032x}", u128::from_le_bytes(name)),
            secret: secret.into(),
            reported: u64::from_le_bytes(reported),
        }),
        _ => Err(malformed("rank 0's invitation is damaged")),
    }
}

fn keep(
    store: &Arc<dyn Store>,
    rank: u32,
    listener: Listener,
    secret: &[u8],
) -> io::Result<(OwnedFd, Vec<Neighbour>)> {
    let (memory, stop) = (create_memory()?, Arc::new(Stop::new()?));
    // A visitor enters the exchange only once admitted, so when that ends, all have come.
    let exchange = thread::Builder::new()
        .spawn({
            let (store, stop) = (Arc::clone(store), Arc::clone(&stop));
            move || {
                let exchanged = store.exchange(KEEPER, Some(&rank.to_le_bytes()));
                stop.raise();
                exchanged
            }
        })
        .map_err(explain_start)?;
    let visitors = admit(&listener, rank, secret, &memory, &stop)?;
    exchange.join().expect("an exchange does not panic")?;
    let residents = visitors.iter().map(|visitor| visitor.rank).chain([rank]);
    store.exchange(RESIDENTS, Some(&residents.flat_map(u32::to_le_bytes).collect::<Vec<_>>()))?;
    Ok((memory, visitors))
}

fn admit(
    listener: &Listener,
    keeper: u32,
    expected: &[u8],
    memory: &OwnedFd,
    stop: &Stop,
) -> io::Result<Vec<Neighbour>> {
    let (mut newcomers, mut visitors) = (Vec::<Connection>::new(), Vec::new());
    while !stop.wait(newcomers.iter().map(AsFd::as_fd).chain([listener.as_fd()]), None)? {
        while let Some(connection) = listener.accept()? {
            newcomers.push(connection);
        }
        for connection in mem::take(&mut newcomers) {
            match connection.next_request() {
                Ok(Some(Request::Visit { rank, secret })) if secret == expected => {
                    connection.reply(Reply::Admitted { keeper }, Some(memory.as_fd()))?;
                    visitors.push(Neighbour { rank, connection });
                }
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => newcomers.push(connection),
                _ => {}
            }
        }
    }
    Ok(visitors)
}

fn visit(
    store: &Arc<dyn Store>,
    rank: u32,
    name: &str,
    secret: Vec<u8>,
) -> io::Result<(OwnedFd, Vec<Neighbour>)> {
    let deadline = Instant::now() + PATIENCE;
    let connection = loop {
        match Connection::open(name.as_bytes()) {
            Err(cause)
                if cause.kind() == ErrorKind::ConnectionRefused && Instant::now() < deadline =>
            {
                thread::sleep(Duration::from_millis(1));
            }
            opened => break opened?,
        }
    };
    connection.request(Request::Visit { rank, secret })?;
    let (Reply::Admitted { keeper }, Some(memory)) = connection.await_reply()? else {
        return Err(io::Error::other(format!(
            "no descriptor is left for the job's memory; {}",
            Limit::on_descriptors()
        )));
    };
    store.exchange(KEEPER, Some(&keeper.to_le_bytes()))?;
    store.exchange(RESIDENTS, None)?;
    Ok((memory, vec![Neighbour { rank: keeper, connection }]))
}

/// Reads two values for each host.
fn read_hosts(store: &Arc<dyn Store>, size: u32) -> io::Result<Hosts> {
    let contradiction = || malformed("the ranks disagree about their hosts");
    let ranks = |topic, process| match store.get(topic, process)?.as_chunks() {
        (words, []) => Ok(words.iter().copied().map(u32::from_le_bytes).collect::<Vec<_>>()),
        _ => Err(contradiction()),
    };
    let mut keepers = vec![None; size as usize];
    for process in 0..size {
        if keepers[process as usize].is_some() {
            continue;
        }
        let keeper = match ranks(KEEPER, process)?[..] {
            [keeper] if keeper < size => keeper,
            _ => return Err(contradiction()),
        };
        for resident in ranks(RESIDENTS, keeper)? {
            let slot = keepers.get_mut(resident as usize).filter(|slot| slot.is_none());
            *slot.ok_or_else(contradiction)? = Some(keeper);
        }
        keepers[process as usize].ok_or_else(contradiction)?;
    }
    Ok(Hosts::from_names(keepers))
}

#[cfg(all(test, not(loom)))]
mod tests;
