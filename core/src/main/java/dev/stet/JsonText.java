package dev.stet;

import dev.stet.files.Json;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes JSON as stet prints it: in ASCII, so that the bytes of any file name survive. */
public final class JsonText {
  private JsonText() {}

  /**
   * Writes a tree of maps, collections, strings, booleans, numbers and nulls, such as facts.
   *
   * @param convert gives what to write in the place of any other value
   */
  public static String of(Object tree, Function<Object, @Nullable Object> convert) {
    return Json.writeAscii(tree, convert);
  }
}
