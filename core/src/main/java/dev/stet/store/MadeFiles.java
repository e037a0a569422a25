package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.settings.Keys;
import dev.stet.settings.MadeBySteps;
import dev.stet.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the steps of a pipeline make in place, as one step sees it. Such files lie among the
 * project's own, so only their names tell them apart. Paths are absolute.
 */
public final class MadeFiles {
  private final boolean inPlace;
  private final String directory;
  private final Function<String, List<MadePath>> declared;
  private final List<MadePath> own;
  private final List<MadePath> after;
  private final List<MadePath> beside;
  private final List<MadePath> others;
  private final List<Path> otherFolders;

  /**
   * Describes one step.
   *
   * @param globs cover what any of its items makes
   * @param declared gives the entries of {@code makes} for an item's key
   */
  public MadeFiles(Settings job, List<String> globs, Function<String, List<MadePath>> declared) {
    this.declared = declared;
    MadeBySteps steps = job.get(Keys.MADE_BY_STEPS);
    inPlace = job.runsInPlace();
    otherFolders = job.get(Keys.PIPELINE_FOLDERS);
    own = parse(globs);
    after = parse(steps.after());
    beside = parse(steps.beside());
    others = parse(steps.before());
    others.addAll(beside);
    others.addAll(after);
    directory = isEmpty() ? "" : Names.whole(RealPaths.orAsGiven(job.directory()));
  }

  /** For an operation that reads no template of the job itself. */
  public static MadeFiles ofOthers(Settings job) {
    return new MadeFiles(job, List.of(), _ -> List.of());
  }

  /** Reads the globs of a step. */
  public static List<MadePath> parse(List<String> globs) {
    List<MadePath> paths = new ArrayList<>();
    for (String glob : globs) {
      paths.add(MadePath.of(glob));
    }
    return MadePath.withSidecars(paths);
  }

  /** Whether no step makes anything in place. */
  public boolean isEmpty() {
    return !inPlace && others.isEmpty();
  }

  public boolean isInPlace() {
    return inPlace;
  }

  /** The absolute form of a path from the job's folder. */
  public String absolute(String path) {
    return "/".concat(Names.normalize(path.startsWith("/") ? path : directory + "/" + path));
  }

  /**
   * What an item makes, from the job's folder. A sidecar that another step lists is that step's.
   */
  public List<MadePath> ofItem(String key) {
    if (!inPlace) {
      return List.of();
    }
    List<MadePath> paths = MadePath.withSidecars(declared.apply(key));
    paths.removeIf(path -> path.isSidecar() && isListedByOthers(absolute(path.example())));
    return paths;
  }

  /** The same with absolute paths. */
  public List<MadePath> absoluteOfItem(String key) {
    return inPlace ? ofItem(key).stream().map(path -> path.within(directory)).toList() : List.of();
  }

  private boolean isListedByOthers(String path) {
    return others.stream()
        .anyMatch(made -> !made.isSidecar() && made.covers(path) && made.isDistinctIn(path));
  }

  public boolean isOfThisStep(String path) {
    return covers(own, path, directory);
  }

  public boolean isOfOtherStep(String path) {
    return covers(others, path, directory);
  }

  /** Whether another step makes this real path, in place or in its {@code out}. */
  public boolean comesFromOtherStep(Path real) {
    return otherFolders.stream().anyMatch(real::startsWith) || isOfOtherStep(Names.whole(real));
  }

  /** Whether another step may make anything in this folder. */
  public boolean othersWriteIn(String folder) {
    return others.stream().anyMatch(made -> made.mayLieIn(folder));
  }

  /** Whether a path in {@code src} is no input, since it is not made before this step starts. */
  public boolean isNoInput(String path, String src) {
    return covers(own, path, src) || covers(beside, path, src) || covers(after, path, src);
  }

  /** Whether a name in a listed folder says nothing, since this step or a later one makes it. */
  public boolean comesLater(String path) {
    if (isEmpty()) {
      return false;
    }
    return isOfThisStep(path) || covers(after, path, path) || isShared(path);
  }

  /**
   * Whether a folder is in the fixed start of some step's path, so that any item may write in it.
   */
  public boolean isShared(String folder) {
    return Stream.concat(own.stream(), others.stream()).anyMatch(made -> made.liesIn(folder));
  }

  /** Whether this very path is in the {@code makes} of this step or a later one. */
  public boolean isListed(String path) {
    return Stream.concat(own.stream(), after.stream())
        .anyMatch(made -> !made.isGlob() && made.covers(path));
  }

  /**
   * Whether a step makes this sidecar apart from its file, as one makes an index. It then comes and
   * goes by itself, and is a dependency of only the commands that read it.
   *
   * @param traced whether such a reading would be seen. If not, another step's sidecar must count.
   */
  public boolean isMadeApart(String sidecar, String file, boolean traced) {
    return isOfThisStep(sidecar) || (traced && isOfOtherStep(sidecar) && !isOfOtherStep(file));
  }

  private static boolean covers(List<MadePath> paths, String path, String distinctIn) {
    for (MadePath made : paths) {
      if (made.covers(path) && made.isDistinctIn(distinctIn)) {
        return true;
      }
    }
    return false;
  }
}
