package dev.stet.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Ids;
import dev.stet.files.Links;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.store.Destination;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A file, link or folder in {@code out}, with all that is needed to make it again.
 *
 * @param mode its type and permissions. An object in a bucket has no permissions.
 * @param digest what the record of its item says. For a file that has no record, or is not as
 *     recorded, it is made from the stamp, and so matches no content.
 * @param target where a link leads; else empty
 */
public record CachedFile(
    String name, int mode, long size, long mtime, Digest digest, String target) {
  private static final int OBJECT = 0100000;

  /** Describes what lies under a name now. Returns null if that is nothing, or a special file. */
  static @Nullable CachedFile at(Destination out, String name, @Nullable Output recorded)
      throws IOException {
    if (out.isRemote()) {
      return recorded == null || !out.exists(name)
          ? null
          : new CachedFile(name, OBJECT, recorded.size(), 0, recorded.digest(), "");
    }
    Stat stat = Stat.ifReachable(out.locate(name), NOFOLLOW_LINKS);
    if (stat == null || !(stat.isFile() || stat.isLink() || stat.isFolder())) {
      return null;
    }
    Stamp stamp = stat.stamp();
    Digest digest =
        recorded != null && out.check(List.of(recorded), false).fault() == null
            ? recorded.digest()
            : Ids.digestOf(List.of(name, stamp.size() + " " + stamp.mtime()));
    String target = stat.isLink() ? Links.read(out.locate(name)) : "";
    return new CachedFile(name, stat.mode(), stamp.size(), stamp.mtime(), digest, target);
  }

  /**
   * Describes an item's outputs and their own folders, each folder before its content. Returns null
   * unless all of them are there, as they are recorded.
   */
  public static @Nullable List<CachedFile> allOf(Destination out, String main, List<Output> outputs)
      throws IOException {
    Map<String, CachedFile> files = new TreeMap<>();
    for (Output output : outputs) {
      CachedFile file = at(out, output.name(), output);
      if (file == null || !file.digest.equals(output.digest())) {
        return null;
      }
      files.put(file.name, file);
      for (String above = Names.folder(file.name);
          above.length() > out.stagedAs(main).length() && !files.containsKey(above);
          above = Names.folder(above)) {
        CachedFile folder = at(out, above, null);
        if (folder != null && folder.isFolder()) {
          files.put(above, folder);
        }
      }
    }
    return List.copyOf(files.values());
  }

  public boolean isFile() {
    return Stat.isFile(mode);
  }

  public boolean isLink() {
    return !target.isEmpty();
  }

  public boolean isFolder() {
    return !isFile() && !isLink();
  }

  /** Gives a new file or folder these permissions. A folder keeps the group that it hands on. */
  public void setMode(Path made) throws IOException {
    int has = Stat.of(made).mode() & 07777;
    int wanted = isFolder() ? (mode & 01777) | (has & 02000) : mode & 0777;
    if (mode != OBJECT && has != wanted && has != (mode & 07777)) {
      Files.setAttribute(made, "unix:mode", wanted);
    }
  }

  void write(Packer to) {
    to.text(name).count(mode).count(size).word(mtime).digest(digest).text(target);
  }

  static CachedFile read(Unpacker from) {
    return new CachedFile(
        from.text(), from.smallCount(), from.count(), from.word(), from.digest(), from.text());
  }
}
