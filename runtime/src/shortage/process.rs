//! The limits on one process's memory. Nothing here allocates, since the heap may be what ran out.

use std::ffi::CStr;

use rustix::fs::{Mode, OFlags, open};
use rustix::io::{read, retry_on_intr};
use rustix::param::page_size;
use rustix::process::{Resource, getrlimit};

use super::Limit;

/// What `malloc` may add to a request.
const SPARE_BYTES: u64 = 2 << 20;
/// One call may need several, and has given them back by the time that it fails.
const SPARE_MAPPINGS: u64 = 8;

/// The limit that so many further bytes would pass.
pub fn reached_by(bytes: usize) -> Option<Limit> {
    const MAPPED: usize = 0;
    const DATA: usize = 5;
    let passed = |resource, field| {
        let limit = getrlimit(resource).current?;
        // Where /proc does not tell, a limit that is set is the likeliest cause.
        let used = number(c"/proc/self/statm", field).map_or(limit, |it| it * page_size() as u64);
        ((used + SPARE_BYTES).saturating_add(bytes as u64) > limit).then_some(limit)
    };
    (passed(Resource::As, MAPPED).map(Limit::AddressSpace))
        .or_else(|| passed(Resource::Data, DATA).map(Limit::Data))
        .or_else(mappings)
}

fn mappings() -> Option<Limit> {
    let (limit, mut count) = (number(c"/proc/sys/vm/max_map_count", 0)?, 0);
    let lines = |piece: &[u8]| piece.iter().filter(|&&byte| byte == b'\n').count() as u64;
    for_each_piece(c"/proc/self/maps", |piece| count += lines(piece))?;
    (count + SPARE_MAPPINGS > limit).then_some(Limit::Mappings(limit))
}

/// From a file of one short line.
pub fn number(path: &CStr, field: usize) -> Option<u64> {
    let mut found = None;
    let parse =
        |piece: &[u8]| str::from_utf8(piece).ok()?.split_whitespace().nth(field)?.parse().ok();
    for_each_piece(path, |piece| found = found.or_else(|| parse(piece)))?;
    found
}

fn for_each_piece(path: &CStr, mut take: impl FnMut(&[u8])) -> Option<()> {
    let file = open(path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()?;
    let mut room = [0; 4096];
    loop {
        match retry_on_intr(|| read(&file, &mut room)).ok()? {
            0 => return Some(()),
            length => take(&room[..length]),
        }
    }
}
