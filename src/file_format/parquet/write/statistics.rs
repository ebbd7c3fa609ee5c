//! The least and the greatest value of a column chunk, by which readers skip row groups.

use parquet::basic::Type as Physical;
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescriptor;

/// Longer strings are not worth their room in the footer.
const LONGEST_BOUND: usize = 256;

#[derive(Default)]
pub(super) struct Bounds {
    /// Of integers and decimals; and of floats, in the order of [`f64::total_cmp`].
    numbers: Option<(i128, i128)>,
    strings: Option<(Vec<u8>, Vec<u8>)>,
}

/// Turns a double's bits into an integer of the same order, and back.
fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

fn extremes<T: Ord + Copy + Into<i128>>(
    mut values: impl Iterator<Item = T>,
) -> Option<(i128, i128)> {
    let first = values.next()?;
    let (least, most) =
        values.fold((first, first), |(least, most), it| (least.min(it), most.max(it)));
    Some((least.into(), most.into()))
}

impl Bounds {
    /// Takes in values in the plain encoding.
    pub fn add(&mut self, leaf: &ColumnDescriptor, plain: &[u8]) {
        let fours = || plain.as_chunks::<4>().0.iter().copied();
        let eights = || plain.as_chunks::<8>().0.iter().copied();
        let of_double = |value: f64| ordered(value.to_bits() as i64);
        let found = match leaf.physical_type() {
            Physical::INT32 => extremes(fours().map(i32::from_le_bytes)),
            Physical::INT64 => extremes(eights().map(i64::from_le_bytes)),
            Physical::FLOAT => extremes(fours().map(|it| of_double(f32::from_le_bytes(it).into()))),
            Physical::DOUBLE => extremes(eights().map(|it| of_double(f64::from_le_bytes(it)))),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                let width = leaf.type_length() as usize;
                let decimal = |at: usize| {
                    let bytes = plain[at..].first_chunk().copied().unwrap_or_else(|| {
                        std::array::from_fn(|byte| plain.get(at + byte).copied().unwrap_or(0))
                    });
                    i128::from_be_bytes(bytes) >> (128 - 8 * width)
                };
                extremes((0..plain.len()).step_by(width).map(decimal))
            }
            Physical::BYTE_ARRAY => return self.add_strings(plain),
            Physical::BOOLEAN | Physical::INT96 => None,
        };
        let both = self.numbers.into_iter().chain(found);
        self.numbers = both.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    }

    fn add_strings(&mut self, mut plain: &[u8]) {
        // The first eight bytes settle nearly every comparison.
        let head = |value: &[u8]| value.first_chunk().map(|it| u64::from_be_bytes(*it));
        let mut inside = (u64::MAX, 0);
        while let Some((length, rest)) = plain.split_first_chunk() {
            let value;
            (value, plain) = rest.split_at(u32::from_le_bytes(*length) as usize);
            if head(value).is_some_and(|head| inside.0 < head && head < inside.1) {
                continue;
            }
            let value = &value[..value.len().min(LONGEST_BOUND + 1)];
            let (least, most) = self.strings.get_or_insert_with(|| (value.into(), value.into()));
            if value < &least[..] {
                value.clone_into(least);
            } else if value > &most[..] {
                value.clone_into(most);
            }
            let padded = |bound: &[u8]| {
                u64::from_be_bytes(std::array::from_fn(|at| bound.get(at).copied().unwrap_or(0)))
            };
            inside = (padded(least), padded(most));
        }
    }

    pub fn statistics(self, leaf: &ColumnDescriptor, nulls: u64) -> Statistics {
        fn pair<T, U>(bounds: Option<(T, T)>, each: impl Fn(T) -> U) -> (Option<U>, Option<U>) {
            bounds.map(|(least, most)| (each(least), each(most))).unzip()
        }
        let double = |number: i128| f64::from_bits(ordered(number as i64) as u64);
        // NaN has no order, and either zero equals the other.
        let doubles = self.numbers.map(|(least, most)| (double(least), double(most)));
        let doubles = doubles.filter(|(least, most)| !least.is_nan() && !most.is_nan());
        let doubles =
            doubles.map(|(least, most)| (if least == 0.0 { -0.0 } else { least }, most + 0.0));
        macro_rules! statistics {
            ($kind:ident, $bounds:expr) => {{
                let (least, most) = $bounds;
                Statistics::$kind(least, most, None, Some(nulls), false)
            }};
        }
        match leaf.physical_type() {
            Physical::BOOLEAN => statistics!(boolean, (None, None)),
            Physical::INT96 => statistics!(int96, (None, None)),
            Physical::INT32 => statistics!(int32, pair(self.numbers, |it| it as i32)),
            Physical::INT64 => statistics!(int64, pair(self.numbers, |it| it as i64)),
            Physical::FLOAT => statistics!(float, pair(doubles, |it| it as f32)),
            Physical::DOUBLE => statistics!(double, doubles.unzip()),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                let unused = 16 - leaf.type_length() as usize;
                let bytes = |it: i128| it.to_be_bytes()[unused..].to_vec().into();
                statistics!(fixed_len_byte_array, pair(self.numbers, bytes))
            }
            Physical::BYTE_ARRAY => {
                let short = self.strings.filter(|it| it.0.len().max(it.1.len()) <= LONGEST_BOUND);
                statistics!(byte_array, pair(short, Into::into))
            }
        }
    }
}
