//! What a C parameter is in Fortran. Its type decides, unless its meaning does.

use runnel_specs::table::{Argument, CType, Form, Result};

/// A dummy argument, or a C parameter that has none.
pub struct Dummy {
    pub name: &'static str,
    pub c_type: CType,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Integer,
    Logical,
    Address,
    Offset,
    Count,
    Handle(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// C is given zero.
    Absent,
    Value(Scalar),
    Variable(Scalar),
    Array(Scalar),
    /// An `INTEGER` result that is address-sized in C.
    NarrowAddress,
    NarrowAddresses,
    Triplets,
    Weights,
    ErrorCodes,
    /// Counts from 1.
    Index,
    Indices,
    Status,
    Statuses,
    /// A status in the same form in every binding.
    StatusAsIntegers,
    StatusAsType,
    Choice(Usage),
    /// An address that the call allocates.
    BasePointer,
    DetachedBuffer,
    Text,
    /// Text whose leading blanks count.
    Name,
    TextOut,
    /// Of a `TextOut`, and in C one more.
    TextLength,
    Commands,
    Arguments,
    ArgumentLists,
    Callback,
    ExtraState(Scalar),
    /// The state of a generalized request. As in MPICH, its callbacks get the variable itself.
    SharedState,
    AttributeIn(Scalar),
    AttributeOut(Scalar),
}

/// What a call does with a buffer, which decides what becomes of an array section with gaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// The next two parameters are its count and its datatype.
    Elements,
    /// It moves data that is described in some other way.
    Bytes,
    /// It keeps the memory.
    Memory,
    /// It needs only the first element.
    Location,
}

impl Dummy {
    /// `address` is the type of an address-sized integer in this procedure.
    pub fn all_of(argument: &Argument, form: Form, address: Scalar) -> Result<Vec<Self>> {
        let parameters = argument.parameters.iter();
        let typed = Vec::from_iter(parameters.filter_map(|it| Some((it.name, it.c_type(form)?))));
        let mut dummies = Vec::new();
        for (place, &(name, c_type)) in typed.iter().enumerate() {
            if c_type != CType::VARIADIC {
                let is_described = matches!(
                    typed[place + 1..],
                    [(_, CType("int" | "MPI_Count")), (_, CType("MPI_Datatype")), ..]
                );
                let role = by_meaning(argument, name, c_type, address)
                    .or_else(|| by_type(argument, c_type, address, is_described))
                    .ok_or(format!("{name}, a {}, has no form in Fortran", c_type.0))?;
                // MPICH's header shuns the name of a function in the C library.
                let name = if name == "indx" { "index" } else { name };
                dummies.push(Self { name, c_type, role });
            }
        }
        Ok(dummies)
    }

    pub fn is_read_only(&self) -> bool {
        match self.role {
            Role::Value(_) | Role::ExtraState(_) | Role::AttributeIn(_) => true,
            Role::Commands | Role::Arguments | Role::ArgumentLists => true,
            // What the call keeps may be written later, through the address.
            Role::Choice(Usage::Location) | Role::SharedState => false,
            _ => self.c_type.is_const(),
        }
    }

    /// Whether the compiler passes its length after all the arguments.
    pub fn is_text(&self) -> bool {
        use Role::{ArgumentLists, Arguments, Commands, Name, Text, TextOut};
        matches!(self.role, Text | Name | TextOut | Commands | Arguments | ArgumentLists)
    }
}

fn by_meaning(argument: &Argument, name: &str, c_type: CType, address: Scalar) -> Option<Role> {
    use Scalar::Logical;
    let is_pointer = c_type.indirections() > 0;
    Some(match (argument.name, name) {
        ("main_arguments" | "command_line", _) => Role::Absent,
        ("flag", _) => Role::Value(Logical),
        ("flag_out" | "logicals", _) if is_pointer => Role::Variable(Logical),
        (_, "periods" | "remain_dims") => Role::Array(Logical),
        ("int_out", "indx") => Role::Index,
        ("indices_out" | "queried_indices_out", _) => Role::Indices,
        ("rank_triplets", "ranges") => Role::Triplets,
        (_, "weights" | "sourceweights" | "destweights") => Role::Weights,
        (_, "array_of_errcodes") => Role::ErrorCodes,
        (_, "array_of_statuses") => Role::Statuses,
        (_, "f_status") => Role::StatusAsIntegers,
        (_, "f08_status") => Role::StatusAsType,
        ("pointer", "extra_state") => Role::ExtraState(address),
        ("pointer", "attribute_val") => Role::AttributeIn(address),
        ("pointer_out", "attribute_val") => Role::AttributeOut(address),
        ("pointer_out", "buffer_addr") => Role::DetachedBuffer,
        ("pointer_out", _) => Role::BasePointer,
        ("pointer", "base") => Role::Choice(Usage::Memory),
        ("pointer" | "const_pointer", _) => Role::Choice(Usage::Location),
        ("sized_string_out", _) if c_type.base() == "int" => Role::TextLength,
        ("string", "comm_name" | "type_name" | "win_name" | "string") => Role::Name,
        ("programs", "array_of_commands") => Role::Commands,
        ("programs", "array_of_argv") => Role::ArgumentLists,
        ("program", "argv") => Role::Arguments,
        _ => return None,
    })
}

fn by_type(
    argument: &Argument,
    c_type: CType,
    address: Scalar,
    is_described: bool,
) -> Option<Role> {
    let scalar = match c_type.base() {
        "void" => return Some(Role::Choice(usage(argument, is_described))),
        "char" if c_type.is_const() => return Some(Role::Text),
        "char" => return Some(Role::TextOut),
        "MPI_Status" => return Some(Role::Status),
        name if name.contains("_function") => return Some(Role::Callback),
        "int" => Scalar::Integer,
        "MPI_Aint" => address,
        "MPI_Offset" => Scalar::Offset,
        "MPI_Count" => Scalar::Count,
        name if name.starts_with("MPI") => Scalar::Handle(name),
        _ => return None,
    };
    let is_narrowed = c_type.base() == "MPI_Aint" && address != Scalar::Address;
    Some(match (c_type.indirections(), c_type.0.ends_with("[]"), is_narrowed) {
        (0, ..) => Role::Value(scalar),
        (1, false, false) => Role::Variable(scalar),
        (1, false, true) => Role::NarrowAddress,
        (1, true, false) => Role::Array(scalar),
        (1, true, true) => Role::NarrowAddresses,
        _ => return None,
    })
}

fn usage(argument: &Argument, is_described: bool) -> Usage {
    match (argument.module, argument.name) {
        (_, "fetch_operands" | "swap_operands") => Usage::Location,
        (_, "attached_buffer" | "partitioned_send_buffer" | "partitioned_receive_buffer") => {
            Usage::Memory
        }
        // Their counts are of one block among many, or of two buffers.
        ("collective" | "operation", _) => Usage::Bytes,
        _ if is_described => Usage::Elements,
        _ => Usage::Bytes,
    }
}
