//! Hive types, their Arrow mapping, projection and table definitions.

mod hive_type;
mod projection;
mod table_def;

pub use hive_type::{Column, HiveType};
pub use projection::{Projection, Selection};
pub use table_def::TableDef;
