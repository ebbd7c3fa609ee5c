package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** A case's table, opened. Each property goes both to the table and to the job, so SET options work too. */
final class Table {
  /** Classes that Hive 4 moved, by today's name. */
  private static final Map<String, String> FORMER_NAMES = Map.of(
      "org.apache.hadoop.hive.serde2.MultiDelimitSerDe", "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe");

  final Properties properties = new Properties();
  final JobConf conf = new JobConf(false);
  final AbstractSerDe serde;
  final ObjectInspector rowType;

  /** Keeps Hadoop from writing .crc files and from starting a chmod process for each file. */
  public static final class PlainFiles extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission mode) {}
  }

  Table(JsonNode test) throws Exception {
    conf.setClass("fs.file.impl", PlainFiles.class, FileSystem.class);
    List<String> names = new ArrayList<>();
    List<String> types = new ArrayList<>();
    for (JsonNode column : test.path("columns")) {
      names.add(column.get(0).asText());
      types.add(column.get(1).asText());
    }
    set("columns", String.join(",", names));
    set("columns.types", String.join(":", types));
    properties.setProperty("columns.comments", "\0".repeat(Math.max(0, names.size() - 1)));
    properties.setProperty("name", "default.oracle");
    test.path("properties").fields().forEachRemaining(entry -> set(entry.getKey(), entry.getValue().asText()));

    serde = (AbstractSerDe) instantiate(test.path("serde").asText(Storage.of(test).serde));
    serde.initialize(conf, properties, null);
    rowType = serde.getObjectInspector();
  }

  private void set(String key, String value) {
    properties.setProperty(key, value);
    conf.set(key, value);
  }

  /** The type of rows made of plain Java objects, which is what {@link FromJson} builds. */
  ObjectInspector javaRowType() {
    return TypeInfoUtils.getStandardJavaObjectInspectorFromTypeInfo(
        TypeInfoUtils.getTypeInfoFromObjectInspector(rowType));
  }

  Object instantiate(String className) throws ClassNotFoundException {
    Class<?> found;
    try {
      found = Class.forName(className);
    } catch (ClassNotFoundException e) {
      found = Class.forName(FORMER_NAMES.getOrDefault(className, className));
    }
    return ReflectionUtils.newInstance(found, conf);
  }
}
