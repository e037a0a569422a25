package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the mounts that a walk's inputs lie on, and those of an earlier walk that are missing.
 *
 * <p>A mount is recorded as its path in the source, so the record survives a move of the project. A
 * link into a mount is recorded with the way from its target up to the mount point: "north/." or
 * "north/./..". The record also holds one absolute path, which is where the source was.
 */
public final class Mounts {
  // The fields of a line in Linux's table of mounts.
  private static final int ROOT_FIELD = 3;
  private static final int POINT_FIELD = 4;

  private final Path root;
  private final List<Path> fenced;
  private final Set<String> found = ConcurrentHashMap.newKeySet();

  /** The real, absolute paths of all mount points. */
  private final NavigableSet<String> points = new TreeSet<>();

  private long[] fileInodes = {};

  /** The missing mounts, by the path in the source that each one served. */
  private final NavigableMap<String, String> missing = new TreeMap<>();

  /** The same by folded path, because a companion's name matches in any case. */
  private final Map<String, String> missingFolded = new HashMap<>();

  /** {@code root} is the source's real path, and {@code recorded} is an earlier walk's result. */
  Mounts(Path root, List<Path> fenced, Set<String> recorded, Readers readers)
      throws InterruptedException {
    this.root = root;
    this.fenced = fenced;
    List<String> mounts = new ArrayList<>();
    for (String each : recorded) {
      if (isMount(each)) {
        mounts.add(each);
      }
    }
    // An automounter unmounts what is idle. So each path is entered before the table is read.
    String[] realPaths = new String[mounts.size()];
    if (!mounts.isEmpty()) {
      readers.forEach(realPaths.length, readers.grain(), i -> realPaths[i] = enter(mounts.get(i)));
    }
    readTable();
    String place = Names.whole(root);
    boolean moved = recorded.size() > mounts.size() && !recorded.contains(place);
    for (int i = 0; i < realPaths.length; i++) {
      String mount = mounts.get(i);
      if (points.contains(realPaths[i]) || isOnAnotherDevice(mount)) {
        found.add(mount);
      } else if (!moved || !hasContent(pathOf(mount))) {
        // A copy of a project has the files of its mounts in ordinary folders, which is no fault.
        missing.put(pathOf(mount), mount);
        missingFolded.put(Names.folded(pathOf(mount)), mount);
      }
    }
    found.add(place);
    addPointsUnder("", place);
  }

  /** Whether a recorded name is a mount, and not the place of the source. */
  public static boolean isMount(String recorded) {
    return !recorded.startsWith("/");
  }

  /** The path in the source that a recorded mount serves. */
  public static String pathOf(String mount) {
    int link = mount.concat("/").indexOf("/./");
    return link < 0 ? mount : mount.substring(0, link);
  }

  Set<String> found() {
    return found;
  }

  /** Notes a folder whose device is not its parent's. */
  void seeOtherDevice(String path) {
    found.add(path);
  }

  /**
   * Notes the mounts under the target of a link to a folder, and the mount that the link leads
   * into. That one replaces a note of another device, which says less.
   */
  void seeLink(String path, Path real) {
    addPointsUnder(path, Names.whole(real));
    StringBuilder way = new StringBuilder(path).append("/.");
    for (Path above = real; above != null && !root.startsWith(above); above = above.getParent()) {
      if (points.contains(Names.whole(above))) {
        found.add(way.toString());
        found.remove(path);
        return;
      }
      way.append("/..");
    }
  }

  /** Notes the members of an input that are links to a mounted file. */
  void seeFiles(Input input) throws IOException {
    if (input.members().isEmpty()) {
      if (mayBeMountedFile(input.stamp().inode())) {
        seeFile(input.path());
      }
      return;
    }
    for (Input.Member member : input.members()) {
      if (mayBeMountedFile(member.stamp().inode())) {
        seeFile(Names.normalize(input.pathOf(member)));
      }
    }
  }

  /** Whether a plain file with this inode has nothing to do with any mount, present or missing. */
  boolean ignores(long inode) {
    return missing.isEmpty() && !mayBeMountedFile(inode);
  }

  /** The missing mount that served this folder, or null. */
  @Nullable String missingAt(String folder) {
    return missing.get(folder);
  }

  /** A missing mount that an input or one of its companions would lie on or hold, or null. */
  @Nullable String missingFor(Input input, Companions companions) {
    if (missing.isEmpty()) {
      return null;
    }
    String path = input.path();
    if (missing.containsKey(path)) {
      return missing.get(path);
    }
    Map.Entry<String, String> inside = missing.ceilingEntry(path + "/");
    if (inside != null && Names.isWithin(inside.getKey(), path)) {
      return inside.getValue();
    }
    for (String name : companions.of(path)) {
      String companion = Names.folded(Names.normalize(Names.join(Names.folder(path), name)));
      for (String each = companion; !each.isEmpty(); each = Names.folder(each)) {
        if (missingFolded.containsKey(each)) {
          return missingFolded.get(each);
        }
      }
    }
    return null;
  }

  private void seeFile(String path) throws IOException {
    if (points.contains(Names.whole(Names.resolve(root, path).toRealPath()))) {
      found.add(path);
    }
  }

  private void addPointsUnder(String path, String real) {
    String prefix = real.endsWith("/") ? real : real.concat("/");
    for (String point : points.tailSet(prefix, false)) {
      if (!point.startsWith(prefix)) {
        return;
      }
      if (!isFenced(point)) {
        found.add(Names.join(path, point.substring(prefix.length())));
      }
    }
  }

  private boolean isFenced(String point) {
    return fenced.stream().anyMatch(Names.resolve(root, point)::startsWith);
  }

  /** Returns the real path of a recorded mount, or "" if it leads nowhere. */
  private String enter(String mount) {
    try {
      Path real = Names.resolve(root, mount).toRealPath();
      // Only a look inside a folder makes an automounter mount it.
      var _ = Files.exists(real.resolve("."));
      return Names.whole(real);
    } catch (IOException _) {
      return "";
    }
  }

  private boolean isOnAnotherDevice(String mount) {
    try {
      return mount.equals(pathOf(mount))
          && Stat.of(Names.resolve(root, mount)).device()
              != Stat.of(Names.resolve(root, Names.folder(mount))).device();
    } catch (IOException _) {
      return false;
    }
  }

  private boolean hasContent(String path) {
    try {
      Path place = Names.resolve(root, path);
      return Files.isDirectory(place) ? !Trees.list(place).isEmpty() : Files.size(place) > 0;
    } catch (IOException _) {
      return false;
    }
  }

  /**
   * Reads Linux's list of mount points. A bind mount from the same file system has its parent's
   * device number, so only this list shows it. On other systems the list is empty.
   */
  private void readTable() {
    if (!root.getFileSystem().equals(FileSystems.getDefault())) {
      return;
    }
    try {
      String table = Names.decode(Files.readAllBytes(Path.of("/proc/self/mountinfo")));
      for (String line : table.split("\n", -1)) {
        if (!line.isEmpty()) {
          addTableLine(line);
        }
      }
    } catch (IOException _) {
      // Without /proc, device numbers still show the mounts of other file systems.
    }
  }

  private void addTableLine(String line) {
    String[] fields = line.split(" ", -1);
    String point = unescape(fields[POINT_FIELD]);
    points.add(point);
    // Only a bind mount can be a file. A share is not asked, because it may never answer.
    String type = fields[Arrays.asList(fields).indexOf("-") + 1];
    if (fields[ROOT_FIELD].equals("/") || Volume.ofType(type) != Volume.LOCAL) {
      return;
    }
    try {
      Stat stat = Stat.of(Names.resolve(root, point));
      if (stat.isFile()) {
        fileInodes = Arrays.copyOf(fileInodes, fileInodes.length + 1);
        fileInodes[fileInodes.length - 1] = stat.stamp().inode();
      }
    } catch (IOException _) {
      // A file that this user cannot reach is not an input.
    }
  }

  /** The kernel writes these four characters in octal. The backslash has to come last. */
  private static String unescape(String field) {
    return field
        .replace("\\040", " ")
        .replace("\\011", "\t")
        .replace("\\012", "\n")
        .replace("\\134", "\\");
  }

  /** Whether a file with this inode may be a mount point. It spares most files a system call. */
  private boolean mayBeMountedFile(long inode) {
    for (long each : fileInodes) {
      if (each == inode) {
        return true;
      }
    }
    return false;
  }
}
