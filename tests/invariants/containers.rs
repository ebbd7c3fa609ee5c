//! SequenceFile and RCFile.

use std::sync::Arc;

use arbitrary::{Arbitrary, Result, Unstructured};
use hive_serde::io::MemorySource;
use hive_serde::schema::StoredAs;
use hive_serde::schema::classes::{COLUMNAR_SERDE, LAZY_SIMPLE_SERDE};
use hive_serde::testing::{BatchSample, Columns, Dialect};
use hive_serde::{Limits, Mode, ReaderBuilder, WriterBuilder};

use super::codecs::CODECS;
use super::damage::Damage;
use super::reading::Reading;
use super::round_trip::write;
use crate::support;

#[derive(Debug)]
pub struct ContainerInput {
    codec: Option<&'static str>,
    split: u16,
    damage: Damage,
    sample: BatchSample,
}

impl<'a> Arbitrary<'a> for ContainerInput {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let (format, serde, compression) = *source.choose(&[
            (StoredAs::SequenceFile, LAZY_SIMPLE_SERDE, "RECORD"),
            (StoredAs::SequenceFile, LAZY_SIMPLE_SERDE, "BLOCK"),
            (StoredAs::RcFile, COLUMNAR_SERDE, "BLOCK"),
        ])?;
        let codec =
            *source.choose(&[None, None, Some(CODECS[0]), Some(CODECS[1]), Some(CODECS[5])])?;
        let (split, damage, Columns(columns)) = source.arbitrary()?;
        let mut sample = BatchSample::of(source, columns, Dialect::default());
        let table = sample.table.with_stored_as(format).with_serde(serde);
        sample.table = table.with_property("io.seqfile.compression.type", compression);
        Ok(Self { codec, split, damage, sample })
    }
}

impl ContainerInput {
    /// A checked write reads back equal, whole and in two splits; damage causes no panic.
    pub fn check(&self) {
        let BatchSample { table, options, batch, .. } = &self.sample;
        let batches = std::slice::from_ref(batch);
        let writer = |mode| {
            let builder = WriterBuilder::new(table.clone()).with_mode(mode);
            self.codec.into_iter().fold(builder, WriterBuilder::with_compression)
        };
        let reader = ReaderBuilder::new(table.clone()).with_options(options.clone());
        let reader = reader.with_limits(Limits { record_bytes: 16 << 20, ..Limits::default() });
        let in_splits = |file: &[u8], mode| {
            let middle = u64::from(self.split) % (file.len() as u64 + 1);
            let source = Arc::new(MemorySource::new("file", file.to_vec()));
            let split = |range| {
                reader.clone().with_mode(mode).build_from_source(source.clone(), range)?.read_all()
            };
            let splits = [split(0..middle), split(middle..u64::MAX)].into_iter();
            splits.collect::<hive_serde::Result<Vec<_>>>().map(|all| support::rows(&all.concat()))
        };
        if let Ok(file) = write(writer(Mode::Checked), batches) {
            let whole = Reading::whole(reader.clone(), file.clone());
            whole.assert_rows(&support::rows(batches), "reading back");
            whole.assert_rows(&in_splits(&file, Mode::Checked).unwrap(), "in two splits");
        }
        let damaged = self.damage.apply(&write(writer(Mode::Hive), batches).unwrap());
        drop(in_splits(&damaged, Mode::Hive));
        Reading::whole(reader, damaged);
    }
}
