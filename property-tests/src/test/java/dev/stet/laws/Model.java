package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Fault;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.AfterStatus;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/** Plays a history on a project, and holds each run to its plan and to the models of its parts. */
final class Model {
  private final Project project;
  private final ItemsModel items;
  private final CleanModel clean;

  /** These three are null unless the job has the line. */
  private ShellCallback shell;

  private AfterModel after;
  private UndoModel undo;

  Model(Project project) {
    this.project = project;
    items = new ItemsModel(project);
    clean = new CleanModel(project);
  }

  /**
   * Gives the job {@code after}, and {@code undo} unless it has {@code reuse}, which forbids it.
   */
  void addLines(ShellCallback callback) {
    shell = callback;
    after = new AfterModel(project);
    undo = project.world.kind() == World.Kind.REUSING ? null : new UndoModel(project);
    items.hasUndo = undo != null;
    // A process that was killed would have started no line.
    shell.handleWith(
        (line, argument) ->
            !project.disk.isProcessDead()
                && (line.equals("after") ? after.run(argument) : undo.run(argument)));
  }

  void play(Step step) {
    switch (step) {
      case Edit edit -> edit.applyTo(project);
      case Step.Wait(Duration time) -> project.disk.pass(time);
      case Step.ToggleFailure(String input) -> {
        if (!project.broken.remove(input)) {
          project.broken.add(input);
        }
      }
      case Step.DamageOutput damage -> items.damageOutput(damage);
      case Step.Apply(Step.Flags flags) -> apply(flags);
      case Step.EditDuringRun edit -> applyWithEdit(edit);
      case Step.FaultDuringRun fault -> applyWithFault(fault);
      case Step.ManyForcedRuns _ -> {
        for (int run = 0; run < 20; run++) {
          check(project.apply(Option.FORCE), Step.Flags.FORCE);
        }
      }
      case Step.ChangeGlobs(Globs globs) -> project.globs = globs;
      case Step.ReviseAfter revision -> after.revise(revision);
      case Step.ToggleLineFailure(boolean ofAfter) -> {
        if (ofAfter) {
          after.toggleFailure();
        } else if (undo != null) {
          undo.toggleFailure();
        }
      }
      case Step.AddUsersFiles _ -> addUsersFiles();
      case Step.ChangeOut change -> changeOut(change);
      case Step.Clean _ -> clean.clean(items.currentOutputs().keySet());
      case Step.FaultDuringClean fault -> {
        clean.cleanWithFault(fault, items.currentOutputs().keySet());
        if (after != null) {
          after.noteFault();
        }
      }
    }
  }

  /** Ends all failures, and asserts the law: first under the globs as they are, then for all. */
  void assertConverges() {
    project.broken.clear();
    if (after != null) {
      after.stopFailing();
    }
    if (undo != null) {
      undo.stopFailing();
    }
    if (project.globs != Globs.ALL_INPUTS) {
      assertOneRunDoesAll();
      project.globs = Globs.ALL_INPUTS;
    }
    assertOneRunDoesAll();
    play(new Step.Clean());
    if (project.world.hasOut() || undo != null) {
      clean.assertOnlyRebuiltOutputsAreLeft();
    } else {
      project.assertRebuilt();
    }
    assertThat(project.run(_ -> {}, Stet::verify).ok().items).as("what verify finds").isEmpty();
  }

  private void assertOneRunDoesAll() {
    Heard first = apply(Step.Flags.NONE);
    if (first.items.stream().anyMatch(items::isBlockedByAKeptOutput)) {
      first = apply(Step.Flags.NONE);
    }
    first.ok();
    Heard second = project.apply();
    check(second, Step.Flags.NONE);
    assertThat(second.ok().items).as("the work of the run after a clean one").isEmpty();
  }

  private Heard apply(Step.Flags flags) {
    Consumer<JobBuilder> once =
        job -> {
          if (flags.leavesNoTime()) {
            job.maxTime(Duration.ZERO);
          }
          if (flags == Step.Flags.ONLY_SUBFOLDER) {
            job.only("d/**");
          }
        };
    Plan plan = project.plan(once, options(flags.forces()));
    Map<String, String> before = project.outputs();
    Heard run = project.run(once, stet -> stet.apply(options(flags.forces())));
    clean.assertUsersFilesAreLeft(before);

    check(run, flags);
    assertThat(Heard.reasons(run.items))
        .as("the run, beside its plan")
        .isEqualTo(Heard.reasons(plan.items()));
    if (project.world.runsEachItemOnce()) {
      assertThat(run.ran).doesNotHaveDuplicates();
    }
    if (flags.leavesNoTime()) {
      assertThat(run.paths(Result.PROCESSED, Result.REUSED, Result.FAILED))
          .as("started after max-time")
          .isEmpty();
    }
    if (flags == Step.Flags.ONLY_SUBFOLDER) {
      assertThat(run.items)
          .allMatch(item -> flags.covers(item.path()) && item.reason() != Reason.GONE);
    }
    return run;
  }

  private void applyWithEdit(Step.EditDuringRun step) {
    Edit edit = new Edit.Write(step.input(), step.content(), Edit.Dated.NOW);
    (step.beforeReading() ? project.beforeReading : project.afterReading)
        .put(step.input(), () -> edit.applyTo(project));
    Heard run = project.apply();
    project.beforeReading.clear();
    project.afterReading.clear();
    if (run.ran.contains(step.input())) {
      items.doubt(step.input());
    }
    check(run, Step.Flags.NONE);
  }

  private void applyWithFault(Step.FaultDuringRun step) {
    project.disk.failAt(step.step(), step.fault());
    Heard run = project.apply(options(step.force()));
    if (run.stop != null) {
      assertThat(run.stop.kind())
          .as(run.stop.getMessage())
          .isEqualTo(StetException.Kind.CANNOT_RUN);
    }
    items.noteFault();
    clean.noteRun(run, true);
    if (after != null) {
      shell.rethrowHandlerError();
      after.noteFault();
    }
    if (undo != null) {
      undo.noteFault(run);
    }
  }

  /** Checks a run that met no fault. */
  private void check(Heard run, Step.Flags flags) {
    if (shell != null) {
      shell.rethrowHandlerError();
    }
    assertThat(run.ended().summary.problems())
        .hasSize(run.summary.after() == AfterStatus.FAILED ? 1 : 0);
    items.check(run, flags);
    clean.noteRun(run, false);
    if (after != null) {
      after.check(run, items.selectedOutputs(run, flags));
    }
    if (undo != null) {
      undo.check(run, flags);
    }
  }

  /**
   * Neither a run nor clean may touch the user's files in the new out, or anything in the old one.
   */
  private void changeOut(Step.ChangeOut change) {
    String old = project.out;
    Map<String, String> usersFiles = project.outputs();
    // A file in the place of an output that is due would rightly be replaced.
    for (String input : project.inputs().keySet()) {
      String main = project.recipe.outputOf(input);
      usersFiles.keySet().removeIf(name -> name.startsWith(main) || main.startsWith(name + "/"));
    }
    usersFiles.replaceAll((_, text) -> change.identical() ? text : text + CleanModel.USERS_MARK);
    project.disk.pass(project.world.stamps().tick());
    project.out = old + "2";
    usersFiles.forEach((name, text) -> project.write(project.out + "/" + name, text));
    Map<String, String> inOld = project.files(old);
    items.noteNewOut();
    applyWithFault(change.firstRun());
    if (change.firstRun().fault() == Fault.POWER_LOSS) {
      // It may have taken back what an earlier run, which was killed, wrote there.
      inOld = project.files(old);
    }
    apply(Step.Flags.NONE);
    project.run(_ -> {}, stet -> stet.clean(Option.YES)).ended();
    assertThat(project.outputs().entrySet()).as("the new out").containsAll(usersFiles.entrySet());
    assertThat(project.files(old)).as("the old out").isEqualTo(inOld);
    usersFiles.keySet().forEach(name -> project.deleteWithEmptyFolders(project.out + "/" + name));
  }

  /** The names are those of no output, so the files are never in an item's way. */
  private void addUsersFiles() {
    for (String folder : new String[] {"", "/d", "/d/e"}) {
      project.write(project.out + folder + "/notes", "mine" + CleanModel.USERS_MARK);
    }
  }

  private static Option[] options(boolean force) {
    return force ? new Option[] {Option.FORCE} : new Option[0];
  }
}
