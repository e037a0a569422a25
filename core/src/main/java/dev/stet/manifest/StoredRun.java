package dev.stet.manifest;

import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import dev.stet.report.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One frame of the history: a fixed layout, and then tagged fields, which a reader that does not
 * know them skips. Enums are stored by name.
 *
 * @param lastSuccess when the last successful run up to this one ended, or 0
 */
record StoredRun(long lastSuccess, RunDetails details) {
  private static final int LOG_CHARS = 2000;
  private static final int MOST_PROBLEMS = 20;
  private static final int MOST_OUTPUTS = 10;
  private static final int ERROR_CHARS = 500;
  private static final int MOST_CHANGES = 100;
  private static final int PART_CHARS = 4000;

  // The tags of the fields.
  private static final int PRUNED = 1;
  private static final int AFTER = 2;
  private static final int BLOCKED = 3;
  private static final int STEP = 4;
  private static final int ITEM_NAMES = 5;
  private static final int TRIALS = 6;
  private static final int WROTE_ERRORS = 7;
  private static final int ITEM_EFFORTS = 8;
  private static final int RECIPE_CHANGES = 9;
  private static final int RESTORED = 10;

  /** The counts that come before the tagged fields, in their stored order. */
  private static final List<Count> FIRST_COUNTS =
      List.of(
          Count.INPUTS,
          Count.TODO,
          Count.PROCESSED,
          Count.REUSED,
          Count.ADOPTED,
          Count.SKIPPED,
          Count.FAILED,
          Count.DEFERRED,
          Count.GONE,
          Count.PRUNED);

  byte[] encode() {
    Run run = details.run();
    List<Item> items = details.items();
    Packer to = new Packer().word(lastSuccess);
    to.word(run.started().toEpochMilli())
        .text(run.outcome().name())
        .text(run.recipe())
        .text(run.message())
        .count(run.fullRun().toMillis());
    writeCounts(to, run.summary());
    write(to, items);
    writeFields(to, run.summary());
    int names = to.begin(ITEM_NAMES);
    items.forEach(item -> to.text(item.step()).texts(item.each()));
    to.end(names);
    int efforts = to.begin(ITEM_EFFORTS);
    for (Item item : items) {
      to.count(item.usage().peakBytes()).count(item.usage().cpu().toMillis());
      to.count(item.tries()).truth(item.wroteErrors());
    }
    to.end(efforts);
    details.recipeChanges().forEach((step, changes) -> writeChanges(to, step, changes));
    return Lz4.compress(to.take());
  }

  static StoredRun decode(byte[] frame) {
    Unpacker from = new Unpacker(Lz4.decompress(frame));
    long lastSuccess = from.word();
    Instant started = Instant.ofEpochMilli(from.word());
    Run.Outcome outcome = Run.Outcome.valueOf(from.text());
    String recipe = from.text();
    String message = from.text();
    Duration fullRun = Duration.ofMillis(from.count());
    Summary.Builder counts = counts(from);
    List<Item> items = items(from);
    Map<String, List<RecipeChange>> changes = new LinkedHashMap<>();
    Summary summary = withFields(counts, from, Integer.MAX_VALUE, items, changes);
    return new StoredRun(
        lastSuccess,
        new RunDetails(
            new Run(started, outcome, recipe, message, summary, fullRun), items, changes));
  }

  private static void writeCounts(Packer to, Summary summary) {
    FIRST_COUNTS.forEach(count -> to.count(summary.count(count)));
    to.count(summary.reasons().size());
    summary.reasons().forEach((reason, count) -> to.text(reason.name()).count(count));
    to.truth(summary.guard()).count(summary.bytesRead()).count(summary.time().toMillis());
    List<Failure> problems =
        summary.problems().subList(0, Math.min(MOST_PROBLEMS, summary.problems().size()));
    to.count(problems.size());
    for (Failure problem : problems) {
      to.text(problem.error())
          .text(problem.command())
          .text(problem.log().substring(Math.max(0, problem.log().length() - LOG_CHARS)));
    }
  }

  private static Summary.Builder counts(Unpacker from) {
    Summary.Builder summary = Summary.builder();
    FIRST_COUNTS.forEach(count -> summary.add(count, from.count()));
    for (int left = from.smallCount(); left > 0; left--) {
      summary.add(Reason.valueOf(from.text()), from.count());
    }
    return summary
        .guard(from.truth())
        .add(Count.BYTES_READ, from.count())
        .time(Duration.ofMillis(from.count()))
        .problems(list(from, () -> new Failure(from.text(), from.text(), from.text())));
  }

  private static void writeFields(Packer to, Summary summary) {
    int pruned = to.begin(PRUNED);
    to.count(summary.kept()).count(summary.deleted()).end(pruned);
    int after = to.begin(AFTER);
    to.text(summary.after().name()).end(after);
    int blocked = to.begin(BLOCKED);
    to.count(summary.blocked()).end(blocked);
    int trials = to.begin(TRIALS);
    to.count(summary.trials().inDoubt())
        .count(summary.trials().tried())
        .count(summary.trials().different())
        .end(trials);
    int wroteErrors = to.begin(WROTE_ERRORS);
    to.count(summary.wroteErrors()).end(wroteErrors);
    int restored = to.begin(RESTORED);
    to.count(summary.restored()).count(summary.timeSaved().toMillis()).end(restored);
    for (StepSummary step : summary.steps()) {
      int field = to.begin(STEP);
      to.text(step.name()).names(step.from()).names(step.needs());
      to.count(step.records().size());
      step.records().forEach((name, count) -> to.text(name).count(count));
      writeCounts(to, step.summary());
      writeFields(to, step.summary());
      to.end(field);
    }
  }

  /** Reads the fields up to {@code limit}, and completes the items and the changes. */
  private static Summary withFields(
      Summary.Builder summary,
      Unpacker from,
      int limit,
      List<Item> items,
      Map<String, List<RecipeChange>> changes) {
    while (from.hasMore() && from.isBefore(limit)) {
      int tag = from.smallCount();
      int end = from.end();
      switch (tag) {
        case PRUNED -> summary.add(Count.KEPT, from.count()).add(Count.DELETED, from.count());
        case AFTER -> summary.after(AfterStatus.valueOf(from.text()));
        case BLOCKED -> summary.add(Count.BLOCKED, from.count());
        case TRIALS ->
            summary
                .add(Count.IN_DOUBT, from.count())
                .add(Count.TRIED, from.count())
                .add(Count.DIFFERENT, from.count());
        case STEP -> summary.step(step(from, end));
        case ITEM_NAMES ->
            items.replaceAll(
                item ->
                    new Item(
                        item.path(),
                        item.reason(),
                        item.result(),
                        item.size(),
                        item.outputs(),
                        item.time(),
                        item.usage(),
                        item.tries(),
                        item.wroteErrors(),
                        item.note(),
                        item.failure(),
                        from.text(),
                        from.texts()));
        case WROTE_ERRORS -> summary.add(Count.WROTE_ERRORS, from.count());
        case RESTORED ->
            summary.add(Count.RESTORED, from.count()).add(Count.MILLIS_SAVED, from.count());
        case ITEM_EFFORTS -> items.replaceAll(item -> withEffort(item, from));
        case RECIPE_CHANGES ->
            changes.put(
                from.text(),
                list(from, () -> new RecipeChange(from.text(), side(from), side(from))));
        default -> {}
      }
      from.skipTo(end);
    }
    return summary.build();
  }

  private static Item withEffort(Item item, Unpacker from) {
    return new Item(
        item.path(),
        item.reason(),
        item.result(),
        item.size(),
        item.outputs(),
        item.time(),
        new Usage(from.count(), Duration.ofMillis(from.count())),
        from.smallCount(),
        from.truth(),
        item.note(),
        item.failure(),
        item.step(),
        item.each());
  }

  private static void writeChanges(Packer to, String step, List<RecipeChange> all) {
    int field = to.begin(RECIPE_CHANGES);
    List<RecipeChange> changes = all.subList(0, Math.min(MOST_CHANGES, all.size()));
    to.text(step).count(changes.size());
    for (RecipeChange change : changes) {
      to.text(change.part());
      for (Optional<String> side : List.of(change.recorded(), change.current())) {
        to.truth(side.isPresent());
        side.ifPresent(text -> to.text(cut(text, PART_CHARS)));
      }
    }
    to.end(field);
  }

  private static Optional<String> side(Unpacker from) {
    return from.truth() ? Optional.of(from.text()) : Optional.empty();
  }

  private static String cut(String text, int most) {
    return text.length() <= most ? text : text.substring(0, most) + "...";
  }

  private static StepSummary step(Unpacker from, int end) {
    String name = from.text();
    List<String> sources = from.names();
    List<String> needs = from.names();
    Map<String, Long> records = new LinkedHashMap<>();
    for (int left = from.smallCount(); left > 0; left--) {
      records.put(from.text(), from.count());
    }
    return new StepSummary(
        name, sources, needs, withFields(counts(from), from, end, List.of(), Map.of()), records);
  }

  private static void write(Packer to, List<Item> items) {
    to.count(items.size());
    for (Item item : items) {
      to.text(item.path()).text(item.reason().name()).text(item.result().name()).count(item.size());
      to.names(item.outputs().subList(0, Math.min(MOST_OUTPUTS, item.outputs().size())));
      to.count(item.time().toMillis())
          .text(item.note().orElse(""))
          .text(cut(item.failure().map(Failure::error).orElse(""), ERROR_CHARS));
    }
  }

  private static List<Item> items(Unpacker from) {
    return list(
        from,
        () ->
            new Item(
                from.text(),
                Reason.valueOf(from.text()),
                Result.valueOf(from.text()),
                from.count(),
                from.names(),
                Duration.ofMillis(from.count()),
                Usage.NONE,
                0,
                false,
                unlessEmpty(from.text()),
                unlessEmpty(from.text()).map(error -> new Failure(error, "", "")),
                "",
                Map.of()));
  }

  private static <T> List<T> list(Unpacker from, Supplier<T> element) {
    List<T> list = new ArrayList<>();
    for (int left = from.smallCount(); left > 0; left--) {
      list.add(element.get());
    }
    return list;
  }

  private static Optional<String> unlessEmpty(String text) {
    return text.isEmpty() ? Optional.empty() : Optional.of(text);
  }
}
