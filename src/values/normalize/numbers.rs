//! Integers, floats and decimals of other widths and scales.

use arrow_array::cast::AsArray as _;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, Float16Type, Float32Type,
    Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type,
    UInt64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_buffer::i256;
use arrow_schema::DataType;

use super::{Converted, convert, shared};
use crate::report::Faults;
use crate::schema::HiveType;

/// The values of an integer or decimal array.
struct Exact<'a> {
    unscaled: Box<dyn Fn(usize) -> i256 + 'a>,
    scale: i32,
}

impl<'a> Exact<'a> {
    fn of(array: &'a dyn Array) -> Option<Self> {
        fn widened<T>(array: &dyn Array) -> Box<dyn Fn(usize) -> i256 + '_>
        where
            T: ArrowPrimitiveType<Native: Into<i128>>,
        {
            let values = array.as_primitive::<T>().values();
            Box::new(|index| i256::from_i128(values[index].into()))
        }
        let (unscaled, scale) = match *array.data_type() {
            DataType::Int8 => (widened::<Int8Type>(array), 0),
            DataType::Int16 => (widened::<Int16Type>(array), 0),
            DataType::Int32 => (widened::<Int32Type>(array), 0),
            DataType::Int64 => (widened::<Int64Type>(array), 0),
            DataType::UInt8 => (widened::<UInt8Type>(array), 0),
            DataType::UInt16 => (widened::<UInt16Type>(array), 0),
            DataType::UInt32 => (widened::<UInt32Type>(array), 0),
            DataType::UInt64 => (widened::<UInt64Type>(array), 0),
            DataType::Decimal32(_, scale) => (widened::<Decimal32Type>(array), scale),
            DataType::Decimal64(_, scale) => (widened::<Decimal64Type>(array), scale),
            DataType::Decimal128(_, scale) => (widened::<Decimal128Type>(array), scale),
            DataType::Decimal256(_, scale) => {
                let values = array.as_primitive::<Decimal256Type>().values();
                (Box::new(|index: usize| values[index]) as _, scale)
            }
            _ => return None,
        };
        Some(Self { unscaled, scale: scale.into() })
    }

    fn show(&self, index: usize) -> String {
        use arrow_array::types::DecimalType as _;
        Decimal256Type::format_decimal((self.unscaled)(index), u8::MAX, self.scale as i8)
    }

    /// Gives each value at `scale`, and whether that is exact. Dropped digits round half away from
    /// zero if `rounds`, else toward it.
    fn rescaler(&self, scale: u8, rounds: bool) -> impl Fn(usize) -> (Option<i128>, bool) {
        let shift = i32::from(scale) - self.scale;
        let factor = i256::from(10).checked_pow(shift.unsigned_abs());
        move |index| match ((self.unscaled)(index), factor) {
            (value, _) if shift == 0 || value == i256::ZERO => (value.to_i128(), true),
            (value, _) if shift > 0 => {
                (factor.and_then(|factor| value.checked_mul(factor)?.to_i128()), true)
            }
            (_, None) => (Some(0), false),
            (value, Some(factor)) => {
                let rest = (value % factor).wrapping_abs();
                let carry =
                    if rounds && rest >= factor - rest { value.signum() } else { i256::ZERO };
                ((value / factor + carry).to_i128(), rest == i256::ZERO)
            }
        }
    }
}

pub(super) fn integers(
    array: &ArrayRef,
    data_type: &HiveType,
    faults: &mut Faults,
) -> Option<ArrayRef> {
    fn to<T>(array: &ArrayRef, data_type: &HiveType, faults: &mut Faults) -> Option<ArrayRef>
    where
        T: ArrowPrimitiveType<Native: TryFrom<i128>>,
    {
        if *array.data_type() == T::DATA_TYPE {
            return Some(array.clone());
        }
        // pandas keeps integers with NULLs among them as floats.
        if array.data_type().is_floating() {
            let doubles = floats(array, &HiveType::Double, faults)?;
            let doubles = doubles.as_primitive::<Float64Type>().values();
            let show = |index: usize| format!("{:?}", doubles[index]);
            return Some(shared(convert::<T>(array, data_type, faults, &show, |index| {
                let double = Some(doubles[index]).filter(|double| double.is_finite());
                let value = double.and_then(|double| (double as i128).try_into().ok());
                Converted::new(value, doubles[index].fract() == 0.0)
            })));
        }
        let exact = Exact::of(array)?;
        let whole = exact.rescaler(0, false);
        Some(shared(convert::<T>(array, data_type, faults, &|at| exact.show(at), |index| {
            let (value, is_exact) = whole(index);
            Converted::new(value.and_then(|value| value.try_into().ok()), is_exact)
        })))
    }
    match data_type {
        HiveType::TinyInt => to::<Int8Type>(array, data_type, faults),
        HiveType::SmallInt => to::<Int16Type>(array, data_type, faults),
        HiveType::Int => to::<Int32Type>(array, data_type, faults),
        _ => to::<Int64Type>(array, data_type, faults),
    }
}

pub(super) fn decimals(
    array: &ArrayRef,
    precision: u8,
    scale: u8,
    faults: &mut Faults,
) -> Option<ArrayRef> {
    let layout = DataType::Decimal128(precision, scale as i8);
    let bound = 10_u128.checked_pow(precision.into())?;
    if let Some(decimals) = array.as_primitive_opt::<Decimal128Type>()
        && decimals.scale() == scale as i8
        // Arrow does not make values keep to their precision.
        && are_below(decimals.values(), bound)
    {
        return Some(shared(decimals.clone().with_data_type(layout)));
    }
    let (exact, data_type) = (Exact::of(array)?, HiveType::Decimal { precision, scale });
    let rescaled = exact.rescaler(scale, true);
    let array =
        convert::<Decimal128Type>(array, &data_type, faults, &|at| exact.show(at), |index| {
            let (value, is_exact) = rescaled(index);
            Converted::new(value.filter(|value| value.unsigned_abs() < bound), is_exact)
        });
    Some(shared(array.with_data_type(layout)))
}

fn are_below(values: &[i128], bound: u128) -> bool {
    // Nearly all values are far from their bound, which a few bits show.
    let bits = |value: &i128| (value ^ value >> 127) as u128;
    values.iter().fold(0, |all, value| all | bits(value)) < bound - 1
        || values.iter().all(|value| value.unsigned_abs() < bound)
}

pub(super) fn floats(
    array: &ArrayRef,
    data_type: &HiveType,
    faults: &mut Faults,
) -> Option<ArrayRef> {
    let doubles = match (array.data_type(), data_type) {
        (DataType::Float32, HiveType::Float) | (DataType::Float64, HiveType::Double) => {
            return Some(array.clone());
        }
        (DataType::Float16, _) => array.as_primitive::<Float16Type>().unary(f64::from),
        (DataType::Float32, _) => array.as_primitive::<Float32Type>().unary(f64::from),
        (DataType::Float64, _) => array.as_primitive::<Float64Type>().clone(),
        (layout, _) if layout.is_integer() => {
            let exact = Exact::of(array)?;
            convert(array, data_type, faults, &|at| exact.show(at), |index| {
                let value = (exact.unscaled)(index).as_i128();
                Converted::new(Some(value as f64), value as f64 as i128 == value)
            })
        }
        _ => return None,
    };
    if *data_type == HiveType::Double {
        return Some(shared(doubles));
    }
    let show = |index| format!("{:?}", doubles.value(index));
    Some(shared(convert::<Float32Type>(&doubles, data_type, faults, &show, |index| {
        let double = doubles.value(index);
        let float = double as f32;
        // The double 0.1 is no float, but the float nearest to it is 0.1 as well.
        let is_exact = f64::from(float) == double
            || double.is_nan()
            || zmij::Buffer::new().format(float).parse() == Ok(double);
        Converted::new((float.is_finite() == double.is_finite()).then_some(float), is_exact)
    })))
}
