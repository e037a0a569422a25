package dev.stet.files;

import dev.stet.system.Libc;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;
import java.util.stream.Stream;

/** Puts I/O errors into words. The JDK gives the commonest ones no text but their path. */
public final class Causes {
  private Causes() {}

  /** The path, if the error has one, and the cause. */
  public static String describe(IOException error) {
    return error instanceof FileSystemException e && e.getFile() != null
        ? e.getFile() + ": " + of(e)
        : of(error);
  }

  public static String of(IOException error) {
    return switch (error) {
      case NoSuchFileException _ -> "no such file or folder";
      case AccessDeniedException _ -> "permission denied";
      case NotDirectoryException _ -> "not a folder";
      case DirectoryNotEmptyException _ -> "a folder that is not empty is in the way";
      case FileAlreadyExistsException _ -> "a file is in the way";
      case FileSystemException e -> Objects.requireNonNullElse(e.getReason(), "cannot be accessed");
      default -> Objects.requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
    };
  }

  /** Whether a write failed because the disk is full or the user's quota is used up. */
  public static boolean isFullDisk(IOException error) {
    return isErrno(error, 28, "No space left on device") || isErrno(error, 122, "quota exceeded");
  }

  /** Whether the file system does not offer the call that failed. */
  static boolean isUnsupported(IOException error) {
    return isErrno(error, 22, "Invalid argument")
        || isErrno(error, 95, "not supported")
        || isErrno(error, 38, "Function not implemented");
  }

  /** Whether a link leads back to itself. The JDK adds these words to ELOOP in every language. */
  public static boolean isLinkLoop(IOException error) {
    return of(error).endsWith("unable to access attributes of symbolic link");
  }

  /**
   * Recognises an error of Linux that has no exception class. The JDK keeps only the C library's
   * text for it, which is in the user's language.
   */
  private static boolean isErrno(IOException error, int number, String englishEnding) {
    String text = of(error);
    return endsWith(text, englishEnding)
        || (mayBeTranslated() && Libc.isLinked() && endsWith(text, Libc.describe(number)));
  }

  /** English needs no foreign call, of which a JVM without native access would warn. */
  private static boolean mayBeTranslated() {
    return Stream.of("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
        .anyMatch(
            name -> !System.getenv().getOrDefault(name, "").matches("(C|POSIX|en)?([._@][^:]*)?"));
  }

  /** The streams of java.io put the cause in brackets, after the file's name. */
  private static boolean endsWith(String text, String cause) {
    return text.endsWith(cause) || text.endsWith(cause + ")");
  }
}
