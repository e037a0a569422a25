package dev.stet.report;

import java.time.Duration;
import java.util.Map;

/**
 * An item that is being worked on.
 *
 * @param path the input, relative to {@code src}, or the name of a group
 * @param time how long its current try has taken so far
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 */
public record RunningItem(String path, Duration time, String step, Map<String, String> each) {}
