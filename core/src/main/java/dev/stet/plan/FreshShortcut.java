package dev.stet.plan;

import dev.stet.dependency.Change;
import dev.stet.dependency.Dependencies;
import dev.stet.files.OpenFolder;
import dev.stet.fingerprint.Stamp;
import dev.stet.job.Check;
import dev.stet.manifest.PlainEntry;
import dev.stet.manifest.SettledEntries;
import dev.stet.store.Shortcut;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Settles the items that {@link ItemCheck} would find fresh with nothing to record, and without a
 * read unless the file is small. On most nights that is nearly all of them. It only ever says
 * "fresh": in any doubt the item takes the usual way.
 */
final class FreshShortcut implements Shortcut {
  final Durations durations = new Durations();
  private final SettledEntries entries;
  private final ItemCheck check;
  private final Audit audit;
  private final ProgressMeter meter;
  private final SettledEntries.Cursor forSurveyor;
  private long count;

  FreshShortcut(SettledEntries entries, ItemCheck check, Audit audit, ProgressMeter meter) {
    this.entries = entries;
    this.check = check;
    this.audit = audit;
    this.meter = meter;
    forSurveyor = entries.cursor();
  }

  @Override
  public Pass begin(String folder, int count, SmallFiles files) {
    // Most jobs put an output in the folder of the same name.
    return new Settling(files, check.destination().open(folder, count));
  }

  /** Whether the walk left this item out because it is settled. */
  boolean hasSettled(String key) throws IOException {
    return forSurveyor.isMarked(key);
  }

  synchronized long count() {
    return count;
  }

  private synchronized void add(long items, long bytes, boolean read, Durations times) {
    count += items;
    durations.add(times);
    meter.advance(items, read ? 0 : bytes);
    meter.read(read ? bytes : 0);
  }

  private final class Settling implements Pass {
    private final SettledEntries.Cursor cursor = entries.cursor();
    private final CheckPolicy policy = check.policy();
    private final long recipe = check.recipe().id();
    private final boolean hasOutputs = check.destination().hasOutputs();
    private final @Nullable OpenFolder outputs;
    private final boolean reads = policy.check() == Check.HASH;
    private final SmallFiles files;
    private final Durations times = new Durations();
    private byte @Nullable [] unchangedDependencies;
    private List<Change> harmless = List.of();
    private long items;
    private long bytes;

    Settling(SmallFiles files, @Nullable OpenFolder outputs) {
      this.outputs = outputs;
      this.files = files;
    }

    @Override
    public boolean settles(String path, byte[] bytesOfPath, Stamp stamp) {
      PlainEntry entry;
      try {
        entry = cursor.find(path, bytesOfPath);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (entry == null
          || entry.recipe() != recipe
          || !(reads ? entry.hasMtimeOf(stamp) : goesUnread(entry, stamp))
          || !hasSameDependencies(entry)
          || isMentioned(path)
          || !hasItsOutput(entry)
          || (reads
              ? !entry.hasDigest(files.digest(bytesOfPath, stamp.size()))
              : audit.mayPick(entry.readAt()))) {
        return false;
      }
      cursor.mark();
      items++;
      bytes += stamp.size();
      times.add(entry.millis(), entry.peakBytes(), stamp.size());
      return true;
    }

    private boolean goesUnread(PlainEntry entry, Stamp stamp) {
      return entry.vouchesFor(stamp, policy.check()) && !Verdicts.isOverdue(entry.readAt(), policy);
    }

    private boolean hasSameDependencies(PlainEntry entry) {
      if (Arrays.equals(entry.storedDependencies(), unchangedDependencies)) {
        return true;
      }
      Dependencies recorded = entry.dependencies();
      List<Change> changes = recorded == null ? null : check.dependencies().ifAsRecorded(recorded);
      if (changes != null) {
        unchangedDependencies = entry.storedDependencies();
        harmless = changes;
      }
      return changes != null;
    }

    private boolean isMentioned(String path) {
      for (Change change : harmless) {
        if (change.mentions(path)) {
          return true;
        }
      }
      return false;
    }

    private boolean hasItsOutput(PlainEntry entry) {
      return !hasOutputs
          || (entry.output().length > 0
              && (!policy.checkOutputs()
                  || (outputs != null
                      && outputs.hasFile(
                          entry.output(), entry.outputSize(), entry.outputMtime()))));
    }

    @Override
    public void close() {
      if (outputs != null) {
        outputs.close();
      }
      add(items, bytes, reads, times);
    }
  }
}
