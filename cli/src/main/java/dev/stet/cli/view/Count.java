package dev.stet.cli.view;

import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * One figure of a run, such as 4 processed.
 *
 * @param always whether it is shown even when it is zero
 */
record Count(String name, long value, boolean always) {
  /** The results of a file job's items. Those without outputs to keep or delete are pruned. */
  static List<Count> of(Summary summary) {
    return List.of(
        new Count("processed", summary.processed(), true),
        new Count("restored", summary.restored(), false),
        new Count("reused", summary.reused(), false),
        new Count("adopted", summary.adopted(), false),
        new Count("skipped", summary.skipped(), true),
        new Count("failed", summary.failed(), true),
        new Count("deferred", summary.deferred(), false),
        new Count("blocked", summary.blocked(), false),
        new Count("tried", summary.trials().tried(), false),
        new Count("kept", summary.kept(), false),
        new Count("deleted", summary.deleted(), false),
        new Count("pruned", summary.pruned() - summary.kept() - summary.deleted(), false));
  }

  /** The figures of a step. Those of a record job that has run are of its records. */
  static List<Count> of(StepSummary step) {
    List<Count> counts = new ArrayList<>();
    step.records().forEach((name, count) -> counts.add(new Count(name, count, counts.isEmpty())));
    counts.add(new Count("failed", step.summary().failed(), false));
    return step.records().isEmpty() ? of(step.summary()) : counts;
  }

  /** Such as "4 processed, 896 skipped, 0 failed". */
  static String phrase(List<Count> counts) {
    StringJoiner phrase = new StringJoiner(", ");
    for (Count count : counts) {
      if (count.isShown()) {
        phrase.add(count.value + " " + count.name);
      }
    }
    return phrase.toString();
  }

  /** The names of the figures that any of these runs shows, in their usual order. */
  static List<String> shownNames(List<List<Count>> runs) {
    return IntStream.range(0, runs.isEmpty() ? 0 : runs.getFirst().size())
        .filter(index -> runs.stream().anyMatch(run -> run.get(index).isShown()))
        .mapToObj(index -> runs.getFirst().get(index).name)
        .toList();
  }

  boolean isShown() {
    return always || value > 0;
  }
}
