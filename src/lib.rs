//! Reads and writes Hive tables as Apache Arrow, without a JVM.
//!
//! | To | Start at |
//! |---|---|
//! | Describe a table | [`TableDef`], usually parsed from its CREATE TABLE, or [`infer`] |
//! | Read or write one file | [`ReaderBuilder`], [`WriterBuilder`] |
//! | Read or write a whole table, with its partitions | [`Table`] |
//! | Keep tables by name | [`Catalog`] |
//! | Choose between Hive's results and errors for bad data | [`Mode`], [`FaultKind`] |
//! | Add a SerDe, container or codec | [`Registry`] |
//!
//! ```
//! use hive_serde::{ReaderBuilder, TableDef};
//!
//! let table: TableDef = "CREATE TABLE t (id INT, tags ARRAY<STRING>)".parse()?;
//! let batches = ReaderBuilder::new(table).build_from_bytes("7\x01a\x02b\n")?.read_all()?;
//! assert_eq!(batches[0].num_rows(), 1);
//! # Ok::<(), hive_serde::Error>(())
//! ```

pub mod catalog;
pub mod codec;
pub mod ddl;
mod diagnosis;
mod error;
pub mod file_format;
mod infer;
pub mod io;
mod options;
mod reader;
mod registry;
pub mod report;
pub mod row_format;
pub mod schema;
mod simd;
pub mod table;
#[cfg(feature = "arbitrary")]
pub mod testing;
pub mod values;
mod writer;

pub use {arrow_array, arrow_buffer, arrow_schema, bytes};

pub use catalog::Catalog;
pub use error::{Error, ErrorKind, Place, Printable, Result};
pub use infer::{infer, infer_columns, infer_from_source};
pub use options::{
    Limits, ReadOptions, SimdLevel, StringLayout, TimeZone, TimestampUnit, WriteOptions,
};
pub use reader::{Decoder, Reader, ReaderBuilder};
pub use registry::Registry;
pub use report::{FaultKind, Mode, Policy, Report};
pub use schema::{Column, HiveType, TableDef};
pub use table::Table;
pub use writer::{Writer, WriterBuilder};

/// Runs the Rust examples of the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident $path:literal)*) => { $(#[doc = include_str!($path)] mod $name {})* };
    }

    pages! {
        readme "../README.md"
        catalog "../docs/catalog.md"
        containers "../docs/containers.md"
        custom_serde "../docs/custom-serde.md"
        ddl "../docs/ddl.md"
        delimited "../docs/delimited.md"
        modes "../docs/modes.md"
        tables "../docs/tables.md"
        writing "../docs/writing.md"
    }
}
