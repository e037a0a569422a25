package dev.stet.store;

import dev.stet.files.Readers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job's inputs. A source yields them in order, stamps them, reads them, and gives a command a
 * local path to each. Several threads use it. Every implementation guarantees this:
 *
 * <ul>
 *   <li>A walk yields every selected input, or says what it could not see, or fails.
 *   <li>A reading is of the content that went with its stamp.
 * </ul>
 */
public interface Source {
  /** Begins a walk of the inputs, and fails if their top cannot be listed. */
  Walk walk(Walk.Rules rules, Readers readers, Consumer<String> warn)
      throws IOException, InterruptedException;

  /** The path of an input. For a bucket that is only a name, at which nothing exists. */
  Path locate(String path);

  /** The full name of a path, for a message. */
  String describe(String path);

  boolean exists(String path);

  /** Whether there is an input with this path, even if only as a member of a group. */
  default boolean holds(String path) {
    return exists(path);
  }

  /** Whether it is certain that nothing has this path. A folder that cannot be read may hold it. */
  default boolean lacks(String path) {
    return !holds(path);
  }

  /** Whether the source holds nothing at all, selected or not. */
  boolean isEmpty() throws IOException;

  /**
   * Whether the globs still select a recorded input, given its last good reading. One that they do
   * not select is never gone.
   */
  boolean selects(Selection selection, String path, @Nullable Reading recorded);

  /** Stamps an input again. An unchanged stamp keeps the time at which it was first seen. */
  Input lookAgain(Input earlier);

  /**
   * Reads an input.
   *
   * @param earlier the last reading of it. Unless that is {@link Reading#distrusted}, a source may
   *     take from it what is known to be unchanged.
   * @throws ChangedWhileReadException if it no longer has its stamp
   */
  Reading read(Input input, @Nullable Reading earlier) throws IOException;

  /** Makes an input available to a command. It fails as {@link #read} does. */
  LocalInput open(Input input) throws IOException;

  /**
   * Whether its inputs are groups. A walk then yields the folders that it cannot read before all
   * else.
   */
  default boolean isGrouped() {
    return false;
  }

  /**
   * Whether every change of content changes the stamp, so that {@code check} and the audit have
   * nothing to add.
   */
  default boolean hasExactStamps() {
    return false;
  }

  /** Whether {@link #read} would transfer what {@link #open} then transfers again. */
  default boolean mustFetch(Input input, @Nullable Reading earlier) {
    return false;
  }

  /** Says that an input will soon be opened. */
  default void prefetch(Input input) {}
}
