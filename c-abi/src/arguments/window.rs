//! Windows, and the arguments of one-sided calls.

use std::ffi::{c_int, c_void};

use runnel::datatype::{Buffer, Datatype};
use runnel::envelope::Rank;
use runnel::error;
use runnel::error::{ErrorClass, Result};
use runnel::rma::{Elements, LockKind, TargetBuffer, Update};

use super::datatype::committed_datatype;
use super::envelope::rank_among;
use super::operation::Op;
use super::{Argument, buffer, object, value};
use crate::abi::*;
use crate::errors::subject::Kind;
use crate::objects::operation::predefined;
use crate::objects::window::{WINDOWS, Window};

pub type Win<'call> = &'call Window;

#[inline]
pub unsafe fn win<'call>(Argument { name, value }: Argument<MPI_Win>) -> Result<Win<'call>> {
    // SAFETY: the caller's promise.
    let found = unsafe { WINDOWS.get(value) };
    found.ok_or_else(|| object::invalid(ErrorClass::Window, "a window", name, value))
}

pub unsafe fn win_or_null<'call>(argument: Argument<MPI_Win>) -> Result<Option<Win<'call>>> {
    // SAFETY: the caller's promise.
    (argument.value != MPI_WIN_NULL).then(|| unsafe { win(argument) }).transpose()
}

pub fn win_errhandler(errhandler: Argument<MPI_Errhandler>) -> Result<MPI_Errhandler> {
    object::errhandler_for(Kind::Win, errhandler)
}

pub fn window_size(size: Argument<MPI_Aint>) -> Result<usize> {
    usize::try_from(size.value).map_err(|_| error!(Size, "{size}, which is negative"))
}

/// A size and a unit. The body has the error, since the other ranks must hear of it.
pub fn window_shape(
    size: Argument<MPI_Aint>,
    Argument { name, value }: Argument<impl Into<i64>>,
) -> Result<Result<(usize, usize)>> {
    let value = value.into();
    let unit = usize::try_from(value).ok().filter(|&unit| unit > 0);
    let unit = unit.ok_or_else(|| error!(Displacement, "{name} is {value}, which is not positive"));
    Ok(window_size(size).and_then(|size| Ok((size, unit?))))
}

/// `None` is `MPI_PROC_NULL`.
#[inline]
pub fn target_rank(rank: Argument<c_int>, win: &Win) -> Result<Option<Rank>> {
    let among = || rank_among(rank.name, rank.value.into(), "window", win.size());
    (rank.value != MPI_PROC_NULL).then(among).transpose()
}

/// `None` for `MPI_PROC_NULL`.
#[inline(always)]
pub unsafe fn target_buffer<'call>(
    rank: Argument<c_int>,
    displacement: Argument<MPI_Aint>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
    win: &Win,
) -> Result<Option<TargetBuffer<'call>>> {
    let (name, count) = (count.name, value::count(count)?);
    // SAFETY: the caller's promise.
    let datatype = unsafe { described_by(datatype, count) }?;
    if count.saturating_mul(datatype.size()) > MPI_Status::MOST_BYTES {
        return Err(error!(Count, "{name} is {count}, which is more than any window can hold"));
    }
    let displacement = displacement.value as isize;
    Ok(target_rank(rank, win)?.map(|rank| TargetBuffer { rank, displacement, count, datatype }))
}

#[inline(always)]
pub unsafe fn operand<'call>(
    Argument { name, value }: Argument<*const c_void>,
    count: Argument<impl Into<i64> + Copy>,
    datatype: Argument<MPI_Datatype>,
    update: &Update,
) -> Result<Elements<'call>> {
    // With `MPI_NO_OP` the standard has all three ignored.
    if *update == Update::Keep {
        return Ok(Elements { buffer: Buffer::EMPTY, datatype: Datatype::BYTE });
    }
    // SAFETY: the caller's promise. An operand is only read.
    unsafe { fetched(Argument { name, value: value.cast_mut() }, count, datatype) }
}

#[inline(always)]
pub unsafe fn fetched<'call>(
    base: Argument<*mut c_void>,
    count: Argument<impl Into<i64> + Copy>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Elements<'call>> {
    // SAFETY: the caller's promise.
    unsafe {
        let buffer = buffer::receive_buffer(base, count, datatype)?;
        Ok(Elements { buffer, datatype: described_by(datatype, value::count(count)?)? })
    }
}

/// As in a message, where there is no element nothing need describe it.
#[inline(always)]
unsafe fn described_by<'call>(
    datatype: Argument<MPI_Datatype>,
    count: usize,
) -> Result<&'call Datatype> {
    let needless = count == 0 && datatype.value == MPI_DATATYPE_NULL;
    // SAFETY: the caller's promise.
    if needless { Ok(Datatype::BYTE) } else { unsafe { committed_datatype(datatype) } }
}

/// The buffers of a call that works on one element.
pub struct Single<'call, Buffers> {
    pub buffers: Buffers,
    /// `None` for `MPI_PROC_NULL`.
    pub target: Option<TargetBuffer<'call>>,
}

const ONE: Argument<c_int> = Argument { name: "the count", value: 1 };

pub unsafe fn fetch_operands<'call>(
    origin: Argument<*const c_void>,
    result: Argument<*mut c_void>,
    datatype: Argument<MPI_Datatype>,
    rank: Argument<c_int>,
    displacement: Argument<MPI_Aint>,
    update: &Update,
    win: &Win,
) -> Result<Single<'call, [Elements<'call>; 2]>> {
    // SAFETY: the caller's promise.
    unsafe {
        let target = single_target(datatype, rank, displacement, win)?;
        let buffers = [operand(origin, ONE, datatype, update)?, fetched(result, ONE, datatype)?];
        Ok(Single { buffers, target })
    }
}

pub unsafe fn swap_operands<'call>(
    origin: Argument<*const c_void>,
    compared: Argument<*const c_void>,
    result: Argument<*mut c_void>,
    datatype: Argument<MPI_Datatype>,
    rank: Argument<c_int>,
    displacement: Argument<MPI_Aint>,
    win: &Win,
) -> Result<Single<'call, [Buffer; 3]>> {
    // SAFETY: the caller's promise.
    unsafe {
        let target = single_target(datatype, rank, displacement, win)?;
        let buffers = [
            buffer::send_buffer(origin, ONE, datatype)?,
            buffer::send_buffer(compared, ONE, datatype)?,
            buffer::receive_buffer(result, ONE, datatype)?,
        ];
        Ok(Single { buffers, target })
    }
}

/// A datatype from `MPI_Type_create_f90_integer` or its kin counts as predefined too.
unsafe fn single_target<'call>(
    datatype: Argument<MPI_Datatype>,
    rank: Argument<c_int>,
    displacement: Argument<MPI_Aint>,
    win: &Win,
) -> Result<Option<TargetBuffer<'call>>> {
    // SAFETY: the caller's promise.
    let elements = unsafe { committed_datatype(datatype) }?;
    if elements.element().is_none_or(|element| element.size() != elements.size()) {
        return Err(error!(Datatype, "{datatype}, which is not a predefined datatype"));
    }
    // SAFETY: the caller's promise.
    unsafe { target_buffer(rank, displacement, ONE, datatype, win) }
}

/// `MPI_NO_OP` is accepted where nothing is fetched too, as in MPICH.
pub unsafe fn update(op: Argument<MPI_Op>) -> Result<Update> {
    match (op.value, predefined(op.value)) {
        (_, Some(operation)) => Ok(Update::Reduce(operation)),
        (MPI_REPLACE, _) => Ok(Update::Replace),
        (MPI_NO_OP, _) => Ok(Update::Keep),
        // SAFETY: the caller's promise.
        _ => Err(match unsafe { super::operation::op(op) }? {
            Op::User(_) => error!(Operation, "{op}, but a window takes only predefined operations"),
            Op::Predefined(_) => error!(Operation, "{op}, which is not for windows"),
        }),
    }
}

pub fn lock_type(lock_type: Argument<c_int>) -> Result<LockKind> {
    match lock_type.value {
        MPI_LOCK_SHARED => Ok(LockKind::Shared),
        MPI_LOCK_EXCLUSIVE => Ok(LockKind::Exclusive),
        _ => Err(error!(LockType, "{lock_type}, which is no type of lock")),
    }
}

/// What Runnel makes use of among the program's assertions.
pub struct Assertions {
    pub no_check: bool,
    pub no_succeed: bool,
}

/// One that means nothing to the call is ignored.
pub fn assertions(assert: Argument<c_int>) -> Result<Assertions> {
    const ALL: c_int = MPI_MODE_NOCHECK
        | MPI_MODE_NOSTORE
        | MPI_MODE_NOPUT
        | MPI_MODE_NOPRECEDE
        | MPI_MODE_NOSUCCEED;
    if assert.value & !ALL != 0 {
        return Err(error!(
            Assert,
            "{assert}, which is no combination of a window's MPI_MODE_ flags"
        ));
    }
    let has = |flag| assert.value & flag != 0;
    Ok(Assertions { no_check: has(MPI_MODE_NOCHECK), no_succeed: has(MPI_MODE_NOSUCCEED) })
}
