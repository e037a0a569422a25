package dev.stet.execute;

import dev.stet.process.Cancellation;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The numbers from 0 to {@code jobs} less one. A command holds one while it runs, so steps that
 * share them share {@code jobs}. A slot that comes free goes to the deepest step that waits, which
 * takes each input to its end soon. Within one depth it goes to the longest item.
 */
public final class Slots {
  /** The expected time of a line that is no item's. Its whole step waits for such a line. */
  private static final long OF_WHOLE_STEP = Long.MAX_VALUE;

  private static final class Request {
    final OfStep step;
    final long millis;
    int slot = -1;

    Request(OfStep step, long millis) {
      this.step = step;
      this.millis = millis;
    }

    boolean comesBefore(Request other) {
      return step.depth == other.step.depth ? millis > other.millis : step.depth > other.step.depth;
    }
  }

  /** The slots as one step uses them. */
  public final class OfStep {
    private final int limit;
    private final int depth;

    private OfStep(int limit, int depth) {
      this.limit = limit;
      this.depth = depth;
    }

    /** Waits for a slot, for an item that is expected to take so long. */
    public int take(long millis) throws InterruptedException {
      return await(new Request(this, millis));
    }

    /** Keeps a slot for a further item, unless a request that waits comes before that item. */
    boolean keeps(int slot, long millis) {
      return !handOver(slot, new Request(this, millis));
    }

    public void release(int slot) {
      free(slot);
    }

    /** Runs a line that belongs to the step as a whole, such as {@code after}, in a slot. */
    public <T> T holding(Cancellation.Interruptible<T> line)
        throws IOException, InterruptedException {
      int slot = take(OF_WHOLE_STEP);
      try {
        return line.run();
      } finally {
        release(slot);
      }
    }
  }

  private final BitSet taken = new BitSet();
  private final List<Request> waiting = new ArrayList<>();

  /**
   * The view of one step.
   *
   * @param depth how many steps lie before it on the longest way
   */
  public OfStep ofStep(Settings job, int depth) {
    return new OfStep(job.get(Keys.JOBS) + job.get(Keys.SHARED_SLOTS), depth);
  }

  private synchronized int await(Request request) throws InterruptedException {
    int free = taken.nextClearBit(0);
    if (free < request.step.limit) {
      taken.set(free);
      return free;
    }
    waiting.add(request);
    try {
      while (request.slot < 0) {
        wait();
      }
      return request.slot;
    } catch (InterruptedException e) {
      if (!waiting.remove(request)) {
        free(request.slot);
      }
      throw e;
    }
  }

  private synchronized void free(int slot) {
    if (!handOver(slot, null)) {
      taken.clear(slot);
    }
  }

  /** Gives a slot to the first request that can use it, if that comes before the holder's own. */
  private synchronized boolean handOver(int slot, @Nullable Request ofHolder) {
    Request first = ofHolder;
    for (Request request : waiting) {
      if (slot < request.step.limit && (first == null || request.comesBefore(first))) {
        first = request;
      }
    }
    if (first == null || !waiting.remove(first)) {
      return false;
    }
    first.slot = slot;
    notifyAll();
    return true;
  }
}
