//! Finds a byte a short way ahead, eight bytes at a step. `memchr` pays off only on longer runs.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// The index of the first byte at or after `from` that is below `floor` (at most 128) or among
/// `wanted`, or else the length.
#[inline(always)]
pub(super) fn find<const N: usize>(bytes: &[u8], from: usize, floor: u8, wanted: [u8; N]) -> usize {
    // Subtracting borrows from a byte's top bit. Bytes after the first hit may be marked wrongly.
    let below = |word: u64, floor: u8| word.wrapping_sub(ONES * u64::from(floor)) & !word;
    let hits_in = |word: u64| {
        let equal = |hits, &byte| hits | below(word ^ (ONES * u64::from(byte)), 1);
        wanted.iter().fold(if floor == 0 { 0 } else { below(word, floor) }, equal) & ONES << 7
    };
    let mut at = from;
    while let Some(word) = bytes[at..].first_chunk() {
        let hits = hits_in(u64::from_le_bytes(*word));
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    let left = bytes.len() - at;
    at + match bytes.last_chunk() {
        Some(last) if left > 0 => {
            let hits = hits_in(u64::from_le_bytes(*last) >> (64 - 8 * left));
            left.min(hits.trailing_zeros() as usize / 8)
        }
        _ => bytes[at..]
            .iter()
            .take_while(|&&byte| byte >= floor && wanted.iter().all(|&it| it != byte))
            .count(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn agrees_with_a_loop(bytes: Vec<u8>, floor in 0..=8u8, wanted: [u8; 3]) {
            let first = bytes.iter().position(|byte| *byte < floor || wanted.contains(byte));
            prop_assert_eq!(super::find(&bytes, 0, floor, wanted), first.unwrap_or(bytes.len()));
        }
    }
}
