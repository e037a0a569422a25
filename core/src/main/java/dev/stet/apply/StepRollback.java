package dev.stet.apply;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.cache.CachedFile;
import dev.stet.cache.PrivateCache;
import dev.stet.cache.ReplacedOutputs;
import dev.stet.cache.UndoLog;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.files.Durable;
import dev.stet.files.Names;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.job.OnDelete;
import dev.stet.manifest.Entry;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.Manifest;
import dev.stet.plan.OutputNames;
import dev.stet.report.Rollback;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.FolderDestination;
import dev.stet.store.FolderPublisher;
import dev.stet.store.JobFolders;
import dev.stet.store.Output;
import dev.stet.store.OutputCheck;
import dev.stet.store.Publisher;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes back what one step did in the last run. All steps go through each stage before any goes on
 * to the next: {@link #obstacle}, {@link #stage}, {@link #intend}, {@link #publish}, {@link
 * #record}. As for a run, the entries stop being fresh before any file moves. So after a kill the
 * next run redoes those items, and the next rollback does what is left.
 */
public final class StepRollback implements Publisher.Owners {
  private final Settings job;
  private final UndoLog.OfStep log;
  private final Manifest manifest;
  private final FolderDestination out;
  private final PrivateCache cache;
  private final OutputOwners owners;
  private final Consumer<String> warn;
  private final Fingerprinter fingerprinter;
  private final List<Output> toDelete = new ArrayList<>();
  private final List<UndoLog.FileChange> toReturn = new ArrayList<>();
  private final Map<String, StagedFile> staged = new HashMap<>();

  public StepRollback(
      Settings job,
      UndoLog.OfStep log,
      Manifest manifest,
      FolderDestination out,
      JobFolders folders,
      PrivateCache cache,
      Consumer<String> warn) {
    this.job = job;
    this.log = log;
    this.manifest = manifest;
    this.out = out;
    this.cache = cache;
    this.warn = warn;
    owners = new OutputOwners(manifest, out, new OutputNames(), _ -> true, folders);
    fingerprinter = new Fingerprinter(out.volume(), _ -> {});
  }

  /** What the user is shown. A temporary output that has been removed is left out. */
  public List<Rollback.Change> changes() {
    return log.files().values().stream()
        .filter(change -> change.before() != null || !change.after().isEmpty())
        .filter(change -> !job.get(Keys.TEMPORARY) || out.exists(change.name()))
        .map(
            change ->
                new Rollback.Change(job.get(Keys.STEP), change.name(), change.before() != null))
        .toList();
  }

  /** Works out what is left to do. Returns why that cannot be done, or null. It changes nothing. */
  public @Nullable String obstacle() throws IOException {
    for (UndoLog.FileChange change : log.files().values()) {
      CachedFile before = change.before();
      Stat now = Stat.orNull(out.locate(change.name()), NOFOLLOW_LINKS);
      // A file that would be deleted is read. One that would be replaced goes into the cache.
      Optional<Output> made =
          change.after().stream()
              .filter(output -> out.check(List.of(output), before == null).fault() == null)
              .findFirst();
      if (now != null && made.isEmpty()) {
        if (before != null && !before.isFolder() && isAsBefore(change, out.locate(change.name()))) {
          continue;
        }
        boolean staysOrGoes =
            now.isFolder()
                && (before == null || before.isFolder() || holdsOnlyAdded(change.name()));
        if (!staysOrGoes) {
          return out.describe(change.name())
              + " has been changed since, and would be lost. Move it away, and try again.";
        }
      }
      if (made.isPresent() && (before == null || before.isFolder() != made.get().isFolder())) {
        toDelete.add(made.get());
      }
      if (before != null) {
        toReturn.add(change);
        if (before.isFile() && !isAsBefore(change, cache.locate(change.held()))) {
          return "the earlier "
              + out.describe(change.name())
              + " is no longer in the cache, which is bounded by its size, its age and the free space on its disk.";
        }
      }
    }
    return null;
  }

  /** Gets every file that returns ready for one rename. */
  public void stage(Staging staging) throws IOException {
    for (UndoLog.FileChange change : toReturn) {
      CachedFile file = requireNonNull(change.before());
      Path path = staging.reserve();
      if (file.isFile()) {
        cache.takeOut(change.held(), path, change.isAsRecorded() ? cache.now() : file.mtime());
        file.setMode(path);
        Durable.syncFile(path);
      } else if (file.isLink()) {
        Files.createSymbolicLink(path, Names.path(file.target()));
      } else {
        Files.createDirectory(path);
      }
      Stamp stamp = Stat.of(path, NOFOLLOW_LINKS).stamp();
      Output output =
          new Output(
              file.name(),
              file.isFolder() ? -1 : stamp.size(),
              stamp.mtime(),
              file.digest(),
              file.isLink(),
              "");
      staged.put(file.name(), new StagedFile(output, path, false));
    }
  }

  /** Moves the results of the run into the cache, and ends the freshness of their entries. */
  public void intend() throws IOException {
    ReplacedOutputs replaced = new ReplacedOutputs(cache, job, out, manifest);
    for (Entry before : log.entries().entries()) {
      Entry now = manifest.find(before.key());
      if (now != null && now.status() == Entry.Status.DONE) {
        keep(replaced, now, before);
      }
      if (now == null || now.status() != Entry.Status.DAMAGED) {
        manifest.put(
            requireNonNullElse(now, Entry.waiting(before.key())).unfinished(before.outputs()));
      }
    }
    manifest.sync();
  }

  public void publish() throws IOException {
    FolderPublisher publisher = out.publisher();
    for (UndoLog.FileChange change : log.files().reversed().values()) {
      // A kill may have come between a file and the folder that it left empty.
      if (change.before() == null && !change.after().isEmpty() && !out.exists(change.name())) {
        publisher.delete(change.after().getLast(), change.main());
      }
    }
    for (Output output : toDelete.reversed()) {
      publisher.delete(output, requireNonNull(log.files().get(output.name())).main());
    }
    // A main output never lacks its sidecars.
    toReturn.sort(Comparator.comparing(change -> Names.isWithin(change.name(), change.main())));
    for (UndoLog.FileChange change : toReturn) {
      publisher.putBack(requireNonNull(staged.get(change.name())), change.main(), this, warn);
    }
    for (CachedFile folder : log.folders().reversed().values()) {
      if (Files.isDirectory(out.locate(folder.name()), NOFOLLOW_LINKS)) {
        folder.setMode(out.locate(folder.name()));
      }
    }
    publisher.sync();
  }

  /** Gives each item the entry that it had. */
  public void record() throws IOException {
    log.entries().putReferencesInto(manifest);
    // How the run's commands left a file must not excuse it for results from before that run.
    List<Dependency> ownWrites =
        DependencySet.membersOf(DependencySet.OWN_WRITES, manifest.dependencySets());
    List<Dependency> names =
        ownWrites.stream().filter(fact -> fact.kind() == Dependency.Kind.WRITTEN).toList();
    if (names.size() < ownWrites.size()) {
      manifest.put(new DependencySet(DependencySet.OWN_WRITES, 0, names));
    }
    ItemLogs logs = new ItemLogs(job.state(), manifest.stateCopy(), warn);
    for (Entry before : log.entries().entries()) {
      if (!job.canBeTried()) {
        // The effect of the run stays, so the item must run again, or be undone.
        manifest.put(before.unfinished(List.of()));
      } else if (before.status() == Entry.Status.WAITING && !before.forced()) {
        manifest.remove(before.key());
      } else {
        manifest.put(asOnDisk(before));
      }
      logs.gone(before.key());
    }
    logs.flush();
    manifest.finish();
  }

  @Override
  public boolean isOwned(String name) throws IOException {
    return log.files().containsKey(name) || owners.isOwned(name);
  }

  @Override
  public boolean isRecorded(String name) throws IOException {
    return log.files().containsKey(name) || owners.isRecorded(name);
  }

  private Entry asOnDisk(Entry before) throws IOException {
    List<Output> outputs = new ArrayList<>();
    for (Output output : before.outputs()) {
      StagedFile returned = staged.get(output.name());
      boolean isKnown =
          returned != null
              && requireNonNull(log.files().get(output.name())).isAsRecorded()
              && returned.output().digest().equals(output.digest())
              && !output.link();
      outputs.add(isKnown ? output.stamped(requireNonNull(returned).output().mtime(), "") : output);
    }
    OutputCheck check = job.get(Keys.TEMPORARY) ? OutputCheck.INTACT : out.check(outputs, false);
    Entry entry = before.with(requireNonNullElse(check.restamped(), outputs));
    Entry now = manifest.find(before.key());
    if (check.fault() != null || (now != null && now.status() == Entry.Status.DAMAGED)) {
      entry = entry.damaged();
    }
    // The run may have found by reading that the input differs under its recorded stamp.
    return job.readsFolder() ? entry.distrusted() : entry;
  }

  /**
   * A result that only a forced run made differ is not served again. Under {@code on-delete =
   * "delete"} none is kept, since no entry would lead to it once its input is gone.
   */
  private void keep(ReplacedOutputs replaced, Entry now, Entry before) {
    Entry.Made made = requireNonNull(now.made());
    Entry.Made was = before.made();
    boolean hadSameCauses =
        was != null
            && was.recipe() == made.recipe()
            && was.reading().sameContent(made.reading())
            && was.dependencies().equals(made.dependencies());
    Set<String> names =
        now.outputs().stream()
            .map(Output::name)
            .filter(log.files()::containsKey)
            .collect(Collectors.toSet());
    try {
      if (PrivateCache.takesOutputsOf(job) && job.get(Keys.ON_DELETE) != OnDelete.DELETE) {
        replaced.hold(now, names, !hadSameCauses);
      }
    } catch (IOException _) {
      // The result can be made again.
    }
  }

  /** A file that had no record was not read when it was replaced, so it goes by its stamp. */
  private boolean isAsBefore(UndoLog.FileChange change, Path path) throws IOException {
    CachedFile before = requireNonNull(change.before());
    Stat stat = Stat.orNull(path, NOFOLLOW_LINKS);
    if (stat != null && stat.isLink()) {
      return Names.whole(Files.readSymbolicLink(path)).equals(before.target());
    }
    return stat != null
        && stat.isFile()
        && before.isFile()
        && stat.stamp().size() == before.size()
        && ((!change.isAsRecorded() && stat.stamp().mtime() == before.mtime())
            || fingerprinter.digest(path, stat.stamp()).equals(before.digest()));
  }

  private boolean holdsOnlyAdded(String folder) throws IOException {
    return log.files().keySet().containsAll(out.filesIn(folder));
  }
}
