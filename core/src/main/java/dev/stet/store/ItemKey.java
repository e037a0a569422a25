package dev.stet.store;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The key under which an item is recorded. It is the item's path, and then its variant: a NUL and
 * NAME=VALUE for each value of {@code each}, or NAME:VALUE for each capture that a group uses. No
 * path holds a NUL, so keys sort as their paths do.
 */
public final class ItemKey {
  private ItemKey() {}

  public static String ofEach(String name, String value) {
    return "\0" + name + "=" + value;
  }

  public static String ofCapture(String name, String value) {
    return "\0" + name + ":" + value;
  }

  public static String path(String key) {
    int end = key.indexOf(0);
    return end < 0 ? key : key.substring(0, end);
  }

  public static String variant(String key) {
    return key.substring(path(key).length());
  }

  /** The key that all the items of one input have in common. */
  public static String withoutEach(String key) {
    int end = key.length();
    for (Map.Entry<String, String> value : each(key).entrySet()) {
      end -= ofEach(value.getKey(), value.getValue()).length();
    }
    return key.substring(0, end);
  }

  /** The values of {@code each}. */
  public static Map<String, String> each(String key) {
    return values(key, "=");
  }

  /** The values of {@code each} and the captures. */
  public static Map<String, String> values(String key) {
    return values(key, "=:");
  }

  /** The key as people see it. */
  public static String show(String key) {
    Map<String, String> each = each(key);
    return each.isEmpty() ? path(key) : path(key) + " " + each.entrySet();
  }

  /** Names an item with its step. The only item of a step without input is the step. */
  public static String show(String key, String step) {
    return step.isEmpty()
        ? show(key)
        : (key.equals(step) ? "" : show(key) + " of ") + "the step " + step;
  }

  private static Map<String, String> values(String key, String marks) {
    if (key.indexOf(0) < 0) {
      return Map.of();
    }
    Map<String, String> values = new LinkedHashMap<>();
    for (String part : variant(key).substring(1).split("\0", -1)) {
      String name = part.split("[=:]", 2)[0];
      if (marks.indexOf(part.charAt(name.length())) >= 0) {
        values.put(name, part.substring(name.length() + 1));
      }
    }
    return Collections.unmodifiableMap(values);
  }
}
