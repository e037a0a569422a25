package dev.stet.settings;

import static dev.stet.settings.SettingType.choice;
import static dev.stet.settings.SettingType.list;
import static dev.stet.settings.SettingType.optionalText;
import static dev.stet.settings.SettingType.single;
import static dev.stet.settings.SettingType.text;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.settings.SettingType.Shape;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The table of a record job's settings, which a job file has under {@code [records]}. It works as
 * {@link Keys} does. docs/records.md describes each key.
 */
public final class RecordKeys {
  public static final SettingTable TABLE = new SettingTable();

  /** Tells these keys from a file job's, in an override. */
  public static final String PREFIX = "records.";

  public static final Setting<String> FROM =
      row("from", location("SOURCE"), "").help("The files to read, or a database.");
  public static final Setting<Optional<String>> FROM_TABLE =
      row("from-table", optionalText("NAME"))
          .inRecipe()
          .help("The table to read in that database.");
  public static final Setting<List<String>> TABLES =
      row("tables", list(Shape.LIST, "GLOB"), List.of())
          .help("Tables of that database, each kept under its own name.");
  public static final Setting<Optional<String>> QUERY =
      row("query", optionalText("SQL")).inRecipe().help("A query to read in place of a table.");
  public static final Setting<String> TO =
      row("to", location("TARGET"), "").help("The SQLite file or the database to write.");
  public static final Setting<String> TARGET_TABLE =
      row("table", text(Shape.TEXT, "NAME"), "").help("The table to keep up to date.");
  public static final Setting<String> MODE =
      row("mode", choice(new String[] {"merge", "append", "snapshot"}), "merge")
          .inRecipe()
          .help(
              "merge (the default) keeps the newest record of each key, append keeps every record, and snapshot keeps only the records of the last file.");
  public static final Setting<String> ON_REWRITE =
      row("on-rewrite", choice(new String[] {"replace", "add"}), "replace")
          .help(
              "If a loaded file gets other content, replace (the default) replaces its records, and add loads it as a new file.");
  public static final Setting<List<String>> KEY =
      row("key", list(Shape.LIST, "COLUMN"), List.of()).help("A column that identifies a record.");
  public static final Setting<Optional<String>> CURSOR =
      row("cursor", optionalText("FIELD"))
          .inRecipe()
          .help("The timestamp or integer that says which version of a record is newer.");

  /** A {@code Duration}, or a {@code Long} for an integer cursor. */
  public static final Setting<Optional<Object>> OVERLAP =
      row(
              "overlap",
              single(Shape.TEXT, "AMOUNT", ValueParser::numberOrDuration, String::valueOf)
                  .optional())
          .help("How far before the last cursor value to start reading. By default 15m.");

  public static final Setting<Optional<String>> SINCE =
      row("since", optionalText("CURSOR"))
          .notInFiles()
          .help("Reads a database from further back, once.");
  public static final Setting<Optional<String>> DELETED =
      row("deleted", optionalText("FIELD"))
          .inRecipe()
          .help("The field that marks a record as deleted.");
  public static final Setting<ZoneId> TIMEZONE =
      row("timezone", single(Shape.TEXT, "ZONE", ValueParser::zone, ZoneId::getId), ZoneOffset.UTC)
          .keptAtDefault()
          .help("The zone of timestamps with no offset. By default UTC.");
  public static final Setting<Optional<Charset>> ENCODING =
      row("encoding", single(Shape.TEXT, "CHARSET", ValueParser::charset, Charset::name).optional())
          .inRecipe()
          .help("The charset of files without a byte order mark. By default UTF-8.");
  public static final Setting<Optional<Locale>> LOCALE =
      row(
              "locale",
              single(Shape.TEXT, "TAG", ValueParser::locale, Locale::toLanguageTag).optional())
          .inRecipe()
          .help("How the files write numbers and dates, such as de-DE.");
  public static final Setting<Optional<Integer>> FIRST_YEAR =
      row("first-year", SettingType.COUNT.optional())
          .inRecipe()
          .help("The earliest year that two digits can mean, such as 1930.");
  public static final Setting<List<String>> OPTIONAL =
      row("optional", list(Shape.LIST, "FIELD"), List.of())
          .help("A field that a file or a row may lack, and that is then NULL.");
  public static final Setting<List<String>> NULL =
      row("null", list(Shape.LIST, "WORD"), List.of()).inRecipe().help("A word that means NULL.");
  public static final Setting<Optional<String>> SEPARATOR =
      row("separator", character().optional()).inRecipe().help("The character between cells.");
  public static final Setting<Optional<String>> QUOTE =
      row("quote", character().optional())
          .inRecipe()
          .help("The character around cells. If it is empty, quotes are plain text.");
  public static final Setting<Optional<String>> ESCAPE =
      row("escape", character().optional())
          .inRecipe()
          .help("The character that makes a quote or a separator plain text.");
  public static final Setting<Optional<String>> COMMENT =
      row("comment", optionalText("TEXT"))
          .inRecipe()
          .help("Lines that start with this text are skipped.");
  public static final Setting<Optional<Integer>> SKIP =
      row("skip", SettingType.COUNT.optional())
          .inRecipe()
          .help("How many lines to skip above the header.");
  public static final Setting<List<String>> HEADER =
      row("header", list(Shape.LIST, "FIELD"), List.of())
          .inRecipe()
          .help("The name of a field, for files without a header row.");
  public static final Setting<Optional<Integer>> FOOTER =
      row("footer", SettingType.COUNT.optional())
          .inRecipe()
          .help("How many rows to skip at the end of a file.");
  public static final Setting<Optional<Duration>> RECONCILE =
      row("reconcile", SettingType.TIME.optional())
          .help("How often apply also compares the whole table with the source, and repairs it.");
  public static final Setting<String> ON_SCHEMA_CHANGE =
      row("on-schema-change", choice(new String[] {"follow", "fail"}), "follow")
          .help(
              "If the source's columns change, follow (the default) changes the table too, and fail stops the run.");
  public static final Setting<String> ON_ERROR =
      row("on-error", choice(new String[] {"fail", "reject"}), "fail")
          .help(
              "With fail (the default) a bad record is an error. With reject it is set aside, and the others are loaded.");

  public static final Setting<List<String>> ACCEPT =
      row(
              "accept",
              SettingType.choices(
                  "DOUBT",
                  "extra-cells",
                  "file-order",
                  "lost-log-ends",
                  "mixed-currencies",
                  "repeated-keys",
                  "shortened-keys"),
              List.of())
          .help("A kind of suspect data to load anyway, such as repeated-keys.");

  // The next five share their flags with the file job's keys of the same names.
  public static final Setting<Boolean> ANONYMOUS =
      row("anonymous", SettingType.BOOLEAN, false)
          .withFlags()
          .help("Reads a public bucket without credentials.");
  public static final Setting<Boolean> REQUESTER_PAYS =
      row("requester-pays", SettingType.BOOLEAN, false)
          .withFlags()
          .help("Agrees to pay for requests to a requester-pays bucket.");
  public static final Setting<Duration> SETTLE =
      row("settle", SettingType.TIME_OR_ZERO, Duration.ZERO)
          .withFlags()
          .help("Leaves a file that was modified within this time for later.");
  public static final Setting<Duration> AUDIT =
      row("audit", SettingType.TIME_OR_ZERO, Duration.ofDays(7))
          .withFlags()
          .help("How often to look for rows that the cursor missed, or off. By default 7d.");
  public static final Setting<Optional<String>> RECIPE_VERSION =
      row("recipe-version", optionalText("TEXT"))
          .inRecipe()
          .withFlags()
          .help("Any text. Change it to rebuild the table.");

  /** Each column is a table of its own, which goes to the builder as a {@code Column}. */
  static final Setting<Boolean> COLUMNS =
      row("columns", SettingType.withoutText(), false)
          .withFlags()
          .help("The columns of the table.");

  private RecordKeys() {}

  private static <T> Setting<T> row(String key, SettingType<T> type, T defaultValue) {
    return TABLE.add(new Setting<>(key, type, defaultValue));
  }

  private static <T> Setting<Optional<T>> row(String key, SettingType<Optional<T>> type) {
    return row(key, type, Optional.empty());
  }

  private static SettingType<String> location(String label) {
    return single(Shape.LOCATION, label, Names::withHome, String::valueOf);
  }

  private static SettingType<String> character() {
    return single(Shape.TEXT, "CHARACTER", ValueParser::character, String::valueOf);
  }

  /** Refuses the value of a key if it is wrong. */
  public static void refuseIf(boolean isWrong, String key, String why) {
    if (isWrong) {
      throw StetException.invalid(key, why);
    }
  }
}
