package dev.stet.execute.slurm;

import static java.util.Objects.requireNonNull;

import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.process.Deadline;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One task of an array, as its node sees it: an order to read, and results to send. */
final class ArrayTask {

  /**
   * Slurm signals the command and this JVM at about the same time. A result is held this long, so
   * that what the signal did to the command is not reported as the command's own failure or
   * success.
   */
  private static final Duration HOLD = Duration.ofMillis(200);

  private static final Duration PAUSE = Duration.ofMillis(250);

  /**
   * The kinds of message that a task sends to the coordinator. Each starts with its kind's name.
   */
  enum MessageKind {
    /** The task has begun. The node's name follows. */
    STARTED,
    /** An item is over. Its position in the order and its result follow. */
    RESULT,
    WARNING,
    /**
     * No command runs any more, and this is the last message. It says why items are left, if any.
     */
    FINISHED
  }

  private final long began = System.currentTimeMillis();
  private final Path results;
  private final byte[] order;
  private final BlockingQueue<byte[]> unsent = new LinkedBlockingQueue<>();
  private final Thread sender =
      Thread.ofPlatform().daemon().name("stet-results").unstarted(this::send);
  private final Thread owner = Thread.currentThread();

  private ArrayTask(Path results, byte[] order) {
    this.results = results;
    this.order = order;
  }

  /** The calling thread is interrupted if the coordinator gives this task up. */
  static ArrayTask open(Path folder, int index) throws IOException, InterruptedException {
    Spool spool = new Spool(folder);
    String node = System.getenv().getOrDefault("SLURMD_NODENAME", "");
    for (Deadline deadline = Deadline.after(Spool.LAG); !deadline.isOver(); Thread.sleep(PAUSE)) {
      try {
        List<byte[]> order = Spool.read(spool.order(index), 0).payloads();
        if (!order.isEmpty()) {
          Spool.append(spool.results(index), List.of(frame(MessageKind.STARTED).text(node).take()));
          ArrayTask task = new ArrayTask(spool.results(index), order.getFirst());
          task.sender.start();
          return task;
        }
      } catch (NoSuchFileException _) {
        // This node may see it late.
      }
    }
    throw new NoSuchFileException(spool.order(index).toString());
  }

  TaskOrder order() {
    return TaskOrder.unpack(new Unpacker(order), began);
  }

  /** Waits until this node sees the input as the coordinator did. Returns null on a timeout. */
  static @Nullable Input await(Source source, Input sent, Deadline patience)
      throws InterruptedException {
    while (true) {
      Input seen = source.lookAgain(sent);
      if (seen.stamp().sameMtime(sent.stamp())) {
        return seen;
      }
      if (patience.isOver()) {
        return null;
      }
      Thread.sleep(PAUSE);
    }
  }

  /** A reading of this node, in the form in which it is sent. */
  RemoteReading remote(Reading reading) {
    return new RemoteReading(
        reading.digest(),
        requireNonNull(reading.parts()),
        reading.stamp(),
        Math.max(0, reading.readAt() - began));
  }

  /** Tells what became of the input at this position. Any thread may call it. */
  void report(int position, Consumer<Packer> result) {
    Packer to = frame(MessageKind.RESULT).count(position);
    result.accept(to);
    unsent.add(to.take());
  }

  void warn(String message) {
    unsent.add(frame(MessageKind.WARNING).text(message).take());
  }

  /** Reports that no command runs any more. {@code trouble} says why items are left, if any are. */
  void finish(String trouble) throws InterruptedException {
    unsent.add(frame(MessageKind.FINISHED).text(trouble).take());
    sender.join();
  }

  private void send() {
    try {
      List<byte[]> frames = new ArrayList<>();
      do {
        frames.clear();
        frames.add(unsent.take());
        unsent.drainTo(frames);
        Thread.sleep(HOLD);
        Spool.append(results, frames);
      } while (frames.stream().noneMatch(ArrayTask::isLast));
    } catch (IOException | InterruptedException _) {
      owner.interrupt();
    }
  }

  private static boolean isLast(byte[] frame) {
    return MessageKind.valueOf(new Unpacker(frame).text()) == MessageKind.FINISHED;
  }

  private static Packer frame(MessageKind kind) {
    return new Packer().text(kind.name());
  }
}
