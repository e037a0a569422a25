package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.recipe.Recipe;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.GroupChanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Picks the work that the guard counts: what neither an earlier run nor an earlier step explains.
 */
public final class UnexpectedWork {
  private final Settings job;
  private final Recipe recipe;
  private final Predicate<String> isFromOtherStep;
  private final boolean hasWaited;
  private final Map<Long, Boolean> explainedRecipes = new HashMap<>();
  private final Map<String, Boolean> explainedFiles = new HashMap<>();

  /**
   * Takes what can explain a change.
   *
   * @param isFromOtherStep whether the dependency with this name is the work of another step
   * @param hasWaited whether the step has waited for work that may have built its probe's tool
   */
  public UnexpectedWork(
      Settings job, Recipe recipe, Predicate<String> isFromOtherStep, boolean hasWaited) {
    this.job = job;
    this.recipe = recipe;
    this.isFromOtherStep = isFromOtherStep;
    this.hasWaited = hasWaited;
  }

  /** A retry is no surprise, and neither is the rest of work that the guard has let pass. */
  List<DueItem> among(
      Survey survey, Predicate<DueItem> isAccepted, Manifest manifest, boolean hadManifest) {
    return survey.due().stream()
        .filter(
            item ->
                !isAccepted.test(item)
                    && !item.isRetry()
                    && item.entry().accepted() != recipe.id()
                    && !item.unconfirmed()
                    && (survey.rejection().keys().contains(item.key())
                        || isUnexplained(item, manifest, hadManifest)))
        .toList();
  }

  /**
   * How many inputs these items stand for. A group counts as its new and changed members.
   *
   * @param many whether there are enough items for a group that is redone for another reason to
   *     count whole
   */
  static long inputsOf(List<DueItem> items, boolean many) {
    long inputs = 0;
    for (DueItem item : items) {
      Entry.Made made = item.entry().made();
      if (made != null && item.input().isGroup() && Verdicts.isOfInput(item.reason())) {
        GroupChanges changes = GroupChanges.of(made.reading(), item.input());
        inputs += changes.added().size() + changes.restamped();
      } else {
        inputs += many ? item.input().count() : 1;
      }
    }
    return inputs;
  }

  private boolean isUnexplained(DueItem item, Manifest manifest, boolean hadManifest) {
    boolean ownInputs = job.get(Keys.FROM).isEmpty();
    return switch (item.reason()) {
      case SIZE, CONTENT, MEMBERS -> ownInputs;
      case NEW -> ownInputs || !hadManifest;
      case UPSTREAM, ALWAYS -> false;
      case RECIPE ->
          !explainedRecipes.computeIfAbsent(
              requireNonNull(item.entry().made()).recipe(),
              version ->
                  manifest
                      .recipe(version)
                      .map(recipe::changesFrom)
                      .filter(this::areExplained)
                      .isPresent());
      case DEPENDENCY -> item.change() == null || !isExplained(item.change().name());
      case OUTPUT, FORCED, RETRY, GONE -> true;
    };
  }

  private boolean areExplained(List<RecipeChange> changes) {
    for (RecipeChange change : changes) {
      String[] words = change.part().split(" ", 2);
      boolean explained =
          words[0].equals("file") ? isExplained(words[1]) : hasWaited && words[0].equals("probe");
      if (!explained) {
        return false;
      }
    }
    return !changes.isEmpty();
  }

  private boolean isExplained(String file) {
    return !file.isEmpty() && explainedFiles.computeIfAbsent(file, isFromOtherStep::test);
  }
}
