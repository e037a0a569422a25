package dev.stet.records.value;

/** One record cannot be loaded. Whoever catches this knows its file and line. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MAX_QUOTED = 80;

  /** What the user can do about it. */
  private enum WayOn {
    /** Mend the record, or leave it out. */
    LEAVE_OUT,
    /** Set the key that the message names. The record itself may well be good. */
    DECLARE,
    /** Mend the file, since other records are in doubt too. */
    MEND_FILE
  }

  private final WayOn wayOn;

  public BadRecord(String message) {
    this(message, WayOn.LEAVE_OUT);
  }

  private BadRecord(String message, WayOn wayOn) {
    super(message, null, false, false);
    this.wayOn = wayOn;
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
    return new BadRecord("column " + name + ": " + reason(), wayOn);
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
    return mayBeLeftOut() ? ". To set such records aside, use on-error = \"reject\"" : "";
  }

  public BadRecord spoilingFile() {
    return new BadRecord(reason(), WayOn.MEND_FILE);
  }

  /** Marks an error whose message names the key that lets the record load. */
  public BadRecord needingKey() {
    return new BadRecord(reason(), WayOn.DECLARE);
  }

  /** Whether it is good advice to load the rest without this record. */
  public boolean mayBeLeftOut() {
    return wayOn == WayOn.LEAVE_OUT;
  }

  /** Whether rejecting the record is no way on, as when it puts earlier records in doubt. */
  public boolean spoilsFile() {
    return wayOn == WayOn.MEND_FILE;
  }
}
