package dev.stet.process;

import dev.stet.files.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The environment of a process. Most of it is the same for every command of a job, and that part is
 * turned into bytes only once.
 */
public final class Variables {
  private final Map<String, byte[]> shared;
  private final Map<String, String> own;

  private Variables(Map<String, byte[]> shared, Map<String, String> own) {
    this.shared = shared;
    this.own = own;
  }

  public static Variables of(Map<String, String> variables) {
    return new Variables(Map.of(), Map.of()).sharing(variables);
  }

  /** These variables and some more that many commands get. */
  Variables sharing(Map<String, String> more) {
    Map<String, byte[]> encoded = new LinkedHashMap<>(shared);
    more.forEach((name, value) -> encoded.put(name, assignment(name, value)));
    return new Variables(encoded, own);
  }

  /** These variables and some more, which replace those of the same names. */
  Variables with(Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(own);
    all.putAll(more);
    return new Variables(shared, all);
  }

  /** The bytes of NAME=VALUE for each. */
  List<byte[]> assignments() {
    List<byte[]> all = new ArrayList<>(shared.size() + own.size());
    shared.forEach(
        (name, bytes) -> {
          if (!own.containsKey(name)) {
            all.add(bytes);
          }
        });
    own.forEach((name, value) -> all.add(assignment(name, value)));
    return all;
  }

  private static byte[] assignment(String name, String value) {
    return Names.bytes(name.concat("=").concat(value));
  }
}
