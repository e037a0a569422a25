package dev.stet.job;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Java code in place of a command. It is called on several threads at once. */
@FunctionalInterface
public interface Action {
  /**
   * Processes one input. Any exception fails that item alone. A timeout or a cancelled run
   * interrupts the thread.
   */
  void run(Task task) throws Exception;

  /** One item, as an action sees it. A test may implement it: later methods will have defaults. */
  interface Task {
    /** The input's path relative to {@code src}. */
    String path();

    /**
     * The input, as an absolute path.
     *
     * @throws IllegalStateException if the item is a group
     */
    Path in();

    /** The members of a group in the byte order of their paths, or else the one input. */
    default List<Path> members() {
      return List.of(in());
    }

    /**
     * Where to write: the output's final name in an empty private folder. All that is left in that
     * folder is published.
     *
     * @throws IllegalStateException if the job has no {@code out}
     */
    Path out();

    /**
     * The job's params, and the item's own values from {@code match}, {@code group} and {@code
     * each}.
     */
    Map<String, String> params();

    /** Notes a string, number or boolean for the lineage, such as a count of rows. */
    void fact(String name, Object value);

    /**
     * Reports a file besides the input that the result depends on, whether or not it exists. For a
     * folder, the names in it count. A relative path starts at the job's folder.
     */
    default void reads(Path file) {}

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
