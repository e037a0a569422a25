package dev.stet.manifest;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.stet.dependency.DependencySet;
import dev.stet.files.Durable;
import dev.stet.files.IoConsumer;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.recipe.Recipe;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot on disk, with the journal's changes over it in memory. One thread uses it, and only
 * the holder of the lock writes. Nothing is created before there is something to record.
 */
public final class Manifest implements Closeable {
  private static final int FRAME_BYTES = 1 << 18;
  private static final int FEW_CHANGES = 256;
  private static final int FEW_BYTES = 1 << 18;

  private final Path state;
  private final Changes changes = new Changes();
  private final Packer unwritten = new Packer();
  private final Queue<Consumer<Packer>> assumed = new ArrayDeque<>();
  private @Nullable Snapshot snapshot;
  private @Nullable Journal journal;
  private long journalled;
  private boolean writable;
  private boolean folderSynced;
  private StateCopy copy = StateCopy.NONE;
  private boolean everCopied;
  private boolean copyIsBehind;

  /** An empty manifest that has read no file, and may write none. */
  public Manifest(Path state) {
    this.state = state;
  }

  /** Opens the manifest without the lock, in whichever format it has. */
  public static Manifest read(Path state) throws IOException {
    for (int retries = 2; ; retries--) {
      try {
        return open(state, false);
      } catch (StetException e) {
        // A writer may have replaced both files between the two opens.
        if (retries == 0) {
          throw e;
        }
      }
    }
  }

  /**
   * Opens the manifest for the holder of the lock. Files that an earlier release wrote are first
   * written anew, because they may be in format 1 or hold a secret.
   */
  public static Manifest write(Path state) throws IOException {
    Manifest manifest = open(state, true);
    if (!manifest.changes.isOutdated()) {
      return manifest;
    }
    try (manifest) {
      manifest.compact();
    }
    return open(state, true);
  }

  /** As {@link #read}, but damaged files read as the empty manifest of {@link #salvage}. */
  public static Manifest readOrEmpty(Path state) throws IOException {
    return isDamaged(state) ? new Manifest(state) : read(state);
  }

  /**
   * As {@link #write}, but damaged files are set aside, and an empty manifest takes their place.
   */
  public static Manifest salvage(Path state, long now, Consumer<String> warn) throws IOException {
    if (isDamaged(state)) {
      // The snapshot goes first: beside a new journal it would pass for the whole truth.
      String suffix = ".damaged-" + now;
      if (Files.exists(state.resolve(Snapshot.NAME))) {
        Files.move(
            state.resolve(Snapshot.NAME), state.resolve(Snapshot.NAME + suffix), ATOMIC_MOVE);
        Durable.syncFolder(state);
      }
      if (Files.exists(state.resolve(Journal.NAME))) {
        Durable.syncFile(
            Files.copy(
                state.resolve(Journal.NAME),
                state.resolve(Journal.NAME + suffix),
                REPLACE_EXISTING));
        Durable.syncFolder(state);
      }
      Journal.create(state, 0).close();
      warn.accept(
          "the manifest in "
              + Names.whole(state)
              + " was damaged, and is kept there as *"
              + suffix);
    }
    return write(state);
  }

  private static boolean isDamaged(Path state) throws IOException {
    try (Manifest manifest = read(state)) {
      manifest.forEach(_ -> {});
      return false;
    } catch (StetException e) {
      if (e.kind() != StetException.Kind.DAMAGED_STATE) {
        throw e;
      }
      return true;
    }
  }

  private static Manifest open(Path state, boolean writable) throws IOException {
    Manifest manifest = new Manifest(state);
    try {
      manifest.writable = writable;
      manifest.load();
      return manifest;
    } catch (IOException | RuntimeException e) {
      manifest.close();
      throw e;
    }
  }

  /** Has every later {@link #flush} reach this copy too. */
  public void copyTo(StateCopy other) {
    copy = other;
  }

  public StateCopy stateCopy() {
    return copy;
  }

  /** Whether the manifest was opened under the lock. */
  public boolean isWritable() {
    return writable;
  }

  private void load() throws IOException {
    journal = Journal.open(state, writable);
    snapshot = Snapshot.open(state, changes);
    if (journal == null) {
      if (snapshot != null) {
        throw StateErrors.damaged(state.resolve(Journal.NAME), "it is missing");
      }
    } else if (journal.generation() == generation()
        && (snapshot == null || snapshot.file.version() == journal.version())) {
      journalled = journal.replay(changes);
    } else if (journal.generation() == generation() - 1) {
      // A compaction got as far as the snapshot, which holds all that this journal does.
      journal.close();
      journal = null;
    } else {
      throw StateErrors.damaged(
          state.resolve(Snapshot.NAME),
          snapshot == null ? "it is missing" : "it does not match the journal beside it");
    }
  }

  public boolean exists() {
    return journal != null || snapshot != null;
  }

  /** About how many entries there are, without a pass over them. */
  public long roughCount() {
    return Math.max(snapshot == null ? 0 : snapshot.count, changes.count());
  }

  public long roughBytes() {
    return Math.max(snapshot == null ? 0 : snapshot.bytes, changes.bytes());
  }

  /** Starts a pass over all entries. Nothing may be recorded until the pass is over. */
  public Entries entries() throws IOException {
    return changes.over(snapshot == null ? () -> null : snapshot.entries());
  }

  /** Starts a pass in which entries can be marked as settled. It is null without a snapshot. */
  public @Nullable SettledEntries settling() {
    return snapshot == null ? null : new SettledEntries(snapshot, changes);
  }

  public void forEach(IoConsumer<Entry> action) throws IOException {
    Entries entries = entries();
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      action.accept(entry);
    }
  }

  /** The entries that pass a test, in a list that outlasts later changes. */
  public List<Entry> select(Predicate<Entry> test) throws IOException {
    List<Entry> selected = new ArrayList<>();
    forEach(
        entry -> {
          if (test.test(entry)) {
            selected.add(entry);
          }
        });
    return selected;
  }

  /** Passes on the entries whose inputs have one of these sizes, and decodes few others. */
  public void forEachOfSizes(Set<Long> sizes, Consumer<Entry> action) throws IOException {
    Entries entries = changes.over(snapshot == null ? () -> null : snapshot.entriesOfSizes(sizes));
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      if (sizes.contains(entry.size())) {
        action.accept(entry);
      }
    }
  }

  /** Finds one entry, and reads at most one block of the snapshot for it. */
  public @Nullable Entry find(String path) throws IOException {
    return snapshot == null || changes.touches(path) ? changes.get(path) : snapshot.find(path);
  }

  /** Returns the present form of an entry that was read earlier. */
  public Entry latest(Entry earlier) {
    Entry changed = changes.get(earlier.key());
    if (changed != null) {
      return changed;
    }
    return changes.touches(earlier.key()) ? Entry.waiting(earlier.key()) : earlier;
  }

  public Optional<Recipe> recipe(long id) {
    return Optional.ofNullable(changes.recipe(id));
  }

  public JobRecord jobRecord() {
    return changes.job();
  }

  /**
   * Changes a record in memory. Such changes are written in order, and only before an entry or the
   * job record next changes. So a plan, a trial, or a run that the guard stops does not store them.
   */
  public void assume(Entry entry) {
    changes.put(entry);
    assumed.add(to -> Format2.write(to, entry));
  }

  public void assume(Recipe recipe) {
    if (changes.add(recipe)) {
      assumed.add(to -> Format2.write(to, recipe));
    }
  }

  public void assume(DependencySet set) {
    changes.put(set);
    assumed.add(to -> Format2.write(to, set));
  }

  /** Assume the job record last if it says that other changes have been made. */
  public void assume(JobRecord job) {
    changes.setJob(job);
    assumed.add(to -> Format2.write(to, job));
  }

  private void writeAssumed() throws IOException {
    while (!assumed.isEmpty()) {
      assumed.remove().accept(unwritten);
      recorded();
    }
  }

  public void put(Entry entry) throws IOException {
    writeAssumed();
    Format2.write(unwritten, entry);
    changes.put(entry);
    recorded();
  }

  public void put(Recipe recipe) throws IOException {
    if (changes.add(recipe)) {
      Format2.write(unwritten, recipe);
      recorded();
    }
  }

  /** A live view of the stored sets by their ids, which any thread may read. */
  public Map<Long, DependencySet> dependencySets() {
    return changes.sets();
  }

  /** Stores a set of dependencies, unless it is null. */
  public void put(@Nullable DependencySet set) throws IOException {
    if (set == null) {
      return;
    }
    Format2.write(unwritten, set);
    changes.put(set);
    // A set is as long as many entries, so it brings the next compaction closer by as much.
    journalled += set.members().size() / 2;
    recorded();
  }

  public void put(JobRecord job) throws IOException {
    writeAssumed();
    if (!job.sameAs(changes.job())) {
      Format2.write(unwritten, job);
      changes.setJob(job);
      recorded();
    }
  }

  public void remove(String path) throws IOException {
    writeAssumed();
    Format2.writeRemoval(unwritten, path);
    changes.remove(path);
    recorded();
  }

  /** Makes what was put survive the death of this process. */
  public void flush() throws IOException {
    if (unwritten.size() > 0) {
      syncFolderOnce();
      if (journal == null) {
        journal = Journal.create(state, generation());
      }
      journal.append(unwritten.take());
      copyIsBehind = true;
    }
    if (copyIsBehind) {
      // Opening may have replaced the files. From then on the journal only grows.
      if (everCopied) {
        copy.append(state.resolve(Journal.NAME));
      } else {
        copy.store(state);
      }
      everCopied = true;
      copyIsBehind = false;
    }
  }

  /** Makes what was put survive a loss of power. */
  public void sync() throws IOException {
    flush();
    if (journal != null) {
      journal.sync();
    }
  }

  /** Syncs the journal and its mark. This is the last write of a run. */
  public void finish() throws IOException {
    flush();
    if (journal != null) {
      journal.finish();
    }
  }

  /** Folds a long journal into a new snapshot. Afterwards the manifest can only be closed. */
  public void compactIfDue() throws IOException {
    long storedBytes = snapshot == null ? 0 : snapshot.file.size();
    // One record of a group may be as long as thousands of others.
    if (journalled > FEW_CHANGES + (snapshot == null ? 0 : snapshot.count / 16)
        || (journal != null && journal.length() > FEW_BYTES + storedBytes / 4)) {
      compact();
    }
  }

  /**
   * The new snapshot is one generation ahead of the journal on disk, which makes that journal
   * obsolete in the same rename. A journal that is obsolete already stays just one behind.
   */
  void compact() throws IOException {
    finish();
    syncFolderOnce();
    long next = snapshot != null && journal == null ? generation() : generation() + 1;
    Snapshot.write(state, next, entries(), changes);
    Journal.create(state, next).close();
  }

  @Override
  public void close() throws IOException {
    try (Snapshot _ = snapshot) {
      if (journal != null) {
        journal.close();
      }
    }
  }

  /** What this run records must not depend on a rename that a killed run never synced. */
  private void syncFolderOnce() throws IOException {
    if (folderSynced) {
      return;
    }
    if (exists()) {
      Durable.syncFolder(state);
    } else {
      Durable.syncFoldersAbove(state);
    }
    folderSynced = true;
  }

  private long generation() {
    return snapshot == null ? 0 : snapshot.file.generation();
  }

  private void recorded() throws IOException {
    journalled++;
    if (unwritten.size() >= FRAME_BYTES) {
      flush();
    }
  }
}
