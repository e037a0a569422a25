package dev.stet.records.value;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the values of one column have shown of how it is written, where the job does not say. It
 * keeps a column from being read in one way in one row, and in another way in the next.
 */
public final class ColumnReading {
  private static final String NUMBER_ADVICE =
      "Give the column format = \"1,234.56\" or format = \"1.234,56\", or set locale";

  private static final String CURRENCY = "CURRENCY ";

  private enum Sign {
    DECIMAL_COMMA,
    /** A number such as 1.234 was taken for a fraction. */
    ASSUMED_FRACTION,
    DAY_FIRST,
    MONTH_FIRST
  }

  private final Set<String> notes;
  private final String column;
  private final boolean mixesCurrencies;
  private @Nullable String currency;
  private final Set<Sign> seen = EnumSet.noneOf(Sign.class);

  /** The notes belong to one file. They are stored, so that they still hold when it has grown. */
  public ColumnReading(Set<String> notes, String column, boolean mixesCurrencies) {
    this.mixesCurrencies = mixesCurrencies;
    this.notes = notes;
    this.column = column;
    for (Sign sign : Sign.values()) {
      if (!notes.isEmpty() && notes.contains(sign + " " + column)) {
        seen.add(sign);
      }
    }
  }

  /** The reading of a value that stands alone. */
  public static ColumnReading fresh() {
    return new ColumnReading(new HashSet<>(), "", false);
  }

  private void note(Sign sign) {
    if (seen.add(sign)) {
      notes.add(sign + " " + column);
    }
  }

  static BadRecord ambiguousNumber(String written, String why) {
    return BadRecord.of(written, "is ambiguous: " + why + ". " + NUMBER_ADVICE).needingKey();
  }

  void assumeFraction(String written) {
    if (seen.contains(Sign.DECIMAL_COMMA)) {
      throw ambiguousNumber(
          written, "the column has decimal commas, so the point may group thousands");
    }
    note(Sign.ASSUMED_FRACTION);
  }

  void decimalComma(String written) {
    if (seen.contains(Sign.ASSUMED_FRACTION)) {
      throw BadRecord.of(
              written,
              "shows that a point may group thousands here, so an earlier number such as 1.234 is ambiguous. "
                  + NUMBER_ADVICE)
          .spoilingFile();
    }
    note(Sign.DECIMAL_COMMA);
  }

  void order(String written, boolean dayFirst) {
    if (seen.contains(dayFirst ? Sign.MONTH_FIRST : Sign.DAY_FIRST)) {
      throw BadRecord.of(
          written,
          "has its %s first, and an earlier row its %s. Say which is right with the column's format, or with locale"
              .formatted(dayFirst ? "day" : "month", dayFirst ? "month" : "day"));
    }
    note(dayFirst ? Sign.DAY_FIRST : Sign.MONTH_FIRST);
  }

  /** Whether a note holds for the table's column, and so for other files too. */
  public static boolean holdsForTable(String note) {
    return note.startsWith(CURRENCY);
  }

  /** A number does not keep its currency, so a column may have only one. */
  void currency(String written, String sign) {
    if (mixesCurrencies || sign.equals(currency)) {
      return;
    }
    String start = CURRENCY + column + ": ";
    String known =
        notes.stream()
            .filter(note -> note.startsWith(start))
            .map(note -> note.substring(start.length()))
            .findFirst()
            .orElse(sign);
    if (!known.equals(sign)) {
      throw BadRecord.of(
              written,
              "is in %s, and an earlier amount in %s, which a number would not tell apart. Use type text. If another column has the currency, set %s"
                  .formatted(sign, known, Accepted.MIXED_CURRENCIES.setting()))
          .needingKey();
    }
    notes.add(start + sign);
    currency = sign;
  }
}
