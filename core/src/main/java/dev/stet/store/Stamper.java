package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Causes;
import dev.stet.files.Folder;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.store.Input.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gathers and stamps the members of the inputs in a folder. It reads no content. */
final class Stamper {
  private static final long FINE_TICK_MILLIS = 20;
  private static final long COARSE_TICK_MILLIS = 2100;
  final Folder root;
  final Volume volume;
  private final long createdAt;
  private final long device;

  private final Companions companions;
  private final InstantSource clock;

  Stamper(Path root, Volume volume, Companions companions, InstantSource clock) throws IOException {
    this.root = new Folder(root);
    createdAt = clock.millis();
    this.device = Stat.of(root).device();
    this.volume = volume;
    this.companions = companions;
    this.clock = clock;
  }

  Path locate(String path) {
    return root.locate(path);
  }

  Companions companions() {
    return companions;
  }

  /**
   * Stamps an input without listing its folder. A failure becomes the input's problem.
   *
   * @param known its members at an earlier look, which show how their names are spelled
   */
  Input look(String path, List<Member> known) {
    try {
      Stat stat = Stat.of(locate(path));
      List<Sidecar> rules = companions.rulesFor(path);
      if (stat.isFolder()) {
        return folder(path, stat, rules, null);
      }
      return stat.isFile()
          ? file(path, stat, companionsOf(path, rules, null, known))
          : Input.broken(path, "it is not a regular file");
    } catch (IOException e) {
      return unreadable(path, e);
    }
  }

  /**
   * As {@link #look}, for an input that was stamped before. It spares the search for new sidecars
   * where none can have come.
   */
  Input lookAgain(Input earlier) {
    String path = earlier.path();
    try {
      if (earlier.problem() == null
          && !earlier.folder()
          && earlier.members().isEmpty()
          && isUnchanged(root.stat(Names.folder(path)))) {
        Stat stat = root.stat(path);
        if (stat.isFile()) {
          // An empty log may grow into a sidecar, and a named companion may lie in another folder.
          boolean alone =
              companions.named().isEmpty() && root.statIfReachable(Companions.logOf(path)) == null;
          return file(
              path,
              stat,
              alone ? List.of() : companionsOf(path, List.of(Sidecar.LOG), null, List.of()));
        }
      }
    } catch (IOException _) {
      // The full look meets the same fault, and describes it.
    }
    return look(path, earlier.members());
  }

  /** Whether no name has come or gone in a folder since before any listing of this source. */
  private boolean isUnchanged(Stat folder) {
    long changed = Math.max(folder.stamp().ctime(), folder.stamp().mtime());
    return isLocal(folder)
        && TimeUnit.NANOSECONDS.toMillis(changed)
            < createdAt - (changed % 10_000_000 == 0 ? COARSE_TICK_MILLIS : FINE_TICK_MILLIS);
  }

  /** Stamps one file without its companions and its run bit. */
  Input alone(String path) throws IOException {
    Stat stat = Stat.of(locate(path));
    return new Input(path, stat.stamp(), false, List.of(), clock.millis(), isLocal(stat), null);
  }

  /** Stamps a file that a listing showed. */
  Input file(String path, Stat stat, Siblings siblings) throws IOException {
    return file(
        path,
        stat,
        siblings.mayHoldCompanions()
            ? companionsOf(path, siblings.rulesFor(path), siblings, List.of())
            : List.of());
  }

  private Input file(String path, Stat stat, List<Member> sidecars) {
    List<Member> members = List.of();
    Stamp stamp = stat.stamp().withRunBit(stat.isExecutable());
    if (!sidecars.isEmpty()) {
      members = new ArrayList<>(sidecars);
      members.addFirst(Member.file(Names.name(path), stat, true));
      stamp = Input.combine(members);
    }
    return new Input(
        path,
        stamp,
        false,
        members,
        clock.millis(),
        isLocal(stat),
        missingPart(Companions.SHAPEFILE_NEEDS, path, members));
  }

  /** Stamps a folder that is one input, and tells {@code mounts} of the folders in it. */
  Input folder(String path, Stat stat, List<Sidecar> rules, @Nullable Mounts mounts)
      throws IOException {
    List<Member> members = new ArrayList<>();
    List<String> subfolders = new ArrayList<>();
    for (String name : Trees.files(locate(path), subfolders::add)) {
      if (!Companions.isGeodatabaseLock(Names.join(path, name))) {
        members.add(
            Member.file(name, Stat.of(locate(Names.join(path, name))), !Companions.isLock(name)));
      }
    }
    if (!subfolders.isEmpty()) {
      addEmptyFolders(path, subfolders, members, mounts);
    }
    for (Member each : companionsOf(path, rules, null, List.of())) {
      members.add(new Member("../" + each.name(), each.stamp(), each.kind(), each.inDigest()));
    }
    return new Input(
        path, Input.combine(members), true, members, clock.millis(), isLocal(stat), null);
  }

  Input unreadable(String path, IOException error) {
    boolean dangling =
        error instanceof NoSuchFileException
            && Files.isSymbolicLink(locate(path))
            && !Files.exists(locate(path));
    return Input.broken(
        path,
        dangling
            ? "it is a link to nothing. Mend or remove the link."
            : "cannot read " + Causes.describe(error));
  }

  private void addEmptyFolders(
      String path, List<String> subfolders, List<Member> members, @Nullable Mounts mounts)
      throws IOException {
    Set<String> filled = new HashSet<>();
    for (Member member : members) {
      filled.add(Names.folder(member.name()));
    }
    for (String name : subfolders) {
      filled.add(Names.folder(name));
    }
    Collections.sort(subfolders);
    for (String name : subfolders) {
      Path folder = locate(Names.join(path, name));
      Stat stat = Stat.of(folder, NOFOLLOW_LINKS);
      if (stat.isLink() && mounts != null) {
        mounts.seeLink(Names.join(path, name), folder.toRealPath());
      }
      if (!filled.contains(name)) {
        members.add(new Member(name, stat.stamp(), Reading.Part.Kind.EMPTY_FOLDER, false));
      }
    }
  }

  /** Finds a file's companions in a listing if there is one, and else by trying their names. */
  private List<Member> companionsOf(
      String path, List<Sidecar> rules, @Nullable Siblings siblings, List<Member> known)
      throws IOException {
    Map<String, Member> found = new TreeMap<>();
    for (Map.Entry<String, Boolean> candidate : companions.candidates(path, rules).entrySet()) {
      String name = candidate.getKey();
      boolean listed = siblings != null && !name.contains("/");
      List<String> seen =
          siblings != null && listed ? siblings.spellingsOf(name) : spellingsAmong(known, name);
      boolean guessing = !listed && seen.isEmpty();
      for (String spelling : guessing ? Companions.spellings(name) : seen) {
        Path file = locate(Names.join(Names.folder(path), spelling));
        Stat stat = Files.exists(file) ? Stat.orNull(file) : null;
        if (stat == null || !Companions.counts(spelling, stat)) {
          continue;
        }
        if (candidate.getValue() || !found.containsKey(spelling)) {
          found.put(spelling, Member.file(spelling, stat, candidate.getValue()));
        }
        // On a disk that ignores case, a second guess would find the same file again.
        if (guessing) {
          break;
        }
      }
    }
    found.remove(Names.name(path));
    return List.copyOf(found.values());
  }

  private static List<String> spellingsAmong(List<Member> members, String name) {
    List<String> spellings = new ArrayList<>();
    for (Member member : members) {
      if (Names.folded(member.name()).equals(Names.folded(name))) {
        spellings.add(member.name());
      }
    }
    return spellings;
  }

  private boolean isLocal(Stat stat) {
    return volume == Volume.LOCAL && stat.device() == device;
  }

  /** {@code needs} has the extensions of the files that a shapefile must have beside it. */
  static @Nullable String missingPart(List<String> needs, String path, List<Member> members) {
    if (!path.regionMatches(true, path.length() - ".shp".length(), ".shp", 0, ".shp".length())) {
      return null;
    }
    for (String extension : needs) {
      if (members.stream()
          .noneMatch(member -> Companions.lowerExtension(member.name()).equals(extension))) {
        return "the shapefile lacks "
            + Names.stem(path)
            + "."
            + extension
            + ". Put that file beside it.";
      }
    }
    return null;
  }
}
