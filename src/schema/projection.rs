//! The columns and subfields that a reader was asked for.

use super::{Column, HiveType};

/// The fields wanted of a row or a struct, in the order of the output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Projection {
    /// Each wanted field: its position in the declaration, and what is wanted inside it.
    pub fields: Vec<(usize, Selection)>,
}

/// What is wanted of one value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Everything.
    All,
    /// Some fields of a struct. For an array or a map, that applies to its items or values.
    Fields(Projection),
}

impl Projection {
    /// All of `count` fields.
    pub fn all(count: usize) -> Self {
        Self { fields: (0..count).map(|index| (index, Selection::All)).collect() }
    }

    /// The columns that are left of `columns`.
    pub fn prune(&self, columns: &[Column]) -> Vec<Column> {
        let prune = |(index, selection): &(usize, Selection)| {
            let Column { name, data_type, comment } = &columns[*index];
            let data_type = selection.prune(data_type);
            Column { name: name.clone(), data_type, comment: comment.clone() }
        };
        self.fields.iter().map(prune).collect()
    }
}

impl Selection {
    /// The type that is left of `data_type`.
    pub fn prune(&self, data_type: &HiveType) -> HiveType {
        match (self, data_type) {
            (Self::Fields(_), HiveType::Array(item)) => HiveType::Array(self.prune(item).into()),
            (Self::Fields(_), HiveType::Map(key, value)) => {
                HiveType::Map(key.clone(), self.prune(value).into())
            }
            (Self::Fields(wanted), HiveType::Struct(fields)) => {
                HiveType::Struct(wanted.prune(fields))
            }
            _ => data_type.clone(),
        }
    }
}
