package dev.stet.plan;

import dev.stet.dependency.Change;
import dev.stet.dependency.DependencyCheck;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a survey into a plan: it checks the names of outputs, and asks the guard. */
public record Planner(
    Settings job, Surveyor surveyor, Destination destination, AfterCheck after, Reporter reporter) {

  /** {@code guard} is null if none is asked. {@code tracked} are the files of the recipe. */
  public WorkPlan plan(
      Manifest manifest,
      Survey survey,
      RunOptions options,
      @Nullable Guard guard,
      List<String> tracked)
      throws IOException {
    warnOfIdleGlobs(manifest, survey.counts());
    DependencyCheck dependencies = surveyor.check().dependencies();
    warnOfDoubts(survey.doubted(), options);
    OutputNames names = OutputNames.of(destination, manifest, survey, surveyor::isCurrent);
    boolean accepted = options.yes() || options.force() || isFirstRun(manifest, survey);
    Optional<String> objection =
        guard != null && !survey.isIdle()
            ? guard.judge(manifest, survey, accepted, options.allowDeletes())
            : Optional.empty();
    List<Item> items = new ArrayList<>();
    survey
        .gone()
        .forEach(entry -> items.add(DueItem.reportGone(entry, Result.PLANNED, null, null)));
    long deferred = 0;
    for (DueItem item : survey.due()) {
      String output = destination.mainOutput(item.key());
      items.add(
          item.report(
              item.deferred() ? Result.DEFERRED : Result.PLANNED,
              output.isEmpty() ? List.of() : List.of(output),
              item.note()));
      deferred += item.deferred() ? 1 : 0;
    }
    reporter.surveyed(survey, objection.isPresent(), job.get(Keys.JOBS));
    Plan plan =
        new Plan(
            reporter.recipe(),
            tracked,
            Collections.unmodifiableList(items),
            reporter.summary(deferred),
            objection,
            survey.counts().recorded() > 0 && after.isDue(manifest),
            survey.durations().estimate(survey.due(), job.get(Keys.JOBS)));

    return new WorkPlan(survey, names, dependencies, options, accepted, plan);
  }

  /** Says what is in doubt where no trial will follow. */
  private void warnOfDoubts(List<Finding.Fresh> doubted, RunOptions options) {
    if (doubted.isEmpty() || (job.canBeTried() && !options.readAll())) {
      return;
    }
    reporter.warn(
        doubted.size()
            + " of the inputs are in doubt, since "
            + Change.describe(doubted.stream().flatMap(item -> item.doubts().stream()))
            + ". "
            + (job.canBeTried()
                ? "The next apply tries a few."
                : "Their command has effects, so it cannot be tried. Redo them with `stet apply --force`, or accept them with `stet adopt`."));
  }

  /** A mistyped glob would otherwise look like a night with nothing to do. */
  private void warnOfIdleGlobs(Manifest manifest, Survey.InputCounts counts) throws IOException {
    Source source = surveyor.source();
    if (counts.selected() > 0 && counts.examined() == 0) {
      reporter.warn(
          "--only "
              + String.join(" ", job.get(Keys.ONLY))
              + " matches none of the "
              + counts.selected()
              + " inputs. Give paths from src, or globs.");
    } else if (counts.selected() == 0
        && !manifest.exists()
        && !job.get(Keys.INCLUDE).isEmpty()
        && !source.isEmpty()) {
      reporter.warn(
          "include "
              + String.join(" ", job.get(Keys.INCLUDE))
              + " selects nothing in "
              + source.describe(""));
    }
  }

  private boolean isFirstRun(Manifest manifest, Survey survey) {
    if (manifest.exists() || !destination.hasOutputs()) {
      return !manifest.exists();
    }
    return Stream.concat(
            survey.due().stream().map(DueItem::key), survey.leftOut().stream().map(Entry::key))
        .noneMatch(input -> destination.exists(destination.mainOutput(input)));
  }
}
