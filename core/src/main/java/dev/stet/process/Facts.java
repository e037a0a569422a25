package dev.stet.process;

import dev.stet.files.Json;
import dev.stet.files.TextFile;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;

/** The JSON object that an item leaves for the lineage. It is stored as compact ASCII. */
public final class Facts {
  static final int MOST_BYTES = 1 << 16;

  /** Reports print facts inside further objects, so this is well below the writer's limit. */
  private static final int MOST_LEVELS = 200;

  private static final String TOO_LARGE = "they take more than 64 KiB";

  private Facts() {}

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
