import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;

/** Hive's LazySimpleSerDe, a row at a time. A timed read parses every value and keeps none. */
final class HiveRowPeer extends Peer {
  private static final ObjectInspectorCopyOption WRITABLES = ObjectInspectorCopyOption.WRITABLE;

  private final LazySimpleSerDe serde = new LazySimpleSerDe();
  private final StructObjectInspector rowType;
  private final List<Object> rows = new ArrayList<>();
  /** False in a timed read, which only counts the leaves that it has made Hive parse. */
  private boolean hashLeaves;
  private long unused;

  public static void main(String[] args) throws Exception {
    new HiveRowPeer(args[0]).measure();
  }

  HiveRowPeer(String job) throws Exception {
    super(job);
    Properties table = new Properties();
    table.putAll(properties);
    serde.initialize(new Configuration(false), table, null);
    rowType = (StructObjectInspector) serde.getObjectInspector();
  }

  private void scan(Consumer<Object> use) throws Exception {
    try (InputStream file = open()) {
      Text line = new Text();
      for (LineReader lines = new LineReader(file, BUFFER_BYTES); lines.readLine(line) > 0; ) {
        use.accept(serde.deserialize(line));
      }
    }
  }

  @Override
  void read() throws Exception {
    scan(row -> unused += hash(row, rowType));
  }

  @Override
  void load(long[] checksums) throws Exception {
    hashLeaves = true;
    boolean keep = wants("write");
    scan(row -> {
      for (StructField column : rowType.getAllStructFieldRefs()) {
        long hash = hash(rowType.getStructFieldData(row, column), column.getFieldObjectInspector());
        checksums[column.getFieldID()] = fold(checksums[column.getFieldID()], hash);
      }
      if (keep) {
        rows.add(ObjectInspectorUtils.copyToStandardObject(row, rowType, WRITABLES));
      }
    });
  }

  @Override
  void write(OutputStream out) throws Exception {
    ObjectInspector type = ObjectInspectorUtils.getStandardObjectInspector(rowType, WRITABLES);
    for (Object row : rows) {
      Text line = (Text) serde.serialize(row, type);
      out.write(line.getBytes(), 0, line.getLength());
      out.write('\n');
    }
  }

  private long hash(Object value, ObjectInspector type) {
    if (value == null) {
      return NULL;
    }
    long hash = EMPTY;
    switch (type.getCategory()) {
      case LIST -> {
        ListObjectInspector list = (ListObjectInspector) type;
        for (int i = 0, length = list.getListLength(value); i < length; i++) {
          hash = fold(hash, hash(list.getListElement(value, i), list.getListElementObjectInspector()));
        }
      }
      case MAP -> {
        MapObjectInspector map = (MapObjectInspector) type;
        for (Map.Entry<?, ?> entry : map.getMap(value).entrySet()) {
          long key = hash(entry.getKey(), map.getMapKeyObjectInspector());
          hash = fold(hash, ofEntry(key, hash(entry.getValue(), map.getMapValueObjectInspector())));
        }
      }
      case STRUCT -> {
        StructObjectInspector struct = (StructObjectInspector) type;
        for (StructField field : struct.getAllStructFieldRefs()) {
          hash = fold(hash, hash(struct.getStructFieldData(value, field), field.getFieldObjectInspector()));
        }
      }
      default -> hash = hashLeaf(value, (PrimitiveObjectInspector) type);
    }
    return hash;
  }

  private long hashLeaf(Object value, PrimitiveObjectInspector type) {
    Object leaf = type.getPrimitiveWritableObject(value);
    if (!hashLeaves) {
      return leaf == null ? 0 : 1;
    }
    return switch (type.getPrimitiveCategory()) {
      case STRING -> ofText(((Text) leaf).getBytes(), 0, ((Text) leaf).getLength());
      case DOUBLE -> Double.doubleToRawLongBits(PrimitiveObjectInspectorUtils.getDouble(value, type));
      case DECIMAL -> ((HiveDecimalWritable) leaf).serialize64(type.scale());
      case DATE -> ((DateWritableV2) leaf).getDays();
      case TIMESTAMP -> {
        TimestampWritableV2 time = (TimestampWritableV2) leaf;
        yield time.getSeconds() * 1_000_000 + time.getNanos() / 1000;
      }
      default -> PrimitiveObjectInspectorUtils.getLong(value, type);
    };
  }
}
