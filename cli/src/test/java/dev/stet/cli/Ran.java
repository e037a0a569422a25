package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a finished process left. */
public record Ran(int status, String out, String err) {
  public Ran exits(int wanted) {
    assertThat(status).as("the exit status, after%n%s%s", out, err).isEqualTo(wanted);
    return this;
  }

  /** The lines of JSON that have this type. */
  List<Map<String, Object>> lines(String type) {
    return out.lines().map(Ran::object).filter(line -> line.get("type").equals(type)).toList();
  }

  Map<String, Object> summary() {
    return lines("summary").getLast();
  }

  Ran counts(String name, int wanted) {
    assertThat(summary()).containsEntry(name, wanted);
    return this;
  }

  /** Each item's reason, by its path. */
  Map<Object, Object> reasons() {
    Map<Object, Object> reasons = new LinkedHashMap<>();
    lines("item").forEach(item -> reasons.put(item.get("path"), item.get("reason")));
    return reasons;
  }

  /** The object under one key of the object that was printed. */
  Map<String, Object> entry(String key) {
    return fields(object(out).get(key));
  }

  public static Map<String, Object> object(String text) {
    try (JsonParser json = new JsonFactory().createParser(text)) {
      json.nextToken();
      Map<String, Object> object = fields(value(json));
      assertThat(json.nextToken()).as("what follows the object").isNull();
      return object;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Map<String, Object> fields(Object object) {
    Map<String, Object> fields = new LinkedHashMap<>();
    ((Map<?, ?>) object).forEach((name, value) -> fields.put((String) name, value));
    return fields;
  }

  private static Object value(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case START_OBJECT -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        while (json.nextToken() != JsonToken.END_OBJECT) {
          String name = json.currentName();
          json.nextToken();
          assertThat(fields).doesNotContainKey(name);
          fields.put(name, value(json));
        }
        yield fields;
      }
      case START_ARRAY -> {
        List<Object> list = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          list.add(value(json));
        }
        yield list;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> json.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case VALUE_NULL -> null;
      default -> json.getText();
    };
  }
}
