package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Change;
import dev.stet.dependency.Coverage;
import dev.stet.dependency.DependencyInference;
import dev.stet.dependency.FoundDependencies;
import dev.stet.dependency.SetSharing;
import dev.stet.execute.Outcome;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.plan.Finding;
import dev.stet.plan.Reporter;
import dev.stet.plan.Survey;
import dev.stet.process.Deadline;
import dev.stet.report.Reason;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.store.ItemKey;
import dev.stet.store.Staging;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Settles what is in doubt. It tries a few items. If all are the same it records the change as
 * accepted, and otherwise every item in doubt is due.
 */
public record Doubts(
    Settings job,
    Trials trials,
    DependencyInference inference,
    Manifest manifest,
    Reporter reporter) {
  private static final int MOST_TRIED = 5;

  /**
   * What the trials leave to do.
   *
   * @param tried the results of due items, which need not be made again
   */
  public record Settled(List<DueItem> due, Survey.Rejection rejection, List<Outcome.OfItem> tried) {
    public static final Settled NOTHING = new Settled(List.of(), Survey.Rejection.NONE, List.of());
  }

  public Settled settle(
      List<Finding.Fresh> doubted, Durations durations, Staging staging, Deadline maxTime)
      throws IOException, InterruptedException {
    List<Finding.Fresh> chosen = choose(doubted, durations);
    Map<String, List<Change>> doubtsOf = new HashMap<>();
    chosen.forEach(item -> doubtsOf.put(item.input().key(), item.doubts()));
    List<Trials.Tried> tried =
        trials.run(
            chosen.stream().map(Finding.Fresh::asDue).toList(),
            durations,
            staging,
            maxTime,
            made -> {
              String opened =
                  inference.openedNewName(
                      made.dependencies(), requireNonNull(doubtsOf.get(made.item().key())));
              return opened == null ? null : "it used " + opened + ", which is new";
            });
    String what = Change.describe(chosen.stream().flatMap(item -> item.doubts().stream()));
    for (Trials.Tried one : tried) {
      if (one.difference() != null) {
        return reject(
            doubted,
            tried,
            "The items in doubt must run again, since "
                + what
                + ". When stet tried "
                + ItemKey.show(one.item().key())
                + ", "
                + one.difference()
                + "."
                + advice(one, requireNonNull(doubtsOf.get(one.item().key()))));
      }
    }
    if (tried.size() < chosen.size()) {
      reporter.warn(
          doubted.size()
              + " of the items may be out of date, and stay in doubt until a later run can try them. The reason: "
              + what
              + ".");
      return Settled.NOTHING;
    }
    return accept(doubted, chosen, tried, what);
  }

  /** An output that stet never traced may have been made by a lax shell, or in another locale. */
  private String advice(Trials.Tried tried, List<Change> doubts) {
    boolean neverTraced = doubts.contains(Change.UNLEARNED);
    if (tried.outcome() instanceof Outcome.Failed) {
      boolean isStrictLine =
          job.get(Keys.STRICT) && job.get(Keys.WORK).orElse(null) instanceof Work.ShellLine;
      return neverTraced && isStrictLine
          ? "\nIf the shell line is meant to use unset variables or to go on after a failure, set strict = false."
          : "";
    }
    String compare =
        "\nIf the outputs differ in every run, even with no change, set compare to a shell line that exits 0 when {old} and {new} are the same.";
    return neverTraced
        ? "\nIf the outputs were made in another locale than C.UTF-8, set LANG in env, and run `stet adopt`."
            + compare
        : compare;
  }

  /**
   * Takes the items whose names occur in what changed, and then the quickest that cover the rest.
   */
  private static List<Finding.Fresh> choose(List<Finding.Fresh> doubted, Durations durations) {
    List<Finding.Fresh> quickestFirst = new ArrayList<>(doubted);
    quickestFirst.sort(
        Comparator.comparingLong(
                (Finding.Fresh item) -> durations.millisFor(item.entry(), item.input()))
            .thenComparingLong(item -> item.input().stamp().size()));
    List<Finding.Fresh> named =
        quickestFirst.stream()
            .filter(
                item ->
                    item.doubts().stream().anyMatch(doubt -> doubt.mentions(item.input().path())))
            .limit(MOST_TRIED)
            .toList();
    Map<String, Finding.Fresh> chosen = new LinkedHashMap<>();
    named.forEach(item -> chosen.put(item.input().key(), item));
    while (chosen.size() < MOST_TRIED) {
      Set<String> covered = subjectsOf(chosen.values());
      Finding.Fresh best = null;
      long most = 0;
      for (Finding.Fresh item : quickestFirst) {
        long open =
            item.doubts().stream().filter(doubt -> !covered.contains(doubt.subject())).count();
        best = open > most ? item : best;
        most = Math.max(most, open);
      }
      if (best == null) {
        break;
      }
      chosen.put(best.input().key(), best);
    }
    // An upgrade may alter the results of some inputs alone, so it gets all the trials that there
    // are.
    for (Finding.Fresh item : quickestFirst) {
      if (chosen.size() < MOST_TRIED && item.doubts().stream().anyMatch(Change::isOfContent)) {
        chosen.putIfAbsent(item.input().key(), item);
      }
    }
    return List.copyOf(chosen.values());
  }

  private static Set<String> subjectsOf(Collection<Finding.Fresh> items) {
    return items.stream()
        .flatMap(item -> item.doubts().stream())
        .map(Change::subject)
        .collect(Collectors.toSet());
  }

  private static Settled reject(List<Finding.Fresh> items, List<Trials.Tried> tried, String why) {
    Set<String> keys = items.stream().map(item -> item.input().key()).collect(Collectors.toSet());
    return new Settled(
        items.stream().map(Finding.Fresh::asDue).toList(),
        new Survey.Rejection(keys, why),
        tried.stream().map(Trials.Tried::outcome).toList());
  }

  private Settled accept(
      List<Finding.Fresh> doubted,
      List<Finding.Fresh> chosen,
      List<Trials.Tried> tried,
      String what)
      throws IOException {
    Map<String, FoundDependencies> seen = new HashMap<>();
    List<DependencyInference.TrialFacts> trialFacts = new ArrayList<>();
    for (Trials.Tried one : tried) {
      Outcome.Made made = (Outcome.Made) one.outcome();
      trialFacts.add(
          inference.factsOfTrial(
              made.item().input().path(), made.item().entry().dependencies(), made.dependencies()));
      if (made.dependencies().coverage() == Coverage.FULL) {
        seen.put(made.item().key(), made.dependencies());
      }
      Staging.discard(requireNonNull(made.folder()));
    }
    Set<String> covered = subjectsOf(chosen);
    SetSharing sharing = new SetSharing(manifest.dependencySets(), manifest::put);
    List<DueItem> due = new ArrayList<>();
    for (Finding.Fresh item : doubted) {
      Entry entry = item.entry();
      FoundDependencies found = seen.get(entry.key());
      if (found == null
          && !item.doubts().stream().allMatch(doubt -> covered.contains(doubt.subject()))) {
        due.add(item.asDue());
        continue;
      }
      found =
          found != null
              ? found
              : inference.learn(
                  item.input().path(),
                  requireNonNull(entry.made()).at(),
                  entry.dependencies(),
                  item.doubts(),
                  trialFacts,
                  !seen.isEmpty());
      Entry renewed = entry.with(sharing.share(found));
      manifest.put(renewed);
      String newer = inference.newerThanRecord(found);
      if (newer != null) {
        due.add(new DueItem(item.input(), renewed, Reason.DEPENDENCY, null, newer, false));
      }
    }
    List<Change> accepted = chosen.stream().flatMap(item -> item.doubts().stream()).toList();
    manifest.put(inference.noteHarmless(accepted));
    if (!accepted.stream().allMatch(Change::isUnlearned)) {
      reporter.notice(
          what
              + ". That made no difference to "
              + (tried.size() == 1 ? "the item" : "the " + tried.size() + " items")
              + " that stet tried, so "
              + (due.isEmpty()
                  ? "no item in doubt runs"
                  : "only " + due.size() + " of the items in doubt must run")
              + " again.");
    }
    return new Settled(due, Survey.Rejection.NONE, List.of());
  }
}
