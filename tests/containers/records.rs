//! What each container writes, it reads back.

use std::io::{self, Write};

use hive_serde::bytes::Bytes;
use hive_serde::schema::{Projection, Selection};
use hive_serde::{ErrorKind, Mode};

use crate::harness::{CODECS, COMPRESSION_TYPE, Rows, Setup, WHOLE, noise, sample_rows};

#[test]
fn every_container_with_every_codec() {
    for codec in CODECS {
        let text = Setup::new("TEXTFILE").compressed(codec);
        for mut setup in Setup::binary_containers(codec).into_iter().chain([text]) {
            setup.write.policy = Mode::Hive.into();
            for rows in [vec![], vec![vec![]], sample_rows(12)] {
                let file = setup.write(&rows).unwrap();
                for chunk in [1, 13, usize::MAX] {
                    assert_eq!(setup.clone().in_chunks_of(chunk).read(&file, WHOLE).unwrap(), rows);
                }
            }
        }
    }
}

#[test]
fn a_file_that_hive_could_not_read_is_refused() {
    for (stored_as, codec) in [("RCFILE", "bzip2"), ("RCFILE", "lzop"), ("SEQUENCEFILE", "lzop")] {
        let error = Setup::new(stored_as).compressed(codec).write(&[]).unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.message().contains(codec), "{error}");
    }
}

#[test]
fn files_of_many_blocks_with_rows_larger_than_a_block() {
    let mut rows: Rows = noise(1_500_000).chunks(101).map(Vec::from).collect();
    rows.insert(5000, noise(2_500_000));
    rows.extend(vec![Vec::new(); 20_000]);
    let by_record = Setup::new("SEQUENCEFILE").with(COMPRESSION_TYPE, "RECORD");
    let columns = Setup::new("RCFILE").with("hive.io.rcfile.record.buffer.size", 1 << 20);
    for setup in [Setup::new("TEXTFILE"), Setup::new("SEQUENCEFILE"), by_record, columns] {
        for codec in ["none", "snappy"] {
            let setup = setup.clone().compressed(codec).in_chunks_of(700_001);
            assert!(setup.read(&setup.write(&rows).unwrap(), WHOLE).unwrap() == rows, "{setup:?}");
        }
    }
}

#[test]
fn writers_write_the_lines_that_readers_skip() {
    let rows = sample_rows(9);
    let text = Setup::new("TEXTFILE");
    assert_eq!(text.clone().with_margins(2, 1).write(&[b"1".into()]).unwrap(), "names\n\n1\n\n");
    for setup in Setup::binary_containers("snappy").into_iter().chain([text]) {
        let with_margins = setup.clone().with_margins(3, 5);
        let file = with_margins.write(&rows).unwrap();
        assert_eq!(with_margins.read(&file, WHOLE).unwrap(), rows);
        assert_eq!(setup.read(&file, WHOLE).unwrap().len(), 3 + rows.len() + 5);
        assert!(setup.with_margins(10, 8).read(&file, WHOLE).unwrap().is_empty());
    }
}

#[test]
fn a_bad_header_or_footer_count_is_refused() {
    for (key, value) in [("skip.header.line.count", "one"), ("skip.footer.line.count", "101")] {
        let error = Setup::new("TEXTFILE").with(key, value).read(&"a\n".into(), WHOLE).unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.message().contains(key), "{error}");
    }
}

#[test]
fn a_file_of_no_bytes_has_no_rows() {
    let gzip = Setup::new("TEXTFILE").compressed("gzip");
    for setup in [Setup::new("SEQUENCEFILE"), Setup::new("RCFILE"), gzip] {
        assert!(setup.read(&Bytes::new(), WHOLE).unwrap().is_empty());
    }
}

#[test]
fn an_unwanted_column_is_never_decompressed() {
    let mut setup = Setup::new("RCFILE").compressed("gzip");
    let mut file = setup.write(&[b"leftLAST".into()]).unwrap().to_vec();
    // The file ends in the second column's gzip trailer.
    *file.last_mut().unwrap() ^= 1;
    let file = file.into();
    assert_eq!(setup.read(&file, WHOLE).unwrap_err().kind(), ErrorKind::Corrupt);
    setup.projection = Projection { fields: vec![(0, Selection::All)] };
    assert_eq!(setup.read(&file, WHOLE).unwrap(), [b"left"]);
    setup.projection.fields.clear();
    assert_eq!(setup.read(&file, WHOLE).unwrap(), [b""]);
}

#[test]
fn the_limit_on_records_is_the_same_both_ways() {
    for setup in Setup::binary_containers("deflate") {
        let limited = setup.clone().limited_to(200);
        let fitting = [noise(10), noise(200), noise(200), noise(10)];
        assert_eq!(limited.read(&limited.write(&fitting).unwrap(), WHOLE).unwrap(), fitting);
        let too_long = [noise(10), noise(210)];
        assert_eq!(limited.write(&too_long).unwrap_err().kind(), ErrorKind::Limit);
        let error = limited.read(&setup.write(&too_long).unwrap(), WHOLE).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.place().offset.is_some(), "{error}");
    }
}

#[test]
fn a_full_disk_is_reported_from_the_compressing_thread() {
    struct Disk(usize);
    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let rows: Rows = noise(3_000_000).chunks(50_000).map(Vec::from).collect();
    for stored_as in ["TEXTFILE", "SEQUENCEFILE", "RCFILE"] {
        let error = Setup::new(stored_as).compressed("lz4").write_to(Disk(1 << 20), &rows);
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Io);
    }
}
