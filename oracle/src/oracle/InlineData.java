package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.serde2.columnar.BytesRefArrayWritable;
import org.apache.hadoop.hive.serde2.columnar.BytesRefWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Cases that hold their own bytes, one code point a byte: a text file, or a list of bare records. */
final class InlineData {
  private static final Path SCRATCH = scratchFile();

  static JsonNode read(Table table, JsonNode test) throws Exception {
    JsonNode input = test.required("input");
    if (input.isTextual()) {
      Files.write(SCRATCH, bytes(input));
      return TableFiles.readRows(table, test, SCRATCH);
    }
    ArrayNode rows = ToJson.NODES.arrayNode();
    for (JsonNode record : input) {
      rows.add(ToJson.row(table.serde.deserialize(toRecord(record, table)), table.rowType));
    }
    return rows;
  }

  static JsonNode write(Table table, JsonNode test) throws Exception {
    ObjectInspector type = table.javaRowType();
    List<Object> rows = FromJson.list(test.required("rows"), type);
    if (table.serde.getSerializedClass() == Text.class && !test.path("records").asBoolean()) {
      TableFiles.writeRows(table, test, SCRATCH, rows, type);
      return ToJson.NODES.textNode(Files.readString(SCRATCH, StandardCharsets.ISO_8859_1));
    }
    ArrayNode records = ToJson.NODES.arrayNode();
    for (Object row : rows) {
      records.add(fromRecord(table.serde.serialize(row, type)));
    }
    return records;
  }

  private static Writable toRecord(JsonNode record, Table table) {
    if (record.isTextual()) {
      return table.serde.getSerializedClass() == Text.class ? new Text(bytes(record)) : new BytesWritable(bytes(record));
    }
    BytesRefArrayWritable cells = new BytesRefArrayWritable(record.size());
    for (int column = 0; column < record.size(); column++) {
      cells.set(column, new BytesRefWritable(bytes(record.get(column))));
    }
    return cells;
  }

  private static JsonNode fromRecord(Writable record) throws IOException {
    if (record instanceof BinaryComparable whole) {
      return text(whole.getBytes(), 0, whole.getLength());
    }
    BytesRefArrayWritable cells = (BytesRefArrayWritable) record;
    ArrayNode texts = ToJson.NODES.arrayNode();
    for (int column = 0; column < cells.size(); column++) {
      BytesRefWritable cell = cells.get(column);
      texts.add(text(cell.getData(), cell.getStart(), cell.getLength()));
    }
    return texts;
  }

  private static JsonNode text(byte[] bytes, int start, int length) {
    return ToJson.NODES.textNode(new String(bytes, start, length, StandardCharsets.ISO_8859_1));
  }

  private static byte[] bytes(JsonNode text) {
    if (text.asText().chars().anyMatch(unit -> unit > 0xFF)) {
      throw new IllegalArgumentException("bad case: input has a code point above U+00FF");
    }
    return text.asText().getBytes(StandardCharsets.ISO_8859_1);
  }

  private static Path scratchFile() {
    try {
      Path file = Files.createTempDirectory("hive-oracle").resolve("data");
      file.getParent().toFile().deleteOnExit();
      file.toFile().deleteOnExit();
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
