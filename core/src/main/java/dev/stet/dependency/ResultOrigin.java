package dev.stet.dependency;

import dev.stet.files.Names;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Where and by whom a result in a shared cache was made. Its facts name the project's own files by
 * relative paths, but a command may also reach files from HOME, or from where the project lies.
 *
 * @param places empty for a result of the asking project itself
 */
public record ResultOrigin(SortedMap<String, String> places) {
  public static final ResultOrigin HERE = new ResultOrigin(new TreeMap<>());

  static final String JOB = "job";
  static final String SRC = "src";
  static final String OUT = "out";

  /** Has a text if the outputs went to a bucket, which keeps no mode, link or empty folder. */
  static final String BUCKET = "bucket";

  /** Has a text if the command ran on Slurm nodes whose system is not the one in the facts. */
  static final String NODES = "nodes";

  /** These never count in one project, but they tell one user or machine from another. */
  static final List<String> VARIABLES = List.of("HOME", "USER", "LOGNAME", "HOSTNAME");

  String get(String name) {
    return places.getOrDefault(name, "");
  }

  boolean differs(ResultOrigin other, String name) {
    return !places.isEmpty() && !get(name).equals(other.get(name));
  }

  /** Whether each relative path from {@code out} to the job's folder or {@code src} leads there. */
  boolean isLaidOutAs(ResultOrigin other) {
    return places.isEmpty()
        || Stream.of(JOB, SRC)
            .allMatch(to -> wayTo(get(to), OUT).equals(other.wayTo(other.get(to), OUT)));
  }

  /**
   * The other paths that an absolute path may stand for where {@code here} is. A trace cannot tell
   * whether the command had the path in full, or worked it out from one of these places.
   */
  Set<String> twinsOf(String path, ResultOrigin here) {
    Set<String> twins = new TreeSet<>();
    for (String name : List.of("HOME", "TMPDIR")) {
      if (differs(here, name) && !get(name).isEmpty() && Names.isWithin(path, get(name))) {
        twins.add(DependencyPaths.tidy(here.get(name) + path.substring(get(name).length())));
      }
    }
    if (differs(here, JOB) && topOf(path).equals(topOf(get(JOB)))) {
      twins.add(DependencyPaths.tidy(here.get(JOB) + "/" + wayTo(path, JOB)));
    }
    twins.remove(path);
    return twins;
  }

  private String wayTo(String path, String from) {
    return Names.whole(Names.path(get(from)).relativize(Names.path(path)));
  }

  private static String topOf(String path) {
    int end = path.indexOf('/', 1);
    return end < 0 ? path : path.substring(0, end);
  }
}
