package dev.stet.store;

import dev.stet.files.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that stet knows of file formats: their sidecars, the files that viewers leave beside them,
 * SQLite's journals, and lock files. Other classes ask here, and name no format themselves.
 *
 * <p>The sidecars follow what GDAL's drivers read. They leave out what mere reading may create,
 * such as .gfs and .qix, and names that commands commonly write beside their input, such as
 * STEM.txt and STEM.xml.
 */
public final class Formats {
  /**
   * A rule for the name of a file that belongs to another.
   *
   * @param afterName whether the suffix follows the whole name, and not only its stem
   * @param inDigest whether the digest of the input covers the file
   */
  record Sidecar(boolean afterName, String suffix, boolean inDigest) {
    String nameFor(String name) {
      return (afterName ? name : Names.stem(name)).concat(suffix);
    }
  }

  /**
   * One row of the table. Each column lists suffixes, which follow the stem of a file's name, or
   * with a "+" the whole name.
   *
   * @param inDigest the sidecars that the digest covers. Digests never change, so neither does this
   *     column.
   * @param others the other sidecars, whose digests are recorded beside that digest
   * @param ofViewers what readers leave, and then trust over the file itself
   */
  private record Format(String inDigest, String others, String ofViewers) {}

  private static final String LOG_SUFFIX = "-wal";
  private static final String JOURNAL_SUFFIX = "-journal";
  private static final String INDEX_SUFFIX = "-shm";
  private static final List<String> SQLITE_SUFFIXES =
      List.of(LOG_SUFFIX, INDEX_SUFFIX, JOURNAL_SUFFIX);
  private static final String AUX_XML = ".aux.xml";

  /** SQLite's log. */
  static final Sidecar LOG = new Sidecar(true, LOG_SUFFIX, true);

  private static final String OVERVIEWS = ".aux .rrd .rde +.msk.ovr +.ovr.ovr ";
  private static final String RAW_GRID = OVERVIEWS + ".prj .clr .stx .sta .rep .wld +.xml ";
  private static final String SATELLITE =
      ".rpb .rpc _rpc.txt .imd .pvl .pass _metadata.txt _metadata.xml ";
  private static final String PYRAMIDS = ".aux +.aux .rrd +.vat.dbf";

  /** ENVI and ROI_PAC rasters may have any extension, and so may one with Erdas overviews. */
  private static final Format ANY =
      new Format("+.aux.xml +.ovr +.msk +-wal", ".hdr +.hdr +.aux +.rsc", "");

  /** What viewers leave after any name. The later suffixes of a list occur only with its first. */
  private static final List<List<String>> OF_ANY_VIEWER =
      List.of(
          List.of(".ovr", ".ovr.ovr", ".ovr.aux.xml"),
          List.of(".msk", ".msk.ovr"),
          List.of(AUX_XML),
          List.of(LOG_SUFFIX, INDEX_SUFFIX),
          List.of(JOURNAL_SUFFIX));

  /** The suffixes that are more than an extension, and are in upper case as a whole. */
  private static final List<String> WORD_SUFFIXES =
      List.of("_rpc.txt", "_metadata.txt", "_metadata.xml");

  /** Names such as log.1 would make no end of extensions. */
  private static final int MOST_REMEMBERED = 1000;

  private static final Map<String, List<Sidecar>> BY_EXTENSION = new ConcurrentHashMap<>();

  private Formats() {}

  /** The table. It gives null for an extension that GDAL does not read. */
  private static @Nullable Format of(String extension) {
    return switch (extension) {
      case "shp" -> new Format(".shx .dbf .prj .cpg", ".qpj", ".qix .sbn .sbx .ind .idm");
      case "tab" -> new Format(".dat .map .id .ind", "", "");
      case "mif" -> new Format(".mid", "", "");
      case "gml" -> new Format("", ".xsd", ".gfs");
      case "tif", "tiff" ->
          image(extension, OVERVIEWS + SATELLITE + ".tab .clr +.vat.dbf", PYRAMIDS);
      case "jpg", "jpeg", "jp2", "j2k" ->
          image(extension, OVERVIEWS + SATELLITE + ".tab", PYRAMIDS);
      case "img" -> image(extension, RAW_GRID + SATELLITE + ".ige .lbl", PYRAMIDS);
      case "png" -> image(extension, OVERVIEWS, PYRAMIDS);
      case "gif", "bmp", "webp", "ecw", "sid" -> image(extension, OVERVIEWS, "");
      case "bil", "bip", "bsq", "flt", "asc" ->
          new Format(worldFiles(extension).concat(" .prj .hdr"), RAW_GRID, PYRAMIDS);
      case "ntf", "nitf" -> with(OVERVIEWS + SATELLITE + ".nfw");
      case "til" -> with(SATELLITE);
      case "nc", "vrt" -> with(OVERVIEWS);
      case "pix" -> with(OVERVIEWS.concat(bandFiles("0", 1)));
      case "envi", "" -> with(RAW_GRID);
      case "dat", "raw", "bin", "dem" -> with(RAW_GRID.concat(worldFiles(extension)));
      case "slc", "int", "unw", "cor", "amp", "hgt", "rdr", "geo", "flat", "wgs84" -> with("+.xml");
      case "lan", "gis" -> with(OVERVIEWS + ".sta .wld");
      case "pgm", "ppm", "pnm", "rgb" -> with(".wld");
      case "bt", "sigdem", "lcp", "dwg" -> with(".prj");
      case "sdat" -> with(".sgrd .prj");
      case "sgrd" -> with(".sdat .prj");
      case "rst" -> with(".rdc .smp .ref");
      case "vct" -> with(".vdc .avl .adc .ref");
      case "grd" -> with(".gri");
      case "gri" -> with(".grd");
      case "mpr" -> with(".mp# .grf .csy");
      case "mrf" -> with(".idx .ppg .pjg .pjp .ptf .pzp .pzs .til .lrc");
      case "hdr" -> with(bandFiles("birxj", 0));
      case "lbl" -> with(".img .cub .tif .tab .dat .History.IsisCube");
      case "xml" -> with(".img .xsd");
      case "gen" -> with(".img");
      case "arg" -> with(".json");
      case "csv", "tsv", "psv" -> with(".csvt .prj");
      case "gxt" -> with(".gct");
      case "dbf" -> with(".cpg");
      case "mid" -> with(".mif");
      case "gpkg", "sqlite", "mbtiles", "geojson", "fgb", "parquet" -> with("");
      case "kml", "kmz", "gpx", "dxf", "h5", "hdf", "grib", "grb2", "xyz" -> with("");
      default -> null;
    };
  }

  private static Format with(String sidecars) {
    return new Format("", sidecars, "");
  }

  private static Format image(String extension, String others, String ofViewers) {
    return new Format(worldFiles(extension).concat(" .prj"), others, ofViewers);
  }

  /** For "tif" these are .tfw, .tifw and .wld. */
  private static String worldFiles(String extension) {
    String ends = extension.substring(0, 1).concat(extension.substring(extension.length() - 1));
    return String.join("", ".", ends, "w .", extension, "w .wld");
  }

  /**
   * Vexcel MFF and PCIDSK may have a file for each band, named by a letter and the band's number.
   * This gives the first ten bands for each letter.
   */
  private static String bandFiles(String letters, int first) {
    StringBuilder suffixes = new StringBuilder();
    for (int i = 0; i < letters.length(); i++) {
      for (int band = first; band < first + 10; band++) {
        suffixes.append(" .").append(letters.charAt(i)).append(band / 10).append(band % 10);
      }
    }
    return suffixes.toString();
  }

  /** Whether GDAL reads files of this name, going by the extension. */
  public static boolean isDataset(String name) {
    String extension = extensionOf(name);
    return !extension.isEmpty() && of(extension) != null;
  }

  /** The rules for a file with this lower-case extension. Those in the digest come first. */
  static List<Sidecar> sidecarsFor(String extension) {
    List<Sidecar> known = BY_EXTENSION.get(extension);
    if (known != null) {
      return known;
    }
    Format format = rowFor(extension);
    List<Sidecar> rules = parse(format.inDigest, true);
    rules.addAll(parse(ANY.inDigest, true));
    rules.addAll(parse(format.others, false));
    rules.addAll(parse(ANY.others, false));
    if (extension.equals("ers")) {
      // An ER Mapper header names a data file that has no extension.
      rules.add(new Sidecar(false, "", false));
    }
    if (BY_EXTENSION.size() < MOST_REMEMBERED) {
      BY_EXTENSION.put(extension, List.copyOf(rules));
    }
    return rules;
  }

  /** The names of the sidecars that the digest of a file would cover. */
  public static List<String> sidecarsInDigest(String path) {
    return sidecarsFor(extensionOf(path)).stream()
        .filter(Sidecar::inDigest)
        .map(rule -> rule.nameFor(Names.name(path)))
        .toList();
  }

  /**
   * The names of the sidecars that can belong to no other file, so that its writer made them too.
   */
  static List<String> writtenWith(String path) {
    boolean hasParts = List.of("shp", "tab", "mif").contains(extensionOf(path));
    return sidecarsFor(extensionOf(path)).stream()
        .filter(rule -> rule.inDigest && (rule.afterName || hasParts))
        .map(rule -> rule.nameFor(Names.name(path)))
        .toList();
  }

  /** The spellings of the sidecars that a file of this kind commonly has, and of SQLite's log. */
  public static List<String> likelySidecars(String path) {
    Format format = rowFor(extensionOf(path));
    List<String> names = new ArrayList<>(List.of(logOf(Names.name(path))));
    for (Sidecar rule : parse(String.join(" ", format.inDigest, format.others), false)) {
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

  /** The paths of the files that viewers have left beside a dataset. */
  static List<String> leftByViewers(String dataset, Predicate<String> exists) {
    List<String> found = new ArrayList<>();
    for (List<String> suffixes : OF_ANY_VIEWER) {
      if (exists.test(dataset + suffixes.getFirst())) {
        suffixes.stream().map(suffix -> dataset + suffix).filter(exists).forEach(found::add);
      }
    }
    for (Sidecar rule : parse(rowFor(extensionOf(dataset)).ofViewers, false)) {
      String path = Names.join(Names.folder(dataset), rule.nameFor(Names.name(dataset)));
      if (exists.test(path)) {
        found.add(path);
      }
    }
    return found;
  }

  /**
   * Whether mere reading may change this file of an input. GDAL saves statistics beside a dataset,
   * and SQLite folds a log into its database.
   */
  public static boolean mayChangeWhenRead(String path, Set<String> filesOfInput) {
    return path.endsWith(AUX_XML) || isLog(path) || filesOfInput.contains(logOf(path));
  }

  /**
   * The problem of an input that is a shapefile without its table, or null. Readers pass over a
   * missing table in silence. They report a missing index themselves, or do not need one.
   */
  static @Nullable String problemOfInput(String path, List<Input.Member> members) {
    if (!isShapefile(path)) {
      return null;
    }
    for (Input.Member member : members) {
      if (extensionOf(member.name()).equals("dbf")) {
        return null;
      }
    }
    return "the shapefile lacks " + Names.stem(path) + ".dbf. Put that file beside it.";
  }

  /** The path of a file that every writer of this output's format makes, and that is missing. */
  static @Nullable String missingPartOfOutput(String path, Predicate<String> exists) {
    if (!isShapefile(path)) {
      return null;
    }
    for (String suffix : List.of(".shx", ".dbf")) {
      String part = Names.join(Names.folder(path), Names.stem(path) + suffix);
      if (spellings(part).stream().noneMatch(exists)) {
        return part;
      }
    }
    return null;
  }

  /** Whether this has the name of SQLite's log. */
  public static boolean isLog(String name) {
    return name.endsWith(LOG_SUFFIX);
  }

  /** SQLite leaves an empty log beside a database that is merely open, so that is no sidecar. */
  public static boolean isEmptyLog(String name, long size) {
    return size == 0 && isLog(name);
  }

  static String logOf(String database) {
    return database.concat(LOG_SUFFIX);
  }

  public static String journalOf(String database) {
    return database.concat(JOURNAL_SUFFIX);
  }

  /**
   * The SQLite database that a path is the log, the index or the journal of, or null. The
   * database's header is checked, since a user's file may have such a name too.
   */
  public static @Nullable String databaseOf(String path, Function<String, Path> locate) {
    for (String suffix : SQLITE_SUFFIXES) {
      if (path.endsWith(suffix)) {
        String database = path.substring(0, path.length() - suffix.length());
        return isDatabase(locate.apply(database)) ? database : null;
      }
    }
    return null;
  }

  /** Such a file is a member of a folder input, but the input's digest leaves it out. */
  public static boolean isLock(String path) {
    return extensionOf(path).equals("lock");
  }

  /** A geodatabase has such files while it is open, so they are no members of it. */
  static boolean isLockOfReader(String path) {
    return isLock(path) && extensionOf(Names.folder(path)).equals("gdb");
  }

  /** The extension in lower case, as the table has it. */
  static String extensionOf(String name) {
    return Names.extension(name).toLowerCase(Locale.ROOT);
  }

  /** Every input is asked, so this makes no new string. */
  private static boolean isShapefile(String path) {
    return path.regionMatches(true, path.length() - ".shp".length(), ".shp", 0, ".shp".length());
  }

  private static boolean isDatabase(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    byte[] header = Names.bytes("SQLite format 3\0");
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(header.length), header);
    } catch (IOException _) {
      return false;
    }
  }

  private static Format rowFor(String extension) {
    return Objects.requireNonNullElse(of(extension), with(""));
  }

  private static List<Sidecar> parse(String column, boolean inDigest) {
    List<Sidecar> rules = new ArrayList<>();
    for (String word : column.split(" ", -1)) {
      if (!word.isEmpty()) {
        boolean afterName = word.startsWith("+");
        rules.add(new Sidecar(afterName, afterName ? word.substring(1) : word, inDigest));
      }
    }
    return rules;
  }

  private static void addUpperCase(String name, String suffix, List<String> spellings) {
    String upper =
        name.substring(0, name.length() - suffix.length()) + suffix.toUpperCase(Locale.ROOT);
    if (!spellings.contains(upper)) {
      spellings.add(upper);
    }
  }
}
