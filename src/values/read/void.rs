//! VOID, which is NULL whatever its text.

use std::sync::Arc;

use arrow_array::{ArrayRef, NullArray};

use super::column::{Key, LeafDecoder};
use super::text::Text;
use super::validity::Validity;
use crate::error::Result;
use crate::report::{FaultKind, Faults};
use crate::simd::{Spans, set_bits};

#[derive(Default)]
pub(super) struct VoidColumn {
    validity: Validity,
}

impl LeafDecoder for VoidColumn {
    fn decode(&mut self, text: &mut Text<'_>, cells: Spans<'_>, faults: &mut Faults) {
        for (first, cells) in cells.groups() {
            for index in set_bits(text.present(cells)) {
                let cell = text.cell(cells, index).unwrap_or_default().trim_ascii();
                if !cell.is_empty() && !cell.eq_ignore_ascii_case(b"null") {
                    let message = || "a VOID column holds text".into();
                    faults.note(FaultKind::Unparsable, first + index, cell, message);
                }
            }
            self.validity.append(0, cells.len());
        }
    }

    fn finish(&mut self) -> Result<ArrayRef> {
        Ok(Arc::new(NullArray::new(std::mem::take(&mut self.validity).len())))
    }

    fn validity(&self) -> &Validity {
        &self.validity
    }

    fn fingerprints(&self, first: usize, out: &mut Vec<u64>) {
        out.resize(out.len() + self.validity.len() - first, 0);
    }

    fn key(&self, _: usize) -> Option<Key<'_>> {
        None
    }
}
