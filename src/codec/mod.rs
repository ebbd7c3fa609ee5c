//! Compression.

/// The codecs that files may use, by Java class name, short name and extension.
#[derive(Clone, Default)]
pub struct Codecs {}
