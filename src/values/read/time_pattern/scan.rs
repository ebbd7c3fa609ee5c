//! Text to the fields that a pattern names.

use super::compile::{FIELD_COUNT, Field, ISO_OFFSET, Number, Offset, Pattern, Sign, Step, Style};
use super::resolve::Resolved;
use super::split_digits;
use crate::options::TimeZone;

/// The fields read so far.
#[derive(Clone, Default)]
pub(super) struct Fields {
    values: [i64; FIELD_COUNT],
    present: u32,
    pub zone: Option<TimeZone>,
}

impl Fields {
    pub fn get(&self, field: Field) -> Option<i64> {
        (self.present & 1 << field as u32 != 0).then_some(self.values[field as usize])
    }

    /// Fails if the field already has another value.
    pub fn set(&mut self, field: Field, value: i64) -> Option<()> {
        self.get(field).is_none_or(|old| old == value).then(|| {
            self.present |= 1 << field as u32;
            self.values[field as usize] = value;
        })
    }
}

impl Pattern {
    pub(super) fn read(&self, text: &[u8]) -> Option<Resolved> {
        let ignores_case = self.style != Style::Letters;
        let mut scan = Scan { text, fields: Fields::default(), ignores_case };
        scan.run(&self.steps).filter(|()| scan.text.is_empty())?;
        scan.fields.resolve(self.style)
    }
}

/// The abbreviations that name a region's zone, whichever season they belong to.
const ZONE_NAMES: &[(&str, &str, &str)] = &[
    ("EST", "EDT", "America/New_York"),
    ("CST", "CDT", "America/Chicago"),
    ("MST", "MDT", "America/Denver"),
    ("PST", "PDT", "America/Los_Angeles"),
    ("CET", "CEST", "Europe/Paris"),
    ("JST", "JDT", "Asia/Tokyo"),
];
const LONGEST_ZONE_ID: usize = 32;

#[derive(Clone)]
struct Scan<'a> {
    text: &'a [u8],
    fields: Fields,
    ignores_case: bool,
}

impl Scan<'_> {
    fn run(&mut self, steps: &[Step]) -> Option<()> {
        for step in steps {
            match step {
                Step::Literal(byte) => self.skip(&[*byte]).then_some(())?,
                Step::Number(number) => self.number(number)?,
                Step::Word(field, words, first) => {
                    let index = words.iter().position(|word| self.skip(word.as_bytes()))?;
                    self.fields.set(*field, first + index as i64)?;
                }
                Step::IsoFraction if self.skip(b".") => {
                    let count = split_digits(self.text).0.len().min(9);
                    let nanos = self.digits(count)? * 10i64.pow(9 - count as u32);
                    self.fields.set(Field::Nano, nanos)?;
                }
                Step::IsoFraction => {}
                Step::Offset(offset) => self.offset(offset)?,
                Step::Zone { reads_names } => self.zone(*reads_names)?,
                Step::Optional(steps) => {
                    let mut trial = self.clone();
                    if trial.run(steps).is_some() {
                        *self = trial;
                    }
                }
            }
        }
        Some(())
    }

    #[inline]
    fn skip(&mut self, word: &[u8]) -> bool {
        let Some((start, rest)) = self.text.split_at_checked(word.len()) else { return false };
        let is_there = start == word || self.ignores_case && start.eq_ignore_ascii_case(word);
        if is_there {
            self.text = rest;
        }
        is_there
    }

    #[inline]
    fn digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) = self.text.split_at_checked(count)?;
        let value = digits.iter().try_fold(0u64, |value, byte| {
            byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))
        })?;
        self.text = rest;
        value.try_into().ok()
    }

    #[inline]
    fn number(&mut self, number: &Number) -> Option<()> {
        if number.least == number.most {
            let value = self.digits(number.least)?;
            return self.fields.set(number.field, value * number.scale + number.base);
        }
        let is_negative = number.sign != Sign::Never && self.skip(b"-");
        let has_plus = number.sign == Sign::PlusIfLong && !is_negative && self.skip(b"+");
        let run = self.text.iter().take(number.most + number.reserved);
        let run = run.take_while(|byte| byte.is_ascii_digit()).count();
        let count = run.saturating_sub(number.reserved).max(number.least);
        let value = self.digits(count)?;
        let has_right_sign = match is_negative {
            true => value != 0,
            false => number.sign != Sign::PlusIfLong || has_plus == (count > number.least),
        };
        has_right_sign.then_some(())?;
        self.fields.set(number.field, if is_negative { -value } else { value })
    }

    fn offset(&mut self, offset: &Offset) -> Option<()> {
        if !offset.zero.is_empty() && self.skip(offset.zero.as_bytes()) {
            return self.fields.set(Field::Offset, 0);
        }
        let sign = if self.skip(b"+") { 1 } else { self.skip(b"-").then_some(-1)? };
        let mut seconds = 0;
        for (part, unit) in [3600, 60, 1].into_iter().enumerate().take(offset.most) {
            let before = self.text;
            let is_led = part == 0 || !offset.has_colons || self.skip(b":");
            match is_led.then(|| self.digits(2)).flatten().filter(|&value| value < 60) {
                Some(value) => seconds += value * unit,
                None if part < offset.least => return None,
                None => {
                    self.text = before;
                    break;
                }
            }
        }
        self.fields.set(Field::Offset, sign * seconds)
    }

    fn zone(&mut self, reads_names: bool) -> Option<()> {
        if self.skip(b"UTC") || self.skip(b"GMT0") || self.skip(b"GMT") || self.skip(b"UT") {
            let has_offset = matches!(self.text, [b'+' | b'-', ..]);
            return if has_offset {
                self.offset(&ISO_OFFSET)
            } else {
                self.fields.set(Field::Offset, 0)
            };
        }
        let is_in_id = |byte: &&u8| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte);
        let length = self.text.iter().take(LONGEST_ZONE_ID).take_while(is_in_id).count();
        if length < 2 || !self.text[0].is_ascii_uppercase() {
            return self.offset(&ISO_OFFSET);
        }
        let (id, rest) = self.text.split_at(length);
        let id = std::str::from_utf8(id).ok()?;
        let id = match ZONE_NAMES.iter().find(|names| names.0 == id || names.1 == id) {
            Some(names) if reads_names => names.2,
            _ if matches!(id, "EST" | "MST" | "HST" | "ROC") => return None,
            _ => id,
        };
        self.fields.zone = Some(id.parse().ok()?);
        self.text = rest;
        Some(())
    }
}
