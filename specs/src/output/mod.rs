//! What is generated from the table. Each function returns the text of one file.

/// Appends a formatted line to a `String`.
#[macro_export]
macro_rules! emit {
    ($text:expr, $($format:tt)+) => {{
        $text.push_str(&format!($($format)+));
        $text.push('\n');
    }};
}

mod coverage;
mod entry_points;
mod header;
mod observation;
mod rust_definitions;
mod rust_type;

pub use coverage::coverage;
pub use entry_points::{entry_points, linker_script};
pub use header::header;
pub use observation::given;
pub use rust_definitions::rust_definitions;

fn comma_separated(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
