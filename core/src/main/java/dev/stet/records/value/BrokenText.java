package dev.stet.records.value;

/** Text in a database whose bytes are not UTF-8. Decoding it would make different values equal. */
public record BrokenText(Binary bytes) {
  public BadRecord refusal() {
    return BadRecord.of(
        this, "is text that is not UTF-8. Correct it, or select it with hex() in a query");
  }

  @Override
  public String toString() {
    return "x'" + bytes + "'";
  }
}
