//! File formats: containers of records, and ORC, Parquet and Avro.

mod container;
mod format;
mod margins;
pub(crate) mod row_file;
pub mod text;

pub use container::{
    BlockReader, BlockWriter, ContainerInput, ContainerOutput, InputFormat, OutputFormat,
    PlacedBlock,
};
pub use format::{BatchReader, BatchWriter, FileFormat, ReadPlan, RejectHandler, Rejected};
pub use row_file::RowFile;
