package dev.stet.cache;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stet.dependency.DependencySet;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Packer;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The outputs that came from inputs which are gone, by an id of each one's name and content. What a
 * later step made from them came from those inputs too, and that step may get to it in a later run.
 * It is thread-safe.
 *
 * <p>Its file is a list of ids, each followed by 1, or by 0 to take it back.
 */
final class GoneResults {
  private static final String NAME = "gone.ids";
  private static final int RECORD_BYTES = 2 * Long.BYTES;

  private final Path file;

  private final Packer unwritten = new Packer();
  private @Nullable Set<Long> ids;

  GoneResults(Path folder) {
    file = folder.resolve(NAME);
  }

  synchronized void add(List<Output> outputs) throws IOException {
    for (Output output : outputs) {
      long id = idOf(output.name(), output.digest());
      if (!output.isFolder() && ids().add(id)) {
        unwritten.word(id).word(1);
      }
    }
  }

  /** Notes outputs that have been made again, as when their input is back. */
  synchronized void remove(List<Output> outputs) throws IOException {
    for (Output output : ids().isEmpty() ? List.<Output>of() : outputs) {
      long id = idOf(output.name(), output.digest());
      if (ids().remove(id)) {
        unwritten.word(id).word(0);
      }
    }
  }

  /** Whether an entry's input, or a file that its command read, is one of these outputs. */
  synchronized boolean wentInto(Entry entry, Map<Long, DependencySet> sets) throws IOException {
    Set<Long> gone = ids();
    Entry.Made made = entry.made();
    if (made == null || gone.isEmpty()) {
      return false;
    }
    String path = ItemKey.path(entry.key());
    return gone.contains(idOf(path, made.reading().digest()))
        || made.reading().parts().stream()
            .anyMatch(part -> gone.contains(idOf(part.name(), part.digest())))
        || made.dependencies().all(sets).stream()
            .anyMatch(
                fact ->
                    fact.isContent()
                        && !fact.isSystem()
                        && gone.contains(idOf(fact.name(), fact.value())));
  }

  synchronized boolean hasNews() {
    return unwritten.size() > 0;
  }

  synchronized void flush() throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
      ByteBuffer news = ByteBuffer.wrap(unwritten.take());
      for (long end = channel.size() - channel.size() % RECORD_BYTES; news.hasRemaining(); ) {
        end += channel.write(news, end);
      }
    }
  }

  /** Drops all, once every step has dealt with them. */
  synchronized void clear() throws IOException {
    Files.deleteIfExists(file);
  }

  private Set<Long> ids() throws IOException {
    if (ids == null) {
      Set<Long> read = new HashSet<>();
      ByteBuffer stored =
          ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0]);
      while (stored.remaining() >= RECORD_BYTES) {
        long id = stored.getLong();
        if (stored.getLong() != 0) {
          read.add(id);
        } else {
          read.remove(id);
        }
      }
      ids = read;
    }
    return ids;
  }

  /** Steps know a file by different paths, which end in the same name. */
  private static long idOf(String path, Digest content) {
    return content.first() + Names.name(path).hashCode();
  }
}
