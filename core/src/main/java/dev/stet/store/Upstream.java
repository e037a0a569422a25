package dev.stet.store;

/**
 * Unfinished work of another step, which an item waits for.
 *
 * @param step empty if no step is the cause
 * @param key the item of that step, or empty if the cause is no one item
 * @param note names the first cause, for a person
 * @param isFinal whether this run will not finish that work, so that the item is blocked
 */
public record Upstream(String step, String key, String note, boolean isFinal) {}
