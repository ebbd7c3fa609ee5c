//! Printed DDL parses back equal, whatever its names, comments and properties hold.

use hive_serde::schema::{Bucketing, Skew, StoredAs, classes};
use hive_serde::{Column, HiveType, TableDef};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::parse;

/// Text made of whatever means something to a SQL lexer.
fn text() -> impl Strategy<Value = String> + Clone {
    let pieces = &[
        "a", "B", "é", "😀", "1", "001", "u0041", " ", "'", "\"", "`", "\\", ";", ",", ":", ".",
        "<", ">", "(", ")", "--", "/*", "*/", "\n", "\r", "\t", "\0", "\x01", "\x7f", "\u{85}",
        "%", "_", "${x}", "|", "\u{feff}",
    ];
    vec(select(pieces), 0..5).prop_map(|pieces| pieces.concat())
}

fn columns(types: impl Strategy<Value = HiveType>) -> impl Strategy<Value = Vec<Column>> {
    let column = |(index, (name, data_type, comment))| Column {
        name: format!("{name}{index}"),
        data_type,
        comment,
    };
    vec((text(), types, option::of(text())), 1..4)
        .prop_map(move |parts| parts.into_iter().enumerate().map(column).collect())
}

fn primitive() -> impl Strategy<Value = HiveType> {
    let names = &[
        "void",
        "boolean",
        "tinyint",
        "smallint",
        "int",
        "bigint",
        "float",
        "double",
        "decimal(38,7)",
        "string",
        "varchar(9)",
        "char(255)",
        "binary",
        "date",
        "timestamp",
        "timestamp with local time zone",
        "interval_year_month",
        "interval_day_time",
    ];
    select(names).prop_map(|name| name.parse().unwrap())
}

fn any_type() -> impl Strategy<Value = HiveType> {
    primitive().prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|item| HiveType::Array(item.into())),
            (primitive(), inner.clone()).prop_map(|(k, v)| HiveType::Map(k.into(), v.into())),
            vec(inner.clone(), 1..3).prop_map(HiveType::Union),
            columns(inner).prop_map(HiveType::Struct),
        ]
    })
}

/// Sets one part of a definition from two texts.
const SETTERS: &[fn(TableDef, String, String) -> TableDef] = &[
    |table, a, b| table.with_database(Some(a + "d")).with_name(b + "t"),
    |table, a, b| table.with_catalog(Some(a + "c")).with_database(Some(b + "d")),
    |table, _, _| table.with_external(true).with_if_not_exists(true),
    |table, a, _| table.with_comment(a),
    |table, a, _| table.with_location(a),
    |table, a, _| table.with_partition_columns(vec![Column::new(a + "p", HiveType::Date)]),
    |table, a, b| table.with_property(a, b),
    |table, a, b| table.with_serde_property(a, b),
    |table, a, _| table.with_serde_property("field.delim", a),
    |table, a, _| table.with_serde_property("escape.delim", a),
    |table, a, _| table.with_serde_property("line.delim", a),
    |table, a, _| table.with_serde_property("serialization.null.format", a),
    |table, a, _| table.with_serde(a),
    |table, _, _| table.with_serde(classes::LAZY_SIMPLE_SERDE),
    |table, a, b| table.with_formats(a, b),
    |table, a, _| table.with_formats(classes::ORC_INPUT_FORMAT, a),
    |table, a, _| table.with_stored_as(StoredAs::ALL[a.len() % StoredAs::ALL.len()]),
    |table, a, _| table.with_storage_handler(a),
    |table, _, _| {
        let name = table.columns()[0].name.clone();
        let sorted_by = vec![(name.clone(), true)];
        table.with_bucketing(Some(Bucketing { columns: vec![name], sorted_by, buckets: 3 }))
    },
    |table, a, b| {
        let columns = vec![table.columns()[0].name.clone()];
        table.with_skew(Some(Skew { columns, values: vec![vec![a], vec![b]], directories: true }))
    },
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_printed_table_parses_back_equal(
        columns in columns(any_type()),
        parts in vec((select(SETTERS), text(), text()), 0..7),
    ) {
        let table = TableDef::new("t", columns);
        let table = parts.into_iter().fold(table, |table, (set, a, b)| set(table, a, b));
        prop_assert_eq!(parse(&table.to_string()), table);
    }

    #[test]
    fn a_printed_type_parses_back_equal(data_type in any_type()) {
        prop_assert_eq!(data_type.to_string().parse::<HiveType>().unwrap(), data_type);
    }

    #[test]
    fn damaged_ddl_gives_a_table_or_a_place(
        columns in columns(any_type()),
        at in any::<prop::sample::Index>(),
        inserted in text(),
    ) {
        let mut ddl = TableDef::new("t", columns).with_property("k", "v").to_string();
        ddl.insert_str(ddl.floor_char_boundary(at.index(ddl.len())), &inserted);
        if let Err(error) = TableDef::parse(&ddl) {
            prop_assert!(error.place().line.is_some(), "{}", error);
        }
    }
}

#[test]
fn the_printer_follows_hives_grammar() {
    let ddl = r"CREATE EXTERNAL TABLE `db`.`t` (
  `a` MAP<STRING, STRUCT<`x`: DECIMAL(9,2)>> COMMENT 'it\'s\073 $\173x}'
)
COMMENT 'c'
PARTITIONED BY (
  `p` DATE
)
ROW FORMAT DELIMITED
  FIELDS TERMINATED BY '\001'
  ESCAPED BY '\\'
  LINES TERMINATED BY '\n'
STORED AS TEXTFILE
LOCATION '/x'
TBLPROPERTIES (
  'k'='v'
)";
    assert_eq!(parse(ddl).to_string(), ddl);
    // Hive's grammar takes no other line end in DELIMITED.
    let other_line_end = parse(&ddl.replace(r"'\n'", "'~'")).to_string();
    assert!(other_line_end.contains("'line.delim'='~'"), "{other_line_end}");
}
