//! A short packet as one piece of a datatype that UCX packs, for TCP.
//!
//! UCX gives the parts of any other short message to `sendmsg`, which costs the kernel more than
//! a copy and `send` do. On an adapter that way is the quicker one, since it sends inline.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::sys::{self, Api};
use crate::transport::fabric::Head;
use crate::transport::{Bytes, as_bytes};

/// A joined body is copied twice more, so only short ones are.
pub const LONGEST_BODY: usize = 1 << 10;

/// One element of the [`datatype`].
#[repr(C)]
pub struct Joined {
    length: usize,
    bytes: [MaybeUninit<u8>; size_of::<Head>() + LONGEST_BODY],
}

impl Joined {
    pub fn empty() -> Box<Self> {
        Box::new(Self { length: 0, bytes: [MaybeUninit::uninit(); _] })
    }

    #[inline(always)]
    pub fn set(&mut self, head: &Head, body: &Bytes) {
        let (front, back) = self.bytes.split_at_mut(head.len());
        front.copy_from_slice(as_bytes(head));
        back[..body.len()].copy_from_slice(body);
        self.length = head.len() + body.len();
    }
}

/// The head and the body. What is too short for a head has none, and is rejected for that.
#[inline(always)]
pub fn split(packet: &Bytes) -> (&[u8], &Bytes) {
    let (head, body) = packet.split_at_checked(size_of::<Head>()).unwrap_or((&[], packet));
    // SAFETY: a head is sent as plain bytes, unlike the program's padding.
    (unsafe { head.assume_init_ref() }, body)
}

/// It is only for sending, and is made once for a process's context.
pub fn datatype(api: &Api) -> Option<sys::Datatype> {
    let operations = sys::ucp_generic_dt_ops_t {
        start_pack: Some(start),
        packed_size: Some(size),
        pack: Some(pack),
        finish: Some(finish),
        ..Default::default()
    };
    let mut datatype = 0;
    // SAFETY: UCX copies the operations, and only hands the context back to them.
    let status =
        unsafe { (api.ucp_dt_create_generic)(&operations, ptr::null_mut(), &mut datatype) };
    (status == sys::UCS_OK).then_some(datatype)
}

extern "C" fn start(_context: *mut c_void, joined: *const c_void, _count: usize) -> *mut c_void {
    joined.cast_mut()
}

/// # Safety
/// `joined` is a [`Joined`] that is being sent.
unsafe extern "C" fn size(joined: *mut c_void) -> usize {
    // SAFETY: the caller's promise.
    unsafe { &*joined.cast::<Joined>() }.length
}

/// # Safety
/// As for [`size`], and `room` bytes may be written at `into`.
unsafe extern "C" fn pack(
    joined: *mut c_void,
    offset: usize,
    into: *mut c_void,
    room: usize,
) -> usize {
    // SAFETY: the caller's promise.
    let joined = unsafe { &*joined.cast::<Joined>() };
    let rest = &joined.bytes[offset..joined.length];
    let length = rest.len().min(room);
    // SAFETY: so much is there, and has room.
    unsafe { ptr::copy_nonoverlapping(rest.as_ptr(), into.cast(), length) };
    length
}

extern "C" fn finish(_joined: *mut c_void) {}
