//! Where a file's bytes come from.

mod source;

pub use source::{Chunks, Source};
