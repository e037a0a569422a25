package dev.stet.dependency;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One way in which today differs from what a result rests on. */
public final class Change {
  /** The doubt about an item whose command was never traced. */
  public static final Change UNLEARNED =
      new Change(
          Dependency.at("", Dependency.Role.PROJECT),
          Dependency.at("", Dependency.Role.PROJECT),
          false,
          "what the command reads is not on record",
          "",
          List.of());

  private static final int MOST_DESCRIBED = 3;

  final Dependency was;
  final Dependency now;

  /**
   * For a change of a folder's names, those that came or went or were stamped. They share one
   * ending.
   */
  final List<String> names;

  final String ending;
  private final boolean certain;
  private final boolean ofOtherCaller;
  private final String text;
  private final String subject;
  private final Set<String> words = new HashSet<>();

  /** A certain change that concerns no one fact. */
  public static Change because(String text) {
    return new Change(UNLEARNED.was, UNLEARNED.now, true, text);
  }

  /** A certain change of the variables, or of the programs that {@code PATH} gives. */
  static Change ofEnvironment(Dependency was, Dependency now, String text, boolean ofOtherCaller) {
    return new Change(was, now, true, text, "", List.of(), ofOtherCaller);
  }

  Change(Dependency was, Dependency now, boolean certain, String text) {
    this(was, now, certain, text, "", List.of());
  }

  Change(
      Dependency was,
      Dependency now,
      boolean certain,
      String text,
      String ending,
      List<String> names) {
    this(was, now, certain, text, ending, names, certain && was.kind() == Dependency.Kind.PROGRAM);
  }

  private Change(
      Dependency was,
      Dependency now,
      boolean certain,
      String text,
      String ending,
      List<String> names,
      boolean ofOtherCaller) {
    this.ofOtherCaller = ofOtherCaller;
    this.was = was;
    this.now = now;
    this.certain = certain;
    this.text = text;
    this.ending = ending;
    this.names = names;
    subject = was.name() + '\0' + (names.isEmpty() ? was.value() : Ids.digestOf(names)).hex();
    if (!certain) {
      (names.isEmpty() ? List.of(Names.name(was.name())) : names).forEach(this::addWords);
    }
  }

  /** Names the first few of these changes. */
  public static String describe(Stream<Change> changes) {
    List<String> texts = changes.map(Change::text).distinct().limit(MOST_DESCRIBED + 1).toList();
    return texts.size() > MOST_DESCRIBED
        ? String.join(", ", texts.subList(0, MOST_DESCRIBED)) + ", and more"
        : String.join(", ", texts);
  }

  /** The name of the folder that holds {@link #names}. */
  String folder() {
    if (was.isListing()) {
      return was.name();
    }
    String above = was.name().substring(0, was.name().lastIndexOf('/') + 1);
    return above.isEmpty()
        ? "."
        : above.equals(DependencyPaths.IN_SRC) ? above : Names.folder(was.name());
  }

  /** The name of the dependency that changed. It is empty if the change is of no one file. */
  public String name() {
    return was.isAboutPath() ? was.name() : "";
  }

  /** Whether the items are due. Otherwise a trial decides. */
  public boolean isCertain() {
    return certain;
  }

  /**
   * Whether a variable is no longer set, or {@code PATH} gives another program. That is seldom
   * meant, and mostly shows that a job from a login shell now runs under cron.
   */
  public boolean isOfOtherCaller() {
    return ofOtherCaller;
  }

  /** Whether the doubt is that the item's command was never traced. */
  public boolean isUnlearned() {
    return equals(UNLEARNED);
  }

  /** Whether the content of a file changed. Any item may show that, or none but a few. */
  public boolean isOfContent() {
    return names.isEmpty() && !isUnlearned();
  }

  /** A sentence that starts with what changed. */
  public String text() {
    return text;
  }

  /** Is the same for all items to which the same thing has happened. */
  public String subject() {
    return subject;
  }

  /** Whether the name of an item, less its extensions, occurs in what changed. */
  public boolean mentions(String itemPath) {
    String name = Names.name(itemPath);
    int dot = name.indexOf('.', 1);
    return words.contains(dot < 0 ? name : name.substring(0, dot));
  }

  /** The ending of a name, without the number that a rotated log has after it. */
  static String endingOf(String name) {
    String rest = name;
    while (!Names.extension(rest).isEmpty()
        && Names.extension(rest).chars().allMatch(Character::isDigit)) {
      rest = Names.stem(rest);
    }
    return rest.endsWith("~") ? "~" : Names.extension(rest);
  }

  /** Adds each part of a name that starts and ends between words, and holds no dot. */
  private void addWords(String name) {
    for (int start = 0; start < name.length(); start++) {
      if (start == 0 || !Character.isLetterOrDigit(name.charAt(start - 1))) {
        for (int end = start + 1;
            end <= name.length() && (end == start + 1 || name.charAt(end - 1) != '.');
            end++) {
          if (end == name.length() || !Character.isLetterOrDigit(name.charAt(end))) {
            words.add(name.substring(start, end));
          }
        }
      }
    }
  }
}
