package dev.stet.store.bucket;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.job.Runner;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.Companions;
import dev.stet.store.Destination;
import dev.stet.store.FolderDestination;
import dev.stet.store.JobFolders;
import dev.stet.store.ListedFile;
import dev.stet.store.MadeFiles;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import dev.stet.store.StoredFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Outputs in a folder of a bucket. They are made in a scratch folder, and an object's tag and size
 * are its stamp.
 */
public final class BucketDestination implements Destination {
  private final Settings job;
  private final BucketConnections buckets;
  private final UnaryOperator<String> outName;
  private final BucketFiles files;
  private final List<String> fenced;
  private final List<String> innerOuts;
  private final PublishedObjects published;
  private final Uploads uploads;
  private final Fingerprinter fingerprinter = new Fingerprinter(Volume.SHARE, _ -> {});
  private volatile boolean onNode;
  private volatile boolean mayHaveUploads;

  /** {@code outName} gives the name of an input's main output. */
  public BucketDestination(
      Settings job, Location.Bucket out, BucketConnections buckets, UnaryOperator<String> outName) {
    this.job = job;
    this.buckets = buckets;
    this.outName = outName;
    files = new BucketFiles(buckets, job, out, _ -> {});
    String state = files.folder().nameOf(job.get(Keys.STATE_ADDRESS));
    fenced = state == null ? List.of() : List.of(state);
    innerOuts =
        job.get(Keys.PIPELINE_BUCKETS).stream()
            .map(files.folder()::nameOf)
            .filter(name -> name != null && !name.isEmpty())
            .toList();
    published = new PublishedObjects(files.folder(), fenced);
    uploads = new Uploads(files.folder(), job);
  }

  @Override
  public boolean hasOutputs() {
    return true;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  /** The checks look only at a listing, so they never wait. */
  @Override
  public Volume volume() {
    return Volume.LOCAL;
  }

  @Override
  public void expectChecks() {
    published.startListing();
  }

  @Override
  public String mainOutput(String key) {
    return outName.apply(key);
  }

  @Override
  public StoredFiles files() {
    return files;
  }

  @Override
  public boolean exists(String name) {
    return published.find(name) != null || !published.within(name).isEmpty();
  }

  @Override
  public boolean ignoresCase() {
    return false;
  }

  @Override
  public @Nullable String objection(String folder) {
    for (String inner : innerOuts) {
      if (Names.isWithin(folder, inner)) {
        return Destination.ofAnotherStep(describe(inner));
      }
    }
    return (Names.isWithin(folder, JobFolders.OWN_FOLDER)
            || fenced.stream().anyMatch(state -> Names.isWithin(folder, state)))
        ? "that is where stet keeps its state"
        : null;
  }

  @Override
  public boolean isAnothers(Output recorded) {
    return innerOuts.stream().anyMatch(inner -> Names.isWithin(recorded.name(), inner))
        || (published.find(recorded.name()) != null && !matches(recorded));
  }

  @Override
  public @Nullable Output ifSame(Output recorded, boolean readAll) throws IOException {
    ListedFile found = published.find(recorded.name());
    if (found == null) {
      throw new NoSuchFileException(recorded.name());
    }
    boolean read = readAll || !found.tag().equals(recorded.tag());
    return found.size() != recorded.size()
            || (read && !files.digest(found).equals(recorded.digest()))
        ? null
        : recorded.stamped(recorded.mtime(), found.tag());
  }

  @Override
  public List<Output> readWithSidecars(String main) throws IOException {
    List<ListedFile> found = new ArrayList<>(published.within(main));
    Companions.BUILT_IN.lastingOf(main).stream()
        .map(name -> published.find(Names.join(Names.folder(main), name)))
        .filter(Objects::nonNull)
        .forEach(found::add);
    List<Output> outputs = new ArrayList<>();
    for (ListedFile file : found) {
      outputs.add(files.output(file));
    }
    return outputs;
  }

  /**
   * A bucket has neither links nor folders, so a link is sent as what it leads to, and an empty
   * folder is left out.
   */
  @Override
  public List<StagedFile> readStaged(Path folder, String main) throws IOException {
    List<StagedFile> staged = new ArrayList<>();
    for (String leaf : Trees.files(folder, _ -> true)) {
      Path path = Names.resolve(folder, leaf);
      String name = Names.join(Names.folder(main), leaf);
      if (!StandardCharsets.UTF_8.newEncoder().canEncode(name)) {
        throw new FileSystemException(
            name, null, "a key must be UTF-8. Rename the input, or change out-name.");
      }
      Output output = Output.read(name, path, Stat.of(path), fingerprinter);
      boolean inParts = onNode || output.size() >= Uploads.LEAST_BYTES;
      if (inParts) {
        mayHaveUploads = true;
      }
      staged.add(new StagedFile(output, path, false, inParts ? uploads.send(output, path) : ""));
    }
    if (staged.stream().noneMatch(file -> Names.isWithin(file.output().name(), main))) {
      throw new FileSystemException(
          describe(main),
          null,
          "it holds no file, and a bucket has no empty folders. Set optional-output, and have the command make nothing.");
    }
    return staged;
  }

  @Override
  public boolean isVisible(StagedFile file) {
    return true;
  }

  @Override
  public Staging staging(Consumer<String> warn) throws IOException {
    if (!published.within(uploads.markers).isEmpty()) {
      uploads.sweep(buckets::checkPermit, warn);
    }
    return scratchStaging(warn)
        .closingWith(
            () -> {
              if (mayHaveUploads) {
                uploads.sweep(buckets::checkPermit, warn);
              }
            });
  }

  /**
   * A node sends all its files in parts, so that only the holder of the lock makes them visible.
   */
  @Override
  public Staging stagingWithin(Path root, Consumer<String> warn) throws IOException {
    onNode = true;
    return scratchStaging(warn);
  }

  @Override
  public Publisher publisher() {
    if (job.get(Keys.RUNNER) == Runner.SLURM) {
      mayHaveUploads = true;
    }
    return new BucketPublisher(this, files.folder(), published, uploads, buckets::checkPermit);
  }

  private Staging scratchStaging(Consumer<String> warn) throws IOException {
    Path scratch = buckets.newScratchFolder(job.scratch(), describe(""));
    return FolderDestination.of(
            new JobFolders(scratch, scratch, scratch.resolve(JobFolders.OWN_FOLDER), List.of()),
            List.of(),
            outName,
            MadeFiles.ofOthers(Settings.DEFAULTS),
            Volume.LOCAL)
        .staging(warn);
  }
}
