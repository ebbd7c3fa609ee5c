//! Splits that tile a file give each row exactly once.

use hive_serde::bytes::Bytes;
use proptest::prelude::*;
use proptest::sample::select;

use crate::framer::{any_line_end, any_text, reference_lines, without_margins};
use crate::harness::{Rows, Setup, sample_rows, seeded};

/// The rows of each split between `cuts`.
fn read_splits(setup: &Setup, file: &Bytes, cuts: &[u64]) -> Vec<Rows> {
    let edges = [&[0], cuts, &[file.len() as u64]].concat();
    edges.windows(2).map(|edges| setup.read(file, edges[0]..edges[1]).unwrap()).collect()
}

/// Cuts at every offset: into two, and into three with `middle` bytes between the cuts.
fn check_every_cut(setup: &Setup, file: &Bytes, middle: u64, expected: &Rows) {
    let size = file.len() as u64;
    for cut in 0..=size {
        for cuts in [&[cut][..], &[cut, (cut + middle).min(size)]] {
            assert_eq!(&read_splits(setup, file, cuts).concat(), expected, "cut at {cuts:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn text_cut_at_every_offset(
        text in any_text(),
        line_end in any_line_end(),
        header in 0..3_usize,
        footer in 0..3_usize,
        middle in 1..8_u64,
        chunk in select(&[1, 4, usize::MAX][..]),
    ) {
        let setup = Setup::new("TEXTFILE").with("line.delim", line_end).with_margins(header, footer);
        let lines = reference_lines(&text, line_end).into_iter().map(|(_, line)| line).collect();
        let expected = without_margins(lines, header, footer);
        check_every_cut(&setup.in_chunks_of(chunk), &text.into(), middle, &expected);
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn sequence_and_rc_files_cut_at_every_offset(
        rows in prop::collection::vec(prop::collection::vec(select(&[0, 0xff, b'a'][..]), 0..24), 8..14),
        middle in 1..90_u64,
        chunk in select(&[7, 33, usize::MAX][..]),
    ) {
        for setup in Setup::binary_containers("snappy") {
            check_every_cut(&setup.clone().in_chunks_of(chunk), &setup.write(&rows).unwrap(), middle, &rows);
        }
    }
}

#[test]
fn a_text_split_has_the_lines_that_start_up_to_its_end() {
    let split_at_two = |text: &'static str| {
        let splits = read_splits(&Setup::new("TEXTFILE"), &text.into(), &[2]);
        splits.iter().map(|rows| String::from_utf8(rows.concat()).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(split_at_two("a\nb\nc\n"), ["ab", "c"]);
    assert_eq!(split_at_two("a\r\nb\r\n"), ["a", "b"]);
}

#[test]
fn the_work_is_shared_between_splits() {
    let text = Setup::new("TEXTFILE").with_margins(2, 2);
    for setup in Setup::binary_containers("gzip").into_iter().chain([text]) {
        let file = setup.write(&sample_rows(300)).unwrap();
        let third = file.len() as u64 / 3;
        for rows in read_splits(&setup, &file, &[third, 2 * third]) {
            assert!((70..130).contains(&rows.len()), "{} rows of {setup:?}", rows.len());
        }
    }
}

#[test]
fn a_file_that_cannot_be_split_goes_whole_to_its_first_split() {
    let with_margins = Setup::binary_containers("lz4").into_iter().map(|it| it.with_margins(2, 1));
    let gzip = Setup::new("TEXTFILE").compressed("gzip").with_margins(1, 1);
    for setup in with_margins.chain([gzip]) {
        let rows = sample_rows(20);
        let splits = read_splits(&setup, &setup.write(&rows).unwrap(), &[0, 1, 50]);
        assert_eq!(splits, [vec![], rows, vec![], vec![]]);
    }
}
