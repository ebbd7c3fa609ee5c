//! No kernel touches a byte outside its input: here that would end the process.
#![cfg(unix)]
#![allow(unsafe_code, reason = "only mmap can make a guard page")]

use std::sync::Arc;

use hive_serde::arrow_array::{Array, RecordBatch, make_array};
use hive_serde::arrow_buffer::Buffer;
use hive_serde::bytes::Bytes;
use hive_serde::testing::{BatchSample, Dialect};
use hive_serde::{Column, Mode, ReaderBuilder, WriterBuilder};

use crate::for_all;
use crate::invariants::LEVELS;
use crate::invariants::decoder::DecoderInput;
use crate::invariants::reading::Reading;
use crate::invariants::round_trip::write;

#[derive(Clone, Copy, Debug)]
enum Edge {
    Start,
    End,
}

/// A copy of some bytes, with an unreadable page right before or right after it.
struct Guarded {
    mapping: *mut u8,
    mapped: usize,
    start: usize,
    len: usize,
}

// SAFETY: the mapping is this value's alone, and is never written after `guarded` returns.
unsafe impl Send for Guarded {}

impl AsRef<[u8]> for Guarded {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the range lies in the readable pages, which last until `self` is dropped.
        unsafe { std::slice::from_raw_parts(self.mapping.add(self.start), self.len) }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping that nothing borrows any more.
        unsafe { libc::munmap(self.mapping.cast(), self.mapped) };
    }
}

fn guarded(bytes: &[u8], edge: Edge) -> Bytes {
    // A multiple of the page size of every system.
    const PAGE: usize = 1 << 16;
    let (len, readable) = (bytes.len(), bytes.len().next_multiple_of(PAGE));
    let mapped = readable + 2 * PAGE;
    let start = match edge {
        Edge::Start => PAGE,
        Edge::End => PAGE + readable - len,
    };
    let (private, access) =
        (libc::MAP_PRIVATE | libc::MAP_ANON, libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: the mapping is new, and the copy goes to the part of it that was made writable.
    unsafe {
        let mapping = libc::mmap(std::ptr::null_mut(), mapped, libc::PROT_NONE, private, -1, 0);
        assert_ne!(mapping, libc::MAP_FAILED);
        let mapping = mapping.cast::<u8>();
        assert_eq!(libc::mprotect(mapping.add(PAGE).cast(), readable, access), 0);
        mapping.add(start).copy_from(bytes.as_ptr(), len);
        Bytes::from_owner(Guarded { mapping, mapped, start, len })
    }
}

fn read_at_both_edges(builder: &ReaderBuilder, text: &[u8], levels: &[hive_serde::SimdLevel]) {
    let read = |builder, file| Reading::past_rejects(builder, |it| Reading::whole(it, file));
    let expected = read(builder.clone(), Bytes::copy_from_slice(text));
    for &level in levels {
        for edge in [Edge::Start, Edge::End] {
            read(builder.clone().with_simd(level), guarded(text, edge))
                .assert_same(&expected, &format!("{level:?} at the {edge:?}"));
        }
    }
}

#[test]
fn random_text_at_a_guard_page() {
    for_all(30, |input: &DecoderInput| {
        read_at_both_edges(&input.builder(Mode::Hive), &input.sample.text, &LEVELS);
    });
}

#[test]
fn each_kernels_cells_at_a_guard_page() {
    let cells = [
        ("int", "7"),
        ("bigint", "-1234567890123456789"),
        ("double", "1.5"),
        ("double", "0.12345678901234567"),
        ("decimal(38,2)", "1.50"),
        ("boolean", "true"),
        ("date", "2020-01-02"),
        ("timestamp", "2020-01-02 03:04:05"),
        ("string", "a"),
        ("string", "a\\\\"),
        ("binary", "YQ"),
        ("array<int>", "1\x022"),
        ("map<string,int>", "k\x031"),
        ("struct<x:int,y:string>", "1\x02y"),
    ];
    let mut dialect = Dialect::default();
    dialect.escape = Some(b'\\');
    for (data_type, cell) in cells {
        let table = dialect.table(vec![Column::new("c", data_type.parse().unwrap())]);
        let builder = ReaderBuilder::new(table).with_mode(Mode::Hive);
        for rows in [1, 2, 9, 32, 64, 65] {
            let text = format!("{cell}\n").repeat(rows);
            read_at_both_edges(&builder, text.as_bytes(), &LEVELS);
            read_at_both_edges(&builder, text.trim_end().as_bytes(), &LEVELS);
        }
    }
}

/// The array with each buffer of values, at any depth, moved to a guard page.
fn moved(array: &dyn Array, edge: Edge) -> Arc<dyn Array> {
    let data = array.to_data();
    let buffers = data.buffers().iter().map(|buffer| Buffer::from(guarded(buffer, edge))).collect();
    let children = data.child_data().iter();
    let children =
        children.map(|child| moved(&make_array(child.clone()), edge).to_data()).collect();
    make_array(
        data.into_builder()
            .buffers(buffers)
            .child_data(children)
            .align_buffers(true)
            .build()
            .unwrap(),
    )
}

#[test]
fn random_batches_at_a_guard_page() {
    for_all(30, |BatchSample { table, batch, .. }: &BatchSample| {
        let builder = || WriterBuilder::new(table.clone()).with_mode(Mode::Hive);
        let expected = write(builder(), std::slice::from_ref(batch)).unwrap();
        for edge in [Edge::Start, Edge::End] {
            let columns = batch.columns().iter().map(|column| moved(column, edge)).collect();
            let batches = [RecordBatch::try_new(batch.schema(), columns).unwrap()];
            for level in LEVELS {
                assert!(write(builder().with_simd(level), &batches).unwrap() == expected);
            }
        }
    });
}
