//! A process's life in a job.
//!
//! It starts once. When nothing uses MPI any more it *rests*, and a session may resume it. It
//! *leaves* its launcher and its network in `MPI_Finalize` if no rank has made a session, and
//! otherwise as it exits, since only then is it known that no further session will come.

use std::mem;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::bootstrap::{Family, Launcher, Membership, at_successful_exit};
use crate::channel::{Engine, Label, Streams};
use crate::collective::{Collective, Operands};
use crate::comm::Communicator;
use crate::config::{self, Config};
use crate::datatype::{Buffer, Datatype};
use crate::envelope::{Rank, Root};
use crate::error;
use crate::error::{Call, Result, abort_status, exit_unflushed, flush_output, warn};
use crate::gpu::{Agents, Setup};
use crate::reduce::{Operation, Reduction};
use crate::rma::Service;
use crate::stream::{ProgressThreads, Stream};
use crate::transport::gateway::Gate;
use crate::transport::network::Network;
use crate::transport::shm::Node;
use crate::witness::Witness;

pub struct Process {
    engine: &'static Engine,
    launcher: Option<&'static Launcher>,
    family: Arc<Family>,
    network: Option<&'static Network>,
    progress_threads: ProgressThreads,
    agents: Agents,
    windows: Service,
    world: Communicator,
    standing: Mutex<Standing>,
}

#[derive(Default)]
struct Standing {
    is_resting: bool,
    /// It is to leave as it exits.
    lingers: bool,
    has_finalized: bool,
    has_left: bool,
}

/// The communicators that exist from the start.
pub struct Predefined {
    pub world: Communicator,
    pub own: Communicator,
}

/// Has something to say of its process as the world model ends. Not every rank need have one.
pub trait Reporter {
    /// Never empty.
    fn report(&self) -> Vec<u8>;

    /// The lowest rank that has a reporter is given all reports, in the order of the ranks.
    fn collect(&self, reports: Vec<Vec<u8>>);
}

impl Process {
    /// Waits for the other ranks only if the job uses a network.
    ///
    /// # Safety
    /// Calls on one explicit stream never overlap, and nor do calls on the default stream unless
    /// `thread_multiple`.
    pub unsafe fn start(
        call: &'static Call,
        membership: Membership,
        config: Config,
        thread_multiple: bool,
    ) -> Result<(Self, Predefined)> {
        let Membership { rank, size, hosts, memory, launcher, family, .. } = membership;
        let launcher = launcher.map(|launcher| &*Box::leak(Box::new(launcher)));
        let network = launcher.and_then(|launcher| {
            Network::load(launcher, rank, size, &hosts, config).unwrap_or_else(|cause| {
                // The others are about to wait for this rank's address, and nobody watches it yet.
                warn(format_args!("{}: rank {rank}: {cause}", call.name));
                launcher.fail()
            })
        });
        let node = Node::join(memory, rank, size, hosts, config)?;
        let gate = Gate::new(launcher, network, config);
        // SAFETY: the caller's.
        let engine = unsafe { Engine::start(call, node, network, gate, thread_multiple) }?;
        engine.guard_against_fork();
        Witness::start(engine, launcher)?;
        network.map_or(Ok(()), Network::start)?;
        let [world, own, own_world] = Communicator::predefined(engine, Rank(rank), size);
        let (progress_threads, agents, standing) = Default::default();
        Ok((
            Self {
                engine,
                launcher,
                family,
                network,
                progress_threads,
                agents,
                windows: Service::new(engine, config),
                world: own_world,
                standing,
            },
            Predefined { world, own },
        ))
    }

    #[inline(always)]
    pub fn engine(&self) -> &'static Engine {
        self.engine
    }

    /// The job's processes, in a communicator that the program never sees and that sessions have too.
    pub fn world(&self) -> &Communicator {
        &self.world
    }

    pub fn windows(&self) -> &Service {
        &self.windows
    }

    pub fn family(&self) -> &Arc<Family> {
        &self.family
    }

    pub fn gpu_stream(&self, call: &'static Call, setup: Setup) -> Result<Stream> {
        Stream::on_gpu(call, self.engine, setup, &self.agents)
    }

    /// Does nothing if the stream has one already.
    pub fn start_progress_thread(&self, call: &'static Call, stream: &Stream) -> Result<()> {
        stream.start_progress_thread(call, &self.progress_threads)
    }

    /// Sees through what is under way on a stream that its owner has done with for now.
    pub fn leave_unattended(&self, call: &'static Call, stream: &Stream) -> Result<()> {
        stream.leave_unattended(call, &self.progress_threads)
    }

    /// Comes before each session.
    pub fn resume(&'static self) -> Result<()> {
        if self.network.is_some() && self.standing.lock().has_left {
            return Err(error!(
                Other,
                "MPI_Finalize has closed the network, since no rank had made a session; \
                 make one before it, or set RUNNEL_LINGER=on"
            ));
        }
        self.linger();
        self.end_rest();
        Ok(())
    }

    /// Comes before the world model, which may follow a session. An exit now fails the job.
    pub fn end_rest(&self) {
        // The communicator to the parents outlives a session, but not the world model.
        let Standing { is_resting, has_finalized, has_left, .. } = *self.standing.lock();
        if is_resting && !has_finalized && !has_left {
            self.engine.gateway_if_open().inspect(|gateway| gateway.resume());
        }
        self.set_resting(false);
    }

    /// Ends the last use of MPI, if that was a session. It waits for no call by another process,
    /// provided that every operation is complete. No other thread may call.
    pub fn suspend(&self, call: &'static Call) -> Result<()> {
        let enqueued = self.quiesce(call);
        self.engine.finish_sending(call, Streams::All);
        self.engine.finish_receiving(call, Streams::All);
        self.engine.part_from_other_jobs(call);
        self.set_resting(true);
        enqueued
    }

    /// Ends the world model, together with every other rank. Sees through every freed or buffered
    /// operation on `streams` that has a match. Those that have none hold nobody up.
    ///
    /// `last_words` runs once the program's own work has ceased, and may wait for other ranks.
    pub fn finalize(
        &'static self,
        call: &'static Call,
        streams: Streams,
        last_words: impl FnOnce() -> Result<()>,
        reporter: Option<&dyn Reporter>,
    ) -> Result<()> {
        let enqueued = if streams == Streams::All { self.quiesce(call) } else { Ok(()) };
        last_words()?;
        self.engine.finish_sending(call, streams);
        let would_linger = self.standing.lock().lingers || config::LINGER.get()?;
        let report = reporter.map(Reporter::report);
        let [lingers, has_reports] =
            self.holds_for_any_rank(call, streams, [would_linger, report.is_some()])?;
        if has_reports {
            let reports = self.gather_reports(call, streams, report.unwrap_or_default())?;
            reporter.zip(reports).into_iter().for_each(|(own, all)| own.collect(all));
        }
        self.engine.finish_receiving(call, streams);
        self.meet(call, streams, Collective::Barrier)?;
        if streams == Streams::All {
            self.engine.part_from_other_jobs(call);
        }
        self.standing.lock().has_finalized = true;
        if lingers {
            self.linger();
        } else {
            self.leave()?;
        }
        self.set_resting(streams == Streams::All);
        enqueued
    }

    /// Sees through every task and enqueued operation, and ends the threads that work for the
    /// program. A later session starts what it needs again. No other thread may call.
    fn quiesce(&self, call: &'static Call) -> Result<()> {
        self.progress_threads.stop_all();
        let enqueued = self.agents.finish(call, self.engine);
        self.engine.finish_tasks(call);
        self.progress_threads.stop_all();
        enqueued
    }

    /// Happens once. On a network it waits for every rank.
    fn leave(&self) -> Result<()> {
        self.standing.lock().has_left = true;
        self.windows.stop();
        self.engine.gateway_if_open().inspect(|gateway| gateway.close());
        self.network.map_or(Ok(()), Network::stop)?;
        if let Some(launcher) = self.launcher {
            launcher.finalized();
        }
        self.family.finalized();
        Ok(())
    }

    /// With another status than 0 it does not leave, so the launcher ends the ranks that would wait.
    fn linger(&'static self) {
        if !mem::replace(&mut self.standing.lock().lingers, true) {
            at_successful_exit(|| {
                let Standing { is_resting, has_left, .. } = *self.standing.lock();
                if is_resting && !has_left {
                    // Leaving may take as long as the slowest rank.
                    flush_output();
                    self.await_exits().and_then(|()| self.leave()).unwrap_or_else(warn);
                }
            });
        }
    }

    /// Keeps the launcher's fence short, since Slurm fails one of PMIx's after five minutes.
    fn await_exits(&self) -> Result<()> {
        const EXIT: &Call = &Call { name: "the wait for the other ranks to exit" };
        self.network.map_or(Ok(()), |_| self.meet(EXIT, Streams::Default, Collective::Barrier))
    }

    fn set_resting(&self, is_resting: bool) {
        let standing = &mut *self.standing.lock();
        let has_changed = mem::replace(&mut standing.is_resting, is_resting) != is_resting;
        // Peers on a network need this process until it has left.
        let launcher = self.launcher.filter(|_| self.network.is_none());
        if let Some(launcher) = launcher.filter(|_| has_changed && standing.lingers) {
            launcher.set_resting(is_resting);
        }
    }

    /// A barrier too.
    fn holds_for_any_rank<const N: usize>(
        &self,
        call: &'static Call,
        streams: Streams,
        own: [bool; N],
    ) -> Result<[bool; N]> {
        let mut any = own.map(u8::from);
        // SAFETY: the bytes outlive the wait.
        let receive = unsafe { Buffer::lend(&mut any) };
        let reduction = Reduction::new(Operation::BitwiseOr, Datatype::BYTE)?;
        self.meet(
            call,
            streams,
            Collective::Allreduce(Operands { send: None, receive, reduction }),
        )?;
        Ok(any.map(|byte| byte != 0))
    }

    /// Those that are not empty, at the lowest rank that has one.
    fn gather_reports(
        &self,
        call: &'static Call,
        streams: Streams,
        mut own: Vec<u8>,
    ) -> Result<Option<Vec<Vec<u8>>>> {
        let mut sizes = vec![own.len().to_ne_bytes(); self.world.size() as usize];
        // SAFETY: the sizes outlive the wait.
        let receive = unsafe { Buffer::lend(sizes.as_flattened_mut()) };
        self.meet(call, streams, Collective::Allgather { send: None, receive })?;
        let sizes = sizes.into_iter().map(usize::from_ne_bytes);
        let root = Rank(sizes.clone().position(|size| size > 0).unwrap_or(0) as u32);
        let is_root = root == self.world.rank();
        let mut all: Vec<_> = sizes.filter(|_| is_root).map(|size| vec![0; size]).collect();
        // SAFETY: the reports outlive the wait.
        let (send, receive) = unsafe {
            (
                Some(Buffer::lend(&mut own)),
                all.iter_mut().map(|report| Buffer::lend(report)).collect(),
            )
        };
        self.meet(call, streams, Collective::Gatherv { send, receive, root: Root::Rank(root) })?;
        all.retain(|report| !report.is_empty());
        Ok(is_root.then_some(all))
    }

    /// A collective of the whole job, which advances all of `streams`.
    pub fn meet(
        &self,
        call: &'static Call,
        streams: Streams,
        collective: Collective,
    ) -> Result<()> {
        let request = self.world.start_collective(call, collective, Label::default())?;
        self.engine.await_everywhere(call, streams, request);
        request.finish(call).status.check()
    }

    /// Ends the job, with `code` as its status where that can be one.
    pub fn abort(process: Option<&Self>, code: i32) -> ! {
        // The launcher may kill this process as soon as it hears.
        flush_output();
        match process.and_then(|process| process.family.launcher()) {
            Some(launcher) => launcher.abort(code),
            None => eprintln!("runnel: the program called MPI_Abort with code {code}"),
        }
        exit_unflushed(abort_status(code))
    }
}
