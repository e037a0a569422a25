package dev.stet.execute;

import dev.stet.plan.DueItem;
import dev.stet.process.Deadline;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which items are tried again within a run, and keeps them until it is time. One thread
 * uses it. An item goes again for one of three causes:
 *
 * <ul>
 *   <li>Its result was void. It gets one more try, once nothing else is under way, since the other
 *       items may be what changed its files.
 *   <li>It was killed for memory while others ran. It gets one more try at once, alone.
 *   <li>It failed, and has {@code retries} left. It waits for a pause that doubles each time.
 * </ul>
 */
public final class Retries {
  /** No run lasts as long, and a time of this size can still be added to another. */
  private static final long LONGEST_PAUSE_NANOS = Long.MAX_VALUE / 4;

  /**
   * How an item is tried.
   *
   * @param number the value of STET_ATTEMPT. A try whose result was void does not count.
   * @param afterVoid whether the item has had a void result, so that another one fails it
   * @param alone whether no other command may run beside it
   */
  public record Terms(int number, boolean afterVoid, boolean alone) {
    public static final Terms FIRST = new Terms(1, false, false);
  }

  /**
   * An item that goes again.
   *
   * @param pause it does not start before this is over
   * @param used how many of its {@code retries} it has had, with this one
   * @param failure what stands if the try never ends, or null if the item has not failed
   */
  public record Again(
      DueItem item, Terms terms, Deadline pause, int used, Outcome.@Nullable Failed failure) {}

  private final Settings job;
  private final Terms first;
  private final Deadline maxTime;
  private final long began = System.nanoTime();

  /** The items that wait for a further try, or are in one, by their keys. */
  private final Map<String, Again> open = new LinkedHashMap<>();

  private final List<Again> voided = new ArrayList<>();
  private final Queue<Again> pausing =
      new PriorityQueue<>(
          Comparator.comparingLong(again -> again.pause.start() - began + again.pause.nanos()));

  public Retries(Settings job, Terms first, Deadline maxTime) {
    this.job = job;
    this.first = first;
    this.maxTime = maxTime;
  }

  /** The terms of the try that this item is in. */
  Terms termsOf(DueItem item) {
    Again again = open.isEmpty() ? null : open.get(item.key());
    return again == null ? first : again.terms;
  }

  /**
   * Takes the outcome of a try. Returns the item's final outcome, or null if it goes again.
   *
   * @param besideOthers whether any other command ran during the try
   */
  public @Nullable Outcome settle(DueItem item, Outcome outcome, boolean besideOthers) {
    Terms terms = termsOf(item);
    Again was = open.isEmpty() ? null : open.remove(item.key());
    int used = was == null ? 0 : was.used;
    Outcome.Failed earlier = was == null ? null : was.failure;
    return switch (outcome) {
      case Outcome.Voided _ when !terms.afterVoid -> {
        Terms next = new Terms(terms.number, true, terms.alone);
        keep(new Again(item, next, pause(0), used, earlier), voided);
        yield null;
      }
      case Outcome.Voided again ->
          retry(Outcome.Failed.because(item, again.why()), terms, used, besideOthers);
      case Outcome.Failed failed -> retry(failed, terms, used, besideOthers);
      case Outcome.Deferred _ when earlier != null && maxTime.isOver() -> earlier;
      default -> outcome;
    };
  }

  private @Nullable Outcome retry(
      Outcome.Failed outcome, Terms terms, int used, boolean besideOthers) {
    Outcome.Failed failed = terms.number > 1 ? outcome.inTry(terms.number) : outcome;
    boolean killed = failed.effort().outOfMemory();
    boolean isFree = killed && besideOthers && terms.number - first.number == used;
    Deadline pause = pause(isFree ? 0 : nanosBefore(used));
    if (!failed.isWorthRetry()
        || (!isFree && used >= job.get(Keys.RETRIES))
        || pause.nanos() >= maxTime.nanosLeft()) {
      return failed;
    }
    // The failed command may have had effects, so the item is due even if its input changes back.
    DueItem item =
        failed.item().unconfirmed() && failed.millis() > 0
            ? failed.item().confirmed()
            : failed.item();
    Terms next = new Terms(terms.number + 1, terms.afterVoid, killed);
    keep(new Again(item, next, pause, isFree ? used : used + 1, failed), pausing);
    return null;
  }

  /** The pause of an item that has had so many retries. */
  long nanosBefore(int used) {
    double delay = (double) TimeUnit.NANOSECONDS.convert(job.get(Keys.RETRY_DELAY));
    return Math.min((long) Math.scalb(delay, used), LONGEST_PAUSE_NANOS);
  }

  private static Deadline pause(long nanos) {
    return new Deadline(System.nanoTime(), nanos);
  }

  private void keep(Again again, Collection<Again> with) {
    open.put(again.item.key(), again);
    with.add(again);
  }

  /** Whether any item waits for a further try. */
  public boolean areWaiting() {
    return !voided.isEmpty() || !pausing.isEmpty();
  }

  /** The time until the next pause is over. */
  long nanosLeft() {
    return pausing.isEmpty() ? Long.MAX_VALUE : pausing.element().pause.nanosLeft();
  }

  /** Hands out the items whose time has come. {@code isIdle} says that no try is under way. */
  List<Again> takeDue(boolean isIdle) {
    List<Again> due = new ArrayList<>();
    if (isIdle) {
      due.addAll(voided);
      voided.clear();
    }
    while (nanosLeft() <= 0) {
      due.add(pausing.remove());
    }
    return due;
  }

  /** Hands out all items that wait, to a caller who then waits for their pauses. */
  public List<Again> takeAll() {
    List<Again> all = takeDue(true);
    while (!pausing.isEmpty()) {
      all.add(pausing.remove());
    }
    return all;
  }

  /** Returns the last failure of each item whose further try will now never end. */
  public List<Outcome> giveUp() {
    List<Outcome> failures = new ArrayList<>();
    for (Again again : open.values()) {
      if (again.failure != null) {
        failures.add(again.failure);
      }
    }
    open.clear();
    voided.clear();
    pausing.clear();
    return failures;
  }
}
