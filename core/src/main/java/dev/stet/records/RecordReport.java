package dev.stet.records;

import java.util.List;
import java.util.Optional;

/**
 * What the target's database holds about a job.
 *
 * @param checkpoint the cursor up to which a database has been read
 * @param files how many files are loaded and still there
 * @param rejects how many records {@code _stet_rejects} holds for this table
 * @param runs the latest, oldest first
 */
public record RecordReport(
    Optional<String> checkpoint, long files, long rejects, List<RecordRun> runs) {}
