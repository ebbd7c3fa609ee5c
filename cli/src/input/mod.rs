//! Where rows come from: a table, or a file that is to be written into one.

mod arrow;
mod file;
mod names;
mod rows;
mod spool;
mod table;
mod text;

pub use file::{FileKind, Input};
pub use names::Pairing;
pub use rows::Rows;

pub use table::{TableArguments, location_of, read_definition, scan_of, stream_source};
