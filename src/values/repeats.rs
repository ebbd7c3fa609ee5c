//! Finds the keys that repeat an earlier key of their map.

use std::collections::HashMap;
use std::hash::Hash;

/// After this many collisions for one key, its map is checked exactly, so that time stays linear.
const LONGEST_CHAIN: usize = 8;

/// A key that its map already has. Both count from the first key of the first map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Repeat {
    pub entry: usize,
    pub first: usize,
}

/// One hash table serves many maps, in loops that do not branch on where a map ends. Only a map in
/// which two fingerprints are equal has its keys compared.
#[derive(Default)]
pub(crate) struct RepeatFinder {
    ends: Vec<u32>,
    /// For each bucket, its latest entry plus one.
    latest: Vec<u32>,
    /// For each entry, the one before it in its bucket plus one. Until that is known: its own
    /// index if it starts a map, else zero.
    links: Vec<u32>,
    fingerprints: Vec<u64>,
}

impl RepeatFinder {
    /// The repeats, in order, among keys that are bytes. `offsets` are those of an Arrow map, and
    /// entries count from the first of them.
    pub fn among_bytes<'a>(
        &mut self,
        offsets: &[i32],
        key: impl Fn(usize) -> Option<&'a [u8]>,
    ) -> Vec<Repeat> {
        let ends = offsets[1..].iter().map(|end| (end - offsets[0]) as u32);
        let entries = 0..(offsets[offsets.len() - 1] - offsets[0]) as usize;
        let fill =
            |out: &mut Vec<u64>| out.extend(entries.map(|entry| key(entry).map_or(0, fingerprint)));
        self.find(ends, fill, &key)
    }

    /// The repeats, in order, in the maps that end at `ends`. `fingerprints` appends a number for
    /// each key, equal for equal keys. A key that is `None` equals nothing.
    pub fn find<K: Hash + Eq>(
        &mut self,
        ends: impl Iterator<Item = u32>,
        fingerprints: impl FnOnce(&mut Vec<u64>),
        key: impl Fn(usize) -> Option<K>,
    ) -> Vec<Repeat> {
        self.ends.clear();
        self.ends.extend(ends);
        self.fingerprints.clear();
        fingerprints(&mut self.fingerprints);
        let mut repeats = Vec::new();
        for start in self.suspects() {
            let end = self.ends[self.ends.partition_point(|&end| end <= start)];
            let mut firsts = HashMap::new();
            for entry in start as usize..end as usize {
                let first = key(entry).map_or(entry, |key| *firsts.entry(key).or_insert(entry));
                repeats.extend((first != entry).then_some(Repeat { entry, first }));
            }
        }
        repeats
    }

    /// Where each map starts that may hold a repeat.
    fn suspects(&mut self) -> Vec<u32> {
        let Self { ends, latest, links, fingerprints } = self;
        let bits = fingerprints.len().next_power_of_two().ilog2().max(10);
        latest.clear();
        latest.resize(1 << bits, 0);
        links.clear();
        links.resize(fingerprints.len() + 1, 0);
        ends.iter().for_each(|&end| links[end as usize] = end);
        let (latest, links) = (&mut latest[..], &mut links[..]);
        let (mut suspects, mut map_start) = (Vec::new(), 0);
        for (entry, &fingerprint) in fingerprints.iter().enumerate() {
            map_start = links[entry].max(map_start);
            let bucket = fingerprint.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits);
            let mut link = std::mem::replace(&mut latest[bucket as usize], entry as u32 + 1);
            links[entry] = link;
            let mut chain = 0;
            while link > map_start && suspects.last() != Some(&map_start) {
                chain += 1;
                if fingerprints[link as usize - 1] == fingerprint || chain > LONGEST_CHAIN {
                    suspects.push(map_start);
                }
                link = links[link as usize - 1];
            }
        }
        suspects
    }
}

/// Mixes the length with the first and last bytes.
#[inline]
fn fingerprint(key: &[u8]) -> u64 {
    let (head, tail) = match (key.first_chunk(), key.last_chunk(), key) {
        (Some(head), Some(tail), _) => (u64::from_le_bytes(*head), u64::from_le_bytes(*tail)),
        (.., [_, _, _, _, ..]) => {
            let word =
                |at: usize| u32::from_le_bytes([key[at], key[at + 1], key[at + 2], key[at + 3]]);
            (word(0).into(), word(key.len() - 4).into())
        }
        (.., [first, ..]) => {
            (u64::from(*first) << 8 | u64::from(key[key.len() / 2]), key[key.len() - 1].into())
        }
        _ => (0, 0),
    };
    head.wrapping_add(tail.rotate_left(29)) ^ (key.len() as u64) << 56
}
