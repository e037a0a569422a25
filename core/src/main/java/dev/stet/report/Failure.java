package dev.stet.report;

/**
 * How an item, or the {@code after} line, failed.
 *
 * @param error one line, such as "the command exited with status 7"
 * @param command the command with its placeholders filled in; empty if none ran
 * @param log what it printed, or the start and the end of that, at most 64 KiB
 */
public record Failure(String error, String command, String log) {}
