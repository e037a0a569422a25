package dev.stet.report;

import dev.stet.job.Check;
import java.time.Duration;
import java.util.List;

/**
 * What a job's own volume is like, and the {@code check} and {@code readers} that suit it.
 *
 * @param counted false if the volume is too large to list in the time allowed, so that {@code
 *     inputs} and {@code bytes} come from a sample
 * @param cacheDropped whether files were put out of this machine's page cache before they were
 *     read. If not, the times may be too short.
 * @param speeds one for each number of readers that was tried
 * @param policies one for each {@link Check}, with the recommended readers
 * @param reason why {@code check} is recommended, for a person
 * @param time how long the measuring took
 */
public record Tuning(
    long inputs,
    long bytes,
    boolean counted,
    boolean cacheDropped,
    Stamps stamps,
    List<Speed> speeds,
    List<Policy> policies,
    Check check,
    int readers,
    String reason,
    Duration time) {
  /** Whether a part of a stamp comes from the file itself. */
  public enum Trust {
    /** The file system keeps it for each file. */
    REAL,
    /** The mount makes it up, or copies it from another field. */
    INVENTED,
    /** That cannot be told without a write. */
    UNKNOWN
  }

  /**
   * What stamps are worth on this volume.
   *
   * @param fileSystem its type, such as {@code ext4}
   * @param tick the finest step that its times were seen to take
   */
  public record Stamps(String fileSystem, Duration tick, Trust ctimes, Trust inodes) {}

  /**
   * Rates a second. One is 0 if the volume has nothing to measure it on.
   *
   * @param names names listed
   * @param stamps inputs stamped
   * @param smallInputs inputs of up to 1 MiB read and hashed
   * @param bytes bytes of larger inputs read and hashed
   */
  public record Speed(int readers, double names, double stamps, double smallInputs, double bytes) {}

  /**
   * What one policy costs a job that runs once a day and finds nothing to do.
   *
   * @param night the whole run, if no input is in the page cache
   * @param cached the whole run, if all inputs are
   * @param audit the part of {@code night} that goes to the audit
   * @param misses the changes that it can overlook here, for a person
   */
  public record Policy(
      Check check, Duration night, Duration cached, Duration audit, List<String> misses) {}
}
