//! The decoder of a column of any type.

use arrow_array::ArrayRef;
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

use super::collection::{ListDecoder, MapDecoder};
use super::structure::StructDecoder;
use super::union::UnionDecoder;
use crate::error::Result;
use crate::options::ReadOptions;
use crate::report::Faults;
use crate::row_format::delimited::Dialect;
use crate::schema::{HiveType, Selection};
use crate::simd::{Separator, Spans};
use crate::values::read::{LeafDecoder, Role, Syntax, Text, Validity, leaf_decoder};

/// What decoders are built from.
pub(super) struct Blueprint<'a> {
    pub dialect: &'a Dialect,
    pub syntax: &'a Syntax,
    pub options: &'a ReadOptions,
}

impl Blueprint<'_> {
    /// [`Dialect::of`] has checked that the table has a separator for every level it uses.
    pub fn separator(&self, level: usize) -> Separator {
        Separator::new(self.dialect.separators[level], self.dialect.escape)
    }

    pub fn leaf(&self, data_type: &HiveType, role: Role) -> Box<dyn LeafDecoder> {
        leaf_decoder(data_type, role, self.syntax, self.options)
    }

    /// The decoder of a value whose own parts, if it has any, are separated at `level`.
    pub fn node(&self, data_type: &HiveType, wanted: &Selection, level: usize) -> Node {
        match data_type {
            HiveType::Array(item) => Node::List(ListDecoder::new(self, item, wanted, level).into()),
            HiveType::Map(key, value) => {
                Node::Map(MapDecoder::new(self, (key, value), wanted, level).into())
            }
            HiveType::Struct(fields) => {
                Node::Struct(StructDecoder::new(self, fields, wanted, level).into())
            }
            HiveType::Union(members) => Node::Union(UnionDecoder::new(self, members, level).into()),
            _ => Node::Leaf(self.leaf(data_type, Role::Value)),
        }
    }
}

pub(super) enum Node {
    Leaf(Box<dyn LeafDecoder>),
    List(Box<ListDecoder>),
    Map(Box<MapDecoder>),
    Struct(Box<StructDecoder>),
    Union(Box<UnionDecoder>),
}

impl Node {
    /// Appends one value for each cell.
    pub fn decode(&mut self, text: &mut Text<'_>, cells: Spans<'_>, faults: &mut Faults) {
        match self {
            _ if cells.len() == 0 => {}
            Self::Leaf(leaf) => leaf.decode(text, cells, faults),
            Self::List(list) => list.decode(text, cells, faults),
            Self::Map(map) => map.decode(text, cells, faults),
            Self::Struct(fields) => fields.decode(text, cells, faults),
            Self::Union(union) => union.decode(text, cells, faults),
        }
    }

    /// Takes the values appended so far. `arrow` is the type that the schema gives this node.
    pub fn finish(&mut self, arrow: &DataType) -> Result<ArrayRef> {
        match (self, arrow) {
            (Self::Leaf(leaf), _) => leaf.finish(),
            (Self::List(list), DataType::List(item)) => list.finish(item),
            (Self::Map(map), DataType::Map(entries, _)) => map.finish(entries),
            (Self::Struct(fields), DataType::Struct(names)) => fields.finish(names),
            (Self::Union(union), DataType::Union(members, _)) => union.finish(members),
            _ => unreachable!("the node and its Arrow type come from one Hive type"),
        }
    }
}

/// Which values of a nested column are not NULL.
#[derive(Default)]
pub(super) struct Presence {
    batch: Validity,
    /// The bits of the latest block, a word for each group.
    block: Vec<u64>,
}

impl Presence {
    /// Appends a bit for each cell, and returns those bits.
    pub fn append(&mut self, text: &mut Text<'_>, cells: Spans<'_>) -> &[u64] {
        self.block.clear();
        for (_, group) in cells.groups() {
            let present = text.present(group);
            self.batch.append(present, group.len());
            self.block.push(present);
        }
        &self.block
    }

    pub fn len(&self) -> usize {
        self.batch.len()
    }

    pub fn finish(&mut self) -> Option<NullBuffer> {
        self.batch.finish()
    }
}
