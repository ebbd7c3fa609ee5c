package oracle;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The sorted seconds of a benchmark's timed passes, and what its last pass counted. */
record Timing(List<Double> seconds, long count) {
  private static final int LEAST_PASSES = Integer.getInteger("bench.passes", 3);
  private static final long LEAST_NANOS = Long.getLong("bench.seconds", 5) * 1_000_000_000L;

  /** Warms the JVM up with one round of passes, then times another. */
  static Timing of(Callable<Long> pass) throws Exception {
    round(pass);
    return round(pass);
  }

  private static Timing round(Callable<Long> pass) throws Exception {
    List<Double> seconds = new ArrayList<>();
    long count = 0;
    long begin = System.nanoTime();
    while (seconds.size() < LEAST_PASSES || System.nanoTime() - begin < LEAST_NANOS) {
      long start = System.nanoTime();
      count = pass.call();
      seconds.add((System.nanoTime() - start) / 1e9);
    }
    seconds.sort(null);
    return new Timing(seconds, count);
  }

  ObjectNode describe(ObjectNode into, long bytes) {
    double median = seconds.get(seconds.size() / 2);
    double best = seconds.get(0);
    return into.put("bytes", bytes)
        .put("passes", seconds.size())
        .put("median_seconds", median)
        .put("best_seconds", best)
        .put("median_mb_per_s", Math.round(bytes / median / 1e5) / 10.0)
        .put("best_mb_per_s", Math.round(bytes / best / 1e5) / 10.0);
  }
}
