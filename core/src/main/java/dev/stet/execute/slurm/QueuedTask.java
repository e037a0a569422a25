package dev.stet.execute.slurm;

import dev.stet.execute.slurm.ArrayTask.MessageKind;
import dev.stet.manifest.FramedFile;
import dev.stet.manifest.Unpacker;
import dev.stet.process.Deadline;
import dev.stet.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One task of an array, as the coordinator sees it. Each of its items is answered exactly once. */
final class QueuedTask<T> {
  /** How long to wait for the last results of a task that Slurm has ended. */
  private static final Duration LAST_RESULTS = Duration.ofSeconds(1);

  private static final Duration COMPLETING = Duration.ofSeconds(45);

  private final Spool spool;
  private final int index;
  private final List<T> items;
  private final JobArray.TaskListener<T> listener;
  private final BitSet answered = new BitSet();
  private @Nullable String arrayId;
  private long position;
  private @Nullable String node;
  private @Nullable T current;
  private @Nullable Deadline givenUpAt;
  private String whyGivenUp = "";
  private boolean seemedStuck;
  private boolean finished;
  private boolean over;

  QueuedTask(Spool spool, int index, List<T> items, JobArray.TaskListener<T> listener) {
    this.spool = spool;
    this.index = index;
    this.items = items;
    this.listener = listener;
  }

  int index() {
    return index;
  }

  void submitted(String id) {
    arrayId = id;
  }

  boolean isToBeSubmitted() {
    return arrayId == null && givenUpAt == null && !over;
  }

  boolean isInQueue() {
    return arrayId != null && !over;
  }

  /** The job id of the task's array, or "?" before it has one. */
  String arrayId() {
    return arrayId == null ? "?" : arrayId;
  }

  boolean isOver() {
    return over;
  }

  /** Whether the task itself said that nothing of it runs any more. */
  boolean isFinished() {
    return finished;
  }

  boolean isStarted() {
    return node != null;
  }

  /** Takes in what the task has written since the last look. Returns whether there was any. */
  boolean read() throws IOException, InterruptedException {
    boolean due = givenUpAt != null && givenUpAt.isOver();
    FramedFile.Frames frames = Spool.read(spool.results(index), position);
    position = frames.end();
    for (byte[] frame : frames.payloads()) {
      take(new Unpacker(frame));
    }
    if (due && !over) {
      end(whyGivenUp);
    }
    int next = answered.nextClearBit(0);
    showRunning(isStarted() && !over && next < items.size() ? items.get(next) : null);
    return !frames.payloads().isEmpty();
  }

  /** Takes in the task's status, which is null if Slurm does not list it. */
  void update(@Nullable TaskStatus status) {
    if (status == null) {
      giveUp(whyGivenUp.isEmpty() ? "is no longer in Slurm's queue" : whyGivenUp, LAST_RESULTS);
    } else if (status.state().equals("COMPLETED") && !status.isRequeued()) {
      giveUp("ended as COMPLETED, but its results did not arrive", Spool.LAG);
    } else if (status.isOver() || status.isRequeued() || (seemedStuck && status.canNeverStart())) {
      giveUp(status.describe(), LAST_RESULTS);
    } else if (status.isCompleting()) {
      giveUp(status.describe(), COMPLETING);
    }
    // A reason for waiting may pass, so it counts only when two polls in a row give it.
    seemedStuck = status != null && status.canNeverStart();
  }

  /** Whether the task was given up because it can never start. */
  boolean isStuck() {
    return seemedStuck && givenUpAt != null;
  }

  /** Unless the task finishes within the grace, its other items fail for this reason. */
  void giveUp(String reason, Duration grace) {
    if (!reason.equals(whyGivenUp)) {
      whyGivenUp = reason;
      givenUpAt = Deadline.after(grace);
    }
  }

  private void take(Unpacker frame) throws IOException, InterruptedException {
    switch (MessageKind.valueOf(frame.text())) {
      case STARTED -> node = frame.text();
      case WARNING -> listener.warning(frame.text());
      case RESULT -> {
        int item = frame.smallCount();
        if (!answered.get(item)) {
          answered.set(item);
          listener.result(items.get(item), frame);
        }
      }
      case FINISHED -> {
        finished = true;
        end("stopped on " + node + ": " + frame.text());
      }
    }
  }

  private void end(String reason) throws IOException {
    over = true;
    // A task that lives on, cut off from Slurm, stops once it finds this gone.
    Files.deleteIfExists(spool.results(index));
    if (answered.cardinality() == items.size()) {
      return;
    }
    Failure failure =
        new Failure(
            "its Slurm task " + (arrayId == null ? "" : arrayId + "_") + index + " " + reason,
            "",
            spool.log(index));
    for (int item = 0; item < items.size(); item++) {
      if (!answered.get(item)) {
        answered.set(item);
        listener.unfinished(items.get(item), failure, isStarted());
      }
    }
  }

  /** A task works in order, so its first item without an answer is the one that runs. */
  void showRunning(@Nullable T running) {
    if (Objects.equals(current, running)) {
      return;
    }
    if (current != null) {
      listener.running(current, false);
    }
    current = running;
    if (running != null) {
      listener.running(running, true);
    }
  }
}
