package dev.stet.records.value;

/** A number that its source marks as one, as it was written. No format applies to it. */
public record Numeral(String text) {
  public boolean isLong() {
    return Numbers.isLong(text);
  }

  @Override
  public String toString() {
    return text;
  }
}
