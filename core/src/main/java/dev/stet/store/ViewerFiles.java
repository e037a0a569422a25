package dev.stet.store;

import dev.stet.files.Names;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The files that viewers and other readers leave beside a dataset. Readers trust them over the
 * dataset itself, so an old one makes a new dataset show old data.
 */
public final class ViewerFiles {
  private ViewerFiles() {}

  /**
   * The names of those that exist for a dataset, and that no current item owns.
   *
   * @param extending the names beside it that start with its own and a dot, as that of an index
   *     does
   */
  public static Set<String> of(
      String dataset,
      Collection<String> extending,
      Predicate<String> exists,
      Publisher.Owners owners)
      throws IOException {
    Set<String> found = new LinkedHashSet<>();
    for (String name : Formats.leftByViewers(dataset, exists)) {
      if (!owners.isOwned(name)) {
        found.add(name);
      }
    }
    for (String name : extending) {
      if (exists.test(name) && !owners.isRecorded(name)) {
        found.add(name);
      }
    }
    return found;
  }

  /** The warning for such a file that was moved out of the way. */
  public static String movedAside(String file, String dataset, String place) {
    return file
        + " belongs to an older "
        + Names.name(dataset)
        + ", and would make readers see old data. stet did not make it, so it was moved to "
        + place;
  }
}
