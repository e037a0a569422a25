package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.SafeText;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.Report;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The phrases that several views share. */
final class Wording {
  private static final int LOG_LINES = 10;
  private static final int EARLIER_ERRORS = 3;
  private static final int LONGEST_LINE = 500;

  private Wording() {}

  /** Such as "900 items, 4 to process (3 content, 1 new), 2 gone". */
  static String plan(Summary summary) {
    if (summary.stepsNotKnown() > 0 && summary.inputs() + summary.gone() == 0) {
      return "not known yet";
    }
    List<String> reasons = new ArrayList<>();
    for (Map.Entry<Reason, Long> reason : reasons(summary)) {
      if (reason.getKey() != Reason.GONE) {
        reasons.add(reason.getValue() + " " + Amounts.word(reason.getKey()));
      }
    }
    return Amounts.count(summary.inputs(), "item")
        + (", " + summary.todo() + " to process")
        + (reasons.isEmpty() ? "" : " (" + String.join(", ", reasons) + ")")
        + ifAny(summary.restored(), "of them from the cache")
        + ifAny(summary.gone(), "gone")
        + ifAny(summary.trials().inDoubt(), "in doubt")
        + (summary.stepsNotKnown() > 0 ? ", and more is not known yet" : "");
  }

  /** What {@code try} found. {@code estimate} is the time for all items that need work. */
  static String trials(Summary summary, Duration estimate) {
    long tried = summary.trials().tried();
    if (tried == 0) {
      return "nothing was tried, since no item has an output on record";
    }
    long rest = summary.todo() - tried;
    String same = (tried - summary.trials().different()) + " of " + tried + " tried are the same";
    if (rest <= 0) {
      return same;
    }
    return same
        + ". The other "
        + rest
        + (estimate.isZero()
            ? " were not tried"
            : " would take " + Amounts.time(estimate.multipliedBy(rest).dividedBy(summary.todo())));
  }

  /** What became of an item. For a gone input, its note says what became of the outputs. */
  static String result(Item item) {
    return item.note()
        .filter(note -> item.result() == Result.PRUNED && note.matches("kept|deleted"))
        .orElse(Amounts.word(item.result()));
  }

  static Optional<String> after(Summary summary) {
    return switch (summary.after()) {
      case NOT_RUN -> Optional.empty();
      case RAN -> Optional.of("the after line ran");
      case FAILED -> Optional.of("the after line failed, so the next run tries it again");
      case WAITING -> Optional.of("the after line waits until all items are done");
    };
  }

  /** Such as "clean: 4 processed, 896 skipped, 0 failed (3.1 s)". */
  static String step(StepSummary step) {
    return step.name()
        + ": "
        + Count.phrase(Count.of(step))
        + " ("
        + Amounts.time(step.summary().time())
        + ")"
        + andCacheSaved(step.summary());
  }

  /** Such as "The cache saved 4 min of work". That is the commands' times, added up. */
  static Optional<String> cacheSaved(Summary summary) {
    return summary.timeSaved().isZero()
        ? Optional.empty()
        : Optional.of("The cache saved " + Amounts.time(summary.timeSaved()) + " of work");
  }

  /** The same as a further sentence after the counts. It is empty if nothing was saved. */
  static String andCacheSaved(Summary summary) {
    return cacheSaved(summary).map(". "::concat).orElse("");
  }

  /** Such as "14 results restored in 3 runs, which saved 4 min of work". */
  static String hits(long restored, int runs, Duration saved) {
    return Amounts.count(restored, "result")
        + (" restored in " + Amounts.count(runs, "run"))
        + (saved.isZero() ? "" : ", which saved " + Amounts.time(saved) + " of work");
  }

  static String timeOrDash(Duration time) {
    return time.isZero() ? "-" : Amounts.time(time);
  }

  /** In whole seconds, since it is still growing. */
  static String timeSoFar(Duration time) {
    return time.toSeconds() < 10 ? time.toSeconds() + " s" : Amounts.time(time);
  }

  static String peakOrDash(Usage usage) {
    return usage.peakBytes() == 0 ? "-" : Amounts.bytes(usage.peakBytes());
  }

  /** Such as "210 MB peak memory, 3.1 s CPU time", or empty if nothing was measured. */
  static String usage(Usage usage) {
    return usage.equals(Usage.NONE)
        ? ""
        : peakOrDash(usage) + " peak memory, " + Amounts.time(usage.cpu()) + " CPU time";
  }

  /** What stood out in how an item ran, such as "3 tries". */
  static List<String> remarks(Item item) {
    List<String> remarks = new ArrayList<>();
    if (item.tries() > 1) {
      remarks.add(item.tries() + " tries");
    }
    if (item.wroteErrors() && item.result() == Result.PROCESSED) {
      remarks.add("wrote to standard error");
    }
    return remarks;
  }

  /** Such as "2 successful items wrote to standard error". */
  static Optional<String> wroteErrors(Summary summary) {
    return summary.wroteErrors() == 0
        ? Optional.empty()
        : Optional.of(
            Amounts.count(summary.wroteErrors(), "successful item") + " wrote to standard error");
  }

  /**
   * A part of the recipe, and below it the lines that only one side has, or all lines if only their
   * order differs. The digests of a file would tell the reader nothing, so a file gets one line.
   */
  static List<String> diff(RecipeChange change) {
    if (change.part().startsWith("file ")) {
      String how = change.current().isEmpty() ? " is no longer in the recipe" : " changed";
      return List.of(change.part() + (change.recorded().isEmpty() ? " is new in the recipe" : how));
    }
    List<String> then = change.recorded().map(Wording::lines).orElse(List.of());
    List<String> now = change.current().map(Wording::lines).orElse(List.of());
    boolean reordered = then.containsAll(now) && now.containsAll(then);
    List<String> lines = new ArrayList<>(List.of(change.part()));
    then.stream()
        .filter(line -> reordered || !now.contains(line))
        .map("  - "::concat)
        .forEach(lines::add);
    now.stream()
        .filter(line -> reordered || !then.contains(line))
        .map("  + "::concat)
        .forEach(lines::add);
    return lines;
  }

  private static List<String> lines(String value) {
    return List.of(value.split("\n", -1));
  }

  /** Each part of a run's recipe that had changed, with its differences indented below it. */
  static List<String> recipeChanges(RunDetails run) {
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, List<RecipeChange>> step : run.recipeChanges().entrySet()) {
      for (RecipeChange change : step.getValue()) {
        List<String> diff = diff(change);
        lines.add(Label.of(step.getKey(), diff.getFirst(), Map.of()));
        lines.addAll(diff.subList(1, diff.size()));
      }
    }
    return lines;
  }

  /** What to say if a run had more items than its record lists. */
  static Optional<String> notOnRecord(RunDetails run) {
    Summary summary = run.run().summary();
    long finished =
        summary.processed()
            + summary.restored()
            + summary.reused()
            + summary.failed()
            + summary.deferred()
            + summary.blocked()
            + summary.pruned();
    long missing = finished - run.items().size();
    if (missing <= 0) {
      return Optional.empty();
    }
    return Optional.of(
        run.items().isEmpty()
            ? "The items of this run are no longer on record."
            : "And " + Pages.number(missing) + " more, which are not on record.");
  }

  /** The last run of a report that has one. */
  static RunDetails lastRun(Report report) {
    return new RunDetails(report.runs().getLast(), report.lastItems(), report.lastRecipeChanges());
  }

  static String ifAny(long count, String what) {
    return count == 0 ? "" : ", " + count + " " + what;
  }

  /** The reasons that occur, commonest first. */
  static List<Map.Entry<Reason, Long>> reasons(Summary summary) {
    List<Map.Entry<Reason, Long>> reasons = new ArrayList<>();
    for (Reason reason : Reason.values()) {
      long count = summary.reasons().getOrDefault(reason, 0L);
      if (count > 0) {
        reasons.add(Map.entry(reason, count));
      }
    }
    reasons.sort((a, b) -> Long.compare(b.getValue(), a.getValue()));
    return reasons;
  }

  static String meaning(Reason reason) {
    return switch (reason) {
      case FORCED -> "--force asked to redo it";
      case ALWAYS -> "it runs every time";
      case RETRY -> "its last try failed or was cut off";
      case NEW -> "it has not run yet";
      case RECIPE -> "the command, a setting or a script changed";
      case SIZE -> "the input's size changed";
      case CONTENT -> "the input's content changed";
      case OUTPUT -> "an output is missing or altered";
      case DEPENDENCY -> "something that it depends on changed";
      case GONE -> "the input no longer exists";
      case MEMBERS -> "its group gained or lost an input";
      case UPSTREAM -> "it waits for an earlier step";
    };
  }

  static String outcome(Run.Outcome outcome) {
    return switch (outcome) {
      case DONE -> "done";
      case FAILED -> "done, with failures";
      case GUARD -> "stopped by the guard";
      case ERROR -> "stopped by an error";
      case INTERRUPTED -> "interrupted";
    };
  }

  static String since(Failing failing) {
    return "since " + Amounts.date(failing.since()) + ", " + Amounts.count(failing.runs(), "run");
  }

  /** The command and the end of its log, each on an indented line after a line end. */
  static String details(Failure failure, String indent) {
    StringBuilder text = new StringBuilder();
    if (!failure.command().isEmpty()) {
      text.append('\n').append(indent).append("$ ").append(SafeText.shown(failure.command()));
    }
    for (String line : excerpt(failure.log())) {
      text.append('\n').append(indent).append("| ").append(line);
    }
    return text.toString();
  }

  static List<String> excerpt(String log) {
    return excerpt(log, LOG_LINES, LONGEST_LINE);
  }

  /**
   * A log's last lines, safe to show and without their colours. Earlier lines that mention an error
   * come first, because GDAL follows its error with a list of eighty drivers.
   */
  static List<String> excerpt(String log, int most, int longest) {
    List<String> lines = log.stripTrailing().lines().toList();
    int start = Math.max(0, lines.size() - most);
    List<String> kept = new ArrayList<>();
    if (start > 0) {
      Pattern alarm = Pattern.compile("(?i)\\b(error|fatal|failure|failed|unable|cannot)\\b");
      lines.subList(0, start).stream()
          .filter(alarm.asPredicate())
          .limit(EARLIER_ERRORS)
          .forEach(kept::add);
      kept.add("...");
    }
    kept.addAll(lines.subList(start, lines.size()));
    return kept.stream()
        .map(line -> line.replaceAll("\033\\[[0-9;]*m", ""))
        .map(line -> line.length() <= longest ? line : shorten(line, longest))
        .map(SafeText::shownLines)
        .toList();
  }

  /**
   * The slowest inputs whose command ran, be it here or for the cache. A reused one has only the
   * time of its original.
   */
  static List<Lineage> slowest(Report report) {
    return report.slowest().stream()
        .filter(slow -> slow.result() == Result.PROCESSED || slow.result() == Result.RESTORED)
        .filter(slow -> slow.time().isPositive())
        .toList();
  }

  static Duration saved(Report report) {
    return report.runs().stream().map(Run::saved).reduce(Duration.ZERO, Duration::plus);
  }

  /** The counts of all the runs in a report, added up. */
  static Summary total(Report report) {
    Summary.Builder total = Summary.builder();
    report.runs().forEach(run -> total.add(run.summary()));
    return total.build();
  }

  private static String shorten(String line, int longest) {
    return line.substring(0, longest / 2) + " ... " + line.substring(line.length() - longest / 2);
  }
}
