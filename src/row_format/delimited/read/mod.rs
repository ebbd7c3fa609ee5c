//! Delimited text to columns.
//!
//! One pass finds the separators of a block. Each wanted column then decodes its own cells, and a
//! nested one first cuts them into the cells of its children.

mod collection;
mod fields;
mod node;
mod rows;
mod structure;
mod union;

pub(super) use rows::RowDecoder;
