import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.zip.CRC32;

/** Times a JVM peer on one job, given as JSON, and prints the result as JSON. */
abstract class Peer {
  static final int BUFFER_BYTES = 1 << 16;

  // The hashes are those of src/checksum.rs.
  static final long NULL = 0x6e756c6c6e756c6cL;
  static final long EMPTY = 1;

  final JsonNode job;
  final Map<String, String> properties = new HashMap<>();

  private interface Work {
    void run() throws Exception;
  }

  Peer(String job) throws IOException {
    this.job = new ObjectMapper().readTree(job);
    this.job.get("properties").fields().forEachRemaining(e -> properties.put(e.getKey(), e.getValue().asText()));
  }

  /** Decodes every value of the file. */
  abstract void read() throws Exception;

  /** Decodes the file, folds each column into its checksum, and keeps the rows for {@link #write}. */
  abstract void load(long[] checksums) throws Exception;

  abstract void write(OutputStream out) throws Exception;

  final InputStream open() throws IOException {
    return new FileInputStream(job.get("path").asText());
  }

  final boolean wants(String work) {
    return job.get("works").toString().contains(work);
  }

  final void measure() throws Exception {
    ObjectNode result = new ObjectMapper().createObjectNode();
    ObjectNode read = result.putObject("read");
    if (wants("read")) {
      read();
      read.put("seconds", bestSeconds(this::read));
    }
    long[] checksums = new long[job.get("columns").size()];
    Arrays.fill(checksums, EMPTY);
    load(checksums);
    ArrayNode unsigned = read.putArray("checksums");
    Arrays.stream(checksums).forEach(sum -> unsigned.add(new BigInteger(Long.toUnsignedString(sum))));
    if (wants("write")) {
      try (OutputStream file = new BufferedOutputStream(new FileOutputStream(job.get("output").asText()))) {
        write(file);
      }
      Work discard = () -> write(new BufferedOutputStream(OutputStream.nullOutputStream(), BUFFER_BYTES));
      result.putObject("write").put("seconds", bestSeconds(discard));
    }
    System.out.println(result);
  }

  private double bestSeconds(Work work) throws Exception {
    double best = Double.MAX_VALUE;
    double spent = 0;
    for (int pass = 0; pass < job.get("passes").asInt() && spent < job.get("seconds").asDouble(); pass++) {
      long start = System.nanoTime();
      work.run();
      double seconds = (System.nanoTime() - start) / 1e9;
      best = Math.min(best, seconds);
      spent += seconds;
    }
    return best;
  }

  static long fold(long hash, long member) {
    return (Long.rotateLeft(hash, 23) ^ member) * 0x9e3779b97f4a7c15L;
  }

  static long foldAll(long hash, int count, IntToLongFunction member) {
    for (int i = 0; i < count; i++) {
      hash = fold(hash, member.applyAsLong(i));
    }
    return hash;
  }

  static long ofEntry(long key, long value) {
    return fold(fold(EMPTY, key), value);
  }

  static long ofText(byte[] bytes, int start, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, start, length);
    return crc.getValue();
  }
}
