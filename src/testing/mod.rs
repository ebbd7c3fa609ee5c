//! Random tables, batches and text, for testing this crate or another reader of Hive's text.
//!
//! Everything here implements [`Arbitrary`], so it can be the input of a fuzz target. [`from_seed`]
//! makes a value without a fuzzer, and the feature `proptest` adds `strategy`.
//!
//! | Type | What it is |
//! |---|---|
//! | [`HiveType`], [`Columns`] | A type or a schema that fits Hive's eight separator levels |
//! | [`Dialect`] | Separators, escape, null marker, line end and encoding, odd ones too |
//! | [`BatchSample`] | A table and a batch of its rows, with edge values |
//! | [`TextSample`] | A table and a file, from clean to badly damaged |
//!
//! The value that some bytes give may change from one release to the next.

mod batch;
mod dialect;
mod dice;
mod leaves;
mod schema;
mod spellings;
mod text;

use arbitrary::{Arbitrary, Unstructured};

pub use batch::BatchSample;
pub use dialect::Dialect;
pub use schema::Columns;
pub use text::TextSample;

#[cfg(doc)]
use crate::schema::HiveType;

/// Enough random bytes for any sample. With fewer, samples are smaller and plainer.
pub const FULL_SIZE: usize = 1 << 16;

/// The value made from the first `size` random bytes of a seed.
///
/// # Panics
/// If `T` refuses the bytes. The types of this module never do.
pub fn from_seed<T: for<'a> Arbitrary<'a>>(seed: u64, size: usize) -> T {
    // SplitMix64.
    let (mut state, mut bytes) = (seed, Vec::with_capacity(size + 8));
    while bytes.len() < size {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bytes.extend_from_slice(&(mixed ^ mixed >> 31).to_le_bytes());
    }
    T::arbitrary(&mut Unstructured::new(&bytes[..size])).expect("a type that takes any bytes")
}

/// A proptest strategy for a type of this module, or a tuple of them. It shrinks by cutting the
/// random bytes short, which keeps the table and drops rows.
#[cfg(feature = "proptest")]
pub fn strategy<T>() -> impl proptest::strategy::Strategy<Value = T>
where
    T: for<'a> Arbitrary<'a> + std::fmt::Debug,
{
    use proptest::strategy::Strategy;
    (proptest::num::u64::ANY.no_shrink(), 0..=FULL_SIZE)
        .prop_map(|(seed, size)| from_seed(seed, size))
}
