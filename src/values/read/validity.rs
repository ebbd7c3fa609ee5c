//! A bitmap that is built a word at a time.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use crate::simd::low_bits;

/// One bit for each value appended so far.
#[derive(Debug, Default)]
pub(crate) struct Validity {
    words: Vec<u64>,
    len: usize,
    has_unset: bool,
}

impl Validity {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Appends the lowest `count` bits, from 1 to 64.
    #[inline]
    pub fn append(&mut self, bits: u64, count: usize) {
        let bits = bits & low_bits(count);
        if !self.has_unset {
            // Most columns have no NULL, and never allocate a bitmap.
            if bits == low_bits(count) {
                self.len += count;
                return;
            }
            self.materialize();
        }
        let used = self.len % 64;
        if let Some(last) = self.words.last_mut().filter(|_| used > 0) {
            *last |= bits << used;
        }
        if used == 0 || used + count > 64 {
            self.words.push(bits >> ((64 - used) % 64));
        }
        self.len += count;
    }

    pub fn append_set(&mut self, count: usize) {
        (0..count).step_by(64).for_each(|done| self.append(u64::MAX, (count - done).min(64)));
    }

    #[cold]
    fn materialize(&mut self) {
        self.has_unset = true;
        self.words.extend((0..self.len).step_by(64).map(|done| low_bits(self.len - done)));
    }

    /// Whether three quarters of the latest whole word are unset.
    #[inline]
    pub fn is_mostly_unset(&self) -> bool {
        let latest = (self.len / 64).checked_sub(1).and_then(|nth| self.words.get(nth));
        latest.is_some_and(|word| word.count_ones() <= 16)
    }

    pub fn get(&self, index: usize) -> bool {
        !self.has_unset || self.words[index / 64] >> (index % 64) & 1 != 0
    }

    pub fn unset(&mut self, index: usize) {
        if !self.has_unset {
            self.materialize();
        }
        self.words[index / 64] &= !(1 << (index % 64));
    }

    /// Whether every bit from `first` on is set.
    pub fn is_full_from(&self, first: usize) -> bool {
        let mut words = self.words.iter().enumerate().skip(first / 64);
        words.all(|(nth, word)| {
            let wanted = low_bits(self.len - nth * 64) & !low_bits(first.saturating_sub(nth * 64));
            word & wanted == wanted
        })
    }

    /// Takes the bits, or `None` if all are set.
    pub fn finish(&mut self) -> Option<NullBuffer> {
        let Self { words, len, has_unset } = std::mem::take(self);
        has_unset.then(|| BooleanBuffer::new(Buffer::from_vec(words), 0, len).into())
    }
}
