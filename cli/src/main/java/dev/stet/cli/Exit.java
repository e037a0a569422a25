package dev.stet.cli;

import dev.stet.job.StetException;

/** The exit statuses. Scripts rely on them. */
enum Exit {
  DONE(0),
  FAILED(1),
  USAGE(2),
  GUARD(3),
  LOCKED(4),
  CANNOT_RUN(5),
  /** After a signal the JVM exits by itself, with 128 plus the signal's number. */
  INTERRUPTED(130);

  final int status;

  Exit(int status) {
    this.status = status;
  }

  static Exit of(boolean ok) {
    return ok ? DONE : FAILED;
  }

  static Exit of(StetException.Kind kind) {
    return switch (kind) {
      case INVALID_JOB -> USAGE;
      case GUARD -> GUARD;
      case LOCKED -> LOCKED;
      case CANNOT_RUN, DAMAGED_STATE, NEWER_STATE -> CANNOT_RUN;
      case INTERRUPTED -> INTERRUPTED;
    };
  }
}
