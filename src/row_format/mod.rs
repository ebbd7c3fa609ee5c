//! SerDes: records to columns and back.

mod block;
pub(crate) mod delimited;
mod serde;

pub use block::{Block, Cells, LineEnd, Lines, Records};
pub use delimited::LazySimpleSerDe;
pub use serde::{Deserializer, Output, RecordBuffer, RecordKind, SerDe, Serializer, Taken};
