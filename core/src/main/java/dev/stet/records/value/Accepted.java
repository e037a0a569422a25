package dev.stet.records.value;

import java.util.Locale;

/** What may lose or misplace a record, and so fails unless the key {@code accept} lists it. */
public enum Accepted {
  /** Some rows have empty cells beyond the header's, as a stray separator would leave them. */
  EXTRA_CELLS,
  /** A file replaces rows of one that is newer by its name or its mtime. */
  FILE_ORDER,
  /** A log was rotated or replaced before its end was loaded. */
  LOST_LOG_ENDS,
  /** The amounts of one column have different currencies, which a number does not keep. */
  MIXED_CURRENCIES,
  /** Records differ, but have one key and no cursor, so only the last is kept. */
  REPEATED_KEYS,
  /** A key such as 4.00638E+12 has lost its last digits in a spreadsheet. */
  SHORTENED_KEYS;

  public static Accepted named(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** The line of a job file that accepts it. */
  public String setting() {
    return "accept = [\"" + name().toLowerCase(Locale.ROOT).replace('_', '-') + "\"]";
  }
}
