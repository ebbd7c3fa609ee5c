import com.fasterxml.jackson.databind.JsonNode;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.trino.hive.formats.line.*;
import io.trino.hive.formats.line.simple.SimpleDeserializerFactory;
import io.trino.hive.formats.line.simple.SimpleSerializerFactory;
import io.trino.hive.formats.line.text.TextLineReader;
import io.trino.hive.formats.line.text.TextLineWriter;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.*;
import io.trino.spi.type.*;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Trino's trino-hive-formats. A timed read builds each page and lets it go. */
final class TrinoPeer extends Peer {
  private final List<Column> columns = new ArrayList<>();
  private final List<Page> pages = new ArrayList<>();
  private Page lastPage;

  public static void main(String[] args) throws Exception {
    new TrinoPeer(args[0]).measure();
  }

  TrinoPeer(String text) throws Exception {
    super(text);
    job.get("columns").forEach(c -> columns.add(new Column(c.get("name").asText(), type(c), columns.size())));
  }

  private static Type type(JsonNode field) {
    List<RowType.Field> members = new ArrayList<>();
    field.get("members").forEach(member -> members.add(RowType.field(member.get("name").asText(), type(member))));
    return switch (field.get("kind").asText()) {
      case "boolean" -> BooleanType.BOOLEAN;
      case "smallint" -> SmallintType.SMALLINT;
      case "int" -> IntegerType.INTEGER;
      case "bigint" -> BigintType.BIGINT;
      case "double" -> DoubleType.DOUBLE;
      case "decimal(15,2)" -> DecimalType.createDecimalType(15, 2);
      case "string" -> VarcharType.VARCHAR;
      case "date" -> DateType.DATE;
      case "timestamp" -> TimestampType.TIMESTAMP_MICROS;
      case "struct" -> RowType.from(members);
      case "array" -> new ArrayType(members.getFirst().getType());
      case "map" -> {
        List<Type> entry = members.getFirst().getType().getTypeParameters();
        yield new MapType(entry.get(0), entry.get(1), new TypeOperators());
      }
      default -> throw new IllegalArgumentException(field.toString());
    };
  }

  private void scan(Consumer<Page> use) throws Exception {
    LineDeserializer deserializer = new SimpleDeserializerFactory().create(columns, properties);
    PageBuilder page = new PageBuilder(deserializer.getTypes());
    LineBuffer line = new LineBuffer(BUFFER_BYTES, 1 << 28);
    try (LineReader lines = TextLineReader.createUncompressedReader(open(), BUFFER_BYTES)) {
      while (lines.readLine(line)) {
        deserializer.deserialize(line, page);
        if (page.isFull()) {
          use.accept(page.build());
          page.reset();
        }
      }
    }
    use.accept(page.build());
  }

  @Override
  void read() throws Exception {
    scan(page -> lastPage = page);
  }

  @Override
  void load(long[] checksums) throws Exception {
    scan(pages::add);
    for (Page page : pages) {
      Arrays.setAll(checksums, column -> foldAll(
          checksums[column], page.getPositionCount(), row -> hash(columns.get(column).type(), page.getBlock(column), row)));
    }
  }

  @Override
  void write(OutputStream out) throws Exception {
    LineSerializer serializer = new SimpleSerializerFactory().create(columns, properties);
    DynamicSliceOutput line = new DynamicSliceOutput(BUFFER_BYTES);
    try (LineWriter lines = new TextLineWriter(out, Optional.empty())) {
      for (Page page : pages) {
        for (int row = 0; row < page.getPositionCount(); row++) {
          line.reset();
          serializer.write(page, row, line);
          lines.write(line.slice());
        }
      }
    }
  }

  private static long hash(Type type, Block block, int row) {
    if (block.isNull(row)) {
      return NULL;
    }
    return switch (type) {
      case BooleanType _ -> type.getBoolean(block, row) ? 1 : 0;
      case DoubleType _ -> Double.doubleToRawLongBits(type.getDouble(block, row));
      case VarcharType _ -> {
        Slice text = type.getSlice(block, row);
        yield ofText(text.byteArray(), text.byteArrayOffset(), text.length());
      }
      case ArrayType array -> {
        Block items = array.getObject(block, row);
        yield foldAll(EMPTY, items.getPositionCount(), i -> hash(array.getElementType(), items, i));
      }
      case MapType map -> {
        SqlMap entries = map.getObject(block, row);
        yield foldAll(EMPTY, entries.getSize(), i -> ofEntry(
            hash(map.getKeyType(), entries.getRawKeyBlock(), entries.getRawOffset() + i),
            hash(map.getValueType(), entries.getRawValueBlock(), entries.getRawOffset() + i)));
      }
      case RowType struct -> {
        SqlRow fields = struct.getObject(block, row);
        yield foldAll(EMPTY, fields.getFieldCount(),
            i -> hash(struct.getFields().get(i).getType(), fields.getRawFieldBlock(i), fields.getRawIndex()));
      }
      default -> type.getLong(block, row);
    };
  }
}
