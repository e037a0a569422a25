package dev.stet.dependency;

import dev.stet.files.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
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

  /** The words with which scripts ask for the job's folder, and so may come by its last name. */
  static final List<String> ASKING_FOR_FOLDER = List.of("PWD", "pwd", "cwd", "getcwd", "getwd");

  /** The variables that name folders in which programs look for files. */
  static final List<String> FOLDERS = List.of("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME");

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
   * The path that corresponds to an absolute path where {@code here} is, if a command works it out
   * from the place with this name. A trace cannot tell whether it did.
   */
  String twinOf(String path, String place, ResultOrigin here) {
    return DependencyPaths.tidy(here.get(place) + "/" + wayTo(path, place));
  }

  /**
   * The ways in which a file may name a place: in full, from the home folder, or from beside it.
   */
  List<String> spellingsOf(String place) {
    String path = get(place);
    String rest = Names.isWithin(path, get("HOME")) ? path.substring(get("HOME").length()) : "";
    List<String> spellings = new ArrayList<>(List.of(path));
    if (!rest.isEmpty()) {
      Stream.of("~", "HOME", "HOME}").forEach(home -> spellings.add(home + rest));
    }
    if (place.equals(JOB)) {
      spellings.add("../" + Names.name(path));
    }
    return spellings;
  }

  /** How many names an absolute path has in common with the path of a place. */
  int nearness(String path, String place) {
    Path other = Names.path(get(place));
    int common = 0;
    for (Path name : Names.path(path)) {
      if (common == other.getNameCount() || !name.equals(other.getName(common))) {
        break;
      }
      common++;
    }
    return common;
  }

  private String wayTo(String path, String from) {
    return Names.whole(Names.path(get(from)).relativize(Names.path(path)));
  }
}
