//! Parses several dates or timestamps per vector, in the layout that Hive writes.

use fearless_simd::{dispatch, prelude::*};

use super::lanes::{Group, Lanes, Outcome, fold_fours, fold_pairs, repeated, spread};
use super::spans::GROUP;
use crate::options::TimestampUnit;

/// The dates or timestamps of one group.
#[derive(Debug)]
#[repr(align(64))]
pub(crate) struct Moments {
    /// Days from 1970-01-01.
    pub days: [i32; GROUP],
    /// Seconds from midnight.
    seconds: [u32; GROUP],
    nanos: [u32; GROUP],
}

impl Default for Moments {
    fn default() -> Self {
        Self { days: [0; GROUP], seconds: [0; GROUP], nanos: [0; GROUP] }
    }
}

impl Group<'_> {
    /// Parses `yyyy-MM-dd`, except February 29.
    pub fn dates(&mut self, out: &mut Moments) -> Outcome {
        dispatch!(self.level, simd => parse::<_, 16>(simd, self, out))
    }

    /// Parses `yyyy-MM-dd HH:mm:ss` with up to nine fraction digits, except on February 29.
    /// Appends each as a count of `unit`, if that holds it exactly.
    pub fn timestamps(
        &mut self,
        unit: TimestampUnit,
        parts: &mut Moments,
        values: &mut Vec<i64>,
    ) -> Outcome {
        let mut counts = [0; GROUP];
        let outcome = dispatch!(self.level, simd => {
            let outcome = parse::<_, 32>(simd, self, parts);
            let exact = match unit {
                TimestampUnit::Microsecond => count::<1_000_000>(parts, &mut counts),
                TimestampUnit::Nanosecond => count::<1_000_000_000>(parts, &mut counts),
            };
            Outcome { parsed: outcome.parsed & exact, ..outcome }
        });
        values.extend_from_slice(&counts[..self.cells.len()]);
        outcome
    }
}

/// Counts `PER_SECOND` units from 1970, and tells which counts are exact. The compiler turns both
/// loops into vector code.
#[inline(always)]
fn count<const PER_SECOND: u32>(parts: &Moments, counts: &mut [i64; GROUP]) -> u64 {
    let nanos_per_unit = 1_000_000_000 / PER_SECOND;
    let max_days = (i64::MAX / 86_400 / i64::from(PER_SECOND) - 1) as u32;
    let is_exact = |index: usize| {
        parts.nanos[index].is_multiple_of(nanos_per_unit)
            & (parts.days[index].unsigned_abs() <= max_days)
    };
    let mut are_all_exact = true;
    for (index, count) in counts.iter_mut().enumerate() {
        let seconds = i64::from(parts.days[index]) * 86_400 + i64::from(parts.seconds[index]);
        let fraction = i64::from(parts.nanos[index] / nanos_per_unit);
        *count = seconds.wrapping_mul(PER_SECOND.into()).wrapping_add(fraction);
        are_all_exact &= is_exact(index);
    }
    match are_all_exact {
        true => u64::MAX,
        false => (0..GROUP).fold(0, |exact, index| exact | u64::from(is_exact(index)) << index),
    }
}

const LAYOUT: &[u8; 32] = b"0000-00-00 00:00:00.000000000\0\0\0";

/// The four-byte pieces of `N` bytes of the cells from `at`, with digits as their values and all
/// else as zero, and whether the cells fit the layout as far as they go.
#[inline(always)]
fn pieces<S: Simd, const N: usize>(
    simd: S,
    lanes: &Lanes,
    at: usize,
) -> ([S::u64s; 4], S::mask64s) {
    let len = lanes.lengths(simd, at);
    let len_bytes = spread(simd, len);
    let mut excess = S::u8s::splat(simd, 0);
    let mut words = [S::u64s::splat(simd, 0); 4];
    for (nth, word) in words.iter_mut().enumerate().take(N / 8) {
        let layout = LAYOUT.as_chunks::<8>().0[nth];
        let highest = layout.map(|byte| if byte == b'0' { 9 } else { 0 });
        let mut bytes = lanes.word(simd, nth, at).bitcast::<S::i8s>() ^ repeated(simd, layout);
        if nth >= N / 16 {
            let positions = repeated(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + 8 * nth as i8;
            bytes &= len_bytes.simd_gt(positions).to_vector();
        }
        let highest: S::u8s = repeated(simd, highest).bitcast();
        excess |= bytes.bitcast::<S::u8s>().saturating_sub(highest);
        *word = bytes.bitcast();
    }
    let whole = if N == 16 {
        len.simd_eq(10)
    } else {
        len.simd_eq(19) | (len.simd_gt(20) & len.simd_lt(30))
    };
    (words, whole & excess.bitcast::<S::i64s>().simd_eq(0))
}

#[inline(always)]
fn parse<S: Simd, const N: usize>(simd: S, group: &mut Group<'_>, out: &mut Moments) -> Outcome {
    group.gather::<N, false>();
    let (lanes, null_marker) = (&*group.lanes, *group.null_marker);
    let (half, width) = (S::u64s::LEN, S::u32s::LEN);
    let mut outcome = Outcome::default();
    for at in group.steps(width) {
        for at in [at, at + half] {
            let (len, first) = (lanes.lengths(simd, at), lanes.word(simd, 0, at));
            let null = len.simd_lt(1) | null_marker.starts::<S>(len, first);
            outcome.null |= null.to_bitmask() << at;
        }
        let (low, low_fits) = pieces::<S, N>(simd, lanes, at);
        let (high, high_fits) = pieces::<S, N>(simd, lanes, at + half);
        // From here on, a 32-bit lane for each cell: "yyyy" "-MM-" "dd H" "H:mm" ":ss." "ffff" ...
        let mut fours = [S::u32s::splat(simd, 0); 8];
        for nth in 0..N / 8 {
            let (low, high): (S::u32s, S::u32s) = (low[nth].bitcast(), high[nth].bitcast());
            (fours[2 * nth], fours[2 * nth + 1]) = low.deinterleave(high);
        }
        let year = fold_fours(simd, fours[0].bitcast()).bitcast();
        let (month, day) = two_pairs::<S>(fours[1] >> 8 | fours[2] << 16);
        let (days, mut real) = days_from_civil::<S>(year, month, day);
        days.store_slice(&mut out.days[at..at + width]);
        if N == 32 {
            let (hour, minute) =
                two_pairs::<S>(fours[2] >> 24 | (fours[3] & 0xff) << 8 | fours[3] & 0xffff_0000);
            let (second, last_digit) = two_pairs::<S>(fours[4] >> 8 | fours[7] << 24);
            real &= hour.simd_lt(24) & minute.simd_lt(60) & second.simd_lt(60);
            let seconds: S::u32s = ((hour * 60 + minute) * 60 + second).bitcast();
            seconds.store_slice(&mut out.seconds[at..at + width]);
            let nanos = fold_fours(simd, fours[5].bitcast()) * 100_000
                + fold_fours(simd, fours[6].bitcast()) * 10
                + last_digit.bitcast::<S::u32s>();
            nanos.store_slice(&mut out.nanos[at..at + width]);
        }
        let fits = low_fits.to_bitmask() | high_fits.to_bitmask() << half;
        outcome.parsed |= (fits & real.to_bitmask()) << at;
    }
    outcome
}

/// The values of the first two and the last two digits of each lane.
#[inline(always)]
fn two_pairs<S: Simd>(digits: S::u32s) -> (S::i32s, S::i32s) {
    let pairs: S::i32s = fold_pairs::<S>(digits.bitcast()).bitcast();
    (pairs & 0xffff, pairs >> 16)
}

/// The days from 1970 for years 0 to 9999, and whether each day exists in a common year.
#[inline(always)]
fn days_from_civil<S: Simd>(year: S::i32s, month: S::i32s, day: S::i32s) -> (S::i32s, S::mask32s) {
    const MARCH_OF_YEAR_MINUS_400_TO_EPOCH: i32 = 719_468 + 146_097;
    // Odd months have 31 days up to July, and even ones from August.
    let last_day = ((month ^ month >> 3) & 1) + 30 + (month.simd_eq(2).to_vector() << 1);
    let real = month.simd_gt(0) & month.simd_lt(13) & day.simd_gt(0) & !day.simd_gt(last_day);
    // Years start in March, so that the leap day is their last.
    let before_march = month.simd_lt(3).to_vector();
    let (year, month) = (year + 400 + before_march, month - 3 + (before_march & 12));
    let centuries = (year * 5243) >> 19;
    let year_start = ((year * 1461) >> 2) - centuries + (centuries >> 2);
    let month_start = (month * 979 + 15) >> 5;
    (year_start + month_start + day - (1 + MARCH_OF_YEAR_MINUS_400_TO_EPOCH), real)
}
