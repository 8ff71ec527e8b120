//! Short packets as tagged messages, for TCP.
//!
//! UCX gives the parts of a short active message to `sendmsg`, which costs the kernel more than a
//! copy and `send` do. On an adapter active messages are the quicker, since nothing is posted for them.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::rc::Rc;

use super::callbacks::Mailbox;
use super::sys::{self, Api, Handle, Status};
use crate::error::fatal;
use crate::transport::fabric::Head;
use crate::transport::{Bytes, as_bytes};

/// Such a body is copied once more on each side, so only short ones go this way.
pub const LONGEST_BODY: usize = 1 << 10;

pub type Room = [MaybeUninit<u8>; size_of::<Head>() + LONGEST_BODY];

#[inline(always)]
pub fn join<'a>(room: &'a mut Room, head: &Head, body: &Bytes) -> &'a Bytes {
    let (front, back) = room.split_at_mut(head.len());
    front.copy_from_slice(as_bytes(head));
    back[..body.len()].copy_from_slice(body);
    &room[..head.len() + body.len()]
}

/// The head and the body. What is too short for a head has none, and is rejected for that.
#[inline(always)]
fn split(packet: &Bytes) -> (&[u8], &Bytes) {
    let (head, body) = packet.split_at_checked(size_of::<Head>()).unwrap_or((&[], packet));
    // SAFETY: a head is sent as plain bytes, unlike the program's padding.
    (unsafe { head.assume_init_ref() }, body)
}

/// A worker's two receives, which take turns. One is always posted, so no packet waits inside UCX.
/// The other is posted again as late as may be, which keeps that off the way from packet to reply.
pub struct Receives {
    api: &'static Api,
    worker: Handle,
    mailbox: Rc<Mailbox>,
    rooms: [UnsafeCell<Room>; 2],
    /// The room that the next packet will fill.
    next: Cell<bool>,
    /// The finished request of the other room, unless that is posted.
    spent: Cell<Option<Handle>>,
}

impl Receives {
    /// # Safety
    /// The worker has had no tagged message yet. It is destroyed before the result is dropped, and
    /// the result is used only while it lives.
    pub unsafe fn post_on(api: &'static Api, worker: Handle, mailbox: Rc<Mailbox>) -> Rc<Self> {
        let rooms = [const { UnsafeCell::new([MaybeUninit::uninit(); _]) }; _];
        let (next, spent) = Default::default();
        let receives = Rc::new(Self { api, worker, mailbox, rooms, next, spent });
        [false, true].into_iter().for_each(|room| receives.post(room));
        receives
    }

    #[inline(always)]
    pub fn replenish(&self) {
        if let Some(request) = self.spent.take() {
            // SAFETY: it is finished, and no longer kept.
            unsafe { (self.api.ucp_request_free)(request) };
            self.post(!self.next.get());
        }
    }

    #[inline(never)]
    fn post(&self, room: bool) {
        let parameters = sys::ucp_request_param_t {
            op_attr_mask: sys::UCP_OP_ATTR_FIELD_CALLBACK
                | sys::UCP_OP_ATTR_FIELD_USER_DATA
                | sys::UCP_OP_ATTR_FIELD_MEMORY_TYPE
                | sys::UCP_OP_ATTR_FLAG_NO_IMM_CMPL,
            cb: arrived as sys::TaggedCallback as _,
            user_data: ptr::from_ref(self).cast_mut().cast(),
            memory_type: sys::UCS_MEMORY_TYPE_HOST,
            ..Default::default()
        };
        let (start, receive) = (self.rooms[usize::from(room)].get(), self.api.ucp_tag_recv_nbx);
        // SAFETY: the worker is live, and nothing reads the room until the callback. No bit of the
        // tag counts.
        let started =
            unsafe { receive(self.worker, start.cast(), size_of::<Room>(), 0, 0, &parameters) };
        if let Some(status) = sys::immediate_status(started) {
            fatal(format_args!("UCX cannot post a receive: {}", self.api.describe(status)));
        }
    }
}

/// # Safety
/// `argument` is the [`Receives`] that posted the request, and UCX describes what it has received.
unsafe extern "C" fn arrived(
    request: Handle,
    status: Status,
    message: *const sys::ucp_tag_recv_info_t,
    argument: *mut c_void,
) {
    // SAFETY: the caller's promise.
    let receives = unsafe { &*argument.cast::<Receives>() };
    receives.replenish();
    let room = &receives.rooms[usize::from(receives.next.replace(!receives.next.get()))];
    // SAFETY: the description holds on success. The room stays ours until it is posted again.
    let packet = unsafe {
        let length = if status == sys::UCS_OK { (*message).length } else { 0 };
        &(&*room.get())[..length]
    };
    let (head, body) = split(packet);
    receives.mailbox.deliver(head, body);
    receives.spent.set(Some(request));
}
