package dev.stet.inspect;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Dependencies;
import dev.stet.dependency.DependencyPaths;
import dev.stet.files.Ids;
import dev.stet.fingerprint.Stamp;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.History;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.process.Facts;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Fingerprint;
import dev.stet.report.Lineage;
import dev.stet.report.Report;
import dev.stet.report.RunDetails;
import dev.stet.report.RunInProgress;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** Turns what is stored into what {@code lineage} and {@code report} show. */
public record Reports(Manifest manifest, Path state, String step) {
  private static final int MOST_FAILING = 1000;
  private static final int SLOWEST = 20;

  /** Empty for an entry that has had no good run. */
  public Optional<Lineage> lineage(Entry entry) {
    Entry.Made made = entry.made();
    if (made == null) {
      return Optional.empty();
    }
    return Optional.of(
        new Lineage(
            ItemKey.path(entry.key()),
            fingerprint(made.reading(), made.recipe()),
            made.output().isEmpty() ? Optional.empty() : Optional.of(made.output()),
            entry.outputNames(),
            Instant.ofEpochMilli(made.at()),
            Duration.ofMillis(made.millis()),
            made.usage(),
            entry.status() == Entry.Status.DONE && !entry.forced(),
            Facts.parse(made.facts()),
            made.result(),
            reads(made.dependencies()),
            made.dependencies().coverage().tracing(),
            step,
            ItemKey.each(entry.key()),
            made.reading().groupMembers().stream().map(Reading.Part::name).toList(),
            Instant.ofEpochMilli(made.firstAt())));
  }

  private List<String> reads(Dependencies dependencies) {
    JobRecord.Owner owner = manifest.jobRecord().owner();
    return dependencies.all(manifest.dependencySets()).stream()
        .filter(each -> each.isContent() && !each.isSystem())
        .map(
            each ->
                DependencyPaths.show(
                    each.name(),
                    owner == null ? "" : owner.src(),
                    owner == null ? "" : owner.directory()))
        .distinct()
        .sorted()
        .toList();
  }

  /** What the records of one step add to a report. */
  public record Totals(
      long recorded, long bytes, long failingCount, List<Failing> failing, List<Lineage> slowest) {}

  public static Report join(History history, List<Totals> steps, Optional<RunInProgress> running) {
    RunDetails last = history.details().isEmpty() ? null : history.details().getLast();
    return new Report(
        history.runs(),
        last == null ? List.of() : last.items(),
        last == null ? Map.of() : last.recipeChanges(),
        history.lastSuccess(),
        steps.stream().mapToLong(Totals::recorded).sum(),
        steps.stream().mapToLong(Totals::bytes).sum(),
        steps.stream().mapToLong(Totals::failingCount).sum(),
        steps.stream()
            .flatMap(each -> each.failing().stream())
            .sorted(Comparator.comparing(Failing::since))
            .limit(MOST_FAILING)
            .toList(),
        steps.stream()
            .flatMap(each -> each.slowest().stream())
            .sorted(Comparator.comparing(Lineage::time).reversed())
            .limit(SLOWEST)
            .toList(),
        running);
  }

  public Totals totals() throws IOException {
    TopEntries failing =
        new TopEntries(
            MOST_FAILING,
            Comparator.comparingLong(entry -> requireNonNull(entry.failures()).since()));
    TopEntries slowest =
        new TopEntries(SLOWEST, Comparator.comparingLong(Entry::millis).reversed());
    long recorded = 0;
    long bytes = 0;
    long failingCount = 0;
    Entries entries = manifest.entries();
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      recorded += entry.made() == null ? 0 : 1;
      bytes += entry.size();
      if (entry.failures() != null) {
        failingCount++;
        failing.offer(entry);
      }
      if (entry.millis() > 0) {
        slowest.offer(entry);
      }
    }
    List<Lineage> slow = slowest.first.stream().map(entry -> lineage(entry).orElseThrow()).toList();
    return new Totals(recorded, bytes, failingCount, failing(failing.first), slow);
  }

  Optional<Failing> failing(Entry entry) throws IOException {
    return entry.failures() == null
        ? Optional.empty()
        : Optional.of(failing(List.of(entry)).getFirst());
  }

  private List<Failing> failing(Collection<Entry> entries) throws IOException {
    Map<String, ItemLogs.Log> logs = ItemLogs.read(state, entries);
    List<Failing> failing = new ArrayList<>();
    for (Entry entry : entries) {
      Entry.Failures failures = requireNonNull(entry.failures());
      ItemLogs.Log log = logs.getOrDefault(entry.key(), ItemLogs.Log.NONE);
      failing.add(
          new Failing(
              ItemKey.path(entry.key()),
              Instant.ofEpochMilli(failures.since()),
              failures.count(),
              new Failure(failures.error(), log.command(), log.failureLog()),
              step,
              ItemKey.each(entry.key())));
    }
    return failing;
  }

  static Fingerprint fingerprint(Reading reading, long recipeId) {
    Stamp stamp = reading.stamp();
    return new Fingerprint(
        reading.digest().hex(),
        stamp.size(),
        Instant.EPOCH.plusNanos(stamp.mtime()),
        Instant.EPOCH.plusNanos(stamp.ctime()),
        stamp.isOfOneFile() && stamp.ctime() != 0 ? stamp.inode() : 0,
        Ids.hex(recipeId));
  }

  /** The first so many entries in some order. */
  private static final class TopEntries {
    private final int most;
    private final TreeSet<Entry> first;

    TopEntries(int most, Comparator<Entry> order) {
      this.most = most;
      first = new TreeSet<>(order.thenComparing(Entry::key));
    }

    void offer(Entry entry) {
      first.add(entry);
      if (first.size() > most) {
        first.removeLast();
      }
    }
  }
}
