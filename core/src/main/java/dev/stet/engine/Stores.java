package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.files.IoSupplier;
import dev.stet.files.Readers;
import dev.stet.files.RealPaths;
import dev.stet.fingerprint.Volume;
import dev.stet.manifest.Manifest;
import dev.stet.plan.ChangedOut;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputScope;
import dev.stet.plan.Reporter;
import dev.stet.recipe.ItemShape;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.steps.StepInputs;
import dev.stet.store.Destination;
import dev.stet.store.FetchedNeighbours;
import dev.stet.store.Fetcher;
import dev.stet.store.FolderDestination;
import dev.stet.store.FolderSource;
import dev.stet.store.Found;
import dev.stet.store.Input;
import dev.stet.store.ItemSource;
import dev.stet.store.JobFolders;
import dev.stet.store.ListedSource;
import dev.stet.store.Listing;
import dev.stet.store.MadeFiles;
import dev.stet.store.RowSource;
import dev.stet.store.Sheet;
import dev.stet.store.Source;
import dev.stet.store.StoredFiles;
import dev.stet.store.Walk;
import dev.stet.store.bucket.BucketConnections;
import dev.stet.store.bucket.BucketDestination;
import dev.stet.store.bucket.BucketFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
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
  private final CheckedJob checked;

  /** Null if the inputs are in a folder. */
  private final @Nullable ListedSource listed;

  /** {@code earlier} lists the inputs of a step that has {@code from}. */
  Stores(
      CheckedJob checked, IoSupplier<Listing> earlier, BucketConnections buckets, Reporter reporter)
      throws IOException {
    Settings job = checked.settings();
    JobFolders folders = checked.folders();
    Templates templates = checked.templates();
    Volume volume =
        job.get(Keys.SRC) instanceof Location.Bucket
            ? Volume.SHARE
            : Volume.of(RealPaths.nearestExisting(folders.src()));
    LongConsumer bytesRead = reporter.meter()::read;
    destination =
        job.get(Keys.OUT).orElse(null) instanceof Location.Bucket out
            ? new BucketDestination(job, out, buckets, templates::outputOf)
            : inFolder(job, folders, templates::outputOf, templates.made(), volume);
    fetcher =
        new Fetcher(
            () -> buckets.newScratchFolder(job.scratch(), "inputs"), job.clock(), bytesRead);
    Source files;
    if (!job.readsFiles()) {
      files = new RowSource(job, templates.shape().sheet(), fetcher);
    } else if (job.readsFolder()) {
      files =
          new FolderSource(
              folders.src(), volume, checked.companionsInFolder(), job.clock(), bytesRead);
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
        files instanceof ListedSource objects && objects.fetches()
            ? new FetchedNeighbours(objects, fetcher)
            : null;
    readers =
        new Readers(
            destination.volume() == Volume.SHARE && job.get(Keys.CHECK_OUTPUTS)
                ? Volume.SHARE
                : volume,
            job.get(Keys.READERS));
    this.checked = checked;
    listed = files instanceof ListedSource known ? known : null;
    source = itemsOf(files);
    List<Path> fenced = new ArrayList<>(folders.fenced());
    fenced.addAll(job.get(Keys.PIPELINE_FOLDERS));
    scope = new InputScope(source, checked.selection(), fenced, readers, reporter::warn);
  }

  /** Today's inputs of the items that were woken, by their keys. */
  Map<String, Input> inputsOf(StepInputs.Woken woken) throws IOException, InterruptedException {
    Map<String, Input> found = new LinkedHashMap<>();
    forgetListing();
    if (!woken.keys().isEmpty()) {
      Walk walk = walk(woken.files());
      for (Found each = walk.next(); each != null; each = walk.next()) {
        if (each instanceof Input input
            && woken.keys().contains(input.key())
            && scope.selection().isWithinLimit(input.path())) {
          found.put(input.key(), input);
        }
      }
    }
    for (DueItem item : woken.others()) {
      found.put(
          item.key(), source.hasExactStamps() ? item.input() : source.lookAgain(item.input()));
    }
    return found;
  }

  /** Walks the inputs that are in a part of the earlier steps' outputs. */
  private Walk walk(Listing part) throws InterruptedException {
    Source some = itemsOf(requireNonNull(listed).over(part));
    // What a walk warns of is true only of all inputs.
    return new InputScope(some, scope.selection(), scope.fenced(), readers, _ -> {})
        .walk(scope.selection(), Set.of());
  }

  Map<String, Input> inputsByKey() throws InterruptedException {
    return scope.walk(scope.selection(), Set.of()).inputsByKey();
  }

  /** Says that other steps may have changed the inputs. */
  void forgetListing() {
    if (listed != null) {
      listed.forgetListing();
    }
  }

  private Source itemsOf(Source files) {
    ItemShape shape = checked.templates().shape();
    if (!shape.isGrouped() && shape.variants().isEmpty()) {
      return files;
    }
    return new ItemSource(
        files,
        shape.isGrouped() ? shape::groupKey : null,
        checked.settings().get(Keys.MEMBERS).orElse(0),
        shape.variants(),
        checked.settings().get(Keys.CHECK),
        readers);
  }

  /** Fits the records to {@code out} if that has changed. Call this before any record is used. */
  void followOut(Manifest manifest, StateOwner owner) throws IOException, InterruptedException {
    Sheet sheet = checked.templates().shape().sheet();
    if (sheet != null) {
      sheet.refresh();
    }
    new ChangedOut(source, destination, readers, scope.warn()).follow(manifest, owner.namesOfOut());
  }

  static FolderDestination inFolder(
      Settings job,
      JobFolders folders,
      UnaryOperator<String> outName,
      MadeFiles made,
      Volume ofInputs)
      throws IOException {
    Path out = folders.out();
    String address = job.get(Keys.STATE_ADDRESS);
    // Staging is named after the state. The copy of one in a bucket has a new name in each run.
    JobFolders named =
        (out == null || address.isEmpty())
            ? folders
            : new JobFolders(folders.src(), out, out.resolve(address), folders.fenced());
    List<Path> innerOuts = new ArrayList<>(job.get(Keys.PIPELINE_FOLDERS));
    Path real = out == null || innerOuts.isEmpty() ? null : RealPaths.of(out);
    innerOuts.removeIf(other -> real == null || !other.startsWith(real));
    return FolderDestination.of(
        named,
        innerOuts,
        outName,
        made,
        out == null ? ofInputs : Volume.of(RealPaths.nearestExisting(out)));
  }

  /** The folders in buckets that hold no inputs, even if they lie in {@code src}. */
  private static List<String> ownAddresses(Settings job) {
    List<String> addresses = new ArrayList<>(job.get(Keys.PIPELINE_BUCKETS));
    addresses.add(job.get(Keys.STATE_ADDRESS));
    job.sharedCache().ifPresent(cache -> addresses.add(cache.text()));
    if (job.get(Keys.OUT).orElse(null) instanceof Location.Bucket out) {
      addresses.add(out.text());
    }
    return addresses;
  }

  private static Map<String, StoredFiles> earlierFiles(Settings job, BucketConnections buckets) {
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
