//! For each SerDe that writes, a table of all the types that it holds, with awkward values.

use hive_serde::TableDef;
use hive_serde::schema::classes;
use serde_json::{Value, json};

pub struct Sample {
    pub name: &'static str,
    pub table: TableDef,
    pub rows: Vec<Value>,
}

/// Each type, and three of its values. Map keys are in the hash order in which OpenX gives them.
fn types() -> Vec<(&'static str, Value)> {
    vec![
        ("boolean", json!([true, false, true])),
        ("tinyint", json!([-128, 127, 0])),
        ("smallint", json!([-32768, 32767, 256])),
        ("int", json!([i32::MIN, i32::MAX, -113])),
        ("bigint", json!([i64::MIN, i64::MAX, 128])),
        ("float", json!(["7.038531E-26", "-0.0", "NaN"])),
        ("double", json!(["4.9E-324", "-Infinity", "-0.0"])),
        (
            "decimal(38,10)",
            json!(["-9999999999999999999999999999.9999999999", "0.0000000100", "1200.0000000000"]),
        ),
        ("string", json!(["", "a,\"b\" \\ é😀 </ long enough to leave a view", "null"])),
        ("varchar(3)", json!(["é😀é", " ", "1"])),
        ("char(3)", json!(["a", "abc", "é"])),
        ("binary", json!(["00ff", "74657374", "0a"])),
        ("date", json!(["0001-01-01", "9999-12-31", "2024-02-29"])),
        (
            "timestamp",
            json!([
                "0001-01-01 00:00:00.000001000",
                "1969-12-31 23:59:59.500000000",
                "9999-12-31 23:59:59.000000000"
            ]),
        ),
        (
            "timestamp with local time zone",
            json!([
                "2024-02-29 01:02:03.000000000",
                "1969-12-31 23:59:59.500000000",
                "2100-01-01 00:00:00.000000000"
            ]),
        ),
        ("interval_year_month", json!(["-1-2", "0-0", "100-11"])),
        (
            "interval_day_time",
            json!(["-1 02:03:04.500000000", "0 00:00:00.000000001", "9 00:00:00.000000000"]),
        ),
        ("array<array<int>>", json!([[], [[1, null, 3, 4, 5, 6, 7, 8, 9], null], [[], [0]]])),
        (
            "map<string,struct<x:int,y:date>>",
            json!([[], [["j", null], ["k", [1, null]]], [["", [null, "2024-03-05"]]]]),
        ),
        (
            "map<int,string>",
            json!([[[1, "a"], [2, "b"], [3, null], [4, "d"], [5, ""]], [], [[-1, "x"]]]),
        ),
        (
            "uniontype<int,array<string>>",
            json!([{"tag": 0, "value": 1}, {"tag": 1, "value": ["a"]}, {"tag": 0, "value": 2}]),
        ),
    ]
}

/// `rows` rows of the types that start with none of `lacks`.
fn sample(name: &'static str, clauses: &str, lacks: &[&str], rows: usize) -> Sample {
    let mut types = types();
    types.retain(|(name, _)| !lacks.iter().any(|lacking| name.starts_with(lacking)));
    let columns: Vec<_> =
        (0..).zip(&types).map(|(position, (name, _))| format!("c{position} {name}")).collect();
    // The fourth of each column's values is NULL, and the columns run out of step.
    let row = |row: usize| {
        (0..)
            .zip(&types)
            .map(|(position, (_, values))| values[(row + position * (row / 4)) % 4].clone())
            .collect()
    };
    Sample {
        name,
        table: crate::table(&columns.join(", "), clauses),
        rows: (0..rows).map(row).collect(),
    }
}

pub fn samples(rows: usize) -> Vec<Sample> {
    let serde = |class| crate::serde(class, "");
    let not_in_json = ["timestamp with", "interval", "uniontype"];
    let not_in_openx = [&not_in_json[..], &["varchar", "char"]].concat();
    let strings = [json!(["a,b", "\"", ""]), json!(["C:\\temp\\", " é ", "\\N"])];
    vec![
        sample("json lines", "USING json", &[], rows),
        sample("csv", "USING csv OPTIONS (header 'true')", &[], rows),
        sample("hive json", &serde(classes::JSON_SERDE), &not_in_json, rows),
        sample("hcatalog json", &serde(classes::HCATALOG_JSON_SERDE), &not_in_json, rows),
        sample("openx json", &serde(classes::OPENX_JSON_SERDE), &not_in_openx, rows),
        sample(
            "multi-delimit",
            &crate::serde(classes::MULTI_DELIMIT_SERDE, "'field.delim'='|~'"),
            &[],
            rows,
        ),
        sample(
            "lazy binary",
            &(serde(classes::LAZY_BINARY_SERDE) + " STORED AS SEQUENCEFILE"),
            &[],
            rows,
        ),
        sample("columnar", &(serde(classes::COLUMNAR_SERDE) + " STORED AS RCFILE"), &[], rows),
        sample("binary columnar", "STORED AS RCFILE", &[], rows),
        Sample {
            name: "open csv",
            table: crate::table("a string, b string, c string", &serde(classes::OPEN_CSV_SERDE)),
            rows: strings.into_iter().cycle().take(rows).collect(),
        },
    ]
}
