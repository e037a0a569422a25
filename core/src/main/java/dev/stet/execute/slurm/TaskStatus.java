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

  /** Slurm's error 4021, that a script's streams cannot be opened, reads as this signal. */
  private static final int NOT_LAUNCHED = 53;

  /** The state of a waiting task whose reservation was deleted. */
  private static final String RESERVATION_DELETED = "RESV_DEL_HOLD";

  /**
   * Slurm accepts a job with such a reason, and keeps it pending until a person changes it or the
   * cluster. Where Slurm has a sentence for a reason, squeue prints that in place of the name.
   */
  private static final Pattern NEVER_STARTS =
      Pattern.compile(
          "BadConstraints|DependencyNeverSatisfied|InvalidQOS|(Account|QOS)NotAllowed"
              + "|MaxMemPerLimit|Partition(Config|TimeLimit)|Reservation(Deleted|Invalid)"
              + "|(QOS|Assoc)Max\\w*Per(Job|Node)(Limit)?|QOSMin\\w*"
              + "|.*(permitted.to|can't).use.this.partition.*");

  /** These reasons pass with time, or as other jobs end. */
  private static final Pattern PASSES =
      Pattern.compile(
          "None|Priority|Resources|JobArrayTaskLimit|BeginTime|Dependency|Licenses|Prolog|Cleaning"
              + "|SchedDefer|FedJobLock|BurstBuffer(Resources|StageIn)");

  /**
   * A limit on what runs at once passes too, unless one task alone exceeds it. An allowance of time
   * is no such limit. A cluster without accounting may give InvalidAccount to jobs that it then
   * runs.
   */
  private static final Pattern PASSES_IF_ONE_RAN =
      Pattern.compile(
          "InvalidAccount|AssocMaxJobsLimit|(QOS)?Max\\w+Per(User|Account)(Limit)?"
              + "|(QOS|Assoc)Grp(?!.*(Wall|(?<!Run)Minutes))\\w+");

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

  /**
   * Whether the task waits for anything that is not known to pass.
   *
   * @param oneHasRun whether Slurm has started another task that asks for the same
   */
  boolean isHeldUp(boolean oneHasRun) {
    if (!isPending()) {
      return state.equals("SUSPENDED") || state.equals("STOPPED");
    }
    return !PASSES.matcher(reason).matches()
        && !(oneHasRun && PASSES_IF_ONE_RAN.matcher(reason).matches());
  }

  /** What a task that is held up waits for, in Slurm's words. */
  String holdUp() {
    return isPending() ? reason : state;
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
      case "OUT_OF_MEMORY" -> ". Raise memory, or else --mem in slurm-args.";
      case "FAILED" -> {
        if (exitStatus == TaskScript.UNSHARED) {
          yield ". The node cannot see the job's folders or stet itself: put them on a shared file system.";
        }
        yield signal == NOT_LAUNCHED
            ? ". Check that the node can open the files of --output, --error and --input, from the job's folder."
            : "";
      }
      default -> "";
    };
  }
}
