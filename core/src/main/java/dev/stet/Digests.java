package dev.stet;

import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/** The digests that stet records, and ordinary BLAKE2b, in lower-case hex. Thread-safe. */
public final class Digests {
  private Digests() {}

  /**
   * The content digest of a file. A folder gives the digest of the set of all files under it, and a
   * pipe or device is read to its end. Symbolic links are followed, and loops passed over.
   *
   * @throws IOException if a file cannot be read, or changes while it is being read
   */
  public static String of(Path path) throws IOException {
    // Linking the C library would take a core from the kernel's warm-up.
    Stat stat = Stat.throughJdk(path);
    Fingerprinter.expect(stat.stamp().size());
    if (stat.isFolder()) {
      return ofFolder(path);
    }
    // The files under /proc claim to be empty, whatever they hold.
    if (stat.isFile() && stat.stamp().size() > 0) {
      return new Fingerprinter(Volume.of(path), _ -> {}).digest(path, stat.stamp()).hex();
    }
    try (InputStream in = Files.newInputStream(path)) {
      return of(in);
    }
  }

  /** The content digest of all that is left in a stream, which stays open. */
  public static String of(InputStream in) throws IOException {
    return Fingerprinter.ofStream(in).hex();
  }

  /**
   * Ordinary BLAKE2b of a file, as {@code b2sum -l BITS} prints it.
   *
   * @throws IllegalArgumentException unless {@code bits} is a multiple of 8 from 8 to 512
   */
  public static String plain(Path file, int bits) throws IOException {
    return HexFormat.of().formatHex(Fingerprinter.plain(file, bytes(bits)));
  }

  /** As {@link #plain(Path, int)}, of all that is left in a stream, which stays open. */
  public static String plain(InputStream in, int bits) throws IOException {
    return HexFormat.of().formatHex(Fingerprinter.plain(in, bytes(bits)));
  }

  /**
   * The width of the vectors that this JVM hashes large amounts with: 512, 256, or 0 for the scalar
   * kernel. Vectors need {@code --add-modules jdk.incubator.vector}. The digests are the same.
   */
  public static int vectorBits() {
    return Fingerprinter.vectorBits();
  }

  private static String ofFolder(Path folder) throws IOException {
    try {
      return Trees.digest(folder).hex();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the read of " + folder + " was interrupted");
    }
  }

  private static int bytes(int bits) {
    if (bits < 8 || bits > 512 || bits % 8 != 0) {
      throw new IllegalArgumentException(
          "BLAKE2b's length must be a multiple of 8 from 8 to 512 bits, not " + bits);
    }
    return bits / 8;
  }
}
