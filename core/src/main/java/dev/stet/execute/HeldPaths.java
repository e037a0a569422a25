package dev.stet.execute;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.JobDependencies;
import dev.stet.files.Links;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import dev.stet.store.bucket.ScratchFolder;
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
    if (!RealPaths.of(out).startsWith(RealPaths.of(job.directory()))) {
      ofJob.addAll(spellings(out));
    }
    boolean srcIsApart =
        job.get(Keys.SRC) instanceof Location.Folder
            && !RealPaths.of(job.src()).startsWith(RealPaths.of(job.directory()));
    ofSrc = srcIsApart ? spellings(job.src()) : Set.of();
  }

  /**
   * Returns the places that the staged outputs depend on. It warns of a path that will soon be
   * gone.
   */
  List<Dependency> find(Path folder, List<StagedFile> files) throws IOException {
    Set<String> passing =
        Set.of("/" + Names.last(folder), Staging.OF_BATCH + "/", "/" + ScratchFolder.PREFIX);
    List<String> texts = new ArrayList<>(passing);
    texts.addAll(ofJob);
    texts.addAll(ofSrc);
    TextSearch search = new TextSearch(texts);
    for (StagedFile file : files) {
      if (file.output().link()) {
        search.searchStart(Links.read(file.path()));
      } else if (!file.output().isFolder()) {
        try (InputStream in = Files.newInputStream(file.path())) {
          search.search(in, file.output().size());
        }
      }
      if (search.foundAny(passing) && !warned.getAndSet(true)) {
        warn.accept(
            file.output().name()
                + " holds the path of a private folder in which stet ran the command. That folder is deleted after the run. Other outputs may hold such paths too. If a program needs to open that path, have the command write a relative path.");
      }
    }
    List<Dependency> places = new ArrayList<>();
    if (search.foundAny(ofJob)) {
      places.add(dependencies.place(false));
    }
    if (search.foundAny(ofSrc)) {
      places.add(dependencies.place(true));
    }
    return places;
  }

  private static Set<String> spellings(Path folder) throws IOException {
    Set<String> spellings = new HashSet<>();
    for (Path each : List.of(folder.normalize(), RealPaths.of(folder))) {
      spellings.add(Names.whole(each));
    }
    spellings.remove("/");
    return spellings;
  }
}
