//! A UCX worker and its endpoints: the calls into the library, one method each.

use std::os::fd::{BorrowedFd, RawFd};
use std::rc::Rc;
use std::sync::Arc;
use std::{ptr, slice};

use rustix::event::{EventfdFlags, eventfd};

use super::callbacks::{self, Listener, Mailbox};
use super::context::{Context, DEVICE_ADVICE};
use super::log;
use super::sys::{self, Api, Handle, Status, StatusPointer};
use super::tagged::Receives;
use crate::error;
use crate::error::Result;
use crate::sync::without_signals;
use crate::transport::Bytes;
use crate::transport::fabric::Region;

/// The kinds of active message, by their numbers.
#[derive(Clone, Copy)]
enum Kind {
    PacketOrPush,
    Piece,
}

/// Enough for a worker on many devices, and for the connections that are coming in meanwhile.
const SPARE_DESCRIPTORS: usize = 64;

/// An endpoint of some worker, which it must be used with. It lasts as long as that worker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Endpoint(pub Handle);

pub struct Worker {
    pub api: &'static Api,
    handle: Handle,
    descriptor: RawFd,
    endpoints: Vec<Endpoint>,
    /// Not a `Box`, which would claim that UCX has no pointer to it.
    pub mailbox: Rc<Mailbox>,
    /// Every worker has them, since a peer may have only TCP where this host has more.
    receives: Rc<Receives>,
    _context: Arc<Context>,
}

impl Worker {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        check_spare_descriptors()?;
        let api = context.api;
        let check = |status| match status {
            sys::UCS_OK => Ok(()),
            _ => Err(error!(Other, "cannot make a UCX worker: {}", log::explain(api, status))),
        };
        let parameters = sys::ucp_worker_params_t {
            field_mask: sys::UCP_WORKER_PARAM_FIELD_THREAD_MODE | sys::UCP_WORKER_PARAM_FIELD_FLAGS,
            thread_mode: sys::UCS_THREAD_MODE_SERIALIZED,
            flags: sys::UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK,
            ..Default::default()
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the context is live.
        let create =
            || unsafe { (api.ucp_worker_create)(context.handle, &parameters, &mut handle) };
        check(without_signals(|| log::muted(create)))?;
        let mailbox = Rc::<Mailbox>::default();
        // SAFETY: the worker is new, and `drop` destroys it before the fields go.
        let receives = unsafe { Receives::post_on(api, handle, Rc::clone(&mailbox)) };
        let mut worker = Self {
            api,
            handle,
            descriptor: -1,
            endpoints: Vec::new(),
            mailbox,
            receives,
            _context: context.clone(),
        };
        check(worker.serve(Kind::PacketOrPush, callbacks::arrived))?;
        check(worker.serve(Kind::Piece, callbacks::piece_arrived))?;
        // SAFETY: the worker is live.
        check(unsafe { (api.ucp_worker_get_efd)(handle, &mut worker.descriptor) })?;
        Ok(worker)
    }

    fn serve(&mut self, kind: Kind, callback: sys::MessageCallback) -> Status {
        let handler = sys::ucp_am_handler_param_t {
            field_mask: sys::UCP_AM_HANDLER_PARAM_FIELD_ID
                | sys::UCP_AM_HANDLER_PARAM_FIELD_FLAGS
                | sys::UCP_AM_HANDLER_PARAM_FIELD_CB
                | sys::UCP_AM_HANDLER_PARAM_FIELD_ARG,
            id: kind as u32,
            flags: sys::UCP_AM_FLAG_WHOLE_MSG,
            cb: Some(callback),
            arg: self.mailbox.as_argument(),
        };
        // SAFETY: the worker is live, and its mailbox outlives it.
        unsafe { (self.api.ucp_worker_set_am_recv_handler)(self.handle, &handler) }
    }

    pub fn address(&self) -> Result<Vec<u8>> {
        let api = self.api;
        let mut attributes = sys::ucp_worker_attr_t {
            field_mask: sys::UCP_WORKER_ATTR_FIELD_ADDRESS,
            ..Default::default()
        };
        // SAFETY: the worker is live, and the address is copied before it is released.
        unsafe {
            let status = (api.ucp_worker_query)(self.handle, &mut attributes);
            if status != sys::UCS_OK {
                return Err(error!(Other, "a UCX worker has no address: {}", api.describe(status)));
            }
            let address = slice::from_raw_parts(attributes.address, attributes.address_length);
            let address = address.to_vec();
            (api.ucp_worker_release_address)(self.handle, attributes.address);
            Ok(address)
        }
    }

    /// # Safety
    /// The address is whole, and some worker's: UCX reads it without checking.
    pub unsafe fn connect(&mut self, address: &[u8]) -> Result<Endpoint> {
        check_spare_descriptors()?;
        let parameters = sys::ucp_ep_params_t {
            field_mask: sys::UCP_EP_PARAM_FIELD_REMOTE_ADDRESS
                | sys::UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE
                | sys::UCP_EP_PARAM_FIELD_ERR_HANDLER,
            address: address.as_ptr(),
            // This mode reports a broken link and allows a forced close. Its price: UCX moves a
            // push by RDMA only on devices that can revoke a key (mlx5), and elsewhere in messages.
            err_mode: sys::UCP_ERR_HANDLING_MODE_PEER,
            err_handler: sys::ucp_err_handler_t {
                cb: Some(callbacks::failed),
                arg: self.mailbox.as_argument(),
            },
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the caller's promise.
        let create = || unsafe { (self.api.ucp_ep_create)(self.handle, &parameters, &mut handle) };
        let status = log::muted(create);
        if status != sys::UCS_OK {
            let cause = log::explain(self.api, status);
            return Err(match status {
                sys::UCS_ERR_UNREACHABLE => error!(Other, "{cause}. {DEVICE_ADVICE}"),
                _ => error!(Other, "{cause}"),
            });
        }
        self.endpoints.push(Endpoint(handle));
        Ok(Endpoint(handle))
    }

    /// Sends a packet if UCX can do so without keeping a pointer to it.
    #[inline]
    pub fn send_at_once(&mut self, endpoint: Endpoint, head: &[u8], body: &Bytes) -> bool {
        let mut parameters = self.parameters(sys::UCP_AM_SEND_FLAG_EAGER);
        parameters.op_attr_mask |= sys::UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL;
        // SAFETY: with that flag, the send is over when the call returns.
        unsafe { self.send_message(endpoint, Kind::PacketOrPush, head, body, &parameters) }
            .is_null()
    }

    /// # Safety
    /// Head and body stay as they are until the send is over, or the worker is dropped.
    pub unsafe fn send(&mut self, endpoint: Endpoint, head: &[u8], body: &Bytes) -> StatusPointer {
        let parameters = self.parameters(sys::UCP_AM_SEND_FLAG_EAGER);
        // SAFETY: the caller's promise.
        unsafe { self.send_message(endpoint, Kind::PacketOrPush, head, body, &parameters) }
    }

    /// # Safety
    /// As for `send`.
    pub unsafe fn send_piece(
        &mut self,
        endpoint: Endpoint,
        label: &[u8],
        piece: *const Bytes,
    ) -> StatusPointer {
        let parameters = self.parameters(sys::UCP_AM_SEND_FLAG_EAGER);
        // SAFETY: the caller's promise.
        unsafe { self.send_message(endpoint, Kind::Piece, label, piece, &parameters) }
    }

    /// Like `send_at_once`, for a [joined](super::tagged::join) packet.
    #[inline(always)]
    pub fn send_tagged(&mut self, Endpoint(endpoint): Endpoint, packet: &Bytes) -> bool {
        let op_attr_mask =
            sys::UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL | sys::UCP_OP_ATTR_FIELD_MEMORY_TYPE;
        let memory_type = sys::UCS_MEMORY_TYPE_HOST;
        let parameters =
            sys::ucp_request_param_t { op_attr_mask, memory_type, ..Default::default() };
        let (send, start) = (self.api.ucp_tag_send_nbx, packet.as_ptr().cast());
        // SAFETY: the endpoint is live, and with that flag the send is over when the call returns.
        log::muted(|| unsafe { send(endpoint, start, packet.len(), 0, &parameters) }).is_null()
    }

    /// # Safety
    /// Token and region stay as they are until the push is over, or the worker is dropped.
    pub unsafe fn push(&mut self, endpoint: Endpoint, token: &[u8], from: Region) -> StatusPointer {
        let parameters = self.parameters(sys::UCP_AM_SEND_FLAG_RNDV);
        let data = ptr::slice_from_raw_parts(from.start.cast(), from.length);
        // SAFETY: the caller's promise.
        unsafe { self.send_message(endpoint, Kind::PacketOrPush, token, data, &parameters) }
    }

    /// # Safety
    /// The descriptor is that of a `Notice::Push` of this length, and is not used again. The
    /// region is UCX's to write until the receive is over, or the worker is dropped.
    pub unsafe fn accept(&mut self, descriptor: Handle, into: Region) -> StatusPointer {
        let mut parameters = self.parameters(0);
        parameters.cb = callbacks::received as sys::ReceiveCallback as _;
        let receive = self.api.ucp_am_recv_data_nbx;
        // SAFETY: the caller's promise.
        log::muted(|| unsafe {
            receive(self.handle, descriptor, into.start, into.length, &parameters)
        })
    }

    /// # Safety
    /// The descriptor is that of a `Notice::Push`, and is not used again.
    pub unsafe fn refuse(&mut self, descriptor: Handle) {
        // SAFETY: the caller's promise.
        log::muted(|| unsafe { (self.api.ucp_am_data_release)(self.handle, descriptor) });
    }

    /// # Safety
    /// The request is that of a `Notice::Finished`, and is not used again.
    pub unsafe fn free(&mut self, request: Handle) {
        // SAFETY: the caller's promise.
        unsafe { (self.api.ucp_request_free)(request) };
    }

    #[inline]
    pub fn progress(&mut self, listener: &mut Listener<'_>) -> bool {
        self.receives.replenish();
        // SAFETY: the worker is live.
        let progress = || unsafe { (self.api.ucp_worker_progress)(self.handle) };
        self.mailbox.listening(listener, || log::muted(progress)) != 0
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        // SAFETY: it is open as long as the worker lives.
        unsafe { BorrowedFd::borrow_raw(self.descriptor) }
    }

    pub fn arm(&mut self) -> bool {
        // SAFETY: the worker is live.
        let status = log::muted(|| unsafe { (self.api.ucp_worker_arm)(self.handle) });
        status == sys::UCS_OK && self.mailbox.is_empty()
    }

    /// Naming the memory's type spares UCX a look-up, or a question to a GPU's driver.
    #[inline]
    fn parameters(&self, flags: u32) -> sys::ucp_request_param_t {
        sys::ucp_request_param_t {
            op_attr_mask: sys::UCP_OP_ATTR_FIELD_FLAGS
                | sys::UCP_OP_ATTR_FIELD_CALLBACK
                | sys::UCP_OP_ATTR_FIELD_USER_DATA
                | sys::UCP_OP_ATTR_FIELD_MEMORY_TYPE,
            flags,
            cb: callbacks::sent as sys::SendCallback as _,
            user_data: self.mailbox.as_argument(),
            memory_type: sys::UCS_MEMORY_TYPE_HOST,
            ..Default::default()
        }
    }

    /// # Safety
    /// Header and data stay as they are until the send is over, or the worker is dropped.
    #[inline]
    unsafe fn send_message(
        &mut self,
        Endpoint(endpoint): Endpoint,
        kind: Kind,
        header: &[u8],
        data: *const Bytes,
        parameters: &sys::ucp_request_param_t,
    ) -> StatusPointer {
        let send = self.api.ucp_am_send_nbx;
        // SAFETY: the endpoint is live, and the caller vouches for the memory.
        log::muted(|| unsafe {
            send(
                endpoint,
                kind as u32,
                header.as_ptr(),
                header.len(),
                data.cast(),
                data.len(),
                parameters,
            )
        })
    }
}

impl Drop for Worker {
    /// A forced close waits for no peer, and cancels the endpoint's requests. No progress may
    /// follow it: a peer's handshake could start a new endpoint, on which UCX 1.13 would abort.
    fn drop(&mut self) {
        let parameters = self.parameters(sys::UCP_EP_CLOSE_FLAG_FORCE);
        // SAFETY: neither the endpoints nor the worker is used again.
        log::muted(|| unsafe {
            for endpoint in &self.endpoints {
                (self.api.ucp_ep_close_nbx)(endpoint.0, &parameters);
            }
            (self.api.ucp_worker_destroy)(self.handle);
        });
    }
}

/// When descriptors run out inside UCX, it may abort or stop accepting connections.
fn check_spare_descriptors() -> Result<()> {
    let spares = (0..SPARE_DESCRIPTORS).map(|_| eventfd(0, EventfdFlags::CLOEXEC));
    spares.collect::<Result<Vec<_>, _>>().map(drop).map_err(|cause| {
        error!(
            Other,
            "UCX needs descriptors for each stream that uses the network and for each of its \
             peers: {cause}. Raise `ulimit -n`"
        )
    })
}
