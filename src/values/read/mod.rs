//! Text to values.

pub(crate) mod time_pattern;
