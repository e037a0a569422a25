package dev.stet.files;

import dev.stet.system.Libc;
import java.io.IOException;
import java.util.stream.Stream;

/**
 * The errors of Linux that stet acts on and that have no exception class. The JDK keeps only the C
 * library's text for them, which is in the user's language.
 */
enum Errno {
  INVALID(22, "Invalid argument"),
  NO_SPACE(28, "No space left on device"),
  NOT_IMPLEMENTED(38, "Function not implemented"),
  NOT_SUPPORTED(95, "not supported"),
  OVER_QUOTA(122, "quota exceeded");

  private final int number;
  private final String englishEnding;

  Errno(int number, String englishEnding) {
    this.number = number;
    this.englishEnding = englishEnding;
  }

  static boolean isAny(IOException error, Errno... wanted) {
    String text = Causes.of(error);
    for (Errno errno : wanted) {
      if (endsWith(text, errno.englishEnding)
          || (mayBeTranslated()
              && Libc.isLinked()
              && endsWith(text, Libc.describe(errno.number)))) {
        return true;
      }
    }
    return false;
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
