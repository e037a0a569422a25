package dev.stet.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Names;
import dev.stet.report.Failure;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The values of a job whose names look like those of secrets. They are kept out of all that stet
 * shows or stores.
 */
public final class Secrets {
  private static final String MASK = "***";

  /** Masking a shorter value would garble a log, and hide nothing. */
  private static final int SHORTEST = 4;

  private static final List<String> SURE_ENDINGS =
      List.of(
          "PASSWORD",
          "PASSWD",
          "PASSPHRASE",
          "SECRET",
          "_TOKEN",
          "_PWD",
          "APIKEY",
          "API_KEY",
          "ACCESS_KEY",
          "ACCESS_KEY_ID",
          "SECRET_KEY",
          "PRIVATE_KEY");
  private static final List<String> LIKELY_PARTS =
      List.of("PASSW", "SECRET", "CREDENTIAL", "TOKEN_", "_PASS_", "KEY_", "_AUTH_");

  private final List<String> values = new ArrayList<>();
  private final List<byte[]> encoded = new ArrayList<>();
  private final boolean[] startsValue = new boolean[256];

  public Secrets(Settings job) {
    for (Map<String, String> table : List.of(job.get(Keys.PARAMS), job.get(Keys.ENV))) {
      table.forEach((name, value) -> add(mayBeSecret(name), value));
    }
    Environment.inherited().forEach((name, value) -> add(isSecret(name), value));
    values.sort(Comparator.comparingInt(String::length).reversed());
    for (String value : values) {
      encoded.add(Names.bytes(value));
      startsValue[encoded.getLast()[0] & 0xFF] = true;
    }
  }

  /** The narrow test, for leaving a variable out: MAX_TOKENS and SORT_KEY shape results. */
  public static boolean isSecret(String name) {
    String upper = spelled(name);
    for (String ending : SURE_ENDINGS) {
      if (upper.endsWith(ending) && !upper.equals("_PWD")) {
        return true;
      }
    }
    return false;
  }

  /** The wide test, for hiding a value, which costs little if it is no secret. */
  static boolean mayBeSecret(String name) {
    String upper = spelled(name).concat("_");
    for (String part : LIKELY_PARTS) {
      if (upper.contains(part)) {
        return true;
      }
    }
    return isSecret(name);
  }

  public boolean isEmpty() {
    return values.isEmpty();
  }

  /**
   * Masks a piece of a stream, and returns how many of its bytes that has dealt with. The rest may
   * be the start of a secret, and belongs before the next piece unless this one is the {@code
   * last}.
   */
  public int mask(byte[] piece, boolean last, ByteArrayOutputStream to) {
    int copied = 0;
    for (int at = 0; at < piece.length; at++) {
      if (at < copied || !startsValue[piece[at] & 0xFF]) {
        continue;
      }
      for (byte[] value : encoded) {
        int length = Math.min(value.length, piece.length - at);
        if ((length == value.length || !last)
            && Arrays.equals(piece, at, at + length, value, 0, length)) {
          to.write(piece, copied, at - copied);
          if (length < value.length) {
            return at;
          }
          to.writeBytes(MASK.getBytes(UTF_8));
          copied = at + length;
          break;
        }
      }
    }
    to.write(piece, copied, piece.length - copied);
    return piece.length;
  }

  public String mask(String text) {
    String masked = text;
    for (String value : values) {
      masked = masked.replace(value, MASK);
    }
    return masked;
  }

  public Failure mask(Failure failure) {
    return new Failure(mask(failure.error()), mask(failure.command()), mask(failure.log()));
  }

  public RecipeChange mask(RecipeChange change) {
    return new RecipeChange(
        mask(change.part()), change.recorded().map(this::mask), change.current().map(this::mask));
  }

  private void add(boolean secret, String value) {
    if (secret && value.length() >= SHORTEST) {
      values.add(value);
      // A command is shown with its words in single quotes.
      values.add(value.replace("'", "'\\''"));
      // A message may quote one line of a key.
      value
          .lines()
          .filter(line -> line.length() >= 2 * SHORTEST && !line.equals(value))
          .forEach(values::add);
    }
  }

  private static String spelled(String name) {
    return "_".concat(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }
}
