package dev.stet.cache;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.stet.job.StetException;
import dev.stet.manifest.EarlierEntries;
import dev.stet.manifest.FramedFile;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.store.Output;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the last run that changed an output did, written before each batch of renames. Until a run
 * changes an output, its frames wait in memory and the log of the run before it stays.
 *
 * <pre>
 * log    header frame...    kind "stetundo"; the generation is the time at which the run began
 * frame  STEP out name entries file... mode...  |  OBSTACLE text  |  END step...  |  TAKEN_BACK
 * </pre>
 */
public final class UndoLog implements Closeable {
  static final String NAME = "last-run.log";
  private static final String EARLIER = "earlier-run.log";
  private static final String KIND = "stetundo";
  private static final int VERSION = 1;

  // The kinds of frames.
  private static final int STEP = 1;
  private static final int OBSTACLE = 2;
  private static final int END = 3;
  private static final int TAKEN_BACK = 4;

  /**
   * What became of one name in {@code out}.
   *
   * @param main the main output of the item that changed it
   * @param before null if nothing had the name
   * @param held the name in the cache of the earlier file's content; empty for a link or a folder
   * @param isAsRecorded whether the earlier file is known to have the digest in {@code before}
   * @param after what the run put there. It is empty if the run only removed the file.
   */
  public record FileChange(
      String name,
      String main,
      @Nullable CachedFile before,
      String held,
      boolean isAsRecorded,
      List<Output> after) {
    private void write(Packer to) {
      to.text(name).text(main).optional(before, file -> file.write(to));
      to.text(held).truth(isAsRecorded).list(after, to::output);
    }

    private static FileChange read(Unpacker from) {
      return new FileChange(
          from.text(),
          from.text(),
          from.truth() ? CachedFile.read(from) : null,
          from.text(),
          from.truth(),
          from.list(from::output));
    }

    FileChange followedBy(FileChange next) {
      List<Output> all = Stream.concat(after.stream(), next.after.stream()).toList();
      return new FileChange(name, main, before, held, isAsRecorded, all);
    }
  }

  /**
   * What the run did in one step.
   *
   * @param modes the folders of the earlier outputs and the files in them, for their modes
   */
  public record OfStep(
      String name,
      EarlierEntries entries,
      NavigableMap<String, FileChange> files,
      NavigableMap<String, CachedFile> modes) {
    OfStep(String name) {
      this(name, new EarlierEntries(), new TreeMap<>(), new TreeMap<>());
    }
  }

  /**
   * A whole log.
   *
   * @param steps by the names of their {@code out}
   * @param effects the steps that had any; null if the run did not get to its end
   * @param obstacle why the run cannot be taken back, or null
   */
  public record LoggedRun(
      Instant began,
      Map<String, OfStep> steps,
      @Nullable List<String> effects,
      @Nullable String obstacle,
      boolean isTakenBack) {}

  private final Path path;
  private final long began;
  private final List<byte[]> waiting = new ArrayList<>();
  private @Nullable FramedFile file;
  private long end = FramedFile.HEADER;
  private boolean isObstructed;

  UndoLog(Path folder, long began) {
    path = folder.resolve(NAME);
    this.began = began;
  }

  /** Returns null if there is no log that this version can read. */
  static @Nullable LoggedRun read(Path folder) throws IOException {
    try (FramedFile stored = open(folder)) {
      if (stored == null) {
        return null;
      }
      Map<String, OfStep> steps = new LinkedHashMap<>();
      List<String> effects = null;
      String obstacle = null;
      boolean isTakenBack = false;
      List<byte[]> frames = stored.framesFrom(FramedFile.HEADER).payloads();
      for (byte[] frame : frames) {
        Unpacker from = new Unpacker(frame);
        switch (from.smallCount()) {
          case STEP -> readStep(folder.resolve(NAME), from, steps);
          case OBSTACLE -> obstacle = from.text();
          case END -> effects = from.names();
          default -> isTakenBack = true;
        }
      }
      Instant time = Instant.ofEpochMilli(stored.generation());
      return frames.isEmpty() ? null : new LoggedRun(time, steps, effects, obstacle, isTakenBack);
    }
  }

  /** When the run of the log began, in milliseconds. Without a log, that is in the far future. */
  static long beganOf(Path folder) throws IOException {
    try (FramedFile stored = open(folder)) {
      return stored == null ? Long.MAX_VALUE : stored.generation();
    }
  }

  static void markTakenBack(Path folder, LoggedRun run) throws IOException {
    byte[] frame = new Packer().count(TAKEN_BACK).take();
    FramedFile.replace(
        folder.resolve(NAME),
        KIND,
        VERSION,
        run.began.toEpochMilli(),
        to -> to.writeFrame(FramedFile.HEADER, frame));
  }

  /** Adds what a step has noted, and empties that. */
  void add(String out, OfStep step) {
    Packer to = new Packer().count(STEP).text(out).text(step.name).bytes(step.entries.take());
    to.list(step.files.values(), change -> change.write(to));
    to.list(step.modes.values(), file -> file.write(to));
    step.files.clear();
    step.modes.clear();
    if (!isObstructed) {
      waiting.add(to.take());
    }
  }

  /** Notes why the run cannot be taken back. Nothing more needs to be known of it then. */
  void obstruct(String why) {
    if (!isObstructed) {
      isObstructed = true;
      waiting.clear();
      waiting.add(new Packer().count(OBSTACLE).text(why).take());
    }
  }

  void end(List<String> effects) {
    waiting.add(new Packer().count(END).names(effects).take());
  }

  /** Whether this run's log has taken the place of the one before. */
  boolean isOpen() {
    return file != null;
  }

  /** Writes the frames that wait. With {@code syncs} they also survive a loss of power. */
  void flush(boolean syncs) throws IOException {
    if (file == null) {
      if (Files.exists(path)) {
        Files.move(path, path.resolveSibling(EARLIER), ATOMIC_MOVE);
      } else {
        Files.deleteIfExists(path.resolveSibling(EARLIER));
      }
      FramedFile.replace(path, KIND, VERSION, began, this::writeWaiting);
      file = FramedFile.open(path, KIND, VERSION, true);
    } else if (!waiting.isEmpty()) {
      writeWaiting(file);
      if (syncs) {
        file.sync();
      }
    }
  }

  /**
   * Brings back the log of the run before, if none of the changes that this run set out on was
   * made.
   */
  void conclude(boolean changedAnything) throws IOException {
    Path earlier = path.resolveSibling(EARLIER);
    if (changedAnything) {
      Files.deleteIfExists(earlier);
    } else if (Files.exists(earlier)) {
      Files.move(earlier, path, ATOMIC_MOVE);
    } else {
      Files.deleteIfExists(path);
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  private void writeWaiting(FramedFile to) throws IOException {
    for (byte[] frame : waiting) {
      end = to.writeFrame(end, frame);
    }
    waiting.clear();
  }

  private static @Nullable FramedFile open(Path folder) throws IOException {
    try {
      return Files.exists(folder.resolve(NAME))
          ? FramedFile.open(folder.resolve(NAME), KIND, VERSION, false)
          : null;
    } catch (StetException _) {
      return null;
    }
  }

  private static void readStep(Path file, Unpacker from, Map<String, OfStep> steps) {
    String out = from.text();
    String name = from.text();
    OfStep step = steps.computeIfAbsent(out, _ -> new OfStep(name));
    step.entries.read(file, from.bytesOfText());
    for (FileChange change : from.list(() -> FileChange.read(from))) {
      step.files.merge(change.name, change, FileChange::followedBy);
    }
    for (CachedFile found : from.list(() -> CachedFile.read(from))) {
      step.modes.putIfAbsent(found.name(), found);
    }
  }
}
