//! Map keys that are NULL or repeated.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use arrow_array::cast::AsArray;
use arrow_array::{Array, BooleanArray};
use arrow_buffer::Buffer;
use arrow_schema::DataType;

use crate::report::{FaultKind, Faults};
use crate::row_format::arrays::Bytes;

/// Up to this many keys, comparing every pair is quicker than hashing.
const FEW_KEYS: usize = 12;

/// Which of a map's equal keys gives the value. The entry keeps the place of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::row_format) enum Duplicates {
    FirstWins,
    LastWins,
}

/// The values of a primitive array as bytes, which are equal where Java's boxed values are.
enum KeyBytes<'a> {
    Fixed(Buffer, usize),
    Boolean(&'a BooleanArray),
    Variable(Bytes<'a>),
}

impl<'a> KeyBytes<'a> {
    fn new(keys: &'a dyn Array) -> Self {
        match keys.data_type() {
            DataType::Boolean => Self::Boolean(keys.as_boolean()),
            DataType::Utf8 | DataType::Utf8View | DataType::Binary | DataType::BinaryView => {
                Self::Variable(Bytes::of(keys))
            }
            other => {
                let values = keys.to_data().buffers().first().cloned().unwrap_or_default();
                Self::Fixed(values, other.primitive_width().unwrap_or(0))
            }
        }
    }

    #[inline]
    fn get(&self, index: usize) -> &[u8] {
        match self {
            Self::Fixed(values, width) => &values[index * width..][..*width],
            Self::Boolean(keys) => (if keys.value(index) { "true" } else { "false" }).as_bytes(),
            Self::Variable(keys) => keys.get(index),
        }
    }

    /// Whether the keys are surely distinct. Each sets one bit, and only a clash needs a closer look.
    #[inline]
    fn look_distinct(&self, keys: std::ops::Range<usize>) -> bool {
        let mut seen = 0u128;
        let may_repeat = |index: usize| {
            let key = self.get(index);
            let ends = [key.first(), key.get(key.len() / 2), key.last()];
            let hash =
                ends.iter().flatten().fold(key.len(), |hash, &&byte| hash * 31 + usize::from(byte));
            let bit = 1 << (hash % 128);
            let clashes = seen & bit != 0;
            seen |= bit;
            clashes && (keys.start..index).any(|earlier| self.get(earlier) == key)
        };
        keys.len() < 2 || keys.len() <= FEW_KEYS && !keys.clone().any(may_repeat)
    }
}

/// The entries that remain of some maps.
pub(in crate::row_format) struct Kept {
    pub entries: Vec<u32>,
    pub offsets: Vec<i32>,
}

/// Notes each NULL or repeated key by its index. Returns what remains, unless that is everything.
pub(in crate::row_format) fn keep_distinct(
    keys: &dyn Array,
    offsets: &[i32],
    duplicates: Duplicates,
    faults: &mut Faults,
) -> Option<Kept> {
    let (bytes, nulls) = (KeyBytes::new(keys), keys.logical_nulls());
    let maps = offsets.windows(2).map(|map| map[0] as usize..map[1] as usize);
    if keys.logical_null_count() == 0 && maps.clone().all(|map| bytes.look_distinct(map)) {
        return None;
    }
    let shows_keys = !matches!(bytes, KeyBytes::Fixed(..));
    let mut kept = Kept { entries: Vec::new(), offsets: vec![0] };
    for map in maps {
        let mut places = HashMap::with_capacity(map.len());
        for index in map {
            if nulls.as_ref().is_some_and(|nulls| nulls.is_null(index)) {
                faults.note(FaultKind::NullKey, index, b"", || "a map key is NULL".into());
                continue;
            }
            match places.entry(bytes.get(index)) {
                Entry::Vacant(place) => {
                    place.insert(kept.entries.len());
                    kept.entries.push(index as u32);
                }
                Entry::Occupied(place) => {
                    let text = if shows_keys { *place.key() } else { b"" };
                    faults.note(FaultKind::DuplicateKey, index, text, || {
                        "a map repeats a key".into()
                    });
                    if duplicates == Duplicates::LastWins {
                        kept.entries[*place.get()] = index as u32;
                    }
                }
            }
        }
        kept.offsets.push(kept.entries.len() as i32);
    }
    (kept.entries.len() < (offsets[offsets.len() - 1] - offsets[0]) as usize).then_some(kept)
}
