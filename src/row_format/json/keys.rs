//! The field of a struct that a key names.

use std::collections::HashMap;

use super::{Flavor, Rules};
use crate::schema::{Column, letters};

/// What a key stands for.
pub(super) enum Named {
    Field(usize),
    /// A field that takes this key only if the object lacks its own.
    Fallback(usize),
    /// `_col7` in a struct of fewer fields.
    NoSuchPosition,
    Unknown,
}

/// The keys of one struct.
pub(in crate::row_format) struct Keys {
    /// Each field's key as it is most likely spelled.
    expected: Vec<Box<[u8]>>,
    positions: HashMap<Box<[u8]>, usize, ahash::RandomState>,
    /// For each field, a later one that is mapped to the same key.
    twins: Vec<Option<usize>>,
    /// Where punctuation is ignored: the field with these letters, unless several have them.
    by_letters: HashMap<String, Option<usize>>,
}

impl Keys {
    pub(super) fn new(fields: &[Column], rules: &Rules) -> Self {
        let mut keys = Self {
            expected: Vec::new(),
            positions: HashMap::default(),
            twins: vec![None; fields.len()],
            by_letters: HashMap::new(),
        };
        for (position, field) in fields.iter().enumerate().rev() {
            let key = if rules.flavor == Flavor::OpenX {
                rules.openx_key(&field.name)
            } else {
                field.name.clone()
            };
            let folded = if rules.is_case_sensitive { key.clone() } else { key.to_lowercase() };
            keys.twins[position] = keys.positions.insert(folded.as_bytes().into(), position);
            keys.positions.insert(key.as_bytes().into(), position);
            keys.expected.push(key.as_bytes().into());
            if rules.ignores_punctuation && letters(&key).next().is_some() {
                let entry = keys.by_letters.entry(letters(&key).collect());
                entry.and_modify(|shared| *shared = None).or_insert(Some(position));
            }
        }
        keys.expected.reverse();
        keys.twins.iter().flatten().for_each(|&twin| keys.expected[twin] = [0xff].into());
        keys
    }

    pub(super) fn len(&self) -> usize {
        self.expected.len()
    }

    #[inline]
    pub(super) fn twin(&self, position: usize) -> Option<usize> {
        self.twins[position]
    }

    /// Whether `key` is the usual spelling for the field at `position`.
    #[inline(always)]
    pub(super) fn is_at(&self, position: usize, key: &[u8]) -> bool {
        fn ends<const N: usize>(key: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
            key.first_chunk().zip(key.last_chunk())
        }
        // Two words that overlap cover a short key, without a call.
        self.expected.get(position).is_some_and(|expected| {
            expected.len() == key.len()
                && match key.len() {
                    2..4 => ends::<2>(expected) == ends(key),
                    4..8 => ends::<4>(expected) == ends(key),
                    8..=16 => ends::<8>(expected) == ends(key),
                    _ => **expected == *key,
                }
        })
    }

    pub(super) fn find(&self, key: &[u8], rules: &Rules) -> Named {
        match self.positions.get(key) {
            Some(&position) => Named::Field(position),
            None => self.find_otherwise(key, rules),
        }
    }

    fn find_otherwise(&self, key: &[u8], rules: &Rules) -> Named {
        let key = String::from_utf8_lossy(key);
        let position = |key: &str| self.positions.get(key.as_bytes()).copied();
        let has_capitals = !rules.is_case_sensitive && key.chars().any(char::is_uppercase);
        if has_capitals && let Some(position) = position(&key.to_lowercase()) {
            return Named::Field(position);
        }
        if rules.ignores_punctuation
            && let Some(&Some(position)) = self.by_letters.get(&letters(&key).collect::<String>())
        {
            return Named::Field(position);
        }
        if rules.reads_dots_as_underscores && key.contains('.') {
            return position(&key.replace('.', "_")).map_or(Named::Unknown, Named::Fallback);
        }
        // Hive also knows a field by its position: `_col0` or `0`.
        let digits = key.strip_prefix("_col").unwrap_or(&key);
        match digits.parse::<usize>() {
            Ok(_) if rules.flavor != Flavor::Hive || digits.starts_with('+') => Named::Unknown,
            Ok(position) if position < self.len() => Named::Field(position),
            Ok(_) if digits.len() < key.len() => Named::NoSuchPosition,
            _ => Named::Unknown,
        }
    }
}
