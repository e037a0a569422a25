package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.store.Input.Member;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds in a {@link Listing} the inputs that a folder with the same files would have. */
final class ListedWalk implements Walk {
  private enum Kind {
    FILE,
    WHOLE_FOLDER,
    FOLDER_TO_ENTER
  }

  /** One name in a folder, which has the rows from {@code from} up to {@code to}. */
  private record Child(String key, Kind kind, int from, int to) {}

  private record Level(Iterator<Child> rest, Siblings siblings) {}

  private final Listing listing;
  private final Selection selection;
  private final Companions companions;
  private final InputAssembler<RuntimeException> assembler;
  private final UnusedCompanions unusedCompanions;
  private final Deque<Level> levels = new ArrayDeque<>();
  private int lastIndex;

  ListedWalk(
      Listing listing,
      Selection selection,
      Companions companions,
      InstantSource clock,
      Consumer<String> warn) {
    this.listing = listing;
    this.selection = selection;
    this.companions = companions;
    assembler = new InputAssembler<>(companions, this::find, clock);
    unusedCompanions = new UnusedCompanions(companions, selection, warn);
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
      if (child.kind == Kind.FOLDER_TO_ENTER) {
        levels.push(level(child.key, child.from, child.to));
      } else {
        lastIndex = child.from;
        return unusedCompanions.see(input(child, level.siblings));
      }
    }
    return unusedCompanions.see(null);
  }

  /** The row of the file that was yielded last. */
  int lastIndex() {
    return lastIndex;
  }

  /** The file in this row, as an input without companions. */
  Input alone(int index) {
    return Input.listedFile(listing.get(index));
  }

  private Level level(String prefix, int from, int to) {
    List<Child> children = new ArrayList<>();
    List<String> names = new ArrayList<>();
    boolean hasWholeFolder = false;
    for (int index = from; index < to; ) {
      String name = listing.name(index);
      int slash = name.indexOf('/', prefix.length());
      String path = slash < 0 ? name : name.substring(0, slash);
      int end = slash < 0 ? index + 1 : listing.endOf(path);
      names.add(path.substring(prefix.length()));
      if (slash < 0 && !listing.isEmptyFolder(index)) {
        if (selection.takesFile(path)) {
          children.add(new Child(path, Kind.FILE, index, end));
        }
      } else if (selection.takesFolder(path)) {
        // The row of an empty folder is the folder itself, and no member of it.
        children.add(new Child(path, Kind.WHOLE_FOLDER, slash < 0 ? end : index, end));
        hasWholeFolder = true;
      } else if (slash >= 0 && selection.enters(path)) {
        children.add(new Child(path.concat("/"), Kind.FOLDER_TO_ENTER, index, end));
      }
      index = end;
    }
    if (hasWholeFolder) {
      children.sort(Comparator.comparing(Child::key, Names.PATH_ORDER));
    }
    return new Level(children.iterator(), Siblings.listed(names, companions));
  }

  private Found input(Child child, Siblings siblings) {
    if (!isPath(child.key)) {
      return noPath(child);
    }
    if (child.kind == Kind.FILE) {
      return assembler.file(Input.listedFile(listing.get(child.from, child.key)), siblings);
    }
    Input folder =
        assembler.folder(
            child.key, Input.Origin.LISTING, wanted -> contents(child, wanted), siblings);
    for (Member member : folder.members()) {
      if (!isPath(requireNonNull(member.listed()).name())) {
        return noPath(child);
      }
    }
    return folder;
  }

  private List<Member> contents(Child folder, Predicate<String> wanted) {
    List<Member> members = new ArrayList<>();
    for (int index = folder.from; index < folder.to; index++) {
      ListedFile file = listing.get(index);
      String name = file.name().substring(folder.key.length() + 1);
      if (wanted.test(name)) {
        members.add(Member.listed(name, file));
      }
    }
    return members;
  }

  private @Nullable Member find(String path, String name) {
    ListedFile file = listing.find(Names.normalize(path));
    return file != null && !file.isEmptyFolder() && isPath(file.name())
        ? Member.listed(name, file)
        : null;
  }

  /** A bucket takes any text as a key, even one that would lead out of a folder. */
  private static boolean isPath(String key) {
    return !key.isEmpty()
        && key.indexOf(0) < 0
        && Names.normalize(key).equals(key)
        && !Names.isWithin(key, "..");
  }

  private static Found noPath(Child child) {
    return new UnreadableFolder(
        child.key,
        UnreadableFolder.Kind.UNLISTABLE,
        "a key with \".\", \"..\" or nothing between its slashes cannot be a file's name");
  }
}
