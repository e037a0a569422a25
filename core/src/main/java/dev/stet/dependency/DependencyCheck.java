package dev.stet.dependency;

import static java.util.Objects.requireNonNull;

import dev.stet.fingerprint.Stat;
import dev.stet.recipe.NamedFiles;
import dev.stet.report.Tracing;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares recorded dependencies with today's files. Each shared set is judged once. It is
 * thread-safe.
 */
public final class DependencyCheck {
  private static final int MOST_OWN_WRITES = 10_000;

  /**
   * What became of an item's dependencies.
   *
   * @param change names one that makes the item due, or is null
   * @param systemChanged whether a file of the operating system that does not count has changed
   * @param refreshed the same dependencies with stamps that are worth saving, or null
   */
  public record Verdict(
      @Nullable String change, boolean systemChanged, @Nullable Dependencies refreshed) {
    static final Verdict SAME = new Verdict(null, false, null);
  }

  private record ListVerdict(
      @Nullable String change, boolean systemChanged, @Nullable List<Dependency> refreshed) {}

  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final NamedFiles namedFiles;
  private final Map<Long, DependencySet> sets;
  private final boolean readAll;
  private final Map<String, Dependency> ownWrites = new LinkedHashMap<>();
  private final Map<Long, ListVerdict> setVerdicts = new ConcurrentHashMap<>();
  private final Set<String> changedKeys = ConcurrentHashMap.newKeySet();
  private final SystemChanges systemChanges = new SystemChanges();

  /** With {@code readAll}, no stamp is trusted. */
  DependencyCheck(
      DependencyFiles files,
      NamedFiles namedFiles,
      Map<Long, DependencySet> sets,
      boolean readAll) {
    this.files = files;
    this.namedFiles = namedFiles;
    this.sets = sets;
    this.readAll = readAll;
    paths = files.paths();
    DependencySet written = sets.get(DependencySet.OWN_WRITES);
    for (Dependency each : written == null ? List.<Dependency>of() : written.members()) {
      ownWrites.put(each.key(), each);
    }
  }

  /**
   * Judges one item.
   *
   * @param takenUntil a named file that has no record, and is no newer than this time in
   *     milliseconds, is taken as it is
   */
  public Verdict check(Input input, Dependencies recorded, long takenUntil) throws IOException {
    if (recorded.isEmpty() && namedFiles.isEmpty()) {
      return Verdict.SAME;
    }
    ListVerdict own = judge(recorded.own());
    ListVerdict shared = judgeSet(recorded.shared());
    String change = own.change != null ? own.change : shared.change;
    List<Dependency> refreshed = own.refreshed;
    for (Dependency file :
        change == null && namesFiles() ? unrecordedNamed(input, recorded) : List.<Dependency>of()) {
      Stat stat = files.stat(file.name());
      if (stat == null || TimeUnit.NANOSECONDS.toMillis(stat.stamp().mtime()) > takenUntil) {
        return new Verdict(
            paths.show(file.name())
                + (takenUntil == Long.MIN_VALUE ? " appeared" : " is newer than the record"),
            false,
            null);
      }
      refreshed = new ArrayList<>(refreshed == null ? recorded.own() : refreshed);
      refreshed.add(file);
    }
    return new Verdict(
        change,
        own.systemChanged || shared.systemChanged,
        refreshed == null
            ? null
            : new Dependencies(recorded.shared(), refreshed, recorded.tracing()));
  }

  /** Names a dependency of the {@code after} line that has changed, or returns null. */
  public @Nullable String afterChange() {
    DependencySet set = sets.get(DependencySet.AFTER);
    // The items of this run may have written these files since the plan looked at them.
    for (Dependency each : set == null ? List.<Dependency>of() : set.members()) {
      if (files.counts(each)
          && !paths.isExcluded(each.name())
          && !each.equals(files.observeAgain(each))) {
        return each.name();
      }
    }
    return null;
  }

  /**
   * The same paths as they are today, and the named files that have appeared. This is what {@code
   * adopt} records.
   */
  public FoundDependencies asToday(Input input, Dependencies recorded, boolean traced)
      throws IOException {
    List<Dependency> own = new ArrayList<>(unrecordedNamed(input, recorded));
    recorded.own().forEach(each -> own.add(files.current(each, false)));
    List<Dependency> shared = new Dependencies(recorded.shared(), List.of(), Tracing.OFF).all(sets);
    return new FoundDependencies(
        own,
        shared.stream().map(each -> files.current(each, false)).toList(),
        traced && recorded.tracing() == Tracing.OFF ? Tracing.UNTRACED : recorded.tracing());
  }

  /** Whether the job names files for each item, so that any item may have gained a dependency. */
  public boolean namesFiles() {
    return !namedFiles.isEmpty();
  }

  /**
   * Whether none has changed, not even a file of the operating system, and no stamp is worth
   * saving.
   */
  public boolean isAsRecorded(Dependencies recorded) {
    ListVerdict own = judge(recorded.own());
    ListVerdict shared = judgeSet(recorded.shared());
    return own.change == null
        && shared.change == null
        && !own.systemChanged
        && !shared.systemChanged
        && own.refreshed == null;
  }

  /** Whether any item may have dependencies, going by the job and the shared sets alone. */
  public boolean isInUse() {
    return !sets.isEmpty() || !namedFiles.isEmpty();
  }

  /**
   * What a copy of one item's outputs would depend on, or null if the other input needs its own.
   */
  public @Nullable FoundDependencies forCopy(String donor, Dependencies recorded, Input input)
      throws IOException {
    return new ReusedDependencies(files, this, sets).forCopy(donor, recorded, input);
  }

  public DependencyExplainer explainer() {
    return new DependencyExplainer(files, this, sets);
  }

  public SystemChanges systemChanges() {
    return systemChanges;
  }

  /** The shared sets whose new stamps are worth saving. */
  public List<DependencySet> refreshedSets() {
    List<DependencySet> refreshed = new ArrayList<>();
    setVerdicts.forEach(
        (id, verdict) -> {
          if (verdict.refreshed != null && verdict.change == null) {
            refreshed.add(
                new DependencySet(id, requireNonNull(sets.get(id)).parent(), verdict.refreshed));
          }
        });
    return refreshed;
  }

  /**
   * The set to store once the commands have ended, or null if it is as stored. A cache that one
   * item updates is then no change for the items that only read it, while anyone else's edit still
   * is.
   */
  public @Nullable DependencySet ownWrites() {
    Map<String, Dependency> all = new LinkedHashMap<>(ownWrites);
    for (Dependency each : files.ownWrites()) {
      // An edit that the plan found must stay visible to the items that this run did not reach.
      if (!changedKeys.contains(each.key())) {
        all.remove(each.key());
        all.put(each.key(), each);
      }
    }
    List<Dependency> newest =
        all.values().stream().skip(Math.max(0, all.size() - MOST_OWN_WRITES)).toList();
    return all.equals(ownWrites) ? null : new DependencySet(DependencySet.OWN_WRITES, 0, newest);
  }

  /** The named files that exist, and of which the record knows nothing. */
  List<Dependency> unrecordedNamed(Input input, Dependencies recorded) throws IOException {
    List<Dependency> unrecorded = new ArrayList<>();
    Set<String> known = null;
    for (NamedFiles.Mention file : namedFiles.of(input.key(), paths.inSrc(input.path()))) {
      String name = paths.nameOf(file.path());
      known =
          known != null
              ? known
              : recorded.own().stream()
                  .map(Dependency::name)
                  .collect(Collectors.toCollection(HashSet::new));
      Stat stat = known.add(name) ? files.stat(name) : null;
      if (stat != null
          && stat.isFile()
          && !new OwnPaths(paths, input, ".stet").test(paths.path(name))) {
        Dependency now = files.current(Dependency.of(name, Dependency.Kind.ABSENT, false), readAll);
        if (now.isFile()) {
          unrecorded.add(now);
        }
      }
    }
    return unrecorded;
  }

  private ListVerdict judgeSet(long id) {
    String change = null;
    boolean systemChanged = false;
    for (DependencySet set = sets.get(id);
        set != null && change == null;
        set = sets.get(set.parent())) {
      List<Dependency> members = set.members();
      ListVerdict verdict = setVerdicts.get(set.id());
      verdict =
          verdict != null ? verdict : setVerdicts.computeIfAbsent(set.id(), _ -> judge(members));
      change = verdict.change;
      systemChanged |= verdict.systemChanged;
    }
    return new ListVerdict(
        id != 0 && !sets.containsKey(id) ? "its dependencies are not on record" : change,
        systemChanged,
        null);
  }

  private ListVerdict judge(List<Dependency> recorded) {
    String change = null;
    boolean systemChanged = false;
    List<Dependency> refreshed = null;
    for (int i = 0; i < recorded.size(); i++) {
      Dependency was = recorded.get(i);
      Dependency now = files.current(was, readAll);
      if (!differs(was, now)) {
        if (was.equals(now) && isWorthSaving(was.reading(), now.reading())) {
          refreshed = refreshed == null ? new ArrayList<>(recorded) : refreshed;
          refreshed.set(i, now);
        }
      } else if (files.counts(was)) {
        changedKeys.add(was.key());
        change = change != null ? change : paths.show(was.name()) + " " + was.changeTo(now);
      } else {
        systemChanged = true;
        systemChanges.noteFile(was.name());
      }
    }
    return new ListVerdict(change, systemChanged, refreshed);
  }

  boolean differs(Dependency was, Dependency now) {
    return !was.equals(now)
        && !now.equals(ownWrites.get(now.key()))
        && !paths.isExcluded(was.name());
  }

  private static boolean isWorthSaving(@Nullable Reading was, @Nullable Reading now) {
    return was != null
        && now != null
        && (!was.stamp().sameStat(now.stamp()) || (now.statSettled() && !was.statSettled()));
  }
}
