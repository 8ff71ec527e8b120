//! Damaged lines and values from a launcher.

use runnel_fuzz::fuzz;

use super::services::usher_order;
use super::tests::{greeting, start};
use super::text::{escape, join, split, unescape};
use crate::bootstrap::foreign::{Store, malformed};
use crate::bootstrap::{Command, Order};

#[test]
fn conversations() {
    let answers = "cmd=put_result rc=0\ncmd=barrier_out\n\
        cmd=get_result rc=0 value=00ff+\ncmd=get_result rc=0 msg=success value=7a.\n\
        cmd=lookup_result rc=0 port=a%20b\ncmd=universe_size size=4\n";
    let samples = [greeting(1024, 0, "kvs_7_0") + answers, greeting(4, -1, "7.0") + answers];
    fuzz(samples, |bytes| {
        let (Ok((pmi, _)), _launcher) = start(&String::from_utf8_lossy(bytes)) else {
            return false;
        };
        pmi.exchange("card", Some(&[1])).is_ok()
            && pmi.get("card", 0).is_ok()
            && pmi.look_up(b"name").is_ok_and(|port| port.is_some())
            && pmi.universe_size().is_some()
    });
}

#[test]
fn hexadecimal_values() {
    let samples = [&b""[..], b"\x00\xff", b"a value in parts"].map(|it| split(it, 9).join(" "));
    fuzz(samples, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let (mut parts, mut read) = (text.split(' '), String::new());
        let value = join(|_| {
            let part = parts.next().ok_or_else(|| malformed("no more parts"))?;
            read += part.strip_suffix('+').unwrap_or(part);
            Ok(part.into())
        });
        value.map(|value| assert_eq!(split(&value, usize::MAX), [read.to_lowercase()])).is_ok()
    });
}

#[test]
fn escaped_names() {
    fuzz([escape(b"a b=%\xff;"), escape("é/é".as_bytes())], |bytes| {
        let word = String::from_utf8_lossy(bytes);
        let Ok(text) = unescape(&word) else { return false };
        for (at, _) in word.match_indices('%') {
            assert!(word.as_bytes()[at + 1..at + 3].iter().all(u8::is_ascii_hexdigit), "{word}");
        }
        assert_eq!(text.len(), word.len() - 2 * word.matches('%').count());
        assert_eq!(unescape(&escape(&text)).unwrap(), text);
        true
    });
}

#[test]
fn orders_for_an_usher() {
    let command = Command { ranks: 2, program: "solver".into(), ..Command::default() };
    let order = Order { commands: vec![command], ..Order::default() };
    fuzz([split(&order.encode(), 60).join(" ")], |bytes| {
        let order = usher_order(String::from_utf8_lossy(bytes).split(' ').map(Into::into));
        order.map(|it| assert_eq!(Order::decode(&it.encode()).unwrap(), it)).is_ok()
    });
}
