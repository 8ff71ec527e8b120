//! What is wrong with the environment: names that mean nothing to Runnel, and bad values.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::SETTINGS;
use super::spelling::{nearest, suggestion};
use crate::error::{Call, warn};

const PREFIX: &str = "RUNNEL_";

/// What `mpiexec` and the compiler wrappers read.
pub const COMMAND_VARIABLES: [&str; 5] =
    ["RUNNEL_ABI", "RUNNEL_HYDRA", "RUNNEL_CC", "RUNNEL_CXX", "RUNNEL_FC"];

/// What Runnel's processes tell each other.
const OTHER_VARIABLES: &[&str] = &["RUNNEL_SOCKET", "RUNNEL_RANK", "RUNNEL_USHER"];

/// First words that are left to tests, and to the environment modules that describe an installation.
const RESERVED: [&str; 12] = [
    "TEST", "PREFIX", "HOME", "ROOT", "DIR", "PATH", "VERSION", "BIN", "LIB", "LIBDIR", "INC",
    "INCLUDE",
];

/// Each is one line of text.
#[derive(Debug, Default, Hash)]
pub struct Mistakes {
    pub names: Vec<String>,
    /// A process cannot start with any of these.
    pub values: Vec<String>,
}

impl Mistakes {
    pub fn in_environment() -> Self {
        let set = env::vars_os().filter(|(_, value)| !value.is_empty());
        let mut names: Vec<_> =
            set.filter_map(|(name, _)| judge(&name.to_string_lossy())).collect();
        // Launchers give each rank its variables in another order.
        names.sort();
        let values = SETTINGS.iter().filter_map(|setting| setting.read().err());
        Self { names, values: values.map(|error| error.to_string()).collect() }
    }

    /// A bad value is an error, so it names the call that fails.
    pub fn found_by(self, call: &Call) -> Self {
        let values = self.values.iter().map(|cause| format!("{}: {cause}", call.name)).collect();
        Self { values, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.values.is_empty()
    }

    pub fn are_fatal(&self) -> bool {
        !self.values.is_empty()
    }

    /// The same in all ranks that would say the same.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    pub fn report(&self) {
        self.names.iter().chain(&self.values).for_each(warn);
    }
}

/// `None` if the name is right, or is another program's.
fn judge(name: &str) -> Option<String> {
    let known = SETTINGS.iter().map(|setting| setting.declaration().name).chain(COMMAND_VARIABLES);
    let (first, rest) = name.trim().split_once(['_', '-', '.'])?;
    let (first, rest) = (first.to_ascii_uppercase(), rest.to_ascii_uppercase());
    if !first.starts_with('R')
        || known.clone().chain(OTHER_VARIABLES.iter().copied()).any(|it| it == name)
    {
        return None;
    }
    let mut endings = known.map(|name| &name[PREFIX.len()..]);
    let meant = match first.as_str() {
        "RUNNEL" if RESERVED.contains(&rest.split('_').next()?) => return None,
        "RUNNEL" if rest == "GPU" => Some("CUDA"),
        "RUNNEL" if rest == "NETWORK" => Some("TRANSPORT"),
        "RUNNEL" => nearest(&rest, endings),
        // Continuous integration has many of these.
        "RUNNER" => return None,
        _ if strsim::osa_distance(&first, "RUNNEL") == 1 => Some(endings.find(|&it| it == rest)?),
        _ => return None,
    };
    let advice = match meant {
        Some(ending) => suggestion(Some(format!("{PREFIX}{ending}"))),
        None => "; `runnel doctor` lists the settings".into(),
    };
    Some(format!("{} is not a setting, and is ignored{advice}", name.escape_debug()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_name_leads_to_the_right_one() {
        for (typed, meant) in [
            ("RUNNEL_TRANSPROT", "RUNNEL_TRANSPORT"),
            ("RUNNEL_TRANSPORTS", "RUNNEL_TRANSPORT"),
            ("RUNNEL_SINGLECOPY", "RUNNEL_SINGLE_COPY"),
            ("RUNNEL_TIMEOUT", "RUNNEL_PEER_TIMEOUT"),
            ("RUNNEL_GID_INDEX", "RUNNEL_VERBS_GID_INDEX"),
            ("RUNNEL_CUDAIPC", "RUNNEL_CUDA_IPC"),
            ("RUNNEL_USE_CUDA", "RUNNEL_CUDA"),
            ("RUNNEL_GPU", "RUNNEL_CUDA"),
            ("RUNNEL_HYRDA", "RUNNEL_HYDRA"),
            ("runnel_linger", "RUNNEL_LINGER"),
            ("RUNNEL-SINGLE-COPY", "RUNNEL_SINGLE_COPY"),
            ("RUNNEL_LINGER ", "RUNNEL_LINGER"),
            ("RUNEL_LISTEN", "RUNNEL_LISTEN"),
            ("RUNNELL_CUDA", "RUNNEL_CUDA"),
        ] {
            let expected =
                format!("{typed} is not a setting, and is ignored; did you mean {meant}?");
            assert_eq!(judge(typed), Some(expected));
        }
    }

    #[test]
    fn a_name_like_no_other_gets_no_guess_and_stays_on_its_line() {
        let expected =
            "RUNNEL_\\nWARP is not a setting, and is ignored; `runnel doctor` lists the settings";
        assert_eq!(judge("RUNNEL_\nWARP").unwrap(), expected);
    }

    #[test]
    fn right_names_and_other_programs_are_left_alone() {
        for name in
            "RUNNEL_CUDA RUNNEL_CC RUNNEL_RANK RUNNEL_HOME RUNNEL_TEST_GPU RUNNEL RUNNER_CC \
                     TUNNEL_TRANSPORT RUNEL_COLOUR RUST_LOG _"
                .split(' ')
        {
            assert_eq!(judge(name), None, "{name}");
        }
    }
}
