//! A few edits to a file that was sound.

use arbitrary::{Arbitrary, Result, Unstructured};

/// Lengths that are huge or negative, in four bytes or as a vint, and the punctuation of text.
const PIECES: &[&[u8]] = &[
    b"",
    b"\0",
    b"\xff\xff\xff\xff",
    b"\x7f\xff\xff\xff",
    b"\x80\0\0\0",
    b"\x8c\x7f\xff\xff\xff",
    b"\x88\x7f\xff\xff\xff\xff\xff\xff\xff",
    b"\x87",
    b"\"",
    b"\\",
    b"\\ud800",
    b"{",
    b"[",
    b"]",
    b"}",
    b",",
    b"\n",
    b"null",
    b"1e999",
];

#[derive(Debug)]
struct Edit {
    at: u16,
    removed: usize,
    inserted: Vec<u8>,
}

#[derive(Debug)]
pub struct Damage(Vec<Edit>);

impl<'a> Arbitrary<'a> for Damage {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let count = source.int_in_range(1..=4)?;
        let edit = |_| {
            let inserted = match source.int_in_range(0..=3)? {
                0 | 1 => source.choose(PIECES)?.to_vec(),
                _ => vec![source.arbitrary()?],
            };
            let same = inserted.len();
            let removed = *source.choose(&[same, same, same, 0, 1, 20, usize::MAX])?;
            Ok(Edit { at: source.arbitrary()?, removed, inserted })
        };
        (0..count).map(edit).collect::<Result<_>>().map(Self)
    }
}

impl Damage {
    pub fn apply(&self, file: &[u8]) -> Vec<u8> {
        let mut file = file.to_vec();
        for Edit { at, removed, inserted } in &self.0 {
            let at = usize::from(*at) % (file.len() + 1);
            file.splice(at..at.saturating_add(*removed).min(file.len()), inserted.clone());
        }
        file
    }
}
