package dev.stet.records.map;

import dev.stet.records.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * A target column, and how it is made.
 *
 * @param from the source's field, or a dotted path
 */
public record Field(
    String name, String from, Type type, @Nullable Integer scale, @Nullable String format) {
  /** A column that takes the field of its own name as it is. */
  public static Field plain(String name, Type type) {
    return new Field(name, name, type, null, null);
  }
}
