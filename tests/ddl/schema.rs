//! Type text, the Arrow mapping, metastore properties and projection paths.

use hive_serde::arrow_schema::{DataType, Field, IntervalUnit, Schema, TimeUnit, UnionMode};
use hive_serde::schema::{Projection, StoredAs, arrow_schema, arrow_type, classes};
use hive_serde::{Column, HiveType, ReadOptions, StringLayout, TableDef, TimestampUnit};

use crate::{described, parse};

fn hive_type(text: &str) -> HiveType {
    text.parse().unwrap()
}

#[test]
fn aliases_name_hives_types() {
    let cases = [
        ("INTEGER", "int"),
        ("Long", "bigint"),
        ("REAL", "float"),
        ("DOUBLE  PRECISION", "double"),
        ("DECIMAL", "decimal(10,0)"),
        ("NUMERIC(5)", "decimal(5,0)"),
        ("DEC( 5 , 2 )", "decimal(5,2)"),
        ("TIMESTAMP_NTZ", "timestamp"),
        ("timestamp with local time zone('Asia/Tokyo')", "timestamp with local time zone"),
        ("UNIONTYPE<INT, ARRAY<CHAR(2)>>", "uniontype<int,array<char(2)>>"),
    ];
    for (text, canonical) in cases {
        assert_eq!(hive_type(text).to_string(), canonical);
    }
}

#[test]
fn options_choose_the_arrow_layout() {
    let other = ReadOptions {
        string_layout: StringLayout::Offsets,
        timestamp_unit: TimestampUnit::Nanosecond,
        ..ReadOptions::default()
    };
    let timestamp = |unit| DataType::Timestamp(unit, None);
    let interval = DataType::Interval(IntervalUnit::MonthDayNano);
    let cases = [
        ("char(3)", DataType::Utf8View, DataType::Utf8),
        ("binary", DataType::BinaryView, DataType::Binary),
        ("timestamp", timestamp(TimeUnit::Microsecond), timestamp(TimeUnit::Nanosecond)),
        ("interval_day_time", interval.clone(), interval),
    ];
    for (text, by_default, on_request) in cases {
        assert_eq!(arrow_type(&hive_type(text), &ReadOptions::default()), by_default);
        assert_eq!(arrow_type(&hive_type(text), &other), on_request);
    }
}

#[test]
fn a_union_has_a_last_child_for_null() {
    let union = arrow_type(&hive_type("uniontype<int,date>"), &ReadOptions::default());
    let DataType::Union(fields, UnionMode::Dense) = &union else { panic!("{union}") };
    let children: Vec<_> = fields.iter().map(|(id, field)| (id, field.data_type())).collect();
    assert_eq!(children, [(0, &DataType::Int32), (1, &DataType::Date32), (2, &DataType::Null)]);
    assert_eq!(HiveType::from_arrow(&union).unwrap(), hive_type("uniontype<int,date>"));
}

#[test]
fn metadata_carries_types_and_comments_through_arrow() {
    let table = parse(
        "CREATE TABLE t (a VARCHAR(3) COMMENT 'c', b MAP<CHAR(2), STRUCT<x: VARCHAR(1) COMMENT 'd'>>,
         c TIMESTAMP WITH LOCAL TIME ZONE, d UNIONTYPE<INT, VOID>)",
    );
    let schema = arrow_schema(table.columns(), &ReadOptions::default());
    assert_eq!(TableDef::from_arrow("t", &schema).unwrap(), table);
    let cast = schema.field(0).clone().with_data_type(DataType::Int64);
    assert_eq!(Column::from_arrow(&cast).unwrap().data_type, HiveType::BigInt);
}

#[test]
fn foreign_arrow_types_widen_or_are_refused() {
    let dictionary = DataType::Dictionary(DataType::Int8.into(), DataType::LargeUtf8.into());
    let cases = [
        (DataType::UInt8, "smallint"),
        (DataType::UInt64, "decimal(20,0)"),
        (DataType::new_large_list(dictionary, false), "array<string>"),
        (DataType::Duration(TimeUnit::Second), "interval_day_time"),
    ];
    for (arrow, text) in cases {
        assert_eq!(HiveType::from_arrow(&arrow).unwrap(), hive_type(text));
    }
    let time = Schema::new(vec![Field::new("at", DataType::Time64(TimeUnit::Nanosecond), true)]);
    assert_eq!(TableDef::from_arrow("t", &time).unwrap_err().place().column.as_deref(), Some("at"));
}

#[test]
fn a_metastores_properties_give_the_table() {
    let table = TableDef::from_properties([
        ("name", "db.t"),
        ("columns", "id,s"),
        ("columns.types", "decimal(9,2):struct<a b:int,c:map<string,int>>"),
        ("columns.comments", "the key\0"),
        ("partition_columns", "day/hour"),
        ("partition_columns.types", "date:int"),
        ("serialization.lib", classes::COLUMNAR_SERDE),
        ("file.inputformat", classes::RC_FILE_INPUT_FORMAT),
        ("bucket_count", "-1"),
        ("field.delim", "|"),
    ])
    .unwrap();
    let columns =
        ["id decimal(9,2)", "s struct<`a b`:int,c:map<string,int>>", "day date", "hour int"];
    assert_eq!(described(table.all_columns()), columns);
    assert_eq!(table.columns()[0].comment.as_deref(), Some("the key"));
    assert_eq!((table.database(), table.name(), table.bucketing()), (Some("db"), "t", None));
    assert_eq!(table.serde_class(), classes::COLUMNAR_SERDE);
    assert_eq!(table.stored_as(), Some(StoredAs::RcFile));
    assert_eq!(table.properties().collect::<Vec<_>>(), [("field.delim", "|")]);
    assert!(TableDef::from_properties([("columns", "a,b"), ("columns.types", "int")]).is_err());
}

fn project(paths: &[&str]) -> hive_serde::Result<Vec<String>> {
    let table = parse(
        "CREATE TABLE t (Id INT, `a.b` STRUCT<x:INT,y:INT>, address STRUCT<street:STRING,city:STRING>,
         cart ARRAY<STRUCT<sku:INT,price:INT>>, m MAP<INT,ARRAY<STRUCT<p:INT,q:INT>>>)",
    );
    let paths: Vec<String> = paths.iter().map(|path| path.to_string()).collect();
    Ok(described(&Projection::parse(table.columns(), &paths)?.prune(table.columns())))
}

#[test]
fn paths_select_subfields() {
    let cases: &[(&[&str], &[&str])] = &[
        (&[], &[]),
        (&["ADDRESS.City", "id", "ID"], &["address struct<city:string>", "Id int"]),
        (&["cart.price", "cart[].sku"], &["cart array<struct<price:int,sku:int>>"]),
        (&["address.city", "address"], &["address struct<street:string,city:string>"]),
        (&["m.q"], &["m map<int,array<struct<q:int>>>"]),
        (&["a.b"], &["a.b struct<x:int,y:int>"]),
        (&["`a.b`.y"], &["a.b struct<y:int>"]),
    ];
    for (paths, columns) in cases {
        assert_eq!(project(paths).unwrap(), *columns);
    }
}

#[test]
fn a_wrong_path_gets_a_suggestion() {
    let cases = [
        ("adress", "did you mean address?"),
        ("address.ctiy", "did you mean city?"),
        ("cart.zzzzz", "the fields are sku, price"),
        ("id.x", "Id is int, which has no fields"),
    ];
    for (path, words) in cases {
        let error = project(&[path]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
