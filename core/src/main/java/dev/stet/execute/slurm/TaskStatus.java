package dev.stet.execute.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code squeue} says of one task.
 *
 * @param task its index, or {@link #REST}
 * @param exitStatus what its script exited with, or 0 if that is not known
 * @param signal the signal that ended its script, or 0
 */
record TaskStatus(
    int task,
    String state,
    int restarts,
    int exitStatus,
    int signal,
    String node,
    String partitions,
    String reason) {
  /** Tasks that were cancelled while they waited share one line, without an index. */
  static final int REST = -1;

  static final String FORMAT =
      "ArrayTaskID:|,State:|,RestartCnt:|,exit_code:|,NodeList:|,Partition:|,Reason:";

  /**
   * Up to Slurm 22.05 the exit code is one number, as {@code wait} gives it. From 23.02 on it is
   * STATUS:SIGNAL, or empty if there is none.
   */
  private static final Pattern LINE =
      Pattern.compile(
          "(?:(?<task>\\d{1,9})|N/A|\\d[-\\d,:%.]+)\\|(?<state>\\w+)\\|(?<restarts>\\d{1,9})"
              + "\\|(?:(?<wait>-?\\d{1,18})|(?<status>\\d{1,9}):(?<signal>\\d{1,9}))?"
              + "\\|(?<node>[^|]*)\\|(?<partitions>[^|]*)\\|(?<reason>.*)");

  private static final Set<String> FINAL_STATES =
      Set.of(
          "BOOT_FAIL",
          "CANCELLED",
          "COMPLETED",
          "DEADLINE",
          "FAILED",
          "NODE_FAIL",
          "OUT_OF_MEMORY",
          "PREEMPTED",
          "TIMEOUT");

  private static final Set<String> REQUEUED_STATES =
      Set.of("EXPEDITING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "SPECIAL_EXIT");

  /** The state of a waiting task whose reservation was deleted. */
  private static final String RESERVATION_DELETED = "RESV_DEL_HOLD";

  /**
   * Slurm accepts a job with such a reason, and keeps it pending until a person changes it or the
   * cluster. InvalidAccount is left out, since a cluster without accounting may give it to jobs
   * that it then runs.
   */
  private static final Pattern NEVER_STARTS =
      Pattern.compile(
          "BadConstraints|DependencyNeverSatisfied|InvalidQOS|(Account|QOS)NotAllowed"
              + "|MaxMemPerLimit|Partition(Config|TimeLimit)|Reservation(Deleted|Invalid)"
              + "|(QOS|Assoc)Max\\w*Per(Job|Node)(Limit)?|QOSMin\\w*");

  /**
   * These reasons may pass, but not just because other jobs end: a hold, nodes that are down, or an
   * allowance of time that is used up.
   */
  private static final Pattern HELD_UP =
      Pattern.compile(
          "JobHeld.*|JobHoldMaxRequeue|.*held.*|BurstBufferOperation.*"
              + "|Partition(Down|Inactive|NodeLimit)|ReqNodeNotAvail.*|Nodes required.*"
              + "|NodeDown|FrontEndDown|Constraints"
              + "|(QOS|Assoc)Grp(\\w*(?<!Run)Minutes(Limit)?|WallLimit)|QOSUsageThreshold");

  /** Reads all that {@code squeue} printed. To skip a line would make its task count as gone. */
  static List<TaskStatus> parse(String printed) throws IOException {
    List<TaskStatus> statuses = new ArrayList<>();
    for (String line : printed.lines().map(String::strip).toList()) {
      Matcher fields = LINE.matcher(line);
      if (fields.matches()) {
        statuses.add(of(fields));
      } else if (!line.isEmpty() && !line.startsWith("CLUSTER: ")) {
        throw new IOException("squeue printed a line that stet does not understand: " + line);
      }
    }
    return statuses;
  }

  private static TaskStatus of(Matcher fields) {
    // A negative number, or one beyond 16 bits, stands for no exit code.
    long printed = number(fields, "wait", 0);
    int wait = printed < 0 || printed > 0xFFFF ? 0 : (int) printed;
    return new TaskStatus(
        (int) number(fields, "task", REST),
        fields.group("state"),
        (int) number(fields, "restarts", 0),
        (int) number(fields, "status", wait >> 8),
        (int) number(fields, "signal", wait & 0x7F),
        fields.group("node"),
        fields.group("partitions"),
        fields.group("reason"));
  }

  private static long number(Matcher fields, String name, long otherwise) {
    String digits = fields.group(name);
    return digits == null ? otherwise : Long.parseLong(digits);
  }

  /** A state that is not known here counts as alive, until Slurm no longer lists the task. */
  boolean isOver() {
    return FINAL_STATES.contains(state);
  }

  /**
   * Whether its script has ended, but the final state is still hidden. On a dead node this lasts.
   */
  boolean isCompleting() {
    return state.equals("COMPLETING") || state.equals("STAGE_OUT");
  }

  boolean isRequeued() {
    return restarts > 0 || REQUEUED_STATES.contains(state);
  }

  /** With several partitions, a reason may hold for only one of them. */
  boolean canNeverStart() {
    return state.equals(RESERVATION_DELETED)
        || (isPending() && !partitions.contains(",") && NEVER_STARTS.matcher(reason).matches());
  }

  /** Whether the task waits for something else than its turn. */
  boolean isHeldUp() {
    return isPending() && HELD_UP.matcher(reason).matches();
  }

  private boolean isPending() {
    return state.equals("PENDING") || state.equals(RESERVATION_DELETED);
  }

  /** Says what became of the task, with Slurm's own names for the state and the reason. */
  String describe() {
    if (isRequeued()) {
      return "was requeued (REQUEUED)";
    }
    if (isPending()) {
      return "cannot start (" + state + ", " + reason + ")";
    }
    StringBuilder text = new StringBuilder("ended as ").append(state);
    if (!node.isEmpty()) {
      text.append(" on ").append(node);
    }
    if (!node.isEmpty() && !reason.equals("None")) {
      text.append(" (").append(reason).append(')');
    }
    if (state.equals("FAILED") && (signal > 0 || exitStatus > 0)) {
      text.append(signal > 0 ? ", by signal " + signal : ", with status " + exitStatus);
    }
    return text + advice();
  }

  private String advice() {
    return switch (state) {
      case "TIMEOUT" -> ". Raise --time in slurm-args.";
      case "OUT_OF_MEMORY" -> ". Raise --mem in slurm-args.";
      case "FAILED" ->
          exitStatus == TaskScript.UNSHARED
              ? ". The node cannot see the job's folders or stet itself: put them on a shared file system."
              : "";
      default -> "";
    };
  }
}
