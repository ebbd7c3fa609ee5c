//! Turns 64 bytes at a time into bit masks, and masks into offsets.

use fearless_simd::{prelude::*, u8x64, u32x8};

/// The `N` bytes at `start`, with zeros for any that lie outside `data`. The caller's buffer has no
/// padding, so its edges are copied rather than read past.
#[inline(always)]
pub(super) fn window<const N: usize>(data: &[u8], start: isize) -> [u8; N] {
    #[cold]
    fn at_edge<const N: usize>(data: &[u8], start: isize) -> [u8; N] {
        let mut padded = [0; N];
        let target = &mut padded[start.min(0).unsigned_abs().min(N)..];
        let source = &data[start.clamp(0, data.len() as isize) as usize..];
        let len = target.len().min(source.len());
        target[..len].copy_from_slice(&source[..len]);
        padded
    }
    let inside = data.len().checked_sub(N).is_some_and(|last| start as usize <= last);
    match inside.then(|| data[start as usize..].first_chunk()).flatten() {
        Some(bytes) => *bytes,
        None => at_edge(data, start),
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, data: &[u8], start: usize) -> u8x64<S> {
    match data.get(start..).and_then(<[u8]>::first_chunk) {
        Some(bytes) => u8x64::load_array_ref(simd, bytes),
        None => u8x64::load_array(simd, window(data, start as isize)),
    }
}

/// One bit for each byte that equals `byte`.
#[inline(always)]
pub(super) fn equal<S: Simd>(bytes: u8x64<S>, byte: u8) -> u64 {
    bytes.simd_eq(byte).to_bitmask()
}

/// Finds the bytes that an escape hides, across consecutive masks.
#[derive(Default)]
pub(super) struct Hidden {
    /// 1 if the last mask ended in an escape that hides the first byte of the next.
    carry: u64,
}

impl Hidden {
    /// In a run of escapes every second one is hidden, and so is the byte after an odd run:
    ///
    /// ```text
    /// text     a\,b\\,\\\,
    /// escapes  .1..11.111.
    /// hidden   ..1..1..1.1
    /// ```
    ///
    /// Adding a run's first bit to it carries to the bit after it. Doing so only for the runs that
    /// start at odd positions tells, for every byte after an escape, which parity its run hides.
    #[inline(always)]
    pub fn next(&mut self, escapes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        let escapes = escapes & !self.carry;
        let odd_starts = escapes & !(escapes << 1) & !EVEN;
        let even_runs = escapes.wrapping_add(odd_starts) & escapes;
        let hiding = (even_runs & EVEN) | (escapes & !even_runs & !EVEN);
        let hidden = hiding << 1 | self.carry;
        self.carry = hiding >> 63;
        hidden
    }
}

/// The entries that [`flatten`] may write, counted or not.
pub(super) const FLATTEN_ROOM: usize = 72;

/// The positions of the set bits of each byte.
static POSITIONS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros();
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Writes `base` plus the position of each set bit. Whole rows of a table are stored whatever the
/// count, which costs less than a branch that depends on it.
#[inline(always)]
pub(super) fn flatten<S: Simd>(simd: S, bits: u64, base: u32, out: &mut [u32; FLATTEN_ROOM]) {
    let mut base = u32x8::splat(simd, base);
    let mut written = 0;
    for byte in bits.to_le_bytes() {
        let offsets = u32x8::load_array_ref(simd, &POSITIONS[usize::from(byte)]) + base;
        offsets.store_slice(&mut out[written..written + 8]);
        written += byte.count_ones() as usize;
        base += 8;
    }
}

/// [`flatten`] for masks that rarely have over four bits.
#[inline(always)]
pub(super) fn flatten_sparse<S: Simd>(
    simd: S,
    mut bits: u64,
    base: u32,
    out: &mut [u32; FLATTEN_ROOM],
) {
    if bits.count_ones() > 4 {
        return flatten(simd, bits, base, out);
    }
    for entry in &mut out[..4] {
        *entry = base.wrapping_add(bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
    }
}

/// `N` entries of `buffer` from `start`, which grows to hold them. Its length is only a high-water
/// mark: callers count the entries in use, so that a reused buffer is never cleared.
#[inline(always)]
pub(super) fn room<T: Copy + Default, const N: usize>(
    buffer: &mut Vec<T>,
    start: usize,
) -> &mut [T; N] {
    #[cold]
    fn grow<T: Copy + Default>(buffer: &mut Vec<T>, needed: usize) {
        buffer.resize(needed + needed / 2 + 256, T::default());
    }
    if start + N > buffer.len() {
        grow(buffer, start + N);
    }
    buffer[start..].first_chunk_mut().expect("grown to fit")
}
