//! A JSON number of any size, and what Java makes of it.

use std::fmt;

/// A number as Java's `BigDecimal` holds it: `digits` × 10^`exponent`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Digits {
    is_negative: bool,
    /// Without leading zeros, so zero has none.
    digits: String,
    exponent: i64,
}

impl Digits {
    /// Reads the text of a number token.
    pub fn of(number: &[u8]) -> Self {
        let number = String::from_utf8_lossy(number);
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((&number, "0"));
        let beyond = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let digits =
            mantissa.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0');
        Self {
            is_negative: mantissa.starts_with('-'),
            digits: digits.collect(),
            exponent: i64::from(exponent.parse().unwrap_or(beyond)) - places as i64,
        }
    }

    /// The same number without trailing zeros.
    pub fn stripped(mut self) -> Self {
        let kept = self.digits.trim_end_matches('0').len();
        self.exponent =
            if kept == 0 { 0 } else { self.exponent + (self.digits.len() - kept) as i64 };
        self.digits.truncate(kept);
        self
    }

    /// The number of digits before the point, which may be negative.
    fn places(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }

    pub fn has_fraction(&self) -> bool {
        self.digits.bytes().skip(self.places().max(0) as usize).any(|digit| digit != b'0')
    }

    /// The low 64 bits of the whole part, and whether they are all of it.
    pub fn low_bits(&self) -> (i64, bool) {
        // After 64 factors of ten, the low bits are all zero.
        let zeros = std::iter::repeat_n(b'0', self.exponent.clamp(0, 64) as usize);
        let whole = self.digits.bytes().take(self.places().max(0) as usize).chain(zeros);
        let sign = if self.is_negative { -1 } else { 1 };
        whole.fold((0, true), |(value, is_exact): (i64, bool), digit| {
            let (tens, overflows) = value.overflowing_mul(10);
            let (value, carries) = tens.overflowing_add(sign * i64::from(digit - b'0'));
            (value, is_exact && !overflows && !carries)
        })
    }

    /// The double whose shortest spelling is this number, if there is one.
    pub fn as_double(&self) -> Option<f64> {
        let sign = if self.is_negative { "-" } else { "" };
        let double: f64 = format!("{sign}0{}e{}", self.digits, self.exponent).parse().ok()?;
        let shortest = || Self::of(format!("{double:e}").as_bytes()).stripped();
        (double.is_finite() && shortest() == self.clone().stripped()).then_some(double)
    }

    /// As Java prints a double with these digits.
    pub fn to_double_text(&self) -> String {
        let mut number = self.clone().stripped();
        let sign = if std::mem::take(&mut number.is_negative) { "-" } else { "" };
        let places = number.places();
        match number.digits.split_at_checked(1) {
            None => format!("{sign}0.0"),
            Some(_) if (-2..=7).contains(&places) && number.exponent < 0 => {
                format!("{sign}{number}")
            }
            Some(_) if (1..=7).contains(&places) => {
                format!("{sign}{:0<1$}.0", number.digits, places as usize)
            }
            Some((first, rest)) => format!("{sign}{first}.{rest:0<1}E{}", places - 1),
        }
    }
}

/// As `BigDecimal.toString`.
impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.digits.is_empty() { "0" } else { &self.digits };
        let places = digits.len() as i64 + self.exponent;
        if self.is_negative && !self.digits.is_empty() {
            f.write_str("-")?;
        }
        match (self.exponent, places) {
            (0, _) => f.write_str(digits),
            (..0, 1..) => {
                write!(f, "{}.{}", &digits[..places as usize], &digits[places as usize..])
            }
            (..0, -5..) => write!(f, "0.{digits:0>0$}", -self.exponent as usize),
            _ => {
                let point = if digits.len() > 1 { "." } else { "" };
                write!(f, "{}{point}{}E{:+}", &digits[..1], &digits[1..], places - 1)
            }
        }
    }
}
