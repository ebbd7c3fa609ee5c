//! The flags that several commands share.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use hive_serde::table::WriteMode;
use hive_serde::{FaultKind, Mode, Policy, ReadOptions, TimeZone, TimestampUnit, WriteOptions};

#[derive(Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// What to do about data that does not fit the table
    #[arg(long, default_value = "checked", value_parser = modes(), ignore_case = true)]
    pub mode: Mode,

    /// Give these kinds of fault Hive's result, counted, and keep the other checks
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    pub allow: Vec<FaultKind>,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub threads: usize,

    /// Only these columns or subfields
    #[arg(long, value_name = "a,b.c", value_delimiter = ',')]
    pub columns: Option<Vec<String>>,

    /// Only this partition; repeat it for more columns or more values
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub partition: Vec<(String, String)>,

    /// The unit in which timestamps are read
    #[arg(long, value_name = "UNIT", default_value = "us", value_parser = units())]
    pub timestamp_unit: TimestampUnit,

    /// The zone of TIMESTAMP WITH LOCAL TIME ZONE text, and of binary timestamps
    #[arg(long, value_name = "ZONE", default_value = "UTC", allow_hyphen_values = true)]
    pub time_zone: TimeZone,
}

impl Common {
    fn policy(&self) -> Policy {
        self.allow.iter().copied().fold(Policy::new(self.mode), Policy::allow)
    }

    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            policy: self.policy(),
            columns: self.columns.clone(),
            timestamp_unit: self.timestamp_unit,
            time_zone: self.time_zone.clone(),
            ..ReadOptions::default()
        }
    }

    pub fn write_options(&self, compression: Option<String>) -> WriteOptions {
        let (policy, time_zone) = (self.policy(), self.time_zone.clone());
        WriteOptions { policy, compression, time_zone, ..WriteOptions::default() }
    }
}

#[derive(Args)]
pub struct Writing {
    /// Keep the rows that the table has, and add to them
    #[arg(long, conflicts_with = "overwrite")]
    pub append: bool,

    /// Replace what is there; in a partitioned table, the partitions that get new rows
    #[arg(long)]
    pub overwrite: bool,

    /// Compress with this codec, such as gzip, zstd or snappy
    #[arg(long, value_name = "CODEC")]
    pub compression: Option<String>,
}

impl Writing {
    pub fn mode(&self) -> WriteMode {
        match (self.append, self.overwrite) {
            (true, _) => WriteMode::Append,
            (_, true) => WriteMode::Overwrite,
            _ => WriteMode::Create,
        }
    }
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    let checked = PossibleValue::new("checked").help("Stop rather than lose or change anything");
    let hive = PossibleValue::new("hive").help("Give Hive's result, and count what it coerces");
    PossibleValuesParser::new([checked, hive]).try_map(|name| name.parse::<Mode>())
}

fn units() -> impl TypedValueParser<Value = TimestampUnit> {
    let micro = PossibleValue::new("us").help("Microseconds, in any year");
    let nano = PossibleValue::new("ns").help("Nanoseconds, in the years 1677 to 2262");
    PossibleValuesParser::new([micro, nano]).map(|name| match name.as_str() {
        "ns" => TimestampUnit::Nanosecond,
        _ => TimestampUnit::Microsecond,
    })
}

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.into(), value.into()))
}
