package dev.stet.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes JSON as a tree of maps, lists, strings, booleans, numbers and nulls.
 *
 * <p>Records are read exactly, by {@link #parse}. What a user's program says about an item is read
 * leniently, by {@link #parseObject}. Both limit the depth, and neither expands an exponent.
 */
public final class Json {
  private static final int MAX_RECORD_DEPTH = 200;
  private static final int MAX_EXPONENT = 1000;

  /** Makes the parsers that {@link #read} expects. Its bytes must be UTF-8. */
  public static final JsonFactory EXACT =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(MAX_RECORD_DEPTH).build())
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();

  /** Makes the parsers that {@link #readObject} expects. Python writes NaN for an empty mean. */
  public static final JsonFactory LENIENT =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  /** Facts may be as deep as Jackson's usual limit, and what shows them nests them further. */
  private static final JsonFactory ANY_DEPTH =
      LENIENT
          .rebuild()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  /** A number in an exact tree. It keeps the digits that were written. */
  public record Numeral(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  private Json() {}

  /** Reads one value exactly: numbers are {@link Numeral}s, and no field may occur twice. */
  public static @Nullable Object parse(String text) throws IOException {
    try (JsonParser parser = EXACT.createParser(text)) {
      Object value = read(parser, parser.nextToken());
      requireEnd(parser);
      return value;
    }
  }

  /**
   * Reads one object leniently. Numbers are {@link BigDecimal}s, but NaN and numbers with an absurd
   * exponent stay text. Nulls are left out, and blank text is the empty object.
   */
  public static Map<String, Object> parseObject(String text) throws IOException {
    try (JsonParser parser = LENIENT.createParser(text)) {
      if (parser.nextToken() == null) {
        return Map.of();
      }
      if (!parser.isExpectedStartObjectToken()) {
        throw new JsonParseException(parser, "it does not start with {");
      }
      Map<String, Object> object = readObject(parser);
      requireEnd(parser);
      return object;
    }
  }

  /** Reads the value that starts with this token, as {@link #parse} does. */
  public static @Nullable Object read(JsonParser parser, @Nullable JsonToken token)
      throws IOException {
    return token == JsonToken.VALUE_STRING ? parser.getText() : value(parser, token, true);
  }

  /** Reads the object that has just started, as {@link #parseObject} does. */
  @SuppressWarnings("NullAway") // A lenient tree holds no nulls.
  public static Map<String, Object> readObject(JsonParser parser) throws IOException {
    return object(parser, false);
  }

  private static void requireEnd(JsonParser parser) throws IOException {
    if (parser.nextToken() != null) {
      throw new JsonParseException(parser, "there is more text after the first value");
    }
  }

  private static @Nullable Object value(JsonParser parser, @Nullable JsonToken token, boolean exact)
      throws IOException {
    if (token == null) {
      throw new JsonParseException(parser, "it ends too soon");
    }
    return switch (token) {
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          exact ? new Numeral(parser.getText()) : decimalOrText(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
      case START_OBJECT -> object(parser, exact);
      case START_ARRAY -> array(parser, exact);
      default -> null;
    };
  }

  private static Object decimalOrText(String text) {
    try {
      BigDecimal number = new BigDecimal(text);
      return Math.abs((long) number.scale()) <= MAX_EXPONENT ? number : text;
    } catch (NumberFormatException _) {
      return text;
    }
  }

  private static Map<String, @Nullable Object> object(JsonParser parser, boolean exact)
      throws IOException {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (exact && object.containsKey(name)) {
        throw new JsonParseException(parser, "the field " + name + " appears twice");
      }
      Object value = value(parser, parser.nextToken(), exact);
      if (exact || value != null) {
        object.put(name, value);
      }
    }
    return object;
  }

  private static List<@Nullable Object> array(JsonParser parser, boolean exact) throws IOException {
    List<@Nullable Object> array = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Object value = value(parser, parser.currentToken(), exact);
      if (exact || value != null) {
        array.add(value);
      }
    }
    return array;
  }

  /**
   * Writes a tree compactly. A value that JSON has no form for is written as its text.
   *
   * @throws IllegalArgumentException if the tree is more than 1,000 levels deep, or holds itself
   */
  public static String write(@Nullable Object value) {
    return write(EXACT, value, Object::toString);
  }

  /** As {@link #write}, but in ASCII, so that the bytes of any file name survive as escapes. */
  public static String writeAscii(@Nullable Object value) {
    return write(LENIENT, value, Object::toString);
  }

  /** Writes ASCII of any depth. {@code convert} replaces each value that JSON has no form for. */
  public static String writeAscii(
      @Nullable Object value, Function<Object, @Nullable Object> convert) {
    return write(ANY_DEPTH, value, convert);
  }

  private static String write(
      JsonFactory factory, @Nullable Object value, Function<Object, @Nullable Object> convert) {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = factory.createGenerator(text)) {
      generate(generator, value, convert);
    } catch (IOException e) {
      throw new IllegalArgumentException("it cannot be written as JSON: " + describe(e), e);
    }
    return text.toString();
  }

  @SuppressWarnings("IfChainToSwitch") // A switch on types is linked anew at every start.
  private static void generate(
      JsonGenerator generator, @Nullable Object value, Function<Object, @Nullable Object> convert)
      throws IOException {
    if (value == null) {
      generator.writeNull();
    } else if (value instanceof String text) {
      generator.writeString(text);
    } else if (value instanceof Boolean truth) {
      generator.writeBoolean(truth);
    } else if (value instanceof Numeral
        || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
      generator.writeNumber(value.toString());
    } else if (value instanceof Map<?, ?> object) {
      generator.writeStartObject();
      for (Map.Entry<?, ?> field : object.entrySet()) {
        generator.writeFieldName(String.valueOf(field.getKey()));
        generate(generator, field.getValue(), convert);
      }
      generator.writeEndObject();
    } else if (value instanceof Collection<?> array) {
      generator.writeStartArray();
      for (Object element : array) {
        generate(generator, element, convert);
      }
      generator.writeEndArray();
    } else {
      generate(generator, convert.apply(value), convert);
    }
  }

  /** Says why reading failed, without the advice that Jackson adds for programmers. */
  public static String describe(IOException error) {
    if (!(error instanceof JsonProcessingException malformed)) {
      return Causes.of(error);
    }
    return String.valueOf(malformed.getOriginalMessage())
        .replaceAll(
            "(?s)(: enable `| \\(start marker| \\(for \\w+ starting| \\(not recognized).*|, from `[^`]*`",
            "");
  }
}
