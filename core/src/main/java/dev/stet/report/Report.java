package dev.stet.report;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The state of a job, and its recent history.
 *
 * @param runs oldest first; a few hundred are kept
 * @param lastItems the first 1,000 items of the last run, without their logs
 * @param lastRecipeChanges what had changed in the recipe of the last run, as in {@link RunDetails}
 * @param lastSuccess when the last run in which nothing failed ended, however long ago
 * @param recorded how many inputs have a good run on record
 * @param recordedBytes their size
 * @param failingCount how many inputs' last try failed
 * @param failing the 1,000 of them that have failed for longest
 * @param slowest the 20 slowest inputs, slowest first
 * @param running the run that holds the lock now
 */
public record Report(
    List<Run> runs,
    List<Item> lastItems,
    Map<String, List<RecipeChange>> lastRecipeChanges,
    Optional<Instant> lastSuccess,
    long recorded,
    long recordedBytes,
    long failingCount,
    List<Failing> failing,
    List<Lineage> slowest,
    Optional<RunInProgress> running) {}
