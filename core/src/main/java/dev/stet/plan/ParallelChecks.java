package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Faults;
import dev.stet.files.Readers;
import dev.stet.manifest.Entry;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Has the reader threads examine items in batches, and collects what they find. */
final class ParallelChecks {
  private static final long BATCH_BYTES = 4 << 20;

  /** This bounds the memory of the items that are held back for a bulk read. */
  private static final int MOST_HELD = 200_000;

  /** {@code known} is a reading that has just been taken. */
  private record Pair(Input input, Entry entry, @Nullable Reading known) {
    boolean hasInputOf(Pair other) {
      return !input.variant().isEmpty()
          && input.path().equals(other.input.path())
          && input.stamp().sameStat(other.input.stamp());
    }
  }

  private final ItemCheck check;
  private final Readers readers;
  private final @Nullable BulkReader bulkReader;
  private final Audit audit;
  private final ProgressMeter meter;
  private final Deque<Future<List<Finding>>> underWay = new ArrayDeque<>();
  private final List<Pair> held = new ArrayList<>();
  private List<Pair> batch = new ArrayList<>();
  private long batchBytes;

  final List<DueItem> due = new ArrayList<>();
  final List<Entry> refreshed = new ArrayList<>();
  final List<Finding.Fresh> doubted = new ArrayList<>();
  long untraced;

  ParallelChecks(
      ItemCheck check,
      Readers readers,
      @Nullable BulkReader bulkReader,
      Audit audit,
      ProgressMeter meter) {
    this.check = check;
    this.readers = readers;
    this.bulkReader = bulkReader;
    this.audit = audit;
    this.meter = meter;
  }

  void add(Input input, Entry entry) throws IOException, InterruptedException {
    Pair pair = new Pair(input, entry, null);
    if (bulkReader == null || check.bytesToRead(input, entry) == 0) {
      enqueue(pair);
    } else {
      held.add(pair);
      if (held.size() == MOST_HELD) {
        releaseHeld();
      }
    }
  }

  /** Waits for all findings, and then reads the audit's share. */
  void finish() throws IOException, InterruptedException {
    releaseHeld();
    submitBatch();
    collect(0);
    List<Finding.Fresh> picked = audit.picked();
    List<Pair> pairs = new ArrayList<>();
    for (Finding.Fresh fresh : picked) {
      pairs.add(new Pair(fresh.input(), fresh.entry(), null));
    }
    Map<String, Reading> readings = readInBulk(pairs);
    Finding[] findings = new Finding[picked.size()];
    readers.forEach(
        findings.length,
        1,
        i -> findings[i] = check.audit(picked.get(i), readings.get(pairs.get(i).input.key())));
    for (Finding finding : findings) {
      note(finding);
    }
  }

  private void releaseHeld() throws IOException, InterruptedException {
    Map<String, Reading> readings = readInBulk(held);
    for (Pair pair : held) {
      enqueue(new Pair(pair.input, pair.entry, readings.get(pair.input.key())));
    }
    held.clear();
  }

  private Map<String, Reading> readInBulk(List<Pair> pairs)
      throws IOException, InterruptedException {
    return bulkReader == null
        ? Map.of()
        : bulkReader.read(
            pairs.stream()
                .map(
                    pair ->
                        new BulkReader.Request(
                            pair.input, requireNonNull(pair.entry.made()).reading()))
                .toList());
  }

  private void enqueue(Pair pair) throws IOException, InterruptedException {
    // The items that each makes of one input stay in one batch, which reads it once.
    boolean sameInput = !batch.isEmpty() && batch.getLast().hasInputOf(pair);
    if (!sameInput && (batch.size() >= readers.grain() || batchBytes >= BATCH_BYTES)) {
      submitBatch();
      collect(4 * readers.count());
    }
    batch.add(pair);
    batchBytes += pair.known == null && !sameInput ? check.bytesToRead(pair.input, pair.entry) : 0;
    // A group weighs as much as its members, so that few large ones are in memory at once.
    batchBytes += pair.input.group().size() * (BATCH_BYTES / readers.grain());
  }

  private void submitBatch() {
    List<Pair> pairs = batch;
    batch = new ArrayList<>();
    batchBytes = 0;
    underWay.add(readers.submit(() -> examine(pairs)));
  }

  private List<Finding> examine(List<Pair> pairs) {
    List<Finding> findings = new ArrayList<>(pairs.size());
    long unread = 0;
    Pair shared = null;
    for (Pair pair : pairs) {
      boolean shares =
          pair.known == null
              && !pair.input.variant().isEmpty()
              && check.bytesToRead(pair.input, pair.entry) > 0;
      if (shares && (shared == null || !shared.hasInputOf(pair))) {
        shared = new Pair(pair.input, pair.entry, check.tryRead(pair.input, pair.entry));
      }
      Finding finding =
          check.examine(
              pair.input, pair.entry, shares && shared != null ? shared.known : pair.known);
      findings.add(finding);
      boolean read =
          finding instanceof Finding.Fresh fresh
              ? fresh.read()
              : ((DueItem) finding).reading() != null;
      unread += read ? 0 : pair.input.stamp().size();
    }
    meter.advance(pairs.size(), unread);
    return findings;
  }

  /** Takes in findings until at most so many batches are under way. */
  private void collect(int most) throws IOException, InterruptedException {
    while (underWay.size() > most) {
      for (Finding finding : Faults.await(underWay.remove())) {
        note(
            finding instanceof Finding.Fresh fresh && !fresh.read() ? audit.offer(fresh) : finding);
      }
    }
  }

  private void note(@Nullable Finding finding) {
    if (finding instanceof DueItem item) {
      due.add(item);
    } else if (finding instanceof Finding.Fresh fresh) {
      if (fresh.refreshed()) {
        refreshed.add(fresh.entry());
      }
      if (!fresh.doubts().isEmpty()) {
        doubted.add(fresh);
      }
      untraced += check.dependencies().isUntraced(fresh.entry().dependencies()) ? 1 : 0;
    }
  }
}
