//! Numbers the distinct values of a column chunk.

const MOST_VALUES: usize = 1 << 15;
const MOST_BYTES: usize = 1 << 20;
const EMPTY: u16 = u16::MAX;

/// A hash table of values, each known by 128 bits.
pub(super) struct Dictionary {
    /// The values in the plain encoding, and where each starts.
    pub plain: Vec<u8>,
    starts: Vec<u32>,
    keys: Vec<u128>,
    /// Indices by hash, at most an eighth full so that nearly every value is in its first slot.
    slots: Vec<u16>,
    pub hasher: ahash::RandomState,
    seeds: [u64; 2],
}

impl Dictionary {
    pub fn new() -> Self {
        let hasher = ahash::RandomState::new();
        let (seeds, slots) = ([0, 1].map(|it: u8| hasher.hash_one(it)), vec![EMPTY; 512]);
        Self { plain: Vec::new(), starts: Vec::new(), keys: Vec::new(), slots, hasher, seeds }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The plain encoding from the value at `index` on.
    pub fn entry(&self, index: u16) -> &[u8] {
        &self.plain[self.starts[usize::from(index)] as usize..]
    }

    /// The index of a value, which `encode` appends if it is new. `None` if there is no room.
    #[inline(always)]
    pub fn index(&mut self, key: u128, encode: impl FnOnce(&mut Vec<u8>)) -> Option<u16> {
        let slot = self.slot(key);
        if self.slots[slot] != EMPTY {
            return Some(self.slots[slot]);
        }
        if self.keys.len() >= MOST_VALUES || self.plain.len() >= MOST_BYTES {
            return None;
        }
        self.starts.push(self.plain.len() as u32);
        encode(&mut self.plain);
        Some(self.insert(key, slot))
    }

    /// The slot that holds `key`, or where it belongs.
    #[inline(always)]
    fn slot(&self, key: u128) -> usize {
        let (low, high) = (key as u64 ^ self.seeds[0], (key >> 64) as u64 ^ self.seeds[1]);
        let product = u128::from(low) * u128::from(high);
        let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mask = self.slots.len() - 1;
        let mut slot = (hash >> 40) as usize & mask;
        while self.keys.get(usize::from(self.slots[slot])).is_some_and(|&other| other != key) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline(never)]
    fn insert(&mut self, key: u128, slot: usize) -> u16 {
        let index = self.keys.len() as u16;
        self.keys.push(key);
        self.slots[slot] = index;
        if self.keys.len() * 8 > self.slots.len() {
            self.slots = vec![EMPTY; (self.slots.len() * 4).min(8 * MOST_VALUES)];
            for index in 0..=index {
                let slot = self.slot(self.keys[usize::from(index)]);
                self.slots[slot] = index;
            }
        }
        index
    }
}
