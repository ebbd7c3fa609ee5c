//! Codecs on text files, and how one is chosen.

use std::io::BufRead;

use hive_serde::bytes::Bytes;
use hive_serde::codec::{Codec, Codecs, Compressor, Decompressor};
use hive_serde::{ErrorKind, Result};

use crate::harness::{CODECS, Rows, Setup, WHOLE, noise, sample_rows};

fn text(codec: &str) -> Setup {
    Setup::new("TEXTFILE").compressed(codec)
}

#[test]
fn bytes_that_hadoop_wrote() {
    let snappy = b"\0\0\0\x02\0\0\0\x04\x02\x04a\n";
    assert_eq!(text("snappy").read(&snappy[..].into(), WHOLE).unwrap(), [b"a"]);
    assert_eq!(text("snappy").write(&[b"a".into()]).unwrap(), snappy[..]);
    let zlib = b"\x78\x9c\x4b\xe4\x02\x00\x00\xce\x00\x6c";
    assert_eq!(text("deflate").read(&zlib[..].into(), WHOLE).unwrap(), [b"a"]);
}

#[test]
fn streams_laid_end_to_end_read_as_one() {
    for codec in CODECS {
        let parts = [sample_rows(5), vec![], sample_rows(9)];
        let file: Bytes = parts.iter().flat_map(|rows| text(codec).write(rows).unwrap()).collect();
        for chunk in [1, usize::MAX] {
            assert_eq!(text(codec).in_chunks_of(chunk).read(&file, WHOLE).unwrap(), parts.concat());
        }
    }
}

#[test]
fn text_of_several_blocks() {
    let mut rows: Rows = noise(150_000).chunks(99).map(Vec::from).collect();
    rows.extend(sample_rows(12_000));
    for codec in CODECS {
        let file = text(codec).write(&rows).unwrap();
        assert!(text(codec).in_chunks_of(10_007).read(&file, WHOLE).unwrap() == rows, "{codec}");
    }
}

#[test]
fn a_run_of_several_blocks_and_a_block_larger_than_usual() {
    // One literal, a match that repeats it 600,000 times, and five more literals.
    let (full, rest) = ((600_000 - 19) / 255, (600_000 - 19) % 255);
    let block = [b"\x1fa\x01\x00", &vec![255; full][..], &[rest as u8], b"\x50aaaa\n"].concat();
    let (run, stored) = ((2 * 600_006_u32).to_be_bytes(), (block.len() as u32).to_be_bytes());
    let file = [&run[..], &stored, &block, &stored, &block, &[0; 4]].concat();
    assert!(text("lz4").read(&file.into(), WHOLE).unwrap() == vec![vec![b'a'; 600_005]; 2]);
}

#[test]
fn the_lz4_and_snappy_frame_formats_are_named() {
    for (codec, start) in
        [("lz4", &b"\x04\x22\x4d\x18\x64\x40\xa7"[..]), ("snappy", b"\xff\x06\0\0sNaPpY")]
    {
        let error = text(codec).read(&start.into(), WHOLE).unwrap_err();
        assert!(error.message().contains("frame format"), "{error}");
    }
}

#[test]
fn codecs_go_by_name_class_or_extension() {
    let codecs = Codecs::default();
    for name in
        ["gzip", "GZIP", "gz", ".gz", "GzipCodec", "org.apache.hadoop.io.compress.GzipCodec"]
    {
        assert_eq!(codecs.get(name).unwrap().name(), "gzip");
    }
    assert_eq!(codecs.get("lzo").unwrap().extension(), ".lzo_deflate");
    assert_eq!(codecs.for_file("a/b.txt.LZO").unwrap().name(), "lzop");
    assert!(codecs.for_file("a.gz/b.txt").is_none());
    let error = codecs.get("com.example.Rot13Codec").err().unwrap().to_string();
    assert!(error.contains("com.example.Rot13Codec") && error.contains("register_codec"));
}

#[test]
fn a_known_codec_that_is_not_built_in_is_named() {
    let error = text("xz").read(&"anything".into(), WHOLE).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("xz"), "{error}");
}

#[test]
fn table_properties_choose_the_codec() {
    const CLASS: &str = "mapreduce.output.fileoutputformat.compress.codec";
    let plain = Setup::new("TEXTFILE");
    let switched_on = plain.clone().with("hive.exec.compress.output", "TRUE");
    let bzip2 = switched_on.clone().with(CLASS, "org.apache.hadoop.io.compress.BZip2Codec");
    for (setup, name) in [
        (plain.clone().with(CLASS, "org.apache.hadoop.io.compress.BZip2Codec"), "file"),
        (switched_on, "file.deflate"),
        (bzip2.clone(), "file.bz2"),
        (bzip2.clone().compressed("zstd"), "file.zst"),
        (bzip2.compressed("none"), "file"),
        (plain.with("write.compression", "SNAPPY"), "file.snappy"),
    ] {
        assert_eq!(setup.file_name().unwrap(), name);
    }
}

#[test]
fn a_registered_codec_goes_before_a_built_in_one() {
    struct Stored;
    impl Codec for Stored {
        fn name(&self) -> &str {
            "stored"
        }

        fn class_name(&self) -> &str {
            "com.example.StoredCodec"
        }

        fn extension(&self) -> &str {
            ".xz"
        }

        fn decompressor(&self, _: usize) -> Result<Box<dyn Decompressor>> {
            Ok(Box::new(Self))
        }

        fn compressor(&self) -> Result<Box<dyn Compressor>> {
            Err(hive_serde::Error::unsupported("it only reads"))
        }
    }
    impl Decompressor for Stored {
        fn read(&mut self, input: &mut dyn BufRead, output: &mut Vec<u8>) -> Result<bool> {
            Ok(input.read_until(b'\n', output)? > 0)
        }
    }
    let mut registry = hive_serde::Registry::default();
    registry.register_codec(Stored);
    let reader = hive_serde::ReaderBuilder::new(Setup::new("TEXTFILE").table)
        .with_registry(&registry)
        .with_file_name("file.xz");
    let batches = reader.build_from_bytes("w\x01x\ny\x01z\n").unwrap().read_all().unwrap();
    assert_eq!(
        serde_json::json!(crate::support::rows(&batches)),
        serde_json::json!([["w", "x"], ["y", "z"]])
    );
}
