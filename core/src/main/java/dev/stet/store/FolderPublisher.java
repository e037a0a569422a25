package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Durable;
import dev.stet.files.Folder;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Changes the outputs in a folder, and remembers which folders then need a sync. */
public final class FolderPublisher implements Publisher {
  /** The names in one folder that have more than so many dots. */
  private record LongerNames(int dots, NavigableSet<String> names) {}

  private final FolderDestination destination;
  private final SetAside aside;
  private final Set<String> allowed = new HashSet<>();
  private final Set<String> onStagingDevice = new HashSet<>();
  private final NavigableSet<String> prepared = new TreeSet<>();
  private final Set<String> changed = new HashSet<>();
  private final Map<String, LongerNames> listed = new HashMap<>();

  FolderPublisher(FolderDestination destination) {
    this.destination = destination;
    aside = new SetAside(destination);
  }

  @Override
  public Destination destination() {
    return destination;
  }

  @Override
  public Published replace(OutputChange change, Consumer<String> warn) throws IOException {
    String main = change.main();
    List<Output> obsolete = change.obsolete();
    List<StagedFile> mainFiles =
        change.files().stream().filter(file -> change.isInMain(file.output())).toList();
    boolean differs =
        mainFiles.stream().anyMatch(file -> !file.unchanged())
            || obsolete.stream().anyMatch(change::isInMain);
    checkRoom(main, change.folder(), change.files());
    boolean isFolder =
        mainFiles.stream()
            .anyMatch(file -> file.output().isFolder() || !file.output().name().equals(main));
    Set<String> foreign =
        differs && isFolder && destination.exists(main) ? foreignFiles(change) : new HashSet<>();
    if (change.altersAnything()) {
      setAllViewerFilesAside(change, isFolder, foreign, warn);
    }
    // A folder in the project may be a user's, with its own rights, so it is never exchanged.
    boolean whole = differs && isFolder && foreign.isEmpty() && !destination.isInPlace();
    for (Output output : obsolete) {
      if (!whole || !change.isInMain(output)) {
        delete(output, change.oldMain());
      }
    }
    for (StagedFile file : destination.isInPlace() ? change.files() : List.<StagedFile>of()) {
      createAsStaged(Names.folder(file.output().name()), change.folder());
    }
    for (StagedFile file : change.files()) {
      if (!change.isInMain(file.output())) {
        put(file, main);
      }
    }
    if (!whole || !putFolder(change.folder(), main, mainFiles)) {
      for (Output output : whole ? obsolete : List.<Output>of()) {
        delete(output, change.oldMain());
      }
      for (StagedFile file : mainFiles) {
        put(file, main);
      }
    }
    if (!foreign.isEmpty()) {
      warn.accept(
          destination.describe(foreign.iterator().next())
              + (foreign.size() > 1 ? ", with " + (foreign.size() - 1) + " more," : "")
              + " lies in the output folder that was just replaced, and stet has no record of it, so it stays. If it is left from an older output, delete it.");
    }
    return () -> change.files().stream().map(StagedFile::output).toList();
  }

  /** Creates a folder and those above it, with the rights that the command gave others. */
  private void createAsStaged(String folder, Path staging) throws IOException {
    if (!folder.isEmpty() && !destination.exists(folder)) {
      createAsStaged(Names.folder(folder), staging);
      Path made = Files.createDirectories(destination.locate(folder));
      int mode = Stat.of(made).mode();
      int wanted = (mode & ~077) | (Stat.of(Names.resolve(staging, folder)).mode() & 077);
      if (wanted != mode) {
        Files.setAttribute(made, "unix:mode", wanted & 07777);
      }
      prepared.remove(folder);
    }
  }

  /** Puts one earlier file, link or empty folder of the item with this main output in its place. */
  public void putBack(StagedFile file, String main, Owners owners, Consumer<String> warn)
      throws IOException {
    String name = file.output().name();
    checkName(name);
    setAllViewerFilesAside(
        new OutputChange(name, name, file.path(), List.of(file), List.of(), List.of(), owners),
        false,
        new HashSet<>(),
        warn);
    put(file, main);
  }

  /** The files in a published folder that stet did not put there. */
  private Set<String> foreignFiles(OutputChange change) throws IOException {
    Set<String> files = destination.filesIn(change.main());
    change.previous().forEach(output -> files.remove(output.name()));
    if (destination.isInPlace()) {
      change.files().forEach(file -> files.remove(file.output().name()));
      files.removeIf(name -> Names.name(name).startsWith("."));
    }
    return files;
  }

  /**
   * This comes before any rename, so that no crash leaves a new output beside an old viewer's file.
   */
  private void setAllViewerFilesAside(
      OutputChange change, boolean isFolder, Set<String> foreign, Consumer<String> warn)
      throws IOException {
    String main = change.main();
    boolean replaces = !change.previous().isEmpty() || destination.exists(main);
    Set<String> own = new LinkedHashSet<>(List.of(main));
    change.files().forEach(file -> own.add(file.output().name()));
    for (String dataset : own) {
      boolean inFolder = isFolder && !dataset.equals(main) && Names.isWithin(dataset, main);
      Set<String> longerNames =
          replaces && !inFolder && !destination.isInPlace() ? extending(dataset) : Set.of();
      Predicate<String> exists =
          name ->
              !own.contains(name)
                  && (!inFolder || foreign.contains(name))
                  && hasContent(name)
                  && !destination.isMadeElsewhere(name);
      foreign.removeAll(setViewerFilesAside(change, dataset, longerNames, exists, warn));
    }
  }

  @Override
  public void checkName(String name) throws IOException {
    String folder = Destination.folderOf(name);
    if (!allowed.contains(folder)) {
      Publisher.super.checkName(name);
      allowed.add(folder);
    }
  }

  @Override
  public StagedFile compareAgain(StagedFile file) throws IOException {
    Output output = file.output();
    if (!file.unchanged()) {
      return file;
    }
    Stat published = Stat.orNull(destination.locate(output.name()), NOFOLLOW_LINKS);
    if (published != null
        && output.fits(published)
        && (output.isFolder() || published.stamp().mtime() == output.mtime())) {
      return file;
    }
    long mtime =
        output.isFolder() ? output.mtime() : Stat.of(file.path(), NOFOLLOW_LINKS).stamp().mtime();
    return new StagedFile(output.stamped(mtime, ""), file.path(), false);
  }

  /**
   * Refuses files that must be copied to another file system and would fill it, before old ones go.
   */
  private void checkRoom(String main, Path staging, List<StagedFile> files) throws IOException {
    String folder = Names.folder(main);
    if (folder.isEmpty() || onStagingDevice.contains(folder)) {
      return;
    }
    Path target = RealPaths.nearestExisting(destination.locate(folder));
    if (Stat.of(target).device() == Stat.of(staging).device()) {
      onStagingDevice.add(folder);
      return;
    }
    long bytes =
        files.stream()
            .filter(file -> !file.unchanged())
            .mapToLong(file -> file.output().size())
            .sum();
    FileStore store = Files.getFileStore(target);
    // Some shares report no size at all.
    if (store.getTotalSpace() > 0 && store.getUsableSpace() < bytes) {
      throw new NoRoomException(target);
    }
  }

  /**
   * Whether this is a file with content. SQLite leaves an empty log beside a database that was only
   * read.
   */
  private boolean hasContent(String name) {
    Stat stat = destination.stat(name);
    return stat != null && stat.isFile() && stat.stamp().size() > 0;
  }

  /**
   * The names beside an output that start with its own and a dot. Only a listing can show them. A
   * run keeps the names that have more dots than the output, which are few, and lists the folder
   * again only for an output with fewer dots.
   */
  private Set<String> extending(String name) throws IOException {
    String folder = Names.folder(name);
    int dots = dotsIn(Names.name(name));
    LongerNames known = listed.get(folder);
    if (known == null || known.dots > dots) {
      known = new LongerNames(dots, new TreeSet<>());
      Path place = destination.locate(folder);
      if (Files.isDirectory(place) && Files.isReadable(place)) {
        for (String each : new Folder(place).list("")) {
          if (dotsIn(each) > dots) {
            known.names.add(Names.join(folder, each));
          }
        }
      }
      listed.put(folder, known);
    }
    // "/" is the character after the dot.
    return known.names.subSet(name + ".", name + "/");
  }

  private static int dotsIn(String name) {
    int dots = 0;
    for (int at = name.indexOf('.'); at >= 0; at = name.indexOf('.', at + 1)) {
      dots++;
    }
    return dots;
  }

  @Override
  public String setAside(String name, String main) throws IOException {
    makeOwnFoldersWritable(name, main);
    changed.add(Names.folder(name));
    return Names.whole(aside.move(destination.locate(name), name));
  }

  /**
   * Deletes a recorded output, and the folders that this leaves empty.
   *
   * @param main the main output of the same item. Folders beside or in it are the item's own.
   */
  @Override
  public void delete(Output output, String main) throws IOException {
    checkName(output.name());
    makeOwnFoldersWritable(output.name(), main);
    Path path = destination.locate(output.name());
    removeTemporary(path);
    Stat stat = Stat.orNull(path, NOFOLLOW_LINKS);
    if (stat != null
        && output.versions().stream().noneMatch(version -> version.isFolder() == stat.isFolder())) {
      return;
    }
    for (String each = output.name(); !each.isEmpty(); each = Names.folder(each)) {
      changed.add(Names.folder(each));
      Path place = destination.locate(each);
      boolean present =
          each.length() == output.name().length()
              ? stat != null
              : Files.isDirectory(place, NOFOLLOW_LINKS);
      boolean isFolder = each.length() < output.name().length() || output.isFolder();
      if (present && ((isFolder && destination.keepsFolder(each)) || !remove(place))) {
        return;
      }
      prepared.remove(each);
    }
  }

  /** Puts a staged file, link or empty folder in its place in one step. */
  private void put(StagedFile file, String main) throws IOException {
    String name = file.output().name();
    Path target = destination.locate(name);
    makeOwnFoldersWritable(name, main);
    prepare(name);
    if (file.unchanged()) {
      removeTemporary(target);
      return;
    }
    if (file.output().isFolder()) {
      Files.createDirectories(target);
      return;
    }
    Stat inTheWay = destination.stat(name, NOFOLLOW_LINKS);
    if (inTheWay != null && inTheWay.isFolder()) {
      throw new FileSystemException(
          Names.whole(target), null, "a folder that stet did not make is in the way. Move it.");
    }
    try {
      move(file.path(), target);
    } catch (AtomicMoveNotSupportedException _) {
      copyAcross(file.path(), target);
    }
  }

  /**
   * Exchanges a whole folder, so that no reader sees old and new files mixed. A rename cannot
   * replace a folder, so the old one is moved away first.
   *
   * @param staging the private folder that holds it
   * @return false if it lies on another file system, and must be published file by file
   */
  private boolean putFolder(Path staging, String name, List<StagedFile> files) throws IOException {
    Path staged = Names.resolve(staging, Names.name(name));
    Path old = staging.resolveSibling(staging.getFileName() + ".old");
    Path target = destination.locate(name);
    prepare(name);
    for (StagedFile file : files) {
      if (file.unchanged() && Files.isRegularFile(file.path(), NOFOLLOW_LINKS)) {
        Files.setLastModifiedTime(
            file.path(), FileTime.from(file.output().mtime(), TimeUnit.NANOSECONDS));
      }
    }
    Trees.makeWritable(staged);
    Durable.syncFolders(staged);
    boolean existed = Files.exists(target, NOFOLLOW_LINKS);
    try {
      if (existed) {
        if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
          Trees.makeWritable(target);
        }
        Files.move(target, old, ATOMIC_MOVE);
      }
      move(staged, target);
    } catch (IOException e) {
      if (existed && Files.exists(old, NOFOLLOW_LINKS)) {
        Files.move(old, target, ATOMIC_MOVE);
      }
      if (e instanceof AtomicMoveNotSupportedException) {
        return false;
      }
      throw e;
    }
    prepared.remove(name);
    prepared.subSet(name + '/', name + (char) ('/' + 1)).clear();
    Trees.delete(old);
    return true;
  }

  @Override
  public void sync() throws IOException {
    for (String folder : changed) {
      if (Files.isDirectory(destination.locate(folder))) {
        Durable.syncFolder(destination.locate(folder));
      }
    }
    changed.clear();
  }

  private static void move(Path staged, Path target) throws IOException {
    try {
      Files.move(staged, target, ATOMIC_MOVE);
    } catch (AccessDeniedException _) {
      Trees.makeWritable(requireNonNull(staged.getParent()));
      Files.move(staged, target, ATOMIC_MOVE);
    }
  }

  /**
   * The folders between the main output's folder and a file came from the command, with any mode.
   */
  private void makeOwnFoldersWritable(String name, String main) throws IOException {
    String folder = Names.folder(name);
    if (folder.length() > Names.folder(main).length()) {
      makeOwnFoldersWritable(folder, main);
      if (Files.isDirectory(destination.locate(folder), NOFOLLOW_LINKS)) {
        Trees.makeWritable(destination.locate(folder));
      }
    }
  }

  /**
   * A run that died may have made a folder without syncing its parent, so each run syncs that once.
   */
  private void prepare(String name) throws IOException {
    if (prepared.isEmpty()) {
      Durable.syncFoldersAbove(destination.locate(""));
    }
    String folder = Names.folder(name);
    changed.add(folder);
    if (!prepared.contains(folder)) {
      createFolder(folder);
    }
    while (prepared.add(folder) && !folder.isEmpty()) {
      folder = Names.folder(folder);
      changed.add(folder);
    }
  }

  private void createFolder(String folder) throws IOException {
    for (String each = folder;
        !each.isEmpty() && !Files.isDirectory(destination.locate(each));
        each = Names.folder(each)) {
      if (destination.exists(each)) {
        throw new FileSystemException(
            Names.whole(destination.locate(each)),
            null,
            "a file stands where this output needs a folder. Move it, or run `stet clean` if it is a kept output.");
      }
    }
    Files.createDirectories(destination.locate(folder));
  }

  private static boolean remove(Path path) throws IOException {
    try {
      Files.deleteIfExists(path);
      return true;
    } catch (IOException e) {
      // A folder that holds other files, or is a mount point, stays.
      if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
        return false;
      }
      throw e;
    }
  }

  /**
   * The name of a temporary file beside an output. It is fixed, so that a later run finds what a
   * dead one left.
   */
  static Path temporaryFor(Path target) {
    return target.resolveSibling(".stet-" + Ids.hexOf(Names.last(target)) + ".tmp");
  }

  private static void removeTemporary(Path target) throws IOException {
    Path temporary = temporaryFor(target);
    if (Files.exists(temporary, NOFOLLOW_LINKS)) {
      Files.delete(temporary);
    }
  }

  /** Publishes into a subfolder of {@code out} that is another file system. */
  private static void copyAcross(Path staged, Path target) throws IOException {
    Path copy = temporaryFor(target);
    try {
      // The attributes are not copied, so that the copy gets its group as any new file there would.
      Files.copy(staged, copy, REPLACE_EXISTING, NOFOLLOW_LINKS);
      if (!Files.isSymbolicLink(copy)) {
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(staged));
        int mode = Stat.of(staged).mode();
        if (Stat.of(copy).mode() != mode) {
          Files.setAttribute(copy, "unix:mode", mode & 07777);
        }
        Durable.syncFile(copy);
      }
      Files.move(copy, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(copy);
    }
  }
}
