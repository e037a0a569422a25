package dev.stet.report;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The counts of one operation.
 *
 * @param counts those that are not zero. Each has an accessor of its own, such as {@link #todo}.
 * @param reasons how many items had each reason
 * @param guard whether the guard stopped the run, or would
 * @param problems what went wrong apart from items: a folder that cannot be listed, a recipe that
 *     changed during the run, a failed {@code after}
 * @param steps for a pipeline, each step's own counts, of which these are the sums
 */
public record Summary(
    Map<Count, Long> counts,
    Map<Reason, Long> reasons,
    boolean guard,
    AfterStatus after,
    Duration time,
    List<Failure> problems,
    List<StepSummary> steps) {
  /** What a summary counts. A pipeline's count is the sum of its steps' counts. */
  public enum Count {
    INPUTS,
    TODO,
    PROCESSED,
    REUSED,
    ADOPTED,
    SKIPPED,
    FAILED,
    DEFERRED,
    BLOCKED,
    GONE,
    PRUNED,
    KEPT,
    DELETED,
    BYTES_READ,
    IN_DOUBT,
    TRIED,
    DIFFERENT,
    STEPS_NOT_KNOWN,
    WROTE_ERRORS,
    RESTORED,
    MILLIS_SAVED
  }

  /** Starts a summary in which nothing has happened. */
  public static Builder builder() {
    return new Builder();
  }

  public long count(Count count) {
    return counts.getOrDefault(count, 0L);
  }

  /** The selected inputs: the sum of {@link #todo} and {@link #skipped}. */
  public long inputs() {
    return count(Count.INPUTS);
  }

  /** The inputs that need work, deferred ones included and gone ones left out. */
  public long todo() {
    return count(Count.TODO);
  }

  public long processed() {
    return count(Count.PROCESSED);
  }

  /** The processed items whose command or {@code validate} wrote to standard error. */
  public long wroteErrors() {
    return count(Count.WROTE_ERRORS);
  }

  public long reused() {
    return count(Count.REUSED);
  }

  /** The inputs whose outputs came from the cache. In a plan, those whose outputs would. */
  public long restored() {
    return count(Count.RESTORED);
  }

  /** How long the commands of the {@link #restored} inputs took when they ran, added up. */
  public Duration timeSaved() {
    return Duration.ofMillis(count(Count.MILLIS_SAVED));
  }

  public long adopted() {
    return count(Count.ADOPTED);
  }

  public long skipped() {
    return count(Count.SKIPPED);
  }

  public long failed() {
    return count(Count.FAILED);
  }

  public long deferred() {
    return count(Count.DEFERRED);
  }

  /** The inputs of {@link #todo} that wait for what an earlier step could not make. */
  public long blocked() {
    return count(Count.BLOCKED);
  }

  /** The recorded inputs that are no longer there. */
  public long gone() {
    return count(Count.GONE);
  }

  public long pruned() {
    return count(Count.PRUNED);
  }

  /** The pruned inputs whose outputs stay. */
  public long kept() {
    return count(Count.KEPT);
  }

  /** The pruned inputs whose outputs were deleted. */
  public long deleted() {
    return count(Count.DELETED);
  }

  /** The input bytes that were hashed. */
  public long bytesRead() {
    return count(Count.BYTES_READ);
  }

  /**
   * How many steps may have more work than is counted here, because it depends on what earlier
   * steps have yet to make. In a step's own summary it is 0 or 1.
   */
  public long stepsNotKnown() {
    return count(Count.STEPS_NOT_KNOWN);
  }

  public TrialCounts trials() {
    return new TrialCounts(count(Count.IN_DOUBT), count(Count.TRIED), count(Count.DIFFERENT));
  }

  /**
   * How many items there are: inputs to do, and gone ones. After {@code verify}, the differences.
   */
  public long items() {
    return todo() + gone();
  }

  /**
   * Whether nothing failed. A difference that {@code verify} finds is no failure: see {@link
   * #items}.
   */
  public boolean ok() {
    return failed() == 0 && problems.isEmpty();
  }

  /** Adds up a summary. It is not safe for several threads at once. */
  public static final class Builder {
    /** A sum has the status of its parts that comes last here. */
    private static final List<AfterStatus> BY_WEIGHT =
        List.of(AfterStatus.NOT_RUN, AfterStatus.RAN, AfterStatus.WAITING, AfterStatus.FAILED);

    private final Map<Count, Long> counts = new EnumMap<>(Count.class);
    private final Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
    private final List<Failure> problems = new ArrayList<>();
    private final List<StepSummary> steps = new ArrayList<>();
    private boolean guard;
    private AfterStatus after = AfterStatus.NOT_RUN;
    private Duration time = Duration.ZERO;

    private Builder() {}

    /** Adds to a count. A negative amount takes from it. */
    public Builder add(Count count, long amount) {
      return add(counts, count, amount);
    }

    /** Adds to the items that have a reason. A negative amount takes from them. */
    public Builder add(Reason reason, long amount) {
      return add(reasons, reason, amount);
    }

    /**
     * Adds the counts and reasons of a part, and takes in its guard and its {@code after}. The
     * part's time, problems and steps are left out, because parts overlap in time and the whole
     * words their problems anew.
     */
    public Builder add(Summary part) {
      part.counts.forEach(this::add);
      part.reasons.forEach(this::add);
      guard |= part.guard;
      if (BY_WEIGHT.indexOf(part.after) > BY_WEIGHT.indexOf(after)) {
        after = part.after;
      }
      return this;
    }

    /** Adds a step of a pipeline to the list of steps, and leaves the counts as they are. */
    public Builder step(StepSummary step) {
      steps.add(step);
      return this;
    }

    public Builder problems(List<Failure> more) {
      problems.addAll(more);
      return this;
    }

    public Builder guard(boolean stopped) {
      guard = stopped;
      return this;
    }

    public Builder after(AfterStatus status) {
      after = status;
      return this;
    }

    public Builder time(Duration taken) {
      time = taken;
      return this;
    }

    public Summary build() {
      return new Summary(
          Collections.unmodifiableMap(new EnumMap<>(counts)),
          Collections.unmodifiableMap(new EnumMap<>(reasons)),
          guard,
          after,
          time,
          List.copyOf(problems),
          List.copyOf(steps));
    }

    private <K> Builder add(Map<K, Long> totals, K key, long amount) {
      long total = totals.getOrDefault(key, 0L) + amount;
      if (total == 0) {
        totals.remove(key);
      } else {
        totals.put(key, total);
      }
      return this;
    }
  }
}
