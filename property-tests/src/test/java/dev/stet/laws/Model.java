package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.JobBuilder;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Plays a history on a project, and holds each run to what a simple cache would have done. */
final class Model {
  private record Made(String content, Method method) {}

  private final Project project;
  private final Map<String, Made> made = new HashMap<>();

  /** Inputs that a fault or a race may or may not have left to do. */
  private final Set<String> unsure = new HashSet<>();

  Model(Project project) {
    this.project = project;
  }

  void play(Step step) {
    switch (step) {
      case Edit edit -> edit.applyTo(project);
      case Step.Wait(Duration time) -> project.disk.pass(time);
      case Step.Break(String input) -> {
        if (!project.broken.remove(input)) {
          project.broken.add(input);
        }
      }
      case Step.Spoil spoil -> spoil(spoil);
      case Step.Apply(Step.Manner manner) -> apply(manner);
      case Step.Race race -> race(race);
      case Step.Crash crash -> crash(crash);
      case Step.Age _ -> {
        for (int run = 0; run < 20; run++) {
          project.apply(Option.FORCE).ended();
        }
        apply(Step.Manner.FORCE);
      }
    }
  }

  private void apply(Step.Manner manner) {
    boolean force = manner == Step.Manner.FORCE || manner == Step.Manner.FORCE_WITH_NO_TIME;
    boolean noTime = manner == Step.Manner.NO_TIME || manner == Step.Manner.FORCE_WITH_NO_TIME;
    String within = manner == Step.Manner.ONLY_SUBFOLDER ? "d/" : "";
    Consumer<JobBuilder> once =
        job -> {
          if (noTime) {
            job.maxTime(Duration.ZERO);
          }
          if (!within.isEmpty()) {
            job.only(within + "**");
          }
        };
    Plan plan = project.plan(once, options(force));
    Heard heard = project.run(once, stet -> stet.apply(options(force))).ended();

    assertThat(Heard.reasons(heard.items))
        .as("the run, beside its plan")
        .isEqualTo(Heard.reasons(plan.items()));
    assertThat(heard.summary.problems()).isEmpty();
    assertThat(heard.ran).doesNotHaveDuplicates();
    if (noTime) {
      assertThat(heard.paths(Result.PROCESSED, Result.REUSED, Result.FAILED))
          .as("started after max-time")
          .isEmpty();
    }
    if (!within.isEmpty()) {
      assertThat(heard.items)
          .allMatch(item -> item.path().startsWith(within) && item.reason() != Reason.GONE);
    }
    project
        .inputs()
        .forEach(
            (input, content) -> {
              if (input.startsWith(within)) {
                judge(input, content, heard, force);
              }
            });
    made.keySet().removeAll(heard.paths(Result.PRUNED));
  }

  private void judge(String input, String content, Heard heard, boolean force) {
    Made current = new Made(content, project.method);
    Item item =
        heard.items.stream().filter(each -> each.path().equals(input)).findAny().orElse(null);
    if (force || !unsure.contains(input)) {
      assertThat(item != null)
          .as("whether %s needed work: %s", input, item)
          .isEqualTo(force || !current.equals(made.get(input)));
    }
    if (item != null && item.result() == Result.DEFERRED) {
      if (force) {
        made.remove(input);
      }
      return;
    }
    unsure.remove(input);
    if (item != null && item.result() == Result.FAILED) {
      assertThat(project.broken).as("the broken inputs, after %s", item).contains(input);
      made.remove(input);
    } else {
      assertThat(project.outputs())
          .as("the outputs of " + input)
          .containsAllEntriesOf(project.rebuilt(input, content));
      made.put(input, current);
    }
    if (item != null) {
      doubtThoseWhoseOutputItTook(input);
    }
  }

  /** Under another out-name, one input's output may have the name that another's had. */
  private void doubtThoseWhoseOutputItTook(String input) {
    made.forEach(
        (other, old) -> {
          if (!other.equals(input)
              && old.method.outputOf(other).equals(project.method.outputOf(input))) {
            unsure.add(other);
          }
        });
  }

  private void spoil(Step.Spoil spoil) {
    String input = spoil.input();
    Made last = made.get(input);
    World.Kind kind = project.world.kind();
    if (last == null
        || unsure.contains(input)
        || !last.method.equals(project.method)
        || kind == World.Kind.UNCHECKED
        || kind == World.Kind.LOADING) {
      return;
    }
    Map.Entry<String, String> output =
        new TreeMap<>(project.rebuilt(input, last.content)).lastEntry();
    if (spoil.remove()) {
      project.delete("out/" + output.getKey());
    } else {
      // An output is judged by size and mtime, so this keeps the one and lets the other move.
      project.disk.pass(project.world.stamps().tick());
      project.write("out/" + output.getKey(), output.getValue().replace('|', '!'));
    }
    made.remove(input);
  }

  private void race(Step.Race race) {
    Edit edit = new Edit.Write(race.input(), race.content(), Edit.Dated.NOW);
    (race.beforeReading() ? project.beforeReading : project.afterReading)
        .put(race.input(), () -> edit.applyTo(project));
    Heard heard = project.apply().ended();
    project.beforeReading.clear();
    project.afterReading.clear();
    made.keySet().removeAll(heard.paths(Result.PRUNED));
    unsure.add(race.input());
    project.inputs().forEach((input, content) -> judge(input, content, heard, false));
  }

  private void crash(Step.Crash crash) {
    project.disk.failAt(crash.step(), crash.fault());
    Heard heard = project.apply(options(crash.force()));
    if (heard.stop != null) {
      assertThat(heard.stop.kind())
          .as(heard.stop.getMessage())
          .isEqualTo(StetException.Kind.CANNOT_RUN);
    }
    unsure.addAll(Edit.INPUTS);
  }

  private static Option[] options(boolean force) {
    return force ? new Option[] {Option.FORCE} : new Option[0];
  }
}
