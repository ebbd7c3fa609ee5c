//! Finds the map entries that Hive drops: those whose key is NULL or repeats an earlier one.

use std::collections::HashSet;

use crate::report::FaultKind;
use crate::simd::Items;
use crate::values::read::LeafDecoder;

/// After this many collisions for one key, its map is checked exactly, so that time stays linear.
const LONGEST_CHAIN: usize = 8;

/// One hash table serves all the maps of a block, in loops that do not branch on where a map ends.
/// Only a map in which two fingerprints are equal has its keys compared.
#[derive(Default)]
pub(super) struct KeyChecker {
    fingerprints: Vec<u64>,
    /// For each bucket, its latest entry plus one.
    latest: Vec<u32>,
    /// For each entry, the one before it in its bucket plus one. Until that is known: its own
    /// index if it starts a map, else zero.
    links: Vec<u32>,
    suspects: Vec<usize>,
    dropped: Vec<(usize, FaultKind)>,
}

impl KeyChecker {
    /// The dropped ones of `entries`, in order. Their keys are the values of `keys` from `first`.
    pub fn dropped(
        &mut self,
        keys: &dyn LeafDecoder,
        first: usize,
        entries: &Items,
    ) -> &[(usize, FaultKind)] {
        self.fingerprints.clear();
        keys.fingerprints(first, &mut self.fingerprints);
        self.find_suspects(entries);
        if !keys.validity().is_full_from(first) {
            let all = 0..self.fingerprints.len();
            self.suspects.extend(all.filter(|entry| !keys.validity().get(first + entry)));
            self.suspects.sort_unstable();
        }
        self.dropped.clear();
        let mut checked = 0;
        for &suspect in &self.suspects {
            if suspect < checked {
                continue;
            }
            let map = entries.range(entries.locate(suspect).0);
            checked = map.end;
            let mut seen = HashSet::with_capacity(map.len().min(1024));
            for entry in map {
                if !keys.validity().get(first + entry) {
                    self.dropped.push((entry, FaultKind::NullKey));
                } else if keys.key(first + entry).is_some_and(|key| !seen.insert(key)) {
                    self.dropped.push((entry, FaultKind::DuplicateKey));
                }
            }
        }
        &self.dropped
    }

    fn find_suspects(&mut self, entries: &Items) {
        let Self { fingerprints, latest, links, suspects, .. } = self;
        let bits = fingerprints.len().next_power_of_two().ilog2().max(10);
        latest.clear();
        latest.resize(1 << bits, 0);
        links.clear();
        links.resize(fingerprints.len() + 1, 0);
        entries.ends.iter().for_each(|&end| links[end as usize] = end);
        suspects.clear();
        let (latest, links, mut map_start) = (&mut latest[..], &mut links[..], 0);
        for (entry, &fingerprint) in fingerprints.iter().enumerate() {
            map_start = links[entry].max(map_start);
            let bucket = fingerprint.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits);
            let mut link = std::mem::replace(&mut latest[bucket as usize], entry as u32 + 1);
            links[entry] = link;
            let mut chain = 0;
            while link > map_start {
                chain += 1;
                if fingerprints[link as usize - 1] == fingerprint || chain > LONGEST_CHAIN {
                    suspects.push(entry);
                    break;
                }
                link = links[link as usize - 1];
            }
        }
    }
}
