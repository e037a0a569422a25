package dev.stet.disk;

/** What strikes a {@link Disk} at one of its writes, syncs, renames or removals. */
public enum Fault {
  /** The process dies. What it wrote stays in the cache, and a later loss of power can take it. */
  KILL,
  /** The machine dies. What was not synced is kept, dropped or torn, piece by piece. */
  POWER_LOSS,
  /** From then on nothing can be created or grow. */
  FULL,
  /** That one call fails. */
  GLITCH
}
