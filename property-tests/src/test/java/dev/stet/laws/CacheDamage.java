package dev.stet.laws;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * Harm to some files of a cache. It knows nothing of the cache's layout, and keeps each mtime.
 *
 * @param oneIn each file is harmed with a chance of one in so many
 */
record CacheDamage(Kind kind, int oneIn, int seed) {
  enum Kind {
    LOSE,
    CUT,
    FLIP_A_BIT,
    /** Two files exchange their contents, so that each is whole, and under the wrong name. */
    SWAP,
    CHANGE_MODE
  }

  static Arbitrary<CacheDamage> any() {
    return Combinators.combine(
            Arbitraries.of(Kind.class),
            Arbitraries.of(1, 2, 3, 3, 4, 6),
            Arbitraries.integers().between(0, 9999))
        .as(CacheDamage::new);
  }

  void applyTo(List<Path> caches) {
    Random random = new Random(seed);
    try {
      for (Path cache : caches) {
        List<Path> tree = new ArrayList<>();
        list(cache, tree);
        List<Path> files =
            tree.stream().filter(each -> Files.isRegularFile(each, NOFOLLOW_LINKS)).toList();
        for (Path each : tree.reversed()) {
          if (random.nextInt(oneIn) == 0) {
            harm(each, files, random);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void harm(Path path, List<Path> files, Random random) throws IOException {
    try {
      if (kind == Kind.LOSE) {
        Files.delete(path);
      } else if (Files.isSymbolicLink(path)) {
        Files.delete(path);
        Files.createSymbolicLink(path, Path.of("elsewhere"));
      } else if (kind == Kind.CHANGE_MODE) {
        Files.setAttribute(path, "unix:mode", (int) Files.getAttribute(path, "unix:mode") ^ 0014);
      } else if (files.contains(path)) {
        alter(path, files.get(random.nextInt(files.size())), random);
      }
    } catch (NoSuchFileException | DirectoryNotEmptyException _) {
      // A run is using the cache at this moment, or the folder holds files that were spared.
    }
  }

  private void alter(Path file, Path other, Random random) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    if (kind == Kind.SWAP) {
      overwrite(file, Files.readAllBytes(other));
      overwrite(other, bytes);
    } else if (bytes.length > 0) {
      int at = random.nextInt(bytes.length);
      bytes[at] ^= (byte) (1 << random.nextInt(8));
      overwrite(file, kind == Kind.CUT ? Arrays.copyOf(bytes, at) : bytes);
    }
  }

  /** Writes in place, so that the harm reaches every hard link to the file. */
  private static void overwrite(Path file, byte[] bytes) throws IOException {
    FileTime before = Files.getLastModifiedTime(file);
    Files.write(file, bytes);
    Files.setLastModifiedTime(file, before);
  }

  /** Unlike {@link Files#walk}, this goes on if a run removes a file meanwhile. */
  private static void list(Path path, List<Path> tree) {
    tree.add(path);
    String[] names = Files.isDirectory(path, NOFOLLOW_LINKS) ? path.toFile().list() : null;
    if (names != null) {
      Arrays.stream(names).sorted().forEach(name -> list(path.resolve(name), tree));
    }
  }
}
