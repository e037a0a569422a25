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
  private final Map<Long, List<RecipeChange>> changes = new ConcurrentHashMap<>();

  public CurrentRecipe(JobDependencies dependencies, Manifest manifest) {
    this.dependencies = dependencies;
    this.manifest = manifest;
    recipe = dependencies.recipe();
  }

  public Recipe recipe() {
    return recipe;
  }

  public long id() {
    return recipe.id();
  }

  /** Whether the record's recipe is today's, or differs only in how it says the same. */
  public boolean matches(Entry.Made made) {
    if (made.recipe() == recipe.id()) {
      return true;
    }
    Recipe before = manifest.recipe(made.recipe()).orElse(null);
    if (before == null) {
      return false;
    }
    for (RecipeChange change :
        changes.computeIfAbsent(made.recipe(), _ -> recipe.changesFrom(before))) {
      if (!dependencies.onlyMovesVariable(change, before, made.dependencies())
          && !isTakenAsItIs(change, made)
          && !dependencies.onlyDropsUnusedParam(change)) {
        return false;
      }
    }
    return true;
  }

  /** A record that does not say how its command was started takes today's way as it is. */
  private boolean isTakenAsItIs(RecipeChange change, Entry.Made made) {
    return change.part().equals("strict") && dependencies.lacksVariables(made.dependencies());
  }
}
