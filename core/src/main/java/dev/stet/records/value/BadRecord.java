package dev.stet.records.value;

/** One record cannot be loaded. Whoever catches this knows its file and line. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_QUOTE = 80;

  public BadRecord(String message) {
    super(message, null, false, false);
  }

  /** A complaint that starts with the value. */
  public static BadRecord of(Object value, String complaint) {
    String text = value.toString();
    String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return new BadRecord("\"" + shown + "\" " + complaint);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  public BadRecord inColumn(String name) {
    return new BadRecord("column " + name + ": " + reason());
  }
}
