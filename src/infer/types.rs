//! The narrowest type that holds a column's values without loss.

use std::collections::HashSet;

use crate::schema::{Column, HiveType};

/// Hive's separators for the levels below the row, which start at 02.
const DEEPEST_SEPARATOR: u8 = 8;

/// What one value could be.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Boolean,
    /// The digits before and after the point, and whether a DOUBLE holds them all.
    Number {
        whole: usize,
        scale: usize,
        fits_double: bool,
    },
    /// A number with an exponent.
    Scientific,
    /// `NaN` or `Infinity`, which are words too.
    NonFinite,
    Date,
    Timestamp,
    Text,
}

fn spelling(value: &[u8]) -> Spelling {
    let shape: Vec<u8> =
        value.iter().take(40).map(|&b| if b.is_ascii_digit() { b'9' } else { b }).collect();
    match shape.strip_prefix(b"9999-99-99").or(shape.strip_prefix(b"9999/99/99")) {
        Some([]) => Spelling::Date,
        Some([b' ' | b'T', b'9', b'9', b':', b'9', b'9', rest @ ..]) => {
            let rest = rest.strip_suffix(b"Z").unwrap_or(rest);
            if b":99.999999999".starts_with(rest) { Spelling::Timestamp } else { Spelling::Text }
        }
        _ if value.eq_ignore_ascii_case(b"true") || value.eq_ignore_ascii_case(b"false") => {
            Spelling::Boolean
        }
        _ if matches!(value, b"NaN" | b"Infinity" | b"-Infinity") => Spelling::NonFinite,
        _ => std::str::from_utf8(value).ok().and_then(number).unwrap_or(Spelling::Text),
    }
}

/// Only as numbers are printed: `007`, `+1` and `1E5` are codes.
fn number(text: &str) -> Option<Spelling> {
    let is_digits = |digits: &str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, ""));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let has_point = mantissa.len() > whole.len();
    if !is_digits(whole)
        || whole.len() > 1 && whole.starts_with('0')
        || has_point && !is_digits(fraction)
    {
        return None;
    }
    let value: f64 = text.parse().ok().filter(|value: &f64| value.is_finite())?;
    let significant = |digits: &str| digits.replace('.', "").trim_matches('0').to_owned();
    // Java prints up to 17 digits, and at times more than the shortest that identify the number.
    let digits = significant(mantissa);
    let printed = format!("{:.*e}", digits.len().saturating_sub(1), value.abs());
    let shortest = format!("{:e}", value.abs());
    let is_printed =
        |printed: &str| printed.split('e').next().map(significant) == Some(digits.clone());
    let fits_double = digits.len() <= 17 && (is_printed(&shortest) || is_printed(&printed));
    if mantissa.len() < unsigned.len() {
        return (fits_double && (has_point || exponent.starts_with(['+', '-'])))
            .then_some(Spelling::Scientific);
    }
    Some(Spelling::Number { whole: whole.len(), scale: fraction.len(), fits_double })
}

/// The type of values of which none is the null marker. Unless they are all of a column's, an
/// integer gets room to grow.
pub(super) fn scalar_type<'a>(
    values: impl Iterator<Item = &'a [u8]> + Clone,
    is_whole: bool,
) -> HiveType {
    let values = values.map(<[u8]>::trim_ascii);
    let values = values.filter(|value| !value.is_empty() && !value.eq_ignore_ascii_case(b"null"));
    let mut seen = Vec::new();
    for spelling in values.clone().map(spelling) {
        if spelling == Spelling::Text {
            return HiveType::String;
        } else if !seen.contains(&spelling) {
            seen.push(spelling);
        }
    }
    let are_all = |wanted: &[Spelling]| seen.iter().all(|spelling| wanted.contains(spelling));
    let integers =
        || values.clone().map(|value| std::str::from_utf8(value).ok()?.parse::<i64>().ok());
    match () {
        () if are_all(&[Spelling::NonFinite]) => HiveType::String,
        () if are_all(&[Spelling::Boolean]) => HiveType::Boolean,
        () if are_all(&[Spelling::Date]) => HiveType::Date,
        () if are_all(&[Spelling::Date, Spelling::Timestamp]) => HiveType::Timestamp,
        () if is_whole && integers().all(|n| n.is_some_and(|n| i32::try_from(n).is_ok())) => {
            HiveType::Int
        }
        () if integers().all(|integer| integer.is_some()) => HiveType::BigInt,
        () => number_type(&seen, is_whole).unwrap_or(HiveType::String),
    }
}

fn number_type(seen: &[Spelling], is_whole: bool) -> Option<HiveType> {
    let (mut most_whole, mut scales) = (0, HashSet::new());
    let (mut is_plain, mut all_fit_double) = (true, true);
    for spelling in seen {
        match *spelling {
            Spelling::Number { whole, scale, fits_double } => {
                most_whole = most_whole.max(whole);
                scales.insert(scale);
                all_fit_double &= fits_double;
            }
            Spelling::Scientific | Spelling::NonFinite => is_plain = false,
            _ => return None,
        }
    }
    let scale = scales.iter().copied().max().unwrap_or(0);
    // Hive writes a DECIMAL at one scale. A scale of 1 is as likely a DOUBLE's, and a DECIMAL would
    // round any finer value outside the sample.
    let is_fixed =
        is_plain && scales.len() == 1 && (scale == 0 || scale > 1 && (is_whole || scale <= 6));
    if all_fit_double && !is_fixed {
        return Some(HiveType::Double);
    }
    let precision = if most_whole + scale <= 15 { 18 } else { 38 };
    (is_plain && most_whole + scale <= 38)
        .then_some(HiveType::Decimal { precision, scale: scale as u8 })
}

/// Infers types from the raw fields of delimited text.
pub(super) struct Typist<'a> {
    pub null_marker: &'a [u8],
    pub is_whole: bool,
    /// Whether the SerDe has collections.
    pub nests: bool,
}

impl Typist<'_> {
    /// `separator` is that of the values' own level.
    pub fn type_of(&self, values: &[&[u8]], separator: u8) -> HiveType {
        let values: Vec<&[u8]> =
            values.iter().copied().filter(|&value| value != self.null_marker).collect();
        let is_nested =
            |value: &&[u8]| value.iter().any(|byte| (separator..=DEEPEST_SEPARATOR).contains(byte));
        if !self.nests || !values.iter().any(is_nested) {
            return scalar_type(values.iter().copied(), self.is_whole);
        }
        let filled = values.iter().filter(|value| !value.is_empty());
        let rows: Vec<Vec<&[u8]>> =
            filled.map(|value| value.split(|&byte| byte == separator).collect()).collect();
        let as_struct = || self.struct_of(&rows, separator).filter(|_| rows.len() == values.len());
        self.map_of(&rows, separator)
            .or_else(as_struct)
            .unwrap_or_else(|| HiveType::Array(self.type_of(&rows.concat(), separator + 1).into()))
    }

    /// A map, if every item is a distinct key and one value.
    fn map_of(&self, rows: &[Vec<&[u8]>], separator: u8) -> Option<HiveType> {
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for entries in rows {
            let mut distinct = HashSet::new();
            for entry in entries {
                let mut parts = entry.split(|&byte| byte == separator + 1);
                let (key, value) = (parts.next()?, parts.next()?);
                let is_primitive =
                    !key.iter().any(|byte| (separator..=DEEPEST_SEPARATOR).contains(byte));
                if parts.next().is_some()
                    || key == self.null_marker
                    || !is_primitive
                    || !distinct.insert(key)
                {
                    return None;
                }
                keys.push(key);
                values.push(value);
            }
        }
        let (key, value) =
            (self.type_of(&keys, separator + 2), self.type_of(&values, separator + 2));
        (separator < DEEPEST_SEPARATOR).then(|| HiveType::Map(key.into(), value.into()))
    }

    /// A struct, if every value has as many parts and these differ in type.
    fn struct_of(&self, rows: &[Vec<&[u8]>], separator: u8) -> Option<HiveType> {
        let width = rows.first()?.len();
        if width < 2 || rows.iter().any(|row| row.len() != width) {
            return None;
        }
        let field = |index: usize| {
            let values: Vec<_> = rows.iter().map(|row| row[index]).collect();
            Column::new(format!("field{}", index + 1), self.type_of(&values, separator + 1))
        };
        let fields: Vec<Column> = (0..width).map(field).collect();
        let differ = fields.iter().any(|field| field.data_type != fields[0].data_type);
        differ.then_some(HiveType::Struct(fields))
    }
}

/// Text as a name that needs no quoting: `Order ID` is `order_id`.
pub(super) fn identifier(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
