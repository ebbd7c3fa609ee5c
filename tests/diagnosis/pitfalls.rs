//! Faults that other readers and writers of these formats have shipped, each in both modes.

use std::sync::Arc;

use hive_serde::FaultKind::*;
use hive_serde::arrow_array::Array;
use hive_serde::io::MemorySource;
use hive_serde::table::{Table, WriteMode};
use hive_serde::{ErrorKind, FaultKind, Limits, Mode, ReadOptions, TableDef, WriteOptions};
use serde_json::{Value, json};

use crate::{OPEN_CSV, builder, drain, failure, read, read_cut, support, table, write};

const MODES: [Mode; 2] = [Mode::Hive, Mode::Checked];
const ESCAPED: &[(&str, &str)] = &[("escape.delim", "\\")];

/// What checked mode makes of an input.
enum Checked {
    Same,
    Rows(Value),
    Fails(FaultKind),
}
use Checked::*;

fn with(table: TableDef, properties: &[(&str, &str)]) -> TableDef {
    properties.iter().fold(table, |table, (key, value)| table.with_property(*key, *value))
}

/// A table whose columns have these types, with `,`, `;` and `:` as separators.
fn typed(types: &str, properties: &[(&str, &str)]) -> TableDef {
    let columns: Vec<_> =
        types.split(' ').enumerate().map(|(at, it)| format!("c{at} {it}")).collect();
    let separators = [("field.delim", ","), ("collection.delim", ";"), ("mapkey.delim", ":")];
    with(with(table(&columns.join(", "), ""), &separators), properties)
}

#[track_caller]
fn reads(table: &TableDef, input: &[u8], hive: Value, checked: Checked) {
    assert_eq!(read(table, Mode::Hive, input).unwrap().0, hive);
    match checked {
        Same => assert_eq!(read(table, Mode::Checked, input).unwrap().0, hive),
        Rows(rows) => assert_eq!(read(table, Mode::Checked, input).unwrap().0, rows),
        Fails(kind) => drop(failure(table, input, kind)),
    }
}

/// One test for each row: its types, properties and input, Hive's rows, and checked mode's result.
macro_rules! reads {
    ($($name:ident: $types:literal, $properties:expr, $input:literal, $hive:tt, $checked:expr;)*) => {
        $(#[test]
        fn $name() {
            reads(&typed($types, $properties), $input, json!($hive), $checked);
        })*
    };
}

reads! {
    empty_is_not_null: "string string int", &[], b",\\N,", [["", null, null]], Same;
    a_custom_marker_replaces_the_default: "string string int", &[("serialization.null.format", "")],
        b",\\N,", [[null, "\\N", null]], Same;
    the_marker_is_tested_before_unescaping: "string string", ESCAPED,
        br"\N,\\N", [[null, "\\N"]], Same;
    the_marker_counts_inside_collections: "array<string>", &[],
        br"a;\N;", [[["a", null, ""]]], Same;
    empty_collections_are_not_null: "array<int> map<string,int>", &[], b",", [[[], []]], Same;
    an_absent_collection_is_null: "int array<int>", &[], b"1", [[1, null]], Same;
    an_escape_does_not_protect_a_line_break: "string", ESCAPED, b"a\\\nb\n", [["a\\"], ["b"]], Same;
    line_ends_mix_and_a_blank_line_is_a_row: "string", &[], b"a\r\nb\rc\n\nd",
        [["a"], ["b"], ["c"], [""], ["d"]], Same;
    a_delimiter_of_9_is_a_tab: "string string", &[("field.delim", "9")],
        b"a\tb", [["a", "b"]], Same;
    a_negative_delimiter_is_a_high_byte: "string string", &[("field.delim", "-2")],
        b"a\xfeb", [["a", "b"]], Same;
    a_long_delimiter_is_its_first_character: "string string", &[("field.delim", "##")], b"a##b",
        [["a", ""]], Fails(Separator);
    a_map_takes_two_levels: "map<string,struct<a:int,b:int>>", &[],
        b"k:1\x042", [[[["k", [1, 2]]]]], Same;
    odd_map_entries: "map<string,int>", &[],
        br"a:1;a:2;b;\N:3", [[[["a", 1], ["b", null]]]], Fails(DuplicateKey);
    a_map_entry_is_cut_once: "map<string,string>", &[], b"t:10:30", [[[["t", "10:30"]]]], Same;
    a_short_row: "int int int", &[], b"1,2", [[1, 2, null]], Same;
    a_long_row: "int int int", &[], b"1,2,3,4", [[1, 2, 3]], Fails(ExtraFields);
    a_padded_integer: "int", &[], b" 7", [[null]], Rows(json!([[7]]));
    an_integer_with_a_fraction: "int", &[], b"7.9", [[7]], Fails(Truncated);
    an_integer_with_an_exponent: "int", &[], b"1e2", [[null]], Fails(Unparsable);
    an_integer_with_a_plus: "int", &[], b"+7", [[7]], Same;
    infinities: "double double", &[],
        b"inf,Infinity", [[null, "Infinity"]], Rows(json!([["Infinity", "Infinity"]]));
    booleans: "boolean boolean", &[], b"TRUE,1", [[true, null]], Rows(json!([[true, true]]));
    decimals_round_half_up: "decimal(4,2)", &[], b"1.005", [["1.01"]], Same;
    a_decimal_too_large: "decimal(4,2)", &[], b"100", [[null]], Fails(Overflow);
    an_iso_timestamp: "timestamp", &[],
        b"2024-03-05T01:02:03", [["2024-03-05 01:02:03.000000000"]], Same;
    a_timestamp_without_a_time: "timestamp", &[], b"2024-03-05", [[null]],
        Rows(json!([["2024-03-05 00:00:00.000000000"]]));
    a_day_past_the_month: "date", &[], b"2024-02-30", [[null]], Fails(Unparsable);
    lengths_count_characters: "varchar(3) string", &[], b"\xc3\xa9\xc3\xa9,b", [["éé", "b"]], Same;
    binary_is_base64_if_it_can_be: "binary", &[],
        b"aGk=\nh*i\ntest", [["6869"], ["682a69"], ["b5eb2d"]], Same;
    escapes_are_read_from_the_left: "string string", ESCAPED,
        b"a\\,b,c\na\\\\,b", [["a,b", "c"], ["a\\", "b"]], Same;
    there_is_no_escape_unless_declared: "string string", &[], br"a\,b", [["a\\", "b"]], Same;
    escapes_outlast_the_outer_split: "array<string>", ESCAPED, br"a\;b;c", [[["a;b", "c"]]], Same;
    delimited_text_has_no_quoting: "string string", &[],
        br#""a,b",c"#, [["\"a", "b\""]], Fails(Separator);
    a_bad_byte_does_not_lose_the_row: "string int", &[],
        b"caf\xe9,1", [["caf\u{fffd}", 1]], Fails(Encoding);
    a_declared_encoding: "string int", &[("serialization.encoding", "ISO-8859-1")],
        b"caf\xe9,1", [["café", 1]], Same;
    decoding_comes_before_splitting: "string int",
        &[("serialization.encoding", "GBK"), ("field.delim", "|")],
        b"\x81\x7c\x7c1", [["\u{4e85}", 1]], Same;
    a_byte_order_mark_is_dropped: "int", &[], b"\xef\xbb\xbf1\n", [[1]], Same;
}

#[track_caller]
fn reads_at_every_cut(table: &TableDef, name: &str, input: &[u8], rows: Value) {
    for (mode, cut) in
        MODES.into_iter().flat_map(|mode| (0..=input.len()).map(move |cut| (mode, cut)))
    {
        let read = read_cut(&builder(table, mode), name, input, cut as u64).unwrap();
        assert_eq!(read.0, rows, "{mode:?}, cut at {cut}");
    }
}

fn compressed(codec: &str, lines: Value) -> Vec<u8> {
    write(&typed("string", &[]), Mode::Checked, Some(codec), lines).unwrap()
}

#[test]
fn a_header_and_a_footer_go_once_for_each_file() {
    let with_header = typed("int", &[("skip.header.line.count", "1")]);
    reads_at_every_cut(&with_header, "f", b"h\n1\n2\n", json!([[1], [2]]));
    let gzipped = compressed("gzip", json!([["h"], ["1"], ["2"]]));
    reads_at_every_cut(&with_header, "f.gz", &gzipped, json!([[1], [2]]));
    let with_footer = typed("int", &[("skip.footer.line.count", "1")]);
    reads_at_every_cut(&with_footer, "f", b"1\n2\nf\n", json!([[1], [2]]));
}

#[test]
fn a_split_edge_neither_loses_nor_doubles_a_row() {
    let (table, rows) = (typed("string", &[]), json!([["a"], ["b"], ["c"]]));
    reads_at_every_cut(&table, "f", b"a\nb\nc\n", rows.clone());
    reads_at_every_cut(&table, "f", b"a\r\nb\r\nc\r\n", rows);
    for mode in MODES {
        let source = Arc::new(MemorySource::new("f", &b"a\nb\nc\n"[..]));
        let first = builder(&table, mode).build_from_source(source, 0..2).unwrap();
        assert_eq!(drain(first).unwrap().0, json!([["a"], ["b"]]));
    }
}

#[test]
fn fallback_and_misspelt_properties_count() {
    let fallback = with(table("c0 STRING, c1 STRING", ""), &[("serialization.format", ";")]);
    reads(&fallback, b"a;b", json!([["a", "b"]]), Same);
    for key in ["collection.delim", "colelction.delim"] {
        reads(&with(table("c0 ARRAY<INT>", ""), &[(key, ";")]), b"1;2", json!([[[1, 2]]]), Same);
    }
}

#[test]
fn open_csv_has_only_strings_and_no_null_marker() {
    let table = table("c0 STRING, c1 INT, c2 STRING", OPEN_CSV);
    reads(&table, br#""a,b",,"#, json!([["a,b", "", ""]]), Same);
    reads(&table, br#""a,b",,\N"#, json!([["a,b", "", "N"]]), Fails(NullMarker));
}

#[test]
fn a_writer_writes_the_header_that_its_reader_skips() {
    let table = typed("int", &[("skip.header.line.count", "1")]);
    for mode in MODES {
        reads(&table, &write(&table, mode, None, json!([[1]])).unwrap(), json!([[1]]), Same);
    }
}

#[test]
fn values_that_do_not_survive_are_refused_unless_hive_is_asked_for() {
    let losses = [
        ("array<string>", json!([""]), json!([])),
        ("array<string>", json!([null]), json!(null)),
        ("string", json!("\\N"), json!(null)),
    ];
    for (data_type, written, read_back) in losses {
        let table = typed(data_type, &[]);
        let bytes = write(&table, Mode::Hive, None, json!([[written]])).unwrap();
        reads(&table, &bytes, json!([[read_back]]), Same);
        let refusal = write(&table, Mode::Checked, None, json!([[written]])).unwrap_err();
        assert!(matches!(refusal.kind(), ErrorKind::Data(_)), "{refusal}");
    }
}

#[test]
fn writers_escape_and_nest_as_hive_does() {
    let bytes =
        |table: &TableDef, mode, rows: &Value| write(table, mode, None, rows.clone()).unwrap();
    let (escaped, line_break) = (typed("string", ESCAPED), json!([["a\nb"]]));
    assert_eq!(bytes(&escaped, Mode::Hive, &line_break), b"a\nb\n");
    assert_eq!(bytes(&escaped, Mode::Checked, &line_break), b"a\\nb\n");
    let crlf = with(escaped, &[("serialization.escape.crlf", "true")]);
    reads(&crlf, b"a\\nb\n", line_break.clone(), Same);
    for mode in MODES {
        assert_eq!(bytes(&crlf, mode, &line_break), b"a\\nb\n");
        let nested = typed("array<array<int>>", &[]);
        assert_eq!(bytes(&nested, mode, &json!([[[[1, 2], [3]]]])), b"1:2;3\n");
        let pair = typed("string string", ESCAPED);
        assert_eq!(bytes(&pair, mode, &json!([["a,b\\", null]])), b"a\\,b\\\\,\\N\n");
    }
}

#[test]
fn every_compressed_member_is_read_in_its_codecs_framing() {
    let table = typed("string", &[]);
    for (codec, name) in [("gzip", "f.gz"), ("bzip2", "f.bz2")] {
        let both = [compressed(codec, json!([["a"]])), compressed(codec, json!([["b"]]))].concat();
        reads_at_every_cut(&table, name, &both, json!([["a"], ["b"]]));
    }
    reads_at_every_cut(&table, "f.snappy", b"\0\0\0\x02\0\0\0\x04\x02\x04a\n", json!([["a"]]));
    reads_at_every_cut(&table, "f.deflate", b"\x78\x9c\x4b\xe4\x02\0\0\xce\0\x6c", json!([["a"]]));
}

#[test]
fn a_cut_stream_and_an_unsupported_codec_are_errors() {
    let gzipped = compressed("gzip", json!([["some text that is long enough to be cut"]]));
    for mode in MODES {
        let builder = builder(&typed("string", &[]), mode);
        let cut = read_cut(&builder, "f.gz", &gzipped[..gzipped.len() / 2], 0).unwrap_err();
        assert_eq!(cut.kind(), ErrorKind::Corrupt, "{cut}");
        let unsupported = read_cut(&builder, "f.br", b"a\n", 0).unwrap_err();
        assert!(unsupported.message().contains("brotli"), "{unsupported}");
    }
}

#[test]
fn input_formats_go_by_class_name() {
    let stored = |class: &str| {
        let output = hive_serde::schema::classes::TEXT_OUTPUT_FORMAT;
        table("c0 INT", &format!("STORED AS INPUTFORMAT '{class}' OUTPUTFORMAT '{output}'"))
    };
    reads(&stored("org.apache.hadoop.mapred.lib.CombineTextInputFormat"), b"1", json!([[1]]), Same);
    for mode in MODES {
        let error = read(&stored("com.example.Unknown"), mode, b"1").unwrap_err();
        assert!(error.message().contains("com.example.Unknown"), "{error}");
    }
}

#[test]
fn partition_folders_are_not_urls() {
    for mode in MODES {
        let (folder, definition) =
            (tempfile::tempdir().unwrap(), table("n INT", "PARTITIONED BY (p STRING)"));
        let table = Table::open(definition, folder.path().to_str().unwrap()).unwrap();
        let scan =
            table.scan().with_options(ReadOptions { policy: mode.into(), ..Default::default() });
        // Checked mode refuses an empty value, which would read back as NULL.
        let missing = if mode == Mode::Hive { json!("") } else { json!(null) };
        let rows = [json!([1, missing]), json!([2, "a/b c+d:%"])];
        let options = WriteOptions { policy: mode.into(), ..Default::default() };
        let mut writer = table.write(WriteMode::Append).with_options(options).build().unwrap();
        writer.write(&support::batch_from_json(&scan.schema().unwrap(), &rows)).unwrap();
        writer.commit().unwrap();
        for name in ["p=__HIVE_DEFAULT_PARTITION__", "p=a%2Fb c+d%3A%25"] {
            assert!(folder.path().join(name).is_dir(), "{name}");
        }
        let batches: Vec<_> = scan.build().unwrap().map(Result::unwrap).collect();
        assert_eq!(support::rows(&batches), [json!([1, null]), rows[1].clone()]);
    }
}

#[test]
fn lengths_in_a_container_are_not_trusted() {
    for format in ["SEQUENCEFILE", "RCFILE"] {
        let table = table("c0 STRING", &format!("STORED AS {format}"));
        let mut bytes = write(&table, Mode::Checked, None, json!([])).unwrap();
        bytes.extend([0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 4, 0, 0, 0, 4, 1, 1, 1, 1]);
        for mode in MODES {
            let error = read(&table, mode, &bytes).unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::Limit | ErrorKind::Corrupt), "{error}");
        }
    }
}

#[test]
fn an_endless_line_is_refused_with_its_place() {
    use std::io::Read;
    for mode in MODES {
        let limits = Limits { record_bytes: 1000, ..Limits::default() };
        let builder = builder(&typed("string", &[]), mode).with_limits(limits).with_file_name("f");
        let error = drain(builder.build(b"a\n".chain(std::io::repeat(b'x'))).unwrap()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert_eq!((error.place().file.as_deref(), error.place().offset), (Some("f"), Some(2)));
    }
}

#[test]
fn long_rows_make_smaller_batches() {
    let input = bytes::Bytes::from(format!("{}\n", "x".repeat(300_000)).repeat(60));
    for mode in MODES {
        let reader = builder(&typed("string", &[]), mode).build_from_bytes(input.clone()).unwrap();
        let sizes: Vec<_> = reader.map(|batch| batch.unwrap().num_rows()).collect();
        assert_eq!(sizes, [56, 4], "the 56th row reaches 16 MiB");
    }
}

#[test]
fn a_view_reports_the_buffer_that_it_keeps_alive_once() {
    let input = bytes::Bytes::from(format!("{},{}\n", "v".repeat(20), "x".repeat(1 << 20)));
    for mode in MODES {
        let builder = builder(&typed("string string", &[]), mode).with_columns(["c0"]);
        let batches = builder.build_from_bytes(input.clone()).unwrap().read_all().unwrap();
        let reported = batches[0].column(0).get_buffer_memory_size();
        assert!((1 << 20..2 << 20).contains(&reported), "{reported}");
    }
}

#[test]
fn subfields_are_pruned_by_name() {
    for mode in MODES {
        let builder = builder(&typed("struct<a:int,b:int>", &[]), mode).with_columns(["c0.b"]);
        assert_eq!(drain(builder.build_from_bytes("1;2").unwrap()).unwrap().0, json!([[[2]]]));
    }
}
