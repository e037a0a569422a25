package dev.stet.records.value;

import java.text.DecimalFormatSymbols;
import java.text.Normalizer;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.FormatStyle;
import java.util.Currency;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a source writes numbers, times and truth values, as far as the job says. */
public final class Notation {
  /** The notation of a job that declares nothing. */
  public static final Notation PLAIN = new Notation(null, null, null);

  static final String LOCALE_ADVICE = "set locale, such as locale = \"de-DE\"";

  /** What spreadsheets and people write for true and for false, in pairs, by language. */
  private static final String TRUTH_WORDS =
      """
      cs pravda nepravda ano ne
      da sand falsk ja nej
      de wahr falsch ja nein
      el αληθες ψευδες ναι όχι
      es verdadero falso sí no
      fi tosi epätosi kyllä ei
      fr vrai faux oui non
      hu igaz hamis igen nem
      it vero falso sì no
      nb sann usann ja nei
      nl waar onwaar ja nee
      no sann usann ja nei
      pl prawda fałsz tak nie
      pt verdadeiro falso sim não
      ru истина ложь да нет
      sk pravda nepravda áno nie
      sv sant falskt ja nej
      tr doğru yanlış evet hayır
      uk істина хибність так ні
      """;

  /** Two digits are taken for a year of this century up to so many years from now. */
  private static final int YEARS_AHEAD = 5;

  private final @Nullable ZoneId zone;
  private final @Nullable Integer firstYear;
  private final @Nullable Locale locale;
  private final @Nullable DecimalFormatSymbols symbols;
  private final @Nullable Boolean dayFirst;
  private final Map<String, Boolean> truths = new HashMap<>();

  /** Times that carry no offset are those of {@code zone}, or without one of UTC. */
  public Notation(@Nullable ZoneId zone, @Nullable Locale locale, @Nullable Integer firstYear) {
    this.firstYear = firstYear;
    this.zone = zone;
    this.locale = locale;
    symbols = locale == null ? null : DecimalFormatSymbols.getInstance(locale);
    dayFirst = locale == null ? null : dayFirstIn(locale);
    addTruths("en true false t f yes no y n 1 0");
    if (locale != null) {
      TRUTH_WORDS
          .lines()
          .filter(line -> line.startsWith(locale.getLanguage() + " "))
          .forEach(this::addTruths);
    }
  }

  /** A locale that puts the year first says nothing of a date that ends with its year. */
  private static @Nullable Boolean dayFirstIn(Locale locale) {
    String pattern =
        DateTimeFormatterBuilder.getLocalizedDateTimePattern(
            FormatStyle.SHORT, null, IsoChronology.INSTANCE, locale);
    int day = pattern.indexOf('d');
    return pattern.indexOf('y') < day ? null : day < pattern.indexOf('M');
  }

  private void addTruths(String line) {
    String[] words = line.toUpperCase(Locale.ROOT).split(" ", -1);
    for (int i = 1; i < words.length; i++) {
      truths.put(words[i], i % 2 == 1);
    }
  }

  public ZoneId zone() {
    return zone == null ? ZoneOffset.UTC : zone;
  }

  public boolean declaresZone() {
    return zone != null;
  }

  /** The earliest year that two digits can mean. */
  int firstYear() {
    return firstYear == null ? 2000 : firstYear;
  }

  /** Refuses a year that was read from two digits, if it could as well lie a century earlier. */
  int requireLikely(int year, String written) {
    if (firstYear == null && year > Year.now(ZoneOffset.UTC).getValue() + YEARS_AHEAD) {
      throw BadRecord.of(
              written,
              "is ambiguous: its year may be %d or %d. Name the earliest year that can occur, such as first-year = 1940 or first-year = 2000"
                  .formatted(year - 100, year))
          .needingKey();
    }
    return year;
  }

  @Nullable Locale locale() {
    return locale;
  }

  public @Nullable Boolean dayFirst() {
    return dayFirst;
  }

  /** The locale's decimal mark, or null without a locale. */
  public Numbers.@Nullable Mark mark() {
    if (symbols == null) {
      return null;
    }
    return symbols.getDecimalSeparator() == ',' ? Numbers.Mark.COMMA : Numbers.Mark.POINT;
  }

  /** The sign of the locale's currency, which may be letters such as kr. Empty without a locale. */
  String currency() {
    return symbols == null ? "" : symbols.getCurrencySymbol();
  }

  /** One spelling for all the signs of a currency, such as $ for USD. */
  String currencyOf(String sign) {
    if (symbols != null && sign.equals(currency())) {
      return symbols.getCurrency().getSymbol(Locale.US);
    }
    return sign.matches("[A-Z]{3}")
        ? Currency.getInstance(sign).getSymbol(Locale.US)
        : Normalizer.normalize(sign, Normalizer.Form.NFKC).replace("US$", "$");
  }

  /** What a word says, or null if it is neither true nor false. */
  public @Nullable Boolean truth(Object value) {
    return value instanceof Boolean truth
        ? truth
        : truths.get(value.toString().strip().toUpperCase(Locale.ROOT));
  }

  /** The same, for a value that must be one of the two. */
  public boolean requireTruth(Object value) {
    Boolean truth = truth(value);
    if (truth == null) {
      throw BadRecord.unreadable(
          value, "is neither true nor false. For the words of another language, " + LOCALE_ADVICE);
    }
    return truth;
  }
}
