package dev.stet.report;

import java.time.Instant;

/**
 * The facts of an input's content, and of the recipe that went with it.
 *
 * @param hash the content digest in hex
 * @param inode unsigned; 0 for an input of several files
 * @param recipe the recipe's id
 */
public record Fingerprint(
    String hash, long size, Instant mtime, Instant ctime, long inode, String recipe) {}
