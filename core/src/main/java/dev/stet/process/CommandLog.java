package dev.stet.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The last 64 KiB that a command has printed on both streams. It also looks for a line of standard
 * error that fails the command.
 */
final class CommandLog {
  private static final int KEPT = 1 << 16;

  private final @Nullable LineSplitter errorLines;
  private byte[] buffer = new byte[0];
  private int used;
  private boolean hasErrors;
  private @Nullable String match;

  CommandLog(@Nullable Pattern failOn) {
    errorLines = failOn == null ? null : new LineSplitter(line -> test(failOn, line));
  }

  void takeErrors(byte[] bytes, int from, int length) {
    hasErrors = true;
    takeOutput(bytes, from, length);
    if (errorLines != null && match == null) {
      errorLines.write(bytes, from, length);
    }
  }

  void takeOutput(byte[] bytes, int from, int length) {
    int taken = Math.min(length, KEPT);
    if (used + taken > buffer.length) {
      int kept = Math.min(used, KEPT);
      byte[] next =
          buffer.length < 2 * KEPT ? new byte[Math.min(2 * KEPT, 2 * (kept + taken))] : buffer;
      System.arraycopy(buffer, used - kept, next, 0, kept);
      buffer = next;
      used = kept;
    }
    System.arraycopy(bytes, from + length - taken, buffer, used, taken);
    used += taken;
  }

  String text() {
    int kept = Math.min(used, KEPT);
    return new String(buffer, used - kept, kept, UTF_8);
  }

  boolean hasErrors() {
    return hasErrors;
  }

  /** Why the command fails, if a line says so. */
  @Nullable String verdict() {
    if (errorLines != null) {
      errorLines.flush();
    }
    return match;
  }

  private void test(Pattern failOn, String line) {
    try {
      if (match == null && failOn.matcher(line).find()) {
        match =
            "its standard error matches fail-on-stderr: "
                + line.substring(0, Math.min(line.length(), 300));
      }
    } catch (StackOverflowError _) {
      match =
          "fail-on-stderr could not be tried on a line of "
              + line.length()
              + " characters. Simplify the expression.";
    }
  }
}
