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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds programs as {@code execvp} would. The text of PATH is no dependency, since cron and a login
 * shell differ in it. Which file it gives for each program is one.
 */
public final class SearchPath {
  private static final String DEFAULT = "/usr/local/bin:/usr/bin:/bin";

  /** {@code place} counts the folders of PATH that lack the program. */
  private record ProgramOnPath(Dependency fact, int place) {}

  private final Settings job;
  private final DependencyPaths paths;
  private final List<String> folders = new ArrayList<>();

  private final Map<String, ProgramOnPath> known = new ConcurrentHashMap<>();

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

  /** The path of a program as PATH spells it, or null. */
  public static @Nullable String find(Settings job, String name) {
    for (String folder : textOf(job).split(":", -1)) {
      String candidate = (folder.isEmpty() ? "." : folder) + "/" + name;
      // A process sees the real files, whichever file system the job's folder is given in.
      Path file =
          Names.resolve(Path.of("/"), Names.whole(Names.resolve(job.directory(), candidate)));
      if (Files.isRegularFile(file) && Files.isExecutable(file)) {
        return candidate;
      }
    }
    return null;
  }

  /** Looks a program up. One that is not found counts as the system's, which may install it. */
  Dependency fact(String name) {
    String found = find(job, name);
    Dependency fact = Dependency.of(name, Dependency.Kind.PROGRAM, Dependency.Role.SYSTEM);
    int place = folders.size();
    if (found != null) {
      // A virtual environment's python is a link to the system's, and yet finds other packages.
      boolean inEnvironment = Files.exists(paths.locate(Names.folder(found) + "/../pyvenv.cfg"));
      String identity =
          inEnvironment ? paths.real(Names.folder(found)) + "/" + name : paths.real(found);
      fact =
          fact.as(name, paths.roleOf(identity))
              .with(Dependency.Kind.PROGRAM, Ids.digestOf(List.of(paths.name(identity, ""))));
      place = Math.max(0, folders.indexOf(Names.folder(DependencyPaths.tidy(paths.path(found)))));
    }
    known.put(name, new ProgramOnPath(fact, place));
    return fact;
  }

  /** Whether a path lies in an installation that PATH leads to, as a virtual environment is. */
  boolean isInstalled(String path) {
    return folders.stream()
        .filter(folder -> folder.endsWith("/bin"))
        .map(Names::folder)
        .anyMatch(
            prefix ->
                !prefix.isEmpty() && Names.isWithin(path, prefix) && !paths.holdsJobFolder(prefix));
  }

  /** What the last look for a program found. */
  Dependency known(String name) {
    return found(name).fact;
  }

  /** Says what PATH gives for a program today. */
  String describe(String name) {
    String found = find(job, name);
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
                    !folders
                        .subList(0, found(name).place)
                        .contains(Names.folder(access.spelled()))));
    return tried;
  }

  private boolean isSearch(String name, List<Access> tried, Predicate<String> isWrittenOut) {
    Set<String> where = new HashSet<>();
    tried.forEach(access -> where.add(Names.folder(access.spelled())));
    if (!where.contains(folders.getFirst())) {
      return false;
    }
    int place = found(name).place;
    if (place == 0) {
      // A search that ends at the first folder looks like the use of a whole path.
      return !isWrittenOut.test(folders.getFirst() + "/" + name)
          && tried.stream().noneMatch(access -> access.use() == Access.Use.INTERPRET);
    }
    return where.containsAll(folders.subList(0, Math.min(place + 1, folders.size())));
  }

  private ProgramOnPath found(String name) {
    if (!known.containsKey(name)) {
      fact(name);
    }
    return requireNonNull(known.get(name));
  }
}
