package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Change;
import dev.stet.manifest.Manifest;
import dev.stet.recipe.Recipe;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.ItemKey;
import dev.stet.store.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stops a run that looks like an accident, and says what probably happened. */
public record Guard(
    Settings job,
    Recipe recipe,
    Source source,
    UnexpectedWork unexpectedWork,
    EarlierSteps earlier) {
  static final String SET_ENVIRONMENT =
      "If this run comes from cron or another shell, give it the PATH and the variables of the earlier runs. You can also set a variable for all runs, in env in the job file.";

  private static final int CHANGES_SHOWN = 8;
  private static final int VALUE_SHOWN = 120;

  /** Returns what to tell the user, if the run must stop. */
  Optional<String> judge(
      Manifest manifest,
      boolean hadManifest,
      Survey survey,
      Predicate<DueItem> isAccepted,
      boolean allowDeletes)
      throws IOException {
    GuardLimit limit = new GuardLimit(job.get(Keys.GUARD));
    Survey.InputCounts counts = survey.counts();
    List<String> objections = new ArrayList<>();
    if (!allowDeletes && limit.tooManyGone(lostInputs(survey).count(), counts.recorded())) {
      List<String> lost = lostInputs(survey).filter(earlier.explainedLosses().negate()).toList();
      if (limit.tooManyGone(lost.size(), counts.recorded())) {
        objections.add(describeLoss(lost, counts.recorded()));
      }
    }

    List<DueItem> unexpected = unexpectedWork.among(survey, isAccepted, manifest, hadManifest);
    long inputs = UnexpectedWork.inputsOf(unexpected, limit.tooMany(unexpected.size(), 0));
    if (limit.tooMany(inputs, counts.members())) {
      objections.add(
          inputs
              + " of "
              + counts.members()
              + " inputs need work, which is more than the guard allows ("
              + limit.share()
              + ").\n"
              + (survey.rejection().keys().isEmpty()
                  ? likelyCause(manifest, hadManifest, unexpected)
                  : survey.rejection().why())
              + "\nTo do the work, run again with --yes.");
    }
    return objections.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", objections));
  }

  private String describeLoss(List<String> lost, long recorded) {
    List<String> from = job.get(Keys.FROM);
    String question =
        job.get(Keys.ROWS).isPresent()
            ? "Was " + source.describe("") + " cut short, or did its first column change?"
            : from.isEmpty()
                ? "Is " + source.describe("") + " mounted, and is it the right folder?"
                : "They were outputs of "
                    + String.join(" or ", from)
                    + ", which no longer makes them, though their inputs are still there. Was an archive or a sheet cut short, or did that step change?";
    return lost.size()
        + " of "
        + recorded
        + " recorded inputs are gone, such as "
        + lost.getFirst()
        + ".\n"
        + question
        + "\nIf they are gone for good, run again with --allow-deletes"
        + (job.deletesGone() ? ", which deletes their outputs." : ".");
  }

  /** The recorded inputs that are gone. A member in a folder that cannot be read is not gone. */
  private static Stream<String> lostInputs(Survey survey) {
    return Stream.concat(
        survey.gone().stream()
            .filter(entry -> entry.made() != null)
            .flatMap(entry -> entry.inputs().stream()),
        survey.due().stream()
            .filter(item -> item.waitsFor() == null || !item.waitsFor().step().isEmpty())
            .flatMap(item -> item.lostMembers().stream()));
  }

  private String likelyCause(Manifest manifest, boolean hadManifest, List<DueItem> items) {
    if (!hadManifest) {
      return "There is no manifest in "
          + job.stateName()
          + ", yet outputs exist.\nIf they are current, `stet adopt` records them without running anything.";
    }
    Reason commonest = commonest(items.stream().map(DueItem::reason));
    List<DueItem> alike = items.stream().filter(item -> item.reason() == commonest).toList();
    String example = ", such as " + ItemKey.show(alike.getFirst().key());
    return switch (commonest) {
      case RECIPE -> recipeChanges(manifest, alike);
      case NEW ->
          alike.size()
              + " are new"
              + example
              + ". Did src or the globs change, or a folder's name?\nIf their outputs exist and are current, `stet adopt` records them.";
      case SIZE, CONTENT -> "Their content changed" + example + ". Were they all exported again?";
      case DEPENDENCY ->
          "Something that they depend on changed: "
              + commonest(alike.stream().map(item -> String.valueOf(item.note())))
              + ".\n"
              + (changeOfCaller(alike).isPresent() ? SET_ENVIRONMENT : advice());
      case OUTPUT ->
          "Their outputs are missing or altered: "
              + alike.getFirst().note()
              + ". Is out the right folder, and does another program write to it?";
      case MEMBERS ->
          "Their groups have other members" + example + ": " + alike.getFirst().note() + ".";
      case FORCED, RETRY, GONE, UPSTREAM, ALWAYS ->
          "They are left over from an unfinished run with --force and a different recipe.";
    };
  }

  private String recipeChanges(Manifest manifest, List<DueItem> items) {
    long recorded =
        commonest(items.stream().map(item -> requireNonNull(item.entry().made()).recipe()));
    List<RecipeChange> changes =
        manifest.recipe(recorded).map(recipe::changesFrom).orElse(List.of());
    StringBuilder text = new StringBuilder("The recipe changed:\n");
    for (RecipeChange change : changes.subList(0, Math.min(CHANGES_SHOWN, changes.size()))) {
      text.append("  ").append(change.part()).append(": ").append(describe(change)).append('\n');
    }
    if (changes.size() > CHANGES_SHOWN) {
      text.append("  and ")
          .append(changes.size() - CHANGES_SHOWN)
          .append(" more; `stet why` shows all\n");
    }
    return text.append(advice()).toString();
  }

  static Optional<Change> changeOfCaller(List<DueItem> items) {
    for (DueItem item : items) {
      if (item.change() != null && item.change().isOfOtherCaller()) {
        return Optional.of(item.change());
      }
    }
    return Optional.empty();
  }

  private String advice() {
    return job.canBeTried()
        ? "`stet try` shows whether that alters the outputs. If it does not, `stet adopt` records them as current."
        : "If that cannot alter any result, `stet adopt` records them as current.";
  }

  private static String describe(RecipeChange change) {
    if (change.recorded().isEmpty() || change.current().isEmpty()) {
      return change.recorded().isEmpty() ? "added" : "removed";
    }
    boolean digests =
        change.part().matches("(?s)(file|env|depends-env) .*")
            || Recipe.isDigest(change.current().get());
    return digests
        ? "changed"
        : brief(change.recorded().get()) + " -> " + brief(change.current().get());
  }

  private static String brief(String value) {
    String line = value.strip().replace('\n', ' ');
    return line.length() > VALUE_SHOWN ? line.substring(0, VALUE_SHOWN) + "..." : line;
  }

  private static <T> T commonest(Stream<T> values) {
    Map<T, Long> counts =
        values.collect(
            Collectors.groupingBy(value -> value, LinkedHashMap::new, Collectors.counting()));
    return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
