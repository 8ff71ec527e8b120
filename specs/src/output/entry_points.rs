//! Every function that the C library exports.
//!
//! The code lives under the profiling name. `MPI_Send` is the same address as `PMPI_Send`, so it
//! costs no jump, and a profiler that defines its own `MPI_Send` still reaches the library. Stable
//! Rust has no aliases, and its linker exports only what Rust defines. So each plain name is defined
//! as a placeholder, and a linker script then moves it.

use super::comma_separated;
use super::observation::cold_arm;
use super::rust_type::rust_type;
use crate::table::{Argument, CType, Form, Function, Route, Table};

pub fn entry_points(table: &Table) -> String {
    let mut text = String::new();
    for (function, form) in every_form(table) {
        entry_point(&mut text, table, function, form);
    }
    text
}

pub fn linker_script(table: &Table) -> String {
    let alias = |(function, form): (&Function, Form)| {
        Some(format!("{} = {};\n", function.name_in(form), function.profiling_name_in(form)?))
    };
    every_form(table).filter_map(alias).collect()
}

fn every_form(table: &Table) -> impl Iterator<Item = (&Function, Form)> {
    table
        .functions()
        .flat_map(|function| function.forms().iter().map(move |&form| (function, form)))
}

fn entry_point(text: &mut String, table: &Table, function: &Function, form: Form) {
    let name = function.name_in(form);
    let profiling_name = function.profiling_name_in(form);
    if profiling_name.is_some() {
        emit!(text, "placeholder!({name});");
    }
    let symbol = profiling_name.as_ref().unwrap_or(&name);
    // Stable Rust cannot define a variadic function. Ignoring the extra arguments is sound wherever
    // named ones are passed as in any other call, as they are on Linux.
    let named = function.parameters(form).filter(|&(c_type, _)| c_type != CType::VARIADIC);
    let list = comma_separated(
        named.map(|(c_type, name)| format!("{name}: {}", rust_type(table, c_type))),
    );
    let returns = rust_type(table, function.returns.unwrap_or(CType::INT));
    let route = match function.route() {
        Route::Returned => "Route::Returned".to_owned(),
        Route::NoObject => "Route::no_object()".to_owned(),
        Route::Object { finder, parameter } => format!("unsafe {{ Route::{finder}({parameter}) }}"),
    };

    // Not inlined, or the cold arm's second entry would be a second copy.
    emit!(text, "#[unsafe(no_mangle)]\n#[inline(never)]");
    emit!(text, "unsafe extern \"C-unwind\" fn {symbol}({list}) -> {returns} {{");
    emit!(text, "    const CALL: &Call = &Call {{ name: {name:?} }};");
    if function.has_shortcut {
        // The rest is a function of its own, which the shortcut's failure jumps to.
        let names = Vec::from_iter(function.parameters(form).map(|(_, name)| name.to_owned()));
        let recalled =
            comma_separated((0..names.len()).map(|index| format!("recall(&kept.{index})")));
        emit!(text, "    let kept = ({},);", names.join(", "));
        emit!(
            text,
            "    if let Some(outcome) = take_shortcut(CALL, {}) {{",
            shortcut(function, form)
        );
        emit!(text, "        return run(CALL, move || {route}, move || Ok(outcome?));\n    }}");
        emit!(text, "    return unsafe {{ in_full({recalled}) }};\n");
        emit!(text, "    #[inline(never)]");
        emit!(text, "    unsafe extern \"C-unwind\" fn in_full({list}) -> {returns} {{");
    }
    if function.is_observed() {
        emit!(text, "{}", cold_arm(table, function, form, symbol, &route));
    }
    match (function.built, function.returns) {
        (false, None) => emit!(text, "    unsupported(CALL, {route})"),
        (false, Some(_)) => emit!(text, "    compile_error!(\"{name} cannot return an error\")"),
        (true, None) if function.tool => {
            emit!(text, "    run_tool(CALL, {})", body(function, form))
        }
        (true, None) => emit!(text, "    run(CALL, move || {route}, {})", body(function, form)),
        (true, Some(_)) => emit!(text, "    run_for_value(CALL, {})", body(function, form)),
    }
    emit!(text, "{}}}\n", if function.has_shortcut { "    }\n" } else { "" });
}

/// Like [`body`], with the conversions and the call of `c-abi/src/shortcut`.
fn shortcut(function: &Function, form: Form) -> String {
    let mut text = "#[inline(always)] move || unsafe {\n".to_owned();
    for index in function.conversion_order() {
        let argument = &function.arguments[index];
        let own = argument.parameters.iter().filter(|it| it.c_type(form).is_some());
        let inputs = own.map(|it| it.name.to_owned()).chain(needed(function, argument));
        let (conversion, inputs) = (argument.conversion, comma_separated(inputs));
        emit!(text, "        let argument_{index} = shortcut::arguments::{conversion}({inputs})?;");
    }
    emit!(text, "        shortcut::{}({})", function.body, body_inputs(function));
    text + "    }"
}

/// A closure that converts the arguments and makes the hand-written call.
fn body(function: &Function, form: Form) -> String {
    let mut text = "#[inline(always)] move || unsafe {\n".to_owned();
    if !function.anytime && !function.is_observed() {
        let part = if function.tool { "crate::tool" } else { "lifecycle" };
        emit!(text, "        {part}::require_running()?;");
    }
    for index in function.conversion_order() {
        let Argument { module, conversion, .. } = function.arguments[index];
        let inputs = conversion_inputs(function, &function.arguments[index], form);
        emit!(text, "        let argument_{index} = arguments::{module}::{conversion}({inputs})?;");
    }
    let inputs = body_inputs(function);
    emit!(text, "        Ok(calls::{}::{}({inputs})?)", function.module, function.body);
    text + "    }"
}

fn body_inputs(function: &Function) -> String {
    let call = function.takes_call.then(|| "CALL".to_owned());
    let converted = (0..function.arguments.len()).map(|index| format!("argument_{index}"));
    comma_separated(call.into_iter().chain(converted))
}

fn needed(function: &Function, argument: &Argument) -> impl Iterator<Item = String> {
    let indices = argument.needs.iter().filter_map(|need| function.position(need));
    indices.map(|index| format!("&argument_{index}"))
}

fn conversion_inputs(function: &Function, argument: &Argument, form: Form) -> String {
    let own = argument.parameters.iter().filter_map(|parameter| {
        let value = match parameter.c_type(form) {
            Some(CType::VARIADIC) => return None,
            Some(_) => parameter.name,
            None => "()",
        };
        Some(format!("Argument {{ name: {:?}, value: {value} }}", parameter.name))
    });
    comma_separated(own.chain(needed(function, argument)))
}
