package dev.stet;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.plan.Reporter;
import dev.stet.plan.RunOptions;
import dev.stet.records.Reconciliation;
import dev.stet.records.RecordItem;
import dev.stet.records.RecordJob;
import dev.stet.records.RecordListener;
import dev.stet.records.RecordPlan;
import dev.stet.records.RecordRun;
import dev.stet.records.Records;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.steps.Handover;
import dev.stet.steps.Standing;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record job as a step. Each file that it loads is an item. A pipeline without one never loads
 * this class.
 */
final class RecordStep implements OpenStep {
  private final StepContext context;
  private final Records records;
  private final Reporter reporter;
  private final String name;

  /**
   * A plan's warnings are held back if they may be about files still to come, or will come again.
   */
  private volatile boolean warns;

  private final List<Item> loaded = new ArrayList<>();

  RecordStep(StepContext context, RecordJob job) {
    this.context = context;
    reporter = context.reporter();
    name = context.step().name();
    records =
        Records.of(job)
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
    reporter.started(name);
  }

  @Override
  public Plan plan() throws IOException, InterruptedException {
    Upstream cause = waitsFor(context.request().firstView());
    warns = cause == null && context.request().purpose() == Request.Purpose.PLAN;
    RecordPlan plan = context.request().isGuarded() ? planOrNull(cause != null) : null;
    List<Item> items =
        plan == null
            ? List.of()
            : plan.items().stream().map(item -> itemOf(item, Result.PLANNED)).toList();
    items =
        items.isEmpty() && cause != null && context.request().isGuarded()
            ? List.of(whole(Reason.UPSTREAM, Result.PLANNED, cause.note()))
            : items;
    Optional<String> guard = plan == null ? Optional.empty() : plan.guard();
    reporter.expect(items, guard.isPresent());
    // The plan of a record job does not show all that a run would change, so the later steps look
    // again.
    stand(
        items.isEmpty()
            ? null
            : cause != null ? cause.note() : "the step " + name + " has records to load",
        context.request().isGuarded());
    return new Plan(name, List.of(), items, reporter.summary(), guard, false, Optional.empty());
  }

  @Override
  public void work() throws IOException, InterruptedException {
    loaded.clear();
    warns = true;
    switch (context.request().purpose()) {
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
      return context.cancellation().interruptibly(() -> records.plan(options()));
    } catch (StetException e) {
      if (waiting && e.kind() == StetException.Kind.CANNOT_RUN) {
        return null;
      }
      throw e;
    }
  }

  private void apply() throws IOException, InterruptedException {
    Upstream cause = waitsFor(Handover.View.FINAL);
    Optional<Duration> maxTime = context.step().settings().get(Keys.MAX_TIME);
    if (cause != null
        || (maxTime.isPresent() && reporter.elapsed().compareTo(maxTime.get()) >= 0)) {
      Item item =
          cause != null
              ? whole(Reason.UPSTREAM, Result.BLOCKED, cause.note())
              : whole(Reason.NEW, Result.DEFERRED, "max-time is up");
      report(List.of(item));
      stand(cause != null ? cause.note() : "the step " + name + " is left to a later run", true);
      return;
    }
    RecordRun run;
    try {
      run = context.cancellation().interruptibly(this::load);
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
    context.counter().countRecords(Collections.unmodifiableMap(counts));
    if (!run.ok() && reporter.summary().failed() == 0) {
      run.errors().forEach(reporter::problem);
    }
    stand(run.ok() ? null : "the step " + name + " failed", true);
  }

  private RecordRun load() throws InterruptedException {
    int slot = context.slots().take(context.step().settings().get(Keys.JOBS));
    try {
      return records.apply(options());
    } finally {
      context.slots().release(slot);
    }
  }

  private void compare(Supplier<Reconciliation> how) throws IOException, InterruptedException {
    Reconciliation found = context.cancellation().interruptibly(how::get);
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

  private void stand(@Nullable String owed, boolean busy) {
    context
        .handover()
        .put(
            name,
            new Standing(
                Map.of(),
                Set.of(),
                owed == null ? null : new Upstream(name, "", owed),
                null,
                busy));
  }

  private @Nullable Upstream waitsFor(Handover.View view) {
    return context.handover().before(context.step(), view, reporter::warn).waitsFor();
  }

  private Option[] options() {
    RunOptions given = context.request().options();
    return Stream.of(Option.values())
        .filter(
            option ->
                switch (option) {
                  case YES -> given.yes();
                  case FORCE -> given.force();
                  case ALLOW_DELETES -> given.allowDeletes();
                })
        .toArray(Option[]::new);
  }

  /** An item that stands for the step as a whole. */
  private Item whole(Reason reason, Result result, String note) {
    return new Item(
        name,
        reason,
        result,
        0,
        List.of(),
        Duration.ZERO,
        Optional.of(note),
        Optional.empty(),
        "",
        Map.of());
  }

  private static Item itemOf(RecordItem item, Result result) {
    Reason reason =
        item.reason() == RecordItem.Reason.NEW
            ? Reason.NEW
            : item.reason() == RecordItem.Reason.REBUILD ? Reason.RECIPE : Reason.CONTENT;
    return new Item(
        item.path(),
        reason,
        item.error().isPresent() && result != Result.PLANNED ? Result.FAILED : result,
        0,
        List.of(),
        Duration.ZERO,
        Optional.empty(),
        item.error().map(error -> new Failure(error, "", "")),
        "",
        Map.of());
  }
}
