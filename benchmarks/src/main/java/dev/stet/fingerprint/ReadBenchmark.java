package dev.stet.fingerprint;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The time to open and hash one cached file, which is made in {@code java.io.tmpdir}. */
@BenchmarkMode(Mode.AverageTime)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class ReadBenchmark {
  @Param({"POSITIONAL", "MAPPED"})
  public String path;

  private final Kernel kernel = Objects.requireNonNullElse(Kernels.vector(), Kernels.SCALAR);
  private Path file;

  /** A file of each size. */
  @State(Scope.Thread)
  public static class Sizes {
    @Param({"4", "256", "2048", "32768"})
    public int kib;

    @Setup
    public void fill(ReadBenchmark benchmark) throws IOException {
      benchmark.fill(kib);
    }
  }

  /** A large file, for each size of window. */
  @State(Scope.Thread)
  public static class Windows {
    @Param({"1", "4", "32"})
    public int windowMib;

    @Setup
    public void fill(ReadBenchmark benchmark) throws IOException {
      benchmark.fill(256 << 10);
    }
  }

  @Setup
  public void create() throws IOException {
    file = Files.createTempFile("stet-benchmark", ".bin");
  }

  @TearDown
  public void delete() throws IOException {
    Files.delete(file);
  }

  @Benchmark
  public Digest oneThreadBySize(Sizes sizes) throws IOException {
    return digest(new Reading(ReadPath.valueOf(path), 32, 0));
  }

  @Benchmark
  public Digest allCoresByWindow(Windows windows) throws IOException {
    int threads = 2 * Runtime.getRuntime().availableProcessors();
    return digest(new Reading(ReadPath.valueOf(path), windows.windowMib, threads));
  }

  private Digest digest(Reading reading) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      return reading.digest(channel, channel.size(), () -> kernel, _ -> {});
    }
  }

  private void fill(int kib) throws IOException {
    byte[] block = new byte[Math.min(kib, 2048) << 10];
    new Random(1).nextBytes(block);
    try (OutputStream out = Files.newOutputStream(file)) {
      for (long written = 0; written < (long) kib << 10; written += block.length) {
        out.write(block);
      }
    }
  }
}
