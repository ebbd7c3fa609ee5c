//! TINYINT, SMALLINT, INT and BIGINT.

use std::marker::PhantomData;

use arrow_array::{ArrayRef, ArrowPrimitiveType};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::DataType;

use super::cursor::{Cursor, is_zero, value_of};
use super::primitive::{Parsed, Primitive, array_of};
use super::text::Results;
use crate::report::FaultKind;
use crate::simd::{Group, NumberWidth, Outcome};

/// `[+-]? digits* (. digits*)?` with at least one digit. Hive drops the fraction.
pub(crate) fn parse_integer<T: TryFrom<i128>>(text: &[u8]) -> Parsed<T> {
    let mut cursor = Cursor(text);
    let negative = cursor.sign();
    let (Some((whole, fraction)), Some(())) = (cursor.decimal(), cursor.end()) else {
        return Parsed::UNPARSABLE;
    };
    let magnitude = i128::from(value_of(whole));
    let Ok(value) = T::try_from(if negative { -magnitude } else { magnitude }) else {
        return Parsed::OVERFLOW;
    };
    Parsed::exact(value).with(match fraction {
        [] => None,
        _ if is_zero(fraction) => Some(FaultKind::ZeroTail),
        _ => Some(FaultKind::Truncated),
    })
}

pub(super) struct Integer<T> {
    width: NumberWidth,
    arrow: PhantomData<fn() -> T>,
}

impl<T> Default for Integer<T> {
    fn default() -> Self {
        Self { width: NumberWidth::default(), arrow: PhantomData }
    }
}

impl<T: ArrowPrimitiveType<Native: TryFrom<i128> + Into<i64>>> Primitive for Integer<T> {
    type Value = T::Native;

    fn parse_common(
        &mut self,
        group: &mut Group<'_>,
        results: &mut Results,
        values: &mut Vec<T::Native>,
    ) -> Outcome {
        let max = i64::MAX >> (64 - 8 * size_of::<T::Native>());
        let outcome = group.integers(max, &mut self.width, &mut results.numbers);
        let digits = results.numbers.digits[..group.cells.len()].iter();
        values.extend(digits.map(|&value| T::Native::usize_as(value as usize)));
        outcome
    }

    fn parse(&self, text: &[u8]) -> Parsed<T::Native> {
        parse_integer(text)
    }

    fn key(value: T::Native) -> Option<u128> {
        Some(value.into().cast_unsigned().into())
    }

    fn array(values: Vec<T::Native>, nulls: Option<NullBuffer>, arrow: &DataType) -> ArrayRef {
        array_of::<T>(values, nulls, arrow)
    }
}
