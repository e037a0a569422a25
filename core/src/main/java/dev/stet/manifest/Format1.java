package dev.stet.manifest;

import dev.stet.dependency.Dependencies;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.recipe.Recipe;
import dev.stet.report.Result;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the snapshot and the journal of stet 0.1.0. This class is frozen: what it takes the bytes
 * to mean must never change, and so it shares no constant with the current format.
 *
 * <pre>
 * snapshot  header block... summary pointer
 * block     a frame of LZ4: entries, in the order of UTF-16
 * summary   a frame: the digest's name, count, bytes, the job record, recipes
 * pointer   a frame: the summary's position
 * </pre>
 */
final class Format1 extends Snapshot {
  static final int VERSION = 1;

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

  /** The position of each block by its first path, in the file's own order of paths. */
  private final NavigableMap<String, Long> byFirstPath = new TreeMap<>();

  /** The position of each block by the least of its paths, in the byte order of paths. */
  private final NavigableMap<String, Long> byLeastPath = new TreeMap<>(Names.PATH_ORDER);

  Format1(FramedFile file, Changes into) throws IOException {
    super(file);
    into.setJob(job(summary));
    while (summary.hasMore()) {
      into.add(recipe(summary));
    }
    for (long position = FramedFile.HEADER; position < summaryAt; ) {
      byte[] frame = frame(position);
      List<String> paths = decode(frame).stream().map(Entry::key).toList();
      if (!paths.isEmpty()) {
        byFirstPath.put(paths.getFirst(), position);
        byLeastPath.put(paths.stream().min(Names.PATH_ORDER).orElseThrow(), position);
      }
      position += FramedFile.FRAMING + frame.length;
    }
  }

  /** Applies one frame of a journal, and returns how many records it held. */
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
   * Merges the blocks into byte order, and reads each only when its least path is next. The two
   * orders differ only in where the names with one prefix go next, so few blocks overlap at any
   * path, and memory does not grow with the number of entries.
   */
  @Override
  Entries entries() {
    NavigableMap<String, Long> unread = new TreeMap<>(byLeastPath);
    Deque<Entry> read = new ArrayDeque<>();
    return () -> {
      if (!unread.isEmpty()
          && (read.isEmpty()
              || Names.PATH_ORDER.compare(unread.firstKey(), read.element().key()) < 0)) {
        List<Entry> merged = new ArrayList<>(read);
        merged.addAll(decode(frame(unread.pollFirstEntry().getValue())));
        merged.sort(Comparator.comparing(Entry::key, Names.PATH_ORDER));
        read.clear();
        read.addAll(merged);
      }
      return read.poll();
    };
  }

  @Override
  Map.@Nullable Entry<String, Long> blockOf(String path) {
    return byFirstPath.floorEntry(path);
  }

  @Override
  Entry nextEntry(Unpacker block) {
    return entry(block);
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
    Reading reading = new Reading(digest, stamp, from.word(), mtimeSettled, statSettled, null);
    String output = (flags & OUTPUT_IS_PATH) != 0 ? path : from.text();
    long at = from.word();
    long millis = from.count();
    // Only an adopted item was recorded without a duration.
    Result result = millis == 0 ? Result.ADOPTED : Result.PROCESSED;
    return new Entry.Made(
        recipe, reading, output, at, millis, from.text(), result, Dependencies.NONE);
  }

  private static Recipe recipe(Unpacker from) {
    long id = from.word();
    SortedMap<String, String> parts = new TreeMap<>();
    for (int left = from.smallCount(); left > 0; left--) {
      parts.put(from.text(), from.text());
    }
    return new Recipe(id, id, parts, new TreeMap<>());
  }

  private static JobRecord job(Unpacker from) {
    Set<String> mounts = new HashSet<>();
    for (int left = from.smallCount(); left > 0; left--) {
      mounts.add(from.text());
    }
    return new JobRecord(mounts, from.word(), 0, from.word(), null, List.of());
  }
}
