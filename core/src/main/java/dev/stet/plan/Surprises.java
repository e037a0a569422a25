package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.recipe.Recipe;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.GroupChanges;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Picks the work that the guard counts: what neither an earlier run nor an earlier step explains.
 */
public final class Surprises {
  private final Settings job;
  private final Recipe recipe;
  private final List<Path> neededFolders;
  private final boolean inputsOnly;
  private final Map<Long, Boolean> explainedRecipes = new HashMap<>();

  /** With {@code inputsOnly}, all but a change of the inputs has passed the guard before. */
  public Surprises(Settings job, Recipe recipe, boolean inputsOnly) {
    this.job = job;
    this.recipe = recipe;
    neededFolders = job.get(Keys.EARLIER_FOLDERS);
    this.inputsOnly = inputsOnly;
  }

  /** A retry is no surprise, and neither is the rest of work that the guard has let pass. */
  List<DueItem> among(Survey survey, Manifest manifest) {
    return survey.due().stream()
        .filter(
            item ->
                !item.isRetry()
                    && item.entry().accepted() != recipe.id()
                    && !item.unconfirmed()
                    && (survey.rejection().keys().contains(item.key())
                        || isUnexplained(item, manifest)))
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

  private boolean isUnexplained(DueItem item, Manifest manifest) {
    boolean ownInputs = job.get(Keys.FROM).isEmpty();
    return switch (item.reason()) {
      case SIZE, CONTENT, MEMBERS -> ownInputs;
      case NEW -> ownInputs || !manifest.exists();
      case UPSTREAM -> false;
      case RECIPE ->
          !inputsOnly
              && !explainedRecipes.computeIfAbsent(
                  requireNonNull(item.entry().made()).recipe(),
                  version -> differsOnlyByNeededFiles(manifest, version));
      case DEPENDENCY -> !inputsOnly && !isNeeded(String.valueOf(item.note()));
      case OUTPUT, FORCED, RETRY, GONE -> !inputsOnly;
    };
  }

  private boolean differsOnlyByNeededFiles(Manifest manifest, long version) {
    return !neededFolders.isEmpty()
        && manifest
            .recipe(version)
            .map(recipe::changesFrom)
            .filter(
                changes ->
                    changes.stream()
                        .allMatch(
                            change ->
                                change.part().startsWith("file ")
                                    && isNeeded(change.part().substring("file ".length()))))
            .isPresent();
  }

  /** Whether a text starts with the path of an earlier step's output. */
  private boolean isNeeded(String text) {
    for (Path folder : neededFolders) {
      String path =
          "/"
              + Names.normalize(
                  text.startsWith("/") ? text : Names.whole(job.directory()) + "/" + text);
      if (Names.isWithin(path, Names.whole(folder)) || path.startsWith(Names.whole(folder) + " ")) {
        return true;
      }
    }
    return false;
  }
}
