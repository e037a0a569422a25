package dev.stet.benchmark;

import dev.stet.dependency.Dependencies;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** The time to read a whole manifest, to find one entry in it, and to record a run. */
public class ManifestBenchmark extends Profiled {
  private static final int APPENDED = 256;
  private static final int SHARING_A_SYNC = 16;

  @Param("100000")
  public int entries;

  private final List<Entry> changes =
      IntStream.range(0, APPENDED).mapToObj(ManifestBenchmark::entry).toList();
  private Path state = Path.of("");
  private List<Path> files = List.of();
  private Path journal = Path.of("");
  private byte[] emptyJournal = new byte[0];

  @Setup
  public void create() throws IOException {
    state = Files.createTempDirectory(profile.folder("manifests"), "state");
    try (Manifest manifest = Manifest.write(state)) {
      for (int n = 0; n < entries; n++) {
        manifest.put(entry(n));
      }
      manifest.finish();
      manifest.compactIfDue();
    }
    files = Profile.filesIn(state);
    journal = state.resolve("manifest.journal");
    emptyJournal = Files.readAllBytes(journal);
  }

  @Setup(Level.Invocation)
  public void forget() throws IOException {
    if (Files.size(journal) != emptyJournal.length) {
      Files.write(journal, emptyJournal);
    }
    profile.forgetContent(files);
  }

  @Benchmark
  public void load(Blackhole sink) throws IOException {
    try (Manifest manifest = Manifest.read(state)) {
      manifest.forEach(sink::consume);
    }
  }

  @Benchmark
  public void find(Blackhole sink) throws IOException {
    try (Manifest manifest = Manifest.read(state)) {
      sink.consume(manifest.find(entry(entries / 2).key()));
    }
  }

  @Benchmark
  public void append() throws IOException {
    try (Manifest manifest = Manifest.write(state)) {
      for (int n = 1; n <= APPENDED; n++) {
        manifest.put(changes.get(n - 1));
        if (n % SHARING_A_SYNC == 0) {
          manifest.sync();
        }
      }
      manifest.finish();
    }
  }

  private static Entry entry(int n) {
    String path = "region-" + n / 1000 + "/sheet-" + n + ".gpkg";
    Digest content = digest(n);
    long millis = 1_700_000_000_000L + n * 977L;
    long nanos = millis * 1_000_000 + n;
    Reading reading =
        new Reading(
            content, new Stamp(4096L + n, nanos, nanos, n, 0), millis, true, true, List.of());
    return Entry.done(
        path,
        new Entry.Made(
            1, reading, path, millis, 800, Usage.NONE, "", Result.PROCESSED, Dependencies.NONE),
        List.of(new Output(path, 2048L + n, nanos, digest(~n))));
  }

  private static Digest digest(int seed) {
    return Fingerprinter.ofBytes(ByteBuffer.allocate(Integer.BYTES).putInt(seed).array());
  }
}
