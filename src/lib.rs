//! Reads and writes Hive tables as Apache Arrow, without a JVM.

mod error;
mod options;
pub mod report;

pub mod schema;

pub mod ddl;

mod simd;
pub mod values;

pub mod codec;

pub mod io;

pub mod row_format;

mod diagnosis;

pub mod file_format;

mod registry;

pub use {arrow_array, arrow_buffer, arrow_schema, bytes};

pub use error::{Error, ErrorKind, Place, Printable, Result};
pub use options::{
    Limits, ReadOptions, SimdLevel, StringLayout, TimeZone, TimestampUnit, WriteOptions,
};
pub use registry::Registry;
pub use report::{FaultKind, Mode, Policy, Report};

pub use schema::{Column, HiveType, TableDef};

mod reader;
pub use reader::{Decoder, Reader, ReaderBuilder};

pub mod table;
pub use table::Table;

mod infer;
pub use infer::{infer, infer_columns, infer_from_source};
mod writer;
pub use writer::{Writer, WriterBuilder};

pub mod catalog;
pub use catalog::Catalog;

#[cfg(feature = "arbitrary")]
pub mod testing;
