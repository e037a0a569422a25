package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.store.Input.Member;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files belong to an input. Folders and listings only supply the files, so the same
 * files make the same inputs wherever they lie. It is thread-safe.
 *
 * @param <E> what a look at a file can throw
 */
final class InputAssembler<E extends Exception> {
  /** Looks up single files in a source. */
  @FunctionalInterface
  interface Lookup<E extends Exception> {
    /** The regular file at a path that may hold "..", as a member with that name, or null. */
    @Nullable Member find(String path, String name) throws E;
  }

  /** Lists a folder that is one input. */
  @FunctionalInterface
  interface Contents<E extends Exception> {
    /**
     * The files and empty folders in it whose names are wanted. Stored readings depend on their
     * order, so a source never changes it.
     */
    List<Member> members(Predicate<String> wanted) throws E;
  }

  /** The companions of a folder lie beside it, and are named from inside it. */
  private static final String BESIDE_FOLDER = "../";

  private final Companions companions;
  private final Lookup<E> lookup;
  private final InstantSource clock;

  InputAssembler(Companions companions, Lookup<E> lookup, InstantSource clock) {
    this.companions = companions;
    this.lookup = lookup;
    this.clock = clock;
  }

  /** Adds its companions to a file, if it has any. */
  Input file(Input.SingleFile file, Siblings siblings) throws E {
    if (!siblings.mayHoldCompanions()) {
      return file;
    }
    List<Member> members = companionsOf(file.path(), siblings, "");
    if (members.isEmpty()) {
      return file;
    }
    members.addFirst(file.allMembers().getFirst());
    return Input.fileWithCompanions(file.path(), members, clock.millis(), file.origin());
  }

  /** Makes one input of a folder and its companions. */
  Input folder(String path, Input.Origin origin, Contents<E> contents, Siblings siblings) throws E {
    List<Member> members = new ArrayList<>();
    for (Member member :
        contents.members(name -> !Formats.isLockOfReader(Names.join(path, name)))) {
      members.add(Formats.isLock(member.name()) ? member.outsideDigest() : member);
    }
    if (siblings.mayHoldCompanions()) {
      members.addAll(companionsOf(path, siblings, BESIDE_FOLDER));
    }
    return Input.wholeFolder(path, members, clock.millis(), origin);
  }

  /** The names of an input's members from the folder that holds it, but for those inside it. */
  static List<String> namesBeside(Input input) {
    List<String> names = new ArrayList<>();
    for (Member member : input.members()) {
      if (input.folder() && member.name().startsWith(BESIDE_FOLDER)) {
        names.add(member.name().substring(BESIDE_FOLDER.length()));
      } else if (!input.folder()) {
        names.add(member.name());
      }
    }
    return names;
  }

  /** The companions in the order of their names, each of which starts with {@code way}. */
  private List<Member> companionsOf(String path, Siblings siblings, String way) throws E {
    Map<String, Member> found = new TreeMap<>();
    String folder = Names.folder(path);
    for (Map.Entry<String, Boolean> candidate :
        companions.candidates(path, siblings.rulesFor(path)).entrySet()) {
      String name = candidate.getKey();
      boolean inDigest = candidate.getValue();
      List<String> seen = siblings.spellingsOf(name);
      boolean guessing = seen.isEmpty() && siblings.mayOverlook(name);
      Stamp previous = null;
      for (String spelling : guessing ? Formats.spellings(name) : seen) {
        Member member = lookup.find(Names.join(folder, spelling), way.concat(spelling));
        if (member == null || Formats.isEmptyLog(spelling, member.stamp().size())) {
          continue;
        }
        // On a disk that ignores case, a second guess finds the same file again.
        if (guessing && previous != null && previous.sameMtime(member.stamp())) {
          continue;
        }
        previous = member.stamp();
        if (inDigest) {
          found.put(spelling, member);
        } else {
          found.putIfAbsent(spelling, member.outsideDigest());
        }
      }
    }
    found.remove(Names.name(path));
    return new ArrayList<>(found.values());
  }
}
