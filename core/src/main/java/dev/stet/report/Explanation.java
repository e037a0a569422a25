package dev.stet.report;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Why an input is fresh or not.
 *
 * @param path the input, relative to {@code src}
 * @param selected whether the job's globs select it; if not, it is left alone
 * @param reason what {@code plan} says of it; empty if it would be skipped
 * @param notes details: a missing output, a deferral, a change that the policy cannot see
 * @param members the files of an input of several, relative to its folder, or the inputs of a group
 * @param current its facts today; empty if it is gone or cannot be read
 * @param recipeChanges how today's recipe differs from the recorded one
 * @param dependencies what its result came from besides the input, with the job's own files first
 * @param dependents the inputs that depend on this file. It may be no input itself, and is then not
 *     selected.
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 * @param cause the item of an earlier step that it waits for
 */
public record Explanation(
    String path,
    boolean selected,
    Optional<Reason> reason,
    List<String> notes,
    List<String> members,
    Optional<Lineage> recorded,
    Optional<Fingerprint> current,
    List<RecipeChange> recipeChanges,
    Optional<Failing> failing,
    List<DependencyStatus> dependencies,
    List<String> dependents,
    String step,
    Map<String, String> each,
    Optional<Explanation> cause) {
  /** Whether the job selects it, and a run would skip it. */
  public boolean fresh() {
    return selected && reason.isEmpty();
  }
}
