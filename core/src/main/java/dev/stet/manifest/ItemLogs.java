package dev.stet.manifest;

import dev.stet.files.Causes;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.report.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What each item last printed. One file holds all logs, so that a log costs no file and no object
 * of its own. No decision rests on it, so it is appended to without a sync.
 *
 * <pre>
 * file   header frame...                 kind "stetlogs"; an item's last frame counts
 * frame  keys worth length body          the items of a batch share a frame
 * body   text command failure-log        in LZ4; a frame without a body removes its items' logs
 * </pre>
 */
public final class ItemLogs {
  /** A folder of its own lets a state in a bucket leave the file alone until it is needed. */
  public static final String FOLDER = "logs.d";

  static final int MOST_BYTES = 32 << 20;
  private static final int MOST_ITEMS = 100_000;

  /** A file of this size is quick to write anew, and not worth writing anew for its size. */
  private static final int SMALL = 1 << 20;

  private static final String NAME = "items.lz4";
  private static final String KIND = "stetlogs";
  private static final int VERSION = 1;

  /** Releases up to 0.2.0 kept a text file here for each failure. */
  private static final String OLD_FOLDER = "failures.d";

  // A log's worth. When the file is full, the oldest of the lowest worth go first.
  private static final int PLAIN = 0;
  private static final int WROTE_ERRORS = 1;
  private static final int FAILED = 2;

  /**
   * One log.
   *
   * @param text all that the item's commands printed
   * @param command the command that failed
   * @param failureLog what that one command printed
   */
  public record Log(String text, String command, String failureLog) {
    public static final Log NONE = new Log("", "", "");

    boolean isEmpty() {
      return text.isEmpty() && command.isEmpty() && failureLog.isEmpty();
    }
  }

  private record NewLog(int worth, Log log) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Frame(List<String> keys, int worth, byte[] body) {
    static Frame of(List<String> keys, NewLog change) {
      Log log = change.log;
      Packer body = new Packer().text(log.text).text(log.command);
      body.truth(log.failureLog.equals(log.text));
      body.text(log.failureLog.equals(log.text) ? "" : log.failureLog);
      return new Frame(keys, change.worth, log.isEmpty() ? new byte[0] : Lz4.compress(body.take()));
    }

    static Frame decode(byte[] payload) {
      Unpacker from = new Unpacker(payload);
      return new Frame(
          from.names(),
          from.smallCount(),
          Arrays.copyOfRange(payload, payload.length - from.smallCount(), payload.length));
    }

    byte[] encode() {
      byte[] head = new Packer().names(keys).count(worth).count(body.length).take();
      return ByteBuffer.allocate(head.length + body.length).put(head).put(body).array();
    }

    Log log() {
      Unpacker from = new Unpacker(Lz4.decompress(body));
      String text = from.text();
      return new Log(text, from.text(), from.truth() ? text : from.text());
    }
  }

  /**
   * The logs that count, newest first.
   *
   * @param end the position after the last whole frame, or 0 if there is no file to add to
   */
  private record Contents(List<Frame> frames, long end) {}

  private final Path state;
  private final Path file;
  private final StateCopy copy;
  private final Consumer<String> warn;
  private final Map<String, NewLog> unwritten = new LinkedHashMap<>();

  /** The items that have a log in the file. It is null until the file has been read. */
  private @Nullable Set<String> kept;

  private long end;
  private long rewriteAt;
  private boolean hasOldFolder;
  private boolean anyGone;
  private boolean copyIsOfOldFile;

  /** For the holder of the lock. It touches no file before the first change. */
  public ItemLogs(Path state, StateCopy copy, Consumer<String> warn) {
    this.state = state;
    this.copy = copy;
    this.warn = warn;
    file = state.resolve(FOLDER).resolve(NAME);
  }

  /** The logs of those of these entries that have one, by their keys. It needs no lock. */
  public static Map<String, Log> read(Path state, Collection<Entry> entries) throws IOException {
    Map<String, Log> logs = new HashMap<>();
    if (entries.isEmpty()) {
      return logs;
    }
    Map<String, Frame> frames = new HashMap<>();
    for (Frame frame : contents(state.resolve(FOLDER).resolve(NAME)).frames) {
      frame.keys.forEach(key -> frames.put(key, frame));
    }
    for (Entry entry : entries) {
      Frame frame = frames.get(entry.key());
      boolean failed = entry.failures() != null;
      if (frame != null && failed == (frame.worth == FAILED)) {
        logs.put(entry.key(), frame.log());
      } else if (failed) {
        logs.put(entry.key(), readOld(oldFile(state, entry.key())));
      }
    }
    return logs;
  }

  public void succeeded(String key, String text, boolean wroteErrors) {
    unwritten.put(key, new NewLog(wroteErrors ? WROTE_ERRORS : PLAIN, new Log(text, "", "")));
  }

  /** {@code text} is empty if only the failure knows what was printed. */
  public void failed(String key, String text, Failure failure) {
    Log log = new Log(text.isEmpty() ? failure.log() : text, failure.command(), failure.log());
    unwritten.put(key, new NewLog(FAILED, log));
  }

  public void gone(String key) {
    unwritten.put(key, new NewLog(PLAIN, Log.NONE));
    anyGone = true;
  }

  /** Writes the changes so far. A fault costs those logs and a warning, but no result. */
  public void flush() {
    try {
      if (!unwritten.isEmpty()) {
        write();
      }
    } catch (IOException e) {
      kept = null;
      warn.accept("some logs could not be kept: " + Causes.describe(e));
    } finally {
      unwritten.clear();
      anyGone = false;
    }
  }

  private void write() throws IOException {
    Set<String> keys = kept != null ? kept : load();
    Map<NewLog, List<String>> alike = new LinkedHashMap<>();
    for (Map.Entry<String, NewLog> each : unwritten.entrySet()) {
      String key = each.getKey();
      if (hasOldFolder) {
        Files.deleteIfExists(oldFile(state, key));
      }
      boolean isEmpty = each.getValue().log.isEmpty();
      if (!isEmpty) {
        keys.add(key);
      }
      if (!isEmpty || keys.remove(key)) {
        alike.computeIfAbsent(each.getValue(), _ -> new ArrayList<>()).add(key);
      }
    }
    if (alike.isEmpty()) {
      return;
    }
    if (end == 0) {
      replace(List.of());
    }
    try (FramedFile open = FramedFile.open(file, KIND, VERSION, true)) {
      if (open == null) {
        throw new NoSuchFileException(file.toString());
      }
      open.truncate(end);
      for (Map.Entry<NewLog, List<String>> each : alike.entrySet()) {
        end = open.writeFrame(end, Frame.of(each.getValue(), each.getKey()).encode());
      }
    }
    if (end > rewriteAt || keys.size() > MOST_ITEMS || (anyGone && end < SMALL)) {
      replace(worthKeeping(contents(file).frames));
      load();
    }
    if (copyIsOfOldFile) {
      copy.store(state.resolve(FOLDER));
      copyIsOfOldFile = false;
    } else {
      copy.append(file);
    }
  }

  private Set<String> load() throws IOException {
    copy.fetch(file);
    hasOldFolder = Files.isDirectory(state.resolve(OLD_FOLDER));
    Contents contents = contents(file);
    Set<String> keys = new HashSet<>();
    long live = 0;
    for (Frame frame : contents.frames) {
      keys.addAll(frame.keys);
      live += sizeOf(frame);
    }
    end = contents.end;
    rewriteAt = Math.clamp(2 * live, SMALL, MOST_BYTES);
    kept = keys;
    return keys;
  }

  /** Takes and returns frames newest first. A quarter stays free, so that rewrites are rare. */
  private static List<Frame> worthKeeping(List<Frame> frames) {
    Set<Frame> chosen = Collections.newSetFromMap(new IdentityHashMap<>());
    long bytes = 0;
    long items = 0;
    for (Frame frame :
        frames.stream().sorted(Comparator.comparingInt(Frame::worth).reversed()).toList()) {
      bytes += sizeOf(frame);
      items += frame.keys.size();
      if (bytes > MOST_BYTES / 4 * 3 || items > MOST_ITEMS / 4 * 3) {
        break;
      }
      chosen.add(frame);
    }
    return frames.stream().filter(chosen::contains).toList();
  }

  private static long sizeOf(Frame frame) {
    return (long) FramedFile.FRAMING + frame.encode().length;
  }

  private void replace(List<Frame> newestFirst) throws IOException {
    copyIsOfOldFile = true;
    Files.createDirectories(state.resolve(FOLDER));
    FramedFile.replace(
        file,
        KIND,
        VERSION,
        0,
        draft -> {
          end = FramedFile.HEADER;
          for (Frame frame : newestFirst.reversed()) {
            end = draft.writeFrame(end, frame.encode());
          }
        });
  }

  private static Contents contents(Path file) throws IOException {
    try (FramedFile open = FramedFile.open(file, KIND, VERSION, false)) {
      if (open == null) {
        return new Contents(List.of(), 0);
      }
      open.hold((int) Math.min(open.size(), MOST_BYTES));
      FramedFile.Frames whole = open.framesFrom(FramedFile.HEADER);
      Set<String> seen = new HashSet<>();
      List<Frame> frames = new ArrayList<>();
      for (byte[] payload : whole.payloads().reversed()) {
        Frame frame = Frame.decode(payload);
        List<String> keys = new ArrayList<>(frame.keys);
        keys.removeIf(key -> !seen.add(key));
        if (!keys.isEmpty() && frame.body.length > 0) {
          frames.add(new Frame(keys, frame.worth, frame.body));
        }
      }
      return new Contents(frames, whole.end());
    } catch (StetException _) {
      // The header cannot be read. Logs are not worth stopping a run for, so they start anew.
      return new Contents(List.of(), 0);
    }
  }

  private static Path oldFile(Path state, String key) {
    return state.resolve(OLD_FOLDER).resolve(Ids.hexOf(key) + ".log");
  }

  /** Such a file holds the command, a line with a form feed at its end, and the log. */
  private static Log readOld(Path file) throws IOException {
    try {
      String[] parts = Names.decode(Files.readAllBytes(file)).split("\f\n", 2);
      return parts.length < 2 ? Log.NONE : new Log(parts[1], parts[0], parts[1]);
    } catch (NoSuchFileException _) {
      return Log.NONE;
    }
  }
}
