//! BOOLEAN.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::DataType;

use super::primitive::{Parsed, Primitive};
use super::text::{Results, Syntax};
use crate::simd::{Group, Literal, Outcome};

pub(super) struct Boolean {
    is_extended: bool,
    literals: [Literal; 3],
}

impl Boolean {
    pub fn new(syntax: &Syntax) -> Self {
        let literals = [&b"true"[..], b"false", b""].map(Literal::new);
        Self { is_extended: syntax.extended_booleans, literals }
    }
}

impl Primitive for Boolean {
    type Value = bool;

    fn parse_common(
        &mut self,
        group: &mut Group<'_>,
        _: &mut Results,
        out: &mut Vec<bool>,
    ) -> Outcome {
        let (null, [trues, falses, empty]) = group.matches(self.literals.each_ref());
        out.extend((0..group.cells.len()).map(|index| trues >> index & 1 != 0));
        Outcome { parsed: trues | falses, null: null | empty }
    }

    fn parse(&self, text: &[u8]) -> Parsed<bool> {
        match text {
            b"1" | b"t" | b"T" if self.is_extended => Parsed::exact(true),
            b"0" | b"f" | b"F" if self.is_extended => Parsed::exact(false),
            _ if text.eq_ignore_ascii_case(b"true") => Parsed::exact(true),
            _ if text.eq_ignore_ascii_case(b"false") => Parsed::exact(false),
            _ => Parsed::UNPARSABLE,
        }
    }

    fn respell(&self, text: &[u8], spelled: &mut Vec<u8>) {
        let is_any =
            |words: [&str; 3]| words.iter().any(|w| text.eq_ignore_ascii_case(w.as_bytes()));
        spelled.extend_from_slice(match text {
            _ if is_any(["1", "t", "yes"]) => b"true",
            _ if is_any(["0", "f", "no"]) => b"false",
            _ => text,
        });
    }

    fn key(value: bool) -> Option<u128> {
        Some(value.into())
    }

    fn array(values: Vec<bool>, nulls: Option<NullBuffer>, _: &DataType) -> ArrayRef {
        let bits = BooleanBuffer::collect_bool(values.len(), |index| values[index]);
        Arc::new(BooleanArray::new(bits, nulls))
    }
}
