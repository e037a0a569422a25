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

  /** A file of each size. */
  @State(Scope.Thread)
  public static class Sizes extends Sample {
    @Param({"4", "256", "2048", "32768"})
    public int kib;

    @Setup
    public void create() throws IOException {
      create(kib);
    }
  }

  /** A file of 256 MiB, for each size of window. */
  @State(Scope.Thread)
  public static class Windows extends Sample {
    @Param({"1", "4", "32"})
    public int windowMib;

    @Setup
    public void create() throws IOException {
      create(256 << 10);
    }
  }

  /** A file of random bytes. */
  @State(Scope.Thread)
  public abstract static class Sample {
    @SuppressWarnings("NullAway.Init")
    Path file;

    long size;

    void create(int kib) throws IOException {
      file = Files.createTempFile("stet-benchmark", ".bin");
      size = (long) kib << 10;
      byte[] block = new byte[Math.min(kib, 2048) << 10];
      new Random(1).nextBytes(block);
      try (OutputStream out = Files.newOutputStream(file)) {
        for (long written = 0; written < size; written += block.length) {
          out.write(block);
        }
      }
    }

    @TearDown
    public void delete() throws IOException {
      Files.delete(file);
    }
  }

  @Benchmark
  public Digest oneThreadBySize(Sizes sample) throws IOException {
    return digest(sample, new Reading(ReadPath.valueOf(path), 32, 0));
  }

  @Benchmark
  public Digest allCoresByWindow(Windows sample) throws IOException {
    int threads = 2 * Runtime.getRuntime().availableProcessors();
    return digest(sample, new Reading(ReadPath.valueOf(path), sample.windowMib, threads));
  }

  private Digest digest(Sample sample, Reading reading) throws IOException {
    try (FileChannel channel = FileChannel.open(sample.file)) {
      return reading.digest(channel, sample.size, () -> kernel, _ -> {});
    }
  }
}
