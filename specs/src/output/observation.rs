//! What lets observers see a call: the cold arm of an entry point, and its parameters by meaning.

use std::collections::BTreeMap;

use super::comma_separated;
use super::rust_type::rust_type;
use crate::table::{Argument, Form, Function, Table};

/// The statements that begin the entry point `symbol`, in place of the test that MPI is running.
pub fn cold_arm(
    table: &Table,
    function: &Function,
    form: Form,
    symbol: &str,
    route: &str,
) -> String {
    let (types, names): (Vec<_>, Vec<_>) = function.parameters(form).unzip();
    let types: String = types.iter().map(|&c_type| rust_type(table, c_type) + ",").collect();
    let list: String = names.iter().map(|name| format!("{name},")).collect();
    let places = function.arguments.iter().filter(is_visible).flat_map(|argument| {
        argument.parameters.iter().filter_map(|parameter| {
            let index = names.iter().position(|&name| name == parameter.name)?;
            Some(format!("(Meaning::{}, offset_of!(Values, {index}) as u8)", argument.name))
        })
    });
    let (chapter, is_large, places) =
        (function.module, form == Form::Large, comma_separated(places));
    let may_communicate = function.takes_call;
    format!(
        "    type Values = ({types});
    const ENTRY: &Entry = &Entry {{
        call: CALL,
        chapter: {chapter:?},
        may_communicate: {may_communicate},
        is_large: {is_large},
        places: &[{places}],
        reenter: |values| unsafe {{ let ({list}) = *values.cast::<Values>(); {symbol}({list}) }},
    }};
    let ({list}) = if lifecycle::is_running_unobserved() {{ ({list}) }} else {{
        cold_path();
        let mut values: Values = ({list});
        let verdict = unsafe {{ intercept(ENTRY, (&raw mut values).cast()) }};
        let ({list}) = values;
        match verdict {{
            Verdict::Proceed => ({list}),
            Verdict::Return(code) => return code,
            Verdict::Refuse(error) => return refuse(CALL, error, {route}),
        }}
    }};"
    )
}

/// The enumeration of the meanings, and a method of `Given` for each.
pub fn given(table: &Table) -> String {
    let observed = table.functions().filter(|function| function.is_observed());
    let meanings: BTreeMap<_, _> = observed
        .flat_map(|function| &function.arguments)
        .filter(is_visible)
        .map(|argument| (argument.name, argument))
        .collect();
    let mut text = String::new();
    let names = comma_separated(meanings.keys().map(|&name| name.to_owned()));
    emit!(text, "#[derive(Clone, Copy, PartialEq, Eq)]\npub enum Meaning {{ {names} }}\n");
    emit!(text, "impl Given<'_> {{");
    for meaning in meanings.values() {
        method(&mut text, table, meaning);
    }
    text + "}\n"
}

fn method(text: &mut String, table: &Table, meaning: &Argument) {
    let (mut types, mut values) = (Vec::new(), Vec::new());
    for (index, parameter) in meaning.parameters.iter().enumerate() {
        let [plain, large] = [Form::Plain, Form::Large]
            .map(|form| rust_type(table, parameter.c_type(form).expect("it is visible")));
        let (rust, read) = if parameter.differs_by_form() {
            (format!("ByForm<{plain}, {large}>"), "read_by_form")
        } else {
            (plain, "read")
        };
        types.push(format!("Argument<{rust}>"));
        values.push(format!("self.{read}(first + {index})"));
    }
    let (name, types, values) = (meaning.name, comma_separated(types), comma_separated(values));
    emit!(text, "    pub fn {name}(&self) -> Option<({types})> {{");
    emit!(text, "        self.find(Meaning::{name}).map(|first| unsafe {{ ({values}) }})");
    emit!(text, "    }}");
}

/// Whether all forms of a call have all of its parameters.
fn is_visible(argument: &&Argument) -> bool {
    argument.parameters.iter().all(|parameter| parameter.c_type(Form::Plain).is_some())
}
