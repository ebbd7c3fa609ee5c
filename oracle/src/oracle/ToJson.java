package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;

/** Hive values to canonical JSON. */
final class ToJson {
  static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  static JsonNode value(Object value, ObjectInspector type) throws Exception {
    if (value == null) {
      return NODES.nullNode();
    }
    if (type instanceof PrimitiveObjectInspector primitive) {
      return primitive(primitive.getPrimitiveJavaObject(value), primitive);
    }
    if (type instanceof UnionObjectInspector union) {
      int tag = union.getTag(value);
      JsonNode member = value(union.getField(value), union.getObjectInspectors().get(tag));
      return NODES.objectNode().put("tag", tag).set("value", member);
    }
    ArrayNode items = NODES.arrayNode();
    if (type instanceof ListObjectInspector list) {
      List<?> elements = list.getList(value);
      if (elements == null) {
        return NODES.nullNode();
      }
      for (Object element : elements) {
        items.add(value(element, list.getListElementObjectInspector()));
      }
    } else if (type instanceof MapObjectInspector map) {
      Map<?, ?> entries = map.getMap(value);
      if (entries == null) {
        return NODES.nullNode();
      }
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        items.addArray()
            .add(value(entry.getKey(), map.getMapKeyObjectInspector()))
            .add(value(entry.getValue(), map.getMapValueObjectInspector()));
      }
    } else {
      StructObjectInspector struct = (StructObjectInspector) type;
      for (StructField field : struct.getAllStructFieldRefs()) {
        items.add(value(struct.getStructFieldData(value, field), field.getFieldObjectInspector()));
      }
    }
    return items;
  }

  /** A SerDe may return no row at all; a query then sees NULL in every column. */
  static JsonNode row(Object row, ObjectInspector type) throws Exception {
    if (row != null) {
      return value(row, type);
    }
    ArrayNode nulls = NODES.arrayNode();
    ((StructObjectInspector) type).getAllStructFieldRefs().forEach(field -> nulls.addNull());
    return nulls;
  }

  private static JsonNode primitive(Object value, PrimitiveObjectInspector type) throws Exception {
    if (value == null) {
      return NODES.nullNode();
    }
    // By name, because Hive 2 has no TIMESTAMPLOCALTZ constant.
    return switch (type.getPrimitiveCategory().name()) {
      case "BOOLEAN" -> NODES.booleanNode((Boolean) value);
      case "BYTE", "SHORT", "INT", "LONG" -> NODES.numberNode(((Number) value).longValue());
      case "DECIMAL" -> NODES.textNode(((HiveDecimal) value).bigDecimalValue().setScale(type.scale()).toPlainString());
      case "CHAR" -> NODES.textNode(((HiveChar) value).getStrippedValue());
      case "BINARY" -> NODES.textNode(HexFormat.of().formatHex((byte[]) value));
      case "DATE" -> NODES.textNode(Temporal.printDate(value));
      case "TIMESTAMP" -> NODES.textNode(Temporal.printTimestamp(value));
      case "TIMESTAMPLOCALTZ" -> NODES.textNode(Temporal.printInstant(value));
      default -> NODES.textNode(value.toString());
    };
  }
}
