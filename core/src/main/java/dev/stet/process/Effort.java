package dev.stet.process;

import dev.stet.report.Usage;

/**
 * What the last try of an item took, and what was seen of it besides its result.
 *
 * @param tries how often the item has been tried in this run
 * @param outOfMemory whether it seems to have been killed for want of memory
 * @param wroteErrors whether it wrote to standard error
 */
public record Effort(Usage usage, int tries, boolean outOfMemory, boolean wroteErrors) {
  /** No command ran. */
  public static final Effort NONE = new Effort(Usage.NONE, 0, false, false);
}
