//! The named constants, with the values that MPICH's Fortran bindings give them.

use std::collections::HashMap;

use runnel_specs::table::{CType, Constant, Definition, Result, Table};

/// How the names begin that only C has.
const OF_C_ALONE: [&str; 6] = ["MPICH", "MPIR_", "MPI_T_", "MPI_F_", "MPIX_ASYNC_", "QMPI_"];

pub struct Number {
    pub name: &'static str,
    pub value: i32,
    /// Its declaration, where it is not a handle.
    pub declared: &'static str,
}

pub struct HandleType {
    pub name: &'static str,
    pub constants: Vec<Number>,
}

pub struct Constants {
    pub numbers: Vec<Number>,
    pub handles: Vec<HandleType>,
}

impl Constants {
    pub fn of(table: &Table) -> Result<Self> {
        let (mut values, mut numbers, mut handles) = (Values::default(), Vec::new(), Vec::new());
        for topic in &table.topics {
            for definition in &topic.definitions {
                match definition {
                    Definition::Handle { name, constants, .. } => {
                        handles.push(HandleType { name, constants: values.read(constants)? });
                    }
                    Definition::Constants { c_type: CType::INT, constants }
                    | Definition::ErrorClasses(constants) => {
                        let read = values.read(constants)?.into_iter();
                        numbers.extend(read.map(|number| for_fortran(number, topic.title)));
                    }
                    Definition::Constants { c_type: CType("MPI_Offset"), constants } => {
                        let declared = "integer(MPI_OFFSET_KIND)";
                        let read = values.read(constants)?.into_iter();
                        numbers.extend(read.map(|number| Number { declared, ..number }));
                    }
                    _ => {}
                }
            }
        }
        // First, since declarations of the others use the kinds.
        let own = [
            ("MPI_INTEGER_KIND", 4),
            ("MPI_ADDRESS_KIND", 8),
            ("MPI_OFFSET_KIND", 8),
            ("MPI_COUNT_KIND", 8),
            ("MPI_STATUS_SIZE", values.get("MPI_F_STATUS_SIZE")?),
            ("MPI_SOURCE", values.get("MPI_F_SOURCE")? + 1),
            ("MPI_TAG", values.get("MPI_F_TAG")? + 1),
            ("MPI_ERROR", values.get("MPI_F_ERROR")? + 1),
        ];
        numbers.splice(0..0, own.map(|(name, value)| Number { name, value, declared: "integer" }));
        Ok(Self { numbers, handles })
    }

    pub fn handle_constants(&self) -> impl Iterator<Item = &Number> {
        self.handles.iter().flat_map(|handle| &handle.constants)
    }
}

fn for_fortran(number: Number, topic: &str) -> Number {
    let change = match topic {
        // No room is needed for a null character.
        "Lengths of strings" => -1,
        // The library knows a predefined key by both numbers.
        "Caching" if number.name != "MPI_KEYVAL_INVALID" => 1,
        _ => 0,
    };
    Number { value: number.value + change, ..number }
}

/// In C, of the constants read so far.
#[derive(Default)]
struct Values(HashMap<&'static str, i32>);

impl Values {
    fn get(&self, name: &str) -> Result<i32> {
        self.0.get(name).copied().ok_or(format!("{name} is not defined"))
    }

    fn read(&mut self, constants: &[Constant]) -> Result<Vec<Number>> {
        let mut numbers = Vec::new();
        for constant @ &Constant { name, value: text, .. } in constants {
            let value = match text.strip_prefix("0x") {
                _ if constant.is_alias() => Ok(self.get(text)?),
                Some(digits) => u32::from_str_radix(digits, 16).map(u32::cast_signed),
                None => text.parse(),
            };
            let value = value.map_err(|cause| format!("{name}: {cause}"))?;
            self.0.insert(name, value);
            if !OF_C_ALONE.iter().any(|start| name.starts_with(start)) {
                numbers.push(Number { name, value, declared: "integer" });
            }
        }
        Ok(numbers)
    }
}
