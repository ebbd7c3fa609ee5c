//! DECIMAL.

use arrow_array::ArrayRef;
use arrow_array::types::Decimal128Type;
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

use super::cursor::{Cursor, is_zero, trim, value_of};
use super::primitive::{Parsed, Primitive, array_of};
use super::text::Results;
use crate::report::FaultKind;
use crate::simd::{Group, NumberWidth, Outcome};

const MAX_DIGITS: usize = 38;

static POWERS_OF_TEN: [u128; MAX_DIGITS + 1] = {
    let mut powers = [1; MAX_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MAX_DIGITS {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

pub(super) struct Decimal {
    precision: usize,
    scale: usize,
    width: NumberWidth,
}

impl Decimal {
    pub fn new(precision: u8, scale: u8) -> Self {
        let precision = usize::from(precision).min(MAX_DIGITS);
        Self { precision, scale: usize::from(scale).min(precision), width: NumberWidth::default() }
    }

    /// What digits with `places` of them after the point are multiplied by, and must stay under.
    fn scaling(&self, places: usize) -> (i128, u64) {
        match self.scale.checked_sub(places) {
            Some(missing) => {
                let limit = POWERS_OF_TEN[self.precision - missing];
                (POWERS_OF_TEN[missing] as i128, u64::try_from(limit).unwrap_or(u64::MAX))
            }
            None => (0, 0),
        }
    }
}

/// `digits` divided by ten to the power of `scale`, and whether digits were lost on the way.
struct Unscaled {
    digits: u128,
    scale: i64,
    is_rounded: bool,
}

impl Unscaled {
    /// The first 38 digits, rounded by the next. `None` if that does not hold the whole part.
    fn new(whole: &[u8], fraction: &[u8]) -> Option<Self> {
        let whole = &whole[whole.iter().take_while(|&&digit| digit == b'0').count()..];
        let room = MAX_DIGITS.checked_sub(whole.len())?;
        let (kept, dropped) = fraction.split_at(fraction.len().min(room));
        let digits = whole.chunks(19).chain(kept.chunks(19)).fold(0, |value, chunk| {
            value * POWERS_OF_TEN[chunk.len()] + u128::from(value_of(chunk))
        });
        let digits = digits + u128::from(dropped.first().is_some_and(|&digit| digit >= b'5'));
        Some(Self { digits, scale: kept.len() as i64, is_rounded: !is_zero(dropped) })
    }

    /// Rounds half away from zero to at most `scale` places.
    fn round_to(&mut self, scale: usize) {
        let Ok(cut @ 1..) = usize::try_from(self.scale - scale as i64) else { return };
        let unit = POWERS_OF_TEN.get(cut).copied().unwrap_or(u128::MAX);
        let (kept, dropped) = (self.digits / unit, self.digits % unit);
        self.digits = kept + u128::from(dropped >= unit / 2);
        self.is_rounded |= dropped != 0;
        self.scale = scale as i64;
    }
}

/// The sign, the two parts of the mantissa and the exponent.
fn split(text: &[u8]) -> Option<(bool, [&[u8]; 2], i64)> {
    let is_blank = |byte| matches!(byte, b'\t' | 0x0b | 0x0c | b' ');
    let mut cursor = Cursor(trim(text, is_blank));
    let (negative, mantissa) = (cursor.sign(), cursor.decimal()?);
    let mut exponent = 0;
    if cursor.take(b"eE") {
        // Hive only asks that the text not end here, so blanks can stand in for the digits.
        let min_digits = usize::from(!is_blank(*text.last()?));
        let sign = if cursor.sign() { -1 } else { 1 };
        exponent = sign * cursor.number(min_digits, usize::MAX).filter(|&size| size <= 99)? as i64;
    }
    cursor.end().map(|()| (negative, mantissa.into(), exponent))
}

impl Primitive for Decimal {
    type Value = i128;

    fn parse_common(
        &mut self,
        group: &mut Group<'_>,
        results: &mut Results,
        values: &mut Vec<i128>,
    ) -> Outcome {
        let mut outcome = group.fractions(&mut self.width, &mut results.numbers);
        let count = group.cells.len();
        let (digits, shapes) = (&results.numbers.digits[..count], &results.numbers.shapes[..count]);
        let (_, limit) = self.scaling(self.scale);
        let at_scale = group.with_places(&results.numbers, self.scale, limit);
        if outcome.parsed & !outcome.null & !at_scale & group.cells.mask() == 0 {
            values.extend(digits.iter().map(|&digits| i128::from(digits)));
            return outcome;
        }
        let mut misfits = 0;
        values.extend(digits.iter().zip(shapes).enumerate().map(|(index, (&digits, &shape))| {
            let (factor, limit) = self.scaling(usize::from(shape as u8));
            misfits |= u64::from(digits.unsigned_abs() >= limit) << index;
            factor.wrapping_mul(digits.into())
        }));
        outcome.parsed &= !misfits;
        outcome
    }

    fn parse(&self, text: &[u8]) -> Parsed<i128> {
        let Some((negative, [whole, fraction], exponent)) = split(text) else {
            return Parsed::UNPARSABLE;
        };
        let Some(mut number) = Unscaled::new(whole, fraction) else { return Parsed::OVERFLOW };
        // Hive rounds to 38 places after applying the exponent, and only then to the scale.
        number.scale -= exponent;
        number.round_to(MAX_DIGITS);
        number.round_to(self.scale);
        let missing = (self.scale as i64 - number.scale) as usize;
        let magnitude = match self.precision.checked_sub(missing) {
            _ if number.digits == 0 => 0,
            Some(room) if number.digits < POWERS_OF_TEN[room] => {
                (number.digits * POWERS_OF_TEN[missing]) as i128
            }
            _ => return Parsed::OVERFLOW,
        };
        Parsed::exact(if negative { -magnitude } else { magnitude })
            .with(number.is_rounded.then_some(FaultKind::Rounded))
    }

    fn key(value: i128) -> Option<u128> {
        Some(value.cast_unsigned())
    }

    fn array(values: Vec<i128>, nulls: Option<NullBuffer>, arrow: &DataType) -> ArrayRef {
        array_of::<Decimal128Type>(values, nulls, arrow)
    }
}
