package dev.stet.report;

import java.util.Optional;

/**
 * One part in which two recipes differ. Files and variables show as digests.
 *
 * @param part such as "command", "param crs" or "file ./convert.sh"
 * @param recorded empty if the part is new
 * @param current empty if the part is gone
 */
public record RecipeChange(String part, Optional<String> recorded, Optional<String> current) {}
