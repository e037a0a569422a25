package dev.stet.records.value;

/** One record cannot be loaded. Whoever catches this knows its file and line. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MAX_QUOTED = 80;

  private final boolean spoilsFile;

  public BadRecord(String message) {
    this(message, false);
  }

  private BadRecord(String message, boolean spoilsFile) {
    super(message, null, false, false);
    this.spoilsFile = spoilsFile;
  }

  /** Makes an error whose message starts with the value. */
  public static BadRecord of(Object value, String problem) {
    String text = value.toString();
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return new BadRecord("\"" + shown + "\" " + problem);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  public BadRecord inColumn(String name) {
    return new BadRecord("column " + name + ": " + reason(), spoilsFile);
  }

  /** As {@link #of}, for a value that may be the source's word for no value. */
  static BadRecord unreadable(Object value, String problem) {
    return of(value, problem + ". If it means no value, list it under the key null");
  }

  /**
   * The way on for a job that fails on bad records, as a sentence to add. It is empty if there is
   * none.
   */
  public String adviceToReject() {
    return spoilsFile ? "" : ". To set such records aside, use on-error = \"reject\"";
  }

  public BadRecord spoilingFile() {
    return new BadRecord(reason(), true);
  }

  /** Whether rejecting the record is no way on, as when it puts earlier records in doubt. */
  public boolean spoilsFile() {
    return spoilsFile;
  }
}
