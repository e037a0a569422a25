package dev.stet.execute.slurm;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Divides items among the tasks of an array. */
final class TaskShares {
  /** A task of this length is worth its wait in the queue, and is still cheap to lose. */
  private static final Duration AIM = Duration.ofMinutes(5);

  /** Slurm reads M, M:S, H:M:S, D-H, D-H:M and D-H:M:S. */
  private static final Pattern TIME =
      Pattern.compile(
          "(?:^| )(?:--time[= ]|-t ?)(?:(\\d{1,6})-)?(\\d{1,9})(?::(\\d{1,9}))?(?::(\\d{1,9}))?(?= |$)");

  private TaskShares() {}

  /** Returns how long a task should take. Estimates are rough, so it is a part of any --time. */
  static Duration aim(List<String> slurmArgs) {
    Duration limit = Duration.ZERO;
    for (Matcher time = TIME.matcher(String.join(" ", slurmArgs)); time.find(); ) {
      boolean hours = time.group(1) != null || time.group(4) != null;
      long seconds = (number(time, 2) * 60 + number(time, 3)) * (hours ? 60 : 1) + number(time, 4);
      // Slurm rounds up to minutes.
      limit = Duration.ofDays(number(time, 1)).plusMinutes(Math.ceilDiv(seconds, 60));
    }
    return limit.isZero() || limit.dividedBy(3).compareTo(AIM) > 0 ? AIM : limit.dividedBy(3);
  }

  /**
   * Makes whole rounds of {@code jobs} tasks of about equal length. In each task the items keep
   * their order.
   */
  static <T> List<List<T>> of(
      List<T> items, ToLongFunction<T> millis, int jobs, Duration aim, int mostTasks) {
    long[] weights =
        items.stream().mapToLong(item -> Math.max(1, millis.applyAsLong(item))).toArray();
    long total = 0;
    for (long weight : weights) {
      total += weight;
    }
    long wanted = jobs * Math.ceilDiv(total, jobs * aim.toMillis());
    int count = (int) Math.min(wanted, Math.min(mostTasks, items.size()));
    long[] loads = new long[count];
    PriorityQueue<Integer> lightest =
        new PriorityQueue<>(
            Comparator.comparingLong((Integer task) -> loads[task]).thenComparingInt(task -> task));
    List<List<T>> shares = new ArrayList<>();
    for (int task = 0; task < count; task++) {
      lightest.add(task);
      shares.add(new ArrayList<>());
    }
    int[] taskOf = new int[weights.length];
    IntStream.range(0, weights.length)
        .boxed()
        .sorted(Comparator.comparingLong(item -> -weights[item]))
        .forEachOrdered(
            item -> {
              int task = lightest.remove();
              taskOf[item] = task;
              loads[task] += weights[item];
              lightest.add(task);
            });
    for (int item = 0; item < taskOf.length; item++) {
      shares.get(taskOf[item]).add(items.get(item));
    }
    return shares;
  }

  private static long number(Matcher time, int group) {
    return time.group(group) == null ? 0 : Long.parseLong(time.group(group));
  }
}
