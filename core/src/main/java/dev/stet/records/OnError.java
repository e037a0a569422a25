package dev.stet.records;

/** What a bad record does. */
public enum OnError {
  /** Nothing of its file or batch is committed, and the next run tries that again. */
  FAIL,
  /** It is kept whole in {@code _stet_rejects}, with the reason, and the others are loaded. */
  REJECT
}
