package dev.stet.plan;

import dev.stet.dependency.JobDependencies;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.recipe.Recipe;
import dev.stet.report.RecipeChange;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Today's recipe, and the rule for whether a record was made with it. It is thread-safe. */
public final class CurrentRecipe {
  private final JobDependencies dependencies;
  private final Recipe recipe;
  private final Manifest manifest;
  private final long newestAddedFile;
  private final Map<Long, List<RecipeChange>> changes = new ConcurrentHashMap<>();

  public CurrentRecipe(JobDependencies dependencies, Manifest manifest) {
    this.dependencies = dependencies;
    this.manifest = manifest;
    recipe = dependencies.recipe();
    newestAddedFile = dependencies.recipeFiles().newestAddedFile();
  }

  public Recipe recipe() {
    return recipe;
  }

  public long version() {
    return recipe.version();
  }

  /** Whether the record's recipe is today's, or differs only in how it says the same. */
  public boolean matches(Entry.Made made) {
    if (made.recipe() == recipe.version()) {
      return true;
    }
    Recipe before = manifest.recipe(made.recipe()).orElse(null);
    if (before == null) {
      return false;
    }
    for (RecipeChange change :
        changes.computeIfAbsent(made.recipe(), _ -> recipe.changesFrom(before))) {
      if (!dependencies.onlyMovesVariable(change, before, made.dependencies())
          && !comesWithUpgrade(change, made)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Before 0.3 strict was off unless a job said otherwise. A record from stet 0.1.0 also takes the
   * files that it did not count as they are, unless one is newer.
   */
  private boolean comesWithUpgrade(RecipeChange change, Entry.Made made) {
    return change.part().equals("strict")
        ? dependencies.isFromEarlierRelease(made.dependencies())
        : made.reading().parts() == null
            && recipe.addedParts().containsKey(change.part())
            && newestAddedFile <= made.at();
  }
}
