package dev.stet.job;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An operation could not start or go on. The message names the path, the cause and the way on. A
 * failed item is not an exception: it is counted in the summary.
 */
public final class StetException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why the operation stopped. */
  public enum Kind {
    /** The job is wrong, or names a program that does not exist. */
    INVALID_JOB,
    /** The guard stopped the run before any change. */
    GUARD,
    /** Another run holds the lock. */
    LOCKED,
    /** There is no source, the disk is full, or a file cannot be read or written. */
    CANNOT_RUN,
    /** The stored state is damaged. */
    DAMAGED_STATE,
    /** The stored state is from a newer version. */
    NEWER_STATE,
    /** The calling thread was interrupted. Finished items stay recorded. */
    INTERRUPTED
  }

  /** Why it stopped. */
  private final Kind kind;

  /** The key at fault, if one is. */
  private final @Nullable String setting;

  /** A stop that has no other exception behind it. */
  public StetException(Kind kind, String message) {
    this(kind, message, null, null);
  }

  /** A stop that {@code cause} brought about. */
  public StetException(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, message, cause, null);
  }

  private StetException(
      Kind kind, String message, @Nullable Throwable cause, @Nullable String setting) {
    super(message, cause);
    this.kind = kind;
    this.setting = setting;
  }

  /** A mistake in the setting with this job file key, which is put before the message. */
  public static StetException invalid(String setting, String message) {
    return new StetException(Kind.INVALID_JOB, setting + ": " + message, null, setting);
  }

  /** Why the operation stopped. Test this, since the wording of a message may change. */
  public Kind kind() {
    return kind;
  }

  /** The job file key of the setting at fault, if one is. */
  public Optional<String> setting() {
    return Optional.ofNullable(setting);
  }
}
