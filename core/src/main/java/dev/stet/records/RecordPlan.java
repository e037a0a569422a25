package dev.stet.records;

import dev.stet.report.RecipeChange;
import java.util.List;
import java.util.Optional;

/**
 * What {@link Records#apply} would do.
 *
 * @param items the files that it would read, or a database with the number of rows as {@code read}
 * @param rebuild whether it would load everything afresh
 * @param changes how source and recipe differ from the checkpoint's
 * @param guard why it would stop before any change
 */
public record RecordPlan(
    List<RecordItem> items, boolean rebuild, List<RecipeChange> changes, Optional<String> guard) {}
