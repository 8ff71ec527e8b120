//! Finding out how a datatype was made.

use std::ffi::c_int;

use runnel::error;
use runnel::error::{Error, Result};

use crate::abi::{MPI_Aint, MPI_COMBINER_NAMED, MPI_Count, MPI_Datatype};
use crate::arguments::array::MutableArray;
use crate::arguments::datatype::TypeObject;
use crate::arguments::pointer::{Count, Out};
use crate::objects::datatype::{DatatypeUse, add_owner};

pub fn type_get_envelope<T: Count>(
    datatype: TypeObject,
    integers: Out<T>,
    addresses: Out<T>,
    large_counts: Option<Out<MPI_Count>>,
    datatypes: Out<T>,
    combiner: Out<c_int>,
) -> Result<()> {
    let contents = datatype.contents();
    match large_counts {
        Some(large_counts) => large_counts.set_count(Some(contents.large_counts.len())),
        None if contents.large_counts.is_empty() => {}
        None => return Err(needs_large_form(datatype.handle)),
    }
    integers.set_count(Some(contents.integers.len()));
    addresses.set_count(Some(contents.addresses.len()));
    datatypes.set_count(Some(contents.datatypes.len()));
    combiner.set(contents.combiner);
    Ok(())
}

/// As in MPICH, a derived datatype comes back under its old handle, to be freed once more.
pub fn type_get_contents(
    datatype: TypeObject,
    max_integers: usize,
    max_addresses: usize,
    max_large_counts: Option<usize>,
    max_datatypes: usize,
    integers: MutableArray<c_int>,
    addresses: MutableArray<MPI_Aint>,
    large_counts: Option<MutableArray<MPI_Count>>,
    datatypes: MutableArray<MPI_Datatype>,
) -> Result<()> {
    let (handle, contents) = (datatype.handle, datatype.contents());
    if contents.combiner == MPI_COMBINER_NAMED {
        return Err(error!(Datatype, "datatype is {handle}, which is named and has no contents"));
    }
    let handles: Vec<_> = contents.datatypes.iter().map(DatatypeUse::handle).collect();
    match max_large_counts.zip(large_counts) {
        Some((room, array)) => {
            require_room("max_large_counts", room, array, &contents.large_counts)?
        }
        None if contents.large_counts.is_empty() => {}
        None => return Err(needs_large_form(handle)),
    }
    require_room("max_integers", max_integers, integers, &contents.integers)?;
    require_room("max_addresses", max_addresses, addresses, &contents.addresses)?;
    require_room("max_datatypes", max_datatypes, datatypes, &handles)?;
    integers.write(&contents.integers)?;
    addresses.write(&contents.addresses)?;
    large_counts.map_or(Ok(()), |array| array.write(&contents.large_counts))?;
    datatypes.write(&handles)?;
    handles.into_iter().for_each(add_owner);
    Ok(())
}

fn require_room<T: Copy>(
    name: &str,
    room: usize,
    array: MutableArray<T>,
    values: &[T],
) -> Result<()> {
    let needed = values.len();
    if room < needed {
        return Err(error!(Argument, "{name} is {room}, but the datatype has {needed}"));
    }
    if needed > 0 && array.address().is_null() {
        return Err(error!(Argument, "{} is a null pointer", array.name()));
    }
    Ok(())
}

fn needs_large_form(handle: MPI_Datatype) -> Error {
    error!(
        Datatype,
        "datatype is {handle}, which has large counts and needs the _c form of this call"
    )
}
