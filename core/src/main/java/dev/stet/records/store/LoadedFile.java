package dev.stet.records.store;

import dev.stet.records.read.ResumePoint;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A file as it was when it was last loaded.
 *
 * @param id the number of its first load
 * @param loads its parts, in the order of the file
 * @param provisionalEnd the offset after its last record if that was loaded without a newline, or 0
 * @param waiting why its last line is not loaded yet, or empty
 * @param notes what its columns have shown of how they are written, an object's tag, and perhaps
 *     {@link #GROWN}
 */
public record LoadedFile(
    long id,
    String path,
    State state,
    String digest,
    long length,
    ResumePoint resume,
    List<Load> loads,
    long provisionalEnd,
    String waiting,
    Set<String> notes) {
  /** The note of a file that has been appended to. */
  public static final String GROWN = "GROWN";

  /** An export has one of these notes, unless an earlier release loaded it. */
  public static final String ENDS_WHOLE = "ENDS_WHOLE";

  public static final String ENDS_IN_MID_LINE = "ENDS_IN_MID_LINE";

  private static final String TAG = "TAG ";

  /** What has become of the file. */
  public enum State {
    PRESENT,
    REMOVED,
    OVERWRITTEN
  }

  /** The part of a file that one run loaded. Its number orders it among all loads of the job. */
  public record Load(long number, long offset) {
    static Load parse(String stored) {
      String[] parts = stored.split("@", 2);
      return new Load(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
    }

    String stored() {
      return number + "@" + offset;
    }
  }

  public LoadedFile at(String newPath, State newState) {
    return new LoadedFile(
        id, newPath, newState, digest, length, resume, loads, provisionalEnd, waiting, notes);
  }

  public boolean hasTag(String tag) {
    return notes.contains(TAG + tag);
  }

  /** The same with an object's tag. A local file has an empty one, which is not noted. */
  public LoadedFile withTag(String tag) {
    if (tag.isEmpty()) {
      return this;
    }
    Set<String> noted = new HashSet<>(notes);
    noted.removeIf(note -> note.startsWith(TAG));
    noted.add(TAG + tag);
    return new LoadedFile(
        id, path, state, digest, length, resume, loads, provisionalEnd, waiting, noted);
  }

  /**
   * Whether an export ends without a line end. Without a note, a part that was left unread tells.
   */
  public boolean endsInMidLine() {
    return notes.contains(ENDS_IN_MID_LINE)
        || (!notes.contains(ENDS_WHOLE) && resume.offset() < length);
  }

  public boolean isPresent() {
    return state == State.PRESENT;
  }

  public boolean hasProvisionalRow() {
    return provisionalEnd > 0;
  }
}
