//! Text into SQL quotes, and out of them.

use std::fmt::{self, Write as _};

/// Prints a name in backticks.
pub(crate) struct Identifier<'a>(pub &'a str);

impl fmt::Display for Identifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.0.replace('`', "``"))
    }
}

/// Prints a string literal that Hive and Spark both read as the same text, with no control
/// character in it.
pub(crate) struct Literal<'a>(pub &'a str);

impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('\'')?;
        let mut previous = '\'';
        for character in self.0.chars() {
            let code = u32::from(character);
            match character {
                '\t' | '\n' | '\r' | '\\' | '\'' => write!(f, "{}", character.escape_default())?,
                // Hive's shell ends a statement at any semicolon.
                '\0'..='\x1f' | '\x7f' | ';' => write!(f, "\\{code:03o}")?,
                // Both engines replace `${variable}` before they parse.
                '{' if previous == '$' => write!(f, "\\{code:03o}")?,
                '\u{80}'..='\u{a0}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    write!(f, "\\u{code:04X}")?;
                }
                _ => f.write_char(character)?,
            }
            previous = character;
        }
        f.write_char('\'')
    }
}

/// Appends the text that the inside of a string literal stands for.
pub(super) fn unescape(mut rest: &str, text: &mut String) {
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let (character, length) = numeric_escape(escape).unwrap_or_else(|| {
            let letter = escape.chars().next();
            match letter {
                Some('0') => ('\0', 1),
                Some('b') => ('\x08', 1),
                Some('t') => ('\t', 1),
                Some('n') => ('\n', 1),
                Some('r') => ('\r', 1),
                Some('Z') => ('\x1a', 1),
                // These keep their backslash, for LIKE patterns.
                Some('%' | '_') | None => ('\\', 0),
                Some(other) => (other, other.len_utf8()),
            }
        });
        text.push(character);
        rest = &escape[length..];
    }
    text.push_str(rest);
}

/// Reads `u00e9`, a surrogate pair of those, `U0001F600` or `001`, and gives its length too.
fn numeric_escape(escape: &str) -> Option<(char, usize)> {
    let number = |range: std::ops::Range<usize>, radix| {
        let digits = escape.get(range)?;
        digits.chars().try_fold(0, |value: u32, digit| Some(value * radix + digit.to_digit(radix)?))
    };
    let (code, length) = match escape.as_bytes().first()? {
        b'0' | b'1' => (number(0..3, 8)?, 3),
        b'U' => (number(1..9, 16)?, 9),
        b'u' => match (number(1..5, 16)?, escape.get(5..7), number(7..11, 16)) {
            (high @ 0xd800..0xdc00, Some("\\u"), Some(low @ 0xdc00..0xe000)) => {
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 11)
            }
            (code, ..) => (code, 5),
        },
        _ => return None,
    };
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), length))
}
