//! Reductions, with an operation that is neither commutative nor associative. Its result is
//! therefore right only if the operands met in exactly the promised tree.

use std::ops::Range;
use std::sync::Arc;

use super::case::{Case, Memory, mix};
use super::simulator::Cost;
use crate::collective::{Collective, Operands};
use crate::datatype::{Buffer, Datatype, Element, Scalar};
use crate::envelope::Root;
use crate::reduce::{Reduction, UserFunction};

/// Bytes in an element.
pub const WORD: usize = 8;

static WORDS: Datatype = Datatype::predefined(Element::Integer(Scalar::U64));

struct Mix;

impl UserFunction for Mix {
    unsafe fn combine(&self, left: *mut u8, right: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe { kernel(left, right, right, count) }
    }
}

/// # Safety
/// Each array holds `count` words.
unsafe fn kernel(left: *const u8, right: *const u8, result: *mut u8, count: usize) {
    for index in 0..count {
        // SAFETY: the caller's promise.
        unsafe {
            let read = |base: *const u8| base.cast::<u64>().add(index).read_unaligned();
            result.cast::<u64>().add(index).write_unaligned(mix(read(left), read(right)));
        }
    }
}

/// The promised tree, from the top down.
enum Node {
    Process(u32),
    Parent(Box<[Node; 2]>),
}

impl Node {
    fn over(processes: Range<u32>) -> Self {
        let count = processes.len() as u32;
        if count == 1 {
            return Self::Process(processes.start);
        }
        // The left side has half of the leaves, and as many of the pairs as fit.
        let leaves = 1 << count.ilog2();
        let middle = processes.start + leaves / 2 + (count - leaves).min(leaves / 2);
        Self::Parent(Box::new([processes.start..middle, middle..processes.end].map(Self::over)))
    }

    fn total(&self, index: usize) -> u64 {
        match self {
            Self::Process(process) => operand(*process, index),
            Self::Parent(children) => mix(children[0].total(index), children[1].total(index)),
        }
    }

    /// Lists each process's left siblings, from the top down.
    fn siblings(&self, index: usize, above: Vec<u64>, lists: &mut Vec<Vec<u64>>) {
        let Self::Parent(children) = self else { return lists.push(above) };
        children[0].siblings(index, above.clone(), lists);
        children[1].siblings(index, [above, vec![children[0].total(index)]].concat(), lists);
    }
}

fn operand(process: u32, index: usize) -> u64 {
    mix(process.into(), index as u64)
}

fn bytes(words: impl Iterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    words.for_each(|word| bytes.extend_from_slice(&word.to_ne_bytes()));
    bytes
}

/// For each process, the reduction of `count` elements of its peers.
fn totals(case: Case, count: usize) -> impl Fn(u32, Range<usize>) -> Vec<u8> {
    let totals = [0, case.size].map(|process| {
        let tree = Node::over(case.peers(process));
        bytes((0..count).map(|index| tree.total(index)))
    });
    move |process, part| {
        totals[usize::from(process >= case.size)][WORD * part.start..WORD * part.end].to_vec()
    }
}

fn check(
    case: Case,
    count: usize,
    is_in_place: impl Fn(u32) -> bool,
    collective: impl Fn(u32, Operands) -> Collective,
    expected: impl Fn(u32) -> Vec<u8>,
) -> Cost {
    // The program's functions and the library's need different steps, but the same messages.
    let kinds =
        [Reduction::user_defined(Arc::new(Mix), &WORDS), Reduction::by_kernel(kernel, &WORDS)];
    let reduction =
        |process| kinds[mix(process, (case.root + case.size).into()) as usize % 2].clone();
    let memory = |process| {
        let own = Memory::new(&bytes((0..count).map(|index| operand(process, index))), &WORDS);
        let room = |size| Memory::new(&vec![0; size], &WORDS);
        if is_in_place(process) { (room(0), own) } else { (own, room(expected(process).len())) }
    };
    let collective = |process, send: Buffer, receive| {
        let send = (!is_in_place(process)).then_some(send);
        collective(process, Operands { send, receive, reduction: reduction(process.into()) })
    };
    case.check(memory, collective, &expected)
}

pub fn reduce(case: Case) -> Cost {
    let totals = totals(case, case.count);
    let collective = |process, operands| match case.root_for(process) {
        Root::NoProcess => Collective::Bystander,
        root => Collective::Reduce { operands, root },
    };
    let expected = |process| totals(process, 0..if process == case.root { case.count } else { 0 });
    check(case, case.count, |process| case.in_place && process == case.root, collective, expected)
}

pub fn allreduce(case: Case) -> Cost {
    let totals = totals(case, case.count);
    let collective = |_, operands| Collective::Allreduce(operands);
    check(case, case.count, |_| case.in_place, collective, |process| totals(process, 0..case.count))
}

pub fn reduce_scatter_block(case: Case) -> Cost {
    let count = case.count * (case.size * case.second_size.max(1)) as usize;
    let totals = totals(case, count);
    let collective = |_, operands| Collective::ReduceScatterBlock(operands);
    check(
        case,
        count,
        |_| case.in_place,
        collective,
        |process| {
            let group = case.group(process);
            let (rank, block) = ((process - group.start) as usize, count / group.len());
            totals(process, rank * block..(rank + 1) * block)
        },
    )
}

/// Blocks grow with the rank, and the first ones are empty.
pub fn reduce_scatter(case: Case) -> Cost {
    let totals = totals(case, case.count);
    let block = |process: u32, group: &Range<u32>| {
        let start = |rank: u32| case.count * (rank as usize).pow(2) / group.len().pow(2);
        start(process - group.start)..start(process - group.start + 1)
    };
    let sizes = [0, case.processes().end - 1].map(|process| {
        let group = case.group(process);
        group.clone().map(|member| WORD * block(member, &group).len()).collect::<Vec<_>>()
    });
    let collective = |process, operands| {
        let sizes = sizes[usize::from(process >= case.size)].clone();
        Collective::ReduceScatter { operands, sizes }
    };
    let expected = |process| totals(process, block(process, &case.group(process)));
    check(case, case.count, |_| case.in_place, collective, expected)
}

pub fn scan(case: Case) -> Cost {
    let prefixes = prefixes(case, true);
    let last = prefixes.last().expect("there is a rank");
    assert_eq!(*last, totals(case, case.count)(0, 0..case.count));
    let expected = |process| prefixes[process as usize].clone();
    check(case, case.count, |_| case.in_place, |_, operands| Collective::Scan(operands), expected)
}

pub fn exscan(case: Case) -> Cost {
    let mut prefixes = prefixes(case, false);
    if case.in_place {
        prefixes[0] = bytes((0..case.count).map(|index| operand(0, index)));
    }
    let expected = |process| prefixes[process as usize].clone();
    check(case, case.count, |_| case.in_place, |_, operands| Collective::Exscan(operands), expected)
}

fn prefixes(case: Case, is_inclusive: bool) -> Vec<Vec<u8>> {
    let (tree, mut prefixes) = (Node::over(case.processes()), vec![vec![]; case.size as usize]);
    for index in 0..case.count {
        let mut lists = Vec::new();
        tree.siblings(index, Vec::new(), &mut lists);
        for ((process, list), prefix) in case.processes().zip(lists).zip(&mut prefixes) {
            let terms = list.into_iter().chain(is_inclusive.then(|| operand(process, index)));
            prefix.extend(bytes(terms.rev().reduce(|right, left| mix(left, right)).into_iter()));
        }
    }
    prefixes
}
