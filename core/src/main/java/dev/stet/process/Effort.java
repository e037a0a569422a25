package dev.stet.process;

import dev.stet.report.Usage;

/**
 * What the last try of an item took, and what was seen of it besides its result.
 *
 * @param tries how often the item has been tried in this run
 * @param outOfMemory whether it seems to have been killed for want of memory
 * @param wroteErrors whether it wrote to standard error
 * @param log what it printed, with secrets masked
 */
public record Effort(Usage usage, int tries, boolean outOfMemory, boolean wroteErrors, String log) {
  /** No command ran. */
  public static final Effort NONE = new Effort(Usage.NONE, 0, false, false);

  public Effort(Usage usage, int tries, boolean outOfMemory, boolean wroteErrors) {
    this(usage, tries, outOfMemory, wroteErrors, "");
  }

  public Effort withOutput(String text, boolean errors) {
    return new Effort(usage, tries, outOfMemory, errors, text);
  }

  public Effort withTries(int number) {
    return new Effort(usage, number, outOfMemory, wroteErrors, log);
  }
}
