//! The columns and subfields that a reader was asked for.

use super::{Column, HiveType, NameIndex};
use crate::error::{Error, Result};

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

    /// Selects by name or by path, in any letter case: `address.city`. A path goes through arrays
    /// and map values as if they were not there (`cart.price`, or `cart[].price`), and a name with
    /// a dot in it may stand in backticks. Fields come in the order of their first mention.
    pub fn parse(columns: &[Column], paths: &[String]) -> Result<Self> {
        let paths: Vec<_> = paths.iter().map(|path| Path { whole: path, rest: path }).collect();
        Self::select(columns, &paths, "column")
    }

    fn select(columns: &[Column], paths: &[Path], what: &str) -> Result<Self> {
        let names = NameIndex::new(columns);
        let mut slots = vec![None; columns.len()];
        // Each wanted column, whether all of it is wanted, and the paths that lead into it.
        let mut wanted: Vec<(usize, bool, Vec<Path>)> = Vec::new();
        for path in paths {
            let (name, inner) = path.first_step(&names);
            let index = names.require(&name, what).map_err(|error| path.explain(error))?;
            let slot = *slots[index].get_or_insert_with(|| {
                wanted.push((index, false, Vec::new()));
                wanted.len() - 1
            });
            match inner {
                Some(inner) => wanted[slot].2.push(inner),
                None => wanted[slot].1 = true,
            }
        }
        let select = |(index, whole, inner): (usize, bool, Vec<Path>)| {
            let Some(first) = inner.first() else { return Ok((index, Selection::All)) };
            let fields = subfields(&columns[index]).map_err(|error| first.explain(error))?;
            let some = Self::select(fields, &inner, "field")?;
            Ok((index, if whole { Selection::All } else { Selection::Fields(some) }))
        };
        Ok(Self { fields: wanted.into_iter().map(select).collect::<Result<_>>()? })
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

/// A path that is being followed.
#[derive(Clone, Copy)]
struct Path<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl Path<'_> {
    /// The next name, and the path after it if there is more.
    fn first_step(self, names: &NameIndex) -> (String, Option<Self>) {
        if names.find(self.rest).is_some() {
            return (self.rest.to_owned(), None);
        }
        let mut quoted = false;
        let is_dot = |character| {
            quoted ^= character == '`';
            character == '.' && !quoted
        };
        let (step, inner) = match self.rest.split_once(is_dot) {
            Some((step, rest)) => (step, Some(Self { rest, ..self })),
            None => (self.rest, None),
        };
        let step = step.trim().trim_end_matches("[]");
        let inside = step.strip_prefix('`').and_then(|step| step.strip_suffix('`'));
        (inside.map_or_else(|| step.to_owned(), |name| name.replace("``", "`")), inner)
    }

    fn explain(self, error: Error) -> Error {
        if self.rest.len() < self.whole.len() { error.in_column(self.whole) } else { error }
    }
}

/// The fields of the struct in a column, under any arrays and maps.
fn subfields(column: &Column) -> Result<&[Column]> {
    let mut data_type = &column.data_type;
    while let HiveType::Array(inner) | HiveType::Map(_, inner) = data_type {
        data_type = inner;
    }
    match data_type {
        HiveType::Struct(fields) => Ok(fields),
        _ => {
            let Column { name, data_type, .. } = column;
            Err(Error::invalid(format!("{name} is {data_type}, which has no fields")))
        }
    }
}
