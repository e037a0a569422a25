package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.TextTable;
import dev.stet.records.Counts;
import dev.stet.records.Reconciliation;
import dev.stet.records.RecordItem;
import dev.stet.records.RecordPlan;
import dev.stet.records.RecordReport;
import dev.stet.records.RecordRun;
import java.math.BigDecimal;
import java.util.List;

/** Tells a person how an operation on a record job goes. */
public final class RecordText extends RecordView {
  private static final int MAX_CELL = 40;

  public RecordText(Console console, boolean quiet, boolean verbose) {
    super(console, quiet, verbose);
  }

  @Override
  public void item(RecordItem item) {
    super.item(item);
    if (verbose && item.error().isEmpty()) {
      say("  " + Amounts.word(item.reason()) + " " + item.path() + ": " + words(item.counts()));
      console.flush();
    }
  }

  @Override
  public void preview(List<String> columns, List<List<String>> rows) {
    if (quiet) {
      return;
    }
    say("the first rows, as they would be stored:");
    TextTable table = new TextTable("l".repeat(columns.size()));
    table.add(columns.toArray());
    rows.forEach(row -> table.add(row.stream().map(RecordText::shortened).toArray()));
    table.print(console);
  }

  private static String shortened(String value) {
    return value.codePointCount(0, value.length()) <= MAX_CELL
        ? value
        : value.substring(0, value.offsetByCodePoints(0, MAX_CELL)) + "...";
  }

  private static String words(Counts counts) {
    return Count.phrase(counts(counts));
  }

  @Override
  public void planned(RecordPlan plan) {
    List<RecordItem> items = plan.items();
    say(items.isEmpty() ? "nothing new to read" : plan.rebuild() ? "to rebuild from:" : "to read:");
    for (RecordItem item : items) {
      long rows = item.counts().read();
      say(
          "  %-8s %s%s"
              .formatted(
                  Amounts.word(item.reason()),
                  item.path(),
                  rows > 0 ? ", " + Amounts.count(rows, "row") : ""));
      super.item(item);
    }
    plan.guard().ifPresent(this::showGuard);
  }

  @Override
  public void applied(RecordRun run) {
    showRepeatedFailures();
    say(
        (run.rebuild() && run.ok() ? "rebuilt" : "done")
            + " in "
            + Amounts.time(run.time())
            + ": "
            + words(run.counts()));
    if (!run.ok()) {
      console.message("stet: nothing of what failed was loaded, and the next run tries it again.");
    }
  }

  @Override
  public void verified(Reconciliation result, boolean repaired) {
    if (quiet && result.ok()) {
      return;
    }
    for (Reconciliation.Difference difference : result.differences()) {
      String columns =
          difference.columns().isEmpty()
              ? ""
              : " (" + String.join(", ", difference.columns()) + ")";
      console.line(
          "%-9s %s%s"
              .formatted(
                  Amounts.word(difference.kind()), String.join(", ", difference.key()), columns));
    }
    TextTable table = new TextTable("lrr");
    table.add("", "source", "target");
    table.add("rows", result.source().rows(), result.target().rows());
    result
        .source()
        .sums()
        .forEach(
            (column, sum) ->
                table.add(
                    "sum of " + column,
                    sum.toPlainString(),
                    result.target().sums().getOrDefault(column, BigDecimal.ZERO).toPlainString()));
    table.print(console);
    String way =
        result.ok()
            ? ""
            : repaired
                ? ": repaired"
                : result.failed() > 0
                    ? ", " + result.failed() + " failed"
                    : ". --repair corrects them.";
    console.line(
        "%d missing, %d extra, %d differing%s"
            .formatted(result.missing(), result.extra(), result.differing(), way));
  }

  @Override
  public void reported(RecordReport report) {
    if (report.runs().isEmpty()) {
      say("no run is recorded yet");
      return;
    }
    say("checkpoint: " + checkpoint(report));
    if (report.rejects() > 0) {
      say(Amounts.count(report.rejects(), "record") + " in _stet_rejects");
    }
    RecordRun last = report.runs().getLast();
    if (!quiet || !last.ok()) {
      console.line("last run: " + Amounts.date(last.started()) + ", " + words(last.counts()));
      last.errors().stream().flatMap(String::lines).forEach(line -> console.line("  " + line));
    }
    if (!quiet) {
      PastRun.printRecent(runs(report), console);
    }
  }
}
