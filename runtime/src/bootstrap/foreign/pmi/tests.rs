//! The client against scripted launchers.

use super::*;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

/// A client whose launcher says `script` and no more, and the launcher's end.
pub fn start(script: &str) -> (io::Result<(Pmi, Place)>, UnixStream) {
    let (client, mut launcher) = UnixStream::pair().unwrap();
    launcher.write_all(script.as_bytes()).unwrap();
    launcher.shutdown(Shutdown::Write).unwrap();
    (Pmi::start(Socket(client.into()), 1, 2), launcher)
}

pub fn greeting(longest_value: usize, application: i32, table: &str) -> String {
    format!(
        "cmd=response_to_init rc=0\ncmd=maxes vallen_max={longest_value}\n\
         cmd=appnum appnum={application}\ncmd=my_kvsname kvsname={table}\n"
    )
}

#[test]
fn an_unknown_application_is_the_first() {
    for (given, application) in [(3, 3), (-1, 0)] {
        let (_, place) = start(&greeting(1024, given, "job")).0.unwrap();
        assert_eq!(place, Place { rank: 1, size: 2, application });
    }
}

#[test]
fn requests_stay_within_the_limits() {
    for (longest_value, table) in [(1024, "7.0"), (4096, &"n".repeat(255)), (256, "job")] {
        let answers = "cmd=put_result rc=0\n".repeat(100);
        let (started, launcher) = start(&(greeting(longest_value, 0, table) + &answers));
        let (pmi, _) = started.unwrap();
        // The script has no answer for the fence.
        let error = pmi.exchange("invitation", Some(&[0xab; 8192])).unwrap_err();
        assert!(error.to_string().contains("not barrier_out"), "{error}");
        let lines = BufReader::new(launcher).lines().map(Result::unwrap);
        let mut digits = 0;
        for line in lines.skip(4).take_while(|line| line != "cmd=barrier_in") {
            let (_, value) = line.split_once(" value=").unwrap();
            assert!(
                line.len() < REQUEST_LIMIT && value.len() <= VALUE_LIMIT.min(longest_value - 1)
            );
            digits += value.len() - 1;
        }
        assert_eq!(digits, 2 * 8192);
    }
}

#[test]
fn a_launcher_that_makes_no_sense_is_an_error() {
    for (script, words) in [
        ("", "closed the connection"),
        ("cmd=response_to_init", "closed the connection"),
        ("cmd=response_to_init rc=-1\n", "refused"),
        ("cmd=response_to_init\ncmd=maxes vallen_max=lots\n", "no valid vallen_max"),
        (&"x".repeat(2 * ANSWER_LIMIT), "no end"),
        (&greeting(0, 0, "job"), "too short"),
        (&greeting(1024, 0, &"n".repeat(2000)), "too short"),
    ] {
        let error = start(script).0.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn an_abort_does_not_wait_for_its_turn() {
    let (started, launcher) = start(&greeting(1024, 0, "job"));
    let (pmi, _) = started.unwrap();
    let _turn = pmi.turn.lock();
    pmi.abort(7);
    assert_eq!(BufReader::new(launcher).lines().nth(4).unwrap().unwrap(), "cmd=abort exitcode=7");
}
