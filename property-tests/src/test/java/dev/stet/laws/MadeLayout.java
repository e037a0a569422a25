package dev.stet.laws;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** What a job lists in {@code makes}, and the files that its command writes there. */
enum MadeLayout {
  FILE("models/{stem}.bin"),
  /** The command creates the folder, and fails if the folder exists. */
  NEW_FOLDER("plots/{stem}/"),
  /** The user has created the folder, and the command fails without it. */
  STANDING_FOLDER("tables/{stem}/"),
  GLOB("parts/{stem}-*.csv"),
  ALL("models/{stem}.bin", "plots/{stem}/", "tables/{stem}/", "parts/{stem}-*.csv");

  private final List<String> makes;

  MadeLayout(String... makes) {
    this.makes = List.of(makes);
  }

  String[] makes() {
    return makes.toArray(String[]::new);
  }

  boolean has(MadeLayout part) {
    return this == part || this == ALL;
  }

  /**
   * What a full rebuild makes of one version of an input. From one version to the next, some names
   * go, some come, some get other bytes and some stay as they are.
   */
  SortedMap<String, String> outputs(String stem, int version) {
    SortedMap<String, String> files = new TreeMap<>();
    if (has(FILE)) {
      files.put("models/" + stem + ".bin", "model " + version);
    }
    if (has(NEW_FOLDER)) {
      files.put("plots/" + stem + "/legend", "legend");
      files.put("plots/" + stem + "/sub/" + version % 2, "plot " + version);
    }
    if (has(STANDING_FOLDER)) {
      files.put("tables/" + stem + "/" + version / 2, "table " + version);
    }
    if (has(GLOB)) {
      files.put("parts/" + stem + "-all.csv", "all " + version);
      files.put("parts/" + stem + "-" + version % 3 + ".csv", "part " + version);
    }
    return files;
  }

  /** Names that {@code makes} covers for an item, and that no successful command writes. */
  List<String> spareNames(String stem, String name) {
    return makes.stream()
        .filter(entry -> entry.endsWith("/") || entry.contains("*"))
        .map(entry -> entry.endsWith("/") ? entry + name : entry.replace("*", name))
        .map(entry -> entry.replace("{stem}", stem))
        .toList();
  }
}
