//! Files, bytes in memory and streams.

use std::fs;
use std::io::Cursor;

use hive_serde::io::{Chunks, FileSource, MemorySource, Source, StreamSource};
use hive_serde::{ErrorKind, Result};

use crate::harness::noise;

fn all(chunks: Result<Chunks>) -> Result<Vec<u8>> {
    Ok(chunks?.collect::<Result<Vec<_>>>()?.concat())
}

#[test]
fn a_stream_goes_on_past_the_expected_end() {
    let (folder, data) = (tempfile::tempdir().unwrap(), noise(2_500_000));
    let path = folder.path().join("file");
    fs::write(&path, &data).unwrap();
    let file = FileSource::open(path).unwrap();
    for source in [&file as &dyn Source, &MemorySource::new("file", data.clone())] {
        assert_eq!(source.size(), Some(2_500_000));
        assert!(all(source.stream(0..u64::MAX)).unwrap() == data);
        assert!(all(source.stream(5..10)).unwrap() == data[5..]);
        assert!(all(source.stream(3_000_000..4_000_000)).unwrap().is_empty());
        assert_eq!(source.read(7..20).unwrap(), data[7..20]);
        assert_eq!(source.read(7..1 << 40).unwrap_err().kind(), ErrorKind::Corrupt);
    }
}

#[test]
fn a_file_that_shrinks_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    assert_eq!(FileSource::open(&path).unwrap_err().kind(), ErrorKind::NotFound);
    fs::write(&path, "a\nb\n").unwrap();
    let source = FileSource::open(&path).unwrap();
    fs::write(&path, "a\n").unwrap();
    let error = all(source.stream(0..4)).unwrap_err();
    assert_eq!((error.kind(), error.place().offset), (ErrorKind::Corrupt, Some(2)));
}

#[test]
fn a_reader_is_read_once() {
    let data = noise(2 << 20);
    let source = StreamSource::new("-", Cursor::new(data.clone()));
    assert_eq!(all(source.stream(1..2)).unwrap_err().kind(), ErrorKind::Unsupported);
    assert!(all(source.stream(0..u64::MAX)).unwrap() == data);
    assert_eq!(all(source.stream(0..u64::MAX)).unwrap_err().kind(), ErrorKind::Unsupported);
}
