package dev.stet.report;

import java.util.List;
import java.util.Map;

/**
 * One past {@code apply}, with what it did. The oldest runs of a busy job keep only their counts.
 *
 * @param items its first 1,000 items, without their logs
 * @param recipeChanges how its recipe differed from the one that its items had on record, by the
 *     step's name. That is empty outside a pipeline.
 */
public record RunDetails(
    Run run, List<Item> items, Map<String, List<RecipeChange>> recipeChanges) {}
