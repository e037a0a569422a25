package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.SafeText;
import dev.stet.report.Reason;
import dev.stet.report.Report;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** A report in the text format of Prometheus, for node_exporter's textfile collector. */
public final class Metrics {
  private final StringBuilder text = new StringBuilder();
  private final String labels;
  private String metric = "";

  /** Prometheus reserves the label "job", so this uses "name". "state" tells equal names apart. */
  Metrics(String name, Path state) {
    labels = "name=" + quoted(name) + ",state=" + quoted(state.normalize().toString());
  }

  public static String of(Report report, String name, Path state) {
    Metrics metrics = new Metrics(name, state);
    metrics.job(report);
    if (!report.runs().isEmpty()) {
      metrics.lastFileRun(report.runs().getLast());
    }
    return metrics.text();
  }

  String text() {
    return text.toString();
  }

  void lastSuccess(Optional<Instant> end) {
    gauge(
        "last_success_timestamp_seconds",
        "When the last run in which nothing failed ended. 0 if there was none.",
        end.map(Instant::getEpochSecond).orElse(0L));
  }

  /** Adds the gauges that file jobs and record jobs both have for their last run. */
  void lastRun(PastRun run) {
    gauge(
        "last_run_timestamp_seconds", "When the last run started.", run.started().getEpochSecond());
    gauge("last_run_duration_seconds", "How long it took.", JsonObject.seconds(run.time()));
    gauge("last_run_success", "1 if nothing failed in it.", run.outcome().equals("done") ? 1 : 0);
  }

  private void job(Report report) {
    lastSuccess(report.lastSuccess());
    gauge(
        "last_interrupted_timestamp_seconds",
        "When the latest run that was interrupted or killed started. 0 if none is on record.",
        report.runs().stream()
            .filter(run -> run.outcome() == Run.Outcome.INTERRUPTED)
            .mapToLong(run -> run.started().getEpochSecond())
            .max()
            .orElse(0));
    gauge("recorded_inputs", "Items with a good run on record.", report.recorded());
    gauge("recorded_bytes", "The size of their inputs.", report.recordedBytes());
    gauge("failing_inputs", "Items whose last try failed.", report.failingCount());
  }

  private void lastFileRun(Run run) {
    Summary summary = run.summary();
    lastRun(PastRun.of(run));
    gauge(
        "last_run_saved_seconds",
        "The time that it saved against a full run.",
        JsonObject.seconds(run.saved()));
    gauge(
        "last_run_cache_saved_seconds",
        "How long the commands had taken whose results it restored from the cache.",
        JsonObject.seconds(summary.timeSaved()));
    gauge("last_run_read_bytes", "The input bytes that it hashed.", summary.bytesRead());
    gauge("last_run_inputs", "The items that it selected.", summary.inputs());

    declare("last_run_outcome", "1 for the way in which it ended.");
    for (Run.Outcome outcome : Run.Outcome.values()) {
      sample("outcome", Amounts.word(outcome), outcome == run.outcome() ? 1 : 0);
    }
    declare("last_run_items", "Its items by result.");
    sample("result", "processed", summary.processed());
    sample("result", "restored", summary.restored());
    sample("result", "reused", summary.reused());
    sample("result", "skipped", summary.skipped());
    sample("result", "failed", summary.failed());
    sample("result", "deferred", summary.deferred());
    sample("result", "blocked", summary.blocked());
    sample("result", "pruned", summary.pruned());
    declare("last_run_reasons", "Its items by the reason that they needed work.");
    for (Reason reason : Reason.values()) {
      sample("reason", Amounts.word(reason), summary.reasons().getOrDefault(reason, 0L));
    }
    if (!summary.steps().isEmpty()) {
      ofSteps(
          "duration_seconds",
          "How long each step took.",
          summary,
          step -> JsonObject.seconds(step.time()));
      ofSteps(
          "processed_items", "The items that each step processed.", summary, Summary::processed);
      ofSteps(
          "restored_items",
          "The items that each step restored from the cache.",
          summary,
          Summary::restored);
      ofSteps(
          "cache_saved_seconds",
          "How long the commands of those items had taken.",
          summary,
          step -> JsonObject.seconds(step.timeSaved()));
      ofSteps("failed_items", "The items of each step that failed.", summary, Summary::failed);
      ofSteps(
          "blocked_items", "The items of each step that were blocked.", summary, Summary::blocked);
    }
  }

  private void ofSteps(String name, String help, Summary whole, Function<Summary, Number> value) {
    declare("last_run_step_" + name, help);
    whole.steps().forEach(step -> sample("step", step.name(), value.apply(step.summary())));
  }

  void gauge(String name, String help, Number value) {
    declare(name, help);
    text.append(metric + "{" + labels + "} " + value + "\n");
  }

  void declare(String name, String help) {
    metric = "stet_" + name;
    text.append("# HELP " + metric + " " + help + "\n# TYPE " + metric + " gauge\n");
  }

  void sample(String label, String which, Number value) {
    text.append(metric + "{" + labels + "," + label + "=" + quoted(which) + "} " + value + "\n");
  }

  private static String quoted(String value) {
    return "\"" + SafeText.shown(value).replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
  }
}
