package dev.stet.dependency;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.files.Names;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the dependencies of an item whose command does not run: a copy, an adopted output, or
 * one that a trial has cleared.
 */
public final class DependencyInference {
  /** What a trial of one item used, beyond what that item had on record. */
  public record TrialFacts(String item, List<Dependency> facts) {}

  private final JobDependencies job;
  private final DependencyCheck check;
  private final DependencyFiles files;
  private final DependencyPaths paths;

  public DependencyInference(JobDependencies job, DependencyCheck check) {
    this.job = job;
    this.check = check;
    files = job.files;
    paths = files.paths;
  }

  /** Whether a change is only that of a file of the recipe. */
  public boolean isOfRecipe(Change change) {
    return job.recipeFiles().holds(change.was);
  }

  /**
   * The recorded dependencies, with today's facts in the place of those that these changes concern.
   */
  public FoundDependencies accept(Dependencies recorded, List<Change> changes) {
    Map<String, Dependency> own = byKey(recorded.own());
    Map<String, Dependency> shared = byKey(DependencySet.membersOf(recorded.shared(), job.sets));
    for (Change change : changes) {
      if (!change.was.name().isEmpty() || change.was.kind() == Dependency.Kind.VARIABLES) {
        (shared.containsKey(change.was.key()) ? shared : own).put(change.was.key(), change.now);
      }
    }
    return new FoundDependencies(
        List.copyOf(own.values()), List.copyOf(shared.values()), recorded.coverage());
  }

  /**
   * What {@code adopt} records. A job that cannot be tried has only the user's word to learn from.
   */
  public FoundDependencies adopt(Dependencies recorded, List<Change> changes) {
    FoundDependencies found = accept(recorded, changes);
    Coverage coverage = recorded.coverage();
    if (job.isTraced() && coverage.isUnlearned()) {
      coverage =
          !job.settings.canBeTried()
              ? Coverage.LEARNED
              : coverage == Coverage.OFF ? Coverage.UNKNOWN : coverage;
    }
    return new FoundDependencies(found.named(), found.others(), coverage);
  }

  /**
   * Notes that these changes made no difference, and returns the set to store for that, or null.
   */
  public @Nullable DependencySet noteHarmless(Collection<Change> doubts) {
    doubts.stream().filter(change -> !change.isCertain()).forEach(job.harmless::add);
    return job.harmless.toStore();
  }

  /** Names a file that a trial used and that is among the names in doubt, or returns null. */
  public @Nullable String openedNewName(FoundDependencies tried, List<Change> doubts) {
    Set<String> names = new HashSet<>();
    doubts.forEach(
        doubt ->
            doubt.names.forEach(name -> names.add(paths.path(Names.join(doubt.folder(), name)))));
    for (Dependency fact : tried.all()) {
      if ((fact.isFile() || fact.kind() == Dependency.Kind.FOLDER)
          && fact.role() != Dependency.Role.SCANNED) {
        for (String path = paths.path(fact.name()); !path.isEmpty(); path = Names.folder(path)) {
          if (names.contains(path)) {
            return paths.show(fact.name());
          }
        }
      }
    }
    return null;
  }

  public TrialFacts factsOfTrial(String item, Dependencies recorded, FoundDependencies tried) {
    Map<String, Dependency> facts = byKey(tried.others());
    recorded.all(job.sets).forEach(known -> facts.remove(known.key()));
    facts.values().removeIf(fact -> fact.kind() == Dependency.Kind.VARIABLES);
    return new TrialFacts(item, List.copyOf(facts.values()));
  }

  /**
   * The dependencies of an item in doubt, once trials of other items have cleared that. An item
   * that was never traced takes what they used as it is, unless a file is newer than its record.
   *
   * @param madeAt when its result was made, in milliseconds
   */
  public FoundDependencies learn(
      String item,
      long madeAt,
      Dependencies recorded,
      List<Change> doubts,
      List<TrialFacts> trialFacts,
      boolean traced) {
    FoundDependencies accepted = accept(recorded, doubts);
    boolean unlearned = doubts.contains(Change.UNLEARNED);
    Map<String, Dependency> named = byKey(accepted.named());
    Map<String, Dependency> others = byKey(accepted.others());
    for (TrialFacts trial : trialFacts) {
      for (Dependency fact : trial.facts) {
        for (Dependency each : forOtherItem(fact, trial.item, item)) {
          if (!named.containsKey(each.key())) {
            others.putIfAbsent(
                each.key(),
                unlearned && isNewer(each, madeAt)
                    ? each.with(each.kind(), Dependency.NO_VALUE)
                    : each);
          }
        }
      }
    }
    Coverage coverage =
        !unlearned
            ? recorded.coverage()
            : !traced && recorded.coverage() != Coverage.EARLIER
                ? Coverage.FAILED
                : Coverage.LEARNED;
    return job.withVariables(
        new FoundDependencies(List.copyOf(named.values()), List.copyOf(others.values()), coverage));
  }

  /** Names a file that {@link #learn} found to be newer than the record, or returns null. */
  public @Nullable String newerThanRecord(FoundDependencies learned) {
    for (Dependency fact : learned.others()) {
      if (fact.isContent() && fact.value().equals(Dependency.NO_VALUE)) {
        return paths.show(fact.name()) + " is newer than the record";
      }
    }
    return null;
  }

  /**
   * What a copy of one item's outputs would depend on, or null unless all is the same for the other
   * input.
   */
  public @Nullable FoundDependencies forCopy(String donor, Dependencies recorded, Input input)
      throws IOException {
    List<Dependency> named = check.unrecordedNamed(input, Dependencies.NONE);
    Set<Dependency> others = new LinkedHashSet<>();
    for (Dependency was : recorded.all(job.sets)) {
      // The donor's own companion may have been renamed with it.
      Dependency derived = was.as(derive(was, donor, input.path()), was.role());
      if (derived.name().equals(was.name())) {
        others.add(was);
        continue;
      }
      Dependency now = files.current(derived.with(derived.kind(), derived.value()));
      if (!now.agreesWith(derived.with(derived.kind(), derived.value()))) {
        return null;
      }
      others.add(now);
      if (was.isFile()) {
        others.add(files.current(was));
      }
    }
    if (!others.containsAll(named)
        || Stream.concat(
                recorded.own().stream(),
                DependencySet.membersOf(recorded.shared(), job.sets).stream())
            .anyMatch(each -> each.kind() == Dependency.Kind.WRITTEN)) {
      return null;
    }
    named.forEach(others::remove);
    List<Dependency> all = new ArrayList<>(named);
    all.addAll(others);
    boolean holds =
        check
            .check(input, new Dependencies(0, all, recorded.coverage()), Long.MIN_VALUE)
            .changes()
            .isEmpty();
    return holds ? new FoundDependencies(named, List.copyOf(others), recorded.coverage()) : null;
  }

  /** A file that is named after one item is taken to be that item's, if the other has its like. */
  private List<Dependency> forOtherItem(Dependency fact, String from, String to) {
    String name = derive(fact, from, to);
    if (name.equals(fact.name()) || job.recipeFiles().holds(fact)) {
      return List.of(fact);
    }
    Dependency derived = files.current(Dependency.of(name, fact.kind(), fact.role()));
    return fact.isFile() && !derived.isFile() ? List.of(fact, derived) : List.of(derived);
  }

  private boolean isNewer(Dependency fact, long time) {
    Reading reading = fact.reading();
    return reading != null
        && !fact.isSystem()
        && NANOSECONDS.toMillis(reading.stamp().mtime()) > time
        && !job.own.wasWritten(paths.path(fact.name()))
        && !job.own.wasTouched(paths.path(fact.name()))
        && !job.recipeFiles().holds(fact);
  }

  /**
   * A path that holds one input's name, or lies in its folder, may have been derived from that.
   * This gives the name that would be derived from another input.
   */
  private String derive(Dependency fact, String from, String to) {
    String name = fact.name();
    if (fact.isSystem() || !fact.isAboutPath()) {
      return name;
    }
    String inSrc =
        name.startsWith(DependencyPaths.IN_SRC)
            ? name.substring(DependencyPaths.IN_SRC.length())
            : null;
    String folder = Names.folder(from);
    if (inSrc != null && (folder.isEmpty() || Names.isWithin(inSrc, folder))) {
      String rest = replaceWord(inSrc.substring(folder.length()), Names.stem(from), Names.stem(to));
      return DependencyPaths.IN_SRC + Names.normalize(Names.folder(to) + "/" + rest);
    }
    return replaceWord(
        replaceWord(name, folder, Names.folder(to)), Names.stem(from), Names.stem(to));
  }

  private static String replaceWord(String text, String word, String by) {
    return word.isEmpty() || !text.contains(word)
        ? text
        : text.replaceAll(
            "(?<![\\p{L}\\p{N}])" + Pattern.quote(word) + "(?![\\p{L}\\p{N}])",
            Matcher.quoteReplacement(by));
  }

  private static Map<String, Dependency> byKey(List<Dependency> facts) {
    Map<String, Dependency> byKey = new LinkedHashMap<>();
    facts.forEach(fact -> byKey.put(fact.key(), fact));
    return byKey;
  }
}
