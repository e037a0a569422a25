package dev.stet.cli.flags;

import java.util.List;

/**
 * One option of a command.
 *
 * @param name without its dashes
 * @param alias a second spelling such as {@code -j}, or empty
 * @param label what help calls its value; choices are joined by {@code |}
 * @param implied its value when none is given, for the forms that allow that
 */
public record Flag(
    String name, String alias, Form form, String label, String implied, String help) {
  /** How a flag takes its value. */
  public enum Form {
    /** It has none. */
    SWITCH,
    /** {@code --x}, {@code --no-x} or {@code --x=false}, so that it can overrule a job file. */
    TOGGLE,
    /** {@code --x} or {@code --x=VALUE}. The next word is never its value. */
    OPTIONAL,
    /** {@code --x VALUE} or {@code --x=VALUE}. It may be repeated. */
    VALUE
  }

  public static Flag plain(String name, String help) {
    return new Flag(name, "", Form.SWITCH, "", "true", help);
  }

  public static Flag toggle(String name, String help) {
    return new Flag(name, "", Form.TOGGLE, "true|false", "true", help);
  }

  public static Flag optional(String name, String label, String implied, String help) {
    return new Flag(name, "", Form.OPTIONAL, label, implied, help);
  }

  public static Flag valued(String name, String label, String help) {
    return new Flag(name, "", Form.VALUE, label, "", help);
  }

  public Flag or(String shortForm) {
    return new Flag(name, shortForm, form, label, implied, help);
  }

  /** The flag as it is typed. */
  public String spelling() {
    return "--".concat(name);
  }

  boolean isSpelled(String word) {
    return word.equals(alias)
        || (word.length() == name.length() + 2 && word.startsWith("--") && word.endsWith(name));
  }

  List<String> choices() {
    return label.contains("|") ? List.of(label.split("\\|", -1)) : List.of();
  }
}
