//! Whole tables: folders, partitions, parallel scans and committed writes.

mod check;
mod escape;
mod filter;
mod handle;
mod journal;
mod listing;
mod memory;
mod parallel;
mod partition;
mod scan;
#[cfg(feature = "avro")]
pub(crate) mod schema_url;
pub mod storage;
mod wire;
mod write;

pub(crate) use escape::unescape;
pub(crate) use handle::refuse_foreign;
pub(crate) use listing::is_hidden;
pub(crate) use write::unique_number;

pub use check::{CheckReport, Example, FaultSummary, NullWord};
pub use filter::PartitionFilter;
pub use handle::Table;
#[cfg(feature = "async")]
pub use scan::ScanStream;
pub use scan::{Progress, Scan, ScanBuilder, ScanPlan, Split};
pub use write::{Staged, TableWriter, TaskWriter, WriteBuilder, WriteId, WriteMode, WriteSummary};
