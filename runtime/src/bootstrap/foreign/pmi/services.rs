//! What PMI-1 offers beyond one job: spawning, and a table of names.
//!
//! Hydra is asked to spawn not the program but Runnel's `mpiexec`, as an *usher* for each rank.
//! Hydra by itself would not make the program load Runnel, nor notice one that exits before
//! `MPI_Init`. The usher gets the whole order in its arguments, and tells its rank of the parent.

use super::{PORT, Pmi, REQUEST_LIMIT, Socket, VALUE_LIMIT, inherited_socket, text};
use crate::bootstrap::foreign::{await_output, malformed};
use crate::bootstrap::{Command, Connection, Order, Parent, Reply, UNIVERSE_VARIABLE};
use rustix::net::SendFlags;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{env, io};

/// `mpiexec`'s first argument as an usher. [`usher_order`] reads the rest.
pub const USHER_OPTION: &str = "--for-hydra";
/// Names the socket at which an usher answers once, with [`Reply::Spawned`].
pub const USHER_VARIABLE: &str = "RUNNEL_USHER";

/// Hydra takes a request of 64 KiB, and each byte of an order is two digits.
const ORDER_LIMIT: usize = 24 << 10;
/// So there is no room for the whole environment, but the jobs must agree on these settings.
const PASSED_PREFIXES: [&str; 3] = ["RUNNEL_", "UCX_", UNIVERSE_VARIABLE];

impl Pmi {
    /// Whether this is Hydra, and an usher would have a socket on which to end the job.
    pub fn can_spawn(&self) -> bool {
        self.table.starts_with("kvs_") && env::var_os(PORT).is_none()
    }

    pub fn universe_size(&self) -> Option<u32> {
        let answer = self.ask("get_universe_size", "universe_size").ok()?;
        answer.field("size").ok().filter(|&size| size > 0)
    }

    pub fn spawn(&self, mpiexec: &Path, mut order: Order) -> io::Result<()> {
        let is_passed =
            |name: &[u8]| PASSED_PREFIXES.iter().any(|it| name.starts_with(it.as_ref()));
        order.environment.retain(|(name, _)| is_passed(name.as_bytes()));
        let encoded = order.encode();
        if encoded.len() > ORDER_LIMIT {
            return Err(io::Error::other(format!(
                "the commands take {} bytes, and Hydra can be given {ORDER_LIMIT}",
                encoded.len()
            )));
        }
        let arguments = [vec![USHER_OPTION.into()], text::split(&encoded, VALUE_LIMIT)].concat();
        let ranks: u32 = order.commands.iter().map(|command| command.ranks).sum();

        let mut lines = vec!["mcmd=spawn".into(), format!("nprocs={ranks}")];
        lines.push(format!("execname={}", line_of(mpiexec)?));
        lines.extend(["totspawns=1".into(), "spawnssofar=1".into()]);
        lines.push(format!("argcnt={}", arguments.len()));
        lines.extend(arguments.iter().zip(1..).map(|(word, number)| format!("arg{number}={word}")));
        lines.push("preput_num=0".into());
        lines.push(match placement(&order)? {
            Some((key, value)) => format!("info_num=1\ninfo_key_0={key}\ninfo_val_0={value}"),
            None => "info_num=0".into(),
        });
        lines.push("endcmd\n".into());

        let _turn = self.turn.lock();
        let asked = self.socket.send(&lines.join("\n"), SendFlags::empty());
        (asked.and_then(|()| self.socket.hear("spawn_result")).map(drop))
            .map_err(|cause| io::Error::other(format!("cannot have Hydra spawn: {cause}")))
    }

    /// Returns false if the name is taken.
    pub fn publish(&self, name: &[u8], port: &[u8]) -> io::Result<bool> {
        let (service, port) = (text::escape(name), text::escape(port));
        let request = format!("publish_name service={service} port={port}");
        if request.len() > REQUEST_LIMIT {
            return Err(io::Error::other("it is too long for the launcher"));
        }
        // Slurm would let a second port replace the first.
        Ok(self.look_up(name)?.is_none() && self.try_to(&request, "publish_result")?.is_some())
    }

    /// Returns false unless the name was there, for that port.
    pub fn unpublish(&self, name: &[u8], port: &[u8]) -> io::Result<bool> {
        let request = format!("unpublish_name service={}", text::escape(name));
        Ok(self.look_up(name)?.is_some_and(|found| found == port)
            && self.try_to(&request, "unpublish_result")?.is_some())
    }

    pub fn look_up(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let request = format!("lookup_name service={}", text::escape(name));
        if request.len() > REQUEST_LIMIT {
            return Ok(None);
        }
        let answer = self.try_to(&request, "lookup_result")?;
        let port = answer.and_then(|answer| answer.field::<String>("port").ok());
        port.map(|port| text::unescape(&port)).transpose()
    }

    /// `None` if the launcher refuses.
    fn try_to(&self, request: &str, answer: &str) -> io::Result<Option<text::Answer>> {
        match self.ask(request, answer) {
            Err(cause) if cause.kind() == text::REFUSAL => Ok(None),
            answered => answered.map(Some),
        }
    }
}

/// Hydra's key and value for where the ranks go. It has one list of hosts for a whole job.
fn placement(order: &Order) -> io::Result<Option<(&'static str, String)>> {
    let commands: Vec<_> = order.commands.iter().filter(|command| command.ranks > 0).collect();
    let Some(&Command { hosts, host_file, .. }) = commands.first() else { return Ok(None) };
    if commands.iter().all(|other| (&other.hosts, &other.host_file) == (hosts, host_file)) {
        return Ok(match (hosts.is_empty(), host_file.as_os_str().is_empty()) {
            (false, _) => Some(("hosts", hosts.split_whitespace().collect())),
            (true, false) => Some(("hostfile", line_of(&order.directory.join(host_file))?.into())),
            (true, true) => None,
        });
    }
    let entry = |Command { hosts, ranks, .. }: &Command| {
        let name = hosts.split(':').next().filter(|name| !name.is_empty() && !hosts.contains(','));
        name.map(|name| format!("{}:{ranks}", name.trim()))
    };
    let entries = commands.into_iter().map(entry).collect::<Option<Vec<_>>>().ok_or_else(|| {
        io::Error::other("under Hydra, the commands must have the same hosts, or one host each")
    })?;
    Ok(Some(("hosts", entries.join(","))))
}

fn line_of(path: &Path) -> io::Result<&str> {
    (path.to_str().filter(|text| !text.contains(['\n', '=', '\\'])))
        .ok_or_else(|| io::Error::other(format!("Hydra cannot be given the path {path:?}")))
}

/// The order that an usher's arguments hold.
pub fn usher_order(mut words: impl Iterator<Item = OsString>) -> io::Result<Order> {
    let mut next = || words.next()?.into_string().ok();
    Order::decode(&text::join(|_| next().ok_or_else(|| malformed("it is cut short")))?)
}

/// Has Hydra end every job, on behalf of a rank that never talked to it.
pub fn abort_for_rank(status: u8) -> io::Result<()> {
    let socket = Socket(inherited_socket()?.try_clone_to_owned()?);
    socket.ask("init pmi_version=1 pmi_subversion=1", "response_to_init")?;
    abort_unless_finalized(status)
}

/// The same for a rank that has. It fails if the rank finalized, since Hydra then hangs up.
pub fn abort_unless_finalized(status: u8) -> io::Result<()> {
    await_output();
    let socket = Socket(inherited_socket()?.try_clone_to_owned()?);
    socket.say(&format!("abort exitcode={status}"), SendFlags::DONTWAIT)
}

/// `None` if this process merely inherited the variable from one that was spawned.
pub(in crate::bootstrap) fn ask_usher() -> Option<Parent> {
    match Connection::open(env::var_os(USHER_VARIABLE)?.as_bytes()).ok()?.await_reply() {
        Ok((Reply::Spawned(parent), _)) => Some(parent),
        _ => None,
    }
}
