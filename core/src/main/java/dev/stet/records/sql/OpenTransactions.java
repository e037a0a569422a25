package dev.stet.records.sql;

import org.jspecify.annotations.Nullable;

/**
 * The source's open transactions, which a checkpoint must not pass. Times are by the source's
 * clock, in microseconds since 1970.
 *
 * @param oldestStart when the oldest of them began, or {@link #NONE}
 * @param anyHidden whether one is open whose start this user may not see
 * @param advice what this user needs in order to see them, or null
 */
public record OpenTransactions(
    long now, long oldestStart, boolean anyHidden, @Nullable String advice) {

  public static final long NONE = Long.MAX_VALUE;

  OpenTransactions(long now, long oldestStart) {
    this(now, oldestStart, false, null);
  }
}
