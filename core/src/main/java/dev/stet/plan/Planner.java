package dev.stet.plan;

import dev.stet.dependency.Change;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the surveys of one step into plans: it checks the names of outputs, and asks the guard. */
public final class Planner {
  private final Settings job;
  private final InputScope scope;
  private final Destination destination;
  private final Manifest manifest;
  private final @Nullable Guard guard;
  private final Reporter reporter;
  private final OutputNames names;
  private final boolean hadManifest;

  /** {@code guard} is null if none is asked. */
  public Planner(
      Settings job,
      InputScope scope,
      Destination destination,
      Manifest manifest,
      OutputNames names,
      @Nullable Guard guard,
      Reporter reporter) {
    this.names = names;
    this.job = job;
    this.scope = scope;
    this.destination = destination;
    this.manifest = manifest;
    this.guard = guard;
    this.reporter = reporter;
    hadManifest = manifest.exists();
  }

  /**
   * Plans a survey, or further work that was found since. {@code check} is what found it.
   *
   * @param isWhole whether it has all the work that is left. Only then is the guard asked.
   * @param isFree whether an item is left out of the guard's count, since no command will run
   */
  public WorkPlan plan(Survey survey, ItemCheck check, boolean isWhole, Predicate<DueItem> isFree)
      throws IOException {
    RunOptions options = check.policy().options();
    names.add(destination, manifest, survey, isWhole, entry -> isCurrent(entry, check.recipe()));
    boolean accepted = options.yes() || options.force() || isFirstRun(survey);
    Optional<String> objection =
        guard != null && isWhole && !survey.isIdle()
            ? guard.judge(
                manifest,
                hadManifest,
                survey,
                accepted ? _ -> true : isFree,
                options.allowDeletes())
            : Optional.empty();
    if (guard != null && isWhole && objection.isEmpty()) {
      explainSurprises(survey);
    }
    return new WorkPlan(survey, names, check.dependencies(), options, accepted, objection);
  }

  /** The guard lets a small job pass, so it never gives these causes there. */
  private void explainSurprises(Survey survey) {
    Optional<Change> change = Guard.changeOfCaller(survey.due());
    if (change.isPresent()) {
      reporter.warn(
          "results may change, since " + change.get().text() + ". " + Guard.SET_ENVIRONMENT);
    }
    if (!survey.rejection().keys().isEmpty()) {
      reporter.notice(survey.rejection().why());
    }
  }

  /**
   * The plan of a whole survey as the API shows it. {@code tracked} are the files of the recipe.
   */
  public Plan report(
      WorkPlan plan, List<String> tracked, boolean afterDue, Predicate<DueItem> isCached) {
    Survey survey = plan.survey();
    warnOfDoubts(survey.doubted(), plan.options());
    List<Item> items = new ArrayList<>();
    survey
        .gone()
        .forEach(entry -> items.add(DueItem.reportGone(entry, Result.PLANNED, null, null)));
    long deferred = 0;
    List<DueItem> toRun = new ArrayList<>();
    for (DueItem item : survey.due()) {
      String output = destination.mainOutput(item.key());
      Result result = isCached.test(item) ? Result.RESTORED : Result.PLANNED;
      if (result == Result.PLANNED) {
        toRun.add(item);
      }
      items.add(
          item.report(
              item.deferred() ? Result.DEFERRED : result,
              output.isEmpty() ? List.of() : List.of(output),
              item.note()));
      deferred += item.deferred() ? 1 : 0;
    }
    reporter.surveyed(survey, plan.objection().isPresent(), job.commandsAtOnce());
    return new Plan(
        reporter.recipe(),
        tracked,
        Collections.unmodifiableList(items),
        reporter.summary(deferred, survey.due().size() - toRun.size()),
        plan.objection(),
        afterDue,
        survey.durations().estimate(toRun, job.commandsAtOnce()));
  }

  /** Whether an entry is of today's recipe, and its input is selected and exists. */
  private boolean isCurrent(Entry entry, CurrentRecipe recipe) {
    return entry.made() != null
        && recipe.matches(entry.made())
        && scope.selects(entry)
        && entry.inputs().stream().anyMatch(scope.source()::holds);
  }

  /** Says what is in doubt where no trial will follow. */
  public void warnOfDoubts(List<Finding.Fresh> doubted, RunOptions options) {
    if (doubted.isEmpty() || (job.canBeTried() && !options.readAll())) {
      return;
    }
    reporter.warn(
        doubted.size()
            + " of the items are in doubt and may be out of date, since "
            + Change.describe(doubted.stream().flatMap(item -> item.doubts().stream()))
            + ". "
            + (job.canBeTried()
                ? "The next apply runs a few of them, to see if their outputs change."
                : "stet cannot test that, because the job has no out, or has an undo line. Redo them with `stet apply --force`, or accept them with `stet adopt`."));
  }

  /**
   * A mistyped glob would otherwise look like a night with nothing to do. Call this once all inputs
   * are known.
   *
   * @param selected how many inputs the globs select
   * @param examined how many of those are within {@code --only}
   */
  public void warnOfIdleGlobs(long selected, long examined) throws IOException {
    if (selected > 0 && examined == 0 && scope.selection().isLimited()) {
      reporter.warn(
          "--only "
              + String.join(" ", job.get(Keys.ONLY))
              + " matches none of the "
              + selected
              + " inputs. Give paths relative to src, or globs.");
    }
    List<String> patterns = new ArrayList<>();
    if (!job.get(Keys.INCLUDE).isEmpty()) {
      patterns.add("include " + String.join(" ", job.get(Keys.INCLUDE)));
    }
    job.get(Keys.MATCH).ifPresent(pattern -> patterns.add("match " + pattern));
    if (selected == 0 && !hadManifest && !patterns.isEmpty() && !scope.source().isEmpty()) {
      reporter.warn(
          String.join(" with ", patterns) + " selects nothing in " + scope.source().describe(""));
    }
  }

  private boolean isFirstRun(Survey survey) {
    if (hadManifest || !destination.hasOutputs()) {
      return !hadManifest;
    }
    return Stream.concat(
            survey.due().stream().map(DueItem::key), survey.leftOut().stream().map(Entry::key))
        .noneMatch(input -> destination.exists(destination.mainOutput(input)));
  }
}
