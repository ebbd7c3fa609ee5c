//! Hive's escaping of text in folder names.

use std::borrow::Cow;
use std::fmt::Write as _;

fn needs_escape(character: char) -> bool {
    character.is_ascii_control() || "\"#%'*/:=?[\\]^{".contains(character)
}

/// Appends `text` as Hive's `FileUtils.escapePathName` spells it.
pub(crate) fn escape_into(text: &str, output: &mut String) {
    for character in text.chars() {
        if needs_escape(character) {
            let _ = write!(output, "%{:02X}", u32::from(character));
        } else {
            output.push(character);
        }
    }
}

/// Undoes the escaping. As in Hive, each `%XX` is one character, and any other `%` stays.
pub(crate) fn unescape(name: &str) -> Cow<'_, str> {
    let Some((first, rest)) = name.split_once('%') else { return name.into() };
    let mut text = String::from(first);
    for piece in rest.split('%') {
        let digits =
            piece.get(..2).filter(|pair| pair.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(code) => {
                text.push(char::from(code));
                text.push_str(&piece[2..]);
            }
            None => {
                text.push('%');
                text.push_str(piece);
            }
        }
    }
    text.into()
}
