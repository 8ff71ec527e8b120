//! Stands in for an MPI program: it joins its job, then takes the steps given as arguments.

use runnel::bootstrap::{Membership, join};
use runnel::error::Call;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

fn main() {
    let Membership { rank, size, application, memory, launcher, .. } =
        join(&Call { name: "MPI_Init" }).unwrap_or_else(|error| {
            eprintln!("{error}");
            process::exit(99)
        });
    let memory = File::from(memory).metadata().expect("the memory's metadata");
    assert_eq!(memory.len(), 0);

    for step in env::args().skip(1) {
        let (verb, value) = step.split_once('=').unwrap_or((&step, ""));
        let number = || value.parse::<i32>().expect("a number");
        match verb {
            "describe" => println!("rank {rank} of {size} in application {application}"),
            "memory" => println!("{value} {}", memory.ino()),
            "pid" => println!("{}", process::id()),
            "finalize" => launcher.iter().for_each(|launcher| launcher.finalized()),
            "exchange" => {
                let launcher = launcher.as_ref().expect("a launcher");
                launcher.publish(&card(rank, number())).expect("publishing");
                for other in 0..size {
                    assert_eq!(launcher.fetch(other).expect("fetching"), card(other, number()));
                }
                assert!(launcher.fetch(size).is_err());
                launcher.fence().expect("the fence");
            }
            "abort" => {
                launcher.as_ref().expect("a launcher").abort(number());
                process::exit(number());
            }
            "exit" => process::exit(number()),
            "shell" => {
                let status = Command::new("sh").args(["-c", value]).status();
                assert!(status.expect("starting a shell").success());
            }
            // Longer than any test's limit, yet not for ever if the launcher fails to end it.
            "hang" => thread::sleep(Duration::from_secs(120)),
            _ => panic!("unknown step {step}"),
        }
    }
}

/// Has every value of a byte if it is long enough, and differs between ranks.
fn card(rank: u32, length: i32) -> Vec<u8> {
    (0..length.cast_unsigned()).map(|index| (index + index / 256 + rank * 7) as u8).collect()
}
