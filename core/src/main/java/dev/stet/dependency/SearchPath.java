package dev.stet.dependency;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.recipe.Environment;
import dev.stet.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds programs as {@code execvp} would. The text of PATH is no dependency, since cron and a login
 * shell differ in it. Which file it gives for each program is one.
 */
public final class SearchPath {
  private static final String DEFAULT = "/usr/local/bin:/usr/bin:/bin";

  private final Settings job;
  private final DependencyPaths paths;
  private final List<String> folders = new ArrayList<>();

  /** The place on PATH of each program, or the length of PATH for one that is not found. */
  private final Map<String, Integer> places = new ConcurrentHashMap<>();

  SearchPath(Settings job, DependencyPaths paths) {
    this.job = job;
    this.paths = paths;
    for (String folder : textOf(job).split(":", -1)) {
      folders.add(DependencyPaths.tidy(paths.path(folder.isEmpty() ? "." : folder)));
    }
  }

  public static String textOf(Settings job) {
    return Environment.of(job).getOrDefault("PATH", DEFAULT);
  }

  /**
   * The path of a program as PATH spells it, or null.
   *
   * @param passedOver gets each absolute path at which there was none
   */
  public static @Nullable String find(Settings job, String name, Consumer<String> passedOver) {
    for (String folder : textOf(job).split(":", -1)) {
      String candidate = (folder.isEmpty() ? "." : folder) + "/" + name;
      // A process sees the real files, whichever file system the job's folder is given in.
      Path file =
          Names.resolve(Path.of("/"), Names.whole(Names.resolve(job.directory(), candidate)));
      if (Files.isRegularFile(file) && Files.isExecutable(file)) {
        return candidate;
      }
      passedOver.accept(Names.whole(file));
    }
    return null;
  }

  /** Looks a program up. One that is not found counts as the system's, which may install it. */
  Dependency fact(String name) {
    List<String> passedOver = new ArrayList<>();
    String found = find(job, name, passedOver::add);
    places.put(name, passedOver.size());
    if (found == null) {
      return Dependency.of(name, Dependency.Kind.PROGRAM, Dependency.Role.SYSTEM);
    }
    String real = paths.real(found);
    // A virtual environment's python is a link to the system's, and yet finds other packages.
    boolean inEnvironment = Files.exists(paths.locate(Names.folder(found) + "/../pyvenv.cfg"));
    String identity = inEnvironment ? paths.real(Names.folder(found)) + "/" + name : real;
    return Dependency.of(name, Dependency.Kind.PROGRAM, paths.roleOf(identity))
        .with(Dependency.Kind.PROGRAM, Ids.digestOf(List.of(paths.name(identity, ""))));
  }

  /** Says what PATH gives for a program today. */
  String describe(String name) {
    String found = find(job, name, _ -> {});
    return found == null
        ? name + " is no longer on PATH"
        : paths.name(paths.path(found), "") + " is now the " + name + " that PATH gives";
  }

  /**
   * Finds the programs that a command looked for along PATH: it tried each folder up to the one
   * that has the program.
   *
   * @param isWrittenOut whether the job's line spells an absolute path, which then needs no search
   * @return for each such program, the accesses that found nothing
   */
  Map<String, List<Access>> searchesIn(List<Access> accesses, Predicate<String> isWrittenOut) {
    Map<String, List<Access>> tried = new LinkedHashMap<>();
    for (Access access : accesses) {
      String path = access.spelled();
      if (access.use().onlyReads() && folders.contains(Names.folder(path))) {
        tried.computeIfAbsent(Names.name(path), _ -> new ArrayList<>()).add(access);
      }
    }
    tried.entrySet().removeIf(each -> !isSearch(each.getKey(), each.getValue(), isWrittenOut));
    tried.forEach(
        (name, some) ->
            some.removeIf(
                access ->
                    !folders.subList(0, placeOf(name)).contains(Names.folder(access.spelled()))));
    return tried;
  }

  private boolean isSearch(String name, List<Access> tried, Predicate<String> isWrittenOut) {
    Set<String> where = new HashSet<>();
    tried.forEach(access -> where.add(Names.folder(access.spelled())));
    if (!where.contains(folders.getFirst())) {
      return false;
    }
    int place = placeOf(name);
    if (place == 0) {
      // A search that ends at the first folder looks like the use of a whole path.
      return !isWrittenOut.test(folders.getFirst() + "/" + name)
          && tried.stream().noneMatch(access -> access.use() == Access.Use.INTERPRET);
    }
    return where.containsAll(folders.subList(0, Math.min(place + 1, folders.size())));
  }

  private int placeOf(String name) {
    if (!places.containsKey(name)) {
      fact(name);
    }
    return requireNonNull(places.get(name));
  }
}
