package dev.stet.process;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Json;
import dev.stet.files.Names;
import dev.stet.files.TextFile;
import dev.stet.recipe.Secrets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON object that an item leaves for the lineage. It is stored as compact ASCII. */
public final class Facts {
  static final int MOST_BYTES = 1 << 16;

  /** Reports print facts inside further objects, so this is well below the writer's limit. */
  private static final int MOST_LEVELS = 200;

  private static final String TOO_LARGE = "they take more than 64 KiB";

  /** The stored facts of each input of a command. */
  @FunctionalInterface
  public interface OfInputs {
    String of(Path input);
  }

  private Facts() {}

  /**
   * Divides the facts of a batch. An object under the path of an input is that item's, and the
   * other facts are every item's.
   */
  static OfInputs divide(String stored, List<String> inputs) {
    if (stored.isEmpty() || inputs.isEmpty()) {
      return _ -> stored;
    }
    Map<String, Object> common = new LinkedHashMap<>(parse(stored));
    Map<String, Map<?, ?>> own = new HashMap<>();
    for (String input : inputs) {
      if (common.get(input) instanceof Map<?, ?> facts) {
        own.put(input, facts);
        common.remove(input);
      }
    }
    return input -> {
      Map<Object, Object> facts = new LinkedHashMap<>(common);
      facts.putAll(own.getOrDefault(Names.whole(input), Map.of()));
      return store(facts);
    };
  }

  /** Reads stored facts. Any that are beyond today's limits become one text, named "facts". */
  public static Map<String, Object> parse(String stored) {
    try {
      Map<String, Object> facts = Json.parseObject(stored);
      countValues(facts, 0);
      return facts;
    } catch (IOException | IllegalArgumentException _) {
      return Map.of("facts", stored);
    }
  }

  /**
   * The stored form of facts, which is empty if there are none.
   *
   * @throws IllegalArgumentException if they are too deep or too large, with the reason
   */
  public static String write(Map<?, ?> facts) {
    String text = store(facts);
    if (text.length() > MOST_BYTES) {
      throw new IllegalArgumentException(TOO_LARGE);
    }
    return text;
  }

  /** The same stored facts, with the secrets in their texts masked. */
  public static String masked(String stored, Secrets secrets) {
    return stored.isEmpty() || secrets.isEmpty()
        ? stored
        : store((Map<?, ?>) requireNonNull(maskedValue(parse(stored), secrets)));
  }

  private static @Nullable Object maskedValue(@Nullable Object value, Secrets secrets) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> masked = new LinkedHashMap<>();
      map.forEach((name, inner) -> masked.put(name, maskedValue(inner, secrets)));
      return masked;
    }
    if (value instanceof Collection<?> elements) {
      List<@Nullable Object> masked = new ArrayList<>();
      elements.forEach(inner -> masked.add(maskedValue(inner, secrets)));
      return masked;
    }
    return value instanceof String text ? secrets.mask(text) : value;
  }

  /** The stored form of a file of facts. The limit is on the file's size, before any escapes. */
  static String read(byte[] file) throws IOException {
    if (file.length > MOST_BYTES) {
      throw new IOException(TOO_LARGE);
    }
    try {
      return store(Json.parseObject(TextFile.read(file)));
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static String store(Map<?, ?> facts) {
    countValues(facts, 0);
    return facts.isEmpty() ? "" : Json.writeAscii(facts);
  }

  /** Stops at the limits, since an action's collections may hold each other or themselves. */
  private static int countValues(Object value, int level) {
    Object inner = value instanceof Map<?, ?> map ? map.values() : value;
    if (!(inner instanceof Collection<?> elements)) {
      return 1;
    }
    if (level == MOST_LEVELS) {
      throw new IllegalArgumentException("they have more than " + MOST_LEVELS + " levels");
    }
    int count = 1;
    for (Object element : elements) {
      count += element == null ? 1 : countValues(element, level + 1);
      if (count > MOST_BYTES) {
        throw new IllegalArgumentException(TOO_LARGE);
      }
    }
    return count;
  }
}
