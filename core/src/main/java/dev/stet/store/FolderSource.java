package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Causes;
import dev.stet.files.Folder;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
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
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Inputs in a local folder. */
public final class FolderSource implements Source {

  final Folder root;
  final Volume volume;
  final Companions companions;
  private final long createdAt;
  private final long device;
  private final InstantSource clock;
  private final InputAssembler<IOException> assembler;
  private final Fingerprinter fingerprinter;

  public FolderSource(
      Path root, Volume volume, Companions companions, InstantSource clock, LongConsumer bytesRead)
      throws IOException {
    this.root = new Folder(root);
    this.volume = volume;
    this.companions = companions;
    this.clock = clock;
    createdAt = clock.millis();
    device = Stat.of(root).device();
    assembler = new InputAssembler<>(companions, this::find, clock);
    fingerprinter = new Fingerprinter(volume, bytesRead);
  }

  @Override
  public Walk walk(Walk.Rules rules, Readers readers, Consumer<String> warn)
      throws IOException, InterruptedException {
    return new FolderWalk(this, rules, readers, warn);
  }

  @Override
  public Path locate(String path) {
    return root.locate(path);
  }

  @Override
  public String describe(String path) {
    return Names.whole(locate(path));
  }

  @Override
  public boolean exists(String path) {
    return Files.exists(locate(path));
  }

  @Override
  public LocalInput open(Input input) {
    return LocalInput.at(locate(input.path()));
  }

  @Override
  public boolean lacks(String path) {
    // Behind a link that leads nowhere there may be a volume that will come back.
    Path above = RealPaths.nearestExisting(locate(path));
    return Files.notExists(locate(path), NOFOLLOW_LINKS)
        && !Files.isSymbolicLink(above.resolve(above.relativize(locate(path)).getName(0)));
  }

  @Override
  public boolean isEmpty() throws IOException {
    return Trees.list(locate("")).isEmpty();
  }

  @Override
  public boolean selects(Selection selection, String path, @Nullable Reading recorded) {
    return selection.selects(
        path,
        recorded,
        () -> exists(path) ? !Files.isRegularFile(locate(path)) : selection.includesFolder(path));
  }

  /** Stamps one input without listing its folder. A failure to do so becomes its problem. */
  public Input look(String path) {
    return look(path, List.of());
  }

  /** Stamps one file, without its companions and its run bit. */
  public Input lookAlone(String path) throws IOException {
    Stat stat = Stat.of(locate(path));
    return Input.file(path, stat.stamp(), clock.millis(), isLocal(stat));
  }

  @Override
  public Input lookAgain(Input earlier) {
    Input now = restamp(earlier);
    return now.stamp().sameStat(earlier.stamp()) ? now.with("", earlier.seenAt()) : now;
  }

  @Override
  public Reading read(Input input, @Nullable Reading earlier) throws IOException {
    return Reading.read(
        input,
        clock.millis(),
        earlier,
        (path, member) -> fingerprinter.digest(locate(path), member.stamp()));
  }

  /** {@code known} has the companions at an earlier look, which show how they are spelled. */
  private Input look(String path, List<String> known) {
    try {
      Stat stat = Stat.of(locate(path));
      Siblings siblings = Siblings.unlisted(path, companions.rulesFor(path), known);
      if (stat.isFolder()) {
        return folder(path, stat, siblings, null);
      }
      return stat.isFile()
          ? file(path, stat, siblings)
          : Input.broken(path, "it is not a regular file");
    } catch (IOException e) {
      return unreadable(path, e);
    }
  }

  /**
   * As {@link #look}, for an input that was stamped before. It spares the search for new sidecars
   * where none can have come.
   */
  private Input restamp(Input earlier) {
    String path = earlier.path();
    try {
      if (earlier instanceof Input.SingleFile
          && earlier.problem() == null
          && isUnchanged(root.stat(Names.folder(path)))) {
        Stat stat = root.stat(path);
        if (stat.isFile()) {
          // An empty log may grow into a sidecar, and a named companion may lie in another folder.
          boolean alone =
              companions.named().isEmpty() && root.statIfReachable(Formats.logOf(path)) == null;
          return alone
              ? single(path, stat)
              : file(path, stat, Siblings.unlisted(path, List.of(Formats.LOG), List.of()));
        }
      }
    } catch (IOException _) {
      // The full look meets the same fault, and describes it.
    }
    return look(path, InputAssembler.namesBeside(earlier));
  }

  /** Whether no name has come or gone in a folder since before any listing of this source. */
  private boolean isUnchanged(Stat folder) {
    return isLocal(folder) && folder.stamp().isTickOverAt(TimeUnit.MILLISECONDS.toNanos(createdAt));
  }

  /** Stamps a file and its companions. */
  Input file(String path, Stat stat, Siblings siblings) throws IOException {
    return assembler.file(single(path, stat), siblings);
  }

  /** Stamps a folder that is one input, and tells {@code mounts} of the folders in it. */
  Input folder(String path, Stat stat, Siblings siblings, @Nullable Mounts mounts)
      throws IOException {
    Input.Origin origin = isLocal(stat) ? Input.Origin.LOCAL_DISK : Input.Origin.SHARE;
    return assembler.folder(path, origin, wanted -> contents(path, wanted, mounts), siblings);
  }

  Input unreadable(String path, IOException error) {
    boolean dangling =
        error instanceof NoSuchFileException
            && Files.isSymbolicLink(locate(path))
            && !Files.exists(locate(path));
    return Input.broken(
        path,
        dangling
            ? "it is a link to nothing. Fix or remove the link."
            : "cannot read " + Causes.describe(error));
  }

  private Input.SingleFile single(String path, Stat stat) {
    Stamp stamp = stat.stamp().withRunBit(stat.isExecutable());
    return Input.file(path, stamp, clock.millis(), isLocal(stat));
  }

  private @Nullable Member find(String path, String name) throws IOException {
    Path file = locate(path);
    Stat stat = Files.exists(file) ? Stat.orNull(file) : null;
    return stat != null && stat.isFile() ? Member.file(name, stat) : null;
  }

  private List<Member> contents(String path, Predicate<String> wanted, @Nullable Mounts mounts)
      throws IOException {
    List<Member> members = new ArrayList<>();
    List<String> subfolders = new ArrayList<>();
    for (String name : Trees.files(locate(path), subfolders::add)) {
      if (wanted.test(name)) {
        members.add(Member.file(name, Stat.of(locate(Names.join(path, name)))));
      }
    }
    if (!subfolders.isEmpty()) {
      addEmptyFolders(path, subfolders, members, mounts);
    }
    return members;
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
        members.add(Member.emptyFolder(name, stat));
      }
    }
  }

  private boolean isLocal(Stat stat) {
    return volume == Volume.LOCAL && stat.device() == device;
  }
}
