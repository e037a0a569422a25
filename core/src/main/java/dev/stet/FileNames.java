package dev.stet;

import dev.stet.files.Names;
import java.nio.file.Path;

/**
 * File names as stet reports them. A name is bytes, and a byte that is not UTF-8 is the lone
 * surrogate U+DC00 plus its value, as in Python. {@link Path#of} refuses such a string.
 *
 * {@snippet :
 * Path input = job.src().resolve(FileNames.path(item.path()));
 * }
 */
public final class FileNames {
  private FileNames() {}

  /**
   * The path with exactly this name's bytes, on the default file system. It is relative if the name
   * is.
   */
  public static Path path(String name) {
    return Names.path(name);
  }

  /** Replaces a leading {@code ~/} by the home folder, as stet does in flags and job files. */
  public static String withHome(String name) {
    return Names.withHome(name);
  }

  /** The bytes that a name stands for. */
  public static byte[] encode(String name) {
    return Names.bytes(name);
  }

  /** The name that stands for these bytes. */
  public static String decode(byte[] bytes) {
    return Names.decode(bytes);
  }
}
