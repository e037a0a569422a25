package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.recipe.Environment;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import dev.stet.store.MadeFiles;
import dev.stet.store.TemporaryOutputs;
import dev.stet.store.bucket.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Names the paths of dependencies so that a project can move, and says what kind of place each is.
 */
public final class DependencyPaths {
  /** Starts the name of a path that moves with {@code src}. No path starts so. */
  static final String IN_SRC = "//src/";

  private static final List<String> SYSTEM =
      List.of(
          "/usr",
          "/bin",
          "/sbin",
          "/etc",
          "/lib",
          "/lib32",
          "/lib64",
          "/libx32",
          "/run",
          "/var/run",
          "/var/lib/dpkg",
          "/var/lib/apt",
          "/var/lib/rpm",
          "/var/lib/texmf",
          "/var/lib/ghostscript",
          "/var/lib/sss",
          "/var/cache/fontconfig",
          "/var/cache/ldconfig");

  /** People and their programs put files in these, though they lie within the folders above. */
  private static final List<String> NOT_SYSTEM =
      List.of("/usr/local", "/run/media", "/run/user", "/run/secrets", "/run/shm");

  private static final String JVM_COUNTERS = "/tmp/hsperfdata_";

  final MadeFiles made;

  private final Path directory;
  private final String job;
  private final String src;
  private final boolean srcIsAbsolute;
  private final @Nullable String out;

  /** The real folders of the inputs, by what the paths of their inputs start with. */
  private final Map<String, String> sources = new HashMap<>();

  private final List<String> outs = new ArrayList<>();
  private final List<String> stets = new ArrayList<>();
  private final Set<String> scratch = new HashSet<>(List.of("/tmp", "/var/tmp", "/dev/shm"));
  private final Set<String> busy = new HashSet<>(List.of("/"));
  private final Predicate<String> excluded;
  private final TemporaryOutputs temporary;

  /** {@code excluded} says whether a !GLOB of {@code depends} takes a path out. */
  public DependencyPaths(
      Settings settings,
      JobFolders folders,
      MadeFiles made,
      Predicate<String> excluded,
      TemporaryOutputs temporary)
      throws IOException {
    this.made = made;
    this.temporary = temporary;
    this.excluded = excluded;
    directory = RealPaths.of(settings.directory());
    job = Names.whole(directory);
    src = RealPaths.nameOf(folders.src());
    srcIsAbsolute = settings.get(Keys.SRC).path().isAbsolute();
    out = folders.out() == null ? null : RealPaths.nameOf(folders.out());
    Map<String, Location> earlier = settings.get(Keys.FROM_FOLDERS);
    if (earlier.size() > 1) {
      earlier.forEach((step, folder) -> sources.put(step + "/", real(Names.whole(folder.path()))));
    } else {
      sources.put("", src);
    }
    String state = RealPaths.nameOf(folders.state());
    if (!Names.isWithin(job, state) && !Names.isWithin(src, state)) {
      stets.add(state);
    }
    settings.get(Keys.PIPELINE_FOLDERS).forEach(folder -> outs.add(Names.whole(folder)));
    if (out != null && !made.isInPlace()) {
      outs.add(out);
    }
    outs.forEach(folder -> stets.add(folder + "/" + JobFolders.OWN_FOLDER));
    stets.add(job + "/" + JobFolders.OWN_FOLDER);
    JobFolders.sharedCacheOf(settings).ifPresent(cache -> stets.add(Names.whole(cache)));
    Map<String, String> variables = Environment.of(settings);
    busy.add(real(variables.getOrDefault("HOME", "/")));
    scratch.add(real(variables.getOrDefault("TMPDIR", "/tmp")));
    busy.addAll(scratch);
  }

  /** An absolute path without dots and doubled slashes. */
  static String tidy(String path) {
    return path.contains("/.") || path.contains("//") || path.endsWith("/")
        ? "/".concat(Names.normalize(path))
        : path;
  }

  /** Where a path leads, or would lead if its last parts existed. */
  String real(String path) {
    try {
      return RealPaths.nameOf(Names.resolve(directory, path));
    } catch (IOException _) {
      return tidy(absolute(path));
    }
  }

  /**
   * The name of an absolute path that follows a move of the project. One that the command spelled
   * from the job's folder stays relative.
   */
  String name(String path, String spelled) {
    if (Names.isWithin(path, job) && !job.equals("/")) {
      return path.equals(job) ? "." : path.substring(job.length() + 1);
    }
    if (path.startsWith(src + "/") && !startsAtJob(spelled)) {
      return IN_SRC + path.substring(src.length() + 1);
    }
    String relative =
        spelled.startsWith(job + "/") ? Names.normalize(spelled.substring(job.length() + 1)) : "";
    return relative.startsWith("..") && tidy(job + "/" + relative).equals(path) ? relative : path;
  }

  /** The name for a path that a command used. A neighbour of an input follows {@code src}. */
  String name(Access access) {
    String neighbour = Names.isWithin(job, src) ? null : nameInSrc(access);
    return neighbour != null ? neighbour : name(access.real(), access.path());
  }

  /**
   * A trace cannot tell whether a command found a file in {@code src} from its input, or by a fixed
   * path. This gives the fact under the name that {@link #name(Access)} did not choose, or null.
   */
  @Nullable Dependency underOtherName(Dependency file, Access access) {
    String neighbour = nameInSrc(access);
    if (neighbour == null) {
      return null;
    }
    if (Names.isWithin(job, src)) {
      return file.as(neighbour, file.role());
    }
    String fixed = Names.isWithin(access.real(), job) ? name(access.real(), "") : access.real();
    return srcIsAbsolute || !fixed.startsWith("/")
        ? file.as(fixed, Dependency.Role.OPTIONAL)
        : null;
  }

  private @Nullable String nameInSrc(Access access) {
    if (startsAtJob(access.path())) {
      return null;
    }
    for (Map.Entry<String, String> source : sources.entrySet()) {
      String folder = source.getValue() + "/";
      if (access.path().startsWith(folder)
          && !Names.isWithin(access.real(), source.getValue())
          && access.spelled().equals(access.real())) {
        return IN_SRC + source.getKey() + Names.normalize(access.path().substring(folder.length()));
      }
    }
    String input = inputPath(access.real());
    return input == null ? null : IN_SRC + input;
  }

  private boolean startsAtJob(String spelled) {
    return spelled.startsWith(job) && spelled.startsWith("/./", job.length());
  }

  /** The stored name of a path that the user or a template gave. Its links are not resolved. */
  public String nameOf(String path) {
    String spelled = absolute(path.startsWith("./") ? path.substring(2) : path);
    String normal = tidy(spelled);
    // After a link, ".." does not lead where it seems to.
    return name(
        spelled.contains("/../") && !real(spelled).equals(real(normal)) ? real(spelled) : normal,
        spelled);
  }

  /** The absolute path that a name stands for today. */
  String path(String name) {
    if (name.startsWith(IN_SRC)) {
      return inSrc(name.substring(IN_SRC.length()));
    }
    return name.startsWith("/") ? name : tidy(absolute(name));
  }

  Path locate(String name) {
    return Names.resolve(directory, name.startsWith(IN_SRC) ? path(name) : name);
  }

  /** The temporary output that has this name, or null. */
  TemporaryOutputs.@Nullable Versions temporaryOutput(String name) {
    return temporary.outputAt(path(name));
  }

  /** Whether this is a folder, or would be if no temporary output had been removed. */
  boolean isFolder(String name) {
    return temporary.hasFolder(path(name)) || Files.isDirectory(locate(name));
  }

  /** The names in a folder, in order, with those of temporary outputs that were removed. */
  List<String> namesIn(String folder) {
    Set<String> names = new TreeSet<>(temporary.namesIn(path(folder)));
    try {
      Trees.list(locate(folder)).forEach(file -> names.add(Names.last(file)));
    } catch (IOException _) {
      // A folder that cannot be listed shows no names to a command either.
    }
    return List.copyOf(names);
  }

  /** A name as people see it. */
  public String show(String name) {
    return name.startsWith(IN_SRC) ? shorten(path(name), job) : name;
  }

  /** The same, for a job that is known only from its record. */
  public static String show(String name, String src, String job) {
    return name.startsWith(IN_SRC)
        ? shorten(tidy(src + "/" + name.substring(IN_SRC.length())), job)
        : name;
  }

  private static String shorten(String path, String job) {
    return path.startsWith(job + "/") ? path.substring(job.length() + 1) : path;
  }

  boolean isExcluded(String name) {
    return excluded.test(show(name));
  }

  /** Whether an absolute path is in the state or the private folders of this job or its steps. */
  boolean isStets(String path) {
    return Names.isWithinAny(path, stets) || path.contains("/" + ScratchFolder.PREFIX);
  }

  /** Whether an absolute path is the kernel's, so that it would mean another file to stet. */
  public static boolean isKernels(String path) {
    return Names.isWithin(path, "/proc")
        || Names.isWithin(path, "/sys")
        || (Names.isWithin(path, "/dev") && !Names.isWithin(path, "/dev/shm"));
  }

  /** Whether this has the name of Python's cache of a module, which may be outside __pycache__. */
  public static boolean isBytecode(String path) {
    return path.endsWith(".pyc")
        && (Names.name(path).contains(".cpython-") || Names.name(path).contains(".pypy"));
  }

  /** The name of the source that Python looks at before it uses this bytecode, or null. */
  static @Nullable String sourceOfBytecode(String path) {
    // Python writes bytecode under a name that ends in a number, and then renames it.
    String name = Names.name(path);
    return isBytecode(name) || isBytecode(Names.stem(name))
        ? name.substring(0, name.indexOf('.')).concat(".py")
        : null;
  }

  /** Every JVM has a file of counters here, and looks at those of the others. */
  static boolean isJvmCounters(String path) {
    return path.startsWith(JVM_COUNTERS)
        && path.substring(JVM_COUNTERS.length()).matches("[^/]+(/\\d+)?");
  }

  Dependency.Role roleOf(String path) {
    boolean inProject =
        (Names.isWithin(path, job) && !busy.contains(job))
            || Names.isWithinAny(path, sources.values())
            || Names.isWithinAny(path, outs);
    return Names.isWithinAny(path, SYSTEM) && !Names.isWithinAny(path, NOT_SYSTEM) && !inProject
        ? Dependency.Role.SYSTEM
        : Dependency.Role.PROJECT;
  }

  /**
   * Whether someone may want a file that a command left here. Hidden and temporary ones are not.
   */
  boolean mayBeResult(String path) {
    boolean inJob = Names.isWithin(path, job);
    return roleOf(path) == Dependency.Role.PROJECT
        && !(inJob ? path.substring(job.length()) : path).contains("/.")
        && (inJob || !Names.isWithinAny(path, scratch))
        && !isExcluded(name(path, ""));
  }

  /** Whether names come and go in this folder for reasons that seldom bear on a result. */
  boolean isBusy(String folder) {
    return holdsJobFolder(folder)
        || busy.contains(folder)
        || folder.endsWith("/site-packages")
        || folder.endsWith("/dist-packages");
  }

  /** Whether this is the job's folder, {@code src} or {@code out}, or lies above one. */
  boolean holdsJobFolder(String path) {
    return path.equals("/")
        || Names.isWithin(job, path)
        || Names.isWithin(src, path)
        || (out != null && Names.isWithin(out, path));
  }

  /** Whether stet makes this folder, for the outputs or the state of any step. */
  boolean isMadeByStet(String path) {
    for (String own : stets) {
      if (Names.isWithin(own, path)) {
        return true;
      }
    }
    return isStets(path);
  }

  boolean isInOut(String path) {
    return out != null && !made.isInPlace() && Names.isWithin(path, out);
  }

  /** Whether an absolute path is among the outputs of this step. */
  boolean isOutput(String path) {
    return isInOut(path) || made.isOfThisStep(path);
  }

  /** The path that a file would have as an input, or null if it lies where no input does. */
  @Nullable String inputPath(String path) {
    for (Map.Entry<String, String> source : sources.entrySet()) {
      if (Names.isWithin(path, source.getValue())) {
        return Names.normalize(source.getKey() + path.substring(source.getValue().length()));
      }
    }
    return null;
  }

  /** The absolute path of an input or of one of its members. */
  String inSrc(String path) {
    String step = path.split("/", 2)[0];
    String ofStep = sources.get(step + "/");
    return tidy(ofStep != null ? ofStep + path.substring(step.length()) : src + "/" + path);
  }

  /** The absolute path of an output, or null for a job without {@code out}. */
  @Nullable String inOut(String name) {
    return out == null ? null : out + "/" + name;
  }

  private String absolute(String path) {
    return path.startsWith("/") ? path : job + "/" + path;
  }
}
