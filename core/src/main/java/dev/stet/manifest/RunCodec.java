package dev.stet.manifest;

import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The stored form of past runs. Enums are stored by name. */
final class RunCodec {
  private static final int LOG_CHARS = 2000;
  private static final int MOST_PROBLEMS = 20;

  private RunCodec() {}

  static void write(Packer to, Run run) {
    Summary summary = run.summary();
    to.word(run.started().toEpochMilli())
        .text(run.outcome().name())
        .text(run.recipe())
        .text(run.message())
        .count(run.fullRun().toMillis());
    to.count(summary.inputs())
        .count(summary.todo())
        .count(summary.processed())
        .count(summary.reused())
        .count(summary.adopted());
    to.count(summary.skipped())
        .count(summary.failed())
        .count(summary.deferred())
        .count(summary.gone())
        .count(summary.pruned());
    to.count(summary.reasons().size());
    summary.reasons().forEach((reason, count) -> to.text(reason.name()).count(count));
    to.count(summary.guard() ? 1 : 0).count(summary.bytesRead()).count(summary.time().toMillis());
    List<Failure> problems =
        summary.problems().subList(0, Math.min(MOST_PROBLEMS, summary.problems().size()));
    to.count(problems.size());
    for (Failure problem : problems) {
      to.text(problem.error())
          .text(problem.command())
          .text(problem.log().substring(Math.max(0, problem.log().length() - LOG_CHARS)));
    }
  }

  static Run run(Unpacker from) {
    Instant started = Instant.ofEpochMilli(from.word());
    Run.Outcome outcome = Run.Outcome.valueOf(from.text());
    String recipe = from.text();
    String message = from.text();
    Duration fullRun = Duration.ofMillis(from.count());
    Summary summary =
        new Summary(
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            from.count(),
            reasons(from),
            from.count() != 0,
            from.count(),
            Duration.ofMillis(from.count()),
            list(from, () -> new Failure(from.text(), from.text(), from.text())));
    return new Run(started, outcome, recipe, message, summary, fullRun);
  }

  static void write(Packer to, List<Item> items) {
    to.count(items.size());
    for (Item item : items) {
      to.text(item.path()).text(item.reason().name()).text(item.result().name()).count(item.size());
      List<String> outputs = item.outputs().subList(0, Math.min(10, item.outputs().size()));
      to.count(outputs.size());
      outputs.forEach(to::text);
      to.count(item.time().toMillis())
          .text(item.note().orElse(""))
          .text(item.failure().map(Failure::error).orElse(""));
    }
  }

  static List<Item> items(Unpacker from) {
    return list(
        from,
        () ->
            new Item(
                from.text(),
                Reason.valueOf(from.text()),
                Result.valueOf(from.text()),
                from.count(),
                list(from, from::text),
                Duration.ofMillis(from.count()),
                unlessEmpty(from.text()),
                unlessEmpty(from.text()).map(error -> new Failure(error, "", ""))));
  }

  private static Map<Reason, Long> reasons(Unpacker from) {
    Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
    for (int left = from.smallCount(); left > 0; left--) {
      reasons.put(Reason.valueOf(from.text()), from.count());
    }
    return reasons;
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
