package dev.stet.manifest;

import java.util.Set;

/**
 * What is recorded of the job as a whole.
 *
 * @param mounts the subfolders of {@code src} that were mount points
 * @param afterDone the id of the {@code after} line that succeeded since outputs last changed, or 0
 * @param auditedAt the time up to which the audit has read its share, or 0
 */
public record Notes(Set<String> mounts, long afterDone, long auditedAt) {
  static final Notes NONE = new Notes(Set.of(), 0, 0);

  /** As {@code equals}, whose generated code takes a new JVM milliseconds to link. */
  boolean sameAs(Notes other) {
    return afterDone == other.afterDone
        && auditedAt == other.auditedAt
        && mounts.equals(other.mounts);
  }

  public Notes withAfterDone(long line) {
    return new Notes(mounts, line, auditedAt);
  }
}
