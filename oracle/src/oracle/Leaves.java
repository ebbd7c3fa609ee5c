package oracle;

import java.util.Map;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;

/** The work that a benchmark does with each row. */
final class Leaves {
  /** Makes Hive parse every leaf into its Writable, as a query would, and counts the non-null ones. */
  static long touch(Object value, ObjectInspector type) {
    if (value == null) {
      return 0;
    }
    long leaves = 0;
    switch (type.getCategory()) {
      case PRIMITIVE -> leaves = ((PrimitiveObjectInspector) type).getPrimitiveWritableObject(value) == null ? 0 : 1;
      case LIST -> {
        ListObjectInspector list = (ListObjectInspector) type;
        for (int i = 0, length = list.getListLength(value); i < length; i++) {
          leaves += touch(list.getListElement(value, i), list.getListElementObjectInspector());
        }
      }
      case MAP -> {
        MapObjectInspector map = (MapObjectInspector) type;
        for (Map.Entry<?, ?> entry : map.getMap(value).entrySet()) {
          leaves += touch(entry.getKey(), map.getMapKeyObjectInspector());
          leaves += touch(entry.getValue(), map.getMapValueObjectInspector());
        }
      }
      case STRUCT -> {
        StructObjectInspector struct = (StructObjectInspector) type;
        for (StructField field : struct.getAllStructFieldRefs()) {
          leaves += touch(struct.getStructFieldData(value, field), field.getFieldObjectInspector());
        }
      }
      case UNION -> {
        UnionObjectInspector union = (UnionObjectInspector) type;
        leaves = touch(union.getField(value), union.getObjectInspectors().get(union.getTag(value)));
      }
    }
    return leaves;
  }
}
