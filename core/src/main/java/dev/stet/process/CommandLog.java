package dev.stet.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stet.files.Names;
import dev.stet.recipe.Secrets;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes what one command prints on both streams, and masks secrets before anything is cut or kept.
 * It also looks for a line of standard error that fails the command.
 */
final class CommandLog {
  private static final int MATCH_SHOWN = 300;
  private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;:]*[A-Za-z]");

  private final @Nullable LineSplitter errorLines;
  private final @Nullable Secrets secrets;
  private final @Nullable Transcript ofItem;
  private final Transcript own = new Transcript();

  // Each stream holds back an end that its next read may complete to a secret.
  private byte[] heldOutput = new byte[0];
  private byte[] heldErrors = new byte[0];
  private @Nullable String match;

  CommandLog(@Nullable Pattern failOn) {
    this(failOn, null, null);
  }

  /** {@code ofItem} gets a copy, so that it can gather all the commands of an item. */
  CommandLog(@Nullable Pattern failOn, @Nullable Secrets secrets, @Nullable Transcript ofItem) {
    errorLines = failOn == null ? null : new LineSplitter(line -> test(failOn, line));
    this.secrets = secrets;
    this.ofItem = ofItem;
  }

  void takeErrors(byte[] bytes, int from, int length) {
    own.noteErrors();
    if (ofItem != null) {
      ofItem.noteErrors();
    }
    heldErrors = take(heldErrors, bytes, from, length, false);
    if (errorLines != null && match == null) {
      errorLines.write(bytes, from, length);
    }
  }

  void takeOutput(byte[] bytes, int from, int length) {
    heldOutput = take(heldOutput, bytes, from, length, false);
  }

  /** Call it once the command has ended, since it gives up waiting for the rest of a secret. */
  String text() {
    heldOutput = take(heldOutput, heldOutput, 0, 0, true);
    heldErrors = take(heldErrors, heldErrors, 0, 0, true);
    return own.text();
  }

  boolean hasErrors() {
    return own.hasErrors();
  }

  /** Why the command fails, if a line says so. */
  @Nullable String verdict() {
    if (errorLines != null) {
      errorLines.flush();
    }
    return match;
  }

  /** Keeps what was held back and these bytes, and returns what is held back now. */
  private byte[] take(byte[] held, byte[] bytes, int from, int length, boolean last) {
    if (secrets == null || secrets.isEmpty() || held.length + length == 0) {
      keep(bytes, from, length);
      return held;
    }
    byte[] all = Arrays.copyOf(held, held.length + length);
    System.arraycopy(bytes, from, all, held.length, length);
    ByteArrayOutputStream masked = new ByteArrayOutputStream(all.length);
    int done = secrets.mask(all, last, masked);
    byte[] safe = withoutColouredSecrets(masked.toByteArray(), secrets);
    keep(safe, 0, safe.length);
    return Arrays.copyOfRange(all, done, all.length);
  }

  /** A change of colour within a secret hides it from the mask, but not from a reader. */
  private static byte[] withoutColouredSecrets(byte[] piece, Secrets secrets) {
    if (new String(piece, ISO_8859_1).indexOf('\033') < 0) {
      return piece;
    }
    String plain = COLOUR.matcher(Names.decode(piece)).replaceAll("");
    String masked = secrets.mask(plain);
    return masked.equals(plain) ? piece : Names.bytes(masked);
  }

  private void keep(byte[] bytes, int from, int length) {
    own.add(bytes, from, length);
    if (ofItem != null) {
      ofItem.add(bytes, from, length);
    }
  }

  private void test(Pattern failOn, String line) {
    try {
      if (match == null && failOn.matcher(line).find()) {
        String masked = secrets == null ? line : secrets.mask(line);
        match =
            "its standard error matches fail-on-stderr: "
                + masked.substring(0, Math.min(masked.length(), MATCH_SHOWN));
      }
    } catch (StackOverflowError _) {
      match =
          "fail-on-stderr could not be tried on a line of "
              + line.length()
              + " characters. Simplify the expression.";
    }
  }
}
