//! Rounds the digits of plain and scientific numbers to binary floating point.

use fearless_simd::{dispatch, prelude::*};

use super::lanes::{Group, Outcome};
use super::memory::window;
use super::numbers::{NumberWidth, Numbers};
use super::spans::{GROUP, Spans, set_bits};

/// The layout of `f32` or `f64`.
pub(crate) trait Ieee: Copy {
    const FRACTION_BITS: u32;
    const BIAS: i64;
    const INFINITY: u64 = (2 * Self::BIAS as u64 + 1) << Self::FRACTION_BITS;
    const SIGN: u64 = 1 << (8 * size_of::<Self>() - 1);

    /// The most places for which the type holds their power of ten exactly.
    const EXACT_PLACES: i64;

    fn bits(self) -> u64;
    fn of_double(value: f64) -> Self;
    fn of_bits(bits: u64) -> Self;
}

impl Ieee for f32 {
    const FRACTION_BITS: u32 = 23;
    const BIAS: i64 = 127;
    const EXACT_PLACES: i64 = 10;

    fn of_double(value: f64) -> Self {
        value as Self
    }

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn of_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }
}

impl Ieee for f64 {
    const FRACTION_BITS: u32 = 52;
    const BIAS: i64 = 1023;
    const EXACT_PLACES: i64 = 22;

    fn of_double(value: f64) -> Self {
        value
    }

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn of_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

const MAX_POWER: usize = 350;

/// The leading 64 bits of each power of ten from -350 to 350, never rounded up.
static POWERS_OF_TEN: [u64; 2 * MAX_POWER + 1] = {
    let mut table = [1 << 63; 2 * MAX_POWER + 1];
    let (mut up, mut down, mut step) = (1_u128 << 127, 1_u128 << 127, 1);
    while step <= MAX_POWER {
        (up, down) = ((up >> 3) * 5, down / 5);
        (up, down) = (up << up.leading_zeros(), down << down.leading_zeros());
        table[MAX_POWER + step] = (up >> 64) as u64;
        table[MAX_POWER - step] = (down >> 64) as u64;
        step += 1;
    }
    table
};

/// The float nearest to `digits` times ten to the `power`, with the sign in the top bit of `shape`,
/// and whether that is in doubt.
///
/// The leading 64 bits of the product fall short of the truth by under eight units. That decides
/// the rounding unless they lie just below a tie, or the result is not a normal number.
#[inline(always)]
fn round<F: Ieee>(digits: i64, shape: u64, power: i64) -> (F, bool) {
    let digits = digits.unsigned_abs();
    let zeros = (digits | 1).leading_zeros();
    let factor = POWERS_OF_TEN[(power + MAX_POWER as i64).clamp(0, 2 * MAX_POWER as i64) as usize];
    let product = ((u128::from(digits << zeros) * u128::from(factor)) >> 64) as u64;
    let carried = product >> 63;
    let leading = product << (1 - carried);
    // 217,706 / 65,536 is the binary logarithm of ten.
    let biased = ((power * 217_706) >> 16) + 63 + carried as i64 - i64::from(zeros) + F::BIAS;
    let cut = 63 - F::FRACTION_BITS;
    let is_near_tie = (1_u64 << (cut - 1)).wrapping_sub(leading) & ((1 << cut) - 1) < 8;
    let is_normal = (1..2 * F::BIAS).contains(&biased);
    let rounded = ((leading >> (cut - 1)) + 1) >> 1;
    let magnitude = (((biased - 1) as u64) << F::FRACTION_BITS).wrapping_add(rounded);
    let magnitude = std::hint::select_unpredictable(digits == 0, 0, magnitude);
    let in_doubt = (is_near_tie | !is_normal) & (digits != 0);
    (F::of_bits(magnitude & !F::SIGN | ((shape >> 63) * F::SIGN)), in_doubt)
}

/// Divides each cell's digits by its power of ten, and tells where `F` holds both exactly. One
/// division then rounds correctly, even by way of a double.
#[inline(always)]
fn divide<S: Simd, F: Ieee>(simd: S, group: &mut Group<'_>, numbers: &Numbers) -> u64 {
    // Under this power of two, an integer's bits are the fraction of its double.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    let (width, mut exact) = (S::u64s::LEN, 0);
    for at in group.steps(width) {
        let digits = S::i64s::from_slice(simd, &numbers.digits[at..at + width]).abs();
        let shapes = S::u64s::from_slice(simd, &numbers.shapes[at..at + width]);
        let places: S::i64s = (shapes & 0xff).bitcast();
        let mut power = S::f64s::splat(simd, 1.0);
        for (bit, factor) in [1e1, 1e2, 1e4, 1e8, 1e16].into_iter().enumerate() {
            power = (places << (63 - bit as u32)).simd_lt(0).select(power * factor, power);
        }
        let whole = (digits | SHIFT.to_bits() as i64).bitcast::<S::f64s>() - SHIFT;
        let quotient = (whole / power).bitcast::<S::u64s>() | shapes & 1 << 63;
        quotient.store_slice(&mut group.lanes.words[0][at..at + width]);
        let fits = digits.simd_lt(1 << F::FRACTION_BITS) & places.simd_lt(F::EXACT_PLACES + 1);
        exact |= fits.to_bitmask() << at;
    }
    exact
}

/// The exponent that the last eight bytes of a cell end in, as `[eE][+-]?d{1,3}`, and its length.
#[inline(always)]
fn exponent_of(tail: [u8; 8]) -> Option<(i64, u32)> {
    let word = u64::from_le_bytes(tail) ^ 0x3030_3030_3030_3030;
    let not_digits = ((word & 0x7f7f_7f7f_7f7f_7f7f) + 0x7676_7676_7676_7676) | word;
    let count = (not_digits & 0x8080_8080_8080_8080).leading_zeros() / 8;
    if !(1..=3).contains(&count) {
        return None;
    }
    let [.., hundreds, tens, units] = (word & u64::MAX << (64 - 8 * count)).to_le_bytes();
    let size = i64::from(hundreds) * 100 + i64::from(tens) * 10 + i64::from(units);
    let sign = tail[7 - count as usize];
    let len = count + 1 + u32::from((sign == b'-') | (sign == b'+'));
    let exponent = std::hint::select_unpredictable(sign == b'-', -size, size);
    (tail[8 - len as usize] | 0x20 == b'e').then_some((exponent, len))
}

impl Group<'_> {
    /// Appends the value of each cell that [`fractions`](Self::fractions) takes, with or without
    /// an exponent after it.
    pub fn floats<F: Ieee>(
        &mut self,
        width: &mut NumberWidth,
        numbers: &mut Numbers,
        values: &mut Vec<F>,
    ) -> Outcome {
        let mut outcome = self.fractions(width, numbers);
        let exact = dispatch!(self.level, simd => divide::<_, F>(simd, self, numbers));
        let quotients = self.lanes.words[0][..self.cells.len()].iter();
        let first = values.len();
        values.extend(quotients.map(|&bits| F::of_double(f64::from_bits(bits))));
        let values = &mut values[first..];
        let left = self.cells.mask() & !(outcome.parsed | outcome.null);
        dispatch!(self.level, _ => for index in set_bits(outcome.parsed & !exact & self.cells.mask()) {
            let shape = numbers.shapes[index];
            let in_doubt;
            (values[index], in_doubt) = round(numbers.digits[index], shape, -i64::from(shape as u8));
            outcome.parsed ^= u64::from(in_doubt) << index;
        });
        if left != 0 {
            outcome.parsed |= self.scientific(left, width, numbers, values);
        }
        outcome
    }

    /// Takes the exponents off the `chosen` cells and parses what is left. Returns those it set.
    fn scientific<F: Ieee>(
        &mut self,
        chosen: u64,
        width: &mut NumberWidth,
        numbers: &mut Numbers,
        values: &mut [F],
    ) -> u64 {
        let (mut mantissas, mut places, mut count) = ([[0; 2]; GROUP], [(0_u8, 0_i16); GROUP], 0);
        for index in set_bits(chosen) {
            let [before, end] = self.cells.pair(index);
            let exponent = exponent_of(window(self.data, end as isize - 8));
            if let Some((exponent, len)) =
                exponent.filter(|&(_, len)| len < end.wrapping_sub(before))
            {
                (mantissas[count], places[count]) =
                    ([before, end - len], (index as u8, exponent as i16));
                count += 1;
            }
        }
        let (level, data, null_marker) = (self.level, self.data, self.null_marker);
        let cells = Spans::of_pairs(&mantissas[..count]);
        let outcome =
            Group { level, data, cells, null_marker, lanes: self.lanes }.fractions(width, numbers);
        let mut parsed = 0;
        dispatch!(level, _ => for nth in set_bits(outcome.parsed & cells.mask()) {
            let ((index, exponent), shape) = (places[nth], numbers.shapes[nth]);
            let power = i64::from(exponent) - i64::from(shape as u8);
            let in_doubt;
            (values[usize::from(index)], in_doubt) = round(numbers.digits[nth], shape, power);
            parsed |= u64::from(!in_doubt) << index;
        });
        parsed
    }
}
