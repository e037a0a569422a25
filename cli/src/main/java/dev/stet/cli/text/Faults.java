package dev.stet.cli.text;

import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Puts I/O errors into words. */
public final class Faults {
  private Faults() {}

  public static StetException cannotWrite(Path file, IOException fault) {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "cannot write "
            + file
            + ": "
            + reason(fault)
            + ". Check that its folder exists and is writable, or name another file.",
        fault);
  }

  /** The cause alone. Java's own message for the commonest ones is only the path. */
  public static String reason(IOException fault) {
    return switch (fault) {
      case NoSuchFileException _ -> "No such file or directory";
      case AccessDeniedException _ -> "Permission denied";
      case FileAlreadyExistsException _ -> "File exists";
      case FileSystemException e when e.getReason() != null -> e.getReason();
      default -> String.valueOf(fault.getMessage());
    };
  }
}
