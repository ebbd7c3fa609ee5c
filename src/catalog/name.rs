//! The names of tables and databases.

use crate::error::{Error, Result};

/// The database of a table whose name gives none. It always exists.
pub const DEFAULT_DATABASE: &str = "default";

/// With a suffix, this still fits a file's name.
const MAX_NAME_BYTES: usize = 240;

/// The name in lower case. As in Hive and Spark, it is made of letters, digits and underscores, so
/// as a part of a path it cannot lead anywhere else.
pub(super) fn checked(name: &str) -> Result<String> {
    let is_word = name.chars().all(|character| character.is_alphanumeric() || character == '_');
    let lower = name.to_lowercase();
    if is_word && (1..=MAX_NAME_BYTES).contains(&lower.len()) {
        return Ok(lower);
    }
    Err(Error::invalid("this cannot be the name of a table or a database")
        .with_text(name.as_bytes())
        .with_fix(format!("use 1 to {MAX_NAME_BYTES} bytes of letters, digits and underscores")))
}

/// The parts of a name such as ``sales.`orders` ``, without their backticks.
pub(super) fn parts(name: &str) -> Vec<&str> {
    name.split('.').map(|part| unquoted(part.trim())).collect()
}

fn unquoted(part: &str) -> &str {
    part.strip_prefix('`').and_then(|part| part.strip_suffix('`')).unwrap_or(part)
}
