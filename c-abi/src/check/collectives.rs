//! What a member says of a collective, for the others to compare with their own.

use runnel::channel::Request;
use runnel::collective::{Collective, Operands};
use runnel::comm::{Order, Statement};
use runnel::datatype::Buffer;
use runnel::envelope::Root;
use runnel::error::{Call, Result};

use super::flows::Flows;
use super::ledger::Leg;
use super::messages::{form, hand_over};
use super::{Check, subject};
use crate::abi::MPI_COMM_WORLD;
use crate::arguments::object::{self, Comm};
use crate::arguments::{Argument, envelope};
use crate::calls::collective::is_root;
use crate::calls::enqueue::Form;
use crate::handle::Handle;
use crate::observe::{Given, Meaning, Observed};

pub fn plan<'call>(observed: &Observed<'call>, check: &mut Check<'call>) -> Result<()> {
    let (call, given) = (observed.call, observed.given);
    let Some(comm) = observed.comm().filter(|comm| comm.can_agree()) else { return Ok(()) };
    let is_blocking = !given.has(Meaning::request_out);
    let mut statement = bare_statement(call, comm);
    let mut orders = Vec::from_iter(is_blocking.then_some(Order::Blocking));
    if is_constructor(observed) {
        orders.push(Order::Started);
    } else {
        // SAFETY: the invariant of `Given`.
        let hints = given.hints().map(|hints| unsafe { object::hints(hints) });
        let (Some(collective), Some(form), None | Some(Ok(_))) =
            (observed.collective(), form(observed), hints)
        else {
            return Ok(());
        };
        if !(is_blocking && matches!(collective, Collective::Barrier)) {
            describe(&mut statement, &collective, given, comm);
            if !is_blocking {
                let about = format!("of rank {} on {}", comm.rank(), statement.subject);
                check.activity.guard(send_buffers(&collective, comm), about);
            }
            let order =
                if matches!(form, Form::Persistent(_)) { Order::Prepared } else { Order::Started };
            let statement = std::mem::replace(&mut statement, bare_statement(call, comm));
            check.body = Some(Box::new(move || {
                let request =
                    comm.start_agreed(call, order, &statement, collective, comm.label())?;
                hand_over(call, request, form)
            }));
        }
    }
    for order in orders {
        check.roll_calls.push(comm.start_roll_call(call, order, &statement)?);
    }
    check.activity.legs.extend(is_blocking.then(|| Leg::Meeting(comm.identity())));
    Ok(())
}

/// `MPI_Finalize` counts as a collective on `MPI_COMM_WORLD`, so that one left out is noticed.
pub fn call_last_roll(call: &'static Call) -> Result<Vec<Request>> {
    // SAFETY: only this call removes it, later on.
    let comm = unsafe { object::comm(Argument { name: "comm", value: MPI_COMM_WORLD }) }?;
    let statement = bare_statement(call, comm);
    let start = |order| comm.start_roll_call(call, order, &statement);
    [Order::Blocking, Order::Started].into_iter().map(start).collect()
}

/// Of a communicator, a window or a file, by all members.
fn is_constructor(observed: &Observed) -> bool {
    let results = [Meaning::comm_out, Meaning::win_out, Meaning::file_out];
    results.into_iter().any(|result| observed.given.has(result))
        && observed.call.name != "MPI_Comm_create_group"
}

fn bare_statement(call: &Call, comm: Comm) -> Statement {
    Statement {
        call: call.plain_name().trim_end_matches("_with_info").trim_end_matches("_multiplex"),
        subject: subject(comm.handle, &comm),
        root: None,
        operation: "",
        sends: Vec::new(),
        receives: Vec::new(),
    }
}

fn describe(statement: &mut Statement, collective: &Collective, given: Given, comm: Comm) {
    statement.root = given.root().and_then(|root| envelope::root(root, &comm).ok());
    if statement.root == Some(Root::NoProcess) {
        return;
    }
    let op = given.reduction().map(|it| it.4).or_else(|| given.vector_reduction().map(|it| it.4));
    statement.operation = op.map_or("", |op| op.value.name().unwrap_or("a user-defined one"));
    (statement.sends, statement.receives) = Flows::new(given, comm, statement.root).of(collective);
}

/// Those that the collective only reads.
fn send_buffers(collective: &Collective, comm: Comm) -> Vec<Buffer> {
    use Collective::*;
    match collective {
        &Broadcast { buffer, root } if is_root(root, comm) => vec![buffer],
        Bystander | Barrier | Broadcast { .. } => Vec::new(),
        Gather { send, .. }
        | Gatherv { send, .. }
        | Allgather { send, .. }
        | Allgatherv { send, .. }
        | Alltoall { send, .. }
        | Reduce { operands: Operands { send, .. }, .. }
        | Allreduce(Operands { send, .. })
        | ReduceScatterBlock(Operands { send, .. })
        | ReduceScatter { operands: Operands { send, .. }, .. }
        | Scan(Operands { send, .. })
        | Exscan(Operands { send, .. }) => Vec::from_iter(*send),
        Scatter { send, .. } => vec![*send],
        Scatterv { send, .. } => send.clone(),
        Alltoallv { send, .. } => send.clone().unwrap_or_default(),
        Neighborhood(all) => {
            all.sends.iter().filter_map(|(peer, it)| peer.and(Some(*it))).collect()
        }
    }
}
