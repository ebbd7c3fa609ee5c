//! `hive-serde infer`.

use std::sync::Arc;

use clap::Args;

use crate::failure::Outcome;
use crate::input::stream_source;
use crate::output::print;

#[derive(Args)]
pub struct Infer {
    /// A file, folder or URL, or - for standard input
    path: String,
}

impl Infer {
    pub fn run(self) -> Outcome {
        let table = match stream_source(&self.path)? {
            Some(stream) => hive_serde::infer_from_source(Arc::new(stream))?,
            None => hive_serde::infer(&self.path)?,
        };
        Ok(print(format_args!("{table};"))?)
    }
}
