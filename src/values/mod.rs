//! Text to values and values to text, a column at a time.

pub(crate) mod calendar;
pub(crate) mod charset;
pub(crate) mod read;
