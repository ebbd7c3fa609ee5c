package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** One file through a table's input or output format and its SerDe. */
final class TableFiles {
  /** The other codecs register themselves. */
  private static final String LZO_CODECS = "com.hadoop.compression.lzo.LzoCodec,com.hadoop.compression.lzo.LzopCodec";

  interface RowVisitor {
    /** The row's objects are reused for the next one. */
    void visit(Object row) throws Exception;
  }

  static JsonNode read(Table table, JsonNode test) throws Exception {
    return readRows(table, test, path(test));
  }

  static JsonNode write(Table table, JsonNode test) throws Exception {
    ObjectInspector type = table.javaRowType();
    writeRows(table, test, path(test), FromJson.list(test.required("rows"), type), type);
    return ToJson.NODES.numberNode(Files.size(path(test)));
  }

  static Path path(JsonNode test) {
    return Path.of(test.required("path").asText()).toAbsolutePath();
  }

  static JsonNode readRows(Table table, JsonNode test, Path file) throws Exception {
    ArrayNode rows = ToJson.NODES.arrayNode();
    scan(table, test, file, row -> {
      try {
        rows.add(ToJson.row(row, table.rowType));
      } catch (RuntimeException e) {
        if (!test.path("row_errors").asBoolean()) {
          throw e;
        }
        rows.addObject().put("error", e.toString());
      }
    });
    return rows;
  }

  @SuppressWarnings("unchecked")
  static void scan(Table table, JsonNode test, Path file, RowVisitor visitor) throws Exception {
    table.conf.set("io.compression.codecs", LZO_CODECS);
    // A query's plan hands the table's schema to the ORC and Avro readers.
    table.conf.set("schema.evolution.columns", table.properties.getProperty("columns"));
    table.conf.set("schema.evolution.columns.types", table.properties.getProperty("columns.types"));
    if (table.properties.containsKey("avro.schema.literal")) {
      table.conf.set("avro.schema.literal", table.properties.getProperty("avro.schema.literal"));
    }
    var format = (InputFormat<Object, Writable>)
        table.instantiate(test.path("input_format").asText(Storage.of(test).inputFormat));
    JsonNode range = test.path("split");
    FileSplit split =
        new FileSplit(hadoopPath(file), range.path(0).asLong(0), range.path(1).asLong(Files.size(file)), new String[0]);
    try (RecordReader<Object, Writable> records = format.getRecordReader(split, table.conf, Reporter.NULL)) {
      Object key = records.createKey();
      Writable record = records.createValue();
      while (records.next(key, record)) {
        visitor.visit(table.serde.deserialize(record));
      }
    }
  }

  static void writeRows(Table table, JsonNode test, Path file, List<Object> rows, ObjectInspector type)
      throws Exception {
    boolean compressed = test.hasNonNull("codec");
    if (compressed) {
      table.conf.setBoolean("mapreduce.output.fileoutputformat.compress", true);
      table.conf.set("mapreduce.output.fileoutputformat.compress.codec", test.get("codec").asText());
      table.conf.set("mapreduce.output.fileoutputformat.compress.type", test.path("compression_type").asText("RECORD"));
    }
    var format = (HiveOutputFormat<?, ?>)
        table.instantiate(test.path("output_format").asText(Storage.of(test).outputFormat));
    Files.deleteIfExists(file); // ORC and Parquet refuse to overwrite.
    RecordWriter writer = format.getHiveRecordWriter(
        table.conf, hadoopPath(file), table.serde.getSerializedClass(), compressed, table.properties, Reporter.NULL);
    try {
      for (Object row : rows) {
        writer.write(table.serde.serialize(row, type));
      }
    } finally {
      writer.close(false);
    }
  }

  private static org.apache.hadoop.fs.Path hadoopPath(Path file) {
    return new org.apache.hadoop.fs.Path(file.toUri());
  }
}
