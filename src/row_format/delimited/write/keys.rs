//! Finds the keys that a map repeats, of which Hive reads only the first.

use std::collections::HashSet;

use crate::report::{FaultKind, Faults};
use crate::schema::HiveType;
use crate::simd::write_join::Span;
use crate::values::write::TextCells;

const BUCKET_BITS: u32 = 12;
/// A map with more keys than this is searched with a hash set.
const FEW_KEYS: usize = 16;

/// Compares keys by their text.
pub(super) struct KeyCheck {
    key_type: HiveType,
    /// By hash, the number of the latest key. Keys are numbered from 1 across all runs, so this
    /// is never cleared.
    latest: Vec<u32>,
    count: u32,
    /// For the first key of each map its number, and 0 for the others.
    map_starts: Vec<u32>,
}

impl KeyCheck {
    pub fn new(key_type: &HiveType) -> Self {
        Self { key_type: key_type.clone(), latest: Vec::new(), count: 0, map_starts: Vec::new() }
    }

    /// Checks the keys that are the cells from `first` on, of the maps with these `offsets`. A
    /// fault has the index that the offsets give its key.
    pub fn check(&mut self, cells: &TextCells, first: usize, offsets: &[i32], faults: &mut Faults) {
        let (keys, base) = (&cells.spans()[first..], offsets[0]);
        let search = |map: usize, faults: &mut Faults| {
            let range = (offsets[map] - base) as usize..(offsets[map + 1] - base) as usize;
            search(&self.key_type, cells.text(), &keys[range], offsets[map] as usize, faults);
        };
        // Only among doubles are two spellings, those of zero, one key.
        if self.key_type == HiveType::Double {
            return (0..offsets.len() - 1).for_each(|map| search(map, faults));
        }
        if self.latest.is_empty() || self.count > u32::MAX / 2 {
            (self.latest, self.count) = (vec![0; 1 << BUCKET_BITS], 0);
        }
        let numbers = self.count + 1..;
        self.map_starts.clear();
        self.map_starts.resize(keys.len() + 1, 0);
        for &offset in offsets {
            self.map_starts[(offset - base) as usize] = numbers.start + (offset - base) as u32;
        }
        let latest = &mut self.latest[..1 << BUCKET_BITS];
        let (text, mut map_start, mut searched) = (cells.text(), 0, 0);
        for ((&key, &start), number) in keys.iter().zip(&self.map_starts).zip(numbers) {
            map_start = map_start.max(start);
            let earlier = std::mem::replace(&mut latest[bucket(text, key)], number);
            if earlier >= map_start && searched != map_start {
                let index = base + (number - self.count - 1) as i32;
                search(offsets.partition_point(|&offset| offset <= index) - 1, faults);
                searched = map_start;
            }
        }
        self.count += keys.len() as u32;
    }
}

/// Hashes the first and the last eight bytes.
#[inline(always)]
fn bucket(text: &[u8], key: Span) -> usize {
    let word = |at: u32| text[at as usize..].first_chunk().map_or(0, |it| u64::from_le_bytes(*it));
    let mask = !u64::MAX.unbounded_shl(key.len.min(8) * 8);
    let (head, tail) = (word(key.start) & mask, word(key.start + key.len.saturating_sub(8)) & mask);
    let mixed = head.wrapping_add(tail.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed >> (64 - BUCKET_BITS)) as usize
}

#[cold]
fn search(
    key_type: &HiveType,
    text: &[u8],
    keys: &[Span],
    first_index: usize,
    faults: &mut Faults,
) {
    let value = |key: &Span| match (key_type, &text[key.range()]) {
        (HiveType::Double, b"-0.0") => b"0.0",
        (_, text) => text,
    };
    let mut seen = HashSet::new();
    for (position, key) in keys.iter().enumerate() {
        let key = value(key);
        let is_repeated = match keys.len() {
            0..=FEW_KEYS => keys[..position].iter().any(|other| value(other) == key),
            _ => !seen.insert(key),
        };
        let is_nan = matches!(key_type, HiveType::Float | HiveType::Double) && key == b"NaN";
        if is_repeated && !is_nan {
            let message = || "the map has this key already".into();
            faults.note(FaultKind::DuplicateKey, first_index + position, key, message);
        }
    }
}
