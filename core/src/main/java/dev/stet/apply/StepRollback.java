package dev.stet.apply;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.cache.CachedFile;
import dev.stet.cache.EarlierResults;
import dev.stet.cache.PrivateCache;
import dev.stet.cache.UndoLog;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.files.Durable;
import dev.stet.files.Links;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.job.OnDelete;
import dev.stet.job.StetException;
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
import java.util.HashSet;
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

  /** The entries that the run's items had before it. */
  private final List<Entry> earlier = new ArrayList<>();

  private final Set<String> checkedFolders = new HashSet<>();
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

  /** What the user is shown. An added file that is not there, as a temporary one, is left out. */
  public List<Rollback.Change> changes() {
    return log.files().values().stream()
        .filter(
            change ->
                change.before() != null || (!change.after().isEmpty() && out.exists(change.name())))
        .map(
            change ->
                new Rollback.Change(job.get(Keys.STEP), change.name(), change.before() != null))
        .toList();
  }

  /** Works out what is left to do. Returns why that cannot be done, or null. It changes nothing. */
  public @Nullable String obstacle() throws IOException {
    for (Entry before : log.entries().entries()) {
      Entry now = manifest.find(before.key());
      if (before.outputs().isEmpty() && now != null && now.status() == Entry.Status.KEPT) {
        // Its input has gone since, so nothing could make these outputs again.
        now.outputs()
            .forEach(
                output ->
                    log.files()
                        .computeIfPresent(
                            output.name(), (_, change) -> change.before() == null ? null : change));
      } else {
        earlier.add(before);
      }
    }
    for (UndoLog.FileChange change : log.files().values()) {
      CachedFile before = change.before();
      String blocked = obstacleAbove(change);
      if (blocked != null) {
        return blocked;
      }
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
              + " is no longer in the cache. It was too old, or the cache was full, or `stet clean` removed it.";
        }
      }
    }
    for (Entry before : job.get(Keys.TEMPORARY) ? List.<Entry>of() : earlier) {
      for (Output output :
          before.status() == Entry.Status.DONE ? before.outputs() : List.<Output>of()) {
        UndoLog.FileChange change = log.files().get(output.name());
        boolean outlastedTheRun = change == null || !change.after().isEmpty();
        // With the outputs and their records gone, only a part of the earlier files would return.
        if (outlastedTheRun && !out.exists(output.name()) && manifest.find(before.key()) == null) {
          return out.describe(output.name())
              + " is missing, and so is stet's record of it. Run `stet apply`.";
        }
        // A kill in the exchange of a folder loses even the files that were to stay as they are.
        if (change == null && !out.exists(output.name()) && isUnfinished(before.key())) {
          return out.describe(output.name())
              + " is missing, and the cache has no copy. Run `stet apply`.";
        }
      }
    }
    return null;
  }

  /** Warns of items that earlier runs made with the recipe that is being taken back. */
  public void warnOfRest() throws IOException {
    Set<Long> left = new HashSet<>();
    Set<String> logged = new HashSet<>();
    for (Entry before : earlier) {
      Entry now = manifest.find(before.key());
      logged.add(before.key());
      if (now != null
          && now.made() != null
          && before.made() != null
          && now.made().recipe() != before.made().recipe()) {
        left.add(now.made().recipe());
      }
    }
    long[] others = {0};
    manifest.forEach(
        entry ->
            others[0] +=
                entry.made() != null
                        && left.contains(entry.made().recipe())
                        && !logged.contains(entry.key())
                    ? 1
                    : 0);
    if (others[0] > 0) {
      warn.accept(
          others[0]
              + " of the other items in "
              + out.describe("")
              + " got the same recipe in another run, which is not taken back. Undo your edit of the job file, and `stet apply` restores or redoes them.");
    }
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
        // The new mtime would hide a write since the check, by a program that has the file open.
        if (!isAsBefore(change, path)) {
          throw new StetException(
              StetException.Kind.CANNOT_RUN,
              "the earlier "
                  + out.describe(file.name())
                  + " was modified in the cache, so the run cannot be taken back. Nothing was changed."
                  + " Undo your edit of the job file, and run `stet apply`.");
        }
      } else if (file.isLink()) {
        Links.create(path, file.target());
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
    EarlierResults results = new EarlierResults(cache, job, out, manifest);
    Set<String> going = new HashSet<>(staged.keySet());
    toDelete.forEach(output -> going.add(output.name()));
    Set<String> owned = new HashSet<>();
    for (Entry before : earlier) {
      Optional.ofNullable(manifest.find(before.key()))
          .ifPresent(now -> now.outputs().forEach(output -> owned.add(output.name())));
    }
    for (Entry before : earlier) {
      Entry now = manifest.find(before.key());
      if (now != null) {
        keep(results, now, before, going);
      }
      if (!isUndone(before, now) && (now == null || now.status() != Entry.Status.DAMAGED)) {
        manifest.put(
            requireNonNullElse(now, Entry.waiting(before.key()))
                .unfinished(ownedAgain(before, now, owned)));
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
    Set<String> restoredModes = ownNames();
    for (UndoLog.FileChange change : toReturn) {
      makeFolder(Names.folder(change.name()), restoredModes);
    }
    // A main output never lacks its sidecars.
    toReturn.sort(Comparator.comparing(change -> Names.isWithin(change.name(), change.main())));
    for (UndoLog.FileChange change : toReturn) {
      publisher.putBack(requireNonNull(staged.get(change.name())), change.main(), this, warn);
    }
    for (CachedFile file : log.modes().reversed().values()) {
      Stat now =
          restoredModes.contains(file.name())
              ? Stat.orNull(out.locate(file.name()), NOFOLLOW_LINKS)
              : null;
      if (now != null && !now.isLink() && now.isFolder() == file.isFolder()) {
        file.setMode(out.locate(file.name()));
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
    Map<String, String> makers = new HashMap<>();
    earlier.forEach(
        before -> before.outputs().forEach(output -> makers.put(output.name(), before.key())));
    for (Entry before : earlier) {
      // An item lets go of a name before the item that had it takes it back.
      Entry now = requireNonNullElse(manifest.find(before.key()), Entry.waiting(before.key()));
      List<Output> own =
          now.outputs().stream()
              .filter(output -> makers.getOrDefault(output.name(), now.key()).equals(now.key()))
              .toList();
      if (own.size() < now.outputs().size()) {
        manifest.put(now.with(own));
      }
    }
    ItemLogs logs = new ItemLogs(job.state(), manifest.stateCopy(), warn);
    for (Entry before : earlier) {
      if (isUndone(before, manifest.find(before.key()))) {
        continue;
      }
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

  /** The earlier outputs of an item, less those that another has now. No two may own one name. */
  private static List<Output> ownedAgain(Entry before, @Nullable Entry now, Set<String> owned) {
    Set<String> its =
        now == null
            ? Set.of()
            : now.outputs().stream().map(Output::name).collect(Collectors.toSet());
    return before.outputs().stream()
        .filter(output -> its.contains(output.name()) || !owned.contains(output.name()))
        .toList();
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
  private void keep(EarlierResults results, Entry now, Entry before, Set<String> going) {
    Entry.Made made = now.made();
    Entry.Made was = before.made();
    boolean hadSameCauses =
        made != null
            && was != null
            && was.recipe() == made.recipe()
            && was.reading().sameContent(made.reading())
            && was.dependencies().equals(made.dependencies());
    try {
      if (PrivateCache.takesOutputsOf(job) && job.get(Keys.ON_DELETE) != OnDelete.DELETE) {
        results.hold(
            now,
            now.outputs().stream().map(Output::name).filter(going::contains).toList(),
            !hadSameCauses);
      }
    } catch (IOException _) {
      // The result can be made again.
    }
  }

  /**
   * Whether the run has pruned an item with {@code undo}. Its earlier entry would have that run
   * again.
   */
  private boolean isUndone(Entry before, @Nullable Entry now) {
    return !job.canBeTried()
        && (now == null || now.status() == Entry.Status.KEPT)
        && before.outputs().stream().map(Output::name).noneMatch(log.files()::containsKey);
  }

  private boolean isUnfinished(String key) throws IOException {
    Entry now = manifest.find(key);
    return now != null && now.status() == Entry.Status.UNFINISHED;
  }

  /** Why a file cannot be put or removed under this name, going by the folders above it. */
  private @Nullable String obstacleAbove(UndoLog.FileChange change) throws IOException {
    String folder = Names.folder(change.name());
    if (!checkedFolders.add(folder)) {
      return null;
    }
    String objection = out.objection(folder);
    if (objection != null) {
      return out.describe(change.name()) + " cannot be written: " + objection + ".";
    }
    while (!folder.isEmpty() && (!out.exists(folder) || log.files().containsKey(folder))) {
      folder = Names.folder(folder);
    }
    Path place = out.locate(folder);
    // The folders of an item's own outputs are made writable.
    boolean isOwn = folder.length() > Names.folder(change.main()).length();
    return !Files.exists(place) || (Files.isDirectory(place) && (isOwn || Files.isWritable(place)))
        ? null
        : out.describe(folder)
            + " is not a folder that this user can write to. Fix that, and try again.";
  }

  /** The earlier outputs, and their folders below that of their main output. */
  private Set<String> ownNames() {
    Set<String> names = new HashSet<>();
    for (Entry entry : earlier) {
      int above =
          entry.made() == null ? Integer.MAX_VALUE : Names.folder(entry.made().output()).length();
      for (Output output : entry.outputs()) {
        for (String name = output.name(); name.length() > above; name = Names.folder(name)) {
          names.add(name);
        }
      }
    }
    return names;
  }

  /** Makes a folder that went with its last file, no more open than it was. */
  private void makeFolder(String name, Set<String> made) throws IOException {
    CachedFile folder = log.modes().get(name);
    if (folder != null && folder.isFolder() && !out.exists(name)) {
      makeFolder(Names.folder(name), made);
      Trees.makeWritable(Files.createDirectories(out.locate(Names.folder(name))));
      folder.setMode(Files.createDirectory(out.locate(name)));
      Trees.makeWritable(out.locate(name));
      made.add(name);
    }
  }

  /** A file that had no record was not read when it was replaced, so it goes by its stamp. */
  private boolean isAsBefore(UndoLog.FileChange change, Path path) throws IOException {
    CachedFile before = requireNonNull(change.before());
    Stat stat = Stat.orNull(path, NOFOLLOW_LINKS);
    if (stat != null && stat.isLink()) {
      return Links.read(path).equals(before.target());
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
