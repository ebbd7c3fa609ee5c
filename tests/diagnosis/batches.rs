//! Where batches end, what they point into, and that none of it depends on how bytes arrive.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use hive_serde::arrow_array::RecordBatch;
use hive_serde::arrow_array::cast::AsArray;
use hive_serde::{Error, FaultKind, Mode, ReaderBuilder, Report};
use serde_json::json;

use crate::{COMMAS, builder, drain, read_cut, support, table, write};

fn people() -> ReaderBuilder {
    builder(&table("id INT, name STRING", COMMAS), Mode::Checked)
}

fn numbered(rows: usize, line_end: &str) -> String {
    (0..rows).map(|row| format!("{row},{}{line_end}", "n".repeat(row % 23))).collect()
}

fn sizes(batches: &[RecordBatch]) -> Vec<usize> {
    batches.iter().map(RecordBatch::num_rows).collect()
}

/// The batches, the error that ended them if any, and the counts.
fn push(
    builder: ReaderBuilder,
    input: &Bytes,
    chunk: usize,
) -> (Vec<RecordBatch>, Option<Error>, Report) {
    let (mut decoder, mut batches) = (builder.build_decoder().unwrap(), Vec::new());
    for piece in input.chunks(chunk).map(Some).chain([None]) {
        match piece {
            Some(piece) => decoder.push(input.slice_ref(piece)),
            None => decoder.finish(),
        }
        while let Some(batch) = decoder.next_batch().transpose() {
            match batch {
                Ok(batch) => batches.push(batch),
                Err(error) => return (batches, Some(error), decoder.report().clone()),
            }
        }
    }
    (batches, None, decoder.report().clone())
}

#[test]
fn long_strings_point_into_the_callers_buffer() {
    let input = Bytes::from("1,a string too long to be inlined\n2,and another one of that sort\n");
    let read = people().build_from_bytes(input.clone()).unwrap().read_all().unwrap();
    for batches in [read, push(people(), &input, input.len()).0] {
        let names = batches[0].column(1).as_string_view();
        assert_eq!(names.value(0).as_ptr(), input[2..].as_ptr());
        assert_eq!(names.value(1).as_ptr(), input[36..].as_ptr());
    }
}

#[test]
fn batches_have_exactly_the_rows_asked_for_although_some_are_skipped() {
    let input = Bytes::from(numbered(25_000, "\n").replace("0,n", "0,n\n\n7,n"));
    let rows = input.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).count();
    for chunk in [1000, 70_001, input.len()] {
        let (batches, error, report) = push(people().with_batch_size(10_000), &input, chunk);
        assert!(error.is_none(), "{error:?}");
        assert_eq!(sizes(&batches), [10_000, 10_000, rows - 20_000]);
        assert_eq!(report.count(FaultKind::EmptyLine), rows as u64 - 25_000);
    }
}

#[test]
fn a_batch_ends_with_the_row_that_reaches_its_bytes_however_they_arrive() {
    for (line_end, declared) in [("\n", "\n"), ("\r\n", "\n"), ("||", "||")] {
        let table = table("id INT, name STRING", COMMAS).with_property("line.delim", declared);
        let text = numbered(60, line_end);
        for most_bytes in [1, 64, 65, 200] {
            let (mut expected, mut bytes) = (Vec::new(), most_bytes);
            for line in text.split_inclusive(line_end) {
                if bytes >= most_bytes {
                    bytes = 0;
                    expected.push(0);
                }
                bytes += line.len();
                *expected.last_mut().unwrap() += 1;
            }
            for chunk in [1, 2, 7, 64, text.len()] {
                let builder = builder(&table, Mode::Checked).with_batch_bytes(most_bytes);
                let batches = push(builder, &text.clone().into(), chunk).0;
                assert_eq!(
                    sizes(&batches),
                    expected,
                    "{line_end:?}, {most_bytes}, chunks of {chunk}"
                );
            }
        }
    }
}

#[test]
fn containers_keep_both_bounds() {
    let rows: Vec<_> = (0..100).map(|row| json!([row, "x".repeat(95)])).collect();
    for format in ["SEQUENCEFILE", "RCFILE"] {
        let table = table("id INT, name STRING", &format!("STORED AS {format}"));
        let file = Bytes::from(write(&table, Mode::Checked, None, rows.clone().into()).unwrap());
        let read = |builder: ReaderBuilder| {
            builder.build_from_bytes(file.clone()).unwrap().read_all().unwrap()
        };
        let builder = builder(&table, Mode::Checked);
        assert_eq!(sizes(&read(builder.clone().with_batch_size(40))), [40, 40, 20]);
        let small = read(builder.with_batch_bytes(2450));
        assert_eq!(support::rows(&small), rows);
        assert!(sizes(&small).iter().all(|&rows| rows <= 26), "{format}: {:?}", sizes(&small));
    }
}

#[test]
fn no_columns_still_give_row_counts() {
    let builder = people().with_columns([""; 0]).with_batch_size(2);
    let batches = builder.build_from_bytes("1,a\n\n2,b\n3,c\n").unwrap().read_all().unwrap();
    assert_eq!((sizes(&batches), batches[0].num_columns()), (vec![2, 1], 0));
}

#[test]
fn the_rows_before_an_error_come_first_and_nothing_after() {
    let input = Bytes::from(numbered(30, "\r\n") + "x,bad\r\n" + &numbered(30, "\r\n"));
    for (chunk, batch_rows) in [(1, 7), (5, 30), (4096, 1000)] {
        let (batches, error, _) = push(people().with_batch_size(batch_rows), &input, chunk);
        assert_eq!(sizes(&batches).iter().sum::<usize>(), 30);
        let place = error.unwrap().place().clone();
        assert_eq!((place.line, place.offset), (Some(31), Some(numbered(30, "\r\n").len() as u64)));
    }
    let mut reader = people().build_from_bytes(input).unwrap();
    assert!(reader.read_all().is_err());
    assert!(reader.next_batch().unwrap().is_none());
}

#[test]
fn flush_gives_the_lines_that_have_ended() {
    let mut decoder = people().build_decoder().unwrap();
    assert!(decoder.flush().unwrap().is_none());
    decoder.push("1,a\n2,");
    assert!(decoder.next_batch().unwrap().is_none());
    assert_eq!(support::rows(&[decoder.flush().unwrap().unwrap()]), [json!([1, "a"])]);
    assert!(decoder.flush().unwrap().is_none());
    decoder.push("b");
    decoder.finish();
    assert_eq!(support::rows(&[decoder.next_batch().unwrap().unwrap()]), [json!([2, "b"])]);
}

#[test]
fn an_error_is_the_same_wherever_the_file_is_split() {
    let table = table("id INT, cart ARRAY<STRUCT<item: STRING, price: INT>>", COMMAS);
    let builder = builder(&table.with_property("skip.header.line.count", "2"), Mode::Checked);
    let input = b"title\nheader\n1,a\x031\n\n2,a\x031\x02b\x032\x02c\x03x\n3,\n";
    let whole = read_cut(&builder, "f", input, 0).unwrap_err();
    let place = whole.place();
    assert_eq!((place.line, place.offset), (Some(5), Some(32)));
    assert_eq!((place.column.as_deref(), whole.text()), (Some("cart[2].price"), Some(&b"x"[..])));
    for cut in 1..=input.len() as u64 {
        let error = read_cut(&builder, "f", input, cut).unwrap_err();
        assert_eq!(error.to_string(), whole.to_string(), "cut at {cut}");
    }
}

#[test]
fn rejects_and_counts_are_the_same_wherever_the_file_is_split() {
    let input = b"Staff list\n\nID,Name\n1,a\nx,b\n2\n\n 3,c\nID,Name\n4,d\n";
    let rejected = Arc::new(Mutex::new(Vec::new()));
    let seen = rejected.clone();
    let builder = people().with_reject_handler(move |reject| {
        seen.lock().unwrap().push((reject.offset, reject.record));
        Ok(())
    });
    let hive = people().with_mode(Mode::Hive);
    for cut in 0..=input.len() as u64 {
        let (rows, report) = read_cut(&builder, "f", input, cut).unwrap();
        assert_eq!(rows, json!([[1, "a"], [3, "c"], [4, "d"]]), "cut at {cut}");
        let expected =
            [(0, "Staff list"), (12, "ID,Name"), (24, "x,b"), (28, "2"), (36, "ID,Name")];
        let records = std::mem::take(&mut *rejected.lock().unwrap());
        assert_eq!(records, expected.map(|(offset, record)| (offset, Bytes::from(record))));
        assert_eq!(report.count(FaultKind::Header), 3);
        assert_eq!(report, read_cut(&builder, "f", input, 0).unwrap().1, "cut at {cut}");
        rejected.lock().unwrap().clear();
        assert_eq!(
            read_cut(&hive, "f", input, cut).unwrap(),
            read_cut(&hive, "f", input, 0).unwrap()
        );
    }
}

#[test]
fn a_handler_can_stop_the_read() {
    let builder = people().with_reject_handler(|_| Err(Error::invalid("enough")));
    let error = drain(builder.build_from_bytes("1,a\nx,b\n").unwrap()).unwrap_err();
    assert_eq!(error.message(), "enough");
}

#[test]
fn an_offset_is_exact_in_text_that_had_to_be_decoded() {
    let table =
        table("name STRING, id INT", COMMAS).with_property("serialization.encoding", "latin1");
    let error = crate::failure(&table, b"Max,1\nRen\xe9,two\n", FaultKind::Unparsable);
    assert_eq!(error.place().offset, Some(11));
}
