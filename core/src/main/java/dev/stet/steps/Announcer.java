package dev.stet.steps;

import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.InputScope;
import dev.stet.plan.Survey;
import dev.stet.report.Failure;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.List;

/**
 * Tells the other steps what a survey of one step has found.
 *
 * @param hasOthers whether there are any, which alone is worth a pass over the records
 */
public record Announcer(
    StepOutputs outputs, Manifest manifest, InputScope scope, boolean hasOthers) {
  /** So many records are taken as a sign of what the step's items make. */
  private static final int SAMPLE = 20;

  public void learnFromSample() throws IOException {
    Entries entries = hasOthers ? manifest.entries() : () -> null;
    Entry entry = entries.next();
    for (int i = 0; i < SAMPLE && entry != null; i++, entry = entries.next()) {
      outputs.learnFrom(entry);
    }
  }

  /**
   * Notes the work of a survey. One that did not see all inputs may have missed unfinished items.
   */
  public void announce(Survey survey, List<Failure> problems) throws IOException {
    survey.due().forEach(item -> outputs.expect(item.entry(), item.waitsFor()));
    survey.gone().forEach(outputs::expectPruning);
    if (hasOthers && (scope.selection().isLimited() || !problems.isEmpty())) {
      problems.stream().limit(1).forEach(problem -> outputs.expectAnything(problem.error()));
      manifest.forEach(
          entry -> {
            if ((entry.made() != null || entry.failures() != null)
                && entry.status() != Entry.Status.DONE
                && scope.selects(entry)) {
              outputs.expect(entry, null);
            }
          });
    }
  }

  /**
   * Says that the step could not be surveyed, so that none of its outputs is known to be current.
   */
  public void announceFault(String problem) throws IOException {
    String first = problem.lines().findFirst().orElse("");
    outputs.expectAnything(first);
    Upstream cause = outputs.ofStep("has a fault: " + first, true);
    manifest.forEach(
        entry -> {
          if (entry.status() != Entry.Status.KEPT && scope.selects(entry)) {
            outputs.expect(entry, cause);
          }
        });
    outputs.announceAllWork(true);
  }
}
