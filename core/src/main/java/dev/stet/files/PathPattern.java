package dev.stet.files;

import dev.stet.job.StetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pattern of {@code match}: a glob in which <code>{name}</code> takes a part of one path
 * segment, as much as it can.
 */
public final class PathPattern {
  private static final Pattern TOKEN =
      Pattern.compile("(?s)\\{([\\p{L}_][\\p{L}\\p{N}_-]*)}|\\*\\*/?|.");

  /** The regular expression takes a frame of the stack for each wildcard. */
  private static final int LONGEST = 1000;

  private final List<String> names = new ArrayList<>();
  private final String text;
  private final Pattern pattern;
  private final boolean takesFoldersWhole;

  /** The segments that each stand for one segment of a path, from the first on. */
  private final List<String> fixedSegments;

  private final boolean hasFixedDepth;
  private final Map<Integer, PathPattern> byDepth = new ConcurrentHashMap<>();

  public PathPattern(String text) {
    if (text.length() > LONGEST) {
      throw StetException.invalid(
          "match", "it has more than " + LONGEST + " characters. Choose among names with include.");
    }
    this.text = text;
    StringBuilder regex = new StringBuilder();
    StringBuilder glob = new StringBuilder();
    String body = text.replaceAll("^(\\./|/)|/$", "");
    for (MatchResult token : TOKEN.matcher(body).results().toList()) {
      String name = token.group(1);
      regex.append(name == null ? translate(text, token.group()) : capture(name));
      glob.append(name == null ? token.group() : "*");
    }
    String spelled = glob + (text.endsWith("/") ? "/" : "");
    takesFoldersWhole = Glob.choosing("match", List.of(spelled)).getFirst().takesFoldersWhole();
    boolean anyDepth = text.lastIndexOf('/', text.length() - 2) < 0;
    hasFixedDepth = !anyDepth && !body.contains("**");
    fixedSegments =
        Stream.of(body.split("/")).takeWhile(part -> !anyDepth && !part.contains("**")).toList();
    boolean lowerCase = spelled.equals(spelled.toLowerCase(Locale.ROOT));
    pattern =
        Pattern.compile(
            (anyDepth ? "(?:.*/)?" : "") + regex,
            Pattern.DOTALL | (lowerCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0));
  }

  /** The names of the captures, in their order. */
  public List<String> names() {
    return Collections.unmodifiableList(names);
  }

  public boolean matches(String path) {
    return pattern.matcher(path).matches();
  }

  public boolean takesFoldersWhole() {
    return takesFoldersWhole;
  }

  /** What each capture takes of a path. It is empty if the path does not match. */
  public Map<String, String> captures(String path) {
    Matcher matcher = pattern.matcher(path);
    Map<String, String> captures = new LinkedHashMap<>();
    boolean matches = matcher.matches();
    for (int i = 0; matches && i < names.size(); i++) {
      captures.put(names.get(i), matcher.group(i + 1));
    }
    return captures;
  }

  /**
   * The captures that all matching paths below a folder have in common. Returns null if no path
   * below that folder can match.
   */
  public @Nullable Map<String, String> capturesBelow(String folder) {
    List<String> segments = folder.isEmpty() ? List.of() : List.of(folder.split("/"));
    if (hasFixedDepth && segments.size() >= fixedSegments.size()) {
      return null;
    }
    int depth = Math.min(segments.size(), fixedSegments.size());
    if (depth == 0) {
      return Map.of();
    }
    PathPattern start =
        byDepth.computeIfAbsent(
            depth, _ -> new PathPattern("/" + String.join("/", fixedSegments.subList(0, depth))));
    String path = String.join("/", segments.subList(0, depth));
    return start.matches(path) ? start.captures(path) : null;
  }

  /** A name that comes again must take the same text. */
  private String capture(String name) {
    if (names.contains(name)) {
      return "(?:\\" + (names.indexOf(name) + 1) + ")";
    }
    names.add(name);
    return "([^/]+)";
  }

  private static String translate(String text, String token) {
    return switch (token) {
      case "**/" -> "(?:.*/)?";
      case "**" -> ".*";
      case "*" -> "[^/]*";
      case "?" -> "[^/]";
      case "{", "}", "[" ->
          throw StetException.invalid(
              "match",
              text
                  + " may hold {name}, *, ** and ?, and no other braces or brackets. Choose among names with include.");
      default -> Pattern.quote(token);
    };
  }

  public String text() {
    return text;
  }
}
