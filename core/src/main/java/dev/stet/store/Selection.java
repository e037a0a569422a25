package dev.stet.store;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.files.PathPattern;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which paths under {@code src} are inputs, judged by name alone. */
public final class Selection {
  private final List<Glob> include;
  private final List<Glob> exclude;
  private final List<Glob> only;
  private final @Nullable String goal;
  private final @Nullable PathPattern match;
  private final boolean includesAll;

  /** All that the job has written to choose its inputs. It is null if no file is a mere marker. */
  private final @Nullable String wording;

  private final @Nullable String oneFile;
  private final @Nullable Predicate<String> isOutput;

  /** Whether {@code match} takes folders whole, as it may where there is no {@code include}. */
  private final boolean matchTakesFolders;

  /** Paths come in order, so most lie in the same folder as the one before. */
  private volatile String lastReached = "";

  public Selection(List<String> include, List<String> exclude, List<String> only) {
    this(include, exclude, only, null, false);
  }

  /** What a job selects among these inputs. A step may well go on from another's _SUCCESS. */
  public Selection(Settings job, List<String> only, @Nullable PathPattern match) {
    this(job.get(Keys.INCLUDE), job.get(Keys.EXCLUDE), only, match, !job.get(Keys.FROM).isEmpty());
  }

  private Selection(
      List<String> include,
      List<String> exclude,
      List<String> only,
      @Nullable PathPattern match,
      boolean takesMarkers) {
    this.match = match;
    matchTakesFolders = match != null && include.isEmpty() && match.takesFoldersWhole();
    this.include = Glob.choosing("include", include.isEmpty() ? List.of("*") : include);
    this.exclude = Glob.filtering("exclude", exclude);
    this.only = Glob.filtering("only", only);
    this.goal = null;
    includesAll = include.isEmpty();
    wording =
        takesMarkers ? null : String.join("\n", include).concat(match == null ? "" : match.text());
    oneFile = null;
    isOutput = null;
  }

  private Selection(
      Selection whole,
      @Nullable String goal,
      @Nullable String oneFile,
      @Nullable Predicate<String> isOutput) {
    this.oneFile = oneFile;
    this.isOutput = isOutput;
    includesAll = whole.includesAll;
    wording = whole.wording;
    match = whole.match;
    matchTakesFolders = whole.matchTakesFolders;
    include = whole.include;
    exclude = whole.exclude;
    only = whole.only;
    this.goal = goal;
  }

  /** Returns this selection for a walk that lists only the folders on the way to one path. */
  public Selection towards(String path) {
    return new Selection(this, path, oneFile, isOutput);
  }

  /** What a job selects, whatever a run is limited to. */
  public static Selection ofWhole(Settings job) {
    return new Selection(job, List.of(), job.get(Keys.MATCH).map(PathPattern::new).orElse(null));
  }

  /** Returns the selection of this one file at the top, whatever the globs say. */
  public Selection ofOneFile(String name) {
    return new Selection(this, goal, name, isOutput);
  }

  /** Returns this selection without the files and folders that commands make. */
  public Selection without(Predicate<String> outputs) {
    return new Selection(this, goal, oneFile, outputs);
  }

  /** Whether the globs select the row with this first cell, which may be any text. */
  boolean takesRow(String path) {
    return (includesAll || anyMatchesFile(include, path))
        && !anyMatchesFile(exclude, path)
        && (match == null || match.matches(path));
  }

  /** Returns this selection for a walk that looks at every input. */
  Selection everywhere() {
    return new Selection(this, null, oneFile, isOutput);
  }

  /**
   * Whether a recorded input is selected. A glob may select a file but not a folder of the same
   * name, so its kind matters.
   *
   * @param isFolder is asked if the record does not tell
   */
  boolean selects(String path, @Nullable Reading recorded, BooleanSupplier isFolder) {
    if (oneFile != null) {
      // The file that src named before is gone, as the inputs of an earlier folder would be.
      return true;
    }
    if (recorded != null && recorded.stamp().isOfOneFile()) {
      return reaches(Names.folder(path)) && takesFile(path);
    }
    if (!reaches(Names.folder(path))) {
      return false;
    }
    boolean asFile = takesFile(path);
    boolean asFolder = takesFolder(path);
    return (asFile != asFolder && wasFolder(path, recorded, isFolder)) ? asFolder : asFile;
  }

  private boolean wasFolder(String path, @Nullable Reading recorded, BooleanSupplier isFolder) {
    if (recorded == null) {
      return includesFolder(path);
    }

    List<Reading.Part> parts = recorded.parts();
    String first = parts.isEmpty() ? null : parts.getFirst().name();
    // A folder may hold a file of its own name, so that name proves nothing.
    return (first != null && !first.equals(Names.name(path)))
        ? !first.isEmpty()
        : isFolder.getAsBoolean();
  }

  /** Whether a walk would yield a file or a folder at this path. */
  public boolean selects(String path) {
    return reaches(Names.folder(path)) && (takesFile(path) || takesFolder(path));
  }

  /** The input that a file would be, or lie in. It is null if a walk would pass over the file. */
  public @Nullable String inputHolding(String file) {
    String folder = Names.folder(file);
    if (reaches(folder)) {
      return takesFile(file) ? file : null;
    }
    return wholeFolderAt(folder);
  }

  /**
   * The folder that is one input and is, or lies above, this folder. It is null if there is none.
   */
  public @Nullable String wholeFolderAt(String folder) {
    for (String each = folder; !each.isEmpty(); each = Names.folder(each)) {
      if (takesFolder(each) && reaches(Names.folder(each))) {
        return each;
      }
    }
    return null;
  }

  /** Whether a walk would list this folder, were it there. */
  public boolean reaches(String folder) {
    if (folder.equals(lastReached)) {
      return true;
    }
    for (String each = folder; !each.isEmpty(); each = Names.folder(each)) {
      if (!enters(each)) {
        return false;
      }
    }
    lastReached = folder;
    return true;
  }

  public boolean isLimited() {
    return !only.isEmpty();
  }

  /** Whether a selected input is within the limit of {@code only}. */
  public boolean isWithinLimit(String path) {
    return only.isEmpty() || Glob.covers(only, path);
  }

  boolean takesFile(String path) {
    if (oneFile != null) {
      return path.equals(oneFile);
    }
    return anyMatchesFile(include, path)
        && !anyMatchesFile(exclude, path)
        && (wording == null || !isUnwantedMarker(path, wording))
        && (match == null || match.matches(path))
        && (isOutput == null || !isOutput.test(path));
  }

  /**
   * Whether a file is one with which Spark or Hadoop marks a folder, and the globs in this text do
   * not spell it.
   */
  public static boolean isUnwantedMarker(String path, String globs) {
    return (path.endsWith("_SUCCESS")
            && Names.name(path).equals("_SUCCESS")
            && !globs.contains("_SUCCESS"))
        || (path.endsWith("_$folder$") && !globs.contains("$folder$"));
  }

  /** Whether a folder at this path is one input. */
  boolean takesFolder(String path) {
    return includesFolder(path) && !excludesFolder(path);
  }

  /** Whether a folder at this path would be one input if nothing were excluded. */
  boolean includesFolder(String path) {
    return any(
            include, glob -> (matchTakesFolders || glob.takesFoldersWhole()) && glob.matches(path))
        && (match == null || match.matches(path));
  }

  /** Whether a walk looks at every input, and not only at those on the way to one path. */
  boolean isWhole() {
    return goal == null;
  }

  boolean enters(String folder) {
    return (goal == null || Names.isWithin(goal, folder))
        && any(include, glob -> glob.mayMatchBelow(folder))
        && !excludesFolder(folder)
        && !takesFolder(folder);
  }

  private boolean excludesFolder(String path) {
    return oneFile != null
        || any(exclude, glob -> glob.matches(path))
        || (isOutput != null && isOutput.test(path));
  }

  private static boolean anyMatchesFile(List<Glob> globs, String path) {
    for (int i = 0; i < globs.size(); i++) {
      if (globs.get(i).matchesFile(path)) {
        return true;
      }
    }
    return false;
  }

  private static boolean any(List<Glob> globs, Predicate<Glob> test) {
    for (Glob glob : globs) {
      if (test.test(glob)) {
        return true;
      }
    }
    return false;
  }
}
