package dev.stet.manifest;

import dev.stet.dependency.Dependencies;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.recipe.Recipe;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;

/**
 * Decodes what only earlier releases wrote: format 1, from stet 0.1.0, and the recipes of 0.2.0.
 * This class is frozen: what it takes the bytes to mean must never change, and so it shares no
 * constant with the current format. The package {@code upgrade} adds what those releases did not
 * record.
 *
 * <pre>
 * snapshot  header block... summary pointer
 * block     a frame of LZ4: entries, in the order of UTF-16
 * summary   a frame: the digest's name, count, bytes, the job record, recipes
 * pointer   a frame: the summary's position
 * </pre>
 */
public final class OldRecords {
  static final int FORMAT_1 = 1;

  /**
   * The parts of a reading from 0.1.0, which listed none. Any code but the upgrade takes them for
   * no parts, which errs towards redoing the item.
   */
  public static final List<Reading.Part> UNKNOWN_PARTS = new UnknownParts();

  private static final int ENTRY = 1;
  private static final int REMOVAL = 2;
  private static final int RECIPE = 3;
  private static final int JOB = 4;

  private static final int STATUS_MASK = 3;
  private static final int HAS_MADE = 1 << 3;
  private static final int HAS_FAILURES = 1 << 4;
  private static final int FORCED = 1 << 5;
  private static final List<Entry.Status> STATUSES =
      List.of(
          Entry.Status.WAITING, Entry.Status.DONE, Entry.Status.UNFINISHED, Entry.Status.DAMAGED);

  private static final int MTIME_SETTLED = 1;
  private static final int STAT_SETTLED = 2;
  private static final int OUTPUT_IS_PATH = 4;

  private OldRecords() {}

  /** Whether a reading is from 0.1.0, and has yet to be converted. */
  public static boolean lacksParts(Reading reading) {
    return reading.parts() instanceof UnknownParts;
  }

  /** Loads the entries of a snapshot in format 1, and the rest of its summary. */
  static void load(Entries entries, Unpacker summary, Changes into) throws IOException {
    into.markOutdated();
    into.setJob(job(summary));
    while (summary.hasMore()) {
      into.add(recipe(summary));
    }
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      into.put(entry);
    }
  }

  static List<Entry> decodeBlock(byte[] frame) {
    List<Entry> entries = new ArrayList<>();
    for (Unpacker block = new Unpacker(Lz4.decompress(frame)); block.hasMore(); ) {
      entries.add(entry(block));
    }
    return entries;
  }

  /** Applies one frame of a journal in format 1, and returns how many records it held. */
  static int replay(Path file, byte[] frame, Changes into) {
    int records = 0;
    for (Unpacker from = new Unpacker(frame); from.hasMore(); records++) {
      switch (from.smallCount()) {
        case ENTRY -> into.put(entry(from));
        case REMOVAL -> into.remove(from.text());
        case RECIPE -> into.add(recipe(from));
        case JOB -> into.setJob(job(from));
        default -> throw StateErrors.damaged(file, "it holds an unknown record");
      }
    }
    return records;
  }

  /**
   * Reads a recipe of 0.2.0. That release kept the parts that 0.1.0 did not count in a second map,
   * and its entries refer to a second id, which covers both maps.
   */
  static void addSplitRecipe(Unpacker from, Changes into) {
    into.markOutdated();
    from.skip(Long.BYTES);
    long id = from.word();
    SortedMap<String, String> parts = from.texts();
    parts.putAll(from.texts());
    // The first is no part of a recipe now, and the second is the default.
    parts.remove("trace");
    parts.remove("strict", "true");
    into.add(new Recipe(id, parts).concealed());
  }

  private static Entry entry(Unpacker from) {
    String path = from.text();
    int flags = from.smallCount();
    long accepted = from.count();
    Entry.Made made = (flags & HAS_MADE) == 0 ? null : made(from, path);
    List<Output> outputs = new ArrayList<>();
    for (int left = from.smallCount(); left > 0; left--) {
      String stored = from.text();
      String name = stored.isEmpty() && made != null ? made.output() : stored;
      outputs.add(new Output(name, from.count(), from.word(), from.digest()));
    }
    Entry.Failures failures =
        (flags & HAS_FAILURES) == 0
            ? null
            : new Entry.Failures(from.word(), from.smallCount(), from.text(), null);
    Entry.Status status = STATUSES.get(flags & STATUS_MASK);
    return new Entry(
        path, status, made, List.copyOf(outputs), (flags & FORCED) != 0, accepted, failures);
  }

  private static Entry.Made made(Unpacker from, String path) {
    int flags = from.smallCount();
    long recipe = from.word();
    Digest digest = from.digest();
    Stamp stamp = new Stamp(from.count(), from.word(), from.word(), from.count(), from.count());
    boolean mtimeSettled = (flags & MTIME_SETTLED) != 0;
    boolean statSettled = (flags & STAT_SETTLED) != 0;
    Reading reading =
        new Reading(digest, stamp, from.word(), mtimeSettled, statSettled, UNKNOWN_PARTS);
    String output = (flags & OUTPUT_IS_PATH) != 0 ? path : from.text();
    long at = from.word();
    long millis = from.count();
    // Only an adopted item was recorded without a duration.
    Result result = millis == 0 ? Result.ADOPTED : Result.PROCESSED;
    return new Entry.Made(
        recipe, reading, output, at, millis, Usage.NONE, from.text(), result, Dependencies.NONE);
  }

  private static Recipe recipe(Unpacker from) {
    return new Recipe(from.word(), from.texts()).concealed();
  }

  private static JobRecord job(Unpacker from) {
    Set<String> mounts = new HashSet<>();
    for (int left = from.smallCount(); left > 0; left--) {
      mounts.add(from.text());
    }
    return new JobRecord(mounts, from.word(), 0, from.word(), null, List.of(), false);
  }

  private static final class UnknownParts extends AbstractList<Reading.Part> {
    @Override
    public Reading.Part get(int index) {
      throw new IndexOutOfBoundsException(index);
    }

    @Override
    public int size() {
      return 0;
    }
  }
}
