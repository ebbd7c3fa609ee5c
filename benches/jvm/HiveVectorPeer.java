import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.common.type.DataTypePhysicalVariation;
import org.apache.hadoop.hive.ql.exec.vector.*;
import org.apache.hadoop.hive.serde2.ByteStream;
import org.apache.hadoop.hive.serde2.lazy.LazySerDeParameters;
import org.apache.hadoop.hive.serde2.lazy.fast.LazySimpleDeserializeRead;
import org.apache.hadoop.hive.serde2.lazy.fast.LazySimpleSerializeWrite;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;

/** Hive's vectorised text path. A timed read fills one batch of 1,024 rows over and over. */
final class HiveVectorPeer extends Peer {
  private final LazySerDeParameters parameters;
  private final TypeInfo[] types;
  private final DataTypePhysicalVariation[] layouts;
  private final List<VectorizedRowBatch> batches = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    new HiveVectorPeer(args[0]).measure();
  }

  HiveVectorPeer(String job) throws Exception {
    super(job);
    Properties table = new Properties();
    table.putAll(properties);
    parameters = new LazySerDeParameters(new Configuration(false), table, "peer");
    types = parameters.getColumnTypes().toArray(new TypeInfo[0]);
    layouts = Arrays.stream(types)
        .map(t -> t instanceof DecimalTypeInfo ? DataTypePhysicalVariation.DECIMAL_64 : DataTypePhysicalVariation.NONE)
        .toArray(DataTypePhysicalVariation[]::new);
  }

  private VectorizedRowBatch newBatch() {
    VectorizedRowBatch batch = new VectorizedRowBatch(types.length);
    Arrays.setAll(batch.cols, column -> VectorizedBatchUtil.createColumnVector(types[column], layouts[column]));
    return batch;
  }

  /** Hands each filled batch to {@code next}, which returns the one to fill after it. */
  private void scan(UnaryOperator<VectorizedRowBatch> next) throws Exception {
    var reader = new VectorDeserializeRow<>(new LazySimpleDeserializeRead(types, layouts, true, parameters));
    reader.init();
    try (InputStream file = open()) {
      LineReader lines = new LineReader(file, BUFFER_BYTES);
      Text line = new Text();
      VectorizedRowBatch batch = newBatch();
      for (boolean full = true; full; batch = next.apply(batch)) {
        batch.reset();
        while (batch.size < batch.getMaxSize() && lines.readLine(line) > 0) {
          reader.setBytes(line.getBytes(), 0, line.getLength());
          reader.deserialize(batch, batch.size++);
        }
        full = batch.size == batch.getMaxSize();
      }
    }
  }

  @Override
  void read() throws Exception {
    scan(batch -> batch);
  }

  @Override
  void load(long[] checksums) throws Exception {
    scan(batch -> {
      Arrays.setAll(checksums, column -> foldAll(checksums[column], batch.size, row -> hash(batch.cols[column], row)));
      batches.add(batch);
      return newBatch();
    });
  }

  @Override
  void write(OutputStream out) throws Exception {
    var writer = new VectorSerializeRow<>(new LazySimpleSerializeWrite(types.length, parameters));
    writer.init(types);
    ByteStream.Output line = new ByteStream.Output();
    for (VectorizedRowBatch batch : batches) {
      for (int row = 0; row < batch.size; row++) {
        writer.setOutput(line);
        writer.serializeWrite(batch, row);
        out.write(line.getData(), 0, line.getLength());
        out.write('\n');
      }
    }
  }

  private static long hash(ColumnVector column, int row) {
    if (column.isNull[row]) {
      return NULL;
    } else if (column instanceof LongColumnVector longs) {
      return longs.vector[row];
    } else if (column instanceof DoubleColumnVector doubles) {
      return Double.doubleToRawLongBits(doubles.vector[row]);
    } else if (column instanceof BytesColumnVector texts) {
      return ofText(texts.vector[row], texts.start[row], texts.length[row]);
    } else if (column instanceof TimestampColumnVector times) {
      return Math.floorDiv(times.time[row], 1000) * 1_000_000 + times.nanos[row] / 1000;
    } else if (column instanceof StructColumnVector struct) {
      return foldAll(EMPTY, struct.fields.length, field -> hash(struct.fields[field], row));
    }
    MultiValuedColumnVector collections = (MultiValuedColumnVector) column;
    int first = (int) collections.offsets[row];
    return foldAll(EMPTY, (int) collections.lengths[row], i -> column instanceof MapColumnVector map
        ? ofEntry(hash(map.keys, first + i), hash(map.values, first + i))
        : hash(((ListColumnVector) column).child, first + i));
  }
}
