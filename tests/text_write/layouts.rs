//! Arrow layouts other than those that our readers give.

use std::sync::Arc;

use hive_serde::arrow_array::types::{Int8Type, Int16Type, Int32Type};
use hive_serde::arrow_array::*;
use hive_serde::arrow_buffer::{NullBuffer, OffsetBuffer, i256};
use hive_serde::arrow_schema::{DataType, Field, UnionFields};
use hive_serde::{ErrorKind, FaultKind, Mode};
use serde_json::json;

use crate::{batch, column, table, text, write};

fn shared(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

fn field(name: &str, array: &ArrayRef) -> Arc<Field> {
    Field::new(name, array.data_type().clone(), true).into()
}

#[track_caller]
fn assert_text(data_type: &str, array: impl Array + 'static, expected: &str) {
    assert_eq!(text(&table(&format!("a {data_type}")), &column(shared(array))), expected);
}

/// The last value is refused, and Hive mode writes `expected`.
#[track_caller]
fn assert_lossy(data_type: &str, array: impl Array + 'static, kind: FaultKind, expected: &str) {
    let (table, batch) = (table(&format!("a {data_type}")), column(shared(array)));
    let error = write(&table, &batch, Mode::Checked).unwrap_err();
    assert_eq!(
        (error.kind(), error.place().row),
        (ErrorKind::Data(kind), Some(batch.num_rows() as u64))
    );
    let (bytes, report) = write(&table, &batch, Mode::Hive).unwrap();
    assert_eq!((String::from_utf8(bytes).unwrap().as_str(), report.count(kind)), (expected, 1));
}

#[test]
fn strings_and_binaries() {
    let values = [Some("x"), None, Some("longer than a view"), Some("x")];
    let expected = "x\n\\N\nlonger than a view\nx\n";
    assert_text("STRING", LargeStringArray::from(values.to_vec()), expected);
    assert_text("STRING", values.into_iter().collect::<DictionaryArray<Int8Type>>(), expected);
    assert_text("STRING", values.into_iter().collect::<RunArray<Int16Type>>(), expected);
    assert_text("STRING", values.into_iter().collect::<BinaryViewArray>(), expected);
    let runs: RunArray<Int32Type> = ["p", "p", "q", "q", "q", "r"].into_iter().collect();
    assert_text("STRING", runs.slice(1, 3), "p\nq\nq\n");
    assert_text("BINARY", LargeBinaryArray::from(vec![&b"no"[..], b"hi"]).slice(1, 1), "aGk=\n");
    assert_text(
        "BINARY",
        FixedSizeBinaryArray::try_from_iter([b"hi"].into_iter()).unwrap(),
        "aGk=\n",
    );
    assert_lossy(
        "STRING",
        BinaryArray::from(vec![&b"x"[..], b"\xff"]),
        FaultKind::Encoding,
        "x\n\u{fffd}\n",
    );
}

#[test]
fn numbers() {
    assert_text("BIGINT", UInt8Array::from(vec![255]), "255\n");
    assert_lossy("TINYINT", Int64Array::from(vec![-128, 128]), FaultKind::Overflow, "-128\n\\N\n");
    assert_lossy("BIGINT", UInt64Array::from(vec![u64::MAX]), FaultKind::Overflow, "\\N\n");
    assert_lossy(
        "DOUBLE",
        Int64Array::from(vec![3, (1 << 53) + 1]),
        FaultKind::Truncated,
        "3.0\n9.007199254740992E15\n",
    );
    assert_lossy(
        "FLOAT",
        Float64Array::from(vec![0.1, 0.123456789]),
        FaultKind::Truncated,
        "0.1\n0.12345679\n",
    );
    assert_lossy("INT", Float64Array::from(vec![-3.0, 1.9]), FaultKind::Truncated, "-3\n1\n");
    assert_lossy("INT", Float32Array::from(vec![f32::NAN]), FaultKind::Overflow, "\\N\n");
    assert_text("DOUBLE", Float32Array::from(vec![0.5]), "0.5\n");

    assert_text("DECIMAL(5,2)", Int16Array::from(vec![-7]), "-7.00\n");
    assert_text(
        "DECIMAL(5,2)",
        Decimal32Array::from(vec![15]).with_precision_and_scale(3, -1).unwrap(),
        "150.00\n",
    );
    let wide = Decimal256Array::from(vec![i256::from(1500), i256::from(-1005)]);
    let wide = wide.with_precision_and_scale(60, 3).unwrap();
    assert_lossy("DECIMAL(5,2)", wide, FaultKind::Truncated, "1.50\n-1.01\n");
    let unchecked = Decimal128Array::from(vec![999, 1000]).with_precision_and_scale(3, 1).unwrap();
    assert_lossy("DECIMAL(3,1)", unchecked, FaultKind::Overflow, "99.9\n\\N\n");
}

#[test]
fn times() {
    assert_text("TIMESTAMP", TimestampSecondArray::from(vec![-1]), "1969-12-31 23:59:59\n");
    assert_text("TIMESTAMP", Date32Array::from(vec![1]), "1970-01-02 00:00:00\n");
    let tokyo = TimestampMillisecondArray::from(vec![500]).with_timezone("Asia/Tokyo");
    assert_text("TIMESTAMP", tokyo.clone(), "1970-01-01 09:00:00.5\n");
    assert_text("TIMESTAMP WITH LOCAL TIME ZONE", tokyo, "1970-01-01 00:00:00.5 UTC\n");
    assert_lossy(
        "TIMESTAMP",
        TimestampSecondArray::from(vec![i64::MAX]),
        FaultKind::Overflow,
        "\\N\n",
    );
    assert_lossy(
        "DATE",
        Date64Array::from(vec![86_400_000, -1]),
        FaultKind::Truncated,
        "1970-01-02\n1969-12-31\n",
    );
    assert_text(
        "INTERVAL_DAY_TIME",
        DurationMillisecondArray::from(vec![-90_000_500]),
        "-1 01:00:00.500000000\n",
    );
}

#[test]
fn lists() {
    let values = [Some(vec![Some(1), Some(2)]), None, Some(vec![Some(3), None])];
    let expected = "1|2\n\\N\n3|\\N\n";
    assert_text(
        "ARRAY<BIGINT>",
        LargeListArray::from_iter_primitive::<Int32Type, _, _>(values.clone()),
        expected,
    );
    assert_text(
        "ARRAY<INT>",
        FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(values, 2),
        expected,
    );
    let items = shared(Int32Array::from(vec![1, 2, 3]));
    let views =
        ListViewArray::new(field("e", &items), vec![1, 0].into(), vec![2, 2].into(), items, None);
    assert_text("ARRAY<INT>", views, "2|3\n1|2\n");
}

#[test]
fn a_list_of_pairs_is_a_map() {
    let (keys, values) =
        (shared(StringArray::from(vec![Some("k"), None])), shared(Int32Array::from(vec![1, 2])));
    let pairs =
        shared(StructArray::from(vec![(field("k", &keys), keys), (field("v", &values), values)]));
    let lists = ListArray::new(field("e", &pairs), OffsetBuffer::from_lengths([2]), pairs, None);
    assert_lossy("MAP<STRING,INT>", lists, FaultKind::NullKey, "k:1\n");
}

#[test]
fn what_lies_under_a_null_is_neither_written_nor_refused() {
    let texts = StringArray::from(vec!["x", "too,long\n", "y"]);
    let nulls = Some(NullBuffer::from(vec![true, false, true]));
    let (offsets, bytes, _) = texts.clone().into_parts();
    assert_text("VARCHAR(1)", StringArray::new(offsets, bytes, nulls.clone()), "x\n\\N\ny\n");
    let texts = shared(texts);
    let structs =
        StructArray::new(vec![field("s", &texts)].into(), vec![texts.clone()], nulls.clone());
    assert_text("STRUCT<s:VARCHAR(1)>", structs, "x\n\\N\ny\n");
    let lists =
        ListArray::new(field("e", &texts), OffsetBuffer::from_lengths([1; 3]), texts, nulls);
    assert_text("ARRAY<VARCHAR(1)>", lists, "x\n\\N\ny\n");
}

#[test]
fn unions_with_any_type_ids() {
    let children = vec![
        shared(Int8Array::from(vec![7, 8, 9])),
        shared(StringArray::from(vec!["p", "q", ","])),
    ];
    let fields =
        UnionFields::try_new([5, 2], [field("i", &children[0]), field("s", &children[1])]).unwrap();
    let union = |offsets| {
        UnionArray::try_new(fields.clone(), vec![5, 2, 5].into(), offsets, children.clone())
    };
    assert_text("UNIONTYPE<INT,STRING>", union(None).unwrap(), "0|7\n1|q\n0|9\n");
    assert_text(
        "UNIONTYPE<INT,STRING>",
        union(Some(vec![2, 0, 2].into())).unwrap(),
        "0|9\n1|p\n0|9\n",
    );
}

#[test]
fn a_null_array_fits_every_type() {
    for data_type in
        ["INT", "CHAR(2)", "MAP<INT,INT>", "UNIONTYPE<INT>", "STRUCT<u:UNIONTYPE<INT>>", "VOID"]
    {
        assert_text(data_type, NullArray::new(2), "\\N\n\\N\n");
    }
}

#[test]
fn every_slice_is_written_as_its_rows() {
    let table = table("a ARRAY<STRUCT<x:INT,s:STRING>>, m MAP<INT,BOOLEAN>, u UNIONTYPE<INT,DATE>");
    let rows = [
        (
            json!([[[1, "p"], [2, null]], [[1, true]], {"tag": 0, "value": 1}]),
            "1:p|2:\\N,1:true,0|1\n",
        ),
        (json!([null, [], null]), "\\N,,\\N\n"),
        (json!([[], null, {"tag": 1, "value": "2020-01-02"}]), ",\\N,1|2020-01-02\n"),
        (
            json!([[null, [3, ""]], [[1, null], [2, false]], {"tag": 0, "value": null}]),
            "\\N|3:,1:\\N|2:false,0|\\N\n",
        ),
    ];
    let many = || rows.iter().cycle().take(3000);
    let all = batch(&table, many().map(|row| row.0.clone()).collect());
    for (start, len) in [(0, 3000), (1, 1), (2, 0), (3, 70), (1001, 1999)] {
        let expected: String = many().skip(start).take(len).map(|row| row.1).collect();
        assert_eq!(text(&table, &all.slice(start, len)), expected);
    }
}

#[test]
fn a_layout_that_does_not_fit_is_named_with_its_path() {
    let lists = new_empty_array(&DataType::new_list(DataType::Utf8, true));
    let error = write(&table("a ARRAY<INT>"), &column(lists), Mode::Hive).unwrap_err();
    assert_eq!((error.kind(), error.place().column.as_deref()), (ErrorKind::Invalid, Some("a[]")));
}
