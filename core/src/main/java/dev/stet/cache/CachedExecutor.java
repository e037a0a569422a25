package dev.stet.cache;

import static java.util.Objects.requireNonNull;

import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import dev.stet.process.Cancellation;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restores the items that the cache serves, and passes the others on. It also gives an item that
 * found the disk full another try, if the private cache could make room.
 */
record CachedExecutor(StepCache cache, Executor commands) implements Executor {
  /** Staging goes on while results are published, but runs only so far ahead, to spare the disk. */
  private static final int MOST_AT_ONCE = 256;

  private static final long MOST_BYTES_AT_ONCE = 1L << 29;

  /** While it waits for a result that is being staged, it looks this often for other outcomes. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** A hit that is being staged. Its outcome is empty if its files are missing or altered. */
  private record Staged(StepCache.Answer hit, Future<Optional<Outcome.Made>> outcome) {}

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
    private final Queue<Staged> staging = new ArrayDeque<>();
    private final List<DueItem> misses = new ArrayList<>();
    private final List<Outcome> ready = new ArrayList<>();

    /** The last failure of each item that gets another try for the room that was made. */
    private final Map<String, Outcome.Failed> triedAgain = new HashMap<>();

    private final Cancellation stopper = new Cancellation();
    private final Map<Thread, Cancellation> stoppers = new ConcurrentHashMap<>();
    private final Set<String> gotRoom = new HashSet<>();
    private @Nullable Attempts running;
    private long bytesInStaging;
    private boolean stopped;
    private boolean ended;

    Restoring(Workload work) {
      this.work = work;
      (cache.mayServe() ? unasked : misses).addAll(work.items());
      startMisses();
    }

    @Override
    public List<Outcome> take(long nanos) throws InterruptedException {
      List<Outcome> batch = advance(nanos);
      while (batch.isEmpty() && nanos == Long.MAX_VALUE) {
        batch = advance(nanos);
      }
      return batch;
    }

    private List<Outcome> advance(long nanos) throws InterruptedException {
      if (!stopped) {
        sortUnasked();
        startMisses();
        stageSome();
      }
      takeStaged(Math.min(nanos, PATIENCE_NANOS));
      if (!stopped) {
        stageSome();
        startMisses();
      }
      if (running != null) {
        running.take(ready.isEmpty() && staging.isEmpty() ? nanos : 1).forEach(this::pass);
      }
      if (running == null
          && staging.isEmpty()
          && (stopped || (hits.isEmpty() && misses.isEmpty()))) {
        ended = true;
        ready.addAll(triedAgain.values());
        ready.add(new Outcome.End());
      }
      List<Outcome> batch = List.copyOf(ready);
      ready.clear();
      return batch;
    }

    @Override
    public boolean offer(List<DueItem> items) {
      if (stopped || ended) {
        return false;
      }
      return (running != null && !cache.mayServe()) ? running.offer(items) : unasked.addAll(items);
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
      stopper.cancel();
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
        if (hits.isEmpty() && staging.isEmpty()) {
          cache.privateCache().makeRoom();
        }
        running = commands.start(work.with(List.copyOf(misses)));
        misses.clear();
      } else if (running.offer(List.copyOf(misses))) {
        misses.clear();
      }
    }

    private void stageSome() {
      while (!hits.isEmpty() && work.maxTime().isOver()) {
        ready.add(Outcome.Deferred.byMaxTime(hits.remove().item()));
      }
      while (!hits.isEmpty()
          && staging.size() < MOST_AT_ONCE
          && bytesInStaging < MOST_BYTES_AT_ONCE) {
        StepCache.Answer hit = hits.remove();
        bytesInStaging += bytesOf(hit);
        staging.add(new Staged(hit, cache.stagers().submit(() -> stage(hit))));
      }
    }

    /** This runs on another thread, which {@link #stop} may interrupt in a long copy. */
    private Optional<Outcome.Made> stage(StepCache.Answer hit) throws IOException {
      try {
        return stoppers
            .computeIfAbsent(Thread.currentThread(), _ -> stopper.child())
            .interruptibly(() -> Optional.ofNullable(cache.restore(hit, work.staging())));
      } catch (InterruptedException _) {
        return Optional.empty();
      }
    }

    /** Waits this long at most for the first result, and takes all that are ready in a row. */
    private void takeStaged(long nanos) throws InterruptedException {
      try {
        for (long wait = nanos; !staging.isEmpty(); wait = 0) {
          Staged next = staging.element();
          next.outcome
              .get(wait, TimeUnit.NANOSECONDS)
              .ifPresentOrElse(ready::add, () -> misses.add(next.hit.item()));
          bytesInStaging -= bytesOf(staging.remove().hit);
        }
      } catch (TimeoutException _) {
        // The rest come with a later call.
      } catch (ExecutionException e) {
        staging.remove();
        ready.add(new Outcome.Stopped(requireNonNull(e.getCause())));
      }
    }

    private static long bytesOf(StepCache.Answer hit) {
      return requireNonNull(hit.hit()).result().bytes();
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
