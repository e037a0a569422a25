package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.job.Check;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A digest, the stamp that went with it, and how far that stamp may stand in for another read.
 *
 * @param readAt when the read began, in milliseconds
 * @param mtimeSettled whether any later write must change the mtime
 * @param statSettled whether any later write must change the mtime or the ctime
 * @param digest covers the members that are {@link Input.Member#inDigest in the digest}
 * @param parts every member of the input. It may be empty where the digest says all, as for one
 *     file without a run bit.
 */
public record Reading(
    Digest digest,
    Stamp stamp,
    long readAt,
    boolean mtimeSettled,
    boolean statSettled,
    List<Part> parts) {
  /**
   * One member of an input, as it was read.
   *
   * @param name empty for the input's own file if the digest covers only that file. A renamed file
   *     then has the same content.
   * @param member for a member of a group, its own reading without parts, by which it need not be
   *     read again
   */
  public record Part(String name, Kind kind, Digest digest, @Nullable Reading member) {
    public Part(String name, Kind kind, Digest digest) {
      this(name, kind, digest, null);
    }

    /**
     * Compares as {@code equals} does, whose generated code takes a new JVM milliseconds to link.
     */
    boolean sameAs(Part other) {
      return name.equals(other.name) && kind == other.kind && digest.equals(other.digest);
    }

    /** Stored by ordinal: add to the end only. */
    public enum Kind {
      FILE,
      EXECUTABLE,
      EMPTY_FOLDER,
      GROUP_MEMBER
    }
  }

  /** Gives the digest of one member, which has this path in the source. */
  @FunctionalInterface
  interface MemberReader {
    Digest digest(String path, Input.Member member) throws IOException;
  }

  /** FAT's two seconds, and a margin for the kernel's own coarse clock. */
  private static final long TICK_MILLIS = 2100;

  private static final Digest OF_EMPTY_FOLDER = new Digest(0, 0, 0, 0);

  /** Makes the reading of an input from the digests of its files. */
  static Reading read(Input input, long began, @Nullable Reading earlier, MemberReader reader)
      throws IOException {
    if (input.stamp().isOfOneFile()) {
      Digest digest = reader.digest(input.path(), input.allMembers().getFirst());
      List<Part> parts =
          input.stamp().hasRunBit()
              ? List.of(new Part("", Part.Kind.EXECUTABLE, digest))
              : List.of();
      return of(input, digest, parts, began, earlier);
    }
    List<Part> parts = new ArrayList<>();
    List<Fingerprinter.NamedDigest> set = new ArrayList<>();
    for (Input.Member member : input.members()) {
      Digest digest =
          member.kind() == Part.Kind.EMPTY_FOLDER
              ? OF_EMPTY_FOLDER
              : reader.digest(input.pathOf(member), member);
      parts.add(new Part(member.name(), member.kind(), digest));
      if (member.inDigest()) {
        set.add(new Fingerprinter.NamedDigest(Names.bytes(member.name()), digest));
      }
    }
    if (input.folder() || set.size() > 1) {
      return of(input, Fingerprinter.ofSet(set), parts, began, earlier);
    }
    Part own = parts.getFirst();
    parts.set(0, new Part("", own.kind(), own.digest()));
    return of(input, own.digest(), parts, began, earlier);
  }

  /**
   * A write within the same tick of the file system's clock as the one before leaves the stamp as
   * it was. So a stamp is trusted only after a read that began once its tick was over. On a local
   * disk the stamp's age tells. A server's clock may be off by any amount, so there only time that
   * has passed here since the stamp was first seen counts.
   */
  public static Reading of(
      Input input, Digest digest, List<Part> parts, long readAt, @Nullable Reading earlier) {
    Stamp stamp = input.stamp();
    if (input.isListed()) {
      return new Reading(digest, stamp, readAt, true, true, parts);
    }
    long mtimeSince = input.seenAt();
    long statSince = input.seenAt();
    if (input.local()) {
      mtimeSince = Math.min(mtimeSince, TimeUnit.NANOSECONDS.toMillis(stamp.mtime()));
      statSince =
          Math.min(
              statSince, TimeUnit.NANOSECONDS.toMillis(Math.max(stamp.mtime(), stamp.ctime())));
    }
    long over = readAt - TICK_MILLIS;
    boolean mtimeSettled = mtimeSince <= over;
    boolean statSettled = statSince <= over;
    if (earlier != null) {
      mtimeSettled |=
          earlier.stamp.sameMtime(stamp) && (earlier.mtimeSettled || earlier.readAt <= over);
      statSettled |=
          earlier.stamp.sameStat(stamp) && (earlier.statSettled || earlier.readAt <= over);
    }
    return new Reading(digest, stamp, readAt, mtimeSettled, statSettled, parts);
  }

  /** Whether both readings found the same bytes, members and run bits. */
  public boolean sameContent(Reading other) {
    return digest.equals(other.digest)
        && (sameParts(parts, other.parts) || (digestSaysAll() && other.digestSaysAll()));
  }

  /**
   * Names the members that changed, came or went since a recorded reading.
   *
   * @param input the input that this reading was taken of
   * @return null if nothing changed, and empty text if the input is one file whose bytes changed
   */
  public @Nullable String changeSince(Reading recorded, Input input) {
    return sameContent(recorded) ? null : new MemberChanges(recorded, this, input).describe();
  }

  /**
   * Whether, under this policy, an input with this stamp need not be read. The stamp covers every
   * member and run bit, so no policy misses a change to those.
   */
  public boolean vouchesFor(Stamp now, Check check) {
    return switch (check) {
      case HASH -> false;
      case STAT -> statSettled && stamp.sameStat(now);
      case MTIME -> mtimeSettled && stamp.sameMtime(now);
    };
  }

  /** Whether the audit's period has passed without a read. A period of 0 never does. */
  public boolean isOverdue(long now, long auditMillis) {
    return isOverdue(readAt, now, auditMillis);
  }

  public static boolean isOverdue(long readAt, long now, long auditMillis) {
    return auditMillis > 0 && Math.abs(now - readAt) >= auditMillis;
  }

  /**
   * Whether a write during a command could well have left the stamp as it was. A fine clock leaves
   * only milliseconds for that, and the next run reads an unsettled file in any case.
   */
  public boolean mayHideWrite() {
    return !statSettled && stamp.ctime() % TimeUnit.MILLISECONDS.toNanos(10) == 0;
  }

  /** Returns this reading with a stamp that is not trusted, so that the next run reads again. */
  public Reading distrusted() {
    List<Part> distrusted =
        groupMembers().isEmpty()
            ? parts
            : groupMembers().stream()
                .map(
                    part ->
                        new Part(
                            part.name,
                            part.kind,
                            part.digest,
                            requireNonNull(part.member).distrusted()))
                .toList();
    return new Reading(digest, stamp, readAt, false, false, distrusted);
  }

  /** The members of a group, in path order. It is empty for any other input. */
  public List<Part> groupMembers() {
    return parts.isEmpty() || parts.getFirst().kind != Part.Kind.GROUP_MEMBER ? List.of() : parts;
  }

  /** A digest that covers run bits and all sidecars too. */
  public Digest whole() {
    return digestSaysAll()
        ? digest
        : Ids.digestOf(
            parts.stream().map(part -> part.name + "\0" + part.kind + part.digest.hex()).toList());
  }

  /** This reading as a member of a group. */
  Part asMember(String path) {
    Digest whole = whole();
    return new Part(
        path,
        Part.Kind.GROUP_MEMBER,
        whole,
        new Reading(whole, stamp, readAt, mtimeSettled, statSettled, List.of()));
  }

  private boolean digestSaysAll() {
    if (parts.isEmpty()) {
      return true;
    }
    List<Fingerprinter.NamedDigest> files = new ArrayList<>();
    for (Part part : parts) {
      if (part.kind != Part.Kind.FILE) {
        return false;
      }
      files.add(new Fingerprinter.NamedDigest(Names.bytes(part.name), part.digest));
    }
    return Fingerprinter.ofSet(files).equals(digest);
  }

  private static boolean sameParts(List<Part> some, List<Part> others) {
    if (some.size() != others.size()) {
      return false;
    }
    for (int i = 0; i < some.size(); i++) {
      if (!some.get(i).sameAs(others.get(i))) {
        return false;
      }
    }
    return true;
  }
}
