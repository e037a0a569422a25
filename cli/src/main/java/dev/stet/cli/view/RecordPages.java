package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Names;
import dev.stet.records.RecordReport;
import dev.stet.records.RecordRun;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A record job's report as a web page, and as metrics for Prometheus. */
public final class RecordPages {
  private static final int LISTED_RUNS = 30;

  private RecordPages() {}

  public static String html(RecordReport report, String title, Instant now) {
    List<Map<String, Object>> runs =
        report.runs().reversed().stream().limit(LISTED_RUNS).map(RecordPages::run).toList();
    Map<String, Object> page =
        Map.of(
            "scripted",
            false,
            "checkpoint",
            RecordText.checkpoint(report),
            "rejects",
            Pages.number(report.rejects()),
            "last",
            runs.isEmpty() ? false : runs.getFirst(),
            "runs",
            runs);
    return Pages.fill("records.html", title, now, page);
  }

  private static Map<String, Object> run(RecordRun run) {
    Map<String, Object> row = new HashMap<>();
    RecordView.named(run.counts()).forEach((name, count) -> row.put(name, Pages.number(count)));
    row.put("started", Pages.when(run.started()));
    row.put("outcome", RecordText.outcome(run));
    row.put("verdict", RecordText.outcome(run));
    row.put("time", Amounts.time(run.time()));
    row.put("errors", run.errors().stream().map(Names::shownLines).toList());
    return row;
  }

  public static String metrics(RecordReport report, String name, Path jobFile) {
    Metrics metrics = new Metrics(name, jobFile);
    metrics.gauge(
        "last_success_timestamp_seconds",
        "When the last run in which nothing failed ended. 0 if there was none.",
        report.runs().stream()
            .filter(RecordRun::ok)
            .mapToLong(run -> run.started().plus(run.time()).getEpochSecond())
            .max()
            .orElse(0));
    metrics.gauge("rejected_records", "Records kept in _stet_rejects.", report.rejects());
    if (!report.runs().isEmpty()) {
      RecordRun last = report.runs().getLast();
      metrics.gauge(
          "last_run_timestamp_seconds",
          "When the last run started.",
          last.started().getEpochSecond());
      metrics.gauge("last_run_duration_seconds", "How long it took.", Json.seconds(last.time()));
      metrics.gauge("last_run_success", "1 if nothing failed in it.", last.ok() ? 1 : 0);
      metrics.declare("last_run_records", "Its records by result.");
      RecordView.named(last.counts())
          .forEach((result, count) -> metrics.sample("result", result, count));
    }
    return metrics.text();
  }
}
