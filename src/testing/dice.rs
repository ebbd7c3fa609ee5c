//! Choices that cannot fail. Once the bytes run out, each gives its first and plainest outcome.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;
use arbitrary::unstructured::Int;

pub(super) struct Dice<'a, 'b> {
    source: &'a mut Unstructured<'b>,
    /// Of 256 values, how many are awkward.
    noise: u8,
    /// Of 256 values, how many are NULL.
    nulls: u8,
}

impl<'a, 'b> Dice<'a, 'b> {
    pub fn new(source: &'a mut Unstructured<'b>) -> Self {
        Self { source, noise: 0, nulls: 0 }
    }

    /// Sets the rates for one sample. Many stay clean, because only clean data takes a fast path.
    pub fn for_values(source: &'a mut Unstructured<'b>) -> Self {
        let mut dice = Self::new(source);
        dice.noise = dice.pick(&[0, 0, 1, 4, 24, 96]);
        dice.nulls = dice.pick(&[0, 8, 32, 200]);
        dice
    }

    pub fn within<T: Int>(&mut self, range: RangeInclusive<T>) -> T {
        let first = *range.start();
        self.source.int_in_range(range).unwrap_or(first)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.within(0..=choices.len() - 1)].clone()
    }

    /// True `chances` times in 256.
    pub fn chance(&mut self, chances: u8) -> bool {
        chances > 0 && self.within(0..=u8::MAX) > u8::MAX - chances
    }

    pub fn is_awkward(&mut self) -> bool {
        self.chance(self.noise)
    }

    pub fn is_null(&mut self) -> bool {
        self.chance(self.nulls)
    }

    pub fn is_spent(&self) -> bool {
        self.source.is_empty()
    }

    /// Mostly small, and at times either side of 64, where vector kernels start a new group.
    pub fn item_count(&mut self) -> usize {
        match self.within(0..=63) {
            63 if self.source.len() > 1024 => self.within(60..=70),
            small => [1, 2, 0, 3][small % 4],
        }
    }

    /// Likewise, and no more than there are bytes left to fill.
    pub fn row_count(&mut self) -> usize {
        let range = self.pick(&[1..=8, 0..=40, 60..=70, 120..=200]);
        self.within(range).min(self.source.len() / 8 + 1)
    }

    /// A number of up to `digits` digits, each length being as likely as any other.
    pub fn magnitude(&mut self, digits: u32) -> i128 {
        let largest = 10_i128.pow(self.within(1..=digits)) - 1;
        match self.within(0..=15) {
            15 => largest,
            14 => (largest + 1) / 10,
            _ => self.within(0..=largest),
        }
    }
}
