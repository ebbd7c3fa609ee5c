//! What SHOW CREATE TABLE prints in each engine.

use std::fs;

use hive_serde::schema::{StoredAs, classes};

use crate::{described, parse};

#[test]
fn every_recorded_table_parses() {
    let cases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/tables")).unwrap();
    let files = cases.map(|case| case.unwrap().path().join("table.sql")).filter(|it| it.exists());
    let tables: Vec<_> = files.map(|file| parse(&fs::read_to_string(file).unwrap())).collect();
    assert!(tables.len() > 30);
}

#[test]
fn spark_leaves_control_bytes_raw() {
    let dump = "CREATE TABLE default.t (\n  s STRUCT<a: STRING, b: ARRAY<INT>>)\n\
        ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'\n\
        WITH SERDEPROPERTIES (\n  'colelction.delim' = '\x02',\n  'field.delim' = '\t',\n  \
        'line.delim' = '\n')\nSTORED AS\n  INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'\n  \
        OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'\n";
    let table = parse(dump);
    let expected = [("colelction.delim", "\x02"), ("field.delim", "\t"), ("line.delim", "\n")];
    assert_eq!(table.properties().collect::<Vec<_>>(), expected);
    assert_eq!(table.stored_as(), Some(StoredAs::TextFile));
    assert_eq!(parse(&dump.replace('\n', "\r\n")), table);
}

#[test]
fn hive_2_quotes_the_whole_name_and_no_field() {
    let table = parse(
        r"CREATE TABLE `db.t`(
          `s` struct<first name:string,$id:int,a-b:date> COMMENT 'it\'s\; fine')
        CLUSTERED BY ( s) INTO 4 BUCKETS
        LOCATION
          'file:/tmp/t'",
    );
    assert_eq!((table.database(), table.name()), (Some("db"), "t"));
    assert_eq!(described(table.columns()), ["s struct<`first name`:string,`$id`:int,`a-b`:date>"]);
    assert_eq!(table.columns()[0].comment.as_deref(), Some("it's; fine"));
}

#[test]
fn hive_4_adds_constraints_in_further_statements() {
    let table = parse(
        r"CREATE EXTERNAL TABLE `default`.`t`(
          `c` int, `s` struct<`a`:int>, `z` timestamp with local time zone)
        SKEWED BY (c) ON (('1'),('2'))
        STORED AS DIRECTORIES
        ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
        WITH SERDEPROPERTIES ('field.delim'='\u0001')
        TBLPROPERTIES ('bucketing_version'='2');
        ALTER TABLE `default`.`t` ADD CONSTRAINT pk PRIMARY KEY (c) DISABLE NOVALIDATE RELY;
        ALTER TABLE `default`.`t` CHANGE COLUMN `c` `c` int CONSTRAINT nn NOT NULL DISABLE;",
    );
    assert_eq!(table.property("field.delim"), Some("\x01"));
    assert_eq!(table.skew().unwrap().values, [["1"], ["2"]]);
}

#[test]
fn athena_puts_delimited_beside_classes() {
    let table = parse(
        r"CREATE EXTERNAL TABLE `logs`(
          `unit price/kg.` double COMMENT 'from deserializer')
        ROW FORMAT DELIMITED
          FIELDS TERMINATED BY '\;'
        WITH SERDEPROPERTIES ('quoteChar'='\'')
        STORED AS INPUTFORMAT
          'org.apache.hadoop.mapred.TextInputFormat'
        OUTPUTFORMAT
          'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
        LOCATION
          's3://bucket/logs/'
        TBLPROPERTIES ('CrawlerSchemaDeserializerVersion'='1.0', 'skip.header.line.count'='1')",
    );
    assert_eq!(described(table.columns()), ["unit price/kg. double"]);
    assert_eq!(table.serde_class(), classes::LAZY_SIMPLE_SERDE);
    assert_eq!(
        (table.property("field.delim"), table.property("quoteChar")),
        (Some(";"), Some("'"))
    );
    assert_eq!(table.location(), Some("s3://bucket/logs/"));
}
