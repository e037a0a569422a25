package dev.stet.settings;

import dev.stet.job.StetException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The type of a setting: how its value is read from texts, and written as texts. A job file, a flag
 * and a Slurm node's copy of the job all give a value as a list of texts.
 */
public final class SettingType<T> {
  /** How a value is laid out in a job file, and where its relative paths start. */
  enum Shape {
    TEXT,
    NUMBER,
    BOOLEAN,
    /** A folder, which starts where it was written. */
    FOLDER,
    /** A template of a path below a folder. */
    NAME,
    /** A URL, or else a file or glob that starts where it was written. */
    LOCATION,
    LIST,
    /** Globs below {@code src}. */
    GLOBS,
    /** Globs that start where they were written. */
    FILES,
    /** The words of a command. One string is split into them. */
    WORDS,
    /** Texts of the form NAME=VALUE. */
    TABLE,
    /** The same, where a name may have several values. */
    LISTS;

    boolean isList() {
      return this == LIST || isGlobs() || this == WORDS;
    }

    boolean isGlobs() {
      return this == GLOBS || this == FILES;
    }

    boolean namesFiles() {
      return this == FOLDER || this == NAME || isGlobs();
    }
  }

  static final SettingType<Boolean> BOOLEAN =
      single(Shape.BOOLEAN, "", ValueParser::truth, String::valueOf);
  public static final SettingType<Integer> COUNT =
      single(Shape.NUMBER, "N", ValueParser::count, String::valueOf);
  static final SettingType<Double> SHARE =
      single(Shape.NUMBER, "SHARE", ValueParser::share, String::valueOf);
  static final SettingType<Long> SIZE =
      single(Shape.TEXT, "SIZE", ValueParser::size, bytes -> bytes + "B");
  static final SettingType<Duration> TIME =
      single(Shape.TEXT, "TIME", ValueParser::duration, ValueParser::durationText);
  static final SettingType<Duration> TIME_OR_ZERO = TIME.or(ValueParser::isOff, Duration.ZERO);
  static final SettingType<Map<String, String>> TABLE =
      of(Shape.TABLE, "NAME=VALUE", ValueParser::entries, ValueParser::entryTexts);

  static final SettingType<Map<String, List<String>>> LISTS =
      of(Shape.LISTS, "NAME=VALUE", ValueParser::lists, ValueParser::listTexts);

  private final Shape shape;
  private final String label;
  private final Function<List<String>, T> parser;
  private final Function<T, List<String>> formatter;
  private final @Nullable SpecialWord<T> special;

  private record SpecialWord<T>(Predicate<String> matches, T meaning) {}

  private SettingType(
      Shape shape,
      String label,
      Function<List<String>, T> parser,
      Function<T, List<String>> formatter,
      @Nullable SpecialWord<T> special) {
    this.shape = shape;
    this.label = label;
    this.parser = parser;
    this.formatter = formatter;
    this.special = special;
  }

  /** The label is what help calls the value, such as GLOB. */
  static <T> SettingType<T> of(
      Shape shape,
      String label,
      Function<List<String>, T> parser,
      Function<T, List<String>> formatter) {
    return new SettingType<>(shape, label, parser, formatter, null);
  }

  /** A type of one text. Of several the last holds, so that a later flag overrides an earlier. */
  static <T> SettingType<T> single(
      Shape shape, String label, Function<String, T> parser, Function<T, String> formatter) {
    return of(
        shape,
        label,
        texts -> parser.apply(texts.getLast()),
        value -> List.of(formatter.apply(value)));
  }

  static SettingType<String> text(Shape shape, String label) {
    return single(shape, label, Function.identity(), Function.identity());
  }

  static SettingType<Optional<String>> optionalText(String label) {
    return text(Shape.TEXT, label).optional();
  }

  static SettingType<List<String>> list(Shape shape, String label) {
    return of(shape, label, List::copyOf, Function.identity());
  }

  /** One of a few constants, each written as its name in any case. */
  public static <T> SettingType<T> choice(T[] choices) {
    List<String> words = ValueParser.lowerCase(choices);
    return single(
        Shape.TEXT,
        String.join("|", words),
        text -> choices[ValueParser.indexIn(words, text)],
        choice -> words.get(List.of(choices).indexOf(choice)));
  }

  /** A list of some of a few words. */
  static SettingType<List<String>> choices(String label, String... choices) {
    return of(
        Shape.LIST,
        label,
        texts ->
            texts.stream()
                .map(text -> choices[ValueParser.indexIn(List.of(choices), text)])
                .toList(),
        Function.identity());
  }

  static <T> SettingType<T> withoutText() {
    return of(
        Shape.TEXT,
        "",
        _ -> {
          throw new BadValueException("only Java code can set it");
        },
        _ -> List.of());
  }

  /** The same type, for a setting that may have no value. */
  SettingType<Optional<T>> optional() {
    return of(
        shape,
        label,
        texts -> Optional.of(parser.apply(texts)),
        value -> value.map(formatter).orElse(List.of()));
  }

  /** The same type, with words such as "off" that people may write for one value. */
  SettingType<T> or(Predicate<String> words, T meaning) {
    return new SettingType<>(shape, label, parser, formatter, new SpecialWord<>(words, meaning));
  }

  /** Reads what a person wrote for the key {@code name}. */
  public T read(String name, List<String> texts) {
    if (texts.isEmpty() && !shape.isList() && shape != Shape.TABLE && shape != Shape.LISTS) {
      throw StetException.invalid(name, "give a value");
    }
    try {
      return special != null && isSpecial(texts.getLast())
          ? special.meaning()
          : parser.apply(texts);
    } catch (BadValueException e) {
      throw StetException.invalid(name, String.valueOf(e.getMessage()));
    }
  }

  /** Whether this text stands for a value of its own, as "off" does, and so is no path. */
  boolean isSpecial(String text) {
    return special != null && special.matches().test(text);
  }

  List<String> format(T value) {
    return formatter.apply(value);
  }

  /** Reverses {@link #format}. No word is special here, since a builder can set any text. */
  T restore(List<String> texts) {
    return parser.apply(texts);
  }

  Shape shape() {
    return shape;
  }

  String label() {
    return label;
  }
}
