package dev.stet.records.load;

import dev.stet.records.map.Mapper;
import dev.stet.records.map.Rules;
import dev.stet.records.map.Versions;
import dev.stet.records.store.Store;
import dev.stet.records.value.Type;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What every loader of one run needs.
 *
 * @param rejects whether bad records are set aside, and do not fail their file or batch
 */
public record Loading(
    Rules rules, boolean rejects, Consumer<Step> steps, Consumer<String> warnings) {
  /** The name of the fact that says whether the cursor is an integer or a timestamp. */
  public static final String CURSOR_TYPE = "cursor-type";

  static @Nullable Type cursorType(Map<String, String> facts) {
    String word = facts.get(CURSOR_TYPE);
    return word == null ? null : Type.named(word);
  }

  Mapper mapper(Store store, Versions versions) {
    return new Mapper(
        rules,
        rules.fields().isEmpty() ? store.shape() : rules.declared(),
        store.dialect(),
        versions);
  }
}
