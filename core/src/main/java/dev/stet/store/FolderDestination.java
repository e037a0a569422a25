package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Durable;
import dev.stet.files.Folder;
import dev.stet.files.Names;
import dev.stet.files.OpenFolder;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Outputs in a local folder, or none at all. */
public sealed class FolderDestination implements Destination permits InPlaceDestination {
  /** Two longer files are compared by their starts first, since most that differ do so there. */
  private static final int LONG_FILE_BYTES = 1 << 18;

  final MadeFiles made;

  private final JobFolders folders;
  private final @Nullable Folder out;
  private final List<Path> innerOuts;
  private final UnaryOperator<String> outName;

  private final Volume volume;
  private final Fingerprinter fingerprinter;

  /**
   * {@code outName} gives the name of an input's main output. {@code innerOuts} are the real paths
   * of the other steps' folders that lie in this {@code out}.
   */
  public static FolderDestination of(
      JobFolders folders,
      List<Path> innerOuts,
      UnaryOperator<String> outName,
      MadeFiles made,
      Volume volume) {
    return made.isInPlace()
        ? new InPlaceDestination(folders, outName, made, volume)
        : new FolderDestination(folders, innerOuts, outName, made, volume);
  }

  FolderDestination(
      JobFolders folders,
      List<Path> innerOuts,
      UnaryOperator<String> outName,
      MadeFiles made,
      Volume volume) {
    this.made = made;
    this.innerOuts = innerOuts;
    this.folders = folders;
    out = folders.out() == null ? null : new Folder(folders.out());
    this.outName = outName;
    this.volume = volume;
    fingerprinter = new Fingerprinter(volume, _ -> {});
  }

  @Override
  public boolean hasOutputs() {
    return folders.out() != null;
  }

  @Override
  public Volume volume() {
    return volume;
  }

  @Override
  public String mainOutput(String input) {
    return hasOutputs() ? outName.apply(input) : "";
  }

  @Override
  public boolean isMadeElsewhere(String name) {
    if (made.isEmpty()) {
      return false;
    }
    String path = Names.whole(RealPaths.orAsGiven(locate(""))) + "/" + name;
    return made.isOfOtherStep(path) && !made.isOfThisStep(path);
  }

  @Override
  public StoredFiles files() {
    return new FolderFiles(requireNonNull(folders.out()), fingerprinter);
  }

  @Override
  public Path locate(String name) {
    return requireNonNull(out).locate(name);
  }

  @Override
  public boolean exists(String name) {
    return stat(name, NOFOLLOW_LINKS) != null;
  }

  /** Null if nothing can be reached under this name. */
  @Nullable Stat stat(String name, LinkOption... options) {
    return requireNonNull(out).statIfReachable(name, options);
  }

  @Override
  public boolean ignoresCase() throws IOException {
    Path upperCase = locate(JobFolders.OWN_FOLDER.toUpperCase(Locale.ROOT));
    return Files.exists(upperCase) && Files.isSameFile(upperCase, locate(JobFolders.OWN_FOLDER));
  }

  @Override
  public @Nullable String objection(String folder) throws IOException {
    Path real = RealPaths.of(locate(folder));
    Path top = RealPaths.of(locate(""));
    String elsewhere = objectionToPlace(real, top);
    if (elsewhere != null) {
      return elsewhere;
    }
    for (Path inner : innerOuts) {
      if (real.startsWith(inner)) {
        return Destination.ofAnotherStep(Names.whole(inner));
      }
    }
    Path state = RealPaths.of(folders.state());
    return real.startsWith(top.resolve(JobFolders.OWN_FOLDER))
            || (real.startsWith(state) && state.startsWith(top))
        ? "that is where stet keeps its state"
        : null;
  }

  /** Why a folder is too far from {@code out}, or null. Both paths are real. */
  @Nullable String objectionToPlace(Path folder, Path top) throws IOException {
    return folder.startsWith(top) ? null : "a link leads it out of out, to " + Names.whole(folder);
  }

  @Override
  public boolean isAnothers(Output recorded) {
    Stat stat = stat(recorded.name(), NOFOLLOW_LINKS);
    return isInInnerOut(recorded.name())
        || (stat != null && !stat.isFolder() && !matches(recorded));
  }

  private boolean isInInnerOut(String name) {
    return innerOuts.stream()
        .anyMatch(inner -> RealPaths.nameUnder(inner, locate(name)).isPresent());
  }

  @Override
  public @Nullable OpenFolder open(String folder, int outputs) {
    return out == null ? null : out.open(folder, outputs);
  }

  @Override
  public @Nullable Output ifSame(Output recorded, boolean readAll) throws IOException {
    Stat stat = requireNonNull(out).stat(recorded.name(), NOFOLLOW_LINKS);
    if (!recorded.fits(stat)) {
      return null;
    }
    if (!readAll && stat.stamp().mtime() == recorded.mtime() && stat.isLink() == recorded.link()) {
      return recorded;
    }
    Output found = Output.read(recorded.name(), locate(recorded.name()), stat, fingerprinter);
    return found.digest().equals(recorded.digest()) ? found : null;
  }

  /** The names of the files and links at or below a name. */
  public Set<String> filesIn(String name) throws IOException {
    SortedMap<String, Stat> leaves = Trees.leaves(locate(name), name);
    leaves.values().removeIf(Stat::isFolder);
    return leaves.keySet();
  }

  @Override
  public List<Output> readWithSidecars(String main) throws IOException {
    Map<String, Stat> leaves = Trees.leaves(locate(main), main);
    for (String companion : Companions.BUILT_IN.lastingOf(main)) {
      String name = Names.join(Names.folder(main), companion);
      if (Files.isRegularFile(locate(name))) {
        leaves.putAll(Trees.leaves(locate(name), name));
      }
    }
    return read(leaves);
  }

  List<Output> read(Map<String, Stat> leaves) throws IOException {
    List<Output> outputs = new ArrayList<>();
    for (Map.Entry<String, Stat> leaf : leaves.entrySet()) {
      outputs.add(
          Output.read(leaf.getKey(), locate(leaf.getKey()), leaf.getValue(), fingerprinter));
    }
    return outputs;
  }

  @Override
  public @Nullable String missingPart(String main) {
    if (!Files.exists(locate(main))) {
      return main;
    }
    return Files.isDirectory(locate(main)) ? null : Destination.super.missingPart(main);
  }

  @Override
  public List<StagedFile> readStaged(Path folder, String main) throws IOException {
    SortedMap<String, Stat> leaves = Trees.stagedLeaves(folder);
    if (!isInPlace()
        && !leaves.containsKey(Names.name(main))
        && !Files.exists(Names.resolve(folder, Names.name(main)), NOFOLLOW_LINKS)) {
      throw new FileSystemException(
          main, null, "it was removed before it could be published. validate must leave it.");
    }
    List<Path> files = new ArrayList<>();
    leaves.forEach(
        (name, stat) -> {
          if (stat.isFile()) {
            files.add(Names.resolve(folder, name));
          }
        });
    Durable.syncFiles(files);
    List<StagedFile> staged = new ArrayList<>();
    List<Path> staying = new ArrayList<>();
    Set<String> checked = new HashSet<>();
    for (Map.Entry<String, Stat> leaf : leaves.entrySet()) {
      Path path = Names.resolve(folder, leaf.getKey());
      if (leaf.getValue().isLink() && !isInPlace()) {
        Path realFolder = folder.toRealPath();
        Path finalFolder = RealPaths.of(locate(Names.folder(main)));
        relocateLink(realFolder, leaf.getKey(), finalFolder);
        if (leaf.getKey().equals(Names.name(main))) {
          requireTarget(realFolder, leaf.getKey(), finalFolder);
        }
      }
      // The stamp is taken again, since a share may set the mtime only when the data arrives.
      Stat stat = Stat.of(path, NOFOLLOW_LINKS);
      Output output =
          Output.read(Names.join(stagedAs(main), leaf.getKey()), path, stat, fingerprinter);
      Output published = ifIdentical(output, path, stat);
      if (published != null
          && !isInPlace()
          && !foldersAreAsOpen(output.name(), path, main, checked)) {
        published = null;
      }
      staged.add(new StagedFile(published == null ? output : published, path, published != null));
      if (published != null && stat.isFile()) {
        staying.add(locate(output.name()));
      }
    }
    // The program that wrote a file which stays may not have synced it.
    Durable.syncFiles(staying);
    return staged;
  }

  /**
   * Makes a staged link lead to the same place once it is published. Some links only work from the
   * private folder, as {@code ln -sr} makes them. A link that was written for its final place stays
   * as it is.
   *
   * @param folder the real path of the item's private folder
   * @param published the real path of the folder in {@code out} that its content goes to
   */
  private void relocateLink(Path folder, String name, Path published) throws IOException {
    Path ownFolder = RealPaths.of(locate(JobFolders.OWN_FOLDER));
    Path link = Names.resolve(folder, name);
    Path text = Files.readSymbolicLink(link);
    Path target = link.resolveSibling(text).normalize();
    Path finalFolder = requireNonNull(Names.resolve(published, name).getParent());
    Path wanted = target.startsWith(folder) ? published.resolve(folder.relativize(target)) : target;
    boolean worksFromStaging =
        target.startsWith(folder) || (Files.exists(link) && !target.startsWith(ownFolder));
    if (worksFromStaging && !finalFolder.resolve(text).normalize().equals(wanted)) {
      Trees.makeWritable(requireNonNull(link.getParent()));
      Files.delete(link);
      Files.createSymbolicLink(
          link, finalFolder.equals(wanted) ? Path.of(".") : finalFolder.relativize(wanted));
    }
  }

  /** Refuses a main output that is a link and would lead nowhere. */
  private static void requireTarget(Path folder, String name, Path published) throws IOException {
    Path link = Names.resolve(folder, name);
    Path text = Files.readSymbolicLink(link);
    Path target = published.resolve(text).normalize();
    boolean staged =
        target.startsWith(published) && Files.exists(folder.resolve(published.relativize(target)));
    if (!staged && !Files.exists(target) && !Files.exists(published.resolve(text))) {
      throw new FileSystemException(
          name,
          null,
          "it is a link to "
              + text
              + ", which does not exist. Have the command link to {in}, or make a copy.");
    }
  }

  /**
   * The published file, if it equals the staged one. It is read, because its record may be wrong.
   */
  private @Nullable Output ifIdentical(Output output, Path path, Stat staged) {
    try {
      Stat stat = stat(output.name(), NOFOLLOW_LINKS);
      if (stat == null || (stat.isFile() && (stat.mode() & 0777) != (staged.mode() & 0777))) {
        return null;
      }
      boolean isLong =
          staged.isFile() && stat.isFile() && output.fits(stat) && output.size() > LONG_FILE_BYTES;
      if (isLong && !Arrays.equals(startOf(path), startOf(locate(output.name())))) {
        return null;
      }
      return ifSame(output, true);
    } catch (IOException _) {
      return null;
    }
  }

  /**
   * Whether others have the same rights as in staging to each folder of the main output that holds
   * this file. The owner's rights are left out, since publishing adds to them.
   *
   * @param checked the folders that were compared already. One that differs need only be found
   *     once, since the main output is then exchanged as a whole.
   */
  private boolean foldersAreAsOpen(String name, Path staged, String main, Set<String> checked)
      throws IOException {
    if (!Names.isWithin(name, main) || !checked.add(name)) {
      return true;
    }
    Stat old = stat(name, NOFOLLOW_LINKS);
    if (old != null && old.isFolder() && ((old.mode() ^ Stat.of(staged).mode()) & 077) != 0) {
      return false;
    }
    return foldersAreAsOpen(Names.folder(name), requireNonNull(staged.getParent()), main, checked);
  }

  private static byte[] startOf(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(LONG_FILE_BYTES / 16);
    }
  }

  @Override
  public boolean isVisible(StagedFile file) throws IOException {
    Stat stat = Stat.orNull(file.path(), NOFOLLOW_LINKS);
    return stat != null && file.output().fits(stat);
  }

  @Override
  public Staging staging(Consumer<String> warn) throws IOException {
    return Staging.ofJob(this, folders.state(), warn);
  }

  @Override
  public Staging stagingWithin(Path root, Consumer<String> warn) throws IOException {
    return Staging.ofTask(this, root, warn);
  }

  @Override
  public FolderPublisher publisher() {
    return new FolderPublisher(this);
  }
}
