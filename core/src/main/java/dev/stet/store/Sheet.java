package dev.stet.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Causes;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.job.Spelling;
import dev.stet.job.StetException;
import dev.stet.records.read.BadFile;
import dev.stet.records.read.RawRecord;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a job's {@code rows}, with the cells that the job uses. A survey reads the file, and
 * all that follows goes by that reading, whatever happens to the file. It is thread-safe.
 */
public final class Sheet {
  /**
   * What a job takes of each row.
   *
   * @param needed the placeholders that only a column can give
   * @param optional the built-in placeholders for which a column of that name stands
   * @param reserved the placeholders that have another meaning, which no column may have too
   * @param whole whether the work gets all cells
   */
  public record Use(
      List<String> needed, List<String> optional, Set<String> reserved, boolean whole) {}

  /**
   * One row.
   *
   * @param values the cells under {@code names}, which rows share. A field that is absent is null.
   * @param alone the text of a file with this row alone, if the work gets all cells
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Row(
      Digest digest,
      List<String> names,
      @Nullable String[] values,
      @Nullable String alone,
      long line) {}

  /**
   * The names under which cells are kept, and the column of each. So many placeholders come first,
   * and then the other columns if the work gets all cells.
   */
  private record Layout(List<String> names, List<String> columns, int placeholders) {}

  /**
   * One reading of the file. The rows are under their paths, and {@code paths} has those in order.
   */
  record Rows(Stamp stamp, Map<String, Row> byPath, List<String> paths) {}

  private static final int COLUMNS_SHOWN = 20;

  private final Path file;
  private final String shown;
  private final Map<String, String> format;
  private final Use use;
  private volatile @Nullable Rows rows;

  public Sheet(Settings job, Use use) {
    Path given = job.get(Keys.ROWS).orElseThrow();
    file = job.directory().resolve(given);
    shown = Names.whole(given);
    format = job.get(Keys.ROWS_FORMAT);
    this.use = use;
  }

  Path file() {
    return file;
  }

  public boolean exists() {
    return Files.exists(file);
  }

  /** Adds the cells of a row. There are none if the row is gone, or the file has not been read. */
  public void addCells(String path, Map<String, String> cells) {
    Rows known = rows;
    Row row = known == null ? null : known.byPath.get(path);
    if (row != null) {
      use.needed.forEach(name -> cells.put(name, ""));
      for (int i = 0; i < row.values.length; i++) {
        String cell = row.values[i];
        if (cell != null) {
          cells.put(row.names.get(i), cell);
        }
      }
    }
  }

  Rows rows() {
    Rows known = rows;
    return known != null ? known : readAgain();
  }

  /** Reads the file, unless it is certain to be as it was last read. */
  public synchronized void refresh() {
    Rows known = rows;
    Stat stat = known == null ? null : Stat.ifReachable(file);
    if (stat == null || !stat.stamp().sameStat(requireNonNull(known).stamp)) {
      readAgain();
    }
  }

  private synchronized Rows readAgain() {
    try {
      Stamp stamp = Stat.of(file).stamp();
      if (stamp.size() == 0) {
        throw new BadFile(
            "it is empty. Did a download or an export fail? It needs a header, even without rows");
      }
      Map<String, Row> byPath = read(stamp.size());
      if (!Stat.of(file).stamp().sameMtime(stamp)) {
        throw new StetException(
            StetException.Kind.CANNOT_RUN,
            "rows: " + shown + " was written to while it was read. Run again.");
      }
      List<String> paths = new ArrayList<>(byPath.keySet());
      paths.sort(Names.orderFor(paths));
      Rows found = new Rows(stamp, byPath, paths);
      rows = found;
      return found;
    } catch (BadFile e) {
      String complaint = String.valueOf(e.getMessage());
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          shown + (complaint.startsWith("line ") ? ", " : ": ") + SheetFile.advise(complaint),
          e);
    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot read rows "
              + Names.whole(file)
              + ": "
              + Causes.of(e)
              + ". Check the path. If a step makes the file, list it in that step's makes.",
          e);
    }
  }

  private Map<String, Row> read(long length) throws IOException {
    Map<String, Row> byPath = new LinkedHashMap<>();
    try (SheetFile sheet = new SheetFile(file, length, format, use.needed)) {
      Set<String> columns = new LinkedHashSet<>(sheet.columns());
      Map<String, String> columnOf = columnsFor(columns);
      Layout layout = layoutOf(columns, columnOf);
      String first = columns.isEmpty() ? null : columns.iterator().next();
      for (Map<String, String> cells = sheet.next(); cells != null; cells = sheet.next()) {
        // In JSON Lines, any row may be the first to have a field.
        if (!columns.containsAll(cells.keySet())) {
          columns.addAll(cells.keySet());
          columnOf = columnsFor(columns);
          layout = layoutOf(columns, columnOf);
          first = columns.iterator().next();
        }
        String path = first == null ? "" : cells.getOrDefault(first, "").strip();
        if (first == null || path.isEmpty()) {
          throw new BadFile(
              sheet.line(),
              "its first column is empty, but that column gives each item its name. Fill it in, or delete the row");
        }
        cells.put(first, path);
        Row same = byPath.put(path, rowOf(cells, layout, sheet));
        if (same != null) {
          throw new BadFile(
              sheet.line(),
              "its first column, "
                  + path
                  + ", is that of line "
                  + same.line
                  + " too, but that column gives each item its name. Start the file with a column that differs in every row");
        }
      }
      checkNeeded(columns, columnOf);
    }
    return byPath;
  }

  private Row rowOf(Map<String, String> all, Layout layout, SheetFile sheet) {
    @Nullable String[] values = new String[layout.names.size()];
    String alone = use.whole ? sheet.alone(all) : null;
    List<String> fields = new ArrayList<>(1 + 2 * values.length);
    fields.add(requireNonNullElse(alone, ""));
    for (int i = 0; i < values.length; i++) {
      String name = layout.names.get(i);
      String cell = all.get(layout.columns.get(i));
      values[i] = cell;
      // An empty cell and a field that is absent say the same, unless a built-in value stands in.
      if (cell != null
          && i < layout.placeholders
          && (!cell.isEmpty() || !use.needed.contains(name))) {
        fields.add(name);
        fields.add(cell);
      }
    }
    return new Row(Ids.digestOf(fields), layout.names, values, alone, sheet.line());
  }

  private Layout layoutOf(Set<String> columns, Map<String, String> columnOf) {
    Map<String, String> all = new LinkedHashMap<>(columnOf);
    if (use.whole) {
      columns.forEach(column -> all.putIfAbsent(column, column));
    }
    return new Layout(List.copyOf(all.keySet()), List.copyOf(all.values()), columnOf.size());
  }

  /**
   * The column of each placeholder that has one. Case, spaces and a # at the start do not count.
   */
  private Map<String, String> columnsFor(Set<String> columns) throws BadFile {
    for (String column : columns) {
      if (use.reserved.contains(column)) {
        throw new BadFile(
            "it has a column "
                + column
                + ", and {"
                + column
                + "} has another meaning in this job. Rename one of the two");
      }
    }
    Map<String, String> columnOf = new TreeMap<>();
    for (String name : Stream.concat(use.needed.stream(), use.optional.stream()).toList()) {
      List<String> fitting =
          columns.contains(name)
              ? List.of(name)
              : columns.stream()
                  .filter(
                      column ->
                          RawRecord.fold(column.replaceFirst("^#", ""))
                              .equals(RawRecord.fold(name)))
                  .toList();
      if (fitting.size() > 1) {
        throw new BadFile(
            "{"
                + name
                + "} could be the column "
                + String.join(" or ", fitting)
                + ". Spell it as one of them, or rename one");
      }
      fitting.forEach(column -> columnOf.put(name, column));
    }
    return columnOf;
  }

  private void checkNeeded(Set<String> columns, Map<String, String> columnOf) throws BadFile {
    for (String name : use.needed) {
      if (!columnOf.containsKey(name) && !columns.isEmpty()) {
        throw new BadFile(
            "it has no column for {"
                + name
                + "}."
                + Spelling.suggest(name, columns.stream().map(each -> "{" + each + "}").toList())
                + " Its columns are: "
                + String.join(", ", columns.stream().limit(COLUMNS_SHOWN).toList())
                + ". Correct the placeholder, or write {{"
                + name
                + "}} for the text itself. If the header is not the first line, or there is none, set skip or header");
      }
    }
  }
}
