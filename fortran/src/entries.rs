//! The C functions that Fortran calls. Each converts its arguments with the help of
//! `glue/binding.h`, and calls the library as a C program would, so that C's profilers see it.

use runnel_specs::table::{Form, Route};

use crate::dummy::{Dummy, Role, Scalar, Usage};
use crate::procedure::{Binding, Prefix, Procedure, Term};

const FILE: Scalar = Scalar::Handle("MPI_File");

pub fn all(procedures: &[Procedure], prefix: Prefix) -> String {
    let mut text = "#include \"binding.h\"\n".to_owned();
    for procedure in procedures {
        if procedure.is_in(Binding::Include) {
            text += &Entry::new(procedure, Binding::Include).text(prefix);
        }
        if !procedure.has_one_entry() {
            text += &Entry::new(procedure, Binding::Typed).text(prefix);
        }
    }
    text
}

struct Entry<'a> {
    procedure: &'a Procedure<'a>,
    binding: Binding,
    before: Vec<String>,
    arguments: Vec<String>,
    after: Vec<String>,
}

impl<'a> Entry<'a> {
    fn new(procedure: &'a Procedure, binding: Binding) -> Self {
        let (before, arguments, after) = Default::default();
        let mut entry = Self { procedure, binding, before, arguments, after };
        let mut rest = &procedure.dummies[..];
        while let [dummy, following @ ..] = rest {
            rest = following;
            match (dummy.role, following) {
                (Role::Choice(Usage::Elements), [count, datatype, following @ ..])
                    if binding == Binding::Typed =>
                {
                    entry.pass_elements(dummy, count, datatype);
                    rest = following;
                }
                _ => {
                    let argument = entry.convert(dummy);
                    entry.arguments.push(argument);
                }
            }
        }
        entry.watch_requests();
        entry
    }

    fn pass_elements(&mut self, buffer: &Dummy, count: &Dummy, datatype: &Dummy) {
        let (name, access) = (buffer.name, access(buffer));
        self.before.push(format!(
            "Elements {name}_c = lend_elements(&call, {name}, {access}, *{}, *{});",
            count.name, datatype.name
        ));
        self.arguments.extend(["base", "count", "datatype"].map(|part| format!("{name}_c.{part}")));
    }

    /// Returns what C is given.
    fn convert(&mut self, dummy: &Dummy) -> String {
        let (name, c_type) = (dummy.name, dummy.c_type.0);
        let text = format!("&call, {name}, {name}_length");
        let at_root = |words: String| format!("is_root(*root, *comm) ? {words} : NULL");
        let (declared, first, last) = match dummy.role {
            Role::Absent => return "0".into(),
            Role::Value(FILE) => return format!("PMPI_File_f2c(*{name})"),
            Role::Value(_) => return format!("*{name}"),
            Role::Variable(FILE) => {
                let last = format!("*{name} = PMPI_File_c2f({name}_c);");
                ("MPI_File", format!("PMPI_File_f2c(*{name})"), last)
            }
            Role::Variable(_) | Role::Array(_) | Role::BasePointer => return name.into(),
            Role::Triplets | Role::StatusAsIntegers | Role::StatusAsType => return name.into(),
            Role::NarrowAddress => ("MPI_Aint", "0".into(), format!("*{name} = {name}_c;")),
            Role::NarrowAddresses => {
                return self.prepare("MPI_Aint *", name, format!("widened(&call, {name}, *count)"));
            }
            Role::Weights => return format!("c_weights({name})"),
            Role::ErrorCodes => return format!("c_error_codes({name})"),
            Role::Status | Role::Statuses => return format!("c_status({name})"),
            Role::Index => {
                ("int", "MPI_UNDEFINED".into(), format!("*{name} = from_one({name}_c);"))
            }
            Role::Indices => {
                self.after.push(format!("count_from_one(code, outcount, {name});"));
                return name.into();
            }
            Role::Choice(usage) => return self.pass_buffer(dummy, usage),
            // Only `mpi_f08` is told the address.
            Role::DetachedBuffer if self.binding == Binding::Include => {
                ("void *", "NULL".into(), format!("(void){name};"))
            }
            Role::DetachedBuffer => {
                ("void *", "NULL".into(), format!("*(void **){name} = fortran_address({name}_c);"))
            }
            Role::Text => return self.prepare("char *", name, format!("stripped({text})")),
            Role::Name => return self.prepare("char *", name, format!("trimmed({text})")),
            Role::TextOut => {
                self.before.push(format!("TextRoom {name}_c;"));
                self.after.push(format!("pad(&{name}_c, {name}, {name}_length);"));
                return format!("unwritten(&{name}_c)");
            }
            Role::TextLength => {
                let last = format!("*{name} = without_null({name}_c);");
                ("int", format!("with_null(*{name})"), last)
            }
            Role::Commands => {
                return self.prepare("char **", name, at_root(format!("commands({text}, *count)")));
            }
            Role::Arguments => {
                return self.prepare("char **", name, at_root(format!("arguments({text})")));
            }
            Role::ArgumentLists => {
                let lists = at_root(format!("argument_lists({text}, *count)"));
                return self.prepare("char ***", name, lists);
            }
            Role::Callback if self.has_closure() => return self.trampoline(dummy),
            // C calls it in the same way, or is told that it is Fortran's.
            Role::Callback => return format!("({c_type}){name}"),
            Role::ExtraState(scalar) => return self.pass_state(name, scalar),
            Role::SharedState => {
                self.after
                    .push("if (code == MPI_SUCCESS) MPII_Grequest_set_lang_f77(*request);".into());
                return name.into();
            }
            Role::AttributeIn(_) => return format!("(void *)(MPI_Aint)*{name}"),
            Role::AttributeOut(_) => {
                let last = format!("if (code == MPI_SUCCESS && *flag) *{name} = {name}_c;");
                ("MPI_Aint", "0".into(), last)
            }
        };
        self.after.push(last);
        format!("&{}", self.prepare(declared, name, first))
    }

    /// Gives the converted dummy a variable, so that a refusal is known before the call.
    fn prepare(&mut self, declared: &str, name: &str, value: String) -> String {
        self.before.push(format!("{declared} {name}_c = {value};"));
        format!("{name}_c")
    }

    fn pass_buffer(&mut self, dummy: &Dummy, usage: Usage) -> String {
        let name = dummy.name;
        let lent = match usage {
            _ if self.binding == Binding::Include => return format!("c_address({name})"),
            Usage::Location => return format!("c_address({name}->base)"),
            Usage::Memory => format!("lend_memory(&call, {name})"),
            Usage::Bytes | Usage::Elements => {
                format!("lend_bytes(&call, {name}, {})", access(dummy))
            }
        };
        self.prepare("void *", name, lent)
    }

    /// A data representation's callbacks are reached through `glue/representations.c`.
    fn has_closure(&self) -> bool {
        self.procedure.function.position("extent_fn").is_some()
    }

    fn trampoline(&self, dummy: &Dummy) -> String {
        let name = dummy.name;
        match self.procedure.form {
            _ if !name.ends_with("conversion_fn") => format!("call_{name}"),
            Form::Plain => format!("converts({name}) ? call_{name} : NULL"),
            Form::Large => format!("converts({name}) ? call_{name}_c : NULL"),
        }
    }

    fn pass_state(&mut self, name: &str, scalar: Scalar) -> String {
        let named = |role| self.procedure.dummies.iter().filter(move |it| it.role == role);
        if self.has_closure() {
            let callbacks = Vec::from_iter(named(Role::Callback).map(|it| it.name)).join(", ");
            self.after.push(format!("if (code != MPI_SUCCESS) free({name}_c);"));
            return self.prepare("void *", name, format!("closure(&call, *{name}, {callbacks})"));
        }
        let key = named(Role::Variable(Scalar::Integer)).next().expect("the call makes a key").name;
        let convention = convention(scalar);
        self.after.push(format!("if (code == MPI_SUCCESS) adopt_key(*{key}, {convention});"));
        format!("(void *)(MPI_Aint)*{name}")
    }

    /// A request may have a copy of a section, to be filled at a start and stored at completion.
    fn watch_requests(&mut self) {
        let function = self.procedure.function;
        let purpose = match function.body.as_str() {
            "start" | "startall" => "TO_START",
            "request_free" => "TO_FREE",
            _ => "TO_COMPLETE",
        };
        for argument in function.arguments.iter().filter(|_| function.module == "request") {
            let (count, requests) = match (argument.name, &argument.parameters[..]) {
                ("request" | "request_in_out", [request]) => ("1".to_owned(), request.name),
                ("requests" | "requests_in_out", [count, requests]) => {
                    (format!("*{}", count.name), requests.name)
                }
                _ => continue,
            };
            self.before.push(format!("watch(&call, {count}, {requests}, {purpose});"));
        }
    }

    fn text(&self, prefix: Prefix) -> String {
        let (procedure, function) = (self.procedure, self.procedure.function);
        let returns = function.returns.map_or("void", |returns| returns.0);
        let symbol = procedure.symbol(self.binding, prefix);
        let mut text = format!("\n{returns} {symbol}({}) {{\n", self.parameters());
        let call = self.call(prefix);
        if !procedure.has_ierror() {
            let verb = if function.returns.is_some() { "return " } else { "" };
            return format!("{text}    {verb}{call};\n}}\n");
        }

        let mut lines = self.before.clone();
        if lines.iter().any(|line| line.contains("&call")) {
            lines.insert(0, self.call_record());
            let request = function.position("request_out").map_or("NULL", |_| "request");
            lines.push(format!("int code = call.refusal ? {} : {call};", self.refusal()));
            lines.push(format!("conclude(&call, code, {request});"));
        } else {
            lines.push(format!("int code = {call};"));
        }
        for line in lines.iter().chain(&self.after) {
            emit!(text, "    {line}");
        }
        text + "    if (ierror) *ierror = code;\n}\n"
    }

    fn parameters(&self) -> String {
        let dummies = || self.procedure.present_dummies();
        let mut list = Vec::from_iter(
            dummies().map(|dummy| format!("{} *{}", pointee(dummy, self.binding), dummy.name)),
        );
        list.extend(self.procedure.has_ierror().then(|| "int *ierror".to_owned()));
        let texts = dummies().filter(|dummy| dummy.is_text());
        list.extend(texts.map(|dummy| format!("size_t {}_length", dummy.name)));
        if list.is_empty() { "void".to_owned() } else { list.join(", ") }
    }

    fn call(&self, prefix: Prefix) -> String {
        let (function, arguments) = (self.procedure.function, self.arguments.join(", "));
        let attribute = self.procedure.dummies.iter().find_map(|dummy| match dummy.role {
            Role::AttributeIn(scalar) | Role::AttributeOut(scalar) => Some(convention(scalar)),
            _ => None,
        });
        let Some(convention) = attribute else {
            return format!(
                "{}({arguments})",
                prefix.before(&function.name_in(self.procedure.form))
            );
        };
        // The library has to know the language that a value came from.
        let owner = match function.arguments[0].name {
            "caching_type" => "Type",
            "caching_win" => "Win",
            _ => "Comm",
        };
        format!("MPII_{owner}_{}({arguments}, {convention})", function.body)
    }

    fn call_record(&self) -> String {
        let term = match self.procedure.term() {
            Term::UntilReturn => "UNTIL_RETURN",
            Term::UntilCompletion => "UNTIL_COMPLETION",
            Term::UntilFreed => "UNTIL_FREED",
            Term::Untold => "UNTOLD",
        };
        let function = self.procedure.function;
        let comm = match function.route() {
            // Packing is never enqueued, whatever the communicator.
            Route::Object { finder: "comm", parameter } if function.module != "datatype" => {
                format!("*{parameter}")
            }
            _ => "MPI_COMM_NULL".to_owned(),
        };
        format!("Call call = {{.name = {:?}, .term = {term}, .comm = {comm}}};", function.name)
    }

    fn refusal(&self) -> String {
        match self.procedure.function.route() {
            Route::Object { finder: finder @ ("comm" | "file" | "win"), parameter } => {
                format!("refuse_on_{finder}(&call, *{parameter})")
            }
            _ => "refuse(&call)".to_owned(),
        }
    }
}

fn access(buffer: &Dummy) -> &'static str {
    if buffer.c_type.is_const() { "READ" } else { "WRITTEN" }
}

fn convention(attribute: Scalar) -> &'static str {
    if attribute == Scalar::Address { "AS_ADDRESS" } else { "AS_INTEGER" }
}

/// Fortran passes everything by address.
fn pointee(dummy: &Dummy, binding: Binding) -> &'static str {
    match dummy.role {
        Role::Value(scalar)
        | Role::Variable(scalar)
        | Role::Array(scalar)
        | Role::ExtraState(scalar)
        | Role::AttributeIn(scalar)
        | Role::AttributeOut(scalar) => match scalar {
            Scalar::Integer | Scalar::Logical | Scalar::Handle(_) => "int",
            Scalar::Address => "MPI_Aint",
            Scalar::Offset => "MPI_Offset",
            Scalar::Count => "MPI_Count",
        },
        Role::Choice(_) if binding == Binding::Typed => "const Descriptor",
        Role::Choice(_) | Role::BasePointer | Role::DetachedBuffer | Role::Triplets => "void",
        Role::SharedState => "MPI_Aint",
        Role::StatusAsType => "MPI_F08_status",
        Role::Callback => "Subroutine",
        _ if dummy.is_text() => "char",
        _ => "int",
    }
}
