//! Damaged packets between a rank and `mpiexec`. What is accepted must encode to the same meaning.

use runnel_fuzz::fuzz;

use super::{Command, FamilyId, InitialHandler, Order, Parent, Reply, Request};
use crate::hang::{Heading, Line, Testimony};

fn parent() -> Parent {
    let handler = InitialHandler::Return;
    Parent { port: b"port".into(), family: FamilyId(7), application: 3, handler }
}

fn order() -> Order {
    let command = Command {
        ranks: 2,
        program: "solver".into(),
        arguments: vec!["".into(), "a b".into()],
        variables: vec![("A".into(), "1".into())],
        hosts: "alpha:2".into(),
        parent: parent(),
        ..Command::default()
    };
    let environment = vec![("B".into(), "=".into())];
    Order { directory: "/".into(), environment, commands: vec![command, Command::default()] }
}

#[test]
fn requests() {
    let lines = vec![Line { peer: Some(7), ..Line::plain(Heading::Wait, "MPI_Recv from") }];
    let samples = [
        Request::Join { rank: 7 },
        Request::Abort { code: -1 },
        Request::Publish { card: vec![0, 255, 10] },
        Request::Visit { rank: 3, secret: vec![9; 16] },
        Request::Stalled(Testimony { awaited: vec![7], lines, ..Testimony::default() }),
        Request::Claim { digest: 5 },
        Request::Spawn(order()),
        Request::Examine(order()),
        Request::Unpublish { name: b"name".into(), port: b"port".into() },
    ];
    fuzz(samples.iter().map(Request::encode), |bytes| {
        let request = Request::decode(bytes);
        request.map(|it| assert_eq!(Request::decode(&it.encode()).unwrap(), it)).is_ok()
    });
}

#[test]
fn replies() {
    let samples = [
        Reply::Welcome { size: 9, application: 2, universe: 12, parent: None },
        Reply::Welcome { size: 1, application: 0, universe: 1, parent: Some(parent()) },
        Reply::Card(vec![1, 2, 3]),
        Reply::Refused("no".into()),
        Reply::Ended { fatal_status: Some(9) },
        Reply::Spawned(parent()),
    ];
    fuzz(samples.iter().map(Reply::encode), |bytes| {
        let reply = Reply::decode(bytes);
        reply.map(|it| assert_eq!(Reply::decode(&it.encode()).unwrap(), it)).is_ok()
    });
}
