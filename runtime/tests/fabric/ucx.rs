//! UCX over TCP on loopback, in Debian's version and in conda-forge's.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, thread};

use runnel::transport::fabric::Fabric;
use runnel::transport::ucx;

use crate::contract;
use crate::end::{End, pattern, poll_until};

/// In a test's second process: the directory that UCX should be loaded from.
const DIRECTORY: &str = "RUNNEL_TEST_UCX";

/// Runs the calling test again for each version, since a process holds only one UCX and one set of
/// its settings. UCX must print nothing there.
fn on_both_versions(settings: &[(&str, &str)], test: fn()) {
    if let Ok(directory) = env::var(DIRECTORY) {
        test();
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        return assert!(maps.contains(&format!(" {directory}/libucp.so")), "{maps}");
    }
    let peers = env::var_os("PEERS")
        .map_or_else(|| env::home_dir().unwrap().join(".cache/runnel/peers"), PathBuf::from);
    let debian = PathBuf::from(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH));
    for directory in [debian, peers.join("mpich5/lib").canonicalize().unwrap()] {
        let output = Command::new(env::current_exe().unwrap())
            .args([thread::current().name().unwrap(), "--exact", "--ignored", "--nocapture"])
            .envs([(DIRECTORY, &directory), ("LD_LIBRARY_PATH", &directory)])
            .envs([("UCX_TLS", "tcp,self"), ("UCX_NET_DEVICES", "lo")])
            .envs(settings.iter().copied())
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let passed = output.status.success() && text.contains(" 1 passed");
        assert!(passed && !text.contains(" UCX  "), "{directory:?}: {}\n{text}", output.status);
    }
}

fn load() -> Box<dyn Fabric> {
    ucx::load().unwrap()
}

#[test]
#[ignore = "needs UCX"]
fn the_contract_holds() {
    on_both_versions(&[], || contract::check(&*load()));
}

#[test]
#[ignore = "needs UCX"]
fn the_contract_holds_with_small_segments_and_odd_thresholds() {
    let settings = [("UCX_TCP_TX_SEG_SIZE", "4k"), ("UCX_RNDV_THRESH", "inf")];
    on_both_versions(&settings, || contract::check(&*load()));
}

#[test]
#[ignore = "needs UCX"]
fn the_contract_holds_where_pieces_cannot_go_at_once() {
    let settings =
        [("UCX_TCP_SNDBUF", "64k"), ("UCX_ZCOPY_THRESH", "inf"), ("UCX_RNDV_THRESH", "1k")];
    on_both_versions(&settings, || contract::check(&*load()));
}

#[test]
#[ignore = "needs UCX"]
fn pieces_of_the_wrong_length_break_the_link() {
    on_both_versions(&[], push_wrong_lengths);
}

#[test]
#[ignore = "needs UCX"]
fn a_whole_push_of_the_wrong_length_breaks_the_link() {
    on_both_versions(&[("UCX_TCP_TX_SEG_SIZE", "8k")], push_wrong_lengths);
}

fn push_wrong_lengths() {
    for length in [4999, 5001] {
        let mut ends = End::pair(&*load());
        let token = ends[1].expect(5000);
        ends[0].push(&token, pattern(1, length));
        poll_until(&mut ends, |[_, b]| !b.broken.is_empty());
        assert!(ends[1].landed.is_empty() && ends[1].regions[0] == [0; 5002]);
    }
}
