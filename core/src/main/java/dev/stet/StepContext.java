package dev.stet;

import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Slots;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.steps.Handover;
import dev.stet.steps.Step;
import dev.stet.steps.StepCounter;

/** What the steps of one operation share, and what each has of its own. */
record StepContext(
    Step step,
    Request request,
    Handover handover,
    Slots slots,
    SharedFiles shared,
    Site site,
    StepCounter counter,
    Cancellation cancellation) {
  Reporter reporter() {
    return counter.reporter();
  }
}
