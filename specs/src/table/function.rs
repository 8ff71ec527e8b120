//! `functions/`: the functions, each a list of meanings.

use super::meaning::{Meanings, Parameter};
use super::syntax::{self, Row, Section, first_word};
use super::{Abi, CType, Meaning, Result};

pub struct Chapter {
    pub title: &'static str,
    pub functions: Vec<Function>,
    /// Sentences for the coverage page.
    pub notes: Vec<&'static str>,
}

pub struct Function {
    pub name: &'static str,
    pub built: bool,
    pub arguments: Vec<Argument>,
    /// What it returns, unless that is an error code.
    pub returns: Option<CType>,
    /// The module and function, under `calls`, that are written by hand.
    pub module: &'static str,
    pub body: String,
    /// Whether the body is told the name of the call.
    pub takes_call: bool,
    /// Whether it may be called before `MPI_Init` and after `MPI_Finalize`.
    pub anytime: bool,
    /// Whether it is of the tool interface, which has its own initialization and return codes.
    pub tool: bool,
    /// Whether the header declares it.
    pub declared: bool,
    /// Whether the body's namesake under `shortcut` is tried first.
    pub has_shortcut: bool,
    returns_errors: bool,
}

/// A meaning whose parameters carry the names that one function gives them.
pub type Argument = Meaning;

/// A function exists in its plain form, and perhaps in a `_c` form with large counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Large,
}

/// Where the errors of a function go.
#[derive(Debug, PartialEq, Eq)]
pub enum Route {
    /// Straight back to the caller.
    Returned,
    /// To the handler for errors that belong to no object.
    NoObject,
    /// To the handler that the function `finder` finds from `parameter`.
    Object { finder: &'static str, parameter: &'static str },
}

impl Function {
    pub fn forms(&self) -> &'static [Form] {
        if self.all_parameters().any(Parameter::differs_by_form) {
            &[Form::Plain, Form::Large]
        } else {
            &[Form::Plain]
        }
    }

    /// Whether observers are told of its calls.
    pub fn is_observed(&self) -> bool {
        self.built && !self.anytime && !self.tool && self.returns.is_none()
    }

    pub fn name_in(&self, form: Form) -> String {
        match form {
            Form::Plain => self.name.to_owned(),
            Form::Large => format!("{}_c", self.name),
        }
    }

    /// The name in the profiling interface, which only the standard's prefixes have.
    pub fn profiling_name_in(&self, form: Form) -> Option<String> {
        let public = self.name.starts_with("MPI_") || self.name.starts_with("MPIX_");
        public.then(|| format!("P{}", self.name_in(form)))
    }

    /// Types and names, as in the C prototype.
    pub fn parameters(&self, form: Form) -> impl Iterator<Item = (CType, &'static str)> {
        self.all_parameters()
            .filter_map(move |parameter| Some((parameter.c_type(form)?, parameter.name)))
    }

    pub fn route(&self) -> Route {
        if self.returns_errors {
            return Route::Returned;
        }
        let object = |argument: &Argument| {
            let finder = argument.errors_to?;
            Some(Route::Object { finder, parameter: argument.parameters[0].name })
        };
        self.arguments.iter().find_map(object).unwrap_or(Route::NoObject)
    }

    /// The index of the first argument that has `meaning`.
    pub fn position(&self, meaning: &str) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.name == meaning)
    }

    /// Indices of the arguments, each after those that it needs. The object that receives errors
    /// comes first, so that a call on a bad communicator is reported as that, whatever else is bad.
    pub fn conversion_order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let first = self.arguments.iter().position(|argument| argument.errors_to.is_some());
        for index in first.into_iter().chain(0..self.arguments.len()) {
            self.append_after_needs(index, &mut order);
        }
        order
    }

    fn append_after_needs(&self, index: usize, order: &mut Vec<usize>) {
        if !order.contains(&index) {
            for needed in self.arguments[index].needs.iter().filter_map(|need| self.position(need))
            {
                self.append_after_needs(needed, order);
            }
            order.push(index);
        }
    }

    fn all_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.arguments.iter().flat_map(|argument| &argument.parameters)
    }

    fn apply(&mut self, option: &'static str) -> Result<()> {
        match first_word(option) {
            ("anytime", "") => self.anytime = true,
            ("tool", "") => self.tool = true,
            ("call", "") => self.takes_call = true,
            ("shortcut", "") => self.has_shortcut = true,
            ("undeclared", "") => self.declared = false,
            ("errors", "return") => self.returns_errors = true,
            ("returns", c_type) => self.returns = Some(CType(c_type)),
            ("as", body) => self.body = body.to_owned(),
            _ => return Err(format!("`{option}` is no option of a function")),
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        for argument in &self.arguments {
            if let Some(need) = argument.needs.iter().find(|need| self.position(need).is_none()) {
                return Err(format!("{} needs {need}, which {} lacks", argument.name, self.name));
            }
        }
        let mut names = std::collections::HashSet::new();
        match self.all_parameters().find(|parameter| !names.insert(parameter.name)) {
            Some(repeated) => Err(format!("two parameters are named {}", repeated.name)),
            None => Ok(()),
        }
    }
}

pub fn parse(file: &'static str, abi: Abi, meanings: &Meanings) -> Result<Vec<Chapter>> {
    let chapter = |section: Section| {
        let note = |row: &Row| row.text.strip_prefix("note ").map(str::trim_start);
        let notes = section.rows.iter().filter_map(note).collect();
        let rows = section.rows.iter().filter(|row| note(row).is_none());
        let functions = rows.map(|row| row.read(|row| function(&section, row, meanings)));
        Ok(Chapter {
            title: section.heading.text,
            functions: functions.collect::<Result<_>>()?,
            notes,
        })
    };
    syntax::sections(file, abi)?.into_iter().map(chapter).collect()
}

fn function(section: &Section, row: &Row, meanings: &Meanings) -> Result<Function> {
    let (state, rest) = first_word(row.text);
    let (name, list) = first_word(rest);
    let (_prefix, unprefixed) = name.split_once('_').ok_or(format!("`{name}` has no prefix"))?;
    let mut function = Function {
        name,
        built: match state {
            "built" => true,
            "todo" => false,
            _ => return Err(format!("a row starts with `built` or `todo`, not `{state}`")),
        },
        arguments: arguments(list, meanings)?,
        returns: None,
        module: section.name,
        body: unprefixed.to_lowercase(),
        takes_call: false,
        anytime: false,
        tool: false,
        declared: true,
        has_shortcut: false,
        returns_errors: false,
    };
    for option in section.heading.options.iter().chain(&row.options) {
        function.apply(option)?;
    }
    function.check()?;
    Ok(function)
}

/// Reads `meaning meaning(name name) meaning`.
fn arguments(mut list: &'static str, meanings: &Meanings) -> Result<Vec<Argument>> {
    let mut arguments = Vec::new();
    while !list.is_empty() {
        let (name, mut rest) = list.split_at(list.find([' ', '(']).unwrap_or(list.len()));
        let mut argument = meanings.get(name).ok_or(format!("`{name}` is no meaning"))?.clone();
        if let Some(opened) = rest.strip_prefix('(') {
            let names;
            (names, rest) = opened.split_once(')').ok_or("a parenthesis is not closed")?;
            rename(&mut argument, names)?;
        }
        arguments.push(argument);
        list = rest.trim_start();
    }
    Ok(arguments)
}

fn rename(argument: &mut Argument, names: &'static str) -> Result<()> {
    let count = argument.parameters.len();
    if names.split_whitespace().count() != count {
        return Err(format!("{} takes {count} names, not `{names}`", argument.name));
    }
    for (parameter, name) in argument.parameters.iter_mut().zip(names.split_whitespace()) {
        parameter.name = name;
    }
    Ok(())
}
