package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Usage;
import java.util.Map;

/** The JSON fields of the API's records. Scripts rely on these names: add, but never rename. */
final class Fields {
  private static final int SCHEMA = 1;

  private Fields() {}

  static JsonObject start() {
    return JsonObject.line("start").with("schema", SCHEMA);
  }

  static JsonObject item(Item item) {
    JsonObject json =
        JsonObject.line("item")
            .withAll(Label.json(item.step(), item.path(), item.each()))
            .with("reason", item.reason())
            .with("result", item.result())
            .with("outputs", item.outputs())
            .with("seconds", item.time())
            .with("size", item.size());
    if (item.tries() > 0) {
      json.with("tries", item.tries()).with("wrote_errors", item.wroteErrors());
    }
    json.withAll(usage(item.usage()));
    item.note().ifPresent(note -> json.with("note", note));
    item.failure().ifPresent(failure -> json.withAll(failure(failure)));
    return json;
  }

  /** No fields, if nothing was measured. */
  static JsonObject usage(Usage usage) {
    return usage.equals(Usage.NONE)
        ? new JsonObject()
        : new JsonObject().with("peak_bytes", usage.peakBytes()).with("cpu_seconds", usage.cpu());
  }

  static JsonObject recipeChange(RecipeChange change) {
    return new JsonObject()
        .with("part", change.part())
        .with("recorded", change.recorded())
        .with("current", change.current());
  }

  static JsonObject counts(Summary summary) {
    JsonObject reasons = new JsonObject();
    for (Map.Entry<Reason, Long> reason : Wording.reasons(summary)) {
      reasons.with(Amounts.word(reason.getKey()), reason.getValue());
    }
    return new JsonObject()
        .with("inputs", summary.inputs())
        .with("todo", summary.todo())
        .with("processed", summary.processed())
        .with("reused", summary.reused())
        .with("restored", summary.restored())
        .with("adopted", summary.adopted())
        .with("skipped", summary.skipped())
        .with("failed", summary.failed())
        .with("wrote_errors", summary.wroteErrors())
        .with("deferred", summary.deferred())
        .with("blocked", summary.blocked())
        .with("in_doubt", summary.trials().inDoubt())
        .with("tried", summary.trials().tried())
        .with("gone", summary.gone())
        .with("pruned", summary.pruned())
        .with("kept", summary.kept())
        .with("deleted", summary.deleted())
        .with("after", summary.after())
        .with("steps_not_known", summary.stepsNotKnown())
        .with("guard", summary.guard())
        .with("bytes_read", summary.bytesRead())
        .with("seconds", summary.time())
        .with("cache_saved_seconds", summary.timeSaved())
        .with("reasons", reasons)
        .with("problems", summary.problems().stream().map(Fields::failure).toList());
  }

  static JsonObject step(StepSummary step) {
    JsonObject json =
        JsonObject.line("step")
            .with("name", step.name())
            .with("from", step.from())
            .with("needs", step.needs())
            .withAll(counts(step.summary()));
    return step.records().isEmpty() ? json : json.with("records", step.records());
  }

  static JsonObject failing(Failing failing) {
    return new JsonObject()
        .with("since", failing.since())
        .with("runs", failing.runs())
        .withAll(failure(failing.failure()));
  }

  private static JsonObject failure(Failure failure) {
    return new JsonObject()
        .with("error", failure.error())
        .with("command", failure.command())
        .with("log", failure.log());
  }
}
