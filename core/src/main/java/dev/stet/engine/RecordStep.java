package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.execute.Slots;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.plan.RunOptions;
import dev.stet.records.Reconciliation;
import dev.stet.records.RecordItem;
import dev.stet.records.RecordListener;
import dev.stet.records.RecordPlan;
import dev.stet.records.RecordRun;
import dev.stet.records.Records;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.settings.Keys;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record job as a step. Each file that it loads is an item. A pipeline without one never loads
 * this class.
 */
final class RecordStep extends OpenStep {
  private final Records records;

  private final String name;

  /**
   * A plan's warnings are held back if they may be about files still to come, or will come again.
   */
  private volatile boolean warns;

  private final List<Item> loaded = new ArrayList<>();

  /**
   * Returns the general type, since the JVM would load this class to verify a caller that names it.
   */
  static OpenStep of(Step step, Shared shared, RunReporter.OfStep reports, Slots.OfStep slots) {
    return new RecordStep(step, shared, reports, slots);
  }

  private RecordStep(Step step, Shared shared, RunReporter.OfStep reports, Slots.OfStep slots) {
    super(step, shared, reports, slots);
    name = step.name();
    records =
        Records.of(requireNonNull(step.records()))
            .listening(
                new RecordListener() {
                  @Override
                  public void item(RecordItem item) {
                    loaded.add(itemOf(item, Result.PROCESSED));
                  }

                  @Override
                  public void warning(String message) {
                    if (warns) {
                      reporter.warn(message);
                    }
                  }
                });
  }

  @Override
  void open() {
    reporter.started(name);
  }

  @Override
  boolean mustWait() throws IOException, InterruptedException {
    return needs.haveWork() && request.purpose() != Request.Purpose.PLAN;
  }

  /** A load judges its own plan, so no other is made just before it. */
  @Override
  void planLate() {
    reporter.mayGainWork(false);
  }

  @Override
  Plan examine() throws IOException, InterruptedException {
    Upstream cause = needs.owed();
    warns = cause == null && request.purpose() == Request.Purpose.PLAN;
    RecordPlan plan = request.isGuarded() ? planOrNull(cause != null) : null;
    List<Item> items =
        plan == null
            ? List.of()
            : plan.items().stream().map(item -> itemOf(item, Result.PLANNED)).toList();
    items =
        items.isEmpty() && cause != null && request.isGuarded()
            ? List.of(whole(Reason.UPSTREAM, Result.PLANNED, cause.note()))
            : items;
    Optional<String> guard = plan == null ? Optional.empty() : plan.guard();
    reporter.expect(items, guard.isPresent());
    // The plan of a record job does not show all that a run would change, so later steps wait for
    // it.
    outputs.announceAllWork(!items.isEmpty() || request.purpose() == Request.Purpose.APPLY);
    return new Plan(name, List.of(), items, reporter.summary(), guard, false, Optional.empty());
  }

  @Override
  void work() throws IOException, InterruptedException {
    loaded.clear();
    warns = true;
    switch (request.purpose()) {
      case APPLY -> apply();
      case VERIFY -> compare(records::verify);
      case REPAIR -> compare(records::repair);
      case PLAN, ADOPT, TRY -> {}
    }
  }

  @Override
  public void close() {}

  /** The files that it reads may not exist before the earlier steps have run. */
  private @Nullable RecordPlan planOrNull(boolean waiting)
      throws IOException, InterruptedException {
    try {
      return cancellation.interruptibly(() -> records.plan(options()));
    } catch (StetException e) {
      if (waiting && e.kind() == StetException.Kind.CANNOT_RUN) {
        return null;
      }
      throw e;
    }
  }

  private void apply() throws IOException, InterruptedException {
    Upstream cause = needs.owed();
    Optional<Duration> maxTime = step.settings().get(Keys.MAX_TIME);
    if (cause != null
        || (maxTime.isPresent() && reporter.elapsed().compareTo(maxTime.get()) >= 0)) {
      Item item =
          cause != null
              ? whole(Reason.UPSTREAM, Result.BLOCKED, cause.note())
              : whole(Reason.NEW, Result.DEFERRED, "max-time is up");
      report(List.of(item));

      return;
    }
    RecordRun run;
    try {
      run = cancellation.interruptibly(() -> slots.holding(() -> records.apply(options())));
    } finally {
      report(loaded);
    }
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("read", run.counts().read());
    counts.put("inserted", run.counts().inserted());
    counts.put("updated", run.counts().updated());
    counts.put("deleted", run.counts().deleted());
    counts.put("unchanged", run.counts().unchanged());
    counts.put("rejected", run.counts().rejected());
    reports.countRecords(Collections.unmodifiableMap(counts));
    if (!run.ok() && reporter.summary().failed() == 0) {
      run.errors().forEach(reporter::problem);
    }
  }

  private void compare(Supplier<Reconciliation> how) throws IOException, InterruptedException {
    Reconciliation found = cancellation.interruptibly(how::get);
    String note =
        found.missing()
            + " missing, "
            + found.extra()
            + " extra, "
            + found.differing()
            + " differing, "
            + found.failed()
            + " unreadable";
    report(found.ok() ? List.of() : List.of(whole(Reason.OUTPUT, Result.PLANNED, note)));
  }

  private void report(List<Item> items) {
    reporter.expect(items, false);
    items.forEach(reporter::item);
  }

  private Option[] options() {
    RunOptions given = request.options();
    return Stream.of(Option.values())
        .filter(
            option ->
                switch (option) {
                  case YES -> given.yes();
                  case FORCE -> given.force();
                  case ALLOW_DELETES -> given.allowDeletes();
                  case KEEP_TEMPORARY -> false;
                })
        .toArray(Option[]::new);
  }

  /** An item that stands for the step as a whole. */
  private Item whole(Reason reason, Result result, String note) {
    return item(name, reason, result, Optional.of(note), Optional.empty());
  }

  private static Item itemOf(RecordItem item, Result result) {
    Reason reason =
        item.reason() == RecordItem.Reason.NEW
            ? Reason.NEW
            : item.reason() == RecordItem.Reason.REBUILD ? Reason.RECIPE : Reason.CONTENT;
    boolean failed = item.error().isPresent() && result != Result.PLANNED;
    return item(
        item.path(), reason, failed ? Result.FAILED : result, Optional.empty(), item.error());
  }

  private static Item item(
      String path, Reason reason, Result result, Optional<String> note, Optional<String> error) {
    return new Item(
        path,
        reason,
        result,
        0,
        List.of(),
        Duration.ZERO,
        Usage.NONE,
        0,
        false,
        note,
        error.map(text -> new Failure(text, "", "")),
        "",
        Map.of());
  }
}
