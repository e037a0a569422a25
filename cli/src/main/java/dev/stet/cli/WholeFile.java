package dev.stet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.cli.text.Faults;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** Replaces a file in one step, so that a web server or a collector never reads half of it. */
final class WholeFile {
  /** Who may read the file. */
  enum Readers {
    /** Everyone, whatever the umask: a collector runs as another user. */
    ALL,
    /** Those who could read the old one, or else as the umask says. */
    AS_BEFORE
  }

  private WholeFile() {}

  static void write(Path file, String text, Readers readers) {
    try {
      if (!Files.exists(file)) {
        Files.createDirectories(file.toAbsolutePath().getParent());
        replace(file, text, readers);
      } else if (Files.isRegularFile(file)) {
        replace(file.toRealPath(), text, readers);
      } else {
        Files.write(file, text.getBytes(UTF_8)); // A rename would replace the pipe or device.
      }
    } catch (IOException e) {
      throw Faults.cannotWrite(file, e);
    }
  }

  private static void replace(Path file, String text, Readers readers) throws IOException {
    String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path draft = file.resolveSibling(".stet-" + unique + ".tmp");
    try {
      Files.write(
          draft, text.getBytes(UTF_8), StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
      if (readers == Readers.ALL) {
        Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
      } else if (Files.exists(file)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
