//! `ROW FORMAT DELIMITED`: Hive's `LazySimpleSerDe`.

mod dialect;
pub(crate) mod write;

pub(crate) use dialect::{Dialect, byte_of, is_set};
