package dev.stet.cli.view;

import com.samskivert.mustache.Mustache;
import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Names;
import dev.stet.cli.text.Resources;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Report;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import java.io.StringReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A report as one page that loads nothing else. Every list in it is bounded, and the template
 * engine escapes every value.
 */
public final class ReportPage {
  private static final int LISTED_RUNS = 14;
  private static final int OPEN_FAILURES = 3;
  private static final int LONG_LOGS = 50;
  private static final int LONG_LOG_LINES = 100;
  private static final int SHORT_LOG_LINES = 4;
  private static final int LONGEST_LINE = 300;

  private ReportPage() {}

  public static String of(Report report, String title, Instant now) {
    Map<String, Object> page = new HashMap<>();
    page.put("title", Names.shown(title));
    page.put("written", Amounts.date(now, "d MMM uuuu, HH:mm z"));
    page.put("recorded", number(report.recorded()));
    page.put("recordedBytes", Amounts.bytes(report.recordedBytes()));
    page.put("lastSuccess", report.lastSuccess().map(ReportPage::when).orElse("never"));
    page.put("saved", Amounts.time(Wording.saved(report)));
    page.put("runCount", Amounts.count(report.runs().size(), "run"));
    page.put("failingCount", number(report.failingCount()));
    page.put("anyFailing", report.failingCount() > 0);
    page.put("failing", failing(report.failing()));
    page.put("moreFailing", more(report.failingCount(), report.failing().size()));
    page.put("slowest", slowest(report.slowest()));
    page.put("last", report.runs().isEmpty() ? false : lastRun(report));
    page.put("charts", report.runs().isEmpty() ? List.of() : Charts.of(report.runs()));
    page.put(
        "runs", report.runs().reversed().stream().limit(LISTED_RUNS).map(ReportPage::run).toList());
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .withLoader(name -> new StringReader(Resources.text(ReportPage.class, name)))
        .compile(Resources.text(ReportPage.class, "report.html"))
        .execute(page);
  }

  static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String when(Instant instant) {
    return Amounts.date(instant, "d MMM, HH:mm");
  }

  static String percent(double part, double whole) {
    return String.format(Locale.ROOT, "%.2f", whole <= 0 ? 0 : 100 * part / whole);
  }

  private static Map<String, Object> lastRun(Report report) {
    Run run = report.runs().getLast();
    Summary summary = run.summary();
    long all = summary.items();
    Map<String, Object> last = new HashMap<>(run(run));
    last.put("verdict", Wording.outcome(run.outcome()));
    last.put("inputs", number(summary.inputs()));
    last.put("read", Amounts.bytes(summary.bytesRead()));
    last.put("message", Names.shownLines(run.message()));
    last.put("problems", summary.problems().stream().map(p -> failure(p, true)).toList());
    last.put("items", report.lastItems().stream().map(ReportPage::item).toList());
    last.put("anyItems", !report.lastItems().isEmpty());
    last.put("moreItems", more(all, report.lastItems().size()));
    last.put(
        "reasons",
        Wording.reasons(summary).stream()
            .map(
                reason ->
                    Map.of(
                        "reason", Amounts.word(reason.getKey()),
                        "meaning", Wording.meaning(reason.getKey()),
                        "count", number(reason.getValue()),
                        "share", percent(reason.getValue().doubleValue(), (double) all)))
            .toList());
    return last;
  }

  private static Map<String, String> run(Run run) {
    Summary summary = run.summary();
    return Map.of(
        "started", when(run.started()),
        "outcome", Amounts.word(run.outcome()),
        "processed", number(summary.processed() + summary.reused()),
        "skipped", number(summary.skipped()),
        "failed", number(summary.failed()),
        "deferred", number(summary.deferred()),
        "pruned", number(summary.pruned()),
        "time", Amounts.time(summary.time()),
        "savedTime", run.saved().isZero() ? "–" : Amounts.time(run.saved()));
  }

  private static Map<String, String> item(Item item) {
    return Map.of(
        "path", Names.shown(item.path()),
        "reason", Amounts.word(item.reason()),
        "result", Amounts.word(item.result()),
        "size", Amounts.bytes(item.size()),
        "time", item.time().isZero() ? "–" : Amounts.time(item.time()));
  }

  private static List<Map<String, Object>> failing(List<Failing> all) {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Failing failing : all) {
      Map<String, Object> row = new HashMap<>(failure(failing.failure(), rows.size() < LONG_LOGS));
      row.put("path", Names.shown(failing.path()));
      row.put("since", when(failing.since()));
      row.put("tries", Amounts.count(failing.runs(), "run"));
      row.put("open", rows.size() < OPEN_FAILURES);
      rows.add(row);
    }
    return rows;
  }

  private static Map<String, String> failure(Failure failure, boolean withLongLog) {
    String log = log(failure, SHORT_LOG_LINES);
    String longLog = withLongLog ? log(failure, LONG_LOG_LINES) : log;
    return Map.of(
        "error",
        Names.shown(failure.error()),
        "command",
        Names.shownLines(failure.command()),
        "log",
        log,
        "longLog",
        longLog.equals(log) ? "" : longLog);
  }

  private static String log(Failure failure, int lines) {
    return String.join("\n", Wording.excerpt(failure.log(), lines, LONGEST_LINE));
  }

  private static List<Map<String, String>> slowest(List<Lineage> slowest) {
    double longest = slowest.isEmpty() ? 0 : (double) slowest.getFirst().time().toNanos();
    return slowest.stream()
        .filter(slow -> slow.time().isPositive())
        .map(
            slow ->
                Map.of(
                    "path", Names.shown(slow.path()),
                    "size", Amounts.bytes(slow.input().size()),
                    "time", Amounts.time(slow.time()),
                    "share", percent((double) slow.time().toNanos(), longest)))
        .toList();
  }

  private static String more(long all, int shown) {
    return all > shown ? number(all - shown) : "";
  }
}
