package dev.stet.process;

/**
 * What a lane tells a command of its place in the run.
 *
 * @param slot the value of STET_SLOT
 * @param attempt the value of STET_ATTEMPT, which counts from 1
 */
public record PlaceInRun(int slot, int attempt) {}
