//! A pattern's letters to the steps that read it.

use crate::error::{Error, Result};

/// A number that text can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Era,
    YearOfEra,
    Year,
    WeekYear,
    Month,
    Day,
    DayOfYear,
    Weekday,
    HalfDay,
    Hour,
    ClockHour,
    HourOfHalf,
    ClockHourOfHalf,
    Minute,
    Second,
    Nano,
    Offset,
}

pub(super) const FIELD_COUNT: usize = Field::Offset as usize + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Never,
    Minus,
    /// A minus, or a plus exactly when there are more digits than the least.
    PlusIfLong,
}

/// A run of digits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub field: Field,
    pub least: usize,
    pub most: usize,
    pub sign: Sign,
    /// The digits to leave for the fixed-width numbers that follow at once.
    pub reserved: usize,
    /// The field's value is `digits * scale + base`.
    pub scale: i64,
    pub base: i64,
}

/// An offset from UTC.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    pub zero: &'static str,
    pub has_colons: bool,
    /// How many of the hours, minutes and seconds there are.
    pub least: usize,
    pub most: usize,
}

pub(super) const ISO_OFFSET: Offset = Offset { zero: "Z", has_colons: true, least: 2, most: 3 };

#[derive(Clone, Debug)]
pub(super) enum Step {
    Literal(u8),
    Number(Number),
    /// One of these words. The first stands for the given value.
    Word(Field, &'static [&'static str], i64),
    /// An optional point, and up to nine digits.
    IsoFraction,
    Offset(Offset),
    Zone {
        reads_names: bool,
    },
    Optional(Vec<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Letters,
    Iso8601,
    Rfc1123,
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub steps: Vec<Step>,
    pub style: Style,
}

const MONTHS: &[&str] = &[
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const SHORT_MONTHS: &[&str] =
    &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: &[&str] =
    &["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const SHORT_WEEKDAYS: &[&str] = &["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MOST_DIGITS: usize = 19;
const DEEPEST_BRACKETS: usize = 32;

impl Pattern {
    pub fn compile(pattern: &str) -> Result<Self> {
        let letters = |text: &str| {
            steps(&mut text.as_bytes(), 0).map_err(|error| error.with_text(pattern.as_bytes()))
        };
        Ok(match pattern {
            "iso8601" => {
                let mut steps = letters("uuuu-MM-dd'T'HH:mm:ss")?;
                steps.extend([Step::IsoFraction, Step::Offset(ISO_OFFSET)]);
                Self { steps, style: Style::Iso8601 }
            }
            "rfc1123" => {
                let mut steps = letters("[EEE, ]d MMM u H:m[:s] ")?;
                steps.push(Step::Offset(Offset {
                    zero: "GMT",
                    has_colons: false,
                    least: 1,
                    most: 3,
                }));
                Self { steps, style: Style::Rfc1123 }
            }
            _ => Self { steps: letters(pattern)?, style: Style::Letters },
        })
    }
}

fn invalid(reason: &str) -> Error {
    Error::invalid(format!("a pattern in timestamp.formats has {reason}"))
        .with_fix("write it as for java.time, such as yyyy-MM-dd'T'HH:mm:ss.SSS")
}

/// Compiles up to the end of the pattern, or of the open bracket.
fn steps(pattern: &mut &[u8], depth: usize) -> Result<Vec<Step>> {
    let mut compiled = Vec::new();
    while let Some(&byte) = pattern.split_off_first() {
        match byte {
            b'[' if depth == DEEPEST_BRACKETS => return Err(invalid("too many open brackets")),
            b'[' => compiled.push(Step::Optional(steps(pattern, depth + 1)?)),
            b']' if depth == 0 => return Err(invalid("a `]` without a `[`")),
            b']' => break,
            b'#' | b'{' | b'}' => return Err(invalid("an unquoted `#`, `{` or `}`")),
            b'\'' => compiled.extend(quoted(pattern)?.into_iter().map(Step::Literal)),
            b'a'..=b'z' | b'A'..=b'Z' => {
                let repeats = pattern.iter().take_while(|&&next| next == byte).count();
                *pattern = &pattern[repeats..];
                compiled.push(letter(byte, repeats + 1)?);
            }
            _ => compiled.push(Step::Literal(byte)),
        }
    }
    reserve_digits(&mut compiled);
    Ok(compiled)
}

fn quoted(pattern: &mut &[u8]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        let byte = *pattern.split_off_first().ok_or_else(|| invalid("an unclosed quote"))?;
        if byte == b'\'' {
            let Some(rest) = pattern.strip_prefix(b"'") else {
                return Ok(if text.is_empty() { vec![byte] } else { text });
            };
            *pattern = rest;
        }
        text.push(byte);
    }
}

/// Lets `yyyyMMdd` work: the first number of a run leaves the others their digits, if their widths
/// are all fixed.
fn reserve_digits(steps: &mut [Step]) {
    let mut following = Some(0);
    for step in steps.iter_mut().rev() {
        following = match step {
            Step::Number(number) if number.least == number.most => {
                following.map(|digits| digits + number.most)
            }
            Step::Number(number) => {
                number.reserved = following.unwrap_or(0);
                None
            }
            _ => Some(0),
        };
    }
}

fn number(field: Field, least: usize, most: usize, sign: Sign) -> Number {
    Number { field, least, most, sign, reserved: 0, scale: 1, base: 0 }
}

fn letter(letter: u8, count: usize) -> Result<Step> {
    let field = match letter {
        b'y' => Field::YearOfEra,
        b'u' => Field::Year,
        b'Y' => Field::WeekYear,
        b'M' | b'L' => Field::Month,
        b'd' => Field::Day,
        b'D' => Field::DayOfYear,
        b'H' => Field::Hour,
        b'k' => Field::ClockHour,
        b'K' => Field::HourOfHalf,
        b'h' => Field::ClockHourOfHalf,
        b'm' => Field::Minute,
        b's' => Field::Second,
        _ => Field::Nano,
    };
    let digits = |least, most, sign| Step::Number(number(field, least, most, sign));
    let offset =
        |zero, has_colons, least, most| Step::Offset(Offset { zero, has_colons, least, most });
    let zero = if letter == b'x' { "" } else { "Z" };
    Ok(match (letter, count) {
        (b'y' | b'u' | b'Y', 2) => {
            Step::Number(Number { base: 2000, ..number(field, 2, 2, Sign::Never) })
        }
        (b'y' | b'u' | b'Y', 1 | 3) => digits(count, MOST_DIGITS, Sign::Minus),
        (b'y' | b'u' | b'Y', 4..=MOST_DIGITS) => digits(count, MOST_DIGITS, Sign::PlusIfLong),
        (b'M' | b'L' | b'd' | b'D' | b'H' | b'k' | b'K' | b'h' | b'm' | b's', 1) => {
            digits(1, MOST_DIGITS, Sign::Minus)
        }
        (b'M' | b'L' | b'd' | b'H' | b'k' | b'K' | b'h' | b'm' | b's', 2) => {
            digits(2, 2, Sign::Never)
        }
        (b'D', 2 | 3) => digits(count, 3, Sign::Never),
        (b'S', 1..=9) => {
            let scale = 10i64.pow(9 - count as u32);
            Step::Number(Number { scale, ..number(field, count, count, Sign::Never) })
        }
        (b'n', 1..=MOST_DIGITS) => digits(count, MOST_DIGITS, Sign::Never),
        (b'M' | b'L', 3) => Step::Word(field, SHORT_MONTHS, 1),
        (b'M' | b'L', 4) => Step::Word(field, MONTHS, 1),
        (b'E', 1..=3) => Step::Word(Field::Weekday, SHORT_WEEKDAYS, 0),
        (b'E', 4) => Step::Word(Field::Weekday, WEEKDAYS, 0),
        (b'a', 1) => Step::Word(Field::HalfDay, &["AM", "PM"], 0),
        (b'G', 1..=3) => Step::Word(Field::Era, &["BC", "AD"], 0),
        (b'G', 4) => Step::Word(Field::Era, &["Before Christ", "Anno Domini"], 0),
        (b'X' | b'x', 1) => offset(zero, false, 1, 2),
        (b'X' | b'x', 2..=5) => offset(zero, count % 2 == 1, 2, 1 + count / 2),
        (b'Z', 1..=3) => offset("", false, 2, 2),
        (b'Z', 5) => Step::Offset(ISO_OFFSET),
        (b'V', 2) => Step::Zone { reads_names: false },
        (b'z', 1..=3) => Step::Zone { reads_names: true },
        _ => return Err(unknown_letters(letter, count)),
    })
}

fn unknown_letters(letter: u8, count: usize) -> Error {
    let letters = char::from(letter).to_string().repeat(count.min(MOST_DIGITS + 1));
    let java_has_them = b"QqwWecFBgpvOAN".contains(&letter)
        || matches!((letter, count), (b'M' | b'L' | b'E' | b'G', 5) | (b'z' | b'Z', 4));
    match java_has_them {
        true => Error::unsupported(format!("`{letters}` in timestamp.formats is not supported")),
        false => invalid(&format!("`{letters}`, which means nothing")),
    }
}
