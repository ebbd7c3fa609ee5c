//! JSON scalars to each primitive type, with each flavor's coercions.

use arrow_array::ArrayRef;
use arrow_array::types::{Float32Type, Float64Type};

use super::digits::Digits;
use super::tape::{self, Kind, Token};
use super::{Flavor, Json};
use crate::error::Result;
use crate::options::TimeZone;
use crate::report::{FaultKind, Faults};
use crate::row_format::time_text::{DateText, TimestampText};
use crate::row_format::tree::{At, Input, Leaf, Texts};
use crate::schema::HiveType;
use crate::values::read::time_pattern::TimestampFormats;
use crate::values::read::{decode_base64, parse_java_double};

impl Json<'_> {
    pub(super) fn scalars(
        &self,
        leaf: &mut Leaf,
        cells: &[u32],
        input: &mut Input<'_>,
        faults: &mut Faults,
    ) -> Result<ArrayRef> {
        let data_type = &leaf.data_type.clone();
        Ok(match data_type {
            HiveType::Boolean => leaf.booleans(cells, faults, |cell, at| match self.token(cell) {
                Token { kind: Kind::Null, .. } => None,
                Token { kind: kind @ (Kind::True | Kind::False), .. } => Some(kind == Kind::True),
                token => self.other_boolean(token, at),
            }),
            HiveType::TinyInt | HiveType::SmallInt | HiveType::Int | HiveType::BigInt => leaf
                .integers(cells, faults, |cell, bits, at| {
                    let token = self.token(cell);
                    let value =
                        (token.kind == Kind::Integer).then(|| tape::integer(self.raw(token)));
                    match value.flatten().filter(|&value| fits(value, bits)) {
                        None if token.kind != Kind::Null => {
                            self.other_integer(token, data_type, bits, at)
                        }
                        value => value,
                    }
                }),
            HiveType::Float => leaf.values::<Float32Type, _>(cells, faults, |cell, at| {
                let double = self.double(self.token(cell), data_type, at)?;
                if double.is_finite() && (double as f32).is_infinite() {
                    out_of_range(self.raw(self.token(cell)), data_type, at);
                }
                Some(double as f32)
            }),
            HiveType::Double => leaf.values::<Float64Type, _>(cells, faults, |cell, at| {
                self.double(self.token(cell), data_type, at)
            }),
            HiveType::Binary => leaf.binaries(cells, faults, |cell, bytes, at| {
                self.binary(self.token(cell), bytes, at)
            }),
            HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) => {
                leaf.texts(cells, input, faults, |cell, texts, at| match self.token(cell) {
                    Token { kind: Kind::Null, .. } => {}
                    token @ Token { kind: Kind::Text, .. } => texts.push(self.raw(token)),
                    _ => self.other_string(cell, data_type, texts, at),
                })?
            }
            _ => {
                let array = leaf.texts(cells, input, faults, |cell, texts, at| {
                    self.spelled(self.token(cell), data_type, texts, at);
                })?;
                self.note_failures(&array, cells, data_type, faults);
                array
            }
        })
    }

    fn other_boolean(&self, token: Token, at: &mut At<'_>) -> Option<bool> {
        let is_nested = matches!(token.kind, Kind::Array | Kind::Object);
        let text = if is_nested { self.shown(token).into() } else { self.string(token, at) };
        let is = |words: &[&str]| {
            words.iter().any(|word| text.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
        };
        let meant = if is(&["true", "1", "t", "yes"]) {
            Some(true)
        } else {
            is(&["false", "0", "f", "no"]).then_some(false)
        };
        let read = match self.rules.flavor {
            Flavor::OpenX => Some(text.eq_ignore_ascii_case(b"true")),
            _ if is_nested => return self.mismatch(token, &HiveType::Boolean, at),
            Flavor::Hive if token.kind == Kind::Integer => Some(tape::integer(&text) != Some(0)),
            Flavor::Hive => {
                Some(!text.eq_ignore_ascii_case(b"false") && text.trim_ascii() != b"false")
            }
            Flavor::Lines if is(&["", "null"]) => return None,
            Flavor::Lines => meant,
        };
        if read.is_none() || read != meant {
            let result = read.map_or("NULL".into(), |value| value.to_string());
            at.note(FaultKind::Unparsable, self.shown(token), || {
                format!("the value is not a BOOLEAN, and would be read as {result}")
            });
        } else if !is(&["true", "false"]) {
            at.faults.count(FaultKind::Respelled, 1);
        }
        read
    }

    /// Any value but a whole number that fits.
    fn other_integer(
        &self,
        token: Token,
        data_type: &HiveType,
        bits: u32,
        at: &mut At<'_>,
    ) -> Option<i64> {
        let flavor = self.rules.flavor;
        let text = match token.kind {
            Kind::Integer | Kind::Float => return self.cut_number(token, data_type, bits, at),
            Kind::Text | Kind::Escaped => self.string(token, at),
            _ => return self.other_number(token, data_type, at).map(|number| number as i64),
        };
        // Hive reads the narrow types as an INT, and then drops the high bits.
        let read_bits = if flavor == Flavor::Hive { bits.max(32) } else { bits };
        let parsed = match flavor {
            Flavor::OpenX => openx_integer(&text),
            _ => String::from_utf8_lossy(text.trim_ascii()).parse().ok(),
        };
        let value = match parsed.filter(|&value| fits(value, read_bits)) {
            Some(value) => value,
            None if flavor == Flavor::OpenX => return self.mismatch(token, data_type, at),
            None => {
                let has_digits_only = text.trim_ascii().iter().skip(1).all(u8::is_ascii_digit);
                let double = parse_java_double(&text).filter(|double| !double.is_nan());
                let Some(double) = double.filter(|_| !has_digits_only) else {
                    return self.not_a_number(token, data_type, at).map(|()| 0);
                };
                let value = saturate(double, read_bits);
                note_fraction(double != value as f64, self.raw(token), data_type, at);
                value
            }
        };
        self.narrowed(value, fits(value, bits), token, data_type, at)
    }

    fn cut_number(
        &self,
        token: Token,
        data_type: &HiveType,
        bits: u32,
        at: &mut At<'_>,
    ) -> Option<i64> {
        let raw = self.raw(token);
        if let (Kind::Integer, Some(value)) = (token.kind, tape::integer(raw)) {
            return self.narrowed(value, false, token, data_type, at);
        }
        let digits = Digits::of(raw);
        let (value, is_whole) = digits.low_bits();
        let is_in_range = is_whole && fits(value, bits);
        if is_in_range {
            note_fraction(digits.has_fraction(), raw, data_type, at);
        }
        let double = (self.rules.flavor == Flavor::OpenX).then(|| digits.as_double()).flatten();
        let value =
            double.filter(|_| !is_in_range).map_or(value, |double| saturate(double, bits.max(32)));
        self.narrowed(value, is_in_range, token, data_type, at)
    }

    fn narrowed(
        &self,
        value: i64,
        fits: bool,
        token: Token,
        data_type: &HiveType,
        at: &mut At<'_>,
    ) -> Option<i64> {
        if !fits {
            out_of_range(self.raw(token), data_type, at);
        }
        (fits || self.rules.flavor != Flavor::Lines).then_some(value)
    }

    /// A boolean or a collection in a numeric column.
    fn other_number(&self, token: Token, data_type: &HiveType, at: &mut At<'_>) -> Option<f64> {
        if self.rules.flavor != Flavor::Hive || !matches!(token.kind, Kind::True | Kind::False) {
            return self.mismatch(token, data_type, at);
        }
        at.faults.count(FaultKind::Respelled, 1);
        Some((token.kind == Kind::True).into())
    }

    /// Notes a string that is no number. `Some` stands for the zero that Hive makes of it.
    fn not_a_number(&self, token: Token, data_type: &HiveType, at: &mut At<'_>) -> Option<()> {
        match self.rules.flavor {
            Flavor::Hive => {
                let message = || {
                    format!("the string is not a valid {}, and Hive reads it as 0", name(data_type))
                };
                at.note(FaultKind::Unparsable, self.raw(token), message);
                Some(())
            }
            Flavor::Lines if self.raw(token).trim_ascii().is_empty() => None,
            _ => self.mismatch(token, data_type, at),
        }
    }

    #[inline]
    fn double(&self, token: Token, data_type: &HiveType, at: &mut At<'_>) -> Option<f64> {
        let double = match token.kind {
            Kind::Null => return None,
            Kind::Integer | Kind::Float => {
                let raw = self.raw(token);
                match (token.kind == Kind::Integer).then(|| tape::integer(raw)).flatten() {
                    Some(integer) => integer as f64,
                    None => fast_float2::parse(raw).ok()?,
                }
            }
            Kind::Text | Kind::Escaped => {
                let double = parse_java_double(&self.string(token, at));
                return double.or_else(|| self.not_a_number(token, data_type, at).map(|()| 0.0));
            }
            _ => return self.other_number(token, data_type, at),
        };
        if double.is_infinite() {
            out_of_range(self.raw(token), data_type, at);
        }
        // Hive goes through a decimal, which has no negative zero.
        Some(if self.rules.flavor == Flavor::Hive { double + 0.0 } else { double })
    }

    fn binary(&self, token: Token, bytes: &mut Vec<u8>, at: &mut At<'_>) -> Option<()> {
        let is_hive = self.rules.flavor == Flavor::Hive;
        let is_string = match token.kind {
            Kind::Text | Kind::Escaped => true,
            Kind::Integer | Kind::Float | Kind::True | Kind::False if is_hive => false,
            _ => return self.mismatch(token, &HiveType::Binary, at),
        };
        let text = self.scalar_text(token, at);
        if is_string && (!is_hive || text.len().is_multiple_of(4)) && decode_base64(&text, bytes) {
            return Some(());
        }
        is_hive
            .then(|| *bytes = text.into_owned())
            .or_else(|| self.mismatch(token, &HiveType::Binary, at))
    }

    fn other_string(
        &self,
        cell: u32,
        data_type: &HiveType,
        texts: &mut Texts<'_>,
        at: &mut At<'_>,
    ) {
        let token = self.token(cell);
        match token.kind {
            Kind::Escaped => texts.push_with(|text| self.unescape(token, text, at)),
            Kind::Array | Kind::Object
                if *data_type == HiveType::String && !self.rules.refuses_json_as_text =>
            {
                texts.push_with(|text| self.print(cell, text, at));
            }
            Kind::Array | Kind::Object => _ = self.mismatch::<()>(token, data_type, at),
            _ => {
                let text = self.scalar_text(token, at);
                at.faults.count(FaultKind::Respelled, (*text != *self.raw(token)).into());
                texts.push(&text);
            }
        }
    }

    /// Pushes the text of a value whose grammar is that of delimited text.
    #[inline]
    fn spelled(&self, token: Token, data_type: &HiveType, texts: &mut Texts<'_>, at: &mut At<'_>) {
        let flavor = self.rules.flavor;
        let text = match token.kind {
            Kind::Null => return,
            Kind::Array | Kind::Object => return self.mismatch(token, data_type, at).unwrap_or(()),
            Kind::Text => self.raw(token).into(),
            Kind::Float if self.raw(token).iter().all(|byte| byte & !b' ' != b'E') => {
                self.raw(token).into()
            }
            _ => self.scalar_text(token, at),
        };
        match data_type {
            HiveType::Date if flavor == Flavor::OpenX && token.kind == Kind::Integer => {
                texts.push_display(DateText(
                    tape::integer(&text).unwrap_or(i64::MAX).clamp(-1 << 31, 1 << 31),
                ));
            }
            HiveType::Date => texts.push_date(&text),
            HiveType::Timestamp if flavor == Flavor::OpenX => {
                self.openx_timestamp(token, &text, texts, at)
            }
            HiveType::Timestamp | HiveType::TimestampLocalTz => {
                texts.push_timestamp(&text, self.rules.timestamp_formats.first(), at);
            }
            HiveType::IntervalYearMonth | HiveType::IntervalDayTime if flavor != Flavor::Lines => {
                self.mismatch::<()>(token, data_type, at);
            }
            _ => texts.push(&text),
        }
    }

    /// Where text that does not parse is NULL in other SerDes, these fail on some types.
    fn note_failures(
        &self,
        array: &ArrayRef,
        cells: &[u32],
        data_type: &HiveType,
        faults: &mut Faults,
    ) {
        let fails = match data_type {
            HiveType::Date | HiveType::TimestampLocalTz => self.rules.flavor != Flavor::Lines,
            _ => *data_type == HiveType::Timestamp && self.rules.flavor == Flavor::OpenX,
        };
        if let Some(nulls) =
            array.nulls().filter(|_| fails && faults.policy().allows(FaultKind::Unparsable))
        {
            for index in (!nulls.inner()).set_indices() {
                self.mismatch::<()>(self.token(cells[index]), data_type, &mut At { faults, index });
            }
        }
    }

    fn openx_timestamp(&self, token: Token, text: &[u8], texts: &mut Texts<'_>, at: &mut At<'_>) {
        static WITH_OFFSET: std::sync::LazyLock<[TimestampFormats; 3]> =
            std::sync::LazyLock::new(|| {
                let patterns = [
                    "iso8601",
                    "uuuu-MM-dd'T'HH:mm[:ss][.SSSSSSSSS][.SSSSSS][.SSS]XX",
                    "uuuu-MM-dd'T'HH:mmXXX",
                ];
                patterns
                    .map(|pattern| TimestampFormats::parse_list(pattern).expect("a valid pattern"))
            });
        static UTC: std::sync::LazyLock<TimeZone> = std::sync::LazyLock::new(TimeZone::default);
        let read = |formats: &[TimestampFormats]| {
            formats.iter().find_map(|it| it.parse_instant(text, &UTC))
        };
        let moment = if !self.rules.timestamp_formats.is_empty() {
            read(&self.rules.timestamp_formats)
        } else if let Some(utc) = text.strip_suffix(b"Z").filter(|text| text.contains(&b'T')) {
            return texts.push(utc);
        } else if text.contains(&b':') {
            let has_offset = text.iter().rev().take(6).any(|byte| b"+-".contains(byte));
            let Some(moment) = has_offset.then(|| read(&*WITH_OFFSET)).flatten() else {
                return texts.push(text);
            };
            Some(moment)
        } else {
            epoch_moment(text, at)
        };
        match moment {
            Some((seconds, nanos)) => texts.push_display(TimestampText(seconds, nanos)),
            None if at.allows(FaultKind::Respelled) || !self.rules.timestamp_formats.is_empty() => {
                self.mismatch::<()>(token, &HiveType::Timestamp, at);
            }
            None => texts.push(text),
        }
    }

    /// Whether OpenX would give a union this member's tag.
    pub(super) fn openx_takes(&self, token: Token, member: &HiveType) -> bool {
        let is_string = matches!(token.kind, Kind::Text | Kind::Escaped);
        let is_number = matches!(token.kind, Kind::Integer | Kind::Float);
        match member {
            HiveType::Array(_) => token.kind == Kind::Array,
            HiveType::Map(..) | HiveType::Struct(_) => token.kind == Kind::Object,
            HiveType::TinyInt | HiveType::SmallInt | HiveType::Int | HiveType::BigInt => {
                is_number || is_string && openx_integer(self.raw(token)).is_some()
            }
            HiveType::Float | HiveType::Double => {
                is_number || is_string && parse_java_double(self.raw(token)).is_some()
            }
            HiveType::Boolean
            | HiveType::String
            | HiveType::Decimal { .. }
            | HiveType::Union(_) => true,
            HiveType::Date | HiveType::Timestamp => {
                is_number || is_string && self.raw(token).first().is_some_and(u8::is_ascii_digit)
            }
            _ => is_string,
        }
    }
}

#[inline]
fn fits(value: i64, bits: u32) -> bool {
    value << (64 - bits) >> (64 - bits) == value
}

/// As Java casts a double to an `int` or a `long`.
fn saturate(double: f64, bits: u32) -> i64 {
    if bits == 64 { double as i64 } else { (double as i32).into() }
}

fn name(data_type: &HiveType) -> String {
    data_type.to_string().to_uppercase()
}

#[cold]
fn out_of_range(text: &[u8], data_type: &HiveType, at: &mut At<'_>) {
    at.note(FaultKind::Overflow, text, || {
        format!("the value is out of range for {}", name(data_type))
    });
}

fn note_fraction(is_lost: bool, text: &[u8], data_type: &HiveType, at: &mut At<'_>) {
    let kind = if is_lost { FaultKind::Truncated } else { FaultKind::ZeroTail };
    at.note(kind, text, || format!("{} would keep only part of the value", name(data_type)));
}

fn openx_integer(text: &[u8]) -> Option<i64> {
    match text {
        [b'0', b'x' | b'X', ..] => tape::integer(text),
        _ => std::str::from_utf8(text).ok()?.parse().ok(),
    }
}

/// Seconds from 1970 or, from 13 digits on, milliseconds.
fn epoch_moment(text: &[u8], at: &mut At<'_>) -> Option<(i64, u32)> {
    let millis = if text.contains(&b'.') {
        let millis = (parse_java_double(text)? * 1000.0) as i64;
        if Digits::of(text).stripped() != Digits::of(format!("{millis}e-3").as_bytes()).stripped() {
            at.note(FaultKind::Precision, text, || {
                "OpenX keeps only whole milliseconds of these seconds".into()
            });
        }
        millis
    } else {
        let count: i64 = std::str::from_utf8(text).ok()?.parse().ok()?;
        if text.len() >= 13 { count } else { count * 1000 }
    };
    Some((millis.div_euclid(1000), millis.rem_euclid(1000) as u32 * 1_000_000))
}
