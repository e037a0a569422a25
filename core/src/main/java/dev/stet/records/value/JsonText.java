package dev.stet.records.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** JSON as maps, lists, strings, booleans and numerals, which keep their digits. */
public final class JsonText {
  public static final int DEEPEST = 200;
  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(DEEPEST).build())
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();

  private JsonText() {}

  public static @Nullable Object parse(String text) {
    try (JsonParser json = FACTORY.createParser(text)) {
      Object value = read(json, json.nextToken());
      if (json.nextToken() != null) {
        throw BadRecord.of(text, "holds more than one JSON value");
      }
      return value;
    } catch (IOException e) {
      throw BadRecord.of(text, "is not JSON: " + complaint(e));
    }
  }

  /** Jackson's words for a fault, without its advice to programmers. */
  public static String complaint(IOException fault) {
    String words = fault instanceof JsonProcessingException e ? e.getOriginalMessage() : null;
    return String.valueOf(words == null ? fault.getMessage() : words)
        .replaceAll(
            "(?s)(: enable `| \\(start marker| \\(for \\w+ starting| \\(not recognized).*|, from `[^`]*`",
            "");
  }

  /** The value that starts with this token. */
  public static @Nullable Object read(JsonParser json, @Nullable JsonToken token)
      throws IOException {
    if (token == JsonToken.VALUE_STRING) {
      return json.getText();
    }
    if (token == null) {
      throw new JsonParseException(json, "it ends too soon");
    }
    return switch (token) {
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeral(json.getText());
      case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
      case START_OBJECT -> object(json);
      case START_ARRAY -> array(json);
      default -> null;
    };
  }

  private static Map<String, @Nullable Object> object(JsonParser json) throws IOException {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (object.containsKey(name)) {
        throw new JsonParseException(json, "the field " + name + " stands twice");
      }
      object.put(name, read(json, json.nextToken()));
    }
    return object;
  }

  private static List<@Nullable Object> array(JsonParser json) throws IOException {
    List<@Nullable Object> array = new ArrayList<>();
    for (JsonToken next = json.nextToken(); next != JsonToken.END_ARRAY; next = json.nextToken()) {
      array.add(read(json, next));
    }
    return array;
  }

  public static String write(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      write(json, value);
    } catch (IOException e) {
      throw new BadRecord("it cannot be written as JSON: " + complaint(e));
    }
    return text.toString();
  }

  private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    switch (value) {
      case null -> json.writeNull();
      case Boolean truth -> json.writeBoolean(truth);
      case Numeral number -> json.writeNumber(number.text());
      case Number number when Double.isFinite(number.doubleValue()) ->
          json.writeNumber(number.toString());
      case Map<?, ?> object -> {
        json.writeStartObject();
        for (Map.Entry<?, ?> field : object.entrySet()) {
          json.writeFieldName(String.valueOf(field.getKey()));
          write(json, field.getValue());
        }
        json.writeEndObject();
      }
      case Collection<?> array -> {
        json.writeStartArray();
        for (Object element : array) {
          write(json, element);
        }
        json.writeEndArray();
      }
      default -> json.writeString(value.toString());
    }
  }

  static boolean same(String a, String b) {
    try {
      return Objects.equals(parse(a), parse(b));
    } catch (BadRecord e) {
      return false;
    }
  }
}
