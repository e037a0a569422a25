package dev.stet.files;

import dev.stet.job.StetException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One glob over relative paths. Without a slash it matches a name at any depth, and an
 * all-lower-case one ignores case.
 */
public final class Glob {
  private static final String ANY_DEPTH = "**";
  private static final int MOST_PARTS = 60;
  private static final int MOST_ALTERNATIVES = 1024;
  private static final int DEEPEST_BRACES = 100;

  private final List<String> parts = new ArrayList<>();
  private final boolean foldersOnly;
  private final boolean takesFoldersWhole;
  private final boolean ignoresCase;
  private final boolean skipsDotNames;

  /** The ending of a glob such as "*.tif", which needs no general match. Other globs have null. */
  private final @Nullable String ending;

  private Glob(String setting, String text, boolean ignoresCase, boolean skipsDotNames) {
    this.ignoresCase = ignoresCase;
    this.skipsDotNames = skipsDotNames;
    foldersOnly = text.endsWith("/");
    if (text.lastIndexOf('/', text.length() - 2) < 0) {
      parts.add(ANY_DEPTH);
    }
    for (String part : Names.composed(text).split("/", -1)) {
      if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    if (parts.isEmpty() || text.isEmpty() || parts.size() > MOST_PARTS) {
      throw StetException.invalid(
          setting,
          "\"" + text + "\" is not a glob of 1 to " + MOST_PARTS + " parts, such as *.gpkg");
    }
    String extension = Names.extension("_" + parts.getLast());
    takesFoldersWhole =
        foldersOnly
            || (!extension.isEmpty() && extension.indexOf('*') < 0 && extension.indexOf('?') < 0);
    ending = text.startsWith("*") && isPlain(text.substring(1)) ? text.substring(1) : null;
  }

  /** Globs that choose files. Their wildcards pass over names that start with a dot. */
  public static List<Glob> choosing(String setting, List<String> texts) {
    return parse(setting, texts, true);
  }

  /** Globs that filter files already chosen. Their wildcards match any name. */
  public static List<Glob> filtering(String setting, List<String> texts) {
    return parse(setting, texts, false);
  }

  /** As {@link #choosing}, for one glob that starts at the top and never ignores case. */
  public static List<Glob> exact(String setting, String text) {
    return expandBraces(setting, "/".concat(text)).stream()
        .map(each -> new Glob(setting, each, false, true))
        .toList();
  }

  /** The glob that matches this text itself. */
  public static String escape(String text) {
    StringBuilder glob = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      glob.append("*?[{},\\".indexOf(text.charAt(i)) < 0 ? "" : "\\").append(text.charAt(i));
    }
    return glob.toString();
  }

  private static List<Glob> parse(String setting, List<String> texts, boolean skipsDotNames) {
    List<Glob> globs = new ArrayList<>();
    for (String text : texts) {
      boolean lowerCase = text.equals(text.toLowerCase(Locale.ROOT));
      for (String each : expandBraces(setting, text)) {
        globs.add(new Glob(setting, each, lowerCase, skipsDotNames));
      }
    }
    return globs;
  }

  /** Spells out the alternatives of a glob such as {@code *.{tif,jp2}}. */
  private static List<String> expandBraces(String setting, String glob) {
    List<String> done = new ArrayList<>();
    Deque<String> open = new ArrayDeque<>(List.of(glob));
    while (!open.isEmpty()) {
      String next = open.pop();
      List<String> alternatives = expandFirstBraces(setting, next);
      if (alternatives.isEmpty()) {
        done.add(next);
      }
      open.addAll(alternatives);
      if (done.size() + open.size() > MOST_ALTERNATIVES) {
        throw StetException.invalid(
            setting,
            glob + " has more than " + MOST_ALTERNATIVES + " alternatives. Use a wildcard.");
      }
    }
    return done;
  }

  /** Expands the first pair of braces to close that holds a comma. Empty if there is none. */
  private static List<String> expandFirstBraces(String setting, String glob) {
    Deque<List<Integer>> groups = new ArrayDeque<>();
    for (int i = 0; i < glob.length(); i += glob.charAt(i) == '\\' ? 2 : 1) {
      char each = glob.charAt(i);
      if (each == '{') {
        groups.push(new ArrayList<>(List.of(i)));
        if (groups.size() > DEEPEST_BRACES) {
          throw StetException.invalid(
              setting,
              "its braces are nested more than " + DEEPEST_BRACES + " deep. List several globs.");
        }
      } else if (each == ',' && !groups.isEmpty()) {
        groups.getFirst().add(i);
      } else if (each == '}' && !groups.isEmpty()) {
        List<Integer> cuts = groups.pop();
        cuts.add(i);
        if (cuts.size() > 2) {
          return IntStream.range(1, cuts.size())
              .mapToObj(
                  n ->
                      glob.substring(0, cuts.getFirst())
                          + glob.substring(cuts.get(n - 1) + 1, cuts.get(n))
                          + glob.substring(cuts.getLast() + 1))
              .toList();
        }
      }
    }
    return List.of();
  }

  /** Whether any of the globs matches the file, or a folder above it. */
  public static boolean covers(List<Glob> globs, String path) {
    for (Glob glob : globs) {
      for (String each = path; !each.isEmpty(); each = Names.folder(each)) {
        if (glob.matches(each)) {
          return true;
        }
      }
    }
    return false;
  }

  public boolean matchesFile(String path) {
    return !foldersOnly && matches(path);
  }

  /** Whether it matches the path, be that a file or a folder. */
  public boolean matches(String path) {
    boolean hasEnding = ending != null && path.endsWith(ending);
    if (ending != null && (hasEnding || Names.isAscii(path))) {
      return (hasEnding
              || path.regionMatches(
                  ignoresCase, path.length() - ending.length(), ending, 0, ending.length()))
          && !(skipsDotNames && (path.startsWith(".") || path.contains("/.")));
    }
    return (reached(path) >>> parts.size() & 1) != 0;
  }

  public boolean mayMatchBelow(String folder) {
    return (reached(folder) & ~(1L << parts.size())) != 0;
  }

  /**
   * Whether a matching folder is one input, as it is if the glob ends in a slash or an extension.
   */
  public boolean takesFoldersWhole() {
    return takesFoldersWhole;
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if ("*?[\\/".indexOf(text.charAt(i)) >= 0) {
        return false;
      }
    }
    return Names.isAscii(text);
  }

  /** Matches a path. Bit n of the result is set if the path matches exactly the first n parts. */
  private long reached(String path) {
    String spelled = ignoresCase ? Names.folded(path) : Names.composed(path);
    long states = withSkips(1);
    int from = 0;
    while (states != 0 && from <= spelled.length()) {
      int slash = spelled.indexOf('/', from);
      int end = slash < 0 ? spelled.length() : slash;
      states = withSkips(step(states, spelled.substring(from, end)));
      from = end + 1;
    }
    return states;
  }

  private long step(long states, String name) {
    boolean hidden = skipsDotNames && name.startsWith(".");
    long next = 0;
    for (int n = 0; n < parts.size(); n++) {
      String part = parts.get(n);
      if ((states >>> n & 1) == 0 || (hidden && !part.startsWith("."))) {
        continue;
      }
      if (part.equals(ANY_DEPTH)) {
        next |= 3L << n;
      } else if (matchesName(part, name) || part.equals(name)) {
        next |= 2L << n;
      }
    }
    return next;
  }

  /** A {@code **} may stand for no folder at all, unless it ends the glob. */
  private long withSkips(long states) {
    long all = states;
    for (int n = 0; n < parts.size() - 1; n++) {
      if ((all >>> n & 1) != 0 && parts.get(n).equals(ANY_DEPTH)) {
        all |= 2L << n;
      }
    }
    return all;
  }

  /**
   * Matches one name against {@code *}, {@code ?}, {@code [a-z]} and backslash escapes, in O(n m).
   */
  private static boolean matchesName(String pattern, String name) {
    int at = 0;
    int in = 0;
    int afterStar = -1;
    int starEnd = 0;
    while (in < name.length()) {
      if (at < pattern.length() && pattern.charAt(at) == '*') {
        afterStar = ++at;
        starEnd = in;
        continue;
      }
      int point = name.codePointAt(in);
      int next = at < pattern.length() ? afterElement(pattern, at, point) : -1;
      if (next >= 0) {
        at = next;
        in += Character.charCount(point);
      } else if (afterStar >= 0) {
        starEnd += Character.charCount(name.codePointAt(starEnd));
        at = afterStar;
        in = starEnd;
      } else {
        return false;
      }
    }
    while (at < pattern.length() && pattern.charAt(at) == '*') {
      at++;
    }
    return at == pattern.length();
  }

  /** Where the pattern goes on if its element at {@code at} matches the character; else -1. */
  private static int afterElement(String pattern, int at, int point) {
    char first = pattern.charAt(at);
    if (first == '?') {
      return at + 1;
    }
    if (first == '[') {
      boolean negated = pattern.startsWith("!", at + 1) || pattern.startsWith("^", at + 1);
      int start = at + (negated ? 2 : 1);
      int end = pattern.indexOf(']', start + 1);
      if (end > 0) {
        return inClass(pattern.substring(start, end), point) != negated ? end + 1 : -1;
      }
    }
    int literal = first == '\\' && at + 1 < pattern.length() ? at + 1 : at;
    return pattern.codePointAt(literal) == point ? literal + Character.charCount(point) : -1;
  }

  private static boolean inClass(String members, int point) {
    int[] points = members.codePoints().toArray();
    int i = 0;
    while (i < points.length) {
      boolean range = i + 2 < points.length && points[i + 1] == '-';
      if (point >= points[i] && point <= points[range ? i + 2 : i]) {
        return true;
      }
      i += range ? 3 : 1;
    }
    return false;
  }
}
