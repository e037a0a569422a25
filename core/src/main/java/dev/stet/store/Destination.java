package dev.stet.store;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.files.OpenFolder;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's outputs are. A destination examines them, a {@link Staging} holds them while they
 * are made, and a {@link Publisher} changes them. Outputs are named by their paths below {@code
 * out}. Several threads use it.
 */
public interface Destination {
  /** The {@link #objection} to a folder in which another step publishes. */
  static String ofAnotherStep(String itsOut) {
    return "another step has "
        + itsOut
        + " as its out, and the two would overwrite each other's files. Give the steps folders side by side";
  }

  /** False for a job without {@code out}, whose command runs for its effect. */
  boolean hasOutputs();

  /** Whether outputs are made on one machine's scratch disk, and then sent away. */
  default boolean isRemote() {
    return false;
  }

  Volume volume();

  /** Says that outputs will soon be checked. */
  default void expectChecks() {}

  /** The name of an item's main output, or "" for a job without {@code out}. */
  String mainOutput(String key);

  /** Whether this is an {@link InPlaceDestination}. */
  default boolean isInPlace() {
    return false;
  }

  /** What an item writes in place. The first entry gives the name of its main output. */
  default List<MadePath> madeInPlace(String key) {
    return List.of();
  }

  /** Whether another step makes a file of this name in place, and this one does not. */
  default boolean isMadeElsewhere(String name) {
    return false;
  }

  /** Whether a folder stays when its last output goes, since commands or a user count on it. */
  default boolean keepsFolder(String name) {
    return false;
  }

  /** The files without a record in the folders that an item's command creates in place. */
  default Set<String> straysAmong(String key, List<Output> recorded) throws IOException {
    return Set.of();
  }

  /** The folder of outputs that an item's private folder stands for. */
  default String stagedAs(String main) {
    return Names.folder(main);
  }

  /** Where a main output lies in its item's private folder. */
  default Path staged(Path folder, String main) {
    return Names.resolve(folder, Names.name(main));
  }

  /** Where the command of an item with this private folder writes its main output. */
  default Path writtenAt(Path folder, String main) {
    return staged(folder, main);
  }

  /** The outputs as a later step reads them. */
  StoredFiles files();

  /** The path of an output. For a bucket that is only a name, at which nothing exists. */
  default Path locate(String name) {
    return files().locate(name);
  }

  default String describe(String name) {
    return files().describe(name);
  }

  boolean exists(String name);

  /** Whether names that differ only in case are one name. */
  boolean ignoresCase() throws IOException;

  /** The folder that decides whether an output may have this name: see {@link #objection}. */
  static String folderOf(String name) {
    return name.equals(JobFolders.OWN_FOLDER) ? name : Names.folder(name);
  }

  /** Why no output may be written in this folder, or null if one may. */
  @Nullable String objection(String folder) throws IOException;

  /**
   * Returns an output as it is now, or null if its content differs from the record. Without {@code
   * readAll}, only one with a new stamp is read.
   *
   * @throws NoSuchFileException if it is missing
   */
  @Nullable Output ifSame(Output recorded, boolean readAll) throws IOException;

  /** Compares outputs with their records by {@link #ifSame}, up to the first that has a fault. */
  default OutputCheck check(List<Output> outputs, boolean readAll) {
    List<Output> restamped = null;
    for (int i = 0; i < outputs.size(); i++) {
      Output recorded = outputs.get(i);
      Output found;
      try {
        found = ifSame(recorded, readAll);
      } catch (NoSuchFileException _) {
        return OutputCheck.faulty(recorded, "is missing");
      } catch (IOException e) {
        return OutputCheck.faulty(recorded, "cannot be read: " + Causes.of(e));
      }
      if (found == null) {
        return OutputCheck.faulty(recorded, "was altered");
      }
      if (found.mtime() != recorded.mtime()
          || found.link() != recorded.link()
          || !found.tag().equals(recorded.tag())) {
        restamped = restamped == null ? new ArrayList<>(outputs) : restamped;
        restamped.set(i, found);
      }
    }
    return restamped == null ? OutputCheck.INTACT : new OutputCheck(null, restamped);
  }

  /**
   * Whether a file that stet may not delete has the name of this recorded output: one that differs
   * from the record, or that lies in the {@code out} of another step. The file is read.
   */
  boolean isAnothers(Output recorded);

  /** Whether the published file is one of the versions that are on record under its name. */
  default boolean matches(Output recorded) {
    return recorded.versions().stream()
        .anyMatch(version -> check(List.of(version), !isRemote()).fault() == null);
  }

  /**
   * Opens a folder for a quick look at so many outputs. It is null where only {@link #check} can
   * tell.
   */
  default @Nullable OpenFolder open(String folder, int outputs) {
    return null;
  }

  /** Reads a main output that has no record, and the sidecars that its format is known to have. */
  List<Output> readWithSidecars(String main) throws IOException;

  /**
   * What keeps a published main output from being readable, or null: a broken link or a missing
   * part.
   */
  default @Nullable String missingPart(String main) {
    return Formats.missingPartOfOutput(main, this::exists);
  }

  /**
   * Reads what an item left in its private folder, compares it with what is published, and gets it
   * ready to be published at once.
   */
  List<StagedFile> readStaged(Path folder, String main) throws IOException;

  /** Whether a file that another machine staged shows here yet. */
  boolean isVisible(StagedFile file) throws IOException;

  /** Opens the job's staging, and removes what a run that died left there. It needs the lock. */
  Staging staging(Consumer<String> warn) throws IOException;

  /** The staging of one Slurm task, for a run whose own staging is {@code root}. */
  Staging stagingWithin(Path root, Consumer<String> warn) throws IOException;

  /** It needs the lock. */
  Publisher publisher();
}
