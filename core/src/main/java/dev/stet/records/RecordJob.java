package dev.stet.records;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.recipe.Recipe;
import dev.stet.records.load.SourceLocation;
import dev.stet.records.load.SourceLocation.SourceFiles;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Mapping;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.DatabaseUrl;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a record job reads, and the table that it keeps. Immutable. {@link Records} runs it. */
public final class RecordJob {
  final Mapping mapping;
  final DatabaseUrl target;
  final String table;

  final Recipe recipe;
  final SourceLocation source;
  final @Nullable Duration reconcile;
  final Duration audit;
  final Settings settings;

  /** The globs of a job that keeps many tables. Each table then has a job of its own. */
  final List<String> tables;

  /** Whether the table's schema is named after the source's, and so is made if it is missing. */
  final boolean makesSchema;

  private final Builder builder;

  private RecordJob(Builder job) {
    settings = job.settings;
    String from = settings.get(RecordKeys.FROM);
    builder = new Builder(job);
    mapping = Mapping.of(settings, job.columns, job.cursorFormat, job.function);
    tables = settings.get(RecordKeys.TABLES);
    makesSchema = job.makesSchema;
    reconcile = settings.get(RecordKeys.RECONCILE).orElse(null);
    audit = settings.get(RecordKeys.AUDIT);

    RecordJobChecks.checkFormat(settings);
    RecordJobChecks.check(
        mapping, !tables.isEmpty() || settings.get(RecordKeys.FROM_TABLE).isPresent());
    RecordJobChecks.checkSource(settings, mapping);
    target = new DatabaseUrl("to", settings.get(RecordKeys.TO), job.directory, job.environment);
    if (tables.isEmpty()) {
      RecordJobChecks.checkNames(target.dialect(), settings.get(RecordKeys.TARGET_TABLE), mapping);
    }

    if (DatabaseUrl.isUrl(from)) {
      DatabaseUrl url = new DatabaseUrl("from", from, job.directory, job.environment);
      source =
          new SourceQuery(
              url,
              settings.get(RecordKeys.FROM_TABLE).orElse(null),
              settings.get(RecordKeys.QUERY).orElse(null),
              settings.get(RecordKeys.OVERLAP).orElse(null),
              settings.get(RecordKeys.SINCE).orElse(null));
      recipe = recipe(job, url.toString());
    } else {
      source = new SourceFiles(job.directory, from, settings);
      recipe = recipe(job, (from.startsWith("/") ? "/" : "") + Names.normalize(from));
    }
    // The runs of a job with many tables are recorded under a name that no table can have.
    table =
        tables.isEmpty()
            ? settings.get(RecordKeys.TARGET_TABLE)
            : "_stet_tables_"
                + Ids.hexOf(
                    source instanceof SourceQuery query
                        ? query.address().formerName()
                        : requireNonNull(recipe.parts().get("from")),
                    String.join("\n", tables));
  }

  /**
   * Starts a job.
   *
   * @param from a glob of JSON Lines, CSV or TSV files, or a JDBC URL
   * @param to a SQLite file or a JDBC URL. Its driver must be on the class path.
   * @param table the target, or the empty string for a job that sets the key "tables"
   */
  public static Builder builder(String from, String to, String table) {
    return new Builder(from, to, table);
  }

  /** The same job, with the columns that are made from these fields of the source as its key. */
  RecordJob keyedBy(List<String> fields) {
    if (fields.isEmpty()) {
      throw StetException.invalid(
          "key",
          "%s has no primary key. Name the columns that identify a row: key = [\"id\"]"
              .formatted(source.name()));
    }
    return new Builder(builder)
        .key(fields.stream().map(this::columnFrom).toArray(String[]::new))
        .build();
  }

  private String columnFrom(String field) {
    return mapping.columns().stream()
        .filter(column -> RawRecord.fold(column.from()).equals(RawRecord.fold(field)))
        .map(ColumnSpec::name)
        .findFirst()
        .orElse(field);
  }

  /**
   * The job for one of many tables. It has a cursor, and a field for deletes, if it has those
   * columns.
   */
  RecordJob forTable(String name, List<String> columns) {
    Builder one =
        new Builder(builder)
            .with(RecordKeys.TABLES, List.of())
            .with(RecordKeys.TARGET_TABLE, name)
            .fromTable(name);
    one.makesSchema = true;
    for (Setting<Optional<String>> key : List.of(RecordKeys.CURSOR, RecordKeys.DELETED)) {
      one.with(
          key,
          one.settings
              .get(key)
              .filter(field -> RawRecord.lacking(columns, List.of(field)).isEmpty()));
    }
    if (one.settings.get(RecordKeys.CURSOR).isEmpty()) {
      one.cursorFormat = null;
      one.with(RecordKeys.SINCE, Optional.empty());
    }
    return one.build();
  }

  private static Recipe recipe(Builder job, String source) {
    SortedMap<String, String> parts = RecordKeys.TABLE.recipeParts(job.settings);
    // These only confirm what is assumed without them, so they change no row.
    parts.remove("footer", "0");
    parts.remove("skip", "0");
    parts.remove("first-year", "2000");
    parts.remove("quote", "\"");
    parts.put("from", source);
    parts.put("key", String.join(", ", job.settings.get(RecordKeys.KEY)));
    parts.put("timezone", job.settings.get(RecordKeys.TIMEZONE).getId());
    if (job.cursorFormat != null) {
      parts.put("cursor format", job.cursorFormat);
    }
    if (job.functionVersion != null) {
      parts.put("mapping", job.functionVersion);
    }
    for (ColumnSpec spec : job.columns) {
      parts.put(
          "columns." + spec.name(),
          spec.type().word()
              + (spec.from().equals(spec.name()) ? "" : " from " + spec.from())
              + (spec.scale() == null ? "" : ", scale " + spec.scale())
              + (spec.format() == null ? "" : ", format " + spec.format()));
    }
    return Recipe.of(parts);
  }

  /**
   * Gathers the settings of a {@link RecordJob}. Each method stands for the job file's key of its
   * name.
   */
  public static final class Builder {
    private final List<ColumnSpec> columns = new ArrayList<>();
    private Settings settings;
    private Path directory = Path.of("").toAbsolutePath();
    private Map<String, String> environment = System.getenv();
    private @Nullable String cursorFormat;
    private @Nullable String functionVersion;
    private @Nullable Function<Map<String, Object>, Map<String, ?>> function;

    private boolean makesSchema;

    private Builder(Builder other) {
      columns.addAll(other.columns);
      settings = other.settings;
      directory = other.directory;
      environment = other.environment;
      cursorFormat = other.cursorFormat;
      functionVersion = other.functionVersion;
      function = other.function;
      makesSchema = other.makesSchema;
    }

    private Builder(String from, String to, String table) {
      settings =
          Settings.DEFAULTS
              .with(RecordKeys.FROM, from)
              .with(RecordKeys.TO, to)
              .with(RecordKeys.TARGET_TABLE, table);
    }

    /** The folder that relative paths start from. By default the current one. */
    public Builder directory(Path folder) {
      directory = folder.toAbsolutePath();
      return this;
    }

    /** The values of {@code ${NAME}} in URLs. By default this process's variables. */
    public Builder environment(Map<String, String> variables) {
      environment = Map.copyOf(variables);
      return this;
    }

    /** The table to read in a database. */
    public Builder fromTable(String name) {
      return with(RecordKeys.FROM_TABLE, Optional.ofNullable(name));
    }

    /** A {@code SELECT} to read in place of a table. */
    public Builder query(String sql) {
      return with(RecordKeys.QUERY, Optional.ofNullable(sql));
    }

    /** The target columns that identify a record. By default a source table's primary key. */
    public Builder key(String... columns) {
      return with(RecordKeys.KEY, List.of(columns));
    }

    /** The source's field that orders versions: a timestamp or an integer. */
    public Builder cursor(String field) {
      cursorFormat = null;
      return with(RecordKeys.CURSOR, Optional.ofNullable(field));
    }

    /** A cursor of timestamps in a format, as {@link Column#format} takes it. */
    public Builder cursor(String field, String format) {
      cursorFormat = format;
      return with(RecordKeys.CURSOR, Optional.ofNullable(field));
    }

    /** How far behind the checkpoint a database is read again. By default 15 minutes. */
    public Builder overlap(Duration time) {
      return with(RecordKeys.OVERLAP, Optional.ofNullable(time));
    }

    /** The same for an integer cursor, which must state it. */
    public Builder overlap(long count) {
      return with(RecordKeys.OVERLAP, Optional.of(count));
    }

    /**
     * Reads a database from this cursor on, if that lies before the checkpoint less the overlap. It
     * holds for every run of this job, and is no part of the recipe.
     */
    public Builder since(String value) {
      return with(RecordKeys.SINCE, Optional.ofNullable(value));
    }

    /** The source's field that marks a record as deleted when it is true or a timestamp. */
    public Builder deleted(String field) {
      return with(RecordKeys.DELETED, Optional.ofNullable(field));
    }

    /** Adds a column. With none, and no mapping, all the source's fields are kept. */
    public Builder column(Column column) {
      columns.add(column.spec());
      return this;
    }

    /**
     * Makes rows with a function in place of columns.
     *
     * <p>It gets a record's fields that are not null, and gives the row's values by column. Cells
     * of a CSV file are strings, JSON's numbers are {@code BigDecimal}, its objects and arrays are
     * maps and lists, and a server's times are {@code java.time} values. The result holds such
     * values too. Its classes decide the columns' types. It is called from one thread at a time,
     * perhaps twice for a record, and also for a deleted one, whose key it must give. An exception
     * makes the record a bad one.
     *
     * @param version part of the recipe. Change it whenever the function would give other rows.
     */
    public Builder mapping(String version, Function<Map<String, Object>, Map<String, ?>> mapping) {
      functionVersion = version;
      function = mapping;
      return this;
    }

    /** The zone of timestamps that carry no offset. By default UTC. */
    public Builder timezone(ZoneId timezone) {
      return with(RecordKeys.TIMEZONE, timezone.normalized());
    }

    /** The charset of files without a byte order mark. By default UTF-8. */
    public Builder encoding(Charset charset) {
      return with(RecordKeys.ENCODING, Optional.ofNullable(charset));
    }

    /** What a bad record does. By default it fails its file or batch. */
    public Builder onError(OnError policy) {
      return set("on-error", policy.name());
    }

    /** Free text that is part of the recipe. */
    public Builder recipeVersion(String version) {
      return with(RecordKeys.RECIPE_VERSION, Optional.ofNullable(version));
    }

    /**
     * Sets any key but {@code columns} from text, as a job file would have it: {@code
     * set("overlap", "1h")}. Several values make a list.
     *
     * @throws dev.stet.job.StetException if there is no such key, or the values do not fit it
     */
    public Builder set(String key, String... values) {
      settings = settings.withWritten(RecordKeys.TABLE.row(key), List.of(values));
      return this;
    }

    /**
     * Makes the job.
     *
     * @throws dev.stet.job.StetException naming the setting, if the job is wrong
     */
    public RecordJob build() {
      return new RecordJob(this);
    }

    private <T> Builder with(Setting<T> setting, T value) {
      settings = settings.with(setting, value);
      return this;
    }
  }
}
