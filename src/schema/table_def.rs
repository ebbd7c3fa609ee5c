//! Everything that CREATE TABLE declares.

/// A table's definition.
#[derive(Clone, Debug, PartialEq)]
pub struct TableDef {}
