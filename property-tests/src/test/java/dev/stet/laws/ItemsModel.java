package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The model of the items: a run does what a simple cache would, and leaves the same outputs. */
final class ItemsModel {
  private record Made(String content, ModelRecipe recipe) {}

  private final Project project;
  boolean hasUndo;

  /** What each recorded input last made, while those files are known to be as it left them. */
  private final Map<String, Made> published = new HashMap<>();

  /** The same for inputs that were pruned and whose outputs were kept. */
  private final Map<String, Made> kept = new HashMap<>();

  /** Inputs that need work whatever their content: they failed, were forced or lost an output. */
  private final Set<String> due = new HashSet<>();

  /** Inputs that a fault or a race may or may not have left to do. */
  private final Set<String> unsure = new HashSet<>();

  /** Inputs that may have other files than {@link #published} says. */
  private final Set<String> withUnknownFiles = new HashSet<>();

  ItemsModel(Project project) {
    this.project = project;
  }

  void doubt(String input) {
    unsure.add(input);
    withUnknownFiles.add(input);
  }

  /** Which inputs have outputs in the new out is not known before they have run. */
  void noteNewOut() {
    Edit.ALL_INPUTS.forEach(this::doubt);
    kept.clear();
  }

  /** Even a run that meets a fault must leave alone the inputs that are not selected. */
  void noteFault() {
    Edit.ALL_INPUTS.stream().filter(project.globs::selects).forEach(this::doubt);
    checkUnselected(project.outputs());
    unselectedAndGone().forEach(this::doubt);
  }

  void check(Heard run, Step.Flags flags) {
    Map<String, Item> items = new HashMap<>();
    run.items.forEach(item -> items.put(item.path(), item));
    assertThat(items.keySet()).as("the items are selected").allMatch(project.globs::selects);
    Map<String, String> outputs = project.outputs();
    Map<String, String> inputs = project.selectedInputs();
    for (String input : Edit.ALL_INPUTS) {
      if (inputs.containsKey(input) && flags.covers(input)) {
        checkPresent(input, inputs.get(input), items, flags.forces(), outputs);
      } else if (project.globs.selects(input) && flags != Step.Flags.ONLY_SUBFOLDER) {
        checkAbsent(input, items.get(input));
      }
    }
    checkUnselected(outputs);
    if (flags != Step.Flags.ONLY_SUBFOLDER) {
      unselectedAndGone().forEach(this::forget);
    }
  }

  private List<String> unselectedAndGone() {
    return Edit.ALL_INPUTS.stream()
        .filter(input -> !project.globs.selects(input) && !project.inputs().containsKey(input))
        .toList();
  }

  /** Its record is dropped. A job that deletes or undoes still owes that, if the globs widen. */
  private void forget(String input) {
    if (project.world.isMirror() || hasUndo) {
      if (published.containsKey(input)) {
        due.add(input);
      }
      return;
    }
    Made last = published.remove(input);
    due.remove(input);
    if (project.world.keepsOutputs() && last != null) {
      kept.put(input, last);
      withUnknownFiles.add(input);
    }
  }

  /** The files that are known to be outputs of inputs which exist, whether selected or not. */
  Map<String, String> currentOutputs() {
    Map<String, String> files = new TreeMap<>();
    project.inputs().keySet().forEach(input -> files.putAll(knownFiles(input)));
    return files;
  }

  /** What {@code after} must see at the end of this run, unless that is unknown or it may wait. */
  Optional<Map<String, String>> selectedOutputs(Heard run, Step.Flags flags) {
    Set<String> inputs = project.selectedInputs().keySet();
    Set<String> failed = run.paths(Result.FAILED);
    if (flags == Step.Flags.ONLY_SUBFOLDER
        || !run.paths(Result.DEFERRED).isEmpty()
        || !inputs.containsAll(failed)
        || (!project.world.hasOut() && !failed.isEmpty())) {
      return Optional.empty();
    }
    Map<String, String> files = new TreeMap<>();
    for (String input : inputs) {
      Made last = published.get(input);
      if (withUnknownFiles.contains(input)
          || (last != null && !last.recipe.equals(project.recipe))) {
        return Optional.empty();
      }
      files.putAll(knownFiles(input));
    }
    return Optional.of(files);
  }

  /**
   * stet never deletes a kept file to make room for a folder, or the reverse. The item fails and
   * asks the user to move it, which the model then does.
   */
  boolean isBlockedByAKeptOutput(Item item) {
    return project.world.keepsOutputs()
        && item.failure().filter(failure -> failure.error().contains("Move it")).isPresent()
        && ModelRecipe.possibleInputsOf(project.recipe.outputOf(item.path())).size() > 1;
  }

  void damageOutput(Step.DamageOutput damage) {
    String input = damage.input();
    Made last = kept.containsKey(input) ? kept.get(input) : published.get(input);
    if (last == null
        || unsure.contains(input)
        || !last.recipe.equals(project.recipe)
        || project.world.kind() == World.Kind.UNCHECKED
        || !project.world.hasOut()) {
      return;
    }
    Map.Entry<String, String> output = new TreeMap<>(filesOf(input, last)).lastEntry();
    if (!output.getValue().equals(project.outputs().get(output.getKey()))) {
      return;
    }
    if (damage.remove()) {
      project.delete(project.out + "/" + output.getKey());
    } else {
      // An output is judged by size and mtime, so this keeps the size and lets the mtime change.
      project.disk.pass(project.world.stamps().tick());
      project.write(
          project.out + "/" + output.getKey(),
          output.getValue().replace('|', CleanModel.USERS_MARK));
    }
    due.add(input);
    withUnknownFiles.add(input);
  }

  private void checkPresent(
      String input,
      String content,
      Map<String, Item> items,
      boolean force,
      Map<String, String> outputs) {
    Item item = items.get(input);
    Made current = new Made(content, project.recipe);
    if (force || !unsure.contains(input)) {
      assertThat(item != null)
          .as("whether %s needed work: %s", input, item)
          .isEqualTo(force || due.contains(input) || !current.equals(published.get(input)));
    }
    if (kept.remove(input) != null && !force && !unsure.contains(input)) {
      assertThat(item.reason())
          .as("the reason of %s, which came back", input)
          .isEqualTo(Reason.NEW);
    }
    if (item != null && item.result() == Result.DEFERRED) {
      if (force) {
        due.add(input);
      }
      return;
    }
    unsure.remove(input);
    if (item != null && item.result() == Result.FAILED) {
      if (isBlockedByAKeptOutput(item)) {
        project.delete(project.out + "/" + project.recipe.outputOf(input));
        withUnknownFiles.add(input);
      } else if (!isBlockedByAFailedUndo(item, items)) {
        assertThat(project.broken).as("the broken inputs, after %s", item).contains(input);
      }
      due.add(input);
      if (!project.world.hasOut()) {
        withUnknownFiles.add(input);
      }
    } else {
      assertThat(outputs)
          .as("the outputs of " + input)
          .containsAllEntriesOf(filesOf(input, current));
      published.put(input, current);
      due.remove(input);
      withUnknownFiles.remove(input);
    }
    if (item != null) {
      doubtThoseWhoseOutputItTook(input);
    }
  }

  /** A gone input owns its outputs until its undo succeeds, even if another now wants the name. */
  private boolean isBlockedByAFailedUndo(Item item, Map<String, Item> items) {
    String error = item.failure().orElseThrow().error();
    return ModelRecipe.possibleInputsOf(project.recipe.outputOf(item.path())).stream()
        .map(items::get)
        .anyMatch(
            holder ->
                holder != null
                    && holder.reason() == Reason.GONE
                    && holder.result() == Result.FAILED
                    && error.contains("it is an output of " + holder.path() + ". "));
  }

  private void checkAbsent(String input, Item item) {
    if (item == null) {
      assertThat(published.containsKey(input) && !unsure.contains(input))
          .as("whether %s should have been found gone", input)
          .isFalse();
      return;
    }
    assertThat(item.reason()).isEqualTo(Reason.GONE);
    if (item.result() == Result.FAILED) {
      due.add(input);
    } else if (item.result() == Result.PRUNED) {
      Made last = published.remove(input);
      due.remove(input);
      unsure.remove(input);
      if (project.world.keepsOutputs() && last != null) {
        kept.put(input, last);
        withUnknownFiles.add(input);
      }
    }
  }

  private void checkUnselected(Map<String, String> outputs) {
    for (String input : Edit.ALL_INPUTS) {
      if (!project.globs.selects(input)) {
        assertThat(outputs.entrySet())
            .as("the outputs, with %s not selected", input)
            .containsAll(knownFiles(input).entrySet());
      }
    }
  }

  /** Under another out-name, one input's output may have the name that another's had. */
  private void doubtThoseWhoseOutputItTook(String input) {
    published.forEach(
        (other, old) -> {
          if (!other.equals(input)
              && old.recipe.outputOf(other).equals(project.recipe.outputOf(input))) {
            doubt(other);
          }
        });
  }

  private Map<String, String> knownFiles(String input) {
    Made last = published.get(input);
    return last == null || withUnknownFiles.contains(input) ? Map.of() : filesOf(input, last);
  }

  private Map<String, String> filesOf(String input, Made made) {
    return project.rebuilt(input, made.content, made.recipe);
  }
}
