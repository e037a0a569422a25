package dev.stet;

import dev.stet.files.Readers;
import dev.stet.fingerprint.Volume;
import dev.stet.manifest.Manifest;
import dev.stet.plan.ChangedOut;
import dev.stet.plan.InputScope;
import dev.stet.plan.Reporter;
import dev.stet.recipe.ItemShape;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.EachSource;
import dev.stet.store.FetchedNeighbours;
import dev.stet.store.Fetcher;
import dev.stet.store.FolderDestination;
import dev.stet.store.FolderSource;
import dev.stet.store.GroupSource;
import dev.stet.store.JobFolders;
import dev.stet.store.ListedSource;
import dev.stet.store.Source;
import dev.stet.store.StoredFiles;
import dev.stet.store.bucket.BucketDestination;
import dev.stet.store.bucket.BucketFiles;
import dev.stet.store.bucket.Buckets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The inputs and outputs of a job. This is the one class that chooses the source and the
 * destination.
 */
final class Stores implements AutoCloseable {
  final Source source;
  final Destination destination;
  final Readers readers;
  final InputScope scope;

  /** Null unless inputs are in a bucket. */
  final @Nullable FetchedNeighbours neighbours;

  private final Fetcher fetcher;

  /** {@code earlier} lists the inputs of a step that has {@code from}. */
  Stores(CheckedJob checked, ListedSource.Catalogue earlier, Buckets buckets, Reporter reporter)
      throws IOException {
    Settings job = checked.settings();
    JobFolders folders = checked.folders();
    Templates templates = checked.templates();
    Volume volume =
        job.get(Keys.SRC) instanceof Location.Bucket
            ? Volume.SHARE
            : Volume.of(JobFolders.nearestExisting(folders.src()));
    LongConsumer bytesRead = reporter.meter()::read;
    destination =
        job.get(Keys.OUT).orElse(null) instanceof Location.Bucket out
            ? new BucketDestination(job, out, buckets, templates::outputOf)
            : inFolder(checked, volume);
    fetcher =
        new Fetcher(
            () -> buckets.newScratchFolder(job.scratch(), "inputs"), job.clock(), bytesRead);
    Source files;
    if (job.readsFolder()) {
      files =
          new FolderSource(folders.src(), volume, templates.companions(), job.clock(), bytesRead);
    } else if (job.get(Keys.FROM).isEmpty() && job.get(Keys.SRC) instanceof Location.Bucket src) {
      BucketFiles objects = new BucketFiles(buckets, job, src, bytesRead);
      files =
          new ListedSource(
              () -> objects.listing(ownAddresses(job)),
              Map.of("", objects),
              templates.companions(),
              job.clock(),
              fetcher);
    } else {
      files =
          new ListedSource(
              earlier, earlierFiles(job, buckets), templates.companions(), job.clock(), fetcher);
    }
    neighbours =
        files instanceof ListedSource listed && listed.fetches()
            ? new FetchedNeighbours(listed, fetcher)
            : null;
    readers =
        new Readers(
            destination.volume() == Volume.SHARE && job.get(Keys.CHECK_OUTPUTS)
                ? Volume.SHARE
                : volume,
            job.get(Keys.READERS));
    ItemShape shape = templates.shape();
    Source items =
        shape.isGrouped()
            ? new GroupSource(files, shape::groupKey, job.get(Keys.CHECK), readers)
            : files;
    source = shape.variants().isEmpty() ? items : new EachSource(items, shape.variants());
    List<Path> fenced = new ArrayList<>(folders.fenced());
    for (Path other : job.get(Keys.PIPELINE_FOLDERS)) {
      fenced.add(JobFolders.real(other));
    }
    scope = new InputScope(source, checked.selection(), fenced, readers, reporter::warn);
  }

  /** Fits the records to {@code out} if that has changed. Call this before any record is used. */
  void followOut(Manifest manifest, StateOwner owner) throws IOException, InterruptedException {
    new ChangedOut(source, destination, readers, scope.warn()).follow(manifest, owner.namesOfOut());
  }

  private static Destination inFolder(CheckedJob checked, Volume ofInputs) throws IOException {
    JobFolders folders = checked.folders();
    Path out = folders.out();
    String address = checked.settings().get(Keys.STATE_ADDRESS);
    // Staging is named after the state. The copy of one in a bucket has a new name in each run.
    JobFolders named =
        (out == null || address.isEmpty())
            ? folders
            : new JobFolders(folders.src(), out, out.resolve(address), folders.fenced());
    List<Path> innerOuts = new ArrayList<>();
    for (Path other : checked.settings().get(Keys.PIPELINE_FOLDERS)) {
      if (out != null && JobFolders.real(other).startsWith(JobFolders.real(out))) {
        innerOuts.add(JobFolders.real(other));
      }
    }
    return new FolderDestination(
        named,
        innerOuts,
        checked.templates()::outputOf,
        out == null ? ofInputs : Volume.of(JobFolders.nearestExisting(out)));
  }

  /** The folders in buckets that hold no inputs, even if they lie in {@code src}. */
  private static List<String> ownAddresses(Settings job) {
    List<String> addresses = new ArrayList<>(job.get(Keys.PIPELINE_BUCKETS));
    addresses.add(job.get(Keys.STATE_ADDRESS));
    if (job.get(Keys.OUT).orElse(null) instanceof Location.Bucket out) {
      addresses.add(out.text());
    }
    return addresses;
  }

  private static Map<String, StoredFiles> earlierFiles(Settings job, Buckets buckets) {
    Map<String, StoredFiles> stores = new LinkedHashMap<>();
    job.get(Keys.FROM_FOLDERS)
        .forEach(
            (step, out) ->
                stores.put(
                    step,
                    out instanceof Location.Bucket bucket
                        ? new BucketFiles(buckets, job, bucket, _ -> {})
                        : StoredFiles.inFolder(out.path())));
    return stores;
  }

  @Override
  public void close() {
    readers.close();
    fetcher.close();
  }
}
