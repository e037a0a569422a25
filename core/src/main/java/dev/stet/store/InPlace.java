package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Durable;
import dev.stet.files.Folder;
import dev.stet.files.Ids;
import dev.stet.files.IoRunnable;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Lets one command write its outputs in place, and then makes it look as if it had written them in
 * its private folder. From there on, nothing needs to know of {@code makes}.
 *
 * <p>Whatever has the paths of the outputs is moved into a folder of the item's, beside staging,
 * and is put back when the command has ended. One synced file in that folder says how far a run
 * that died had come. It lists the paths, and has one of two names:
 *
 * <ul>
 *   <li>{@code moving}: old files are on their way there or back, and nothing in place is new.
 *   <li>{@code running}: all old files are there, so all that is in place is the command's.
 * </ul>
 */
public final class InPlace implements Closeable {
  /** The name of a step's folder for old outputs, if that lies in the step's state. */
  public static final String ASIDE = "aside.d";

  private static final String MOVING = "moving";
  private static final String RUNNING = "running";
  private static final String OLD = "old";

  /** Has an empty file for each folder of {@code makes} that was there before its command ran. */
  private static final String STANDING_FOLDERS = JobFolders.OWN_FOLDER + "/folders.d";

  /**
   * Has an empty file for each folder of {@code makes} that its command created when it last ran.
   */
  private static final String CREATED_FOLDERS = JobFolders.OWN_FOLDER + "/created.d";

  private final Path job;
  private final Path own;
  private final List<MadePath> paths;
  private final Consumer<String> warn;

  private InPlace(Path job, Path own, List<MadePath> paths, Consumer<String> warn) {
    this.job = job;
    this.own = own;
    this.paths = paths;
    this.warn = warn;
  }

  /** Clears the way for an item's command. {@code aside} is its step's folder for that. */
  static InPlace begin(Destination destination, Path aside, String key, Consumer<String> warn)
      throws IOException {
    Path job = destination.locate("");
    Path own = aside.resolve(Ids.hexOf(key));
    // A Slurm task may have died while it ran this item.
    recoverItem(job, own, warn);
    InPlace item = new InPlace(job, own, destination.madeInPlace(key), warn);
    try {
      item.moveAside(destination);
      return item;
    } catch (IOException | RuntimeException e) {
      item.close();
      throw e;
    }
  }

  /** Puts back all that a run which died had moved into this folder. It needs the lock. */
  public static void recover(Path job, Path aside, Consumer<String> warn) throws IOException {
    if (Files.isDirectory(aside)) {
      for (Path own : Trees.list(aside)) {
        recoverItem(job, own, warn);
      }
      Files.delete(aside);
    }
  }

  private static void recoverItem(Path job, Path own, Consumer<String> warn) throws IOException {
    if (Files.isDirectory(own)) {
      // A killed run may have renamed the list without a sync, and its name decides the rest.
      Durable.syncFolder(own);
      byte[] list =
          Files.exists(own.resolve(RUNNING))
              ? Files.readAllBytes(own.resolve(RUNNING))
              : new byte[0];
      List<MadePath> paths =
          Stream.of(Names.decode(list).split("\0"))
              .filter(text -> !text.isEmpty())
              .map(MadePath::of)
              .toList();
      new InPlace(job, own, paths, warn).close();
    }
  }

  /**
   * Notes which of an item's folders its command may count on. One that was there before stet made
   * anything in it stays, and is only emptied. Any other is moved aside whole, since the command
   * creates it, and might fail or nest it if it were there.
   *
   * @param hasFailed whether the item's last try failed, so that a user may have added the folder
   */
  public static void noteFolders(
      Destination destination, String key, List<Output> recorded, boolean hasFailed)
      throws IOException {
    for (MadePath path : destination.madeInPlace(key)) {
      if (!path.isFolder() || path.isGlob()) {
        continue;
      }
      Path folder = destination.locate(path.name());
      Path job = destination.locate("");
      Path standing = markOf(job, STANDING_FOLDERS, path.name());
      if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
        Files.deleteIfExists(standing);
        continue;
      }
      boolean isRecorded = recorded.stream().anyMatch(output -> path.covers(output.name()));
      // A run that is cut off while it publishes may leave an empty folder, which is no user's.
      boolean mayBeUsers = hasFailed && !Files.exists(markOf(job, CREATED_FOLDERS, path.name()));
      if (!isRecorded || (mayBeUsers && Trees.list(folder).isEmpty())) {
        createMark(standing);
      }
    }
  }

  private static Path markOf(Path job, String marks, String folder) {
    return job.resolve(marks).resolve(Ids.hexOf(folder));
  }

  /** Also syncs a mark that exists, because a killed run may have made it without a sync. */
  private static void createMark(Path mark) throws IOException {
    Path marks = requireNonNull(mark.getParent());
    Durable.createFolders(marks);
    Files.write(mark, new byte[0]);
    Durable.syncFolder(marks);
    Durable.syncFolder(requireNonNull(marks.getParent()));
  }

  private void moveAside(Destination destination) throws IOException {
    Durable.createFolders(own);
    for (MadePath path : paths) {
      String folder = path.isGlob() ? path.folder() : Destination.folderOf(path.name());
      String objection =
          path.isSidecar()
              ? null
              : destination.objection(path.isFolder() && !path.isGlob() ? path.name() : folder);
      if (objection != null) {
        throw new FileSystemException(path.name(), null, objection);
      }
      Durable.createFolders(Names.resolve(job, path.folder()));
    }
    Files.write(
        own.resolve(MOVING),
        Names.bytes(String.join("\0", paths.stream().map(MadePath::text).toList())));
    Durable.syncFile(own.resolve(MOVING));
    moveAll(present(), own.resolve(OLD), true);
    rename(MOVING, RUNNING);
  }

  /** Moves what the command made into its private folder, under its paths from the job's folder. */
  public void collect(Path folder) throws IOException {
    uninterrupted(
        () -> {
          moveAll(present(), folder, false);
          for (MadePath path : paths) {
            if (isStanding(path)) {
              Files.createDirectories(Names.resolve(folder, path.name()));
            } else if (path.isFolder() && !path.isGlob()) {
              noteCreation(path, Files.isDirectory(Names.resolve(folder, path.name())));
            }
          }
        });
  }

  private void noteCreation(MadePath folder, boolean isCreated) throws IOException {
    Path mark = markOf(job, CREATED_FOLDERS, folder.name());
    if (!isCreated) {
      Files.deleteIfExists(mark);
    } else if (!Files.exists(mark)) {
      createMark(mark);
    }
  }

  /**
   * Puts the old files back. What is in their way is set aside, since a user may have written it.
   */
  @Override
  public void close() throws IOException {
    uninterrupted(
        () -> {
          SetAside aside = new SetAside(job.resolve(JobFolders.OWN_FOLDER));
          if (Files.exists(own.resolve(RUNNING))) {
            for (String name : present()) {
              setAside(name, aside);
            }
            // A name that the command or a killed run has removed must not return with the power.
            for (String folder : folders()) {
              Durable.syncFolder(Names.resolve(job, folder));
            }
            rename(RUNNING, MOVING);
          }
          if (Files.exists(own.resolve(OLD))) {
            putBack("", aside);
          }
          Trees.delete(own);
        });
  }

  /**
   * The folders on the way to a moved name are in {@link #OLD} too, so those that exist are merged.
   */
  private void putBack(String folder, SetAside aside) throws IOException {
    Path old = Names.resolve(own.resolve(OLD), folder);
    for (String each : new Folder(old).list("")) {
      String name = Names.join(folder, each);
      Path target = Names.resolve(job, name);
      if (Files.isDirectory(Names.resolve(old, each), NOFOLLOW_LINKS)
          && Files.isDirectory(target)) {
        putBack(name, aside);
        continue;
      }
      if (Files.exists(target, NOFOLLOW_LINKS)) {
        setAside(name, aside);
      }
      Files.move(Names.resolve(old, each), target, ATOMIC_MOVE);
    }
    Durable.syncFolder(Names.resolve(job, folder));
  }

  private void setAside(String name, SetAside aside) throws IOException {
    warn.accept(
        "a command was cut off while it wrote "
            + name
            + ". What it left is kept in "
            + Names.whole(aside.move(Names.resolve(job, name), name))
            + ", and the earlier outputs are back in place.");
  }

  /** The names that have the item's paths now. None lies in another. */
  private List<String> present() throws IOException {
    Set<String> names = new TreeSet<>();
    for (MadePath path : paths) {
      if (isStanding(path)) {
        new Folder(job).list(path.name()).forEach(each -> names.add(Names.join(path.name(), each)));
      } else {
        names.addAll(path.find(job));
      }
    }
    return names.stream().filter(name -> !Names.isWithinAny(Names.folder(name), names)).toList();
  }

  /** The existing folders in which a name may have one of the item's paths. */
  private Set<String> folders() throws IOException {
    Set<String> folders = new TreeSet<>();
    for (MadePath path : paths) {
      addFolders(path, isStanding(path) ? path.name() : path.folder(), folders);
    }
    return folders;
  }

  private void addFolders(MadePath path, String folder, Set<String> folders) throws IOException {
    if (!Files.isDirectory(Names.resolve(job, folder))) {
      return;
    }
    folders.add(folder);
    if (path.isGlob()) {
      for (String each : new Folder(job).list(folder)) {
        String name = Names.join(folder, each);
        if (path.mayLieIn(name) && !Files.isSymbolicLink(Names.resolve(job, name))) {
          addFolders(path, name, folders);
        }
      }
    }
  }

  private boolean isStanding(MadePath path) {
    return path.isFolder() && !path.isGlob() && isStanding(job, path.name());
  }

  /** Whether a folder of {@code makes} was there before its command ran, and still is. */
  static boolean isStanding(Path job, String folder) {
    return Files.exists(markOf(job, STANDING_FOLDERS, folder))
        && Files.isDirectory(Names.resolve(job, folder), NOFOLLOW_LINKS);
  }

  private void moveAll(List<String> names, Path to, boolean durably) throws IOException {
    Set<String> folders = new LinkedHashSet<>();
    for (String name : names) {
      Path place = Names.resolve(job, name);
      Path folder = Names.resolve(to, Names.folder(name));
      if (folders.add(Names.folder(name))) {
        if (durably) {
          Durable.createFolders(folder);
        } else {
          Files.createDirectories(folder);
        }
      }
      if (Files.isDirectory(place, NOFOLLOW_LINKS)) {
        Trees.makeWritable(place);
      }
      Files.move(place, Names.resolve(to, name), ATOMIC_MOVE);
    }
    for (String folder : folders) {
      if (durably) {
        Durable.syncFolder(Names.resolve(to, folder));
      }
      Durable.syncFolder(Names.resolve(job, folder));
    }
  }

  private void rename(String from, String to) throws IOException {
    Files.move(own.resolve(from), own.resolve(to), ATOMIC_MOVE);
    Durable.syncFolder(own);
  }

  /**
   * An interrupt would fail the next sync, and a run that stops must still put the old files back.
   */
  private static void uninterrupted(IoRunnable work) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      work.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
