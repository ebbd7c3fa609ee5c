//! The Java class names by which Hive knows its SerDes and file formats.

macro_rules! classes {
    ($($constant:ident = $class:literal;)*) => {
        $(#[doc = concat!("`", $class, "`.")] pub const $constant: &str = $class;)*
    };
}

classes! {
    LAZY_SIMPLE_SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";
    LAZY_BINARY_SERDE = "org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe";
    COLUMNAR_SERDE = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe";
    LAZY_BINARY_COLUMNAR_SERDE = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe";
    OPEN_CSV_SERDE = "org.apache.hadoop.hive.serde2.OpenCSVSerde";
    REGEX_SERDE = "org.apache.hadoop.hive.serde2.RegexSerDe";
    MULTI_DELIMIT_SERDE = "org.apache.hadoop.hive.serde2.MultiDelimitSerDe";
    JSON_SERDE = "org.apache.hadoop.hive.serde2.JsonSerDe";
    HCATALOG_JSON_SERDE = "org.apache.hive.hcatalog.data.JsonSerDe";
    OPENX_JSON_SERDE = "org.openx.data.jsonserde.JsonSerDe";
    CSV_SERDE = "hive_serde.CsvSerDe";
    JSON_LINES_SERDE = "hive_serde.JsonLinesSerDe";
    ORC_SERDE = "org.apache.hadoop.hive.ql.io.orc.OrcSerde";
    PARQUET_SERDE = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";
    AVRO_SERDE = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";

    TEXT_INPUT_FORMAT = "org.apache.hadoop.mapred.TextInputFormat";
    TEXT_OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat";
    CSV_INPUT_FORMAT = "hive_serde.CsvInputFormat";
    CSV_OUTPUT_FORMAT = "hive_serde.CsvOutputFormat";
    SEQUENCE_FILE_INPUT_FORMAT = "org.apache.hadoop.mapred.SequenceFileInputFormat";
    SEQUENCE_FILE_OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat";
    RC_FILE_INPUT_FORMAT = "org.apache.hadoop.hive.ql.io.RCFileInputFormat";
    RC_FILE_OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.RCFileOutputFormat";
    ORC_INPUT_FORMAT = "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat";
    ORC_OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat";
    PARQUET_INPUT_FORMAT = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";
    PARQUET_OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat";
    AVRO_INPUT_FORMAT = "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat";
    AVRO_OUTPUT_FORMAT = "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat";
}
