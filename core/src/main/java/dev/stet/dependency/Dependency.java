package dev.stet.dependency;

import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.store.Reading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One fact that a result rests on. Two are equal if they state the same fact.
 *
 * @param name a path as {@link DependencyPaths} names it, or a program's name
 * @param value a digest of the content, the texts or the link's target; else {@link #NO_VALUE}. A
 *     file without a reading has its size and mtime here.
 * @param reading for a file that was read, the stamp that may stand in for another read
 * @param texts what the value is a digest of, for a fact about a list. The manifest stores each
 *     list once, as a {@link DependencySet}, so a recorded fact has null here.
 */
public record Dependency(
    String name,
    Kind kind,
    Role role,
    Digest value,
    @Nullable Reading reading,
    @Nullable List<String> texts) {
  public static final Digest NO_VALUE = new Digest(0, 0, 0, 0);

  /**
   * Marks a result that no cache can stand in for, since its command made or changed a file
   * elsewhere.
   */
  static final Dependency LEFT_A_FILE = of(".", Kind.WRITTEN, Role.PROJECT);

  /** Stored by ordinal: add to the end only. */
  public enum Kind {
    FILE,
    EXECUTABLE,
    ABSENT,
    FOLDER,
    LINK,
    /** The names in a folder. */
    NAMES,
    SIDECARS,
    /** The command writes this file, so it is no dependency. */
    WRITTEN,
    /** The names in a folder where many come and go for other reasons, so a change is in doubt. */
    BUSY_NAMES,
    /** As {@link #BUSY_NAMES}, without the step's inputs. */
    OTHER_NAMES,
    /** The variables that count and are set. */
    VARIABLES,
    /** Which file PATH gives for a program's name. */
    PROGRAM,
    /** Where a folder is, since an output holds its path. */
    PLACE,
    /** One text of a stored list. */
    TEXT
  }

  /** What a change means. */
  public enum Role {
    /** Any change is certain. */
    PROJECT,
    /** It belongs to the operating system, so a change is in doubt. */
    SYSTEM,
    /**
     * As {@link #PROJECT}, except that the file may go, as one that the command itself made may.
     */
    OPTIONAL,
    /** The command only stamped it, with all else in a busy folder, so a change is in doubt. */
    SCANNED
  }

  static Dependency of(String name, Kind kind, Role role) {
    return new Dependency(name, kind, role, NO_VALUE, null, null);
  }

  /** The question of what lies at a path, for {@link DependencyFiles} to answer. */
  static Dependency at(String name, Role role) {
    return of(name, Kind.ABSENT, role);
  }

  Dependency with(Kind otherKind, Digest otherValue) {
    return new Dependency(name, otherKind, role, otherValue, null, null);
  }

  Dependency with(List<String> list) {
    return new Dependency(name, kind, role, Ids.digestOf(list), null, list);
  }

  /** The same fact, for a path that is known by another name or has another role. */
  Dependency as(String otherName, Role otherRole) {
    return name.equals(otherName) && role == otherRole
        ? this
        : new Dependency(otherName, kind, otherRole, value, reading, texts);
  }

  public boolean isFile() {
    return kind == Kind.FILE || kind == Kind.EXECUTABLE;
  }

  /** Whether it is a file whose content the command may have used. */
  public boolean isContent() {
    return isFile() && role != Role.SCANNED;
  }

  public boolean isSystem() {
    return role == Role.SYSTEM;
  }

  /** Whether its texts are stored. */
  public boolean isList() {
    return isListing() || kind == Kind.VARIABLES;
  }

  boolean isListing() {
    return kind == Kind.NAMES || kind == Kind.BUSY_NAMES || kind == Kind.OTHER_NAMES;
  }

  /** Whether the fact is about what lies at the path. */
  boolean isState() {
    return isFile() || kind == Kind.ABSENT || kind == Kind.FOLDER;
  }

  boolean isAboutPath() {
    return kind != Kind.VARIABLES && kind != Kind.PROGRAM && kind != Kind.PLACE;
  }

  /** The question that this fact answers. Facts with one key exclude each other. */
  String key() {
    return isState() ? name : name + '\0' + kind.name();
  }

  /**
   * Whether both give the same answer. A file that is known only by its stamp is compared by that.
   */
  boolean agreesWith(Dependency other) {
    return kind == other.kind
        && (value.equals(other.value)
            || (reading == null
                && other.reading != null
                && value.equals(valueOf(other.reading.stamp())))
            || (reading != null
                && other.reading == null
                && other.value.equals(valueOf(reading.stamp()))));
  }

  /** Whether nothing was written in between. A file that is the same again may have differed. */
  boolean isSameVersion(Dependency other) {
    return agreesWith(other)
        && (reading == null
            || other.reading == null
            || reading.stamp().sameMtime(other.reading.stamp()));
  }

  static Digest valueOf(Stamp stamp) {
    return new Digest(stamp.size(), stamp.mtime(), 0, 0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Dependency that
        && kind == that.kind
        && role == that.role
        && name.equals(that.name)
        && value.equals(that.value);
  }

  @Override
  public int hashCode() {
    return name.hashCode() + value.hashCode();
  }
}
