package dev.stet.cli.settings;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flag;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The keys under {@code [records]}, and their flags. */
public enum RecordKey {
  FROM("SOURCE", "Records: the files to read, or a database."),
  FROM_TABLE("NAME", "Records: the table to read in that database."),
  QUERY("SQL", "Records: a query to read in place of a table."),
  TO("TARGET", "Records: the SQLite file or the database to write."),
  TABLE("NAME", "Records: the table to keep in step."),
  KEY("COLUMN", "Records: a column that identifies a record."),
  CURSOR("FIELD", "Records: the timestamp or integer that orders versions."),
  OVERLAP("AMOUNT", "Records: how far behind the checkpoint to read again (15m)."),
  DELETED("FIELD", "Records: the field that marks a record as deleted."),
  TIMEZONE("ZONE", "Records: the zone of timestamps with no offset (UTC)."),
  ON_ERROR("fail|reject", "Records: what a bad record does. By default fail."),
  RECIPE_VERSION("", ""),
  COLUMNS("", "");

  public static final Flag SINCE =
      Flag.valued("since", "CURSOR", "Records: reads a database from further back, once.");

  private final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
  private final String label;
  private final String help;

  RecordKey(String label, String help) {
    this.label = label;
    this.help = help;
  }

  /** The flags of a command that takes either kind of job. */
  public static List<Flag> andFileFlags() {
    List<Flag> flags = Key.flags();
    for (RecordKey key : values()) {
      if (key.hasOwnFlag()) {
        flags.add(key.flag());
      }
    }
    return flags;
  }

  /** The first flag given that only a record job has. */
  static @Nullable String firstGiven(Arguments arguments) {
    for (RecordKey key : values()) {
      if (key.hasOwnFlag() && !arguments.setting(key.flag()).isEmpty()) {
        return key.flag().spelling();
      }
    }
    return arguments.has(SINCE) ? SINCE.spelling() : null;
  }

  public String key() {
    return key;
  }

  private boolean hasOwnFlag() {
    return !help.isEmpty();
  }

  Flag flag() {
    return Flag.valued(key, label, help);
  }
}
