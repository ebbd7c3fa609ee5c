package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;

/** Times one file of any table on one thread, row by row, from opening it to closing it. */
final class FileBench {
  static JsonNode read(Table table, JsonNode test) throws Exception {
    Path file = TableFiles.path(test);
    long[] rows = {0};
    Timing timing = Timing.of(() -> {
      long[] leaves = {0};
      rows[0] = 0;
      TableFiles.scan(table, test, file, row -> {
        rows[0]++;
        leaves[0] += Leaves.touch(row, table.rowType);
      });
      return leaves[0];
    });
    return timing.describe(ToJson.NODES.objectNode(), Files.size(file))
        .put("rows", rows[0])
        .put("non_null_leaves", timing.count());
  }

  /** The rows of the case's "source" table are loaded as Writables before the clock starts. */
  static JsonNode write(Table table, JsonNode test) throws Exception {
    JsonNode from = test.required("source");
    Table source = new Table(from);
    ObjectInspectorCopyOption writables = ObjectInspectorCopyOption.WRITABLE;
    ObjectInspector type = ObjectInspectorUtils.getStandardObjectInspector(source.rowType, writables);
    List<Object> rows = new ArrayList<>();
    TableFiles.scan(source, from, TableFiles.path(from),
        row -> rows.add(ObjectInspectorUtils.copyToStandardObject(row, source.rowType, writables)));

    Path file = TableFiles.path(test);
    Timing timing = Timing.of(() -> {
      TableFiles.writeRows(table, test, file, rows, type);
      return (long) rows.size();
    });
    return timing.describe(ToJson.NODES.objectNode(), Files.size(file)).put("rows", timing.count());
  }
}
