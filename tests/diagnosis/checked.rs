//! What checked mode does with each sort of input, for every text SerDe.

use hive_serde::FaultKind::{self, *};
use hive_serde::schema::classes::*;
use hive_serde::{Mode, TableDef};
use serde_json::{Value, json};

use crate::{COMMAS, builder, drain, failure, read, table};

/// A SerDe, and how it spells a row whose fields are given with `|` between them.
struct Flavour {
    clauses: String,
    separator: &'static str,
}

impl Flavour {
    fn table(&self, columns: &str) -> TableDef {
        table(columns, &self.clauses)
    }

    fn spell(&self, text: &str) -> Vec<u8> {
        text.replace('|', self.separator).into()
    }
}

fn serde(class: &str, key: &str, value: &str) -> String {
    format!("ROW FORMAT SERDE '{class}' WITH SERDEPROPERTIES ('{key}'='{value}')")
}

/// The SerDes that cut lines at a separator. The last is not typed.
fn separated() -> [Flavour; 4] {
    [
        Flavour { clauses: COMMAS.into(), separator: "," },
        Flavour { clauses: serde(MULTI_DELIMIT_SERDE, "field.delim", "~^"), separator: "~^" },
        Flavour { clauses: "USING csv".into(), separator: "," },
        Flavour { clauses: serde(OPEN_CSV_SERDE, "separatorChar", ","), separator: "," },
    ]
}

/// Reads one value of a type, beside a string, through each SerDe that has types.
fn for_each_typed(data_type: &str, text: &str, test: impl Fn(&TableDef, &[u8])) {
    let columns = format!("tag STRING, cell {data_type}");
    for flavour in separated().iter().take(3) {
        test(&flavour.table(&columns), &flavour.spell(&format!("x|{text}\n")));
    }
    let regex = table(&columns, &serde(REGEX_SERDE, "input.regex", "(x),(.*)"));
    test(&regex, format!("x,{text}\n").as_bytes());
    for class in [JSON_SERDE, HCATALOG_JSON_SERDE, OPENX_JSON_SERDE] {
        let json = table(&columns, &format!("ROW FORMAT SERDE '{class}'"));
        test(&json, format!("{}\n", json!({"tag": "x", "cell": text})).as_bytes());
    }
}

#[track_caller]
fn gives(table: &TableDef, input: &[u8], rows: Value, counted: Option<FaultKind>) {
    let what = format!("{} {}", table.serde_class(), hive_serde::Printable(input));
    // Some JSON SerDes fail on such a string, or read it as another value. An error is then right.
    let agrees = |(hive, _): (Value, _)| hive[0][1].is_null() || hive == rows;
    if table.serde_class().contains("Json")
        && !read(table, Mode::Hive, input).is_ok_and(agrees)
        && read(table, Mode::Checked, input).is_err()
    {
        return;
    }
    let (read, report) =
        read(table, Mode::Checked, input).unwrap_or_else(|e| panic!("{what}: {e}"));
    assert_eq!(read, rows, "{what}");
    assert!(counted.is_none_or(|kind| report.count(kind) > 0), "{what}: {report}");
}

/// Allowing just the one kind gives Hive's result, or fails where Hive does.
#[track_caller]
fn fails(table: &TableDef, input: &[u8], kind: FaultKind) {
    let what = format!("{} {}", table.serde_class(), hive_serde::Printable(input));
    let Ok((hive, _)) = read(table, Mode::Hive, input) else {
        return assert!(read(table, Mode::Checked, input).is_err(), "{what}");
    };
    let error = failure(table, input, kind);
    assert!(error.fix().unwrap().contains(&format!("--allow {kind}")), "{what}: {error}");
    let allowing = builder(table, Mode::Checked).with_allowed([kind]);
    let (rows, report) = drain(allowing.build_from_bytes(input.to_vec()).unwrap())
        .unwrap_or_else(|error| panic!("{what}: {error}"));
    assert_eq!(rows, hive, "{what}");
    assert!(report.count(kind) > 0, "{what}: {report}");
}

#[test]
fn an_empty_blank_or_null_scalar_is_null() {
    for data_type in ["INT", "DOUBLE", "DECIMAL(5,2)", "DATE", "TIMESTAMP"] {
        for text in ["", "  ", "NULL", "null"] {
            for_each_typed(data_type, text, |table, input| {
                gives(table, input, json!([["x", null]]), None)
            });
        }
    }
}

#[test]
fn harmless_differences_and_other_spellings_give_their_value() {
    let midnight = json!("2024-03-05 00:00:00.000000000");
    let cases = [
        ("DECIMAL(4,2)", "1.005", json!("1.01"), Some(Rounded)),
        ("INT", "7.0", json!(7), None),
        ("DATE", "2024-03-05 00:00:00", json!("2024-03-05"), None),
        ("VARCHAR(2)", "ab  ", json!("ab"), Some(TrailingSpaces)),
        ("INT", " 7 ", json!(7), None),
        ("BOOLEAN", "no", json!(false), None),
        ("DOUBLE", "inf", json!("Infinity"), Some(Respelled)),
        ("DECIMAL(4,2)", ".5e1", json!("5.00"), None),
        ("DATE", "2024/03/05", json!("2024-03-05"), Some(Respelled)),
        ("TIMESTAMP", "2024-03-05", midnight.clone(), None),
        ("TIMESTAMP", "2024-03-05 00:00", midnight.clone(), None),
        ("TIMESTAMP", "2024-03-05T00:00:00Z", midnight, None),
    ];
    for (data_type, text, value, counted) in cases {
        for_each_typed(data_type, text, |table, input| {
            gives(table, input, json!([["x", value]]), counted)
        });
    }
}

#[test]
fn a_value_that_would_be_lost_is_an_error() {
    let cases = [
        ("DATE", "03/05/2024", Unparsable),
        ("DOUBLE", "abc", Unparsable),
        ("TINYINT", "300", Overflow),
        ("VARCHAR(2)", "abc", TooLong),
        ("TIMESTAMP", "2024-03-05 01:02:03.123456789", Precision),
    ];
    for (data_type, text, kind) in cases {
        for_each_typed(data_type, text, |table, input| fails(table, input, kind));
    }
    for_each_typed("INT", "1.9", |table, input| {
        assert!(read(table, Mode::Checked, input).is_err())
    });
    for_each_typed("STRING", "caf?", |table, input| {
        let latin1: Vec<u8> =
            input.iter().map(|&byte| if byte == b'?' { 0xe9 } else { byte }).collect();
        fails(table, &latin1, Encoding);
    });
}

#[test]
fn an_empty_line_among_rows_of_several_fields_is_skipped() {
    for_each_typed("STRING", "y", |table, input| {
        let rows = json!([["x", "y"], ["x", "y"]]);
        gives(table, &[input, b"\n", input].concat(), rows, Some(EmptyLine));
    });
}

#[test]
fn rows_may_all_be_short_or_end_in_empty_fields() {
    for flavour in separated() {
        let table = flavour.table("one STRING, two STRING, three STRING");
        let rows = json!([["a", "b", null], ["c", "d", null]]);
        gives(&table, &flavour.spell("a|b\nc|d\n"), rows, Some(MissingFields));
        gives(&table, &flavour.spell("a|b|c|\n"), json!([["a", "b", "c"]]), Some(EmptyExtraFields));
    }
    let short_struct = table("s STRUCT<a: INT, b: INT>", COMMAS);
    gives(&short_struct, b"1\n", json!([[[1, null]]]), Some(MissingFields));
}

#[test]
fn a_ragged_row_or_an_extra_field_is_an_error() {
    for flavour in separated() {
        let table = flavour.table("one STRING, two STRING, three STRING");
        fails(&table, &flavour.spell("a|b|c\nd|e\nf|g|h\n"), FieldCount);
        fails(&table, &flavour.spell("a|b\nc|d|e\n"), FieldCount);
        fails(&table, &flavour.spell("a|b|c|d\n"), ExtraFields);
    }
}

#[test]
fn a_duplicate_or_null_map_key_is_an_error() {
    for flavour in separated().iter().take(2) {
        let table = flavour.table("tag STRING, cell MAP<STRING, INT>");
        fails(&table, &flavour.spell("x|a\x031\x02a\x032\n"), DuplicateKey);
        fails(&table, &flavour.spell("x|\\N\x031\n"), NullKey);
    }
}

#[test]
fn sparks_null_under_another_marker_is_an_error() {
    let table = table(
        "tag STRING, cell STRING",
        &format!("{COMMAS} ESCAPED BY '\\\\' NULL DEFINED AS 'nil'"),
    );
    fails(&table, b"x,\\N\n", NullMarker);
}

#[test]
fn the_column_names_are_an_error() {
    for flavour in separated() {
        let table = flavour.table("first_name STRING, city STRING");
        fails(&table, &flavour.spell("First Name|CITY\nAda|London\n"), Header);
    }
    let regex =
        table("first_name STRING, city STRING", &serde(REGEX_SERDE, "input.regex", "(.*) (.*)"));
    fails(&regex, b"FirstName City\nAda London\n", Header);
    let json = table("first_name STRING, city STRING", &format!("ROW FORMAT SERDE '{JSON_SERDE}'"));
    failure(&json, b"first_name,city\n{}\n", Header);
}

#[test]
fn another_separator_is_an_error() {
    for flavour in separated() {
        fails(&flavour.table("name STRING, city STRING"), b"Ada\tLondon\nMax\tBern\n", Separator);
    }
}
