package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job's folders, checked against each other by where they really are.
 *
 * @param out null for a job without one
 * @param fenced the real paths of those of the job's own folders that a walk must stay out of
 */
public record JobFolders(Path src, @Nullable Path out, Path state, List<Path> fenced) {
  /** The folder in {@code out} that is stet's own, wherever the state is. */
  public static final String OWN_FOLDER = ".stet";

  /** The folder beside the job file that holds the private caches of the jobs there. */
  public static final String PRIVATE_CACHES = OWN_FOLDER + "/cache.d";

  public static JobFolders of(Settings job) throws IOException {
    Path folder = isOneFile(job) ? requireNonNull(job.src().getParent()) : job.src();
    if (job.readsFolder() && !Files.isDirectory(folder)) {
      String what =
          Files.exists(job.src())
              ? " is neither a folder nor a regular file."
              : " does not exist. Check the path, and that its volume is mounted.";
      throw new StetException(
          StetException.Kind.CANNOT_RUN, "src " + Names.whole(job.src()) + what);
    }
    Path src = RealPaths.of(folder);
    Path state = RealPaths.of(job.state());
    List<Path> fenced = new ArrayList<>();
    Path out = job.out().orElse(null);
    // A bind mount is the same folder under another real path.
    checkApart(
        src,
        out == null || !job.get(Keys.FROM).isEmpty() || job.runsInPlace()
            ? null
            : Files.exists(out) && Files.exists(src) && Files.isSameFile(src, out)
                ? src
                : RealPaths.of(out),
        state);
    if (!src.startsWith(state)) {
      fenced.add(state);
    }
    if (out != null && !job.runsInPlace()) {
      if (Files.exists(out, NOFOLLOW_LINKS) && !Files.isDirectory(out)) {
        throw new StetException(
            StetException.Kind.CANNOT_RUN,
            "out "
                + Names.whole(out)
                + " is not a folder. Check the path, and that its volume is mounted.");
      }

      fenced.add(RealPaths.of(out));
    }
    fenced.add(RealPaths.of(job.directory()).resolve(PRIVATE_CACHES));
    Path cache = sharedCacheOf(job).orElse(null);
    if (cache != null) {
      if (src.startsWith(cache)
          || RealPaths.of(job.directory()).startsWith(cache)
          || (out != null && RealPaths.of(out).startsWith(cache))) {
        throw StetException.invalid(
            "cache",
            Names.whole(cache)
                + " holds the job's folder, src or out. Give the cache a folder of its own.");
      }
      fenced.add(cache);
    }
    return new JobFolders(tidy(folder), out == null ? null : tidy(out), job.state(), fenced);
  }

  /** Whether {@code src} is one file. The folder that holds it then stands for it here. */
  public static boolean isOneFile(Settings job) {
    return job.readsFolder() && Files.isRegularFile(job.src());
  }

  /**
   * The folder of the job's shared cache, which is empty for a bucket too. Only the links on the
   * way to the job's folder are followed, since an idle run must not wait for a share that hangs.
   */
  public static Optional<Path> sharedCacheOf(Settings job) {
    Path directory = job.directory().normalize();
    return job.sharedCache()
        .filter(Location.Folder.class::isInstance)
        .map(Location::path)
        .map(
            cache ->
                cache.startsWith(directory)
                    ? RealPaths.orAsGiven(directory).resolve(directory.relativize(cache))
                    : cache);
  }

  /** The one name of a job's source, however it is reached. */
  public static String nameOfSrc(Settings job) throws IOException {
    return job.get(Keys.SRC) instanceof Location.Bucket bucket
        ? bucket.text()
        : RealPaths.nameOf(job.src());
  }

  /** Refuses the overlaps that show in the names alone. */
  public static void checkNames(Settings job) {
    checkApart(
        job.src().normalize(),
        job.out()
            .filter(_ -> job.get(Keys.FROM).isEmpty() && !job.runsInPlace())
            .map(Path::normalize)
            .orElse(null),
        job.state().normalize());
  }

  private static void checkApart(Path src, @Nullable Path out, Path state) {
    if (src.equals(state)) {
      throw StetException.invalid(
          "state", "it is the same folder as src, which is never written to. Choose another.");
    }
    if (out != null && src.startsWith(out)) {
      throw StetException.invalid(
          "out",
          Names.whole(out)
              + " is src or holds it, so outputs could replace inputs. Choose a folder beside src, or inside it.");
    }
    if (state.equals(out)) {
      throw StetException.invalid(
          "state",
          "it is the same folder as out, so outputs could replace the manifest. Choose another, or leave it out.");
    }
  }

  /** The folders that may hold the state of another job with the same {@code out}. */
  public List<Path> otherStates() throws IOException {
    Path own = out == null ? null : out.resolve(OWN_FOLDER);
    if (own == null || !Files.isDirectory(own)) {
      return List.of();
    }
    List<Path> folders = new ArrayList<>(List.of(RealPaths.of(own)));
    folders.addAll(Trees.list(RealPaths.of(own)));
    folders.removeIf(folder -> !Files.isDirectory(folder));
    folders.remove(RealPaths.of(state));
    return folders;
  }

  /** Without "." and "..", unless a link makes that another place. */
  private static Path tidy(Path path) throws IOException {
    Path normal = path.normalize();
    return normal.equals(path) || RealPaths.of(normal).equals(RealPaths.of(path))
        ? normal
        : RealPaths.of(path);
  }
}
