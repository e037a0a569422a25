package dev.stet.cli.settings;

/** A value does not fit its key. Whoever catches this knows where it was written. */
final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadValue(String advice) {
    super(advice);
  }
}
