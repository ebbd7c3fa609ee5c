//! What is refused, where the error points, and the limits.

use hive_serde::{ErrorKind, HiveType, Limits, TableDef};

use crate::{parse, refusal};

/// `^` marks where the error must point.
const REFUSED: &[(&str, &str)] = &[
    ("^", "expected CREATE TABLE, but the text ends"),
    ("CREATE ^VIEW v AS SELECT 1", "expected TABLE, found 'VIEW'"),
    ("CREATE TABLE t^", "expected '(' and the columns"),
    ("CREATE TABLE t ^LIKE u", "SHOW CREATE TABLE"),
    ("CREATE TABLE ^${db}.t (a INT)", "replace each ${variable}"),
    ("CREATE TABLE t (\n  é INT,\n  b ^STRNG)", "did you mean STRING?"),
    ("CREATE TABLE t (\r\n  é INT ^b INT)", "expected ',' or ')', found 'b'"),
    ("CREATE TABLE t (a INT NOT NULL ^b INT)", "expected ',' or ')'"),
    ("CREATE TABLE t (a INT DEFAULT 1 ^b INT)", "expected ',' or ')'"),
    ("CREATE TABLE t (a INT,^)", "expected a column name"),
    ("CREATE TABLE t (a INT, ^A INT)", "two columns are named"),
    ("CREATE TABLE t (a STRUCT<x:INT,^X:INT>)", "two fields are named"),
    ("CREATE TABLE t (a VARCHAR^)", "expected a length"),
    ("CREATE TABLE t (a DECIMAL(^39))", "a precision from 1 to 38"),
    ("CREATE TABLE t (a DECIMAL(4,^5))", "a scale from 0 to 4"),
    ("CREATE TABLE t (a MAP<INT^>)", "expected ','"),
    ("CREATE TABLE t (a INT COMMENT ^'open)", "never closed"),
    ("CREATE TABLE t (a INT COMMENT ^‘x’)", "curly quotes"),
    ("CREATE TABLE t (a INT) COMMENT 'a' ^COMMENT 'b'", "COMMENT is repeated"),
    ("CREATE TABLE t (a INT) STORED AS ORC ^STORED AS ORC", "STORED AS is repeated"),
    ("CREATE TABLE t (a INT) STORED AS ^CSV", "unknown file format CSV"),
    ("CREATE TABLE t (a INT) STORED ^ORC", "expected AS or BY"),
    ("CREATE TABLE t (a INT) ^LOCATON '/x'", "did you mean LOCATION?"),
    ("CREATE TABLE t (a INT) ^FIELDS TERMINATED BY ','", "after ROW FORMAT DELIMITED"),
    ("CREATE TABLE t (a INT) ROW FORMAT DELIMITED FIELDS ^BY ','", "expected TERMINATED"),
    (r"CREATE TABLE t (a INT) ROW FORMAT DELIMITED ESCAPED BY ^'\'", r"write '\\'"),
    (
        "CREATE TABLE t (a INT) ROW FORMAT DELIMITED NULL DEFINED AS '' ^NULL DEFINED AS ''",
        "NULL DEFINED AS is repeated",
    ),
    ("CREATE TABLE t (a INT) ROW FORMAT SERDE 'x' ^STORED AS ORC", "ORC has its own SerDe"),
    ("CREATE TABLE t (a INT) ^STORED AS PARQUET ROW FORMAT SERDE 'x'", "has its own SerDe"),
    ("CREATE TABLE t (a INT) ROW FORMAT SERDE 'x' ^STORED AS AVRO", "has its own SerDe"),
    ("CREATE TABLE t (a INT) PARTITIONED BY (^a INT)", "only in PARTITIONED BY"),
    ("CREATE TABLE t (a INT) ^PARTITIONED BY (a)", "every column is a partition column"),
    ("CREATE TABLE t (day INT, b INT) ^PARTITIONED BY (dya)", "did you mean day?"),
    ("CREATE TABLE t (a INT, b INT) PARTITIONED BY (a, p ^INT)", "expected ',' or ')'"),
    ("CREATE TABLE t (a INT) ^PARTITIONED BY (p ARRAY<INT>)", "no folder name can hold"),
    ("CREATE TABLE t (a DATE) PARTITIONED BY ^(month(a))", "Iceberg"),
    ("CREATE TABLE t (a INT) ^CLUSTERED BY (b) INTO 2 BUCKETS", "no data column named"),
    ("CREATE TABLE t (a INT) TBLPROPERTIES ('k'^)", "expected a value"),
    ("CREATE TABLE t ^(a INT) AS SELECT 1", "takes its columns from the query"),
    ("CREATE TABLE t ^PARTITIONED BY (p INT) AS SELECT 1", "takes its types from the query"),
    ("CREATE TABLE t (a INT, b INT) ^USING text", "AS SERDE"),
    ("CREATE TABLE t (a INT) ^USING delta", "delta is not supported"),
    ("CREATE TABLE t (a INT) ^USING csv STORED AS ORC", "USING names the format"),
    ("CREATE TABLE t (a INT) ^USING hive OPTIONS (fileFormat 'orc', fieldDelim ',')", "fieldDelim"),
    ("CREATE TABLE t (a INT);\n^CREATE TABLE u (a INT)", "a second CREATE TABLE"),
];

#[test]
fn errors_point_at_the_mistake_and_name_it() {
    for (marked, words) in REFUSED {
        let (before, after) = marked.split_once('^').unwrap();
        let error = refusal(&format!("{before}{after}"));
        assert!(error.to_string().contains(words), "{marked}: {error}");
        let line = before.matches('\n').count() as u64 + 1;
        let column = before.rsplit('\n').next().unwrap().chars().count() as u64 + 1;
        let place = error.place();
        assert_eq!((place.line, place.character), (Some(line), Some(column)), "{marked}: {error}");
    }
}

#[test]
fn types_nest_to_the_limit_and_no_further() {
    for open in ["array<", "struct<a:", "map<int,", "uniontype<"] {
        let nested = |depth: usize| format!("{}int{}", open.repeat(depth), ">".repeat(depth));
        parse(&format!("CREATE TABLE t (a {})", nested(256)));
        for depth in [257, 100_000] {
            assert_eq!(nested(depth).parse::<HiveType>().unwrap_err().kind(), ErrorKind::Limit);
        }
    }
}

#[test]
fn the_limits_can_be_set() {
    let ddl = "CREATE TABLE t (a ARRAY<ARRAY<INT>>)";
    let short = Limits { ddl_bytes: ddl.len() - 1, ..Limits::default() };
    let shallow = Limits { type_depth: 1, ..Limits::default() };
    for (limits, name) in [(short, "ddl_bytes"), (shallow, "type_depth")] {
        let error = TableDef::parse_with_limits(ddl, &limits).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.message().contains(name));
    }
}

#[test]
fn ten_thousand_columns_work() {
    let columns: Vec<_> = (0..10_000).map(|index| format!("C{index} INT NOT NULL")).collect();
    let table = parse(&format!("CREATE TABLE t ({})", columns.join(",\n")));
    let backwards: Vec<_> = (0..10_000).rev().map(|index| format!("c{index}")).collect();
    let projection = hive_serde::schema::Projection::parse(table.columns(), &backwards).unwrap();
    assert!(projection.fields.iter().map(|field| field.0).eq((0..10_000).rev()));
}
