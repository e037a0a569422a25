package dev.stet.records.load;

import dev.stet.files.Names;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The order of the names of files. Numbers count by their value, so 10 follows 9, and a date counts
 * as a date even if its year comes last.
 */
final class NameOrder {
  private static final Pattern NUMBER = Pattern.compile("0*(\\d+)");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(?<!\\d)(19|20)\\d\\d([-_./]?)(0[1-9]|1[0-2])\\2(0[1-9]|[12]\\d|3[01])");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(?<!\\d)([0-3]?\\d)([-_.])([0-3]?\\d)\\2((?:19|20)\\d\\d)(?!\\d)");

  /** Copying a folder gives its files mtimes that are so close together, in any order. */
  private static final long SAME_TIME_MILLIS = 1000;

  /** Null if nothing tells whether the day or the month comes first. */
  private final @Nullable Boolean dayFirst;

  /** A name such as 31-12-2025 decides for all the others. If none does, the job's locale may. */
  NameOrder(Collection<String> names, @Nullable Boolean dayFirstInLocale) {
    Set<Boolean> shown = new HashSet<>();
    for (String name : names) {
      Matcher date = YEAR_LAST.matcher(name);
      if (hasYearLast(name) && date.find()) {
        int first = Integer.parseInt(date.group(1));
        if (first > 12 || Integer.parseInt(date.group(3)) > 12) {
          shown.add(first > 12);
        }
      }
    }
    dayFirst = shown.size() == 1 ? shown.iterator().next() : dayFirstInLocale;
  }

  List<String> sorted(List<String> names) {
    return names.stream()
        .map(name -> Map.entry(sortable(name), name))
        .sorted(Map.Entry.comparingByKey(Names.PATH_ORDER))
        .map(Map.Entry::getValue)
        .toList();
  }

  boolean precedes(String one, String other) {
    return Names.compare(sortable(one), sortable(other)) < 0;
  }

  /**
   * Whether both names are alike but for their dates and numbers, and so tell which file is older.
   */
  boolean areDated(String one, String other) {
    return hasDate(one)
        && hasDate(other)
        && NUMBER.matcher(one).replaceAll("").equals(NUMBER.matcher(other).replaceAll(""))
        && !isInDoubt(one, other);
  }

  /**
   * Whether the order of two names depends on which of day and month comes first, and that is not
   * known.
   */
  boolean isInDoubt(String one, String other) {
    return dayFirst == null
        && hasYearLast(one)
        && precedes(one, other) != Names.compare(sortable(one, true), sortable(other, true)) < 0;
  }

  /** Whether one mtime, in milliseconds, is clearly later than another. */
  static boolean isLater(long one, long other) {
    return one - other > SAME_TIME_MILLIS;
  }

  private static boolean hasDate(String name) {
    return YEAR_FIRST.matcher(name).find() || hasYearLast(name);
  }

  private static boolean hasYearLast(String name) {
    return YEAR_LAST.matcher(name).find() && !YEAR_FIRST.matcher(name).find();
  }

  private String sortable(String name) {
    return sortable(name, dayFirst != null && dayFirst);
  }

  /** Puts a date's year first, and each number's length before it. */
  private static String sortable(String name, boolean dayFirst) {
    String dated =
        hasYearLast(name)
            ? YEAR_LAST.matcher(name).replaceAll(dayFirst ? "$4$2$3$2$1" : "$4$2$1$2$3")
            : name;
    return NUMBER
        .matcher(dated)
        .replaceAll(number -> Integer.toString(1000 + number.group(1).length()) + number.group(1));
  }
}
