//! Parsing and printing DDL.

use arbitrary::{Arbitrary, Result, Unstructured};
use hive_serde::TableDef;
use hive_serde::testing::{Columns, Dialect};

const PIECES: &str = "§(§)§<§>§,§;§:§.§=§'§\"§`§\\§--§/*§*/§\n§|§é§\u{feff}§'\\u0041'§'\\001'§'\\777'§-1§\
    99999999999§a§EXTERNAL§TEMPORARY§IF NOT EXISTS§COMMENT 'c'§NOT NULL§DEFAULT 1§PRIMARY KEY (a)§\
    ARRAY<§STRUCT<a:§DECIMAL(§VARCHAR(§PARTITIONED BY (p INT)§PARTITIONED BY (column_0)§\
    CLUSTERED BY (column_0) INTO 2 BUCKETS§SKEWED BY (column_0) ON (1, 'a')§ROW FORMAT DELIMITED§\
    ROW FORMAT SERDE 's'§WITH SERDEPROPERTIES ('k'='v')§NULL DEFINED AS ''§STORED AS ORC§STORED BY 'h'§\
    STORED AS INPUTFORMAT 'i' OUTPUTFORMAT 'o'§LOCATION '/x'§TBLPROPERTIES ('k'='v')§USING csv§\
    OPTIONS (sep '|')§AS SELECT 1§LIKE t§; ALTER TABLE sample SET§; CREATE TABLE";

/// A sound statement, with words and characters put in and taken out.
#[derive(Debug)]
pub struct DdlInput(String);

impl<'a> Arbitrary<'a> for DdlInput {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let (dialect, Columns(columns)): (Dialect, _) = source.arbitrary()?;
        let (mut text, pieces) =
            (dialect.table(columns).to_string(), Vec::from_iter(PIECES.split('§')));
        for _ in 0..source.int_in_range(0..=6)? {
            let anywhere = text.floor_char_boundary(source.int_in_range(0..=text.len())?);
            let line_end = text[anywhere..].find('\n').map_or(text.len(), |end| anywhere + end);
            let start = *source.choose(&[text.len(), line_end, anywhere])?;
            let end = text.floor_char_boundary(start + source.choose(&[0, 0, 0, 1, 9, 80])?);
            let piece = match source.int_in_range(0..=7)? {
                7 => source.arbitrary()?,
                6 => source.choose(&pieces)?.to_string(),
                _ => format!(" {} ", source.choose(&pieces)?),
            };
            text.replace_range(start..end, &piece);
        }
        Ok(Self(text))
    }
}

impl DdlInput {
    /// The text is refused with a place, or gives a table that prints and parses back equal.
    pub fn check(&self) {
        hive_serde::ddl::statements(&self.0).for_each(|statement| drop(statement.table()));
        match TableDef::parse(&self.0) {
            Ok(table) => {
                let printed = table.to_string();
                let parsed = TableDef::parse(&printed).unwrap_or_else(|e| panic!("{printed}\n{e}"));
                assert_eq!(parsed, table, "{printed}");
            }
            Err(error) => assert!(error.place().line.is_some(), "{error}"),
        }
    }
}
