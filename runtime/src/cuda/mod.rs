//! The CUDA driver, which is used only once the process has loaded it or asks for a GPU stream.

mod allocation;
mod arrival;
mod context;
mod driver;
mod functions;
mod inventory;
mod lane;
mod ordering;
mod patience;
mod pinned;
mod shelf;
mod stream;
mod synchronous;

pub use allocation::{Allocation, Kind};
pub use arrival::may_be_loaded;
pub use context::{Context, Current};
/// Types and constants only. Its functions panic, and may open another library than the program's.
pub use cudarc::driver::sys;
pub use driver::Driver;
pub use lane::Lane;
pub use ordering::{Capture, CaptureId, GraphLifetime};
pub use pinned::Pinned;
pub use shelf::{Place, ShelfName, close_shelves};
pub use stream::{Rows, Stream};
