//! `hive-serde convert`.

use clap::Args;
use hive_serde::{StringLayout, TableDef};

use crate::failure::{Failure, Outcome, in_file};
use crate::flags::{Common, Writing};
use crate::input::{FileKind, Input, Rows, TableArguments};
use crate::output::{Destination, Encoder, Encoding, PendingFile, Summary};
use crate::verify::Fingerprint;

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    table: TableArguments,

    /// A .parquet, .arrow, .jsonl or .csv file; with --to, a folder or URL
    #[arg(long, short, value_name = "OUT", required_unless_present = "to")]
    output: Option<String>,

    /// Write the table that this DDL declares, by default at its LOCATION
    #[arg(long, value_name = "OTHER.sql")]
    to: Option<String>,

    /// Read the result back and compare it with the source
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    common: Common,
}

impl Convert {
    pub fn run(self) -> Outcome {
        let summary = match &self.to {
            Some(ddl) => self.write_table(ddl)?,
            None => self.write_file(self.output.as_deref().unwrap_or_default())?,
        };
        summary.print();
        Ok(())
    }

    fn write_table(&self, ddl: &str) -> Outcome<Summary> {
        let destination = Destination::open(ddl, self.output.as_deref(), &self.writing)?;
        let rows = Rows::scan(self.table.scan(&self.common, StringLayout::View)?)?;
        destination.fill(rows, &self.common, &[], self.verify)
    }

    fn write_file(&self, path: &str) -> Outcome<Summary> {
        let (kind, encoding) = self.format_of(path)?;
        let mut rows = Rows::scan(self.table.scan(&self.common, encoding.string_layout())?)?;
        let (schema, threads) = (rows.schema(), self.common.threads);
        let table = TableDef::from_arrow("rows", &schema)?;
        let options = self.common.write_options(self.writing.compression.clone());
        let file = PendingFile::create(path, self.writing.overwrite)?;
        let encoder = Encoder::new(encoding, file.sink()?, &schema, &options, threads);
        let mut encoder = encoder.map_err(Failure::in_setup)?;
        let mut written =
            self.verify.then(|| Fingerprint::new(table.columns().to_vec(), &options.time_zone));

        rows.show_progress();
        let count = rows.for_each(|batch| {
            written.iter_mut().try_for_each(|written| written.add(batch))?;
            encoder.write(batch).map_err(in_file(path))
        })?;
        let mut summary = Summary::wrote(count, path);
        summary.count("reading", rows.report());
        summary.count("writing", encoder.finish().map_err(in_file(path))?);
        if let Some(written) = written {
            let common = Common { columns: None, partition: Vec::new(), ..self.common.clone() };
            let input = Input::local(file.pending_path(), kind);
            written.compare(input.rows(&table, &common)?).map_err(in_file(path))?;
            summary.verified();
        }
        file.commit()?;
        Ok(summary)
    }

    fn format_of(&self, path: &str) -> Outcome<(FileKind, Encoding)> {
        let refuse = Failure::usage;
        if self.writing.append {
            return Err(refuse("only a table can be appended to", "name one with --to OTHER.sql"));
        }
        if path.contains("://") {
            return Err(refuse(
                "only a table can be written to a URL",
                "name one with --to OTHER.sql",
            ));
        }
        let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let format = match extension.as_deref() {
            Some("parquet") => (FileKind::Parquet, Encoding::Parquet),
            Some("arrow" | "feather" | "ipc") => (FileKind::Arrow, Encoding::ArrowFile),
            Some("jsonl" | "ndjson") => (FileKind::Jsonl, Encoding::JsonLines),
            Some("csv") => (FileKind::Csv, Encoding::Csv),
            _ => {
                let fix = "end it in .parquet, .arrow, .jsonl or .csv, or add --to OTHER.sql";
                return Err(refuse("the output's name gives no format", fix));
            }
        };
        if self.writing.compression.is_some() && format.0.is_text() {
            return Err(refuse(
                "this name says that the file is plain text",
                "pipe cat into a compressor",
            ));
        }
        Ok(format)
    }
}
