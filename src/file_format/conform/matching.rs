//! Pairs a table's columns and fields with a file's.

use crate::error::{Error, Result};
use crate::schema::{Column, HiveType, NameIndex, Projection, Selection};

/// How a table's columns find a file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matching {
    /// In any letter case; the exact spelling goes first.
    ByName,
    ByPosition,
    /// Columns by position, and the fields of structs by name.
    TopByPosition,
}

/// How to make a wanted value of the file's.
pub(super) enum Node {
    /// The file lacks it, or one side is `VOID`.
    Null,
    Primitive {
        from: HiveType,
        to: HiveType,
    },
    /// An array, a map or a union.
    Children(Vec<Node>),
    Struct(Fields),
}

/// The wanted fields of a row or a struct.
pub(super) struct Fields {
    pub fields: Vec<Field>,
    /// How many the file has.
    pub stored: usize,
}

pub(super) struct Field {
    pub name: String,
    /// Its position among all the file's fields, and among the wanted ones.
    pub source: Option<(usize, usize)>,
    pub node: Node,
}

impl Matching {
    /// The position in `file` of each of `table`.
    pub fn positions(self, file: &[Column], table: &[Column]) -> Vec<Option<usize>> {
        if self != Self::ByName {
            return (0..table.len()).map(|at| (at < file.len()).then_some(at)).collect();
        }
        let names = NameIndex::new(file);
        let has_repeats = names.first_repeat().is_some();
        let find = |column: &Column| {
            let exact = has_repeats.then(|| file.iter().position(|it| it.name == column.name));
            exact.flatten().or_else(|| names.find(&column.name))
        };
        table.iter().map(find).collect()
    }

    /// The plan for the `wanted` ones of `table`, and what it needs of `file`.
    pub(super) fn fields(
        self,
        file: &[Column],
        table: &[Column],
        wanted: &Projection,
        path: &str,
    ) -> Result<(Fields, Projection)> {
        let positions = self.positions(file, table);
        let inner = if self == Self::TopByPosition { Self::ByName } else { self };
        let (mut fields, mut needed) = (Vec::new(), Vec::new());
        for (index, selection) in &wanted.fields {
            let Column { name, data_type, .. } = &table[*index];
            let mut field = Field { name: name.clone(), source: None, node: Node::Null };
            if let Some(at) = positions[*index] {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                let (node, part) = inner.node(&file[at].data_type, data_type, selection, &path)?;
                (field.source, field.node) = (Some((at, 0)), node);
                needed.push((at, part));
            }
            fields.push(field);
        }
        needed.sort_by_key(|field| field.0);
        for (at, rank) in fields.iter_mut().filter_map(|field| field.source.as_mut()) {
            *rank = needed.partition_point(|field| field.0 < *at);
        }
        Ok((Fields { fields, stored: file.len() }, Projection { fields: needed }))
    }

    fn node(
        self,
        from: &HiveType,
        to: &HiveType,
        wanted: &Selection,
        path: &str,
    ) -> Result<(Node, Selection)> {
        use HiveType::{Array, Map, Struct, Union, Void};
        // Only a struct's own fields can be left out, not those in a key or a union's member.
        let whole = |from, to| self.node(from, to, &Selection::All, path).map(|found| found.0);
        Ok(match (from, to) {
            (Void, _) | (_, Void) => (Node::Null, Selection::All),
            (Array(from), Array(to)) => {
                let (item, needed) = self.node(from, to, wanted, &format!("{path}[]"))?;
                (Node::Children(vec![item]), needed)
            }
            (Map(from_key, from), Map(to_key, to)) => {
                let (value, needed) = self.node(from, to, wanted, &format!("{path}[].value"))?;
                (Node::Children(vec![whole(from_key, to_key)?, value]), needed)
            }
            (Union(from), Union(to)) if from.len() == to.len() => {
                let members = from.iter().zip(to).map(|(from, to)| whole(from, to));
                (Node::Children(members.collect::<Result<_>>()?), Selection::All)
            }
            (Struct(from), Struct(to)) => {
                let all = Projection::all(to.len());
                let wanted = if let Selection::Fields(some) = wanted { some } else { &all };
                let (fields, mut needed) = self.fields(from, to, wanted, path)?;
                // Some field must show which structs are NULL.
                if needed.fields.is_empty() && !from.is_empty() {
                    needed = Projection::all(1);
                }
                (Node::Struct(fields), Selection::Fields(needed))
            }
            _ if is_castable(from, to) => {
                (Node::Primitive { from: from.clone(), to: to.clone() }, Selection::All)
            }
            _ => {
                let message = format!("the file holds {from}, which cannot be read as {to}");
                return Err(Error::invalid(message)
                    .in_column(path)
                    .with_fix("declare the column as the file has it, or leave it out"));
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Number,
    Text,
    Time,
    Other,
}

impl Family {
    pub fn of(data_type: &HiveType) -> Self {
        use HiveType as Hive;
        match data_type {
            Hive::TinyInt | Hive::SmallInt | Hive::Int | Hive::BigInt => Self::Number,
            Hive::Float | Hive::Double | Hive::Decimal { .. } => Self::Number,
            Hive::String | Hive::Varchar(_) | Hive::Char(_) => Self::Text,
            Hive::Date | Hive::Timestamp | Hive::TimestampLocalTz => Self::Time,
            _ => Self::Other,
        }
    }
}

fn is_castable(from: &HiveType, to: &HiveType) -> bool {
    from.is_primitive()
        && to.is_primitive()
        && match (Family::of(from), Family::of(to)) {
            (Family::Text, _) | (_, Family::Text) => true,
            (Family::Other, _) => from == to,
            (from, to) => from == to,
        }
}
