package dev.stet.dependency;

import dev.stet.files.Names;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * What the job's own commands have written outside their private folders, in this run and before. A
 * cache that one item updates, or a log that it starts, is then no change for the others, while
 * anyone else's edit still is. Paths are absolute. It is thread-safe.
 */
public final class OwnWrites {
  private static final int MOST_STORED = 10_000;

  /** Each mark is stored while commands run, so a job that rewrites many files gets no more. */
  private static final int MOST_MARKS = 100;

  private final DependencyPaths paths;
  private final SharedFiles shared;

  /** For each path that a command of this run wrote, whether something was there before. */
  private final Map<String, Boolean> written = new ConcurrentHashMap<>();

  private final Map<String, Set<String>> madeNames = new ConcurrentHashMap<>();
  private final Set<String> touched = ConcurrentHashMap.newKeySet();
  private final Set<String> listed = ConcurrentHashMap.newKeySet();
  private final Set<String> edited = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> firstSuspected = new ConcurrentHashMap<>();
  private final Queue<String> rewritten = new ConcurrentLinkedQueue<>();
  private final Map<String, Dependency> states = new ConcurrentHashMap<>();
  private final Set<String> names = ConcurrentHashMap.newKeySet();
  private final Set<String> marked = new HashSet<>();
  private Set<Dependency> stored;

  OwnWrites(DependencyPaths paths, SharedFiles shared, Map<Long, DependencySet> sets) {
    this.paths = paths;
    this.shared = shared;
    stored = new HashSet<>(DependencySet.membersOf(DependencySet.OWN_WRITES, sets));
    for (Dependency each : stored) {
      if (each.isState()) {
        putState(paths.path(each.name()), each);
      } else if (each.kind() == Dependency.Kind.WRITTEN) {
        names.add(paths.path(each.name()));
      }
    }
  }

  void noteWritten(String path, boolean existed) {
    if (written.size() >= DependencyFiles.MOST_REMEMBERED) {
      return;
    }
    if (written.putIfAbsent(path, existed) == null && !existed) {
      madeNames
          .computeIfAbsent(Names.folder(path), _ -> ConcurrentHashMap.newKeySet())
          .add(Names.name(path));
    }
  }

  /** Notes a file that a command found, changed and depends on, as the next one may. */
  void noteRewritten(String path) {
    if (rewritten.size() < MOST_MARKS) {
      rewritten.add(path);
    }
  }

  void noteTouched(String path) {
    if (touched.size() < DependencyFiles.MOST_REMEMBERED) {
      touched.add(path);
    }
  }

  void noteListed(String folder) {
    listed.add(folder);
  }

  /** Notes that the plan found a change of this file by another's hand. */
  void noteEdited(String path) {
    edited.add(path);
  }

  /**
   * Takes a file that changed while a command had it open for writing. An edit happens once, so a
   * second change, under a command that began after the first, comes from the commands.
   */
  boolean changesWithCommands(String path, long began) {
    return states.containsKey(path)
        || wasWritten(path)
        || firstSuspected.computeIfAbsent(path, _ -> System.nanoTime()) - began < 0;
  }

  boolean wasWritten(String path) {
    return written.containsKey(path);
  }

  boolean wasTouched(String path) {
    return touched.contains(path);
  }

  Set<String> namesMadeIn(String folder) {
    return madeNames.getOrDefault(folder, Set.of());
  }

  /** Whether a command made or removed this name. */
  boolean isOwnName(String path) {
    return names.contains(path) || wasWritten(path);
  }

  /** Whether a file is as the commands left it, or those of another step that shares it. */
  boolean explains(String path, Dependency now) {
    Dependency left = states.get(path);
    return left != null
        && (left.agreesWith(now) || (now.isFile() && shared.wasLeft(path, now.value())));
  }

  /** Whether a run was cut off while its commands wrote the file, so that anyone may have. */
  boolean wasCutOff(String path) {
    Dependency left = states.get(path);
    return left != null && isMark(left);
  }

  /**
   * The set to store before any work, or null. How a file was left excuses nothing once it is
   * edited.
   */
  synchronized @Nullable DependencySet withoutEdited() {
    return states.keySet().removeAll(edited) ? toStore() : null;
  }

  /** The set to store before a batch of results, or null if it is as stored. */
  synchronized @Nullable DependencySet whileRunning() {
    boolean any = false;
    for (String path = rewritten.poll(); path != null; path = rewritten.poll()) {
      if (marked.size() < MOST_MARKS && !edited.contains(path) && marked.add(path)) {
        states.put(
            path,
            Dependency.of(paths.name(path, ""), Dependency.Kind.FILE, Dependency.Role.PROJECT));
        any = true;
      }
    }
    return any ? toStore() : null;
  }

  /**
   * The set to store once the items' commands have ended, or null if it is as stored.
   *
   * @param reachedAll whether every due item has run. If not, an edit must stay visible to the
   *     rest.
   */
  synchronized @Nullable DependencySet afterItems(DependencyFiles files, boolean reachedAll) {
    states.values().removeIf(state -> reachedAll && isMark(state));
    for (String path : written.keySet()) {
      if (files.wasObserved(path)
          && !paths.made.isOfThisStep(path)
          && (reachedAll || !edited.contains(path))) {
        putState(
            path, files.observeAgain(Dependency.at(paths.name(path, ""), Dependency.Role.PROJECT)));
      }
    }
    return withNames(files);
  }

  /** The set with the names that commands have made or removed in listed folders, or null. */
  synchronized @Nullable DependencySet withNames(DependencyFiles files) {
    written.forEach(
        (path, existed) -> {
          if (listed.contains(Names.folder(path))
              && existed != (files.stat(path) != null)
              && names.size() < MOST_STORED) {
            names.add(path);
          }
        });
    return toStore();
  }

  private void putState(String path, Dependency state) {
    if (states.size() < MOST_STORED || states.containsKey(path)) {
      states.put(path, state);
      shared.noteLeft(path, state.value());
    }
  }

  private @Nullable DependencySet toStore() {
    Set<Dependency> all = new HashSet<>(states.values());
    names.forEach(
        path ->
            all.add(
                Dependency.of(
                    paths.name(path, ""), Dependency.Kind.WRITTEN, Dependency.Role.PROJECT)));
    if (all.equals(stored)) {
      return null;
    }
    stored = all;
    return new DependencySet(DependencySet.OWN_WRITES, 0, List.copyOf(all));
  }

  private static boolean isMark(Dependency state) {
    return state.isFile() && state.value().equals(Dependency.NO_VALUE);
  }
}
