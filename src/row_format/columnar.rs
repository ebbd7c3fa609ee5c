//! Hive's `ColumnarSerDe`: delimited text, one cell at a time.

use super::{Deserializer, LazySimpleSerDe, RecordKind, SerDe, Serializer};
use crate::error::Result;
use crate::options::{ReadOptions, WriteOptions};
use crate::schema::{Projection, TableDef};

/// Hive's `ColumnarSerDe`, for an RCFile. Each cell is a field of [`LazySimpleSerDe`], always in
/// UTF-8.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnarSerDe;

impl SerDe for ColumnarSerDe {
    fn record_kind(&self) -> RecordKind {
        RecordKind::Cells
    }

    fn effective_table(&self, table: &TableDef) -> Result<Option<TableDef>> {
        let encoding = "serialization.encoding";
        Ok(table.property(encoding).map(|_| table.clone().without_property(encoding)))
    }

    fn deserializer(
        &self,
        table: &TableDef,
        projection: &Projection,
        options: &ReadOptions,
    ) -> Result<Box<dyn Deserializer>> {
        LazySimpleSerDe.deserializer(table, projection, options)
    }

    fn serializer(&self, table: &TableDef, options: &WriteOptions) -> Result<Box<dyn Serializer>> {
        LazySimpleSerDe.serializer(table, options)
    }
}
