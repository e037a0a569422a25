package dev.stet.records.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Currency;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people write them, and refuses those that can be read in two ways. */
public final class Numbers {
  /** What {@link #plainScaled} returns for text that needs {@link #parse}. */
  public static final long NOT_PLAIN = Long.MIN_VALUE;

  public static final int MAX_DIGITS = 1000;
  private static final int DIGITS_OF_A_LONG = 18;
  private static final Pattern PLAIN =
      Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,9})?");
  private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}(_\\d{2,3})*_\\d{3}");
  private static final Pattern TWO_WAYS = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
  private static final String MONEY = "([A-Z]{0,2}\\p{Sc}|[A-Z]{3})";
  private static final Pattern CURRENCY = Pattern.compile("^" + MONEY + " ?| ?" + MONEY + "$");
  private static final Pattern SHORTENED =
      Pattern.compile("-?\\d([.,]\\d{1,9})?E\\+(1[1-9]|[2-9]\\d)");
  private static final Pattern FULL_WIDTH = Pattern.compile("[＋-．０-９]");
  private static final Pattern SPACES = Pattern.compile("[\\u00A0\\u202F\\u2009]");

  /** What is known about the decimal mark. */
  public enum Mark {
    POINT,
    COMMA,
    /** It is found in each number, and a lone point is taken for a decimal mark. */
    LIKELY_POINT,
    /** It is found in each number, and 1.234 is ambiguous. */
    UNKNOWN
  }

  private Numbers() {}

  /** The decimal mark of a format such as 1.234,56, or null if the format does not show one. */
  public static @Nullable Mark markOf(String format) {
    if (!format.matches("[0-9#]+([ '.,][0-9#]+)*")) {
      return null;
    }
    int last = Math.max(format.lastIndexOf('.'), format.lastIndexOf(','));
    if (last < 0 || format.matches("[0-9#]{1,3}[.,][0-9#]{3}")) {
      return null;
    }
    boolean repeated = format.indexOf(format.charAt(last)) < last;
    return (format.charAt(last) == ',') != repeated ? Mark.COMMA : Mark.POINT;
  }

  /** Whether it is a whole number of 64 bits, in digits alone. */
  public static boolean isLong(String text) {
    int start = text.startsWith("-") ? 1 : 0;
    for (int i = start; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    int digits = text.length() - start;
    return digits > 0
        && (digits <= DIGITS_OF_A_LONG
            || (digits == DIGITS_OF_A_LONG + 1 && new BigInteger(text).bitLength() < Long.SIZE));
  }

  /** Reads digits with at most {@code scale} places as a scaled long, without allocating. */
  public static long plainScaled(String text, int scale) {
    int length = text.length();
    int start = length > 0 && text.charAt(0) == '-' ? 1 : 0;
    if (length == start || length + scale > DIGITS_OF_A_LONG) {
      return NOT_PLAIN;
    }
    long number = 0;
    int places = -1;
    for (int i = start; i < length; i++) {
      char c = text.charAt(i);
      if (c >= '0' && c <= '9') {
        number = number * 10 + (c - '0');
        places += places < 0 ? 0 : 1;
      } else if (c == '.' && places < 0 && i > start) {
        places = 0;
      } else {
        return NOT_PLAIN;
      }
    }
    if (places > scale || places == 3) { // Three digits may be a group of thousands.
      return NOT_PLAIN;
    }
    for (int i = Math.max(places, 0); i < scale; i++) {
      number *= 10;
    }
    return start == 1 ? -number : number;
  }

  /** Reads a number whose mark is known to be a point. */
  public static BigDecimal parse(String written) {
    return parse(written, Mark.POINT, Notation.PLAIN, ColumnReading.fresh());
  }

  /** Whether it is a long number as a spreadsheet shows it, without its last digits. */
  public static boolean isShortened(String text) {
    return text.indexOf('E') > 0 && SHORTENED.matcher(text).matches();
  }

  public static BigDecimal parse(
      String written, Mark mark, Notation notation, ColumnReading reading) {
    if (mark != Mark.COMMA && isPlain(written)) {
      if (mark != Mark.POINT && written.indexOf('.') == written.length() - 4) {
        decimalMark(written, written.substring(written.startsWith("-") ? 1 : 0), mark, reading);
      }
      return new BigDecimal(written);
    }
    if (written.length() > MAX_DIGITS) {
      throw tooLong(written);
    }
    String text =
        FULL_WIDTH
            .matcher(SPACES.matcher(written).replaceAll(" "))
            .replaceAll(wide -> Character.toString(wide.group().charAt(0) - '０' + '0'))
            .replace('\u2212', '-')
            .strip();
    boolean bracketed = text.startsWith("(") && text.endsWith(")");
    text =
        withoutCurrency(
            bracketed ? text.substring(1, text.length() - 1) : text, written, notation, reading);
    boolean negative = bracketed;
    if (!bracketed && (text.startsWith("-") || text.startsWith("+"))) {
      negative = text.startsWith("-");
      text = withoutCurrency(text.substring(1), written, notation, reading);
    } else if (!bracketed && text.endsWith("-")) {
      negative = true;
      text = text.substring(0, text.length() - 1);
    }
    String plain = ungrouped(text, decimalMark(written, text, mark, reading));
    if (!PLAIN.matcher(plain).matches()) {
      throw BadRecord.unreadable(
          written,
          (mark == Mark.COMMA ? "is not a number in the format 1.234,56" : "is not a number")
              + (notation.locale() == null
                  ? ". For another country's marks or currency, " + Notation.LOCALE_ADVICE
                  : ""));
    }
    BigDecimal number = bounded(new BigDecimal(plain), written);
    return negative ? number.negate() : number;
  }

  /** Refuses an exponent that would take much memory to write out. */
  public static BigDecimal bounded(BigDecimal number, Object written) {
    if (Math.abs((long) number.scale()) > MAX_DIGITS || number.precision() > MAX_DIGITS) {
      throw tooLong(written);
    }
    return number;
  }

  private static BadRecord tooLong(Object written) {
    return BadRecord.of(written, "is not a number of at most " + MAX_DIGITS + " digits");
  }

  /** Whether it is digits with at most a sign and a point, which need no slow parse. */
  private static boolean isPlain(String text) {
    int start = text.startsWith("-") ? 1 : 0;
    int point = text.indexOf('.');
    for (int i = start; i < text.length(); i++) {
      if (i != point && (text.charAt(i) < '0' || text.charAt(i) > '9')) {
        return false;
      }
    }
    return text.length() > start && text.length() <= MAX_DIGITS && point != start;
  }

  private static String withoutCurrency(
      String text, String written, Notation notation, ColumnReading reading) {
    String own = notation.currency();
    if (!own.isEmpty() && (text.startsWith(own) || text.endsWith(own))) {
      reading.currency(written, notation.currencyOf(own));
      return (text.startsWith(own)
              ? text.substring(own.length())
              : text.substring(0, text.length() - own.length()))
          .strip();
    }
    Matcher money = CURRENCY.matcher(text);
    if (!money.find() || !isCurrency(money.group().strip())) {
      return text;
    }
    reading.currency(written, notation.currencyOf(money.group().strip()));
    return money.replaceFirst("");
  }

  /** Three letters count only if they are a currency's code, so that 5 MIO is not 5. */
  private static boolean isCurrency(String sign) {
    try {
      return !Character.isLetter(sign.charAt(sign.length() - 1))
          || Currency.getInstance(sign).getNumericCode() > 0;
    } catch (IllegalArgumentException unknown) {
      return false;
    }
  }

  private static char decimalMark(String written, String text, Mark mark, ColumnReading reading) {
    if (mark == Mark.POINT || mark == Mark.COMMA) {
      return mark == Mark.POINT ? '.' : ',';
    }
    int last = Math.max(text.lastIndexOf('.'), text.lastIndexOf(','));
    if (last < 0) {
      return '.';
    }
    char sign = text.charAt(last);
    if (TWO_WAYS.matcher(text).matches()) {
      if (sign == ',' || mark == Mark.UNKNOWN) {
        throw ColumnReading.ambiguousNumber(
            written,
            "the " + (sign == ',' ? "comma" : "point") + " may mark decimals or thousands");
      }
      reading.assumeFraction(written);
    }
    boolean repeated = text.indexOf(sign) < last;
    boolean comma = (sign == ',') != repeated;
    if (comma && PLAIN.matcher(ungrouped(text, ',')).matches()) {
      reading.decimalComma(written);
    }
    return comma ? ',' : '.';
  }

  /** Removes grouping signs and makes the mark a point. Misplaced signs give the empty string. */
  private static String ungrouped(String text, char mark) {
    int at = text.indexOf(mark);
    String whole = at < 0 ? text : text.substring(0, at);
    String fraction = at < 0 ? "" : "." + text.substring(at + 1);
    for (char sign : new char[] {mark == '.' ? ',' : '.', ' ', '\'', '’'}) {
      if (whole.indexOf(sign) >= 0) {
        boolean right = GROUPED.matcher(whole.replace(sign, '_')).matches();
        return right ? whole.replace(String.valueOf(sign), "") + fraction : "";
      }
    }
    return whole + fraction;
  }
}
