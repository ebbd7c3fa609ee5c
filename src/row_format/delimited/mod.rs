//! `ROW FORMAT DELIMITED`: Hive's `LazySimpleSerDe`.

mod dialect;

pub(crate) use dialect::{Dialect, byte_of, is_set};
