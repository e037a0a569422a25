package dev.stet.cache;

import static java.util.Objects.requireNonNull;

import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restores the items that the cache serves, and passes the others on. It also gives an item that
 * found the disk full another try, if the private cache could make room.
 */
record CachedExecutor(StepCache cache, Executor commands) implements Executor {
  /** Results are staged and published in portions, so that a kill or a full disk costs little. */
  private static final int MOST_AT_ONCE = 256;

  private static final long MOST_BYTES_AT_ONCE = 1L << 28;

  @Override
  public Attempts start(Workload work) {
    return new Restoring(work);
  }

  @Override
  public @Nullable BulkReader bulkReader() {
    return commands.bulkReader();
  }

  /** An interrupt loses no outcome, since all that have come are kept in a field. */
  private final class Restoring implements Attempts {
    private final Workload work;
    private final List<DueItem> unasked = new ArrayList<>();
    private final Queue<StepCache.Answer> hits = new ArrayDeque<>();
    private final List<DueItem> misses = new ArrayList<>();
    private final List<Outcome> ready = new ArrayList<>();

    /** The last failure of each item that gets another try for the room that was made. */
    private final Map<String, Outcome.Failed> triedAgain = new HashMap<>();

    private final Set<String> gotRoom = new HashSet<>();
    private @Nullable Attempts running;
    private boolean stopped;
    private boolean ended;

    Restoring(Workload work) {
      this.work = work;
      (cache.mayServe() ? unasked : misses).addAll(work.items());
      startMisses();
    }

    @Override
    public List<Outcome> take(long nanos) throws InterruptedException {
      if (!stopped) {
        sortUnasked();
        startMisses();
        restoreSome();
        startMisses();
      }
      if (running != null) {
        running
            .take(ready.isEmpty() && (stopped || hits.isEmpty()) ? nanos : 1)
            .forEach(this::pass);
      }
      if (running == null && (stopped || (hits.isEmpty() && misses.isEmpty()))) {
        ended = true;
        ready.addAll(triedAgain.values());
        ready.add(new Outcome.End());
      }
      List<Outcome> batch = List.copyOf(ready);
      ready.clear();
      return stopped && batch.isEmpty() && nanos == Long.MAX_VALUE ? take(nanos) : batch;
    }

    @Override
    public boolean offer(List<DueItem> items) {
      if (stopped || ended) {
        return false;
      }
      return running != null && !cache.mayServe() ? running.offer(items) : unasked.addAll(items);
    }

    @Override
    public List<DueItem> withdraw() {
      List<DueItem> items = new ArrayList<>(unasked);
      hits.forEach(hit -> items.add(hit.item()));
      items.addAll(misses);
      Stream.of(unasked, hits, misses).forEach(Collection::clear);
      items.addAll(running == null ? List.of() : running.withdraw());
      items.forEach(item -> triedAgain.remove(item.key()));
      return items;
    }

    @Override
    public void stop() {
      stopped = true;
      if (running != null) {
        running.stop();
      }
    }

    private void sortUnasked() throws InterruptedException {
      if (!unasked.isEmpty() && !work.maxTime().isOver()) {
        cache.lookUp(unasked);
      }
      for (DueItem item : unasked) {
        StepCache.Answer answer = cache.take(item);
        if (answer.hit() != null) {
          hits.add(answer);
        } else if (answer.pending() != null) {
          ready.add(new Outcome.Waiting(item, answer.pending()));
        } else {
          misses.add(answer.item());
        }
      }
      unasked.clear();
    }

    private void startMisses() {
      if (misses.isEmpty()) {
        return;
      }
      if (running == null) {
        // Making room first could evict the hits, which need none.
        if (hits.isEmpty()) {
          cache.privateCache().makeRoom();
        }
        running =
            commands.start(
                new Workload(
                    List.copyOf(misses),
                    work.staging(),
                    work.durations(),
                    work.maxTime(),
                    work.needsIntents()));
        misses.clear();
      } else if (running.offer(List.copyOf(misses))) {
        misses.clear();
      }
    }

    private void restoreSome() throws InterruptedException {
      while (!hits.isEmpty() && work.maxTime().isOver()) {
        ready.add(Outcome.Deferred.byMaxTime(hits.remove().item()));
      }
      List<StepCache.Answer> some = new ArrayList<>();
      for (long bytes = 0;
          !hits.isEmpty() && some.size() < MOST_AT_ONCE && bytes < MOST_BYTES_AT_ONCE; ) {
        some.add(hits.remove());
        bytes += requireNonNull(some.getLast().hit()).result().bytes();
      }
      Outcome.@Nullable Made[] made = new Outcome.Made[some.size()];
      if (made.length > 0) {
        cache
            .threads()
            .forEach(made.length, 1, i -> made[i] = cache.restore(some.get(i), work.staging()));
      }
      for (int i = 0; i < made.length; i++) {
        Outcome.Made one = made[i];
        if (one == null) {
          misses.add(some.get(i).item());
        } else {
          ready.add(one);
        }
      }
    }

    private void pass(Outcome outcome) {
      if (outcome instanceof Outcome.End) {
        running = null;
      } else if (outcome instanceof Outcome.Failed failed && getsRoom(failed)) {
        triedAgain.put(failed.item().key(), failed);
        misses.add(failed.item());
      } else {
        if (outcome instanceof Outcome.OfItem result) {
          triedAgain.remove(result.item().key());
        } else if (outcome instanceof Outcome.Waiting waiting) {
          triedAgain.remove(waiting.item().key());
        }
        ready.add(outcome);
      }
    }

    private boolean getsRoom(Outcome.Failed failed) {
      return failed.diskFull()
          && cache.privateCache().giveWay()
          && !stopped
          && !work.needsIntents()
          && gotRoom.add(failed.item().key());
    }
  }
}
