package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.KeptOutput;
import dev.stet.report.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The model of {@code clean}: which files it must remove, and which it must leave. */
final class CleanModel {
  /** Only a user writes this character into {@code out}. */
  static final char USERS_MARK = '!';

  private final Project project;

  /** Inputs that a run may have made outputs for, and that no run has pruned since. */
  private final Set<String> recorded = new HashSet<>();

  CleanModel(Project project) {
    this.project = project;
  }

  void noteRun(Heard run, boolean metFault) {
    recorded.addAll(project.inputs().keySet());
    if (!metFault) {
      recorded.removeAll(run.paths(Result.PRUNED));
    }
  }

  /**
   * A file that the user wrote is still there, was set aside, or gave way to an output of its name.
   */
  void assertUsersFilesAreLeft(Map<String, String> before) {
    Map<String, String> lost = new TreeMap<>(before);
    lost.keySet().removeAll(project.outputs().keySet());
    lost.values().removeIf(text -> !isUsers(text));
    if (!lost.isEmpty()) {
      assertThat(project.files(project.out + "/.stet").values())
          .as("what was set aside of %s", lost)
          .containsAll(lost.values());
    }
  }

  /**
   * Lists the kept outputs and then removes them.
   *
   * @param current the outputs that are known to be those of present inputs
   */
  void clean(Set<String> current) {
    Map<String, String> before = project.outputs();
    List<KeptOutput> listed = call();
    assertThat(project.outputs()).as("the outputs, after clean only listed").isEqualTo(before);
    assertThat(listed).noneMatch(KeptOutput::removed);

    List<KeptOutput> handled = call(Option.YES);

    Set<String> removed = checkRemoved(before, project.outputs(), current);
    assertThat(handled).allMatch(kept -> kept.error().isEmpty());
    assertThat(handled.stream().filter(KeptOutput::removed).map(KeptOutput::path))
        .filteredOn(before::containsKey)
        .as("what clean says that it removed")
        .containsExactlyInAnyOrderElementsOf(removed);
    assertThat(listed.stream().filter(kept -> kept.objection().isEmpty()).map(KeptOutput::path))
        .filteredOn(before::containsKey)
        .as("what clean said that it would remove")
        .containsExactlyInAnyOrderElementsOf(removed);
    if (project.world.keepsOutputs()) {
      project
          .outputs()
          .forEach(
              (file, text) ->
                  assertThat(mustGo(file, text)).as("whether %s should be gone", file).isFalse());
    }
  }

  void cleanWithFault(Step.FaultDuringClean fault, Set<String> current) {
    Map<String, String> before = project.outputs();
    project.disk.failAt(fault.step(), fault.fault());
    Map<String, String> left = new TreeMap<>();
    StetException stop =
        project.run(
                _ -> {},
                stet -> {
                  try {
                    stet.clean(Option.YES);
                  } finally {
                    // The loss of power comes next, and may take back what a killed run had not
                    // synced.
                    left.putAll(project.outputs());
                  }
                })
            .stop;
    if (stop != null) {
      assertThat(stop.kind()).as(stop.getMessage()).isEqualTo(StetException.Kind.CANNOT_RUN);
    }
    checkRemoved(before, left, current);
  }

  /** After a run of all inputs and a clean, nothing of stet's is left that a rebuild lacks. */
  void assertOnlyRebuiltOutputsAreLeft() {
    Map<String, String> rebuilt = project.rebuilt();
    Map<String, String> outputs = project.outputs();
    outputs
        .entrySet()
        .removeIf(
            file -> !rebuilt.containsKey(file.getKey()) && mayStay(file.getKey(), file.getValue()));
    assertThat(outputs).as("the outputs after clean, beside a full rebuild's").isEqualTo(rebuilt);
  }

  /** Returns the files that are gone, and asserts that none of them had to stay. */
  private Set<String> checkRemoved(
      Map<String, String> before, Map<String, String> left, Set<String> current) {
    assertThat(before.entrySet()).as("the outputs before clean").containsAll(left.entrySet());
    Map<String, String> removed = new TreeMap<>(before);
    removed.keySet().removeAll(left.keySet());
    Set<String> present = project.inputs().keySet();
    assertThat(removed.entrySet())
        .as("what clean removed")
        .noneMatch(file -> !project.world.keepsOutputs() || isUsers(file.getValue()))
        .noneMatch(file -> current.contains(file.getKey()))
        .noneMatch(file -> present.containsAll(ModelRecipe.possibleInputsOf(file.getKey())));
    return removed.keySet();
  }

  private boolean mustGo(String file, String text) {
    Set<String> present = project.inputs().keySet();
    return !mayStay(file, text)
        && ModelRecipe.possibleInputsOf(file).stream()
            .noneMatch(input -> present.contains(input) || recorded.contains(input));
  }

  private boolean mayStay(String file, String text) {
    return isUsers(text)
        || ModelRecipe.possibleInputsOf(file).stream().anyMatch(this::hasAlteredFile);
  }

  /** One altered file keeps all the files of its item. */
  private boolean hasAlteredFile(String input) {
    return project.outputs().entrySet().stream()
        .anyMatch(
            file ->
                isUsers(file.getValue())
                    && ModelRecipe.possibleInputsOf(file.getKey()).contains(input));
  }

  private static boolean isUsers(String text) {
    return text.indexOf(USERS_MARK) >= 0;
  }

  private List<KeptOutput> call(Option... options) {
    List<KeptOutput> outputs = new ArrayList<>();
    project.run(_ -> {}, stet -> outputs.addAll(stet.clean(options))).ended();
    return outputs;
  }
}
