//! What it means when a row or a struct has more or fewer fields than expected.

use crate::report::{FaultKind, Faults};

/// The field counts that a row or a struct is held to.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    pub declared: usize,
    /// That of the file's first data line, where rows are compared with it.
    pub first: Option<usize>,
}

impl Expected {
    /// Notes the faults of the `record` at `index`, which has `count` fields. `extra_text` gives
    /// what lies beyond the declared fields, unless that is all empty or NULL.
    pub fn note<'a>(
        self,
        count: usize,
        (index, record): (usize, &[u8]),
        extra_text: impl FnOnce() -> Option<&'a [u8]>,
        faults: &mut Faults,
    ) {
        let Self { declared, first } = self;
        if let Some(first) = first.filter(|&first| first != count) {
            let fields = if count == 1 { "field" } else { "fields" };
            let message = || format!("the row has {count} {fields}, but the first has {first}");
            faults.note(FaultKind::FieldCount, index, record, message);
            // Extra text is a loss of its own, which allowing this kind does not allow.
            if count <= declared || !faults.policy().allows(FaultKind::FieldCount) {
                return;
            }
        }
        if count < declared {
            faults.count(FaultKind::MissingFields, 1);
        } else if count > declared {
            let message = || format!("found {count} fields, but {declared} are declared");
            match extra_text() {
                Some(text) => faults.note(FaultKind::ExtraFields, index, text, message),
                None => faults.count(FaultKind::EmptyExtraFields, 1),
            }
        }
    }
}
