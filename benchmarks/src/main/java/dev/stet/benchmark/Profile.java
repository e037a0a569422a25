package dev.stet.benchmark;

import dev.stet.inspect.tune.PageCache;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;

/** The kind of storage that a benchmark reads. {@code benchmarks/run} provides the folders. */
public enum Profile {
  /** A local disk, with everything cached. */
  WARM,
  /** A local disk with no content cached. Under --drop-caches no folder is cached either. */
  COLD,
  /** A mount with latency. */
  SHARE;

  /** FUSE keeps a stamp for a second. */
  private static final Duration STAMPS_CACHED = Duration.ofMillis(1100);

  /** A folder that lasts until the suite ends. */
  public Path folder(String name) throws IOException {
    return Files.createDirectories(place(this == SHARE ? "share" : "local").resolve(name));
  }

  /** A folder of day-old files of random bytes, 50 to a subfolder. It is made once. */
  public Path files(int count, int kib) throws IOException {
    String name = count + "x" + kib;
    // Writing to what the share serves is much quicker than writing through it.
    Path folder = place(this == SHARE ? "backing" : "local").resolve(name);
    if (!Files.exists(folder)) {
      byte[] block = new byte[Math.min(kib, 2048) << 10];
      new Random(1).nextBytes(block);
      for (int n = 0; n < count; n++) {
        Path file = Files.createDirectories(folder.resolve("d" + n / 50)).resolve("f" + n);
        try (OutputStream out = Files.newOutputStream(file)) {
          for (long written = 0; written < (long) kib << 10; written += block.length) {
            out.write(block);
          }
        }
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(1))));
      }
    }
    return folder(name);
  }

  public static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** Puts these files out of the page cache, unless the profile is warm. */
  public void forgetContent(List<Path> files) {
    if (this != WARM) {
      if (!PageCache.canDrop()) {
        throw new IllegalStateException("this profile needs Linux");
      }
      files.parallelStream().forEach(file -> PageCache.drop(file, Long.MAX_VALUE));
    }
  }

  /** Drops cached listings and stamps, as far as the profile can. */
  public void forgetStamps() throws IOException, InterruptedException {
    if (this == SHARE) {
      Thread.sleep(STAMPS_CACHED);
    } else if (this == COLD && Boolean.getBoolean("stet.benchmark.dropCaches")) {
      Files.writeString(Path.of("/proc/sys/vm/drop_caches"), "3");
    }
  }

  /** The number of tiny files in a benchmark. A share takes a hundred times as long for each. */
  public int manyFiles() {
    return (this == SHARE ? 500 : 10_000) / (Boolean.getBoolean("stet.benchmark.brief") ? 50 : 1);
  }

  private static Path place(String name) {
    return Path.of(
        Objects.requireNonNull(
            System.getProperty("stet.benchmark." + name), "start this through benchmarks/run"));
  }
}
