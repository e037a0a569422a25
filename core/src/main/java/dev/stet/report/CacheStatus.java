package dev.stet.report;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The caches of a job, and what they have spared it.
 *
 * @param caches the private one first, if the job has one, and then the shared ones
 * @param runs how many of the job's latest runs are on record
 * @param hits how many items those runs restored
 * @param timeSaved how long the commands of those items had taken
 */
public record CacheStatus(List<Cache> caches, int runs, long hits, Duration timeSaved) {
  /**
   * One cache.
   *
   * @param location a folder, or the address of a bucket
   * @param entries how many results it holds
   * @param limit the bytes of {@code cache-size}, if that is set for this cache
   */
  public record Cache(
      String location, boolean shared, long entries, long bytes, Optional<Long> limit) {}
}
