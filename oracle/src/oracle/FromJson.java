package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StandardUnionObjectInspector.StandardUnion;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;

/** Canonical JSON to the plain Java objects that Hive's standard inspectors take. */
final class FromJson {
  static List<Object> list(JsonNode items, ObjectInspector type) throws Exception {
    List<Object> values = new ArrayList<>();
    for (JsonNode item : items) {
      values.add(value(item, type));
    }
    return values;
  }

  private static Object value(JsonNode json, ObjectInspector type) throws Exception {
    if (json.isNull()) {
      return null;
    }
    if (type instanceof PrimitiveObjectInspector primitive) {
      return primitive(json.asText(), primitive);
    }
    if (type instanceof UnionObjectInspector union) {
      int tag = json.get("tag").asInt();
      return new StandardUnion((byte) tag, value(json.get("value"), union.getObjectInspectors().get(tag)));
    }
    if (type instanceof MapObjectInspector map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (JsonNode entry : json) {
        entries.put(
            value(entry.get(0), map.getMapKeyObjectInspector()), value(entry.get(1), map.getMapValueObjectInspector()));
      }
      return entries;
    }
    if (type instanceof ListObjectInspector list) {
      return list(json, list.getListElementObjectInspector());
    }
    List<Object> fields = new ArrayList<>();
    for (StructField field : ((StructObjectInspector) type).getAllStructFieldRefs()) {
      fields.add(value(json.get(fields.size()), field.getFieldObjectInspector()));
    }
    return fields;
  }

  private static Object primitive(String text, PrimitiveObjectInspector type) throws Exception {
    return switch (type.getPrimitiveCategory().name()) {
      case "BOOLEAN" -> Boolean.valueOf(text);
      case "BYTE" -> Byte.valueOf(text);
      case "SHORT" -> Short.valueOf(text);
      case "INT" -> Integer.valueOf(text);
      case "LONG" -> Long.valueOf(text);
      case "FLOAT" -> Float.valueOf(text);
      case "DOUBLE" -> Double.valueOf(text);
      case "DECIMAL" -> HiveDecimal.create(text);
      case "STRING" -> text;
      case "CHAR" -> new HiveChar(text, ((BaseCharTypeInfo) type.getTypeInfo()).getLength());
      case "VARCHAR" -> new HiveVarchar(text, ((BaseCharTypeInfo) type.getTypeInfo()).getLength());
      case "BINARY" -> HexFormat.of().parseHex(text);
      case "DATE" -> Temporal.parseDate(text, type);
      case "TIMESTAMP" -> Temporal.parseTimestamp(text, type);
      case "TIMESTAMPLOCALTZ" -> Temporal.parseInstant(text, type);
      case "INTERVAL_YEAR_MONTH" -> HiveIntervalYearMonth.valueOf(text);
      case "INTERVAL_DAY_TIME" -> HiveIntervalDayTime.valueOf(text);
      default -> throw new IllegalArgumentException("bad case: " + type.getTypeName() + " has no value " + text);
    };
  }
}
