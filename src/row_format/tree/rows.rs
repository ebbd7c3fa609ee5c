//! The columns of a batch, gathered block by block.

use std::ops::Range;

use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_schema::DataType;
use bytes::Bytes;

use super::{Encoding, Input, Node, Plan, StructNode};
use crate::error::Result;
use crate::options::ReadOptions;
use crate::report::Faults;
use crate::schema::{Column, Projection, arrow_type};
use crate::values::read::{Syntax, Workspace};

/// Reads a table's rows, and keeps them until the batch is finished.
pub(in crate::row_format) struct Rows<L> {
    root: StructNode<L>,
    /// For each wanted column, its type and one array for each block.
    pieces: Vec<(DataType, Vec<ArrayRef>)>,
    workspaces: [Workspace; 2],
}

impl<L> Rows<L> {
    pub fn new(
        columns: &[Column],
        projection: &Projection,
        options: &ReadOptions,
        layout: &dyn Fn(&[Column]) -> L,
    ) -> Result<Self> {
        let wanted = projection.prune(columns).into_iter();
        let pieces = wanted.map(|column| (arrow_type(&column.data_type, options), Vec::new()));
        Ok(Self {
            root: StructNode::new(columns, projection, &Plan { options, layout })?,
            pieces: pieces.collect(),
            workspaces: [(); 2].map(|()| Workspace::new(Syntax::default(), options)),
        })
    }

    /// Appends one row for each cell. Strings within `region` of `data` are not copied.
    pub fn append<E: Encoding<Layout = L>>(
        &mut self,
        block: &E,
        rows: &[E::Cell],
        (data, region): (&Bytes, Range<usize>),
        faults: &mut Faults,
    ) -> Result<()> {
        let mut input = Input::new(&mut self.workspaces, data, region);
        let (arrays, _) = self.root.decode(block, rows, &mut input, faults)?;
        self.pieces.iter_mut().zip(arrays).for_each(|((_, pieces), array)| pieces.push(array));
        Ok(())
    }

    /// Appends rows that are already cut. `decode` gets each wanted column's declared position.
    pub fn append_columns<'a>(
        &'a mut self,
        (data, region): (&'a Bytes, Range<usize>),
        faults: &mut Faults,
        mut decode: impl FnMut(usize, &mut Node<L>, &mut Input<'a>, &mut Faults) -> Result<ArrayRef>,
    ) -> Result<()> {
        let mut input = Input::new(&mut self.workspaces, data, region);
        for ((name, position, node), (_, pieces)) in
            self.root.children.iter_mut().zip(&mut self.pieces)
        {
            pieces
                .push(faults.in_field(name, |faults| decode(*position, node, &mut input, faults))?);
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<Vec<ArrayRef>> {
        let join = |(data_type, pieces): &mut (DataType, Vec<ArrayRef>)| {
            Ok(match &std::mem::take(pieces)[..] {
                [] => new_empty_array(data_type),
                [only] => only.clone(),
                pieces => {
                    let pieces: Vec<&dyn Array> = pieces.iter().map(AsRef::as_ref).collect();
                    arrow_select::concat::concat(&pieces)?
                }
            })
        };
        self.pieces.iter_mut().map(join).collect()
    }
}
