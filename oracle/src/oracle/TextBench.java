package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.hadoop.hive.serde2.lazy.LazySerDeParameters;
import org.apache.hadoop.hive.serde2.lazy.fast.LazySimpleDeserializeRead;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;

/** Times delimited text on one thread, with the bytes in memory and line splitting included. */
final class TextBench {
  /** Rows to write are kept as Java objects, so only this much of the file is loaded. */
  private static final int WRITE_INPUT_LIMIT = 32 << 20;

  static void read(Table table, byte[] data, Consumer<JsonNode> out) throws Exception {
    Text line = new Text();
    measure("LazySimpleSerDe.deserialize", data.length, "non_null_leaves", out, () -> {
      long leaves = 0;
      for (LineReader lines = lines(table, data); lines.readLine(line) > 0; ) {
        leaves += Leaves.touch(table.serde.deserialize(line), table.rowType);
      }
      return leaves;
    });

    LazySerDeParameters parameters = new LazySerDeParameters(table.conf, table.properties, "oracle");
    TypeInfo[] types = parameters.getColumnTypes().toArray(new TypeInfo[0]);
    boolean flat = Arrays.stream(types).allMatch(type -> type.getCategory() == ObjectInspector.Category.PRIMITIVE);
    if (!flat || parameters.isLastColumnTakesRest() || table.properties.containsKey("serialization.encoding")) {
      out.accept(engine("LazySimpleDeserializeRead").put("skipped", "unsupported table"));
      return;
    }
    LazySimpleDeserializeRead reader = new LazySimpleDeserializeRead(types, false, parameters);
    measure("LazySimpleDeserializeRead", data.length, "non_null_leaves", out, () -> {
      long leaves = 0;
      for (LineReader lines = lines(table, data); lines.readLine(line) > 0; ) {
        reader.set(line.getBytes(), 0, line.getLength());
        for (int column = 0; column < types.length; column++) {
          leaves += reader.readNextField() ? 1 : 0;
        }
      }
      return leaves;
    });
  }

  static void write(Table table, byte[] data, Consumer<JsonNode> out) throws Exception {
    ObjectInspectorCopyOption writables = ObjectInspectorCopyOption.WRITABLE;
    ObjectInspector type = ObjectInspectorUtils.getStandardObjectInspector(table.rowType, writables);
    List<Object> rows = new ArrayList<>();
    LineReader lines = lines(table, data);
    Text line = new Text();
    for (long loaded = 0; loaded < WRITE_INPUT_LIMIT && lines.readLine(line) > 0; loaded += line.getLength() + 1) {
      rows.add(ObjectInspectorUtils.copyToStandardObject(table.serde.deserialize(line), table.rowType, writables));
    }
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    Callable<Long> pass = () -> {
      sink.reset();
      for (Object row : rows) {
        Text text = (Text) table.serde.serialize(row, type);
        sink.write(text.getBytes(), 0, text.getLength());
        sink.write('\n');
      }
      return (long) rows.size();
    };
    pass.call();
    measure("LazySimpleSerDe.serialize", sink.size(), "rows", out, pass);
  }

  private static LineReader lines(Table table, byte[] data) {
    String delimiter = table.conf.get("textinputformat.record.delimiter");
    return new LineReader(
        new ByteArrayInputStream(data), delimiter == null ? null : delimiter.getBytes(StandardCharsets.UTF_8));
  }

  private static void measure(String engine, long bytes, String counted, Consumer<JsonNode> out, Callable<Long> pass)
      throws Exception {
    Timing timing = Timing.of(pass);
    out.accept(timing.describe(engine(engine), bytes).put(counted, timing.count()));
  }

  private static ObjectNode engine(String name) {
    return ToJson.NODES.objectNode().put("engine", name);
  }
}
