//! Finds the keys that a map repeats, of which Hive reads only the first.

use crate::report::{FaultKind, Faults};
use crate::schema::HiveType;
use crate::values::repeats::RepeatFinder;
use crate::values::write::TextCells;

/// Compares keys by their text.
pub(super) struct KeyCheck {
    key_type: HiveType,
    finder: RepeatFinder,
}

impl KeyCheck {
    pub fn new(key_type: &HiveType) -> Self {
        Self { key_type: key_type.clone(), finder: RepeatFinder::default() }
    }

    /// Checks the keys that are the cells from `first` on, of the maps with these `offsets`. A
    /// fault has the index that the offsets give its key.
    pub fn check(&mut self, cells: &TextCells, first: usize, offsets: &[i32], faults: &mut Faults) {
        let (spans, text) = (&cells.spans()[first..], cells.text());
        let key = |entry: usize| match (&self.key_type, &text[spans[entry].range()]) {
            (HiveType::Double, b"-0.0") => Some(&b"0.0"[..]),
            (HiveType::Float | HiveType::Double, b"NaN") => None,
            (_, text) => Some(text),
        };
        for repeat in self.finder.among_bytes(offsets, key) {
            let (index, text) =
                (offsets[0] as usize + repeat.entry, &text[spans[repeat.entry].range()]);
            faults.note(FaultKind::DuplicateKey, index, text, || {
                "the map has this key already".into()
            });
        }
    }
}
