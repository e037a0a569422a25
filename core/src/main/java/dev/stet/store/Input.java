package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.store.Reading.Part.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An input as it was last seen. {@link InputAssembler} decides which files belong to it. */
public sealed interface Input extends Found {
  /** What made an input's stamp. That decides how soon the stamp can be trusted. */
  enum Origin {
    /** This machine's clock. */
    LOCAL_DISK,
    /** A server's clock, which may be off by any amount. */
    SHARE,
    /** A {@link Listing}, whose stamps change with every change of content. */
    LISTING
  }

  /**
   * One file without companions.
   *
   * @param listed its row, if it comes from a {@link Listing}
   */
  record SingleFile(
      String path,
      String variant,
      Stamp stamp,
      long seenAt,
      Origin origin,
      @Nullable ListedFile listed)
      implements Input {
    @Override
    public List<Member> allMembers() {
      Kind kind = stamp.hasRunBit() ? Kind.EXECUTABLE : Kind.FILE;
      return List.of(new Member(Names.name(path), stamp.withRunBit(false), kind, true, listed));
    }

    @Override
    public @Nullable String problem() {
      return Formats.problemOfInput(path, List.of());
    }

    @Override
    public Input with(String otherVariant, long otherSeenAt) {
      return new SingleFile(path, otherVariant, stamp, otherSeenAt, origin, listed);
    }
  }

  /**
   * A file and its companions, such as a shapefile.
   *
   * @param members the file itself comes first. All are named from the folder that holds it.
   */
  record FileWithCompanions(
      String path, String variant, Stamp stamp, long seenAt, Origin origin, List<Member> members)
      implements Input {
    @Override
    public boolean isEmpty() {
      return members.getFirst().stamp().size() == 0;
    }

    @Override
    public @Nullable String problem() {
      return Formats.problemOfInput(path, members);
    }

    @Override
    public Input with(String otherVariant, long otherSeenAt) {
      return new FileWithCompanions(path, otherVariant, stamp, otherSeenAt, origin, members);
    }
  }

  /**
   * A folder that is one input.
   *
   * @param members its files and empty folders, and then its companions, all named from the folder
   */
  record WholeFolder(
      String path, String variant, Stamp stamp, long seenAt, Origin origin, List<Member> members)
      implements Input {
    @Override
    public Input with(String otherVariant, long otherSeenAt) {
      return new WholeFolder(path, otherVariant, stamp, otherSeenAt, origin, members);
    }
  }

  /**
   * The inputs that one command takes together.
   *
   * @param group those inputs, in path order
   */
  record Group(
      String path,
      String variant,
      Stamp stamp,
      long seenAt,
      Origin origin,
      List<Input> group,
      @Nullable String problem)
      implements Input {
    @Override
    public Input with(String otherVariant, long otherSeenAt) {
      return new Group(path, otherVariant, stamp, otherSeenAt, origin, group, problem);
    }
  }

  /**
   * A row of a sheet, or the one item of a job that has no input.
   *
   * @param modified the mtime of the sheet. It is no part of the stamp, since any row changes it.
   */
  record Row(String path, String variant, Stamp stamp, long modified) implements Input {
    @Override
    public long seenAt() {
      return 0;
    }

    @Override
    public Origin origin() {
      return Origin.LISTING;
    }

    @Override
    public Input with(String otherVariant, long otherSeenAt) {
      return new Row(path, otherVariant, stamp, modified);
    }
  }

  /** A selected path that could not be stamped, such as a link to nothing. */
  record Broken(String path, String variant, String problem) implements Input {
    @Override
    public Stamp stamp() {
      return Stamp.NONE;
    }

    @Override
    public long seenAt() {
      return 0;
    }

    @Override
    public Origin origin() {
      return Origin.SHARE;
    }

    @Override
    public Input with(String otherVariant, long otherSeenAt) {
      return new Broken(path, otherVariant, problem);
    }
  }

  /**
   * One file or empty folder of an input.
   *
   * @param inDigest whether the input's digest and size cover it. What they cover never changes,
   *     because recorded digests must stay valid.
   */
  record Member(
      String name, Stamp stamp, Kind kind, boolean inDigest, @Nullable ListedFile listed) {
    public Member(String name, Stamp stamp) {
      this(name, stamp, Kind.FILE, true, null);
    }

    static Member listed(String name, ListedFile file) {
      boolean isFile = !file.isEmptyFolder();
      return new Member(name, file.stamp(), isFile ? Kind.FILE : Kind.EMPTY_FOLDER, isFile, file);
    }

    static Member file(String name, Stat stat) {
      Kind kind = stat.isExecutable() ? Kind.EXECUTABLE : Kind.FILE;
      return new Member(name, stat.stamp(), kind, true, null);
    }

    static Member emptyFolder(String name, Stat stat) {
      return new Member(name, stat.stamp(), Kind.EMPTY_FOLDER, false, null);
    }

    Member outsideDigest() {
      return new Member(name, stamp, kind, false, listed);
    }
  }

  /** A file in a folder. {@code local} says whether this machine's clock made the stamp. */
  static SingleFile file(String path, Stamp stamp, long seenAt, boolean local) {
    return new SingleFile(path, "", stamp, seenAt, local ? Origin.LOCAL_DISK : Origin.SHARE, null);
  }

  /** A file in a listing. Its stamp is exact, so the time at which it was seen does not matter. */
  static SingleFile listedFile(ListedFile file) {
    return new SingleFile(file.name(), "", file.stamp(), 0, Origin.LISTING, file);
  }

  static Input fileWithCompanions(String path, List<Member> members, long seenAt, Origin origin) {
    return new FileWithCompanions(path, "", combine(members), seenAt, origin, members);
  }

  static Input wholeFolder(String path, List<Member> members, long seenAt, Origin origin) {
    return new WholeFolder(path, "", combine(members), seenAt, origin, members);
  }

  static Input broken(String path, String problem) {
    return new Broken(path, "", problem);
  }

  /** The stamp changes with that of any member, and when one comes, goes or is renamed. */
  static Input group(String key, List<Input> members) {
    long size = 0;
    long mtime = Long.MIN_VALUE;
    long ctime = Long.MIN_VALUE;
    long identities = 0;
    long shapes = 1;
    long seenAt = 0;
    Origin origin = members.getFirst().origin();
    String problem = null;
    for (Input member : members) {
      Stamp stamp = member.stamp();
      long name = mix(0, member.path());
      size += stamp.size();
      mtime = Math.max(mtime, stamp.mtime());
      ctime = Math.max(ctime, stamp.ctime());
      identities += mix(mix(name, stamp.ctime()), stamp.inode());
      shapes += mix(mix(mix(name, stamp.size()), stamp.mtime()), stamp.members());
      seenAt = Math.max(seenAt, member.seenAt());
      if (member.origin() != origin) {
        origin = Origin.SHARE;
      }
      if (problem == null && member.problem() != null) {
        problem = "its member " + member.path() + ": " + member.problem();
      }
    }
    Stamp stamp = new Stamp(size, mtime, ctime, identities, shapes);
    return new Group(
        ItemKey.path(key), ItemKey.variant(key), stamp, seenAt, origin, members, problem);
  }

  String path();

  /** What follows the path in the {@link ItemKey}. */
  String variant();

  Stamp stamp();

  /** A time, in milliseconds, by which the input had this stamp. */
  long seenAt();

  Origin origin();

  /** When the input was last written, in nanoseconds. */
  default long modified() {
    return isGroup()
        ? group().stream().mapToLong(Input::modified).max().orElseThrow()
        : stamp().mtime();
  }

  /** The same input under another variant, or as seen at another time. */
  Input with(String otherVariant, long otherSeenAt);

  @Override
  default String key() {
    return path().concat(variant());
  }

  /** The same input from a {@link Listing}, with each of its files exchanged. */
  default Input withListed(UnaryOperator<ListedFile> exchange) {
    if (this instanceof Broken || this instanceof Row) {
      return this;
    }
    if (isGroup()) {
      return group(key(), group().stream().map(member -> member.withListed(exchange)).toList());
    }
    List<Member> members = new ArrayList<>();
    for (Member member : allMembers()) {
      Member other = Member.listed(member.name(), exchange.apply(requireNonNull(member.listed())));
      members.add(member.inDigest() ? other : other.outsideDigest());
    }
    Input exchanged =
        this instanceof SingleFile
            ? listedFile(requireNonNull(members.getFirst().listed()))
            : folder()
                ? wholeFolder(path(), members, seenAt(), origin())
                : fileWithCompanions(path(), members, seenAt(), origin());
    return exchanged.as(variant());
  }

  default Input as(String otherVariant) {
    return with(otherVariant, seenAt());
  }

  /** Why the input cannot be processed, if that shows without reading it. */
  default @Nullable String problem() {
    return null;
  }

  /** The members of a whole folder, or of a file with companions. Other inputs have none. */
  default List<Member> members() {
    return List.of();
  }

  /** The members, where a single file is its own only member. */
  default List<Member> allMembers() {
    return members();
  }

  /** The path of a member in the source. It may hold ".." for a companion. */
  default String pathOf(Member member) {
    return Names.join(folder() ? path() : Names.folder(path()), member.name());
  }

  /** The inputs that make up a group. Other inputs have none. */
  default List<Input> group() {
    return List.of();
  }

  /** The inputs of a group, or else this one alone. */
  default List<Input> inputs() {
    return isGroup() ? group() : List.of(this);
  }

  default boolean isGroup() {
    return this instanceof Group;
  }

  default boolean folder() {
    return this instanceof WholeFolder;
  }

  /** How many inputs this stands for. */
  default int count() {
    return Math.max(1, group().size());
  }

  default boolean isEmpty() {
    return stamp().size() == 0;
  }

  default boolean local() {
    return origin() == Origin.LOCAL_DISK;
  }

  default boolean isListed() {
    return origin() == Origin.LISTING;
  }

  /**
   * Makes one stamp that changes with the stamp or run bit of any member, and when a member comes,
   * goes or is renamed. It is stored, so the way in which it is made never changes.
   */
  @SuppressWarnings("EnumOrdinal") // The order of the kinds is stored, so it never changes.
  static Stamp combine(List<Member> members) {
    long size = 0;
    long mtime = Long.MIN_VALUE;
    long ctime = Long.MIN_VALUE;
    long identities = 0;
    long shapes = 1;
    for (Member member : members) {
      long name = mix((long) member.kind().ordinal() << Character.SIZE, member.name());
      // The times of an empty folder change whenever a temporary file comes and goes.
      if (member.kind() == Kind.EMPTY_FOLDER) {
        shapes += name;
        continue;
      }
      Stamp stamp = member.stamp();
      size += member.inDigest() ? stamp.size() : 0;
      mtime = Math.max(mtime, stamp.mtime());
      ctime = Math.max(ctime, stamp.ctime());
      identities += mix(mix(name, stamp.ctime()), stamp.inode());
      shapes += mix(mix(name, stamp.size()), stamp.mtime());
    }
    return mtime == Long.MIN_VALUE
        ? new Stamp(0, 0, 0, 0, shapes)
        : new Stamp(size, mtime, ctime, identities, shapes);
  }

  /** Mixes a text into a number of a stamp. Stamps are stored, so this never changes. */
  static long mix(long state, String text) {
    long mixed = state;
    for (int i = 0; i < text.length(); i++) {
      mixed = mix(mixed, text.charAt(i));
    }
    return mixed;
  }

  private static long mix(long state, long value) {
    long mixed = (state ^ value) * 0x9E3779B97F4A7C15L + 1;
    mixed = (mixed ^ mixed >>> 32) * 0xBF58476D1CE4E5B9L;
    return mixed ^ mixed >>> 29;
  }
}
