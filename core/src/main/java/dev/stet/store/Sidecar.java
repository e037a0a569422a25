package dev.stet.store;

import dev.stet.files.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A built-in rule for the name of a file that belongs to another. The table follows what GDAL's
 * drivers read. It leaves out what mere reading may create, such as .gfs and .qix, and names that
 * commands commonly write beside their input, such as STEM.txt and STEM.xml.
 *
 * @param afterName whether the suffix follows the whole name, and not only its stem
 * @param inDigest whether stet 0.1.0 had this rule. Digests and recipe ids cover only those files.
 */
record Sidecar(boolean afterName, String suffix, boolean inDigest) {
  /** SQLite's log. */
  static final Sidecar LOG = new Sidecar(true, "-wal", true);

  /** In the tables a suffix follows the stem, or with a "+" the whole name. */
  private static final String RELEASED_FOR_ANY = "+.aux.xml +.ovr +.msk +-wal";

  /** ENVI and ROI_PAC rasters may have any extension, and so may one with Erdas overviews. */
  private static final String ADDED_FOR_ANY = ".hdr +.hdr +.aux +.rsc";

  private static final String OVERVIEWS = ".aux .rrd .rde +.msk.ovr +.ovr.ovr ";
  private static final String RAW_GRID = OVERVIEWS + ".prj .clr .stx .sta .rep .wld +.xml ";
  private static final String SATELLITE =
      ".rpb .rpc _rpc.txt .imd .pvl .pass _metadata.txt _metadata.xml ";

  /**
   * Each folder asks for the rules of its extensions. Names such as log.1 would make no end of
   * them.
   */
  private static final int MOST_REMEMBERED = 1000;

  private static final Map<String, List<Sidecar>> BY_EXTENSION = new ConcurrentHashMap<>();

  /** The rules for a file with this lower-case extension. Those in the digest come first. */
  static List<Sidecar> forExtension(String extension) {
    List<Sidecar> rules = BY_EXTENSION.get(extension);
    if (rules == null) {
      rules = List.copyOf(parseAll(extension));
      if (BY_EXTENSION.size() < MOST_REMEMBERED) {
        BY_EXTENSION.put(extension, rules);
      }
    }
    return rules;
  }

  private static List<Sidecar> parseAll(String extension) {
    List<Sidecar> rules = new ArrayList<>();
    parse(released(extension), true, rules);
    parse(RELEASED_FOR_ANY, true, rules);
    parse(added(extension), false, rules);
    parse(ADDED_FOR_ANY, false, rules);
    if (extension.equals("ers")) {
      // An ER Mapper header names a data file that has no extension.
      rules.add(new Sidecar(false, "", false));
    }
    return rules;
  }

  /** Those of the rules that only files with this extension have. */
  static List<Sidecar> ofFormat(String extension) {
    List<Sidecar> rules = new ArrayList<>();
    parse(released(extension), true, rules);
    parse(added(extension), false, rules);
    return rules;
  }

  String nameFor(String name) {
    return (afterName ? name : Names.stem(name)).concat(suffix);
  }

  /** This table must never change, because digests and recipe ids depend on it. */
  private static String released(String extension) {
    return switch (extension) {
      case "shp" -> ".shx .dbf .prj .cpg";
      case "tab" -> ".dat .map .id .ind";
      case "mif" -> ".mid";
      case "tif",
          "tiff",
          "jpg",
          "jpeg",
          "png",
          "gif",
          "bmp",
          "jp2",
          "j2k",
          "webp",
          "ecw",
          "sid",
          "img" ->
          worldFiles(extension).concat(" .prj");
      case "bil", "bip", "bsq", "flt", "asc" -> worldFiles(extension).concat(" .prj .hdr");
      default -> "";
    };
  }

  private static String added(String extension) {
    return switch (extension) {
      case "tif", "tiff" -> OVERVIEWS + SATELLITE + ".tab .clr +.vat.dbf";
      case "jpg", "jpeg", "jp2", "j2k" -> OVERVIEWS + SATELLITE + ".tab";
      case "ntf", "nitf" -> OVERVIEWS + SATELLITE + ".nfw";
      case "til" -> SATELLITE;
      case "png", "gif", "bmp", "webp", "ecw", "sid", "nc", "vrt" -> OVERVIEWS;
      case "pix" -> OVERVIEWS.concat(bandFiles("0", 1));
      case "img" -> RAW_GRID + SATELLITE + ".ige .lbl";
      case "bil", "bip", "bsq", "flt", "asc", "envi", "" -> RAW_GRID;
      case "dat", "raw", "bin", "dem" -> RAW_GRID.concat(worldFiles(extension));
      case "slc", "int", "unw", "cor", "amp", "hgt", "rdr", "geo", "flat", "wgs84" -> "+.xml";
      case "lan", "gis" -> OVERVIEWS + ".sta .wld";
      case "pgm", "ppm", "pnm", "rgb" -> ".wld";
      case "bt", "sigdem", "lcp", "dwg" -> ".prj";
      case "sdat" -> ".sgrd .prj";
      case "sgrd" -> ".sdat .prj";
      case "rst" -> ".rdc .smp .ref";
      case "vct" -> ".vdc .avl .adc .ref";
      case "grd" -> ".gri";
      case "gri" -> ".grd";
      case "mpr" -> ".mp# .grf .csy";
      case "mrf" -> ".idx .ppg .pjg .pjp .ptf .pzp .pzs .til .lrc";
      case "hdr" -> bandFiles("birxj", 0);
      case "lbl" -> ".img .cub .tif .tab .dat .History.IsisCube";
      case "xml" -> ".img .xsd";
      case "gen" -> ".img";
      case "arg" -> ".json";
      case "csv", "tsv", "psv" -> ".csvt .prj";
      case "gml" -> ".xsd";
      case "gxt" -> ".gct";
      case "shp" -> ".qpj";
      case "dbf" -> ".cpg";
      case "mid" -> ".mif";
      default -> "";
    };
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

  private static void parse(String table, boolean inDigest, List<Sidecar> rules) {
    for (String word : table.split(" ", -1)) {
      if (!word.isEmpty()) {
        boolean afterName = word.startsWith("+");
        rules.add(new Sidecar(afterName, afterName ? word.substring(1) : word, inDigest));
      }
    }
  }
}
