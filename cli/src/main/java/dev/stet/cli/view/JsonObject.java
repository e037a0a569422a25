package dev.stet.cli.view;

import dev.stet.JsonText;
import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds one object of the JSON output. It is ASCII, so that the bytes of any name survive. */
final class JsonObject {
  private final Map<String, Object> fields = new LinkedHashMap<>();

  /** Starts an object that is a line of output. */
  static JsonObject line(String type) {
    return new JsonObject().with("type", type);
  }

  /** Adds a field, written as {@link #text} says. An empty {@code Optional} is null. */
  JsonObject with(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  JsonObject withAll(JsonObject other) {
    fields.putAll(other.fields);
    return this;
  }

  void print(Console console) {
    console.print(text(this).concat("\n"));
  }

  /** Durations become seconds, constants their word, and other objects their text. */
  static String text(Object value) {
    return JsonText.of(value, JsonObject::convert);
  }

  static BigDecimal seconds(Duration time) {
    return BigDecimal.valueOf(time.toMillis(), 3);
  }

  @SuppressWarnings("IfChainToSwitch") // A switch on types is linked anew at every start.
  private static @Nullable Object convert(Object value) {
    if (value instanceof JsonObject object) {
      return object.fields;
    } else if (value instanceof Optional<?> optional) {
      return optional.orElse(null);
    } else if (value instanceof Duration time) {
      return seconds(time);
    }
    return value instanceof Enum<?> constant ? Amounts.word(constant) : value.toString();
  }
}
