package dev.stet.cli.text;

/** The home folder in a path. No shell has seen a job file's, and none expands --flag=~/path. */
public final class Home {
  private Home() {}

  /** With the home folder in place of a leading {@code ~/}. */
  public static String expand(String path) {
    String home = path.startsWith("~/") ? System.getenv("HOME") : null;
    return home == null ? path : home.concat(path.substring(1));
  }
}
