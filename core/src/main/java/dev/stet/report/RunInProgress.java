package dev.stet.report;

import java.time.Instant;
import java.util.List;

/**
 * A run that holds the job's lock now.
 *
 * @param holder its process and host, for a person
 * @param items those that it is working on, oldest first. They may be a moment behind.
 */
public record RunInProgress(String holder, Instant since, List<RunningItem> items) {}
