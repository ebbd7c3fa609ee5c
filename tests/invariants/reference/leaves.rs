//! Hive's grammar of each primitive type. `None` is NULL.

use std::str::FromStr;

use hive_serde::HiveType;
use serde_json::{Value, json};

use super::{Reference, times};
use crate::support::to_json::float;

macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::OnceLock<regex::bytes::Regex> = std::sync::OnceLock::new();
        REGEX.get_or_init(|| regex::bytes::Regex::new(concat!("(?s-u)", $pattern)).unwrap())
    }};
}

/// The groups of a pattern that matches the whole text. One that took no part is empty.
macro_rules! groups {
    ($text:expr, $($pattern:expr),+) => {
        regex!(concat!("^(?:", $($pattern),+, ")$")).captures($text).map(|found| {
            std::array::from_fn(|group| {
                found.get(group + 1).map_or("", |part| str::from_utf8(part.as_bytes()).unwrap())
            })
        })
    };
}
pub(super) use {groups, regex};

impl Reference<'_> {
    pub(super) fn leaf(&self, text: &[u8], data_type: &HiveType) -> Option<Value> {
        let cut = |length: u32| -> String {
            java_string(&self.unescape(text)).chars().take(length as usize).collect()
        };
        Some(match *data_type {
            HiveType::Boolean => json!(self.boolean(text)?),
            HiveType::TinyInt => json!(integer::<i8>(text)?),
            HiveType::SmallInt => json!(integer::<i16>(text)?),
            HiveType::Int => json!(integer::<i32>(text)?),
            HiveType::BigInt => json!(integer::<i64>(text)?),
            HiveType::Float => float(java_float::<f32>(text)?),
            HiveType::Double => float(java_float::<f64>(text)?),
            HiveType::Decimal { precision, scale } => {
                json!(decimal(text, precision.into(), scale.into())?)
            }
            HiveType::String => json!(cut(u32::MAX)),
            HiveType::Varchar(length) => json!(cut(length)),
            HiveType::Char(length) => json!(cut(length).trim_end_matches(' ')),
            HiveType::Binary => {
                let bytes = base64(text).unwrap_or(text.to_vec());
                json!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
            }
            HiveType::Date if text.len() >= 8 => json!(times::date(text)?),
            HiveType::Timestamp if text.len() >= 8 => json!(times::timestamp(text)?),
            HiveType::TimestampLocalTz => json!(times::instant(text, &self.zone)?),
            HiveType::IntervalDayTime => json!(times::day_time(text)?),
            HiveType::IntervalYearMonth => {
                let Ok(months) = i32::try_from(times::months(text)?) else {
                    self.hive_fault.set(Some("interval/year-month-wraps"));
                    return None;
                };
                let (sign, months) = (if months < 0 { "-" } else { "" }, months.unsigned_abs());
                json!(format!("{sign}{}-{}", months / 12, months % 12))
            }
            _ => return None,
        })
    }

    fn boolean(&self, text: &[u8]) -> Option<bool> {
        let is_extended = self.is_set("hive.lazysimple.extended_boolean_literal");
        match (&text.to_ascii_lowercase()[..], is_extended) {
            (b"true", _) | (b"1" | b"t", true) => Some(true),
            (b"false", _) | (b"0" | b"f", true) => Some(false),
            ([] | [_, _, ..], true) => {
                self.hive_fault.set(Some("boolean/extended-keeps-the-value-before"));
                None
            }
            _ => None,
        }
    }
}

pub fn integer<T: FromStr>(text: &[u8]) -> Option<T> {
    let [sign, whole, fraction] = groups!(text, r"([+-]?)(\d*)(?:\.(\d*))?")?;
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    format!("{sign}0{whole}").parse().ok()
}

fn java_float<T: FromStr>(text: &[u8]) -> Option<T> {
    let [plain, word, sign, whole, fraction, power] = groups!(
        text,
        r"[\x00-\x20]*(?:([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)[dDfF]?|([+-]?(?:NaN|Infinity))",
        r"|([+-]?)0[xX]([[:xdigit:]]*)\.?([[:xdigit:]]*)[pP]([+-]?\d+)[dDfF]?)[\x00-\x20]*"
    )?;
    // Hive takes any four bytes that start with N for the word NULL.
    if text.len() == 4 && text[0] == b'N' {
        return None;
    }
    if power.is_empty() {
        return [plain, word].concat().parse().ok();
    }
    // This is exact for as many hexadecimal digits as a double holds.
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let power = power.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
    let value = digits as f64 * (power / 2.0).floor().exp2() * (power / 2.0).ceil().exp2();
    format!("{sign}{value:.160e}").parse().ok()
}

fn decimal(text: &[u8], precision: u32, scale: i32) -> Option<String> {
    let [sign, whole, fraction, power] = groups!(
        text,
        r"[\t\x0b\x0c ]*([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?0*\d\d?)|[eE][+-]?[\t\x0b\x0c ])?[\t\x0b\x0c ]*"
    )?;
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let rescale = |number: u128, by: i32| match 10_u128.checked_pow(by.unsigned_abs()) {
        Some(factor) if by >= 0 => number.checked_mul(factor),
        Some(factor) => Some((number + factor / 2) / factor),
        None => (by < 0 || number == 0).then_some(0),
    };
    // Hive rounds to 38 digits, again after the exponent, and then to the column's scale.
    let whole = whole.trim_start_matches('0');
    let kept = fraction.len().min(38_usize.checked_sub(whole.len())?);
    let digits: u128 = format!("0{whole}{}", &fraction[..kept]).parse().ok()?;
    let digits = digits + u128::from(&fraction[kept..] >= "5");
    let places = kept as i32 - power.parse().unwrap_or(0);
    let number = rescale(rescale(digits, places.min(38) - places)?, scale - places.min(38))?;
    let sign = if sign == "-" && number > 0 { "-" } else { "" };
    let (one, scale) = (10_u128.pow(scale as u32), scale as usize);
    (number < 10_u128.pow(precision)).then(|| match scale {
        0 => format!("{sign}{number}"),
        _ => format!("{sign}{}.{:0scale$}", number / one, number % one),
    })
}

/// Java puts one U+FFFD for an encoded surrogate, where Rust puts one for each byte.
fn java_string(bytes: &[u8]) -> String {
    let bytes = regex!(r"\xed[\xa0-\xbf][\x80-\xbf]?").replace_all(bytes, "\u{fffd}".as_bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

fn base64(text: &[u8]) -> Option<Vec<u8>> {
    const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let [digits, padding] = groups!(text, "([A-Za-z0-9+/]*)(=*)")?;
    if !matches!((digits.len() % 4, padding.len()), (0 | 2 | 3, 0) | (2, 2) | (3, 1)) {
        return None;
    }
    let bits: String =
        digits.chars().map(|c| format!("{:06b}", ALPHABET.find(c).unwrap())).collect();
    (0..bits.len() / 8).map(|byte| u8::from_str_radix(&bits[byte * 8..][..8], 2).ok()).collect()
}
