package dev.stet.records.value;

import dev.stet.files.Json;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and writes JSON within one record, so that a fault makes only that record a bad one. */
public final class JsonValues {
  private JsonValues() {}

  public static @Nullable Object parse(String text) {
    try {
      return Json.parse(text);
    } catch (IOException e) {
      throw BadRecord.of(text, "is not JSON: " + Json.describe(e));
    }
  }

  public static String write(@Nullable Object value) {
    try {
      return Json.write(value);
    } catch (IllegalArgumentException e) {
      throw new BadRecord(String.valueOf(e.getMessage()));
    }
  }

  static boolean same(String a, String b) {
    try {
      return Objects.equals(Json.parse(a), Json.parse(b));
    } catch (IOException _) {
      return false;
    }
  }

  /** A text that is equal for JSON that differs only in its spaces and the order of its fields. */
  static String canonical(String text) {
    try {
      return Integer.toString(Objects.hashCode(Json.parse(text)));
    } catch (IOException _) {
      return text;
    }
  }
}
