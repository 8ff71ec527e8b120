//! Turns the words of a command line into [`Options`].

use super::spread::Spread;
use super::table::{self, Meaning};
use super::values::{self, Expected};
use super::{Application, Invocation, Options, Settings, Variable, hosts};
use crate::binding::{Binding, Unit};
use crate::failure::{Failure, Result};
use runnel::bootstrap::UNIVERSE_VARIABLE;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::{env, mem};

pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Invocation> {
    let mut parser = Parser::default();
    loop {
        let Some(word) = words.next().filter(|word| word != ":") else {
            return Err(Failure::usage("a program to run is missing; see mpiexec --help"));
        };
        let program = if word == "--" {
            words.next().ok_or_else(|| Failure::usage("a program to run must follow --"))?
        } else if word.as_bytes().starts_with(b"-") {
            match parser.option(&word, &mut words)? {
                Some(request) => return Ok(request),
                None => continue,
            }
        } else {
            word
        };

        let mut another = false;
        let arguments = words.by_ref().take_while(|word| {
            another = word == ":";
            !another
        });
        let (arguments, current) = (arguments.collect(), mem::take(&mut parser.current));
        parser.applications.push(Application { program, arguments, ..current });
        if !another {
            return parser.finish().map(Invocation::Run);
        }
    }
}

#[derive(Default)]
struct Parser {
    applications: Vec<Application>,
    /// The application being read. It has zero ranks until some option says how many.
    current: Application,
    settings: Settings,
    shared_variables: Vec<Variable>,
    shared_directory: Option<PathBuf>,
    spread: Spread,
    processors_per_rank: Option<u32>,
    binding_given: bool,
    timeout_given: bool,
}

impl Parser {
    /// Reads one option and its values. Returns a request that makes the rest irrelevant.
    fn option(
        &mut self,
        word: &OsStr,
        rest: &mut dyn Iterator<Item = OsString>,
    ) -> Result<Option<Invocation>> {
        let (spelling, attached) = split_at_equals(word);
        let spelling = &*spelling.to_string_lossy();
        let name = spelling.strip_prefix("--").unwrap_or(&spelling[1..]);
        let meaning = table::find(name).ok_or_else(|| {
            Failure::usage(format!("unknown option {spelling:?}; see mpiexec --help"))
        })?;
        let mut values = Values { spelling, attached, rest };
        let is_first = self.applications.is_empty();
        match meaning {
            Meaning::Help => return Ok(Some(Invocation::Help)),
            Meaning::Version => return Ok(Some(Invocation::Version)),
            Meaning::Ranks => self.current.ranks = values.parse(values::count)?,
            Meaning::RanksPerHost => {
                self.spread.ranks_per_host = Some(values.parse(values::count)?)
            }
            Meaning::UniverseSize => {
                let size = values.parse(values::count)?.to_string();
                self.shared_variables.push((UNIVERSE_VARIABLE.into(), size.into()));
            }
            Meaning::Variable => self.current.variables.push(values.variable()?),
            Meaning::GlobalVariable => self.shared_variables.push(values.variable()?),
            Meaning::Export if is_first => self.shared_variables.extend(values.export()?),
            Meaning::Export => self.current.variables.extend(values.export()?),
            Meaning::Directory if is_first => self.shared_directory = Some(values.next()?.into()),
            Meaning::Directory => self.current.directory = Some(values.next()?.into()),
            Meaning::Label => self.settings.label = true,
            Meaning::ReportBindings => {
                self.settings.report_bindings = true;
                self.spread.untranslatable.get_or_insert(spelling.into());
            }
            Meaning::Profile => self.shared_variables.push(("RUNNEL_PROFILE".into(), "on".into())),
            Meaning::Trace => {
                self.shared_variables.push(("RUNNEL_TRACE".into(), values.output_file()?.into()));
            }
            Meaning::Check => self.shared_variables.push(("RUNNEL_CHECK".into(), "on".into())),
            Meaning::NoPreload => self.settings.no_preload = true,
            Meaning::BindTo => {
                self.settings.binding = values.parse(values::binding)?;
                self.binding_given = true;
            }
            Meaning::MapBy => {
                let mapping = values.parse(values::mapping)?;
                self.spread.ranks_per_host = mapping.ranks.or(self.spread.ranks_per_host);
                self.spread.is_cyclic = mapping.is_by_host;
                self.processors_per_rank = mapping.processors_per_rank;
            }
            Meaning::Timeout => {
                self.settings.timeout = values.parse(values::timeout)?;
                self.timeout_given = true;
            }
            Meaning::Hosts => self
                .spread
                .add_hosts(spelling, hosts::from_list(&values.next()?.to_string_lossy())?),
            Meaning::HostFile => {
                self.spread.add_hosts(spelling, hosts::from_file(Path::new(&values.next()?))?)
            }
            Meaning::RankBy => {
                values.next()?;
                self.spread.untranslatable.get_or_insert(spelling.into());
            }
            Meaning::ForHydra(count) => {
                self.spread.passed_on.push(format!("-{name}").into());
                for _ in 0..count {
                    self.spread.passed_on.push(values.next()?);
                }
            }
            Meaning::Ignored(count) => (0..count).try_for_each(|_| values.next().map(drop))?,
        }
        match values.attached {
            Some(_) => Err(Failure::usage(format!("{spelling} takes no value"))),
            None => Ok(None),
        }
    }

    /// Applies the options that hold for every program, wherever they stood.
    fn finish(self) -> Result<Options> {
        let Self { mut applications, mut settings, mut spread, .. } = self;
        spread.allocation =
            env::var("SLURM_JOB_NUM_NODES").ok().and_then(|nodes| values::count(&nodes).ok());
        let default_ranks = if applications.len() == 1 { spread.default_ranks() } else { 1 };
        for application in &mut applications {
            if application.ranks == 0 {
                application.ranks = default_ranks;
            }
            application.directory = application.directory.take().or(self.shared_directory.clone());
            application.variables.splice(..0, self.shared_variables.iter().cloned());
        }
        if let Some(width) = self.processors_per_rank {
            let unit = settings.binding.map(|binding| binding.unit);
            let unit = if self.binding_given { unit } else { Some(Unit::Core) };
            if let Some(unit @ (Unit::Core | Unit::HardwareThread)) = unit {
                settings.binding = Some(Binding { unit, width });
            }
        }
        let default_timeout = env::var_os("MPIEXEC_TIMEOUT").filter(|value| !value.is_empty());
        if let Some(value) = default_timeout.filter(|_| !self.timeout_given) {
            settings.timeout = interpret("MPIEXEC_TIMEOUT", &value, values::timeout)?;
        }
        settings.slots = spread.slots();
        settings.remote = spread
            .remote(applications.iter().map(|application| u64::from(application.ranks)).sum())?;
        Ok(Options { applications, settings })
    }
}

/// The values of one option: the one attached with `=`, then the words that follow.
struct Values<'a> {
    spelling: &'a str,
    attached: Option<&'a OsStr>,
    rest: &'a mut dyn Iterator<Item = OsString>,
}

impl Values<'_> {
    fn next(&mut self) -> Result<OsString> {
        let value = self.attached.take().map(OsStr::to_owned).or_else(|| self.rest.next());
        value.ok_or_else(|| Failure::usage(format!("{} lacks a value", self.spelling)))
    }

    fn parse<T>(&mut self, parse: fn(&str) -> Result<T, Expected>) -> Result<T> {
        interpret(self.spelling, &self.next()?, parse)
    }

    /// Absolute, so that it means the same in the ranks' directory.
    fn output_file(&mut self) -> Result<PathBuf> {
        let name = self.next()?;
        // With the value left out, the next option would be taken for it.
        let is_name = name.to_str().is_some_and(|name| !name.starts_with('-'));
        path::absolute(&name).ok().filter(|_| is_name).ok_or_else(|| {
            let spelling = self.spelling;
            Failure::usage(format!("{spelling} is {name:?}, but must be a file's name in UTF-8"))
        })
    }

    /// `NAME VALUE` or `NAME=VALUE`.
    fn variable(&mut self) -> Result<Variable> {
        match self.assignment()? {
            (name, Some(value)) => Ok((name, value)),
            (name, None) => Ok((name, self.next()?)),
        }
    }

    /// `NAME=VALUE`, or a bare `NAME`, which ranks inherit in any case.
    fn export(&mut self) -> Result<Option<Variable>> {
        let (name, value) = self.assignment()?;
        Ok(value.map(|value| (name, value)))
    }

    fn assignment(&mut self) -> Result<(OsString, Option<OsString>)> {
        let word = self.next()?;
        let (name, value) = split_at_equals(&word);
        if name.is_empty() {
            let spelling = self.spelling;
            return Err(Failure::usage(format!(
                "{spelling} needs a variable's name, not {word:?}"
            )));
        }
        Ok((name.into(), value.map(OsStr::to_owned)))
    }
}

fn interpret<T>(source: &str, value: &OsStr, parse: fn(&str) -> Result<T, Expected>) -> Result<T> {
    parse(&value.to_string_lossy()).map_err(|expected| {
        Failure::usage(format!("{source} is {value:?}, but must be {expected}"))
    })
}

fn split_at_equals(word: &OsStr) -> (&OsStr, Option<&OsStr>) {
    let mut parts = word.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next())
}
