package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.files.OpenFolder;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.store.UnreadableFolder.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one folder into its sorted inputs and subfolders. Several threads use it at once. */
final class Lister {
  private final Stamper stamper;
  private final Walk.Rules rules;
  private final Mounts mounts;
  private final Readers readers;
  private final Consumer<String> warn;

  Lister(Stamper stamper, Walk.Rules rules, Mounts mounts, Readers readers, Consumer<String> warn) {
    this.stamper = stamper;
    this.rules = rules;
    this.mounts = mounts;
    this.readers = readers;
    this.warn = warn;
  }

  List<Found> list(Subfolder folder) throws IOException, InterruptedException {
    List<String> names = stamper.root.list(folder.path());
    Siblings siblings = Siblings.listed(names, stamper.companions());
    Comparator<String> order = Names.orderFor(names);
    names.sort(order);
    int grain = readers.grain();
    List<List<Found>> results =
        new ArrayList<>(Collections.nCopies(Math.ceilDiv(names.size(), grain), List.of()));
    readers.forEach(
        results.size(),
        1,
        i ->
            results.set(
                i,
                examine(
                    folder,
                    names.subList(i * grain, Math.min(names.size(), (i + 1) * grain)),
                    siblings)));
    List<Found> found = new ArrayList<>();
    results.forEach(found::addAll);
    found.sort((one, other) -> order.compare(one.key(), other.key()));
    return found;
  }

  private List<Found> examine(Subfolder parent, List<String> names, Siblings siblings) {
    List<Found> found = new ArrayList<>();
    Shortcut shortcut = siblings.mayHoldCompanions() ? null : rules.shortcut();
    String prefix = Names.join(parent.path(), "");
    try (OpenFolder files = stamper.root.open(parent.path(), names.size());
        Shortcut.Pass pass =
            shortcut == null
                ? null
                : shortcut.begin(
                    parent.path(),
                    names.size(),
                    (path, size) -> digestIfSmall(files, path, size))) {
      for (int i = 0; i < names.size(); i++) {
        List<Found> some = examine(parent, prefix.concat(names.get(i)), siblings, files, pass);
        for (int k = 0; k < some.size(); k++) {
          found.add(some.get(k));
        }
      }
    }
    return found;
  }

  private @Nullable Digest digestIfSmall(OpenFolder files, byte[] path, long size) {
    byte[] content =
        size <= OpenFolder.SMALL_BYTES && stamper.volume == Volume.LOCAL
            ? files.read(path, (int) size)
            : null;
    return content == null ? null : Fingerprinter.ofBytes(content);
  }

  private List<Found> examine(
      Subfolder parent,
      String path,
      Siblings siblings,
      OpenFolder files,
      Shortcut.@Nullable Pass pass) {
    Selection selection = rules.selection();
    boolean wanted = selection.takesFile(path);
    if (!wanted && !selection.enters(path) && !selection.takesFolder(path)) {
      return List.of();
    }
    try {
      byte[] bytes = Names.bytes(path);
      Stat stat = files.stat(bytes);
      if (stat.isFolder()) {
        return folder(parent, path, stamper.locate(path), stat, siblings);
      }
      boolean skipped =
          !wanted
              || !stat.isFile()
              || (pass != null
                  && !stat.isExecutable()
                  && mounts.ignores(stat.stamp().inode())
                  && pass.settles(path, bytes, stat.stamp()));
      return skipped ? List.of() : input(stamper.file(path, stat, siblings));
    } catch (IOException e) {
      return unreadable(path, stamper.locate(path), wanted || selection.takesFolder(path), e);
    }
  }

  private List<Found> folder(
      Subfolder parent, String path, Path entry, Stat stat, Siblings siblings) throws IOException {
    boolean whole = rules.selection().takesFolder(path);
    if (!whole && !rules.selection().enters(path)) {
      return List.of();
    }
    boolean link = Files.isSymbolicLink(entry);
    Path real = link ? entry.toRealPath() : parent.real().resolve(entry.getFileName());
    if (rules.fenced().stream().anyMatch(real::startsWith)) {
      return List.of(new UnreadableFolder(path, Kind.FENCED, ""));
    }
    if (parent.isOrIsUnder(real)) {
      return loop(entry);
    }
    String missing = mounts.missingAt(path);
    if (missing != null) {
      return List.of(new UnreadableFolder(path, Kind.UNMOUNTED, missing));
    }
    if (stat.device() != parent.device()) {
      mounts.seeOtherDevice(path);
    }
    if (link) {
      mounts.seeLink(path, real);
    }
    return whole
        ? input(stamper.folder(path, stat, siblings, mounts))
        : List.of(new Subfolder(path, real, stat.device(), parent));
  }

  private List<Found> input(Input input) throws IOException {
    String missing = mounts.missingFor(input, stamper.companions());
    if (missing != null) {
      return List.of(new UnreadableFolder(input.path(), Kind.UNMOUNTED, missing));
    }
    mounts.seeFiles(input);
    return List.of(input);
  }

  /** An entry that cannot be stamped may have been a file or a folder, so it is yielded as both. */
  private List<Found> unreadable(String path, Path entry, boolean wanted, IOException error) {
    boolean link = Files.isSymbolicLink(entry);
    if (link && Causes.isLinkLoop(error)) {
      return loop(entry);
    }
    if (error instanceof NoSuchFileException && Files.notExists(entry, NOFOLLOW_LINKS)) {
      return List.of();
    }
    UnreadableFolder below =
        new UnreadableFolder(
            path, link || wanted ? Kind.BROKEN_LINK : Kind.UNLISTABLE, Causes.of(error));
    return wanted ? List.of(stamper.unreadable(path, error), below) : List.of(below);
  }

  private List<Found> loop(Path entry) {
    warn.accept("skipped " + Names.whole(entry) + ": the link makes a loop. Remove or exclude it.");
    return List.of();
  }
}
