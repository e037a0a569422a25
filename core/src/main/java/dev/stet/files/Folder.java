package dev.stet.files;

import dev.stet.fingerprint.Stat;
import dev.stet.system.FileCalls;
import java.io.IOException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A folder whose files are stamped and listed by their names below it. An idle run does little
 * else, so no {@link Path} is made for them.
 */
public final class Folder {
  /** Opening a subfolder costs as much as it saves on about this many files. */
  private static final int WORTH_OPENING = 8;

  private final Path root;
  private final byte[] prefix;

  /** {@code root} is absolute. */
  public Folder(Path root) {
    this.root = root;
    prefix = Names.bytes(Names.whole(root) + "/");
  }

  public Path locate(String name) {
    return Names.resolve(root, name);
  }

  /** {@code name} is relative. */
  public Stat stat(String name, LinkOption... options) throws IOException {
    Stat stat = statIfReachable(name, options);
    return stat != null ? stat : Stat.of(locate(name), options);
  }

  /** As {@link Stat#ifReachable}. */
  public @Nullable Stat statIfReachable(String name, LinkOption... options) {
    FileCalls calls = FileCalls.at(root);
    if (calls == null) {
      return Stat.ifReachable(locate(name), options);
    }
    return calls.stat(prefix, Names.bytes(name), options.length == 0) ? Stat.lastOf(calls) : null;
  }

  /** Prepares the calling thread for looking at so many files in a subfolder. */
  public OpenFolder open(String subfolder, int files) {
    return new OpenFolder(
        this, prefix, subfolder, files < WORTH_OPENING ? null : FileCalls.at(root));
  }

  /** Keeps this folder open if it can, until the result is closed. */
  public OpenFolder hold() {
    return open("", WORTH_OPENING);
  }

  /** The names in a subfolder, in no order. */
  public List<String> list(String name) throws IOException {
    FileCalls calls = FileCalls.at(root);
    List<String> names = new ArrayList<>();
    if (calls == null
        || !calls.list(
            prefix,
            Names.bytes(name + "/"),
            (bytes, from, length) -> names.add(Names.decode(bytes, from, length)))) {
      names.clear();
      Trees.list(locate(name)).forEach(entry -> names.add(Names.last(entry)));
    }
    return names;
  }
}
