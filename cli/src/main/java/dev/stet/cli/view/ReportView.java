package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.SafeText;
import dev.stet.cli.text.TextTable;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.RecipeChange;
import dev.stet.report.Report;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.RunInProgress;
import dev.stet.report.Summary;
import dev.stet.report.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A job's state and recent history, in text or JSON. */
public final class ReportView {

  private static final int ITEMS = 10;
  private static final int FAILURES = 20;
  private static final int SLOWEST = 5;
  private static final int RUNNING = 100;
  private static final String LAST_RUN = "Last run";

  private ReportView() {}

  public static void text(Report report, String state, Console console) {
    report.running().ifPresent(run -> running(run, console));
    if (report.runs().isEmpty()) {
      String ended = report.running().isPresent() ? "No earlier run" : "No run";
      console.line(ended + " is recorded in " + state);
    } else {
      RunDetails last = Wording.lastRun(report);
      counts(last, LAST_RUN, console);
      someItems(last, console);
    }
    failing(report, console);
    PastRun.printRecent(report.runs().stream().map(PastRun::of).toList(), console);
    slowest(Wording.slowest(report), console);
    console.line("");
    console.line(
        "On record: %s, %s"
            .formatted(
                Amounts.count(report.recorded(), "item"), Amounts.bytes(report.recordedBytes())));
    console.line("Last success: " + report.lastSuccess().map(Amounts::date).orElse("never"));
    Duration saved = Wording.saved(report);
    if (saved.isPositive()) {
      console.line(
          "Time saved against full runs: %s in %s"
              .formatted(Amounts.time(saved), Amounts.count(report.runs().size(), "run")));
    }
    Summary total = Wording.total(report);
    if (total.restored() > 0) {
      console.line(
          "Cache: " + Wording.hits(total.restored(), report.runs().size(), total.timeSaved()));
    }
  }

  /** One run that is so many back, with all the items that it has on record. */
  public static void text(RunDetails details, int back, boolean quiet, Console console) {
    Run run = details.run();
    String name = back == 1 ? LAST_RUN : back + " runs back";
    if (!quiet) {
      counts(details, name, console);
      items(details.items(), true, console);
      Wording.notOnRecord(details).ifPresent(words -> console.line("  " + words));
    } else if (run.outcome() != Run.Outcome.DONE) {
      heading(run, name, console);
      problems(run, console);
      items(
          details.items().stream().filter(item -> item.failure().isPresent()).toList(),
          true,
          console);
    }
  }

  public static void json(RunDetails details, Console console) {
    Fields.start().print(console);
    JsonObject.line("run").withAll(run(details.run())).print(console);
    details(details, console);
    JsonObject.line("summary").withAll(summary(details)).print(console);
  }

  /** Prints only what went wrong, and so nothing for a healthy job. */
  public static void troubles(Report report, Console console) {
    if (!report.runs().isEmpty() && report.runs().getLast().outcome() != Run.Outcome.DONE) {
      heading(report.runs().getLast(), LAST_RUN, console);
      problems(report.runs().getLast(), console);
    }
    failing(report, console);
  }

  public static void json(Report report, Console console) {
    Fields.start().print(console);
    report.runs().forEach(run -> JsonObject.line("run").withAll(run(run)).print(console));
    if (!report.runs().isEmpty()) {
      details(Wording.lastRun(report), console);
    }
    for (Failing failing : report.failing()) {
      JsonObject.line("failing")
          .withAll(Label.json(failing.step(), failing.path(), failing.each()))
          .withAll(Fields.failing(failing))
          .print(console);
    }
    for (Lineage slow : report.slowest()) {
      JsonObject.line("slow")
          .withAll(Label.json(slow.step(), slow.path(), slow.each()))
          .with("seconds", slow.time())
          .with("size", slow.input().size())
          .withAll(Fields.usage(slow.usage()))
          .print(console);
    }
    Summary total = Wording.total(report);
    JsonObject.line("summary")
        .withAll(report.runs().isEmpty() ? new JsonObject() : summary(Wording.lastRun(report)))
        .with("runs", report.runs().size())
        .with("running", report.running().map(ReportView::running))
        .with("last_success", report.lastSuccess())
        .with("recorded", report.recorded())
        .with("recorded_bytes", report.recordedBytes())
        .with("failing", report.failingCount())
        .with("total_saved_seconds", Wording.saved(report))
        .with("total_restored", total.restored())
        .with("total_cache_saved_seconds", total.timeSaved())
        .print(console);
  }

  private static void details(RunDetails details, Console console) {
    details.run().summary().steps().forEach(step -> Fields.step(step).print(console));
    details.items().forEach(item -> Fields.item(item).print(console));
  }

  private static JsonObject summary(RunDetails details) {
    List<JsonObject> changes = new ArrayList<>();
    for (Map.Entry<String, List<RecipeChange>> step : details.recipeChanges().entrySet()) {
      for (RecipeChange change : step.getValue()) {
        JsonObject json = Fields.recipeChange(change);
        changes.add(step.getKey().isEmpty() ? json : json.with("step", step.getKey()));
      }
    }
    return run(details.run()).with("recipe_changes", changes);
  }

  private static JsonObject running(RunInProgress run) {
    List<JsonObject> items =
        run.items().stream()
            .map(
                item ->
                    Label.json(item.step(), item.path(), item.each()).with("seconds", item.time()))
            .toList();
    return new JsonObject()
        .with("holder", run.holder())
        .with("since", run.since())
        .with("items", items);
  }

  private static JsonObject run(Run run) {
    return new JsonObject()
        .with("started", run.started())
        .with("outcome", run.outcome())
        .with("recipe", run.recipe())
        .with("message", run.message())
        .withAll(Fields.counts(run.summary()))
        .with("full_run_seconds", run.fullRun())
        .with("saved_seconds", run.saved());
  }

  private static void running(RunInProgress run, Console console) {
    console.line("In progress: a run by " + run.holder() + ", since " + Amounts.date(run.since()));
    TextTable table = new TextTable("lrl");
    run.items().stream()
        .limit(RUNNING)
        .forEach(item -> table.add("running", Wording.timeSoFar(item.time()), Label.of(item)));
    table.print(console);
    more(run.items().size() - RUNNING, console);
    console.print(run.items().isEmpty() ? "" : "\n");
  }

  private static void counts(RunDetails details, String name, Console console) {
    Run run = details.run();
    Summary summary = run.summary();
    heading(run, name, console);
    console.line("  " + Wording.plan(summary));
    console.line("  " + Count.phrase(Count.of(summary)) + Wording.andCacheSaved(summary));
    summary.steps().forEach(step -> console.line("    " + Wording.step(step)));
    Wording.wroteErrors(summary).ifPresent(words -> console.line("  " + words));
    Wording.after(summary).ifPresent(after -> console.line("  " + after));
    problems(run, console);
    if (!details.recipeChanges().isEmpty()) {
      console.print("\n  The recipe had changed (- before, + in this run):\n");
      Wording.recipeChanges(details).forEach(line -> console.line("    " + line));
    }
  }

  /** Items with a remark come first, since nothing else in the report names them. */
  private static void someItems(RunDetails last, Console console) {
    items(
        last.items().stream()
            .sorted(Comparator.comparing(item -> Wording.remarks(item).isEmpty()))
            .limit(ITEMS)
            .toList(),
        false,
        console);
    if (last.items().size() > ITEMS) {
      long more = last.run().summary().items() - ITEMS;
      console.line("  and " + more + " more, which stet report --run 1 lists");
    }
  }

  private static void items(List<Item> items, boolean withCauses, Console console) {
    TextTable table = new TextTable("llrrrl");
    for (Item item : items) {
      List<String> remarks = new ArrayList<>(Wording.remarks(item));
      if (withCauses) {
        item.note().filter(note -> !note.equals(Wording.result(item))).ifPresent(remarks::add);
        item.failure().map(Failure::error).ifPresent(remarks::add);
      }
      table.add(
          Wording.result(item),
          Amounts.word(item.reason()),
          item.time().isZero() ? "" : Amounts.time(item.time()),
          cpu(item.usage()),
          peak(item.usage()),
          Label.of(item) + (remarks.isEmpty() ? "" : "  (" + String.join("; ", remarks) + ")"));
    }
    console.print(items.isEmpty() ? "" : "\n");
    table.print(console);
  }

  private static String cpu(Usage usage) {
    return usage.equals(Usage.NONE) ? "" : Amounts.time(usage.cpu()) + " CPU";
  }

  private static String peak(Usage usage) {
    return usage.peakBytes() == 0 ? "" : Amounts.bytes(usage.peakBytes()) + " peak";
  }

  private static void heading(Run run, String name, Console console) {
    console.line(
        "%s: %s, %s (%s)"
            .formatted(
                name,
                Amounts.date(run.started(), "uuuu-MM-dd HH:mm z"),
                Wording.outcome(run.outcome()),
                Amounts.time(run.summary().time())));
  }

  private static void problems(Run run, Console console) {
    console.print(SafeText.shownLines(run.message()).indent(2));
    for (Failure problem : run.summary().problems()) {
      console.print(
          SafeText.shownLines("  " + problem.error() + Wording.details(problem, "    ") + "\n"));
    }
  }

  private static void failing(Report report, Console console) {
    List<List<Failing>> shown =
        SameFailures.grouped(report.failing()).stream().limit(FAILURES).toList();
    if (!shown.isEmpty()) {
      console.print("\nFailing: " + Amounts.count(report.failingCount(), "item") + "\n");
    }
    for (List<Failing> group : shown) {
      Failing failing = group.getFirst();
      String heading =
          "  %s (%s): %s"
              .formatted(Label.of(failing), Wording.since(failing), failing.failure().error());
      console.print(SafeText.shown(heading) + Wording.details(failing.failure(), "    ") + "\n");
      if (group.size() > 1) {
        List<String> paths = group.stream().map(Label::of).toList();
        console.line("    " + SameFailures.describe(paths, paths.size()));
      }
    }
    more(report.failingCount() - shown.stream().mapToInt(List::size).sum(), console);
  }

  private static void slowest(List<Lineage> slowest, Console console) {
    List<Lineage> timed = slowest.stream().limit(SLOWEST).toList();
    if (!timed.isEmpty()) {
      console.print("\nSlowest:\n");
      TextTable table = new TextTable("rrrrl");
      timed.forEach(
          s ->
              table.add(
                  Amounts.time(s.time()),
                  cpu(s.usage()),
                  peak(s.usage()),
                  Amounts.bytes(s.input().size()),
                  Label.of(s)));
      table.print(console);
    }
  }

  private static void more(long count, Console console) {
    if (count > 0) {
      console.line("  and " + count + " more");
    }
  }
}
