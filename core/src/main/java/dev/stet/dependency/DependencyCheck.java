package dev.stet.dependency;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.fingerprint.Stat;
import dev.stet.recipe.NamedFiles;
import dev.stet.store.Input;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares an item's recorded dependencies with today's. Each shared set is judged once. It is
 * thread-safe.
 */
public final class DependencyCheck {
  /**
   * What became of an item's dependencies.
   *
   * @param changes both the certain ones and those in doubt
   * @param refreshed the same dependencies with something that is worth saving, or null
   */
  public record Verdict(List<Change> changes, @Nullable Dependencies refreshed) {
    static final Verdict SAME = new Verdict(List.of(), null);

    /** A change that makes the item due, or null. */
    public @Nullable Change change() {
      for (Change each : changes) {
        if (each.isOfOtherCaller()) {
          // Someone who sets up cron should learn all that differs in one night.
          String all = Change.describe(changes.stream().filter(Change::isOfOtherCaller));
          return Change.ofEnvironment(each.was, each.now, all, true);
        }
        if (each.isCertain()) {
          return each;
        }
      }
      return null;
    }
  }

  /**
   * What became of one list of facts.
   *
   * @param named the variables that its scripts name
   * @param variables its fact about variables, if it has that
   */
  private record Judged(
      List<Dependency> facts,
      List<Change> changes,
      Set<String> named,
      @Nullable Dependency variables,
      @Nullable List<Dependency> refreshed) {}

  private final JobDependencies job;
  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final Map<Long, Judged> bySet = new ConcurrentHashMap<>();
  private final Map<String, List<Change>> listChanges = new ConcurrentHashMap<>();
  private final Map<String, Boolean> readsEnding = new ConcurrentHashMap<>();
  private final Map<Long, Optional<Upstream>> waitsOfSets = new ConcurrentHashMap<>();

  private volatile boolean sawEditedScript;

  DependencyCheck(JobDependencies job) {
    this.job = job;
    files = job.files;
    paths = files.paths;
  }

  /**
   * Judges one item.
   *
   * @param takenUntil a named file that has no record, and is no newer than this time in
   *     milliseconds, is taken as it is
   */
  public Verdict check(Input input, Dependencies recorded, long takenUntil) throws IOException {
    if (recorded.isEmpty() && !namesFiles() && !job.runsCommands()) {
      return Verdict.SAME;
    }
    List<Judged> lists = judge(recorded);
    List<Change> changes = changesIn(lists, recorded, job.variables);
    changes.removeIf(
        change -> isHarmless(change, lists, recorded) && !change.mentions(input.path()));
    List<Dependency> refreshed = lists.getFirst().refreshed;
    List<Dependency> more = new ArrayList<>();
    for (Dependency file : unrecordedNamed(input, recorded)) {
      Stat stat = files.stat(file.name());
      if (stat == null || TimeUnit.NANOSECONDS.toMillis(stat.stamp().mtime()) > takenUntil) {
        String how = takenUntil == Long.MIN_VALUE ? " appeared" : " is newer than the record";
        changes.add(
            new Change(
                Dependency.at(file.name(), file.role()),
                file,
                true,
                paths.show(file.name()) + how));
      } else {
        more.add(file);
      }
    }
    if (lacksVariables(lists)) {
      // The record has none, as when it is being adopted, so they are taken as they are.
      more.add(job.variables.fact(namedIn(lists)));
    }
    if (!more.isEmpty()) {
      more.addAll(refreshed == null ? recorded.own() : refreshed);
      refreshed = more;
    }
    return new Verdict(
        changes,
        refreshed == null
            ? null
            : new Dependencies(recorded.shared(), refreshed, recorded.coverage()));
  }

  /** The work of another step that may yet change what an item used or names, or null. */
  public @Nullable Upstream waitsFor(Input input, Dependencies recorded) throws IOException {
    Upstream cause = waitsFor(recorded);
    if (cause != null || !namesFiles() || !job.isStep()) {
      return cause;
    }
    return job.waitsFor(
        job.namedFiles.of(input.key(), paths.inSrc(input.path())).stream()
            .map(file -> Dependency.at(paths.nameOf(file.path()), Dependency.Role.PROJECT))
            .toList());
  }

  private @Nullable Upstream waitsFor(Dependencies recorded) {
    if (!job.isStep()) {
      return null;
    }
    Optional<Upstream> ofSet = waitsOfSets.get(recorded.shared());
    if (ofSet == null) {
      ofSet =
          Optional.ofNullable(job.waitsFor(DependencySet.membersOf(recorded.shared(), job.sets)));
      waitsOfSets.put(recorded.shared(), ofSet);
    }
    return ofSet.isPresent() ? ofSet.get() : job.waitsFor(recorded.own());
  }

  /**
   * Returns null unless nothing has changed and nothing is worth saving. Otherwise it returns the
   * names that are harmless for any item that they do not {@link Change#mentions mention}.
   */
  public @Nullable List<Change> ifAsRecorded(Dependencies recorded) {
    if (waitsFor(recorded) != null) {
      return null;
    }
    List<Judged> lists = judge(recorded);
    List<Change> changes = changesIn(lists, recorded, job.variables);
    for (Change change : changes) {
      if (!isHarmless(change, lists, recorded)) {
        return null;
      }
    }
    return lists.getFirst().refreshed == null && !lacksVariables(lists) && !isUntraced(recorded)
        ? changes
        : null;
  }

  public boolean isTraced() {
    return job.isTraced();
  }

  /** Whether the item's command ran without the trace that the job asks for. */
  public boolean isUntraced(Dependencies recorded) {
    return recorded.coverage() == Coverage.FAILED && job.isTraced();
  }

  /** What has changed of all that the {@code after} line used. */
  public List<Change> afterChanges() {
    List<Dependency> facts = DependencySet.membersOf(DependencySet.AFTER, job.sets);
    // The items of this run may have written these files since the plan looked at them.
    facts.forEach(files::observeAgain);
    CountedVariables variables = job.variablesOfAfter();
    List<Judged> lists = List.of(judge(facts, variables));
    Dependencies recorded = new Dependencies(0, facts, Coverage.FULL);
    List<Change> changes = changesIn(lists, recorded, variables);
    changes.removeIf(change -> isHarmless(change, lists, recorded));
    return changes;
  }

  /** Whether the job names files for each item, so that any item may have gained a dependency. */
  public boolean namesFiles() {
    return !job.namedFiles.isEmpty();
  }

  /** Whether any item may have dependencies, going by the job and the shared sets alone. */
  public boolean isInUse() {
    return !job.sets.isEmpty() || namesFiles();
  }

  public DependencyExplainer explainer() {
    return new DependencyExplainer(job, this);
  }

  /** The sets that should be stored anew, for their stamps or since a script was edited. */
  public List<DependencySet> refreshedSets() {
    List<DependencySet> refreshed = new ArrayList<>();
    bySet.forEach(
        (id, judged) -> {
          if (judged.refreshed != null) {
            refreshed.add(
                new DependencySet(id, requireNonNull(job.sets.get(id)).parent(), judged.refreshed));
          }
        });
    if (sawEditedScript) {
      sawEditedScript = false;
      job.harmless.forget();
    }
    Stream.of(job.own.withoutEdited(), job.harmless.toStore(), job.recipeFiles().toStore())
        .filter(Objects::nonNull)
        .forEach(refreshed::add);
    return refreshed;
  }

  /** The named files that exist, and of which the record knows nothing. */
  List<Dependency> unrecordedNamed(Input input, Dependencies recorded) throws IOException {
    if (!namesFiles()) {
      return List.of();
    }
    List<NamedFiles.Mention> named = job.namedFiles.ofFiles(input.key(), paths.inSrc(input.path()));
    if (named.isEmpty()) {
      return List.of();
    }
    List<Dependency> unrecorded = new ArrayList<>();
    Set<String> known =
        recorded.own().stream()
            .map(Dependency::name)
            .collect(Collectors.toCollection(HashSet::new));
    for (NamedFiles.Mention file : named) {
      String name = paths.nameOf(file.path());
      boolean isNew = known.add(name);
      Stat stat = isNew ? files.stat(name) : null;
      if (isNew
          && (stat != null ? stat.isFile() : paths.temporaryOutput(name) != null)
          && !new OwnPaths(paths, input, ".stet").test(paths.path(name))) {
        Dependency now = files.current(Dependency.at(name, Dependency.Role.PROJECT));
        if (now.isFile()) {
          unrecorded.add(now);
        }
      }
    }
    return unrecorded;
  }

  /** The item's own list comes first. */
  private List<Judged> judge(Dependencies recorded) {
    List<Judged> lists = new ArrayList<>(List.of(judge(recorded.own(), job.variables)));
    for (DependencySet set = job.sets.get(recorded.shared());
        set != null;
        set = job.sets.get(set.parent())) {
      List<Dependency> members = set.members();
      Judged known = bySet.get(set.id());
      lists.add(
          known != null
              ? known
              : bySet.computeIfAbsent(set.id(), _ -> judge(members, job.variables)));
    }
    return lists;
  }

  private Judged judge(List<Dependency> recorded, CountedVariables variables) {
    job.keepOnDisk(recorded);
    List<Change> changes = new ArrayList<>();
    List<Dependency> refreshed = null;
    Dependency ofVariables = null;
    for (int i = 0; i < recorded.size(); i++) {
      Dependency was = recorded.get(i);
      if (was.kind() == Dependency.Kind.VARIABLES) {
        ofVariables = was;
      } else if (job.counts(was) && !files.isListedAsBefore(was)) {
        Dependency now = files.current(was);
        changes.addAll(compare(was, now));
        if (was.equals(now) && files.isWorthSaving(was, now)) {
          refreshed = refreshed == null ? new ArrayList<>(recorded) : refreshed;
          refreshed.set(i, now);
        }
      }
    }
    for (Change change : changes) {
      if (change.isCertain() && change.was.isState()) {
        job.own.noteEdited(paths.path(change.was.name()));
        if (variables.isScript(change.was) && variables.equals(job.variables)) {
          sawEditedScript = true;
        }
      }
    }
    return new Judged(recorded, changes, variables.namedIn(recorded), ofVariables, refreshed);
  }

  /** Many items have the same long listing among their own facts, so each pair is compared once. */
  private List<Change> compare(Dependency was, Dependency now) {
    return was.isListing() && !was.agreesWith(now)
        ? listChanges.computeIfAbsent(
            was.key() + was.value().hex() + now.value().hex(), _ -> job.rules.compare(was, now))
        : job.rules.compare(was, now);
  }

  private List<Change> changesIn(
      List<Judged> lists, Dependencies recorded, CountedVariables variables) {
    List<Change> changes = new ArrayList<>();
    for (Judged list : lists) {
      changes.addAll(list.changes);
      if (list.variables != null && job.runsCommands()) {
        Dependency now = variables.fact(namedIn(lists));
        Change change =
            now.agreesWith(list.variables)
                ? null
                : variables.change(
                    list.variables,
                    requireNonNullElse(DependencySet.textsOf(list.variables, job.sets), List.of()),
                    now);
        if (change != null) {
          changes.add(change);
        }
      }
    }
    if (recorded.shared() != 0 && !job.sets.containsKey(recorded.shared())) {
      changes.add(Change.because("its dependencies are not on record"));
    }
    if (recorded.coverage().isUnlearned() && job.isTraced()) {
      changes.add(Change.UNLEARNED);
    }
    return changes;
  }

  private boolean isHarmless(Change change, List<Judged> lists, Dependencies recorded) {
    return !change.isCertain()
        && job.harmless.covers(change)
        && !readsEnding(lists.subList(0, 1), change)
        && !readsEnding.computeIfAbsent(
            recorded.shared() + change.subject(),
            _ -> readsEnding(lists.subList(1, lists.size()), change));
  }

  private boolean readsEnding(List<Judged> lists, Change change) {
    return lists.stream()
        .flatMap(list -> list.facts.stream())
        .anyMatch(fact -> job.harmless.hasEnding(fact, change));
  }

  private boolean lacksVariables(List<Judged> lists) {
    for (Judged list : lists) {
      if (list.variables != null) {
        return false;
      }
    }
    return job.runsCommands();
  }

  private static Set<String> namedIn(List<Judged> lists) {
    Set<String> named = new HashSet<>();
    lists.forEach(list -> named.addAll(list.named));
    return named;
  }
}
