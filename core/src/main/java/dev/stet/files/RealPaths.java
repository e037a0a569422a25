package dev.stet.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Says where paths really lead, even if their last parts do not exist yet. */
public final class RealPaths {
  private RealPaths() {}

  /** Where a path leads, or will once it exists. */
  public static Path of(Path path) throws IOException {
    Path parent = path.getParent();
    return parent == null || Files.exists(path)
        ? path.toRealPath()
        : of(parent).resolve(path.getFileName()).normalize();
  }

  /** As {@link #of}, for a caller that meets any fault of the path again later. */
  public static Path orAsGiven(Path path) {
    try {
      return of(path);
    } catch (IOException _) {
      return path.normalize();
    }
  }

  /** The path itself if it exists, or else the nearest folder above it that does. */
  public static Path nearestExisting(Path path) {
    Path parent = path.getParent();
    return parent == null || Files.exists(path) ? path : nearestExisting(parent);
  }

  /** The name of an absolute path under a folder. Links inside the folder are part of the name. */
  public static Optional<String> nameUnder(Path folder, Path path) {
    try {
      Path real = of(folder);
      for (Path above = path; above != null; above = above.getParent()) {
        if (of(above).equals(real)) {
          return Optional.of(Names.under(above, path));
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text of {@link #of}. */
  public static String nameOf(Path path) throws IOException {
    return Names.whole(of(path));
  }
}
