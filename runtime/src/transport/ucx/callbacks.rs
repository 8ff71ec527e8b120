//! What UCX calls back. A packet goes straight to the listener, and a piece to its place. All else
//! waits as a notice until UCX has returned, so that nothing is entered twice.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::{mem, slice};

use super::expected::{Expectations, Mismatch};
use super::pieces::Label;
use super::sys::{self, Handle, Status};
use crate::branch::aside;
use crate::transport::Bytes;
use crate::transport::fabric::{Event, Token, TransferId};

pub enum Notice {
    /// It arrived outside a poll, as one that a worker sends to itself does.
    Packet {
        head: Vec<u8>,
        body: Box<Bytes>,
    },
    /// A peer wants to push. The descriptor must be received or released.
    Push {
        token: Token,
        length: usize,
        descriptor: Handle,
    },
    /// A push has come in pieces.
    Stored(Result<TransferId, Mismatch>),
    /// The request must be freed.
    Finished {
        request: Handle,
        status: Status,
    },
    Failed {
        endpoint: Handle,
        status: Status,
    },
}

/// Every callback's argument. UCX calls back only within calls on the worker, which never overlap.
#[derive(Default)]
pub struct Mailbox {
    listener: Cell<Option<NonNull<Listener<'static>>>>,
    notices: RefCell<VecDeque<Notice>>,
    pub expectations: RefCell<Expectations>,
}

pub type Listener<'a> = dyn FnMut(Event<'_>) + 'a;

impl Mailbox {
    pub fn as_argument(&self) -> *mut c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// Gives the listener the packets that arrive during `work`.
    #[inline]
    pub fn listening<T>(&self, listener: &mut Listener<'_>, work: impl FnOnce() -> T) -> T {
        // SAFETY: only the lifetime changes, and the pointer is withdrawn before that ends. The
        // work is a call into C, which cannot unwind.
        let listener = unsafe { mem::transmute::<&mut Listener<'_>, NonNull<_>>(listener) };
        self.listener.set(Some(listener));
        let result = work();
        self.listener.set(None);
        result
    }

    #[inline(always)]
    pub fn deliver(&self, head: &[u8], body: &Bytes) {
        match self.listener.get() {
            // SAFETY: `listening` holds its borrow, and a listener cannot call its wire.
            Some(mut listener) => (unsafe { listener.as_mut() })(Event::Packet { head, body }),
            None => {
                aside(move || self.post(Notice::Packet { head: head.into(), body: body.into() }))
            }
        }
    }

    pub fn post(&self, notice: Notice) {
        self.notices.borrow_mut().push_back(notice);
    }

    pub fn take(&self) -> Option<Notice> {
        self.notices.borrow_mut().pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.notices.borrow().is_empty()
    }
}

/// # Safety
/// The argument came from [`Mailbox::as_argument`], and the mailbox outlives the worker.
unsafe fn mailbox<'a>(argument: *mut c_void) -> &'a Mailbox {
    // SAFETY: the caller's promise.
    unsafe { &*argument.cast() }
}

/// # Safety
/// That many bytes are there. UCX passes null for none.
unsafe fn bytes<'a, T>(start: *const c_void, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if length == 0 { &[] } else { unsafe { slice::from_raw_parts(start.cast(), length) } }
}

/// Serves packets, which are always eager, and whole pushes, which never are.
///
/// # Safety
/// `argument` is as for [`mailbox`], and the rest describes a message that UCX has received.
pub unsafe extern "C" fn arrived(
    argument: *mut c_void,
    header: *const c_void,
    header_length: usize,
    data: *mut c_void,
    length: usize,
    parameters: *const sys::ucp_am_recv_param_t,
) -> Status {
    // SAFETY: UCX passes the registered argument, and what it has received.
    let (mailbox, head, attributes) =
        unsafe { (mailbox(argument), bytes::<u8>(header, header_length), (*parameters).recv_attr) };
    if attributes & sys::UCP_AM_RECV_ATTR_FLAG_RNDV != 0 {
        let Ok(token) = head.try_into() else { return sys::UCS_OK };
        mailbox.post(Notice::Push { token, length, descriptor: data });
        return sys::UCS_INPROGRESS;
    }
    // SAFETY: an eager message comes whole.
    mailbox.deliver(head, unsafe { bytes(data, length) });
    sys::UCS_OK
}

/// # Safety
/// As for [`arrived`].
pub unsafe extern "C" fn piece_arrived(
    argument: *mut c_void,
    header: *const c_void,
    header_length: usize,
    data: *mut c_void,
    length: usize,
    parameters: *const sys::ucp_am_recv_param_t,
) -> Status {
    // SAFETY: UCX passes the registered argument, and what it has received.
    let (mailbox, head, attributes) =
        unsafe { (mailbox(argument), bytes::<u8>(header, header_length), (*parameters).recv_attr) };
    if attributes & sys::UCP_AM_RECV_ATTR_FLAG_RNDV == 0
        && let Some(label) = Label::decode(head)
        // SAFETY: an eager message comes whole.
        && let piece = unsafe { bytes(data, length) }
        && let Some(ending) = mailbox.expectations.borrow_mut().store(label, piece)
    {
        mailbox.post(Notice::Stored(ending));
    }
    sys::UCS_OK
}

/// # Safety
/// `argument` is as for [`mailbox`].
pub unsafe extern "C" fn sent(request: Handle, status: Status, argument: *mut c_void) {
    // SAFETY: UCX passes the argument that the request was given.
    unsafe { mailbox(argument) }.post(Notice::Finished { request, status });
}

/// # Safety
/// `argument` is as for [`mailbox`].
pub unsafe extern "C" fn received(
    request: Handle,
    status: Status,
    _: usize,
    argument: *mut c_void,
) {
    // SAFETY: as for a send.
    unsafe { sent(request, status, argument) };
}

/// # Safety
/// `argument` is as for [`mailbox`].
pub unsafe extern "C" fn failed(argument: *mut c_void, endpoint: Handle, status: Status) {
    // SAFETY: UCX passes the argument that the endpoint was given.
    unsafe { mailbox(argument) }.post(Notice::Failed { endpoint, status });
}
