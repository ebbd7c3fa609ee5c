package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/** The classes that each STORED AS clause stands for. */
enum Storage {
  TEXTFILE("serde2.lazy.LazySimpleSerDe", "mapred.TextInputFormat", "hive.ql.io.HiveIgnoreKeyTextOutputFormat"),
  SEQUENCEFILE(
      "serde2.lazy.LazySimpleSerDe", "mapred.SequenceFileInputFormat", "hive.ql.io.HiveSequenceFileOutputFormat"),
  RCFILE("serde2.columnar.LazyBinaryColumnarSerDe", "hive.ql.io.RCFileInputFormat", "hive.ql.io.RCFileOutputFormat"),
  ORC("ql.io.orc.OrcSerde", "hive.ql.io.orc.OrcInputFormat", "hive.ql.io.orc.OrcOutputFormat"),
  PARQUET(
      "ql.io.parquet.serde.ParquetHiveSerDe",
      "hive.ql.io.parquet.MapredParquetInputFormat",
      "hive.ql.io.parquet.MapredParquetOutputFormat"),
  AVRO(
      "serde2.avro.AvroSerDe", "hive.ql.io.avro.AvroContainerInputFormat", "hive.ql.io.avro.AvroContainerOutputFormat");

  final String serde;
  final String inputFormat;
  final String outputFormat;

  Storage(String serde, String inputFormat, String outputFormat) {
    this.serde = "org.apache.hadoop.hive." + serde;
    this.inputFormat = "org.apache.hadoop." + inputFormat;
    this.outputFormat = "org.apache.hadoop." + outputFormat;
  }

  static Storage of(JsonNode test) {
    return valueOf(test.path("stored_as").asText("TEXTFILE").toUpperCase(Locale.ROOT));
  }
}
