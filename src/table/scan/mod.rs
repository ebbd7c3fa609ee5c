//! Reading a table: planning splits, and reading them in order on any number of threads.

mod builder;
mod pool;
mod progress;
mod queue;
mod reader;
mod split;
mod split_reader;
#[cfg(feature = "async")]
mod stream;

pub use builder::{ScanBuilder, ScanPlan};
pub use progress::Progress;
pub use reader::Scan;
pub use split::Split;
pub(super) use split_reader::Work;
#[cfg(feature = "async")]
pub use stream::ScanStream;
