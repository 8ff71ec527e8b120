//! A process's UCX context, and the defaults that it is made with.

use std::ffi::{CStr, CString};
use std::ptr;

use super::library::any_is_set;
use super::log;
use super::pieces::SEGMENT;
use super::sys::{self, Api, Handle};
use crate::error;
use crate::error::Result;

pub const DEVICE_ADVICE: &str = "Install the network's driver (rdma-core for InfiniBand and RoCE), \
    and check UCX_TLS and UCX_NET_DEVICES against the devices that `ucx_info -d` lists";

/// Settings, each with UCX's default and Runnel's.
fn defaults(api: &Api) -> [(&'static str, &'static str, &'static str); 3] {
    [
        // Runnel has shared memory of its own, and UCX's costs 4 MiB for each worker.
        ("TLS", "all", "^sm"),
        // Above any packet, so that none is registered and most go at once. UCX 1.13 aborts if a
        // peer dies during a zero-copy send on TCP.
        ("ZCOPY_THRESH", "auto", if api.version() > (1, 13) { "32k" } else { "inf" }),
        // Otherwise UCX's own handshake holds up a busy link at its first long message.
        ("RESOLVE_REMOTE_EP_ID", "off", "on"),
    ]
}

/// Settings of the TCP transport. A user who sets one of a group takes over all of it.
type TcpDefaults = [(&'static str, &'static str)];

/// Each segment costs system calls, so UCX's 8 KiB give a third of the bandwidth.
const LONG_SEGMENTS: &TcpDefaults = &[("TX_SEG_SIZE", SEGMENT), ("RX_SEG_SIZE", SEGMENT)];

/// Otherwise connecting waits for the peer's host.
const NONBLOCKING_CONNECT: &TcpDefaults = &[("CONN_NB", "y")];

fn is_left_to_us(group: &TcpDefaults) -> bool {
    !group.iter().any(|(name, _)| any_is_set(&[&format!("UCX_TCP_{name}")]))
}

/// The prefixes under which a user may give a setting of one kind of transport. The first names all of that kind.
const CONNECTIONS: &[&str] = &["RC_", "RC_VERBS_", "RC_MLX5_", "DC_MLX5_", "IB_", ""];
const DATAGRAMS: &[&str] = &["UD_", "UD_VERBS_", "UD_MLX5_", "IB_", ""];

/// Defaults for InfiniBand and RoCE, where UCX's own pin about 50 MiB for each worker.
const VERBS_DEFAULTS: [(&[&str], &str, &str); 6] = [
    // As many as one peer's flow control lets it send.
    (CONNECTIONS, "RX_QUEUE_LEN", "512"),
    // Datagrams only set connections up.
    (DATAGRAMS, "RX_QUEUE_LEN", "256"),
    // A pool that grows by 1 MiB or more is rounded up to huge pages.
    (CONNECTIONS, "RX_BUFS_GROW", "64"),
    (CONNECTIONS, "TX_BUFS_GROW", "64"),
    (DATAGRAMS, "RX_BUFS_GROW", "64"),
    (DATAGRAMS, "TX_BUFS_GROW", "64"),
];

pub struct Context {
    pub api: &'static Api,
    pub handle: Handle,
    /// Whether packets can go by nothing but TCP.
    pub has_only_tcp: bool,
    /// Whether a TCP segment is known to hold a whole [piece](super::pieces).
    pub has_long_segments: bool,
}

// SAFETY: it is made with `mt_workers_shared`, so UCX locks what its workers share.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn new(api: &'static Api) -> Result<Self> {
        let config = Config::read(api)?;
        config.set_defaults();
        let parameters = sys::ucp_params_t {
            field_mask: sys::UCP_PARAM_FIELD_FEATURES | sys::UCP_PARAM_FIELD_MT_WORKERS_SHARED,
            features: sys::UCP_FEATURE_AM | sys::UCP_FEATURE_TAG | sys::UCP_FEATURE_WAKEUP,
            mt_workers_shared: 1,
            ..Default::default()
        };
        let (major, minor) = sys::API_VERSION;
        let mut handle = ptr::null_mut();
        // SAFETY: the configuration is live. Not muted, since a warning here is about a setting.
        match unsafe {
            (api.ucp_init_version)(major, minor, &parameters, config.handle, &mut handle)
        } {
            sys::UCS_OK => {
                // SAFETY: the context is live.
                let report =
                    printed(|stream| unsafe { (api.ucp_context_print_info)(handle, stream) });
                Ok(Self {
                    api,
                    handle,
                    has_only_tcp: has_only_tcp(&report),
                    has_long_segments: is_left_to_us(LONG_SEGMENTS),
                })
            }
            sys::UCS_ERR_NO_DEVICE => {
                Err(error!(Other, "UCX has no usable device. {DEVICE_ADVICE}"))
            }
            status => Err(error!(Other, "UCX cannot start: {}", api.describe(status))),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: each worker holds its context, so none is left.
        log::muted(|| unsafe { (self.api.ucp_cleanup)(self.handle) });
    }
}

/// Of a context's report, in which each resource's line ends with `transport/device`. UCX lists
/// its GPU transports there too, but those carry no packet.
fn has_only_tcp(report: &str) -> bool {
    let resources = report.lines().filter(|line| line.contains(" resource "));
    let transports = resources.filter_map(|line| line.rsplit(' ').next()?.split('/').next());
    let is_for_packets =
        |name: &&str| !["self", "cuda", "gdr", "rocm"].iter().any(|it| name.starts_with(it));
    transports.filter(is_for_packets).map(|name| name == "tcp").min().unwrap_or(false)
}

/// UCX tells most of what it knows only by printing it.
fn printed(print: impl FnOnce(*mut libc::FILE)) -> String {
    let (mut text, mut length) = (ptr::null_mut(), 0);
    // SAFETY: closing the stream leaves a terminated string, which is ours to free.
    unsafe {
        let stream = libc::open_memstream(&raw mut text, &raw mut length);
        if stream.is_null() {
            return String::new();
        }
        print(stream);
        libc::fclose(stream);
        let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
        libc::free(text.cast());
        copy
    }
}

/// The settings of the user's variables and of UCX's configuration files.
struct Config {
    api: &'static Api,
    handle: Handle,
}

impl Config {
    fn read(api: &'static Api) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: both names may be null.
        match log::muted(|| unsafe { (api.ucp_config_read)(ptr::null(), ptr::null(), &mut handle) })
        {
            sys::UCS_OK => Ok(Self { api, handle }),
            status => Err(error!(Other, "a UCX_ setting is wrong: {}", log::explain(api, status))),
        }
    }

    fn set_defaults(&self) {
        let current = self.text();
        for (name, original, value) in defaults(self.api) {
            let variable = format!("UCX_{name}");
            let untouched = current.lines().any(|line| line == format!("{variable}={original}"));
            if untouched && !any_is_set(&[&variable]) {
                self.set(name, value);
            }
        }
        for group in [LONG_SEGMENTS, NONBLOCKING_CONNECT].into_iter().filter(|it| is_left_to_us(it))
        {
            for (name, value) in group {
                // UCX 1.13 knows only the first name, and 1.22 only the second.
                self.set(name, value);
                self.set(&format!("TCP_{name}"), value);
            }
        }
        for (prefixes, name, value) in VERBS_DEFAULTS {
            if !prefixes.iter().any(|prefix| any_is_set(&[&format!("UCX_{prefix}{name}")])) {
                self.set(&format!("{}{name}", prefixes[0]), value);
            }
        }
    }

    /// A version that does not know the setting does without it.
    fn set(&self, name: &str, value: &str) {
        let [name, value] = [name, value].map(|text| CString::new(text).expect("a literal"));
        // SAFETY: the configuration is live, and copies both.
        log::muted(|| unsafe {
            (self.api.ucp_config_modify)(self.handle, name.as_ptr(), value.as_ptr())
        });
    }

    fn text(&self) -> String {
        let (print, flags) = (self.api.ucp_config_print, sys::UCS_CONFIG_PRINT_CONFIG);
        // SAFETY: the configuration is live.
        printed(|stream| unsafe { print(self.handle, stream, c"".as_ptr(), flags) })
    }
}

impl Drop for Config {
    fn drop(&mut self) {
        // SAFETY: a context keeps its own copy.
        unsafe { (self.api.ucp_config_release)(self.handle) };
    }
}

#[cfg(test)]
mod tests {
    use super::has_only_tcp;

    #[test]
    fn packets_are_tagged_only_where_nothing_but_tcp_could_carry_them() {
        let has_only_tcp = |resources: &[&str]| {
            let line = |name| format!("#      resource 0  :  md 0  dev 0  flags -- {name}\n");
            has_only_tcp(&resources.iter().map(line).collect::<String>())
        };
        assert!(has_only_tcp(&["self/memory0", "tcp/eth0", "tcp/lo", "cuda_copy/cuda"]));
        assert!(!has_only_tcp(&["tcp/lo", "rc_verbs/mlx5_0:1"]));
        assert!(!has_only_tcp(&["self/memory0"]) && !has_only_tcp(&[]));
    }
}
