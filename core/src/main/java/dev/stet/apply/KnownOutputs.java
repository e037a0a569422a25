package dev.stet.apply;

import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entry;
import dev.stet.store.Output;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Works out how later steps know the outputs of a temporary item that has run again. */
final class KnownOutputs {
  private KnownOutputs() {}

  /**
   * Returns those of the outputs that later steps know otherwise than they are.
   *
   * @param isSameWork whether the item ran only to bring them back. Later steps then go on knowing
   *     the earlier bytes, so that their finished items stay finished.
   */
  static List<Output> after(Entry before, List<Output> outputs, boolean isSameWork) {
    if (before.made() == null || (!isSameWork && before.made().knownAs().isEmpty())) {
      return List.of();
    }
    Map<String, Output> byName = new HashMap<>();
    outputs.forEach(output -> byName.put(output.name(), output));
    List<Output> known = before.knownOutputs();
    List<Output> otherwise = new ArrayList<>();
    for (int i = 0; i < known.size(); i++) {
      Output now = byName.get(known.get(i).name());
      if (now != null && isFile(now) && isFile(known.get(i))) {
        Output next =
            isSameWork ? known.get(i) : afterRealWork(known.get(i), before.outputs().get(i), now);
        if (!next.digest().equals(now.digest())) {
          otherwise.add(next);
        }
      }
    }
    return otherwise;
  }

  /**
   * Later items may have been made from any of the bytes that went by the known digest. So new work
   * is a change to them even if it gives that digest again, and it is then known by a marked one.
   */
  private static Output afterRealWork(Output known, Output last, Output now) {
    Digest marked = Ids.digestOf(List.of("made anew", now.digest().hex()));
    boolean isAsLast = now.digest().equals(last.digest());
    return known.digest().equals(isAsLast ? marked : now.digest())
        ? new Output(now.name(), now.size(), now.mtime(), marked, false, now.tag())
        : now;
  }

  private static boolean isFile(Output output) {
    return !output.isFolder() && !output.link();
  }
}
