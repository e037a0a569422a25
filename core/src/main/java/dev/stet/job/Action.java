package dev.stet.job;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Java code in place of a command. It is called on several threads at once. */
@FunctionalInterface
public interface Action {
  /**
   * Processes one input, or with {@code batch} all of {@link Task#batch}. Any exception fails that
   * item alone, since a batch that throws is halved. A timeout or a cancelled run interrupts the
   * thread.
   */
  void run(Task task) throws Exception;

  /** One item, as an action sees it. A test may implement it: later methods will have defaults. */
  interface Task {
    /**
     * The input's path relative to {@code src}.
     *
     * @throws IllegalStateException if the task is a batch
     */
    String path();

    /**
     * The input, as an absolute path. For a row it is a file with the header and that row.
     *
     * @throws IllegalStateException if the task is a group or a batch, or has no input
     */
    Path in();

    /**
     * The members of a group or the inputs of a batch in the byte order of their paths, or else the
     * one input.
     */
    default List<Path> members() {
      return List.of(in());
    }

    /**
     * Where to write: the output's final name in an empty private folder. All that is left in that
     * folder is published. With {@code makes} it is the first of those paths.
     *
     * @throws IllegalStateException if the job has no {@code out}, or the task is a batch
     */
    Path out();

    /**
     * The job's params, and the item's own values from {@code rows}, {@code match}, {@code group}
     * and {@code each}.
     */
    Map<String, String> params();

    /** Notes a string, number or boolean for the lineage, such as a count of rows. */
    void fact(String name, Object value);

    /**
     * Reports a file besides the input that the result depends on, whether or not it exists. For a
     * folder, the names in it count. A relative path starts at the job's folder.
     */
    default void reads(Path file) {}

    /**
     * The items to process: those of the batch if the job has {@code batch}, or else this one. The
     * items of a batch share a private folder, so each must name any further file after its output.
     * A fact of the batch itself holds for all of them.
     */
    default List<Task> batch() {
      return List.of(this);
    }

    /** How many cores the item may keep busy. */
    default int cpus() {
      return 1;
    }

    /** Which try of the item this is in the run, counted from 1. */
    default int attempt() {
      return 1;
    }
  }
}
