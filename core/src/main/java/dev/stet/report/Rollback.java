package dev.stet.report;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What the last run that changed an output did, and whether that can be taken back.
 *
 * @param run when that run began; empty if none is on record
 * @param changes what taking it back does to each file, step by step and in path order. It is empty
 *     once the run has been taken back.
 * @param effects the steps that had effects in that run, which stay. A plain job has the name "".
 * @param obstacle why the run cannot be taken back, and the way on
 * @param done whether this call took it back
 */
public record Rollback(
    Optional<Instant> run,
    List<Change> changes,
    List<String> effects,
    Optional<String> obstacle,
    boolean done) {
  /**
   * One file, link or empty folder.
   *
   * @param step empty outside a pipeline
   * @param path relative to the step's {@code out}
   * @param returns whether what the run replaced or removed comes back. If not, the run added the
   *     file, and it goes.
   */
  public record Change(String step, String path, boolean returns) {}
}
