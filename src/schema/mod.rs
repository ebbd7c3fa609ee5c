//! Hive types, their Arrow mapping, projection and table definitions.

mod arrow;
pub mod classes;
mod hive_type;
mod metastore;
mod names;
mod projection;
mod storage;
pub(crate) mod syntax;
mod table_def;

pub use arrow::{COMMENT_KEY, HIVE_TYPE_KEY, arrow_field, arrow_schema, arrow_type};
pub use hive_type::{Column, HiveType};
pub use names::NameIndex;
pub use projection::{Projection, Selection};
pub use storage::StoredAs;
pub use table_def::{Bucketing, Constraint, Properties, Skew, TableDef};

/// The letters and digits of a name, in lower case.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}
