//! The kinds of value that settings have: how each is typed, and how a tool sees it.

use std::time::Duration;

use super::spelling::{bare, suggestion};
use super::{Listen, OnDeadlock, Transport};
use crate::error;
use crate::error::Result;

pub struct Kind<T> {
    pub expected: &'static str,
    pub form: Form,
    /// Gets the value without quotes or outer spaces, and in lower case unless its form is text.
    pub parse: fn(&str) -> Option<T>,
    pub show: fn(T) -> Value,
}

/// Which [`Value`] a tool reads and writes.
#[derive(Clone, Copy)]
pub enum Form {
    Choice(&'static Choices),
    Real,
    Text,
}

#[derive(Clone, Copy)]
pub struct Choices {
    pub name: &'static str,
    pub items: &'static [&'static str],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A place among the items.
    Choice(usize),
    Real(f64),
    Text(String),
}

impl Value {
    /// As one would type it.
    pub fn spell(&self, form: Form) -> String {
        match (self, form) {
            (&Self::Choice(item), Form::Choice(choices)) => choices.items[item].into(),
            (Self::Choice(item), _) => item.to_string(),
            (Self::Real(number), _) => number.to_string(),
            (Self::Text(text), _) => text.clone(),
        }
    }
}

pub const SWITCH: Kind<bool> = Kind {
    expected: "on or off",
    form: Form::Choice(&Choices { name: "switch", items: &["off", "on"] }),
    parse: |value| match value {
        "1" | "on" | "yes" | "y" | "true" | "enable" | "enabled" => Some(true),
        "0" | "off" | "no" | "n" | "false" | "disable" | "disabled" => Some(false),
        _ => None,
    },
    show: |is_on| Value::Choice(is_on.into()),
};

pub const AUTOMATIC_SWITCH: Kind<Option<bool>> = Kind {
    expected: "auto, on or off",
    form: Form::Choice(&Choices { name: "automatic_switch", items: &["off", "on", "auto"] }),
    parse: |value| match value {
        "auto" | "default" => Some(None),
        "always" => Some(Some(true)),
        "never" => Some(Some(false)),
        _ => (SWITCH.parse)(value).map(Some),
    },
    show: |is_on| Value::Choice(is_on.map_or(2, Into::into)),
};

pub const TRANSPORTS: Kind<Option<Transport>> = Kind {
    expected: "auto, ucx or verbs",
    form: Form::Choice(&Choices { name: "transport", items: &["auto", "ucx", "verbs"] }),
    parse: |value| match value {
        "auto" | "default" => Some(None),
        "ucx" => Some(Some(Transport::Ucx)),
        "verbs" | "ibverbs" => Some(Some(Transport::Verbs)),
        _ => None,
    },
    show: |transport| Value::Choice(transport.map_or(0, |transport| 1 + transport as usize)),
};

pub const DEADLOCKS: Kind<OnDeadlock> = Kind {
    expected: "end, report or ignore",
    form: Form::Choice(&Choices { name: "deadlock", items: &["end", "report", "ignore"] }),
    parse: |value| match value {
        "end" | "abort" => Some(OnDeadlock::End),
        "report" | "warn" => Some(OnDeadlock::Report),
        "ignore" => Some(OnDeadlock::Ignore),
        _ => (SWITCH.parse)(value).map(|on| if on { OnDeadlock::End } else { OnDeadlock::Ignore }),
    },
    show: |choice| Value::Choice(choice as usize),
};

/// A tool sees seconds, and zero for off.
pub const TIMEOUT: Kind<Option<Duration>> = Kind {
    expected: "off or a time of at least one second, such as 90, 90s or 5m",
    form: Form::Real,
    parse: |value| {
        if (SWITCH.parse)(value) == Some(false) || matches!(value, "none" | "never") {
            return Some(None);
        }
        time(value).filter(|time| time.as_secs() >= 1).map(Some)
    },
    show: |time| Value::Real(time.unwrap_or_default().as_secs_f64()),
};

/// Reads a number of seconds, or a number and its unit in lower case.
pub fn time(value: &str) -> Option<Duration> {
    let number = value.trim_end_matches(char::is_alphabetic);
    let unit = match &value[number.len()..] {
        "ms" => 0.001,
        "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * unit).ok()
}

pub const INTERFACES: Kind<Listen> = Kind {
    expected: "auto, network or an IP address",
    form: Form::Text,
    parse: |value| match &*value.to_ascii_lowercase() {
        "auto" | "default" => Some(Listen::Auto),
        "network" | "all" => Some(Listen::Network),
        address => address.parse().ok().map(Listen::At),
    },
    show: |listen| {
        Value::Text(match listen {
            Listen::Auto => "auto".into(),
            Listen::Network => "network".into(),
            Listen::At(address) => address.to_string(),
        })
    },
};

pub const TRACE_FILE: Kind<Option<String>> = Kind {
    expected: "on, off or a file's name in UTF-8",
    form: Form::Text,
    parse: |value| match (SWITCH.parse)(&value.to_ascii_lowercase()) {
        Some(is_on) => Some(is_on.then(|| "runnel-trace.json".into())),
        // Bytes that were not UTF-8 are lost by now, so this would name another file.
        None if value.contains(char::REPLACEMENT_CHARACTER) => None,
        None => Some(Some(value.to_owned()).filter(|name| !name.is_empty())),
    },
    show: |name| Value::Text(name.unwrap_or_else(|| "off".into())),
};

/// In bytes. Its units are powers of 1,024.
pub const SIZE: Kind<u64> = Kind {
    expected: "a size of at least 1K, such as 500K, 200M or 1.5G",
    form: Form::Real,
    parse: |value| {
        let number = value.trim_end_matches(char::is_alphabetic);
        let power = match &*value[number.len()..].to_ascii_lowercase() {
            "" | "b" | "bytes" => 0,
            "k" | "kb" | "kib" => 1,
            "m" | "mb" | "mib" => 2,
            "g" | "gb" | "gib" => 3,
            _ => return None,
        };
        let bytes = number.trim().parse::<f64>().ok()? * 1024_f64.powi(power);
        (bytes.is_finite() && bytes >= 1024.0).then_some(bytes as u64)
    },
    show: |bytes| Value::Real(bytes as f64),
};

/// Checked by whoever uses it.
pub const TEXT: Kind<String> = Kind {
    expected: "text",
    form: Form::Text,
    parse: |value| Some(value.into()),
    show: Value::Text,
};

impl<T> Kind<T> {
    /// An empty value counts as unset, as `NAME= command` is a common way to clear one.
    pub fn interpret(&self, name: &str, value: &str) -> Result<Option<T>> {
        let expected = self.expected;
        match self.plain(value).as_str() {
            "" => Ok(None),
            plain => (self.parse)(plain).map(Some).ok_or_else(|| {
                let suggestion = suggestion(self.guess(plain));
                error!(Other, "{name} is {value:?}, but must be {expected}{suggestion}")
            }),
        }
    }

    /// A tool's value passes the same checks as one that is typed.
    pub fn accept(&self, value: &Value) -> Option<T> {
        match (self.form, value) {
            (Form::Choice(choices), &Value::Choice(item)) => (self.parse)(choices.items.get(item)?),
            (Form::Real, Value::Real(number)) => (self.parse)(&number.to_string()),
            (Form::Text, Value::Text(text)) => (self.parse)(&self.plain(text)),
            _ => None,
        }
    }

    fn plain(&self, value: &str) -> String {
        let bare = bare(value);
        if matches!(self.form, Form::Text) { bare.into() } else { bare.to_ascii_lowercase() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switches_are_read_as_people_type_them() {
        for value in ["off", "OFF", "0", " no\r", "\"False\"", "“off”", "\u{feff}off\u{a0}"] {
            assert_eq!(SWITCH.interpret("X", value).unwrap(), Some(false), "{value:?}");
        }
        assert_eq!(SWITCH.interpret("X", "On").unwrap(), Some(true));
        assert_eq!(SWITCH.interpret("X", "").unwrap(), None);
        let refusal = SWITCH.interpret("X", "of").unwrap_err();
        assert_eq!(refusal.to_string(), "X is \"of\", but must be on or off; did you mean off?");
    }

    #[test]
    fn transports_are_read_as_people_type_them() {
        let read = |value| TRANSPORTS.interpret("X", value).map(Option::flatten);
        assert_eq!(read("UCX ").unwrap(), Some(Transport::Ucx));
        assert_eq!(read("'ibverbs'").unwrap(), Some(Transport::Verbs));
        assert_eq!(read("Auto").unwrap(), None);
        let refusal = read("tcp").unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "X is \"tcp\", but must be auto, ucx or verbs; did you mean ucx?"
        );
    }

    #[test]
    fn a_tool_reads_back_the_choice_that_it_wrote() {
        for choice in (0..3).map(Value::Choice) {
            assert_eq!(TRANSPORTS.accept(&choice).map(TRANSPORTS.show), Some(choice));
        }
        assert_eq!(SWITCH.accept(&Value::Choice(0)), Some(false));
        assert_eq!(SWITCH.accept(&Value::Choice(2)), None);
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for value in ["1536K", "1.5M", "1.5 MB", "1.5mib", "1572864"] {
            assert_eq!(SIZE.interpret("X", value).unwrap(), Some(3 << 19), "{value:?}");
        }
        for value in ["0", "200", "-1M", "nan", "inf", "1e400", "M", "5 parsecs"] {
            assert!(SIZE.interpret("X", value).is_err(), "{value:?}");
        }
    }

    #[test]
    fn a_switch_is_not_taken_for_the_name_of_a_trace() {
        let read = |value| TRACE_FILE.interpret("X", value).map(Option::flatten);
        assert_eq!(read("0").unwrap(), None);
        assert_eq!(read("ON").unwrap().unwrap(), "runnel-trace.json");
        assert_eq!(read("My Run.json").unwrap().unwrap(), "My Run.json");
        assert!(read("\u{fffd}.json").is_err());
    }

    #[test]
    fn times_are_read_as_people_type_them() {
        let read = |value| TIMEOUT.interpret("X", value).map(Option::flatten);
        for value in ["90", "90s", "90 Seconds", "0.025 hrs", "1.5m", "1.5 min", "0.025h"] {
            assert_eq!(read(value).unwrap(), Some(Duration::from_secs(90)), "{value:?}");
        }
        for value in ["0", "off", "never"] {
            assert_eq!(read(value).unwrap(), None, "{value:?}");
        }
        for value in ["-1", "0.2", "500ms", "nan", "inf", "1e400", "soon", "s"] {
            assert!(read(value).is_err(), "{value:?}");
        }
    }
}
