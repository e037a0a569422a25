package dev.stet.store;

import dev.stet.files.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The files that viewers and other readers leave beside a dataset. Readers trust them over the
 * dataset itself, so an old one makes a new dataset show old data.
 */
public final class ViewerFiles {
  /** Each suffix of the dataset's name, and then those that only occur together with it. */
  private static final List<List<String>> AFTER_NAME =
      List.of(
          List.of(".ovr", ".ovr.ovr", ".ovr.aux.xml"),
          List.of(".msk", ".msk.ovr"),
          List.of(".aux.xml"),
          List.of("-wal", "-shm"),
          List.of("-journal"));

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
    for (String name : ofFormats(dataset, exists)) {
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

  private static List<String> ofFormats(String dataset, Predicate<String> exists) {
    List<String> found = new ArrayList<>();
    for (List<String> suffixes : AFTER_NAME) {
      if (exists.test(dataset + suffixes.getFirst())) {
        suffixes.stream().map(suffix -> dataset + suffix).filter(exists).forEach(found::add);
      }
    }
    String stem = Names.join(Names.folder(dataset), Names.stem(dataset));
    for (String suffix : afterStem(Names.extension(dataset))) {
      if (exists.test(stem + suffix)) {
        found.add(stem + suffix);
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

  private static List<String> afterStem(String extension) {
    return switch (extension.toLowerCase(Locale.ROOT)) {
      case "shp" -> List.of(".qix", ".sbn", ".sbx", ".ind", ".idm");
      case "gml" -> List.of(".gfs");
      case "tif", "tiff", "img", "jp2", "jpg", "png", "bil", "asc" ->
          List.of(".aux", "." + extension + ".aux", ".rrd", "." + extension + ".vat.dbf");
      default -> List.of();
    };
  }
}
