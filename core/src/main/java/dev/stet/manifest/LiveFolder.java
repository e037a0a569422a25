package dev.stet.manifest;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.report.RunningItem;
import dev.stet.store.ItemKey;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The folder in which a run shows other processes what it is doing. The run holds a {@link Lock} on
 * it, which tells its list from that of a run that has died. A Slurm task writes only logs, into
 * the folder of its array. No other version of stet reads these files.
 *
 * <pre>
 * running         count (step key since running)...
 * STEP-KEYS.live  length:4 keys began recap, and then the text as it comes
 * </pre>
 */
public record LiveFolder(Path folder) {
  private static final String LIST = "running";
  private static final String LOG = ".live";

  /**
   * An item that has started, and has no result yet.
   *
   * @param since when its latest try began, in milliseconds
   * @param running false while it waits to be recorded or tried again
   */
  public record Listed(String step, String key, long since, boolean running) {
    public RunningItem now() {
      Duration time = Duration.ofMillis(Math.max(0, System.currentTimeMillis() - since));
      return new RunningItem(ItemKey.path(key), time, step, ItemKey.each(key));
    }
  }

  /**
   * A log that is open for reading, at the start of its text.
   *
   * @param began tells it from an earlier file with the same name
   * @param recap how many bytes at its start sum up that earlier file
   */
  public record OpenLog(Path file, FileChannel channel, long began, int recap)
      implements Closeable {
    /** Returns the text that has come since the last call. */
    public byte[] readOn() throws IOException {
      return Channels.newInputStream(channel).readAllBytes();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  public void writeList(List<Listed> items) throws IOException {
    Packer to = new Packer();
    to.list(items, item -> to.text(item.step).text(item.key).word(item.since).truth(item.running));
    replace(folder.resolve(LIST), to.take());
  }

  /** The items of the run that is alive now. */
  public List<Listed> readList() throws IOException {
    if (Lock.holder(folder).isEmpty()) {
      return List.of();
    }
    try {
      Unpacker from = new Unpacker(Files.readAllBytes(folder.resolve(LIST)));
      return from.list(() -> new Listed(from.text(), from.text(), from.word(), from.truth()));
    } catch (NoSuchFileException _) {
      // The run is just starting or ending.
      return List.of();
    }
  }

  /** Starts the log of a command's items, and returns the file to add its text to. */
  public Path startLog(String step, List<String> keys, byte[] recap) throws IOException {
    Path file = folder.resolve(Ids.hexOf(step) + "-" + Ids.hex(Ids.of(keys)) + LOG);
    byte[] head =
        new Packer().names(keys).word(System.currentTimeMillis()).count(recap.length).take();
    replace(
        file,
        ByteBuffer.allocate(Integer.BYTES + head.length + recap.length)
            .putInt(head.length)
            .put(head)
            .put(recap)
            .array());
    return file;
  }

  /** Opens the newest log of an item, or returns null. A batch that was split has several. */
  public @Nullable OpenLog openLog(String step, String key) throws IOException {
    OpenLog newest = null;
    String start = Ids.hexOf(step);
    for (Path file : files()) {
      String name = Names.last(file);
      OpenLog log = name.startsWith(start) && name.endsWith(LOG) ? open(file, key) : null;
      if (log != null) {
        boolean isNewer = newest == null || log.began > newest.began;
        try (OpenLog _ = isNewer ? newest : log) {
          newest = isNewer ? log : newest;
        }
      }
    }
    return newest;
  }

  private List<Path> files() throws IOException {
    try {
      return Trees.list(folder);
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }

  private static @Nullable OpenLog open(Path file, String key) throws IOException {
    FileChannel channel;
    try {
      channel = FileChannel.open(file);
    } catch (NoSuchFileException _) {
      return null;
    }
    try {
      DataInputStream in = new DataInputStream(Channels.newInputStream(channel));
      Unpacker head = new Unpacker(in.readNBytes(in.readInt()));
      if (head.names().contains(key)) {
        return new OpenLog(file, channel, head.word(), head.smallCount());
      }
    } catch (IOException | RuntimeException _) {
      // Nothing here is synced, so a loss of power may have left any bytes.
    }
    channel.close();
    return null;
  }

  private static void replace(Path file, byte[] content) throws IOException {
    Path draft = Files.write(file.resolveSibling(file.getFileName() + ".tmp"), content);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
