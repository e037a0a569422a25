package dev.stet.dependency;

import dev.stet.fingerprint.Digest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** What the commands of all steps in one run must know of each other's files. It is thread-safe. */
public final class SharedFiles {
  /** The overwriting that one running command has done. */
  static final class Overwrites {
    private final Set<String> paths = new HashSet<>();
    private final Set<String> made = new HashSet<>();
    private final Set<String> shared = new HashSet<>();
  }

  private final Set<Overwrites> running = new HashSet<>();
  private final Map<String, Set<Digest>> leftByCommands = new HashMap<>();
  private final ReadWriteLock turns = new ReentrantReadWriteLock(true);

  /** What to say of a file by which items have voided each other. */
  public static String warning(String file) {
    return "items that ran at once both overwrote and read "
        + file
        + ", so they run again one at a time. To run them side by side, give each a file of its own, as mktemp does.";
  }

  /** The lock that a command holds while it runs, beside others or alone. */
  public Lock turn(boolean alone) {
    return alone ? turns.writeLock() : turns.readLock();
  }

  /** Two commands that only create the same file, such as a lock, take nothing from each other. */
  synchronized void noteOverwrite(Overwrites command, String path, boolean onlyCreates) {
    running.add(command);
    (onlyCreates ? command.made : command.paths).add(path);
    for (Overwrites other : running) {
      if (!other.equals(command)
          && (other.paths.contains(path) || (!onlyCreates && other.made.contains(path)))) {
        other.shared.add(path);
        command.shared.add(path);
      }
    }
  }

  /** Returns the paths that another command overwrote too while this one ran. */
  synchronized Set<String> end(Overwrites command) {
    running.remove(command);
    return command.shared;
  }

  /** Notes how the commands of one step left a file that they both read and write. */
  synchronized void noteLeft(String path, Digest value) {
    leftByCommands.computeIfAbsent(path, _ -> new HashSet<>()).add(value);
  }

  synchronized boolean wasLeft(String path, Digest value) {
    return leftByCommands.getOrDefault(path, Set.of()).contains(value);
  }
}
