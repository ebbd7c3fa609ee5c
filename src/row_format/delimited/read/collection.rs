//! ARRAY and MAP.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, ListArray, MapArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, FieldRef};

use super::node::{Blueprint, Node, Presence};
use crate::error::Result;
use crate::report::{FaultKind, Faults};
use crate::schema::{HiveType, Selection};
use crate::simd::{Items, Separator, Spans, split_once};
use crate::values::read::{LeafDecoder, Role, Text, Validity};
use crate::values::repeats::RepeatFinder;

/// The NULLs and offsets of a column of collections.
struct Collections {
    separator: Separator,
    presence: Presence,
    /// Those of the latest block.
    items: Items,
    offsets: Vec<i32>,
}

impl Collections {
    fn new(separator: Separator) -> Self {
        Self { separator, presence: Presence::default(), items: Items::default(), offsets: vec![0] }
    }

    fn append(&mut self, text: &mut Text<'_>, cells: Spans<'_>) {
        let present = self.presence.append(text, cells);
        self.items.split(text.level, text.data, (cells, present), self.separator);
        let before = self.offsets[self.offsets.len() - 1];
        self.offsets.extend(self.items.ends.iter().map(|&end| before + end as i32));
    }

    fn take_offsets(&mut self) -> OffsetBuffer<i32> {
        let offsets = OffsetBuffer::new(self.offsets.clone().into());
        self.offsets.truncate(1);
        offsets
    }
}

pub(super) struct ListDecoder {
    lists: Collections,
    item: Node,
}

impl ListDecoder {
    pub fn new(plan: &Blueprint<'_>, item: &HiveType, wanted: &Selection, level: usize) -> Self {
        let lists = Collections::new(plan.separator(level));
        Self { lists, item: plan.node(item, wanted, level + 1) }
    }

    pub fn decode(&mut self, text: &mut Text<'_>, cells: Spans<'_>, faults: &mut Faults) {
        self.lists.append(text, cells);
        let items = &self.lists.items;
        faults.in_items(
            |item| items.locate(item),
            |faults| self.item.decode(text, items.spans(), faults),
        );
    }

    pub fn finish(&mut self, item: &FieldRef) -> Result<ArrayRef> {
        let (offsets, nulls) = (self.lists.take_offsets(), self.lists.presence.finish());
        let items = self.item.finish(item.data_type())?;
        Ok(Arc::new(ListArray::try_new(item.clone(), offsets, items, nulls)?))
    }
}

pub(super) struct MapDecoder {
    maps: Collections,
    key_separator: Separator,
    key: Box<dyn LeafDecoder>,
    value: Node,
    /// For each entry of the block: the offset before it, its key separator and its end.
    parts: Vec<[u32; 3]>,
    repeats: RepeatFinder,
    /// The entries of the batch that Hive keeps. The others are filtered out at the end.
    kept: Validity,
}

impl MapDecoder {
    pub fn new(
        plan: &Blueprint<'_>,
        (key, value): (&HiveType, &HiveType),
        wanted: &Selection,
        level: usize,
    ) -> Self {
        Self {
            maps: Collections::new(plan.separator(level)),
            key_separator: plan.separator(level + 1),
            key: plan.leaf(key, Role::MapKey),
            value: plan.node(value, wanted, level + 2),
            parts: Vec::new(),
            repeats: RepeatFinder::default(),
            kept: Validity::default(),
        }
    }

    pub fn decode(&mut self, text: &mut Text<'_>, cells: Spans<'_>, faults: &mut Faults) {
        self.maps.append(text, cells);
        let (entries, first) = (&self.maps.items, self.kept.len());
        let count = entries.spans().len();
        if count == 0 {
            return;
        }
        split_once(text.level, text.data, entries.spans(), self.key_separator, &mut self.parts);
        self.kept.append_set(count);
        let mut dropped = Vec::new();
        faults.in_items(
            |entry| entries.locate(entry),
            |faults| {
                let keys = Spans::new(self.parts.as_flattened(), 3, count);
                faults.in_field("key", |faults| self.key.decode(text, keys, faults));
                dropped = dropped_entries(&*self.key, first, entries, &mut self.repeats);
                for &(entry, kind) in &dropped {
                    let message = || match kind {
                        FaultKind::NullKey => "the key is NULL, so Hive drops the entry".into(),
                        _ => "the map has this key already, so Hive drops the entry".into(),
                    };
                    let raw = entries.spans().get(entry).unwrap_or_default();
                    faults.note(kind, entry, &text.data[raw], message);
                    self.kept.unset(first + entry);
                    // Hive never looks at the value of an entry that it drops.
                    self.parts[entry] = [0; 3];
                }
                let values = Spans::new(&self.parts.as_flattened()[1..], 3, count);
                faults.in_field("value", |faults| self.value.decode(text, values, faults));
            },
        );
        if !dropped.is_empty() {
            let offsets = self.maps.offsets.iter_mut().rev().zip(entries.ends.iter().rev());
            for (offset, &end) in offsets {
                *offset -= dropped.partition_point(|&(entry, _)| entry < end as usize) as i32;
            }
        }
    }

    pub fn finish(&mut self, entries: &FieldRef) -> Result<ArrayRef> {
        let DataType::Struct(fields) = entries.data_type() else {
            unreachable!("the entries of a map are structs")
        };
        let mut children = vec![self.key.finish()?, self.value.finish(fields[1].data_type())?];
        if let Some(kept) = self.kept.finish() {
            let kept = BooleanArray::new(kept.into_inner(), None);
            for child in &mut children {
                *child = arrow_select::filter::filter(child, &kept)?;
            }
        }
        let children = StructArray::try_new(fields.clone(), children, None)?;
        let (offsets, nulls) = (self.maps.take_offsets(), self.maps.presence.finish());
        Ok(Arc::new(MapArray::try_new(entries.clone(), offsets, children, nulls, false)?))
    }
}

/// The entries that Hive drops, in order. Their keys are the values of `keys` from `first` on.
fn dropped_entries(
    keys: &dyn LeafDecoder,
    first: usize,
    entries: &Items,
    finder: &mut RepeatFinder,
) -> Vec<(usize, FaultKind)> {
    let is_null = |entry: &usize| !keys.validity().get(first + entry);
    let key = |entry| if is_null(&entry) { None } else { keys.key(first + entry) };
    let repeats =
        finder.find(entries.ends.iter().copied(), |out| keys.fingerprints(first, out), key);
    let mut dropped: Vec<_> =
        repeats.iter().map(|it| (it.entry, FaultKind::DuplicateKey)).collect();
    if !keys.validity().is_full_from(first) {
        let nulls = (0..entries.spans().len()).filter(is_null);
        dropped.extend(nulls.map(|entry| (entry, FaultKind::NullKey)));
        dropped.sort_unstable();
    }
    dropped
}
