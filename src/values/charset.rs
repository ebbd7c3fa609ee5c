//! `serialization.encoding`: Java's character sets, to and from UTF-8.

use encoding_rs::{DecoderResult, EncoderResult, Encoding};

use crate::error::{Error, Result};
use crate::schema::TableDef;

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// A character set other than UTF-8.
#[derive(Clone, Copy, Debug)]
pub struct Charset {
    name: &'static str,
    coding: Coding,
}

#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "one for each open file, and `Copy` is handy")]
enum Coding {
    /// The character of each byte from 0x80 up, or U+FFFD if it has none.
    SingleByte([u16; 128]),
    MultiByte(&'static Encoding),
    Wide(Wide),
}

/// UTF-16 or UTF-32.
#[derive(Clone, Copy, Debug)]
struct Wide {
    unit: usize,
    is_little_endian: bool,
    /// Whether a leading byte-order mark chooses the order.
    follows_mark: bool,
    writes_mark: bool,
}

/// How a character set of Java's derives from the web's, which `encoding_rs` implements.
#[derive(Clone, Copy)]
enum Recipe {
    Ascii,
    /// The web's set of this label, but with control characters at 0x80..=0x9F.
    Iso(&'static str),
    /// The web's set of this label, but without the control characters that fill its gaps.
    CodePage(&'static str),
    MultiByte(&'static str),
    Wide(Wide),
}

const fn wide(unit: usize, is_little_endian: bool, follows_mark: bool, writes: bool) -> Recipe {
    Recipe::Wide(Wide { unit, is_little_endian, follows_mark, writes_mark: writes })
}

/// Java's name, its aliases without case or punctuation, and the recipe.
const CHARSETS: &[(&str, &str, Recipe)] = &[
    ("US-ASCII", "ascii us iso646us 646 cp367 ibm367", Recipe::Ascii),
    ("ISO-8859-1", "latin1 l1 88591 cp819 ibm819 819", Recipe::Iso("windows-1252")),
    ("ISO-8859-2", "latin2 l2 88592", Recipe::Iso("iso-8859-2")),
    ("ISO-8859-3", "latin3 l3 88593", Recipe::Iso("iso-8859-3")),
    ("ISO-8859-4", "latin4 l4 88594", Recipe::Iso("iso-8859-4")),
    ("ISO-8859-5", "cyrillic 88595", Recipe::Iso("iso-8859-5")),
    ("ISO-8859-6", "arabic 88596", Recipe::Iso("iso-8859-6")),
    ("ISO-8859-7", "greek 88597", Recipe::Iso("iso-8859-7")),
    ("ISO-8859-8", "hebrew 88598", Recipe::Iso("iso-8859-8")),
    ("ISO-8859-9", "latin5 l5 88599", Recipe::Iso("windows-1254")),
    ("x-iso-8859-11", "iso885911", Recipe::Iso("windows-874")),
    ("ISO-8859-13", "885913", Recipe::Iso("iso-8859-13")),
    ("ISO-8859-15", "latin9 l9 latin0 885915", Recipe::Iso("iso-8859-15")),
    ("ISO-8859-16", "latin10 l10", Recipe::Iso("iso-8859-16")),
    ("x-windows-874", "windows874 ms874", Recipe::CodePage("windows-874")),
    ("windows-1250", "cp1250", Recipe::CodePage("windows-1250")),
    ("windows-1251", "cp1251 ansi1251", Recipe::CodePage("windows-1251")),
    ("windows-1252", "cp1252", Recipe::CodePage("windows-1252")),
    ("windows-1253", "cp1253", Recipe::CodePage("windows-1253")),
    ("windows-1254", "cp1254", Recipe::CodePage("windows-1254")),
    ("windows-1255", "cp1255", Recipe::CodePage("windows-1255")),
    ("windows-1256", "cp1256", Recipe::CodePage("windows-1256")),
    ("windows-1257", "cp1257", Recipe::CodePage("windows-1257")),
    ("windows-1258", "cp1258", Recipe::CodePage("windows-1258")),
    ("KOI8-R", "koi8", Recipe::CodePage("koi8-r")),
    ("IBM866", "cp866 866", Recipe::CodePage("ibm866")),
    ("x-MacRoman", "macroman", Recipe::CodePage("macintosh")),
    ("GBK", "cp936 windows936", Recipe::MultiByte("gbk")),
    ("x-mswin-936", "ms936", Recipe::MultiByte("gbk")),
    ("GB2312", "euccn", Recipe::MultiByte("gbk")),
    ("GB18030", "", Recipe::MultiByte("gb18030")),
    ("Big5", "ms950 windows950 xwindows950 big5hkscs", Recipe::MultiByte("big5")),
    ("Shift_JIS", "sjis xsjis mskanji", Recipe::MultiByte("shift_jis")),
    ("windows-31j", "ms932 windows932", Recipe::MultiByte("shift_jis")),
    ("EUC-JP", "xeucjp", Recipe::MultiByte("euc-jp")),
    ("EUC-KR", "ksc5601 ksc56011987 ms949 windows949 xwindows949", Recipe::MultiByte("euc-kr")),
    ("UTF-16", "unicode unicodebig", wide(2, false, true, true)),
    ("UTF-16BE", "unicodebigunmarked", wide(2, false, false, false)),
    ("UTF-16LE", "unicodelittleunmarked", wide(2, true, false, false)),
    ("x-UTF-16LE-BOM", "unicodelittle", wide(2, true, true, true)),
    ("UTF-32", "", wide(4, false, true, false)),
    ("UTF-32BE", "", wide(4, false, false, false)),
    ("UTF-32LE", "", wide(4, true, false, false)),
];

impl Charset {
    /// The table's `serialization.encoding`. `None` is UTF-8.
    pub fn of(table: &TableDef) -> Result<Option<Self>> {
        table.property("serialization.encoding").map_or(Ok(None), Self::for_name)
    }

    /// The character set with this Java name or alias. `None` is UTF-8.
    pub fn for_name(name: &str) -> Result<Option<Self>> {
        let wanted = bare(name);
        if wanted == "utf8" {
            return Ok(None);
        }
        let found = CHARSETS.iter().find(|(name, aliases, _)| {
            bare(name) == wanted || aliases.split_whitespace().any(|alias| alias == wanted)
        });
        let Some(&(name, _, recipe)) = found else {
            let names: Vec<_> = CHARSETS.iter().map(|charset| charset.0).collect();
            return Err(Error::unsupported(format!("unknown serialization.encoding {name:?}"))
                .with_fix(format!("use one of UTF-8, {}", names.join(", "))));
        };
        Ok(Some(Self { name, coding: recipe.coding() }))
    }

    /// Java's name for it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it is UTF-16 or UTF-32, whose lines cannot be cut before they are decoded.
    pub fn is_wide(&self) -> bool {
        matches!(self.coding, Coding::Wide(_))
    }

    /// Whether ASCII text is the same in it. In some, an ASCII byte may also end a longer
    /// character, but LF and CR never do.
    pub fn is_ascii_compatible(&self) -> bool {
        !self.is_wide()
    }

    /// Appends `bytes` as UTF-8. Returns false if it had to put U+FFFD for any of them.
    pub fn decode(&self, bytes: &[u8], utf8: &mut Vec<u8>) -> bool {
        match &self.coding {
            Coding::SingleByte(high) => decode_single_byte(high, bytes, utf8),
            Coding::MultiByte(encoding) => decode_multi_byte(encoding, bytes, utf8),
            Coding::Wide(wide) => {
                let mut decoder = WideDecoder::new(*wide, "\u{fffd}".as_bytes());
                // Java keeps the mark as a character only in UTF-16BE and UTF-16LE.
                decoder.is_at_start = wide.follows_mark || wide.unit == 4;
                decoder.decode(bytes, utf8) & decoder.finish(utf8)
            }
        }
    }

    /// Appends `utf8` in this character set. Returns false if it had to replace anything: by `?`,
    /// or by U+FFFD where the set has it.
    pub fn encode(&self, utf8: &[u8], bytes: &mut Vec<u8>) -> bool {
        if self.is_ascii_compatible() && utf8.is_ascii() {
            bytes.extend_from_slice(utf8);
            return true;
        }
        let text = String::from_utf8_lossy(utf8);
        let was_valid = matches!(text, std::borrow::Cow::Borrowed(_));
        was_valid
            & match &self.coding {
                Coding::SingleByte(high) => encode_single_byte(high, &text, bytes),
                Coding::MultiByte(encoding) if self.name == "GBK" => {
                    // The web writes the euro sign as 0x80, which Java's GBK cannot read.
                    text.split('€').enumerate().fold(true, |is_exact, (index, part)| {
                        bytes.extend_from_slice(if index == 0 { b"" } else { b"\xa2\xe3" });
                        is_exact & encode_multi_byte(encoding, part, bytes)
                    })
                }
                Coding::MultiByte(encoding) => encode_multi_byte(encoding, &text, bytes),
                Coding::Wide(wide) => wide.encode(&text, bytes),
            }
    }

    /// A decoder of a whole UTF-16 or UTF-32 file, a piece at a time. `None` for other sets.
    ///
    /// It drops a leading byte-order mark, and puts the byte FF for whatever is not a character, so
    /// that a later UTF-8 check finds the line and column of the fault.
    pub fn wide_decoder(&self) -> Option<WideDecoder> {
        match self.coding {
            Coding::Wide(wide) => Some(WideDecoder::new(wide, b"\xff")),
            _ => None,
        }
    }

    /// The same set, but for text that continues a file: it writes no byte-order mark.
    pub fn without_mark(mut self) -> Self {
        if let Coding::Wide(wide) = &mut self.coding {
            wide.writes_mark = false;
        }
        self
    }
}

fn bare(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

impl Recipe {
    fn coding(self) -> Coding {
        let web =
            |label: &str| Encoding::for_label(label.as_bytes()).expect("a label of the web's");
        let high_half = |label: &str| {
            let bytes: Vec<u8> = (0x80..=0xff).collect();
            let mut high = [0; 128];
            let text = web(label).decode_without_bom_handling(&bytes).0;
            high.iter_mut().zip(text.encode_utf16()).for_each(|(slot, unit)| *slot = unit);
            high
        };
        match self {
            Self::Ascii => Coding::SingleByte([REPLACEMENT as u16; 128]),
            Self::Iso(label) => {
                let mut high = high_half(label);
                high.iter_mut().zip(0x80..0xa0).for_each(|(slot, control)| *slot = control);
                Coding::SingleByte(high)
            }
            Self::CodePage(label) => Coding::SingleByte(
                high_half(label).map(|unit| if unit < 0xa0 { REPLACEMENT as u16 } else { unit }),
            ),
            Self::MultiByte(label) => Coding::MultiByte(web(label)),
            Self::Wide(wide) => Coding::Wide(wide),
        }
    }
}

fn push_char(character: char, utf8: &mut Vec<u8>) {
    utf8.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

fn decode_single_byte(high: &[u16; 128], mut bytes: &[u8], utf8: &mut Vec<u8>) -> bool {
    let mut is_exact = true;
    loop {
        let (ascii, rest) = bytes.split_at(Encoding::ascii_valid_up_to(bytes));
        utf8.extend_from_slice(ascii);
        let Some((byte, rest)) = rest.split_first() else { return is_exact };
        let character = char::from_u32(high[usize::from(byte & 0x7f)].into());
        is_exact &= character != Some(REPLACEMENT);
        push_char(character.unwrap_or(REPLACEMENT), utf8);
        bytes = rest;
    }
}

fn encode_single_byte(high: &[u16; 128], text: &str, bytes: &mut Vec<u8>) -> bool {
    let mut is_exact = true;
    bytes.extend(text.chars().map(|character| {
        if character.is_ascii() {
            return character as u8;
        }
        let index = high.iter().position(|&unit| u32::from(unit) == u32::from(character));
        let index = index.filter(|_| character != REPLACEMENT);
        is_exact &= index.is_some();
        index.map_or(b'?', |index| 0x80 | index as u8)
    }));
    is_exact
}

/// The most that one call to `encoding_rs` produces.
const PIECE_BYTES: usize = 1024;

fn decode_multi_byte(encoding: &'static Encoding, mut bytes: &[u8], utf8: &mut Vec<u8>) -> bool {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut piece, mut is_exact) = ([0; PIECE_BYTES], true);
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(bytes, &mut piece, true);
        utf8.extend_from_slice(&piece[..written]);
        bytes = &bytes[read..];
        match result {
            DecoderResult::InputEmpty => return is_exact,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => {
                is_exact = false;
                push_char(REPLACEMENT, utf8);
            }
        }
    }
}

fn encode_multi_byte(encoding: &'static Encoding, text: &str, bytes: &mut Vec<u8>) -> bool {
    let mut encoder = encoding.new_encoder();
    let (mut piece, mut rest, start) = ([0; PIECE_BYTES], text, bytes.len());
    loop {
        let (result, read, written) =
            encoder.encode_from_utf8_without_replacement(rest, &mut piece, true);
        bytes.extend_from_slice(&piece[..written]);
        rest = &rest[read..];
        match result {
            EncoderResult::InputEmpty => break,
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(_) => bytes.push(b'?'),
        }
    }
    // Besides `?`, these sets write some characters as others: the yen sign as a backslash.
    encoding.decode_without_bom_handling(&bytes[start..]).0 == text
}

impl Wide {
    fn encode(self, text: &str, bytes: &mut Vec<u8>) -> bool {
        let mut push_unit = |unit: u32| match self.is_little_endian {
            true => bytes.extend_from_slice(&unit.to_le_bytes()[..self.unit]),
            false => bytes.extend_from_slice(&unit.to_be_bytes()[4 - self.unit..]),
        };
        if self.writes_mark && !text.is_empty() {
            push_unit(BYTE_ORDER_MARK.into());
        }
        match self.unit {
            2 => text.encode_utf16().for_each(|unit| push_unit(unit.into())),
            _ => text.chars().for_each(|character| push_unit(character.into())),
        }
        true
    }
}

/// Turns UTF-16 or UTF-32 into UTF-8, in pieces that may end anywhere.
#[derive(Clone, Debug)]
pub struct WideDecoder {
    wide: Wide,
    replacement: &'static [u8],
    is_at_start: bool,
    /// The bytes of an unfinished unit, the first one highest, and their count.
    partial: (u32, usize),
    high_surrogate: Option<u32>,
}

impl WideDecoder {
    fn new(wide: Wide, replacement: &'static [u8]) -> Self {
        Self { wide, replacement, is_at_start: true, partial: (0, 0), high_surrogate: None }
    }

    /// Appends the characters that `bytes` completes. Returns false if it replaced anything.
    pub fn decode(&mut self, bytes: &[u8], utf8: &mut Vec<u8>) -> bool {
        let mut is_exact = true;
        utf8.reserve(bytes.len() / self.wide.unit);
        for &byte in bytes {
            self.partial = (self.partial.0 << 8 | u32::from(byte), self.partial.1 + 1);
            if self.partial.1 == self.wide.unit {
                let big_endian = std::mem::take(&mut self.partial).0;
                is_exact &= self.unit(big_endian, utf8);
            }
        }
        is_exact
    }

    /// Ends the text. Returns false, after appending a replacement, if it ends inside a character.
    pub fn finish(&mut self, utf8: &mut Vec<u8>) -> bool {
        let is_whole = std::mem::take(&mut self.partial).1 == 0;
        let is_whole = self.high_surrogate.take().is_none() && is_whole;
        if !is_whole {
            utf8.extend_from_slice(self.replacement);
        }
        is_whole
    }

    #[inline]
    fn unit(&mut self, big_endian: u32, utf8: &mut Vec<u8>) -> bool {
        let little_endian = big_endian.swap_bytes() >> (32 - 8 * self.wide.unit);
        let (unit, swapped) = match self.wide.is_little_endian {
            true => (little_endian, big_endian),
            false => (big_endian, little_endian),
        };
        if std::mem::take(&mut self.is_at_start) {
            let is_reversed = self.wide.follows_mark && swapped == u32::from(BYTE_ORDER_MARK);
            self.wide.is_little_endian ^= is_reversed;
            if is_reversed || unit == u32::from(BYTE_ORDER_MARK) {
                return true;
            }
        }
        let character = match (self.high_surrogate.take(), unit) {
            (None, 0xd800..0xdc00) if self.wide.unit == 2 => {
                self.high_surrogate = Some(unit);
                return true;
            }
            (None, _) => char::from_u32(unit),
            (Some(high), 0xdc00..0xe000) => {
                char::from_u32(0x10000 + ((high & 0x3ff) << 10 | unit & 0x3ff))
            }
            // Java replaces a lone high surrogate together with the unit after it.
            (Some(_), _) => None,
        };
        match character {
            Some(character) => push_char(character, utf8),
            None => utf8.extend_from_slice(self.replacement),
        }
        character.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn charset(name: &str) -> Charset {
        Charset::for_name(name).unwrap().unwrap()
    }

    fn decoded(name: &str, bytes: &[u8]) -> (String, bool) {
        let mut utf8 = Vec::new();
        let is_exact = charset(name).decode(bytes, &mut utf8);
        (String::from_utf8(utf8).unwrap(), is_exact)
    }

    fn encoded(name: &str, text: &str) -> (Vec<u8>, bool) {
        let mut bytes = Vec::new();
        let is_exact = charset(name).encode(text.as_bytes(), &mut bytes);
        (bytes, is_exact)
    }

    #[test]
    fn every_listed_set_keeps_ascii() {
        for (name, ..) in CHARSETS {
            assert_eq!(decoded(name, &encoded(name, "a,~\\").0), ("a,~\\".into(), true), "{name}");
        }
        assert!(Charset::for_name("utf8").unwrap().is_none());
        assert!(Charset::for_name("").is_err());
    }

    #[test]
    fn java_names_do_not_mean_what_web_labels_do() {
        assert_eq!(decoded("latin1", b"\x80\xe9"), ("\u{80}é".into(), true));
        assert_eq!(decoded("Cp1252", b"\x80\x81"), ("€\u{fffd}".into(), false));
        assert_eq!(decoded("US-ASCII", b"\xe9"), ("\u{fffd}".into(), false));
    }

    #[test]
    fn a_character_written_as_another_is_inexact() {
        assert_eq!(encoded("ISO-8859-1", "é😀"), (b"\xe9?".into(), false));
        assert_eq!(encoded("Shift_JIS", "¥"), (b"\\".into(), false));
        assert_eq!(encoded("GBK", "中"), (b"\xd6\xd0".into(), true));
    }

    #[test]
    fn wide_text_may_be_cut_anywhere() {
        let bytes = b"\xff\xfea\0\x3d\xd8\x00\xde\n\0b";
        for cut in 0..bytes.len() {
            let (mut decoder, mut utf8) = (charset("UTF-16").wide_decoder().unwrap(), Vec::new());
            assert!(decoder.decode(&bytes[..cut], &mut utf8));
            assert!(decoder.decode(&bytes[cut..], &mut utf8));
            assert!(!decoder.finish(&mut utf8));
            assert_eq!(utf8, ["a😀\n".as_bytes(), b"\xff"].concat());
        }
    }
}
