//! Each form of CREATE TABLE that Hive or Spark accepts.

use hive_serde::schema::{Bucketing, Skew, StoredAs, classes};

use crate::{described, parse, with_clauses};

#[test]
fn the_heading_is_kept() {
    let table = parse("create temporary external table if not exists Lake.`my db`.T (a int)");
    assert_eq!(
        (table.catalog(), table.database(), table.name()),
        (Some("Lake"), Some("my db"), "T")
    );
    assert!(table.is_external() && table.is_temporary() && table.if_not_exists());
    let acid = parse("CREATE TRANSACTIONAL TABLE t (a INT) STORED AS ORC");
    assert_eq!(acid.property("transactional"), Some("true"));
}

#[test]
fn clauses_come_in_any_order() {
    let mut clauses = [
        "COMMENT 'c'",
        "PARTITIONED BY (p INT)",
        "CLUSTERED BY (a) INTO 2 BUCKETS",
        "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','",
        "STORED AS SEQUENCEFILE",
        "LOCATION '/x'",
        "TBLPROPERTIES ('k'='v')",
    ];
    let in_hives_order = with_clauses(&clauses.join(" "));
    assert_eq!((in_hives_order.comment(), in_hives_order.location()), (Some("c"), Some("/x")));
    for _ in 0..clauses.len() {
        clauses.rotate_left(1);
        clauses.swap(0, 3);
        assert_eq!(with_clauses(&clauses.join("\n")), in_hives_order);
    }
}

#[test]
fn colons_are_optional_everywhere() {
    let table = parse("CREATE TABLE t (a: INT, s STRUCT<x INT, y: DATE>) PARTITIONED BY (p: INT)");
    assert_eq!(described(table.all_columns()), ["a int", "s struct<x:int,y:date>", "p int"]);
}

#[test]
fn names_keep_their_case_and_any_character() {
    let table = parse("CREATE TABLE t (Ab INT, date DATE, `a b,é``.` INT, check INT, 1st INT)");
    let names: Vec<_> = table.columns().iter().map(|column| &column.name).collect();
    assert_eq!(names, ["Ab", "date", "a b,é`.", "check", "1st"]);
}

#[test]
fn comments_may_stand_between_any_tokens() {
    let table = parse(
        "-- it's a table;\nCREATE /* ; */ TABLE t ( -- first\n a INT COMMENT '-- kept', \
         s STRUCT<x /* a:b */ INT COMMENT 'y:z'>) -- last",
    );
    assert_eq!(table.columns()[0].comment.as_deref(), Some("-- kept"));
    assert_eq!(described(&table.columns()[1..]), ["s struct<x:int COMMENT 'y:z'>"]);
}

#[test]
fn delimited_parts_set_serde_properties() {
    let table = with_clauses(
        r"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'
          COLLECTION ITEMS TERMINATED BY '_' MAP KEYS TERMINATED BY ':'
          LINES TERMINATED BY '\r\n' NULL DEFINED AS 'foonull'",
    );
    let expected = [
        ("collection.delim", "_"),
        ("escape.delim", "\\"),
        ("field.delim", ","),
        ("line.delim", "\r\n"),
        ("mapkey.delim", ":"),
        ("serialization.null.format", "foonull"),
    ];
    assert_eq!(table.properties().collect::<Vec<_>>(), expected);
}

#[test]
fn literals_are_unescaped_as_hive_and_spark_do() {
    let cases = [
        (r"'\001'", "\x01"),
        (r"'\u0001'", "\x01"),
        (r"'\1'", "1"),
        ("''", ""),
        (r#""\t""#, "\t"),
        (r"'\\'", "\\"),
        (r"'\073'", ";"),
        (r"'\;'", ";"),
        (r"'\0'", "\0"),
        (r"'\01'", "\x001"),
        ("'þ'", "þ"),
        (r"'\x01'", "x01"),
        (r"'\376'", "376"),
        (r"'\b\Z\%\_\f\d'", "\x08\x1a\\%\\_fd"),
        (r"r'\d+'", r"\d+"),
        ("'it''s'", "it's"),
        (r"'\U00000001'", "\x01"),
        (r"'\uD83D\uDE00'", "😀"),
        ("'a' \"b\"\n'c'", "abc"),
    ];
    for (literal, text) in cases {
        let table = with_clauses(&format!("ROW FORMAT DELIMITED FIELDS TERMINATED BY {literal}"));
        assert_eq!(table.property("field.delim"), Some(text), "{literal}");
    }
}

#[test]
fn each_format_has_its_default_serde() {
    let cases = [
        ("", classes::LAZY_SIMPLE_SERDE, StoredAs::TextFile),
        ("STORED AS sequencefile", classes::LAZY_SIMPLE_SERDE, StoredAs::SequenceFile),
        ("STORED AS RCFILE", classes::LAZY_BINARY_COLUMNAR_SERDE, StoredAs::RcFile),
        ("STORED AS ORCFILE", classes::ORC_SERDE, StoredAs::Orc),
        ("STORED AS PARQUET", classes::PARQUET_SERDE, StoredAs::Parquet),
        ("STORED AS AVRO", classes::AVRO_SERDE, StoredAs::Avro),
        ("STORED AS JSONFILE", classes::JSON_SERDE, StoredAs::TextFile),
        ("ROW FORMAT SERDE 'x.Y' STORED AS RCFILE", "x.Y", StoredAs::RcFile),
        ("ROW FORMAT SERDE 'x.OrcSerde' STORED AS ORC", "x.OrcSerde", StoredAs::Orc),
        (
            "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS ORC",
            classes::ORC_SERDE,
            StoredAs::Orc,
        ),
    ];
    for (clauses, serde, format) in cases {
        let table = with_clauses(clauses);
        assert_eq!((table.serde_class(), table.stored_as()), (serde, Some(format)), "{clauses}");
        assert_eq!(table.declares_format(), !clauses.is_empty());
    }
    assert!(with_clauses("ROW FORMAT DELIMITED").declares_format());
}

#[test]
fn partition_columns_come_last_in_both_forms() {
    let added = with_clauses("PARTITIONED BY (p DATE COMMENT 'day', q INT)");
    assert_eq!(described(added.all_columns()), ["a int", "b string", "p date", "q int"]);
    let moved = with_clauses("PARTITIONED BY (A)");
    assert_eq!(described(moved.columns()), ["b string"]);
    assert_eq!(described(moved.partition_columns()), ["a int"]);
}

#[test]
fn a_query_is_kept_as_text() {
    let table = parse("CREATE TABLE t PARTITIONED BY (p) AS SELECT ';' s, /* x */ 1 p -- end\n;");
    assert_eq!(table.query(), Some("SELECT ';' s, /* x */ 1 p"));
    assert_eq!(table.query_partition_names(), ["p"]);
}

#[test]
fn properties_take_sparks_looser_forms() {
    let table = with_clauses("TBLPROPERTIES (a.b = 1.5, 'c' 'd', e TRUE, 'f'='1', 'f'=-2)");
    let expected = [("a.b", "1.5"), ("c", "d"), ("e", "true"), ("f", "-2")];
    assert_eq!(table.properties().collect::<Vec<_>>(), expected);
    assert_eq!(with_clauses("TBLPROPERTIES ()").properties().count(), 0);
}

#[test]
fn a_table_property_hides_the_serdes() {
    let table = with_clauses(
        "TBLPROPERTIES ('field.delim'='|') ROW FORMAT DELIMITED FIELDS TERMINATED BY ','",
    );
    assert_eq!(table.properties().collect::<Vec<_>>(), [("field.delim", "|")]);
}

#[test]
fn buckets_skew_and_handlers_are_kept() {
    let table = with_clauses(
        "CLUSTERED BY (a, b) SORTED BY (a DESC, b) INTO 8 BUCKETS
         SKEWED BY (a) ON (1, 5) STORED AS DIRECTORIES STORED AS ORC",
    );
    let sorted_by = vec![("a".into(), true), ("b".into(), false)];
    let bucketing = Bucketing { columns: vec!["a".into(), "b".into()], sorted_by, buckets: 8 };
    assert_eq!(table.bucketing(), Some(&bucketing));
    let values = vec![vec!["1".into()], vec!["5".into()]];
    assert_eq!(table.skew(), Some(&Skew { columns: vec!["a".into()], values, directories: true }));

    let hbase = with_clauses("STORED BY 'x.Handler' WITH SERDEPROPERTIES ('k'='v')");
    assert_eq!((hbase.storage_handler(), hbase.property("k")), (Some("x.Handler"), Some("v")));
    for iceberg in ["STORED BY ICEBERG STORED AS ORC", "TBLPROPERTIES ('table_type'='iceberg')"] {
        assert_eq!(with_clauses(iceberg).storage_handler(), Some("ICEBERG"));
    }
}

#[test]
fn constraints_are_kept_as_text() {
    let table = parse(
        "CREATE TABLE t (a INT NOT NULL DISABLE COMMENT 'c', b DOUBLE DEFAULT -1.5e-3,
         c DATE CONSTRAINT d DEFAULT CAST('2020-01-02' AS DATE) ENABLE, PRIMARY KEY (a) DISABLE NOVALIDATE,
         CONSTRAINT f FOREIGN KEY (b) REFERENCES db.u(x) DISABLE NOVALIDATE RELY, CHECK (a > (0)))",
    );
    assert_eq!(described(table.columns()), ["a int", "b double", "c date"]);
    let kept: Vec<_> =
        table.constraints().iter().map(|it| (it.column.as_deref(), &*it.sql)).collect();
    assert_eq!(kept.len(), 6);
    assert!(kept.contains(&(None, "PRIMARY KEY (a) DISABLE NOVALIDATE")));
    assert!(kept.contains(&(Some("b"), "DEFAULT -1.5e-3")));
}

#[test]
fn data_sources_name_their_format() {
    assert_eq!(with_clauses("USING parquet"), with_clauses("STORED AS PARQUET"));
    assert_eq!(with_clauses("USING json").serde_class(), classes::JSON_LINES_SERDE);
    let csv = with_clauses("USING CSV OPTIONS (header true, sep ';', PATH '/x')");
    assert_eq!((csv.serde_class(), csv.location()), (classes::CSV_SERDE, Some("/x")));
    assert_eq!(csv.properties().collect::<Vec<_>>(), [("header", "true"), ("sep", ";")]);
    assert_eq!(
        with_clauses("USING hive OPTIONS (fileformat 'textfile', fieldDelim ',')"),
        with_clauses("ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
    );
    let lines = parse("CREATE TABLE t USING text");
    assert_eq!(described(lines.columns()), ["value string"]);
    assert_eq!(lines.property("serialization.last.column.takes.rest"), Some("true"));
}
