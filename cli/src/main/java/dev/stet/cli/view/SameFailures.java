package dev.stet.cli.view;

import dev.stet.report.Failing;
import dev.stet.report.Failure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the failures that say the same thing, so that a thousand of them are shown as one. */
final class SameFailures {
  private static final int MAX_GROUPS = 1000;
  private static final int NAMES_LISTED = 10;
  private static final String NO_LETTER_BEFORE = "(?<![\\p{L}\\p{N}])";
  private static final String NO_LETTER_AFTER = "(?![\\p{L}\\p{N}])";
  private static final String INPUT = "\0";

  /** The failures of one kind: how many there are, and the first few of their paths. */
  private static final class Group {
    final List<String> paths = new ArrayList<>();
    long count;
  }

  private final Map<List<String>, Group> groups = new LinkedHashMap<>();

  /** Splits a report's failures into groups, and keeps their order. */
  static List<List<Failing>> grouped(List<Failing> all) {
    Map<List<String>, List<Failing>> groups = new LinkedHashMap<>();
    for (Failing each : all) {
      groups
          .computeIfAbsent(signature(each.path(), each.failure()), _ -> new ArrayList<>())
          .add(each);
    }
    return List.copyOf(groups.values());
  }

  /** Counts a failure of a run, and returns whether it is the first of its kind. */
  boolean add(String path, String label, Failure failure) {
    List<String> signature = signature(path, failure);
    if (groups.size() == MAX_GROUPS && !groups.containsKey(signature)) {
      return true;
    }
    Group group = groups.computeIfAbsent(signature, _ -> new Group());
    if (group.paths.size() <= NAMES_LISTED) {
      group.paths.add(label);
    }
    return ++group.count == 1;
  }

  /** One line for each kind of failure that came more than once. */
  List<String> repeats() {
    return groups.values().stream()
        .filter(group -> group.count > 1)
        .map(group -> describe(group.paths, group.count))
        .toList();
  }

  /** Such as "2 more failed like a.txt: b.txt, c.txt". The count includes the first path. */
  static String describe(List<String> paths, long count) {
    List<String> others = paths.stream().skip(1).limit(NAMES_LISTED).toList();
    return "%d more failed like %s: %s%s"
        .formatted(
            count - 1,
            paths.getFirst(),
            String.join(", ", others),
            count - 1 > others.size() ? ", ..." : "");
  }

  /** What a person would see of a failure, without the input's own path. */
  private static List<String> signature(String path, Failure failure) {
    List<String> lines = new ArrayList<>(Wording.excerpt(withoutPath(failure.log(), path)));
    lines.add(withoutPath(failure.error(), path));
    return lines;
  }

  /**
   * Masks the input's path and name, its stem where that is part of a file's name, and the folders
   * before any of them. Those differ too, since each item has a staging folder of its own.
   */
  private static String withoutPath(String text, String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    String bare = name.replaceFirst("(?<=.)\\.[^.]*$", "");
    // The patterns are slow on a long log, and each mention holds the stem.
    if (!text.contains(bare) && !text.contains("/staging")) {
      return text;
    }
    String stem = Pattern.quote(bare);
    String mention =
        String.join(
            "|", Pattern.quote(path), Pattern.quote(name), "(?<=/)" + stem, stem + "(?=\\.\\p{L})");
    return text.replaceAll(NO_LETTER_BEFORE + "(?:" + mention + ")" + NO_LETTER_AFTER, INPUT)
        .replaceAll("(?<!\\S)\\S*/(?:" + INPUT + "|staging[^/\\s]*\\.tmp/\\S*)", INPUT);
  }
}
