package dev.stet.execute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.JobDependencies;
import dev.stet.files.Links;
import dev.stet.files.Names;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import dev.stet.store.bucket.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Looks in new outputs for paths in plain bytes, as a VRT, a playlist or a link has them. Such an
 * output is stale once that folder has moved.
 */
public final class HeldPaths {
  private static final int CHUNK_BYTES = 1 << 18;

  private final JobDependencies dependencies;
  private final Consumer<String> warn;
  private final Set<String> ofJob;
  private final Set<String> ofSrc;
  private final AtomicBoolean warned = new AtomicBoolean();

  public HeldPaths(Settings job, JobDependencies dependencies, Consumer<String> warn)
      throws IOException {
    this.dependencies = dependencies;
    this.warn = warn;
    ofJob = spellings(job.directory());
    Path out = job.localOut().orElse(job.directory());
    if (!JobFolders.real(out).startsWith(JobFolders.real(job.directory()))) {
      ofJob.addAll(spellings(out));
    }
    boolean srcIsApart =
        job.get(Keys.SRC) instanceof Location.Folder
            && !JobFolders.real(job.src()).startsWith(JobFolders.real(job.directory()));
    ofSrc = srcIsApart ? spellings(job.src()) : Set.of();
  }

  /**
   * Returns the places that the staged outputs depend on. It warns of a path that will soon be
   * gone.
   */
  List<Dependency> find(Path folder, List<StagedFile> files) throws IOException {
    Set<String> passing =
        Set.of("/" + Names.last(folder), Staging.OF_BATCH + "/", "/" + Scratch.PREFIX);
    Set<String> missing = new HashSet<>(passing);
    missing.addAll(ofJob);
    missing.addAll(ofSrc);
    for (StagedFile file : files) {
      if (file.output().link()) {
        String target = Links.read(file.path());
        missing.removeIf(new String(Names.bytes(target), ISO_8859_1)::startsWith);
      } else if (!file.output().isFolder()) {
        removeHeld(file, missing);
      }
      if (!missing.containsAll(passing) && !warned.getAndSet(true)) {
        warn.accept(
            file.output().name()
                + " holds the path of a private folder, which is gone after the run. Other outputs may too. If a reader follows that path, have the command write a relative one.");
      }
    }
    List<Dependency> places = new ArrayList<>();
    if (!missing.containsAll(ofJob)) {
      places.add(dependencies.place(false));
    }
    if (!missing.containsAll(ofSrc)) {
      places.add(dependencies.place(true));
    }
    return places;
  }

  /** Each byte stands for one character here, so that the JDK's search for text can be used. */
  private static void removeHeld(StagedFile file, Set<String> texts) throws IOException {
    int overlap = texts.stream().mapToInt(String::length).max().orElse(0);
    byte[] chunk = new byte[overlap + Math.clamp(file.output().size(), 1, CHUNK_BYTES)];
    try (InputStream in = Files.newInputStream(file.path())) {
      int kept = 0;
      for (long left = file.output().size(); left > 0 && !texts.isEmpty(); ) {
        int read = in.readNBytes(chunk, kept, (int) Math.min(left, chunk.length - kept));
        int end = kept + read;
        texts.removeIf(new String(chunk, 0, end, ISO_8859_1)::contains);
        kept = Math.min(overlap, end);
        System.arraycopy(chunk, end - kept, chunk, 0, kept);
        left = read == 0 ? 0 : left - read;
      }
    }
  }

  private static Set<String> spellings(Path folder) throws IOException {
    Set<String> spellings = new HashSet<>();
    for (Path each : List.of(folder.normalize(), JobFolders.real(folder))) {
      spellings.add(new String(Names.bytes(Names.whole(each)), ISO_8859_1));
    }
    spellings.remove("/");
    return spellings;
  }
}
