package dev.stet.cli.settings;

import java.util.List;

/**
 * What was written for one key, as text, so that a flag and a job file's key are read alike.
 *
 * @param values one, or a list's, or a table's as NAME=VALUE
 * @param line its line in the job file, or 0 if it came from a flag
 */
record Given(List<String> values, int line) {
  boolean fromFlag() {
    return line == 0;
  }
}
