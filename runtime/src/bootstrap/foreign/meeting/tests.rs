//! Meetings of threads, with a table in memory for a launcher.

use super::*;
use crate::bootstrap::foreign::watch::Watch;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Barrier, mpsc};

#[derive(Debug)]
struct Table {
    values: Mutex<HashMap<(String, u32), Vec<u8>>>,
    barrier: Barrier,
}

#[derive(Debug)]
struct Client(Arc<Table>, u32);

impl Store for Client {
    fn exchange(&self, topic: &str, value: Option<&[u8]>) -> io::Result<()> {
        self.0.values.lock().extend(value.map(|value| ((topic.into(), self.1), value.into())));
        self.fence()
    }

    fn get(&self, topic: &str, process: u32) -> io::Result<Vec<u8>> {
        let value = self.0.values.lock().get(&(topic.into(), process)).cloned();
        value.ok_or(ErrorKind::NotFound.into())
    }

    fn fence(&self) -> io::Result<()> {
        self.0.barrier.wait();
        Ok(())
    }

    fn finalize(&self) {}

    fn abort(&self, _code: i32) {}
}

fn clients(size: u32) -> Vec<Arc<dyn Store>> {
    let table = Arc::new(Table { values: Mutex::default(), barrier: Barrier::new(size as usize) });
    (0..size).map(|rank| Arc::new(Client(Arc::clone(&table), rank)) as _).collect()
}

fn meetings(size: u32) -> Vec<Meeting> {
    let start = |(store, rank)| {
        thread::spawn(move || meet(&store, rank, size, &Mistakes::default()).unwrap())
    };
    let threads: Vec<_> = clients(size).into_iter().zip(0..).map(start).collect();
    threads.into_iter().map(|thread| thread.join().unwrap()).collect()
}

#[test]
fn the_ranks_of_a_job_share_one_memory_and_other_jobs_do_not() {
    let memories = |size| {
        let meetings = meetings(size);
        assert!(meetings.iter().all(|meeting| meeting.hosts == Hosts::one(size)));
        meetings.into_iter().map(|meeting| meeting.memory).collect::<Vec<_>>()
    };
    let jobs = [1, 2, 40].map(memories);
    let files = jobs.iter().flatten().map(|memory| rustix::fs::fstat(memory).unwrap().st_ino);
    let files = Hosts::from_names(files);
    assert_eq!(files, Hosts::from_names([&[0][..], &[1; 2], &[2; 40]].concat()));
}

#[test]
fn only_a_visitor_with_the_secret_gets_the_memory() {
    let (listener, stop) = (Listener::bind().unwrap(), Stop::new().unwrap());
    let visit = |rank, secret: &[u8]| {
        let connection = Connection::open(listener.name().as_bytes())?;
        connection.request(Request::Visit { rank, secret: secret.into() })?;
        connection.await_reply().map(|(reply, memory)| (reply, memory.is_some()))
    };
    thread::scope(|scope| {
        let keeper = scope.spawn(|| admit(&listener, 3, b"right", &create_memory()?, &stop));
        let _silent = Connection::open(listener.name().as_bytes());
        let answers = [visit(1, b"wrong").ok(), visit(1, b"").ok(), visit(2, b"right").ok()];
        stop.raise();
        assert_eq!(answers, [None, None, Some((Reply::Admitted { keeper: 3 }, true))]);
        let visitors = keeper.join().unwrap().unwrap();
        assert_eq!(visitors.iter().map(|visitor| visitor.rank).collect::<Vec<_>>(), [2]);
    });
}

/// Takes each rank's keeper, and each keeper's list.
fn hosts(keepers: &[u32], lists: &[(u32, &[u32])]) -> io::Result<Hosts> {
    let bytes = |ranks: &[u32]| ranks.iter().flat_map(|rank| rank.to_le_bytes()).collect();
    let values = (keepers.iter().zip(0..))
        .map(|(&keeper, rank)| ((KEEPER.into(), rank), bytes(&[keeper])))
        .chain(lists.iter().map(|&(keeper, list)| ((RESIDENTS.into(), keeper), bytes(list))));
    let table = Table { values: Mutex::new(values.collect()), barrier: Barrier::new(1) };
    read_hosts(&(Arc::new(Client(Arc::new(table), 0)) as _), keepers.len() as u32)
}

#[test]
fn hosts_may_interleave() {
    let hosts = hosts(&[3, 1, 3, 3, 1, 5], &[(3, &[2, 0, 3]), (1, &[4, 1]), (5, &[5])]);
    assert_eq!(hosts.unwrap(), Hosts::from_names("abaabc".chars()));
}

#[test]
fn lists_that_contradict_each_other_are_refused() {
    assert!(hosts(&[7, 7], &[(7, &[0, 1])]).is_err());
    assert!(hosts(&[0, 0], &[(0, &[0, 1, 2])]).is_err());
    assert!(hosts(&[0, 0], &[(0, &[0])]).is_err());
    assert!(hosts(&[1, 1], &[(1, &[1])]).is_err());
    assert!(hosts(&[0, 1], &[(0, &[0]), (1, &[0, 1])]).is_err());
    assert!(hosts(&[0, 1], &[(0, &[0])]).is_err());
}

#[test]
fn a_neighbour_is_lost_unless_it_has_finalized() {
    for (finalizes, expected) in [(false, Some(1)), (true, None)] {
        let (sender, losses) = mpsc::channel();
        let [Meeting { neighbours: stays, .. }, Meeting { neighbours: leaves, .. }] =
            meetings(2).try_into().ok().unwrap();
        let _watch = Watch::start(stays, move |rank| sender.send(rank).unwrap()).unwrap();
        if finalizes {
            Watch::start(leaves, |_| {}).unwrap().end();
        } else {
            drop(leaves);
        }
        assert_eq!(losses.recv().ok(), expected);
    }
}

#[test]
fn a_neighbour_is_lost_after_another_has_finalized() {
    let mut sides = Vec::from_iter(meetings(3).into_iter().map(|it| it.neighbours).zip(0..));
    sides.sort_by_key(|(neighbours, _)| neighbours.len());
    let [one, other, (visitors, _)] = sides.try_into().ok().unwrap();
    // The keeper looks at its visitors in order, so it hears first of the one that finalizes.
    let (finalizes, dies) = if one.1 == visitors[0].rank { (one, other) } else { (other, one) };
    Watch::start(finalizes.0, |_| {}).unwrap().end();
    drop(dies.0);
    let (sender, losses) = mpsc::channel();
    let _watch = Watch::start(visitors, move |rank| sender.send(rank).unwrap()).unwrap();
    assert_eq!(losses.recv().ok(), Some(dies.1));
}

#[test]
fn ranks_that_end_together_wait_for_the_last() {
    for last in 0..3 {
        let (sender, events) = mpsc::channel();
        thread::scope(|scope| {
            for (rank, Meeting { role, neighbours, .. }) in meetings(3).into_iter().enumerate() {
                let (sender, losses) = (sender.clone(), sender.clone());
                let watch =
                    Watch::start(neighbours, move |_| losses.send("lost").unwrap()).unwrap();
                scope.spawn(move || {
                    if rank == last {
                        thread::sleep(Duration::from_millis(20));
                    }
                    sender.send("comes").unwrap();
                    watch.end_together(role);
                    sender.send("goes").unwrap();
                });
            }
        });
        assert_eq!(Vec::from_iter(events.try_iter()), [["comes"; 3], ["goes"; 3]].concat());
    }
}
