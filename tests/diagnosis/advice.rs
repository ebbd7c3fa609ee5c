//! Each likely cause, the fix that an error names for it, and honest data that raises no alarm.

use hive_serde::FaultKind::{self, *};
use hive_serde::{Mode, TableDef};
use serde_json::json;

use crate::{COMMAS, OPEN_CSV, TABS, failure, read, support, table, write};

const ORDERS: &str = "id INT, customer STRING, total DOUBLE";
const PLACES: &str = "name STRING, city STRING, country STRING";

#[track_caller]
fn advises(table: &TableDef, input: &[u8], kind: FaultKind, cause: &str, fix: &str) {
    let error = failure(table, input, kind);
    assert!(error.likely_cause().is_some_and(|text| text.contains(cause)), "{error}");
    assert!(error.fix().is_some_and(|text| text.contains(fix)), "{error}");
}

#[test]
fn a_header_in_any_spelling_is_to_be_skipped() {
    let headers = [
        "name,city,country",
        "\"Name\", \"CITY\", \"Country\"",
        "places.name,places.city,places.country",
        "name,town,country",
        "name,city,country,day",
    ];
    for header in headers {
        let input = format!("{header}\nAda,London,UK\n");
        advises(
            &table(PLACES, COMMAS),
            input.as_bytes(),
            Header,
            "line 1",
            "'skip.header.line.count'='1'",
        );
    }
    let accented = table("`größe` STRING, `état` STRING", COMMAS)
        .with_property("serialization.encoding", "latin1");
    advises(&accented, b"Gr\xf6\xdfe,\xc9tat\na,b\n", Header, "line 1", "='1'");
}

#[test]
fn titles_and_lines_already_skipped_count_towards_the_number() {
    let input = b"Places,,\nAs of March\n\nname,city,country\nAda,London,UK\n";
    for skipped in ["0", "1", "3"] {
        let table = table(PLACES, COMMAS).with_property("skip.header.line.count", skipped);
        advises(&table, input, Header, "line 4 is a header", "'skip.header.line.count'='4'");
    }
    let fixed = table(PLACES, COMMAS).with_property("skip.header.line.count", "4");
    assert_eq!(read(&fixed, Mode::Checked, input).unwrap().0, json!([["Ada", "London", "UK"]]));
}

#[test]
fn a_header_with_other_names_and_a_bare_title_are_recognised_on_failure() {
    let orders = table(ORDERS, COMMAS);
    advises(
        &orders,
        b"Nr,Kunde,Summe\n1,Ada,2.5\n",
        Unparsable,
        "line 1",
        "'skip.header.line.count'='1'",
    );
    advises(&orders, b"Orders\n\nNr,Kunde,Summe\n1,Ada,2.5\n", Unparsable, "up to 3", "='3'");
    advises(
        &table(PLACES, COMMAS),
        b"Places\nAda,London,UK\nMax,Bern,CH\n",
        FieldCount,
        "title",
        "='1'",
    );
}

#[test]
fn skipping_is_not_advised_where_it_would_lose_or_swap_data() {
    let places = table(PLACES, COMMAS);
    advises(&places, b"Ada,London,UK\nname,city,country\n", Header, "joined", "remove that line");
    advises(
        &places,
        b"city,name,country\nLondon,Ada,UK\n",
        Header,
        "city as field 1",
        "the header's order",
    );
    let skipping = places.with_property("skip.header.line.count", "1");
    advises(
        &skipping,
        b"name,country,city\nAda,UK,London\n",
        Header,
        "country as field 2",
        "order",
    );
    advises(&skipping, b"name,country\nAda,UK\n", Header, "country as field 2", "order");
    for header in ["who,where,name", "Name,City"] {
        let input = format!("{header}\nAda,London,UK\n");
        assert!(read(&skipping, Mode::Checked, input.as_bytes()).is_ok(), "{header}");
    }
    let far_down = "1,Ada,2.5\n".repeat(50) + "id,customer,total\n";
    advises(&table(ORDERS, COMMAS), far_down.as_bytes(), Unparsable, "joined", "remove that line");
}

#[test]
fn another_separator_is_named() {
    for (separator, literal) in [("\t", "'\\t'"), (";", "';'"), ("|", "'|'"), ("\x01", "'\\001'")] {
        let input = "Ada/London/UK\nMax/Bern/CH\n".replace('/', separator);
        let fix = format!("FIELDS TERMINATED BY {literal}");
        advises(&table(PLACES, COMMAS), input.as_bytes(), Separator, literal, &fix);
        advises(&table(PLACES, OPEN_CSV), input.as_bytes(), Separator, literal, "'separatorChar'");
    }
    advises(
        &table(PLACES, ""),
        b"Ada,London,UK\n",
        Separator,
        "not by '\\001'",
        "TERMINATED BY ','",
    );
    advises(
        &table(ORDERS, COMMAS),
        b"1;Ada;2,5\n2;Max;3,5\n",
        Separator,
        "';'",
        "TERMINATED BY ';'",
    );
    advises(
        &table(ORDERS, COMMAS),
        b"id;customer;total\n1;Ada;2\n",
        Header,
        "';'",
        "='1', and declare",
    );
}

#[test]
fn a_separator_of_several_characters_needs_its_serde() {
    let fix = "MultiDelimitSerDe' WITH SERDEPROPERTIES ('field.delim'='||')";
    let input = b"Ada||London||UK\n";
    let declared = |separator| table(PLACES, "").with_property("field.delim", separator);
    advises(&declared("||"), input, Separator, "only the first character", fix);
    advises(&declared(","), input, Separator, "'||'", fix);
    advises(&declared("|"), input, ExtraFields, "'||'", fix);
}

#[test]
fn quoted_csv_needs_its_serde() {
    let places = table(PLACES, COMMAS);
    advises(&places, b"\"Lovelace, Ada\",London,UK\n", Separator, "quoted CSV", "OpenCSVSerde");
    advises(&places, b"\"Ada\",\"London\",\"UK\"\n", Separator, "quoted CSV", "OpenCSVSerde");
    advises(
        &places,
        b"Max,Bern,CH\n\"Lovelace, Ada\",London,UK\n",
        FieldCount,
        "quoted CSV",
        "OpenCSVSerde",
    );
    advises(
        &places,
        b"Max,Bern,CH\nAda,\"West\nLondon\",UK\n",
        FieldCount,
        "line break",
        "USING csv",
    );
}

#[test]
fn ragged_rows_have_their_causes() {
    let places = table(PLACES, COMMAS);
    let after_one = |line: &str| format!("Max,Bern,CH\n{line}").into_bytes();
    advises(&places, &after_one("Ada,London,England, UK\n"), FieldCount, "unescaped", "takes.rest");
    advises(
        &places,
        &after_one("Ada,London\\, West,UK\n"),
        FieldCount,
        "backslash",
        "ESCAPED BY '\\\\'",
    );
    advises(&places, &after_one("Ada,West\nLondon,UK\n"), FieldCount, "line break", "escape.crlf");
    advises(
        &places,
        &after_one("Ada,Lon"),
        FieldCount,
        "ends in the middle",
        "copy the file again",
    );
    advises(
        &places,
        b"a,b,c,d\ne,f,g,h\n",
        ExtraFields,
        "4 columns and the table 3",
        "declare the missing",
    );
    advises(&places, b"Ada,\"West\nLondon\",UK,\n", FieldCount, "line break", "USING csv");
    advises(
        &places,
        &after_one("(1 rows)\n"),
        FieldCount,
        "footer",
        "'skip.footer.line.count'='1'",
    );
    advises(&table(ORDERS, COMMAS), b"1,Ada,2\nTotal,,2\n", Unparsable, "total", "skip.footer");
    advises(&table(ORDERS, COMMAS), b"1,Ada,2,5\n", ExtraFields, "decimal comma", "1234.5");
}

#[test]
fn encodings_are_named() {
    let places = table(PLACES, COMMAS);
    advises(&places, b"Ren\xe9,Paris,FR\n", Encoding, "Latin-1", "'serialization.encoding'");
    let text = "René,Paris,FR\r\nMax,Bern,CH\r\n";
    let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let big: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let marked = little(&format!("\u{feff}{text}"));
    for (input, name) in [(&marked, "UTF-16"), (&little(text), "UTF-16LE"), (&big, "UTF-16BE")] {
        advises(&places, input, Encoding, name, &format!("'serialization.encoding'='{name}'"));
        let fixed = places.clone().with_property("serialization.encoding", name);
        let rows = json!([["René", "Paris", "FR"], ["Max", "Bern", "CH"]]);
        assert_eq!(read(&fixed, Mode::Checked, input).unwrap().0, rows);
    }
    advises(
        &places.with_property("skip.header.line.count", "1"),
        &marked,
        Encoding,
        "UTF-16",
        "'UTF-16'",
    );
}

#[test]
fn json_is_recognised() {
    let tagged = |item: &str| table(&format!("id INT, tags ARRAY<{item}>"), TABS);
    advises(
        &tagged("STRING"),
        b"1\t[\"a\",\"b\"]\n",
        Separator,
        "Hive's shell",
        "INSERT OVERWRITE",
    );
    advises(&tagged("INT"), b"1\t[1,2]\n", Unparsable, "Hive's shell", "INSERT OVERWRITE");
    advises(&tagged("INT"), b"1\t1,2\n", Unparsable, "','", "COLLECTION ITEMS TERMINATED BY ','");
    let object = br#"{"name":"Ada","city":"London","country":"UK"}"#;
    advises(&table(PLACES, COMMAS), object, Separator, "JSON object", "JsonSerDe");
}

#[test]
fn a_dates_pattern_is_given_and_reads_it() {
    let cases = [
        ("25/12/2024 13:05", "d/M/yyyy H:mm", "13:05:00"),
        ("12/25/2024 1:05:09 PM", "M/d/yyyy h:mm:ss a", "13:05:09"),
        ("25.12.2024", "d.M.yyyy", "00:00:00"),
        ("25-Dec-2024", "d-MMM-yyyy", "00:00:00"),
        ("20241225", "yyyyMMdd", "00:00:00"),
        ("1735084800000", "millis", "00:00:00"),
    ];
    for (text, pattern, time) in cases {
        let table = table("at TIMESTAMP", TABS);
        advises(
            &table,
            text.as_bytes(),
            Unparsable,
            "date",
            &format!("'timestamp.formats'='{pattern}';"),
        );
        let fixed = table.with_property("timestamp.formats", pattern);
        let rows = json!([[format!("2024-12-25 {time}.000000000")]]);
        assert_eq!(read(&fixed, Mode::Checked, text.as_bytes()).unwrap().0, rows);
    }
    let csv = table("day DATE", "USING csv");
    advises(&csv, b"\"Dec 25, 2024\"", Unparsable, "date", "'dateFormat'='MMM d, yyyy';");
    let both = "TIMESTAMP and set the property 'timestamp.formats'='M/d/yyyy' or 'd/M/yyyy'";
    advises(&table("day DATE", TABS), b"03/05/2024", Unparsable, "either number", both);
}

#[test]
fn numbers_and_null_words_are_explained() {
    let total = table("total DOUBLE", TABS);
    advises(&total, b"1,5", Unparsable, "has a decimal comma", "1234.5");
    advises(&total, b"1,234.50", Unparsable, "thousands", "1234.5");
    advises(&total, b"#DIV/0!", Unparsable, "spreadsheet", "correct the cell");
    advises(&table("total DECIMAL", TABS), b"NaN", Unparsable, "only FLOAT", "DOUBLE");
    advises(&total, b"$5", Unparsable, "currency", "STRING");
    advises(&total, b"N/A", Unparsable, "NULL", "'serialization.null.format'='N/A'");
    advises(&table("id INT", TABS), b"3000000000", Overflow, "cannot hold", "BIGINT");
}

#[test]
fn files_that_are_not_text_are_named() {
    let lines = table("line STRING", "");
    let formats = [
        ("orc_all_types", "ORC"),
        ("parquet_all_types", "PARQUET"),
        ("avro_all_types", "AVRO"),
        ("seq_plain", "SEQUENCEFILE"),
        ("rc_text_plain", "RCFILE"),
    ];
    for (case, format) in formats {
        let files = support::table_case(case).files();
        let file = files.iter().max_by_key(|file| file.metadata().unwrap().len()).unwrap();
        advises(
            &lines,
            &std::fs::read(file).unwrap(),
            Encoding,
            format,
            &format!("STORED AS {format}"),
        );
    }
    for (codec, extension) in [("gzip", ".gz"), ("bzip2", ".bz2"), ("zstd", ".zst")] {
        let bytes = write(&lines, Mode::Checked, Some(codec), json!([["a"]])).unwrap();
        advises(&lines, &bytes, Encoding, codec, extension);
        let skipping = lines.clone().with_property("skip.header.line.count", "1");
        advises(&skipping, &bytes, Encoding, codec, extension);
    }
}

#[test]
fn honest_data_raises_no_alarm() {
    let cases: &[(&str, &str, &[u8])] = &[
        (PLACES, "", b"ORC\x01Moria\x01ME\n"),
        (PLACES, "", b"Obj\x01SEQ\x01RCF\n"),
        (PLACES, COMMAS, b"PAR1,BZh9,PK\n"),
        (PLACES, COMMAS, b"name,Paris,FR\nnames,city,countryside\n"),
        (PLACES, COMMAS, b"\"Ada\" Lovelace,London,UK\n5\" nail,\"a\",b\n"),
        (PLACES, COMMAS, b"a;b;c,d|e|f,g\th\ti\n"),
        (PLACES, "", b"\"a\"\x01\"b\"\x01\"c\"\n"),
        (PLACES, "", b"{\"name\":1}\x01[\"b\"]\x01{\"c\":2}\n"),
        // Files from before the table had its last columns.
        (PLACES, "", b"one, two, three\x01London\n"),
        (PLACES, TABS, b"Lovelace, Ada, Countess\nMax\nEva\n"),
        (PLACES, COMMAS, b"Ada King Lovelace\nJohann Sebastian Bach\n"),
        ("word STRING", "", b"a\nword\n"),
        ("line STRING", "", b"a,b,c\n\"quoted\"\n{\"line\":1}\n"),
        (
            "x STRING, y STRING",
            "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\000'",
            b"a\0b\nc\0d\n",
        ),
    ];
    for (columns, clauses, input) in cases {
        let table = table(columns, clauses);
        let checked = read(&table, Mode::Checked, input).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(checked.0, read(&table, Mode::Hive, input).unwrap().0);
    }
}

#[test]
fn a_long_header_in_order_raises_no_alarm() {
    for padding in 1..6 {
        let names = (1..400).map(|number| format!("c{number}"));
        let names: Vec<_> = ["x".repeat(padding)].into_iter().chain(names).collect();
        let table = table(&(names.join(" INT, ") + " INT"), COMMAS);
        let input = format!("{}\n{}", names.join(","), ["1"; 400].join(","));
        read(&table.with_property("skip.header.line.count", "1"), Mode::Checked, input.as_bytes())
            .unwrap();
    }
}

#[test]
fn errors_cannot_drive_a_terminal() {
    let error = failure(&table("id INT", TABS), b"\x1b[2J\n", Unparsable).to_string();
    assert!(error.contains("\\x1b[2J") && !error.contains('\x1b'), "{error}");
}

#[test]
fn names_within_one_field_are_no_header() {
    let table = table("first STRING, name STRING", COMMAS);
    for row in ["First Name,Bob", "first_name,", ",First Name", "first;name,Bob"] {
        assert!(read(&table, Mode::Checked, format!("{row}\n").as_bytes()).is_ok(), "{row}");
    }
    advises(&table, b"First,Name\nAda,Bob\n", Header, "line 1", "='1'");
}
