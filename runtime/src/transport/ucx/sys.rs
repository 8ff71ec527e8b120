//! The part of UCX's interface that Runnel uses, as of version 1.13 and under its C names.
//! UCX touches only the fields that a structure's mask names, so the leading ones are enough.

#![allow(non_camel_case_types)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

pub const API_VERSION: (c_uint, c_uint) = (1, 13);

/// A configuration, context, worker, endpoint, request or descriptor: only UCX looks inside.
pub type Handle = *mut c_void;
pub type Status = i8;
/// Null for success, a negative [`Status`] for failure, or else a request that is under way.
pub type StatusPointer = *mut c_void;
/// A `va_list`, which every 64-bit Linux passes as one pointer.
pub type Arguments = *mut c_void;

pub type ErrorCallback = unsafe extern "C" fn(*mut c_void, Handle, Status);
pub type SendCallback = unsafe extern "C" fn(Handle, Status, *mut c_void);
pub type ReceiveCallback = unsafe extern "C" fn(Handle, Status, usize, *mut c_void);
pub type TaggedCallback =
    unsafe extern "C" fn(Handle, Status, *const ucp_tag_recv_info_t, *mut c_void);
pub type MessageCallback = unsafe extern "C" fn(
    argument: *mut c_void,
    header: *const c_void,
    header_length: usize,
    data: *mut c_void,
    length: usize,
    parameters: *const ucp_am_recv_param_t,
) -> Status;
pub type LogCallback = unsafe extern "C" fn(
    file: *const c_char,
    line: c_uint,
    function: *const c_char,
    level: c_uint,
    component: *const c_void,
    format: *const c_char,
    arguments: Arguments,
) -> c_uint;

macro_rules! constants {
    ($($name:ident: $type:ty = $value:expr;)*) => {
        $(pub const $name: $type = $value;)*

        #[cfg(test)]
        const CONSTANTS: &[(&str, i64)] = &[$((stringify!($name), $name as i64)),*];
    };
}

macro_rules! structures {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[repr(C)]
            #[derive(Default)]
            pub struct $name { $(pub $field: $type),* }
        )*

        /// The structure, name, offset and size of each field.
        #[cfg(test)]
        const FIELDS: &[(&str, &str, usize, usize)] = &[$($((
            stringify!($name),
            stringify!($field),
            std::mem::offset_of!($name, $field),
            size_of::<$type>(),
        )),*),*];
    };
}

macro_rules! functions {
    ($($name:ident($($argument:ty),* $(,)?) $(-> $result:ty)?;)*) => {
        pub struct Api { $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?),* }

        impl Api {
            /// # Safety
            /// The library is libucp.
            pub unsafe fn of(library: &'static libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are its functions' types, and it stays loaded.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?),* }) }
            }
        }
    };
}

constants! {
    UCS_OK: Status = 0;
    UCS_INPROGRESS: Status = 1;
    UCS_ERR_UNREACHABLE: Status = -6;
    UCS_ERR_NO_DEVICE: Status = -14;
    UCS_ERR_ENDPOINT_TIMEOUT: Status = -80;
    UCS_ERR_LAST: Status = -100;
    UCS_CONFIG_PRINT_CONFIG: c_uint = 1;
    UCS_LOG_FUNC_RC_STOP: c_uint = 0;
    UCS_LOG_FUNC_RC_CONTINUE: c_uint = 1;
    UCS_LOG_LEVEL_ERROR: c_uint = 1;
    UCS_LOG_LEVEL_WARN: c_uint = 2;
    UCS_MEMORY_TYPE_HOST: c_uint = 0;
    UCS_THREAD_MODE_SERIALIZED: c_uint = 1;
    UCP_PARAM_FIELD_FEATURES: u64 = 1 << 0;
    UCP_PARAM_FIELD_MT_WORKERS_SHARED: u64 = 1 << 5;
    UCP_FEATURE_TAG: u64 = 1 << 0;
    UCP_FEATURE_WAKEUP: u64 = 1 << 4;
    UCP_FEATURE_AM: u64 = 1 << 6;
    UCP_WORKER_PARAM_FIELD_THREAD_MODE: u64 = 1 << 0;
    UCP_WORKER_PARAM_FIELD_FLAGS: u64 = 1 << 5;
    UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK: u64 = 1 << 0;
    UCP_WORKER_ATTR_FIELD_ADDRESS: u64 = 1 << 1;
    UCP_EP_PARAM_FIELD_REMOTE_ADDRESS: u64 = 1 << 0;
    UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE: u64 = 1 << 1;
    UCP_EP_PARAM_FIELD_ERR_HANDLER: u64 = 1 << 2;
    UCP_ERR_HANDLING_MODE_PEER: c_uint = 1;
    UCP_EP_CLOSE_FLAG_FORCE: u32 = 1 << 0;
    UCP_OP_ATTR_FIELD_CALLBACK: u32 = 1 << 1;
    UCP_OP_ATTR_FIELD_USER_DATA: u32 = 1 << 2;
    UCP_OP_ATTR_FIELD_FLAGS: u32 = 1 << 4;
    UCP_OP_ATTR_FIELD_MEMORY_TYPE: u32 = 1 << 6;
    UCP_OP_ATTR_FLAG_NO_IMM_CMPL: u32 = 1 << 16;
    UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL: u32 = 1 << 18;
    UCP_AM_HANDLER_PARAM_FIELD_ID: u64 = 1 << 0;
    UCP_AM_HANDLER_PARAM_FIELD_FLAGS: u64 = 1 << 1;
    UCP_AM_HANDLER_PARAM_FIELD_CB: u64 = 1 << 2;
    UCP_AM_HANDLER_PARAM_FIELD_ARG: u64 = 1 << 3;
    UCP_AM_FLAG_WHOLE_MSG: u32 = 1 << 0;
    UCP_AM_SEND_FLAG_EAGER: u32 = 1 << 1;
    UCP_AM_SEND_FLAG_RNDV: u32 = 1 << 2;
    UCP_AM_RECV_ATTR_FLAG_RNDV: u64 = 1 << 17;
}

structures! {
    ucp_params_t {
        field_mask: u64,
        features: u64,
        request_size: usize,
        request_init: *const c_void,
        request_cleanup: *const c_void,
        tag_sender_mask: u64,
        mt_workers_shared: c_int,
    }
    ucp_worker_params_t {
        field_mask: u64,
        thread_mode: c_uint,
        cpu_mask: [u64; 16],
        events: c_uint,
        user_data: *mut c_void,
        event_fd: c_int,
        flags: u64,
    }
    ucp_worker_attr_t {
        field_mask: u64,
        thread_mode: c_uint,
        address_flags: u32,
        address: *mut u8,
        address_length: usize,
    }
    ucp_err_handler_t { cb: Option<ErrorCallback>, arg: *mut c_void }
    ucp_ep_params_t {
        field_mask: u64,
        address: *const u8,
        err_mode: c_uint,
        err_handler: ucp_err_handler_t,
    }
    ucp_request_param_t {
        op_attr_mask: u32,
        flags: u32,
        request: Handle,
        // A `SendCallback`, a `ReceiveCallback` or a `TaggedCallback`.
        cb: *const c_void,
        datatype: u64,
        user_data: *mut c_void,
        reply_buffer: *mut c_void,
        memory_type: c_uint,
    }
    ucp_am_handler_param_t {
        field_mask: u64,
        id: c_uint,
        flags: u32,
        cb: Option<MessageCallback>,
        arg: *mut c_void,
    }
    ucp_am_recv_param_t { recv_attr: u64 }
    ucp_tag_recv_info_t { sender_tag: u64, length: usize }
}

functions! {
    ucs_status_string(Status) -> *const c_char;
    ucs_log_push_handler(LogCallback);
    ucp_get_version(&mut c_uint, &mut c_uint, &mut c_uint);
    ucp_config_read(*const c_char, *const c_char, &mut Handle) -> Status;
    ucp_config_modify(Handle, *const c_char, *const c_char) -> Status;
    ucp_config_print(Handle, *mut libc::FILE, *const c_char, c_uint);
    ucp_config_release(Handle);
    ucp_init_version(c_uint, c_uint, &ucp_params_t, Handle, &mut Handle) -> Status;
    ucp_cleanup(Handle);
    ucp_context_print_info(Handle, *mut libc::FILE);
    ucp_worker_create(Handle, &ucp_worker_params_t, &mut Handle) -> Status;
    ucp_worker_destroy(Handle);
    ucp_worker_query(Handle, &mut ucp_worker_attr_t) -> Status;
    ucp_worker_release_address(Handle, *mut u8);
    ucp_worker_set_am_recv_handler(Handle, &ucp_am_handler_param_t) -> Status;
    ucp_worker_get_efd(Handle, &mut c_int) -> Status;
    ucp_worker_arm(Handle) -> Status;
    ucp_worker_progress(Handle) -> c_uint;
    ucp_ep_create(Handle, &ucp_ep_params_t, &mut Handle) -> Status;
    ucp_ep_close_nbx(Handle, &ucp_request_param_t) -> StatusPointer;
    ucp_am_send_nbx(
        Handle, c_uint, *const u8, usize, *const u8, usize, &ucp_request_param_t,
    ) -> StatusPointer;
    ucp_am_recv_data_nbx(Handle, Handle, *mut u8, usize, &ucp_request_param_t) -> StatusPointer;
    ucp_am_data_release(Handle, Handle);
    ucp_tag_send_nbx(Handle, *const u8, usize, u64, &ucp_request_param_t) -> StatusPointer;
    ucp_tag_recv_nbx(Handle, *mut u8, usize, u64, u64, &ucp_request_param_t) -> StatusPointer;
    ucp_request_free(Handle);
}

impl Api {
    pub fn version(&self) -> (c_uint, c_uint) {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it only writes the numbers.
        unsafe { (self.ucp_get_version)(&mut major, &mut minor, &mut 0) };
        (major, minor)
    }

    pub fn describe(&self, status: Status) -> &'static str {
        // SAFETY: it takes any value, and returns text in static memory.
        unsafe { CStr::from_ptr((self.ucs_status_string)(status)) }.to_str().unwrap_or("?")
    }
}

/// The status of an operation that is over, or `None` if the pointer is a request.
pub fn immediate_status(pointer: StatusPointer) -> Option<Status> {
    let value = pointer.addr() as isize;
    (UCS_ERR_LAST.into()..=0).contains(&value).then_some(value as Status)
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    #[ignore = "needs the headers of libucx-dev"]
    fn the_declarations_agree_with_the_headers() {
        let mut claims = Vec::new();
        claims.push(format!("sizeof(ucs_status_t) == {}", size_of::<Status>()));
        claims.extend(CONSTANTS.iter().map(|(name, value)| format!("{name} == {value}")));
        for (structure, field, offset, size) in FIELDS {
            claims.push(format!("offsetof({structure}, {field}) == {offset}"));
            claims.push(format!("sizeof((({structure} *)0)->{field}) == {size}"));
        }
        let mut compiler = Command::new("cc")
            .args(["-fsyntax-only", "-include", "ucp/api/ucp.h"])
            .args(["-include", "ucs/debug/log_def.h", "-x", "c", "-"])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut source = compiler.stdin.take().unwrap();
        for claim in claims {
            writeln!(source, "_Static_assert({claim}, {claim:?});").unwrap();
        }
        drop(source);
        assert!(compiler.wait().unwrap().success());
    }
}
