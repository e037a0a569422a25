package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds in a {@link Listing} the inputs that a folder with the same files would have. */
final class ListedWalk implements Walk {
  /** A file, a folder that is one input, or a folder to enter, with its first row. */
  private record Child(String key, int index, boolean whole) {}

  private record Level(Iterator<Child> rest, Siblings siblings) {}

  /** A reader passes over a missing table in silence. It reports a missing index itself. */
  private static final List<String> NEEDS = List.of("dbf");

  private final Listing listing;
  private final Selection selection;
  private final Companions companions;
  private final long seenAt;
  private final Deque<Level> levels = new ArrayDeque<>();
  private int lastIndex;

  ListedWalk(Listing listing, Selection selection, Companions companions, long seenAt) {
    this.listing = listing;
    this.selection = selection;
    this.companions = companions;
    this.seenAt = seenAt;
    levels.push(level("", 0, listing.size()));
  }

  @Override
  public @Nullable Found next() {
    while (!levels.isEmpty()) {
      Level level = levels.getFirst();
      if (!level.rest.hasNext()) {
        levels.pop();
        continue;
      }
      Child child = level.rest.next();
      if (!child.whole && child.key.endsWith("/")) {
        levels.push(
            level(
                child.key,
                child.index,
                listing.endOf(child.key.substring(0, child.key.length() - 1))));
        continue;
      }
      lastIndex = child.index;
      Input input =
          child.whole
              ? folder(child.key, level.siblings)
              : file(listing.get(child.index, child.key), level.siblings);
      boolean arePaths =
          isPath(input.path())
              && (!input.folder()
                  || input.members().stream()
                      .allMatch(member -> isPath(requireNonNull(member.listed()).name())));
      return arePaths
          ? input
          : new UnreadableFolder(
              input.path(),
              UnreadableFolder.Kind.UNLISTABLE,
              "a key with \".\", \"..\" or nothing between its slashes is no file's name");
    }
    return null;
  }

  /** The row of the file that was yielded last. */
  int lastIndex() {
    return lastIndex;
  }

  /** The file in this row, as an input without companions. */
  Input alone(int index) {
    return input(listing.get(index), List.of(), seenAt);
  }

  static Input input(ListedFile file, List<Input.Member> sidecars, long seenAt) {
    if (sidecars.isEmpty()) {
      return new Input(
          file.name(),
          file.stamp(),
          false,
          List.of(),
          seenAt,
          false,
          Stamper.missingPart(NEEDS, file.name(), List.of()),
          file,
          List.of(),
          "");
    }
    List<Input.Member> members = new ArrayList<>(sidecars);
    members.addFirst(Input.Member.of(Names.name(file.name()), file, true));
    return new Input(
        file.name(),
        Input.combine(members),
        false,
        members,
        seenAt,
        false,
        Stamper.missingPart(NEEDS, file.name(), members));
  }

  private Level level(String prefix, int from, int to) {
    List<Child> children = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int index = from; index < to; ) {
      String name = listing.name(index);
      int slash = name.indexOf('/', prefix.length());
      String path = slash < 0 ? name : name.substring(0, slash);
      names.add(path.substring(prefix.length()));
      if (slash < 0) {
        if (selection.takesFile(path) && !listing.isEmptyFolder(index)) {
          children.add(new Child(path, index, false));
        }
      } else if (selection.takesFolder(path)) {
        children.add(new Child(path, index, true));
      } else if (selection.enters(path)) {
        children.add(new Child(path + "/", index, false));
      }
      index = slash < 0 ? index + 1 : listing.endOf(path);
    }
    if (children.stream().anyMatch(Child::whole)) {
      children.sort(Comparator.comparing(Child::key, Names.PATH_ORDER));
    }
    return new Level(children.iterator(), new Siblings(names, companions));
  }

  private Input file(ListedFile file, Siblings siblings) {
    return input(
        file,
        siblings.mayHoldCompanions() ? companionsOf(file.name(), siblings, "") : List.of(),
        seenAt);
  }

  private Input folder(String path, Siblings siblings) {
    List<Input.Member> members = new ArrayList<>();
    for (ListedFile file : listing.below(path)) {
      if (!Companions.isGeodatabaseLock(file.name())) {
        members.add(
            Input.Member.of(
                file.name().substring(path.length() + 1), file, !Companions.isLock(file.name())));
      }
    }
    members.addAll(companionsOf(path, siblings, "../"));
    return new Input(path, Input.combine(members), true, members, seenAt, false, null);
  }

  private List<Input.Member> companionsOf(String path, Siblings siblings, String way) {
    Map<String, Input.Member> found = new TreeMap<>();
    companions
        .candidates(path, siblings.rulesFor(path))
        .forEach(
            (name, inDigest) -> {
              for (String spelling :
                  name.contains("/") ? Companions.spellings(name) : siblings.spellingsOf(name)) {
                ListedFile file =
                    listing.find(Names.normalize(Names.join(Names.folder(path), spelling)));
                boolean counts =
                    file != null
                        && isPath(file.name())
                        && file.size() >= (Companions.isLog(spelling) ? 1 : 0);
                if (file != null && counts && (inDigest || !found.containsKey(spelling))) {
                  found.put(spelling, Input.Member.of(way + spelling, file, inDigest));
                }
              }
            });
    found.remove(Names.name(path));
    return List.copyOf(found.values());
  }

  /** A bucket takes any text as a key, even one that would lead out of a folder. */
  private static boolean isPath(String key) {
    return !key.isEmpty()
        && key.indexOf(0) < 0
        && Names.normalize(key).equals(key)
        && !Names.isWithin(key, "..");
  }
}
