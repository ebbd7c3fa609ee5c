package oracle;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;

/**
 * Dates and timestamps to and from canonical text. Hive 2 holds them in java.sql classes and later
 * versions in their own, which are reached by reflection so that one source builds against all.
 * Those are converted by number, so that an answer does not depend on the printer under test.
 */
final class Temporal {
  private static final DateTimeFormatter CANONICAL = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS");

  static String printDate(Object date) throws Exception {
    return date instanceof java.sql.Date
        ? date.toString()
        : LocalDate.ofEpochDay((Integer) call(date, "toEpochDay")).toString();
  }

  static String printTimestamp(Object timestamp) throws Exception {
    if (timestamp instanceof java.sql.Timestamp sql) {
      String text = sql.toString();
      return text.substring(0, text.indexOf('.')) + String.format(".%09d", sql.getNanos());
    }
    return printUtc(timestamp, "toEpochSecond");
  }

  static String printInstant(Object instant) throws Exception {
    return printUtc(instant, "getEpochSecond");
  }

  static Object parseDate(String text, PrimitiveObjectInspector type) throws Exception {
    Class<?> date = type.getJavaPrimitiveClass();
    return date == java.sql.Date.class
        ? java.sql.Date.valueOf(text)
        : date.getMethod("ofEpochDay", int.class).invoke(null, Math.toIntExact(LocalDate.parse(text).toEpochDay()));
  }

  static Object parseTimestamp(String text, PrimitiveObjectInspector type) throws Exception {
    Class<?> timestamp = type.getJavaPrimitiveClass();
    if (timestamp == java.sql.Timestamp.class) {
      return java.sql.Timestamp.valueOf(text);
    }
    LocalDateTime clock = parseClock(text);
    return timestamp
        .getMethod("ofEpochSecond", long.class, int.class)
        .invoke(null, clock.toEpochSecond(ZoneOffset.UTC), clock.getNano());
  }

  static Object parseInstant(String text, PrimitiveObjectInspector type) throws Exception {
    ZoneId zone = (ZoneId) call(type.getTypeInfo(), "timeZone");
    ZonedDateTime local = parseClock(text).atZone(ZoneOffset.UTC).withZoneSameInstant(zone);
    return type.getJavaPrimitiveClass().getConstructor(ZonedDateTime.class).newInstance(local);
  }

  private static LocalDateTime parseClock(String text) {
    return LocalDateTime.parse(text.replace(' ', 'T'));
  }

  private static String printUtc(Object value, String secondsMethod) throws Exception {
    long seconds = (Long) call(value, secondsMethod);
    return LocalDateTime.ofEpochSecond(seconds, (Integer) call(value, "getNanos"), ZoneOffset.UTC).format(CANONICAL);
  }

  private static Object call(Object target, String method) throws Exception {
    return target.getClass().getMethod(method).invoke(target);
  }
}
