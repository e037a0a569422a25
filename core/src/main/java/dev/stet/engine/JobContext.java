package dev.stet.engine;

import dev.stet.cache.Caches;
import dev.stet.dependency.OtherSteps;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Slots;
import dev.stet.manifest.Manifest;
import dev.stet.plan.PathClaims;
import dev.stet.plan.RunOptions;
import dev.stet.process.Cancellation;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link OpenJob} gets from the step around it.
 *
 * @param isAlwaysDue which items have yet to run for {@code always}; null without that
 * @param caches null on a Slurm node, which publishes nothing
 * @param gate null unless a temporary step is around
 */
record JobContext(
    Manifest manifest,
    Stores stores,
    SharedFiles shared,
    OtherSteps others,
    PathClaims claims,
    Slots.OfStep slots,
    Cancellation cancellation,
    RunOptions options,
    @Nullable Predicate<String> isAlwaysDue,
    @Nullable Caches caches,
    Gate.@Nullable Context gate) {}
