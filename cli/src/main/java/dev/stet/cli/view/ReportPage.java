package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.SafeText;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Report;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.RunInProgress;
import dev.stet.report.Summary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A report as one page that loads nothing else. Every list in it is bounded. */
public final class ReportPage {

  private static final int OPEN_FAILURES = 3;
  private static final int LONG_LOGS = 50;
  private static final int LONG_LOG_LINES = 100;
  private static final int SHORT_LOG_LINES = 4;
  private static final int LONGEST_LINE = 300;
  private static final int RUNNING = 100;

  // A log within these bounds is shown whole. Failures far down the page get a lower bound.
  private static final int WHOLE_LINES = 50;
  private static final int WHOLE_CHARS = 8000;
  private static final int WHOLE_CHARS_FAR_DOWN = 1000;

  private ReportPage() {}

  public static String of(Report report, String title, Instant now) {
    Map<String, Object> page = new HashMap<>();
    page.put("scripted", true);
    page.put("recorded", Pages.number(report.recorded()));
    page.put("recordedBytes", Amounts.bytes(report.recordedBytes()));
    page.put("lastSuccess", report.lastSuccess().map(Pages::when).orElse("never"));
    page.put("saved", Amounts.time(Wording.saved(report)));
    Summary total = Wording.total(report);
    page.put("hits", total.restored() == 0 ? "" : Pages.number(total.restored()));
    page.put("hitsSaved", Amounts.time(total.timeSaved()));
    page.put("runCount", Amounts.count(report.runs().size(), "run"));
    page.put("failingCount", Pages.number(report.failingCount()));
    page.put("anyFailing", report.failingCount() > 0);
    page.put("failing", failing(report.failing()));
    page.put("moreFailing", more(report.failingCount(), report.failing().size()));
    page.put("slowest", slowest(Wording.slowest(report)));
    page.put(
        "last",
        report.runs().isEmpty() ? false : run(Wording.lastRun(report), "the last run", false));
    page.put("charts", report.runs().isEmpty() ? List.of() : Charts.of(report.runs()));
    page.put("running", report.running().<Object>map(ReportPage::running).orElse(false));
    return Pages.fill(
        "report.html", title, now, report.runs().stream().map(PastRun::of).toList(), page);
  }

  /** The page of one run that is so many back. */
  public static String of(RunDetails run, int back, String title, Instant now) {
    String name = back == 1 ? "the last run" : "the run " + back + " back";
    return Pages.fill(
        "run.html", title, now, List.of(), Map.of("scripted", true, "last", run(run, name, true)));
  }

  private static Map<String, Object> running(RunInProgress run) {
    List<Map<String, String>> items =
        run.items().stream()
            .limit(RUNNING)
            .map(
                item ->
                    Map.of(
                        "path", SafeText.shown(Label.of(item)),
                        "time", Wording.timeSoFar(item.time())))
            .toList();
    return Map.of(
        "holder", SafeText.shown(run.holder()),
        "since", Pages.when(run.since()),
        "items", items,
        "anyItems", !items.isEmpty(),
        "moreItems", more(run.items().size(), items.size()));
  }

  /** {@code withErrors} is for a page that has no other place for the errors of items. */
  private static Map<String, Object> run(RunDetails details, String name, boolean withErrors) {
    Run run = details.run();
    Summary summary = run.summary();
    long all = summary.items();
    Map<String, Object> last = Pages.lastRun(PastRun.of(run), Wording.outcome(run.outcome()));
    last.put("steps", summary.steps().isEmpty() ? false : StepDrawing.of(summary.steps()));
    last.put("anyRestored", summary.restored() > 0);
    last.put("cacheSaved", Wording.cacheSaved(summary).orElse(""));
    last.put("anyReused", summary.reused() > 0);
    last.put("after", Wording.after(summary).orElse(""));
    last.put("inputs", Pages.number(summary.inputs()));
    last.put("read", Amounts.bytes(summary.bytesRead()));
    last.put("message", SafeText.shownLines(run.message()));
    last.put("problems", summary.problems().stream().map(p -> failure(p, true)).toList());
    last.put("items", details.items().stream().map(item -> item(item, withErrors)).toList());
    last.put("anyItems", !details.items().isEmpty());
    last.put("moreItems", Wording.notOnRecord(details).orElse(""));
    last.put("name", name);
    last.put("wroteErrors", Wording.wroteErrors(summary).orElse(""));
    last.put(
        "recipeChanges",
        Wording.recipeChanges(details).stream()
            .map(SafeText::shown)
            .collect(Collectors.joining("\n")));
    last.put(
        "reasons",
        Wording.reasons(summary).stream()
            .map(
                reason ->
                    Map.of(
                        "reason", Amounts.word(reason.getKey()),
                        "meaning", Wording.meaning(reason.getKey()),
                        "count", Pages.number(reason.getValue()),
                        "share", Pages.percent(reason.getValue().doubleValue(), (double) all)))
            .toList());
    return last;
  }

  private static Map<String, String> item(Item item, boolean withError) {
    return Map.of(
        "path", SafeText.shown(Label.of(item)),
        "reason", Amounts.word(item.reason()),
        "result", Wording.result(item),
        "size", Amounts.bytes(item.size()),
        "time", Wording.timeOrDash(item.time()),
        "cpu", Wording.timeOrDash(item.usage().cpu()),
        "peak", Wording.peakOrDash(item.usage()),
        "remarks", String.join(" · ", Wording.remarks(item)),
        "error",
            SafeText.shown(item.failure().map(Failure::error).filter(_ -> withError).orElse("")));
  }

  private static List<Map<String, Object>> failing(List<Failing> all) {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (List<Failing> group : SameFailures.grouped(all)) {
      Failing failing = group.getFirst();
      Map<String, Object> row = new HashMap<>(failure(failing.failure(), rows.size() < LONG_LOGS));
      row.put("path", SafeText.shown(Label.of(failing)));
      row.put("since", Pages.when(failing.since()));
      row.put("tries", Amounts.count(failing.runs(), "run"));
      row.put("others", more(group.size(), 1));
      row.put(
          "otherPaths",
          group.stream()
              .skip(1)
              .map(other -> SafeText.shown(Label.of(other)))
              .collect(Collectors.joining("\n")));
      row.put("open", rows.size() < OPEN_FAILURES);
      rows.add(row);
    }
    return rows;
  }

  private static Map<String, String> failure(Failure failure, boolean withLongLog) {
    boolean isShort =
        failure.log().length() <= (withLongLog ? WHOLE_CHARS : WHOLE_CHARS_FAR_DOWN)
            && failure.log().lines().count() <= WHOLE_LINES;
    String log =
        isShort
            ? String.join("\n", Wording.excerpt(failure.log(), WHOLE_LINES, WHOLE_CHARS))
            : log(failure, SHORT_LOG_LINES);
    String longLog = withLongLog && !isShort ? log(failure, LONG_LOG_LINES) : log;
    return Map.of(
        "error",
        SafeText.shown(failure.error()),
        "command",
        SafeText.shownLines(failure.command()),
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
        .map(
            slow ->
                Map.of(
                    "path", SafeText.shown(Label.of(slow)),
                    "size", Amounts.bytes(slow.input().size()),
                    "time", Amounts.time(slow.time()),
                    "cpu", Wording.timeOrDash(slow.usage().cpu()),
                    "peak", Wording.peakOrDash(slow.usage()),
                    "share", Pages.percent((double) slow.time().toNanos(), longest)))
        .toList();
  }

  private static String more(long all, int shown) {
    return all > shown ? Pages.number(all - shown) : "";
  }
}
