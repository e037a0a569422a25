/**
 * Has this result been made before? It keeps earlier results, and what a rollback needs.
 *
 * <ul>
 *   <li>{@code StepCache} looks items up: {@code CacheKeys} gives the candidates, and {@code
 *       CachedFacts} says whose dependencies hold here.
 *   <li>{@code CachedExecutor} stands before the executor, and passes on the items that are not
 *       served.
 *   <li>{@code Restorer} stages a result's files and checks their digests, for both caches and for
 *       {@code Reuse}.
 *   <li>{@code ReplacedOutputs} is told by the {@code Recorder} of each change before it happens,
 *       and decides what the {@code PrivateCache} keeps.
 *   <li>{@code EarlierResults} moves one step's old files into that cache, and finds them again.
 *   <li>{@code GoneInputs} removes what later steps and earlier recipes made from a deleted input.
 *   <li>{@code SharedCache} copies recorded results to a folder or a bucket, on threads of its own.
 *   <li>{@code Eviction} keeps either cache within its bounds, by the names and times of its files.
 *   <li>{@code UndoLog}, {@code StepRollback} record the last run that changed an output, and take
 *       it back.
 * </ul>
 */
@NullMarked
package dev.stet.cache;

import org.jspecify.annotations.NullMarked;
