package dev.stet.cli;

import dev.stet.cli.text.Resources;

/** The version that the build wrote into the jar. */
final class Version {
  private Version() {}

  static String current() {
    return Resources.text(Version.class, "version.txt").strip();
  }
}
