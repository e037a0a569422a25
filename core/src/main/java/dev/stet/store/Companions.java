package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Gives the names of the files that may belong to a file, relative to its folder. */
public final class Companions {
  /** The sidecars that need no mention in a job. */
  public static final Companions BUILT_IN = new Companions(Map.of());

  /** A shapefile cannot be read without the files with these extensions. */
  static final List<String> SHAPEFILE_NEEDS = List.of("shx", "dbf");

  private static final Set<String> WITHOUT_OWN_SIDECARS =
      Set.of(
          "gpkg", "sqlite", "mbtiles", "geojson", "fgb", "kml", "kmz", "gpx", "dxf", "parquet",
          "h5", "hdf", "grib", "grb2", "xyz");

  private static final String WAL = "-wal";
  private static final String AUX_XML = ".aux.xml";
  private static final List<String> WORD_SUFFIXES =
      List.of("_rpc.txt", "_metadata.txt", "_metadata.xml");

  private final Map<String, UnaryOperator<String>> named;

  /**
   * Adds a job's own companions to the built-in ones.
   *
   * @param named for each entry of the setting, the function from an input's path to a name
   *     relative to that input's folder
   */
  public Companions(Map<String, UnaryOperator<String>> named) {
    this.named = named;
  }

  public List<String> of(String path) {
    return List.copyOf(candidates(path, rulesFor(path)).keySet());
  }

  /** The names of the sidecars that the digest of a file would cover. */
  public static List<String> inDigestOf(String path) {
    return BUILT_IN.rulesFor(path).stream()
        .filter(Sidecar::inDigest)
        .map(rule -> rule.nameFor(Names.name(path)))
        .toList();
  }

  /** The spellings of the sidecars that a file of this kind commonly has, and of SQLite's log. */
  public static List<String> likelyFor(String path) {
    List<String> names = new ArrayList<>(List.of(logOf(Names.name(path))));
    for (Sidecar rule : Sidecar.ofFormat(lowerExtension(path))) {
      names.addAll(spellings(rule.nameFor(Names.name(path))));
    }
    return names;
  }

  /** The spellings to try where there is no listing: as given, and with an upper-case suffix. */
  public static List<String> spellings(String name) {
    List<String> spellings = new ArrayList<>(List.of(name));
    addUpperCase(name, name.endsWith(AUX_XML) ? AUX_XML : Names.extension(name), spellings);
    for (String suffix : WORD_SUFFIXES) {
      if (name.endsWith(suffix)) {
        addUpperCase(name, suffix, spellings);
      }
    }
    return spellings;
  }

  /** Whether a file counts. SQLite leaves an empty log beside a database that is merely open. */
  public static boolean counts(String name, Stat stat) {
    return stat.isFile() && !(isLog(name) && stat.stamp().size() == 0);
  }

  public static String logOf(String database) {
    return database.concat(WAL);
  }

  /** Whether GDAL may write this file when it only reads the dataset. */
  public static boolean isLeftByReaders(String name) {
    return name.endsWith(AUX_XML);
  }

  /** Such a file is a member of a folder input, but the input's digest leaves it out. */
  public static boolean isLock(String path) {
    return lowerExtension(path).equals("lock");
  }

  /** A geodatabase has such files while it is open. */
  static boolean isGeodatabaseLock(String path) {
    return isLock(path) && lowerExtension(Names.folder(path)).equals("gdb");
  }

  /** Whether GDAL reads files of this name, going by the extension. */
  public static boolean isDataset(String name) {
    String extension = lowerExtension(name);
    return !extension.isEmpty()
        && (WITHOUT_OWN_SIDECARS.contains(extension) || !Sidecar.ofFormat(extension).isEmpty());
  }

  public static boolean isLog(String name) {
    return name.endsWith(WAL);
  }

  Map<String, UnaryOperator<String>> named() {
    return named;
  }

  List<Sidecar> rulesFor(String path) {
    return Sidecar.forExtension(lowerExtension(path));
  }

  /** The names that these rules and the job's own give, each with whether it is in the digest. */
  Map<String, Boolean> candidates(String path, List<Sidecar> rules) {
    String name = Names.name(path);
    Map<String, Boolean> names = new LinkedHashMap<>();
    for (Sidecar rule : rules) {
      names.putIfAbsent(rule.nameFor(name), rule.inDigest());
    }
    for (UnaryOperator<String> each : named.values()) {
      names.put(each.apply(path), true);
    }
    names.remove(name);
    return names;
  }

  static String lowerExtension(String name) {
    return Names.extension(name).toLowerCase(Locale.ROOT);
  }

  private static void addUpperCase(String name, String suffix, List<String> spellings) {
    String upper =
        name.substring(0, name.length() - suffix.length()) + suffix.toUpperCase(Locale.ROOT);
    if (!spellings.contains(upper)) {
      spellings.add(upper);
    }
  }
}
