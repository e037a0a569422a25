package dev.stet.cache;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.settings.Keys;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The first phase of a look-up: all that decides a result and is known before its command runs. The
 * results that share a key differ in their dependencies, which the second phase compares.
 */
record CacheKeys(Settings job) {
  /** With {@code reuse}, the item's path is left out, and only its output's extension counts. */
  Digest of(long recipe, long ignored, String item, String main, Reading input) {
    List<String> fields =
        new ArrayList<>(List.of(Ids.hex(recipe), Ids.hex(ignored), input.whole().hex()));
    fields.addAll(
        job.get(Keys.REUSE)
            ? List.of("content", ItemKey.variant(item), Names.extension(main))
            : List.of("path", item, main));
    return Ids.digestOf(fields);
  }

  /**
   * An id of the settings that keep facts out of a result's dependencies, or 0 if there are none. A
   * job without those settings would have to compare the facts.
   */
  long ignored() {
    List<String> fields = new ArrayList<>(job.get(Keys.COMPANIONS));
    for (Setting<List<String>> setting : List.of(Keys.DEPENDS, Keys.DEPENDS_ENV)) {
      job.get(setting).stream()
          .filter(entry -> entry.startsWith("!"))
          .forEach(entry -> fields.add(setting.name() + entry));
    }
    return fields.isEmpty() ? 0 : Ids.of(fields);
  }

  /** An input that fits no outline in the cache need not be read. */
  static long outline(long recipe, Stamp input) {
    return recipe + input.size();
  }

  /** The name of the file that lists the results with this key. */
  static String nameOf(Digest key) {
    return key.hex().substring(0, CacheStore.ID_CHARS);
  }

  /** Names a folder or a bucket so that a project can move. */
  static String nameInProject(Path place, Path directory) {
    Path normal = place.normalize();
    return normal.startsWith(directory.normalize())
        ? Names.under(directory.normalize(), normal)
        : Names.whole(normal);
  }
}
