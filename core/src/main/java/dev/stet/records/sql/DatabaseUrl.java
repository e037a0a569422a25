package dev.stet.records.sql;

import dev.stet.job.StetException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The location of a database. No text that this class shows holds a password. */
public final class DatabaseUrl {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
  private static final Pattern USER_AND_PASSWORD =
      Pattern.compile("(?s)//([^/:@?]+)(?::(" + ClientUrl.PASSWORD + "))?@");
  private static final Pattern SECRET =
      Pattern.compile("(?i)(?:password\\w*|pwd|secret\\w*)=([^&]+)");
  private static final String SQLITE = "jdbc:sqlite:";

  private final String setting;
  private final String url;
  private final String shown;
  private final @Nullable Path file;
  private final Routes routes = new Routes();
  private final Map<String, String> login = new HashMap<>();
  private final List<String> secrets = new ArrayList<>();

  /** The URL's parameters that are left to the driver. */
  private final Map<String, String> driverOptions = new HashMap<>();

  private Set<String> clientParameters = Set.of();

  /** Reads a URL, or the path of a SQLite file, as the job's {@code setting} gives it. */
  public DatabaseUrl(
      String setting, String written, Path directory, Map<String, String> environment) {
    this.setting = setting;
    String text = VARIABLE.matcher(written).matches() ? expand(written, environment) : written;
    if (ClientUrl.matches(text)) {
      file = null;
      url = addRoutes(new ClientUrl(setting, text, environment, part -> expand(part, environment)));
      shown = url;
      return;
    }
    // A variable may hold the part of the URL in which the password is.
    String whole = withoutLogin(expand(withoutLogin(text, environment), environment), environment);
    SECRET.matcher(whole).results().forEach(match -> secrets.add(match.group(1)));
    if (whole.startsWith(SQLITE) || !whole.matches("(?s)jdbc:.*|\\w+://.*")) {
      boolean isUrl = whole.startsWith(SQLITE);
      if (isUrl && !DriverOptions.of(whole).isEmpty()) {
        throw StetException.invalid(
            setting, "stet sets SQLite's options itself. Remove all from the ? of the URL on");
      }
      shown = isUrl ? whole.substring(SQLITE.length()).replaceAll("^file:(//)?|\\?.*", "") : whole;
      if (shown.isEmpty() || shown.equals(":memory:")) {
        throw StetException.invalid(setting, "name the SQLite file, such as warehouse.db");
      }
      file = directory.resolve(shown).toAbsolutePath();
      url = SQLITE + file.toUri();
    } else if (whole.matches("(?s)jdbc:(postgresql|mariadb|mysql):.*")) {
      file = null;
      url = whole;
      Matcher place = Pattern.compile("[?&]((currentSchema|localSocket)=[^&]*)").matcher(whole);
      shown =
          scrub(whole.replaceAll("(?s)[?;&].*", ""), "=")
              + (place.find() ? "?" + place.group(1) : "");
      addJdbcRoute();
    } else {
      throw StetException.invalid(
          setting,
          "a URL starts with postgresql://, mysql://, jdbc:postgresql:, jdbc:mariadb:, jdbc:mysql: or jdbc:sqlite:");
    }
  }

  /** Returns the name of the place that the URL leads to. */
  private String addRoutes(ClientUrl client) {
    String name;
    if (client.scheme.equals("postgresql")) {
      PostgresUrl postgres = new PostgresUrl(client, routes);
      name = postgres.name();
      driverOptions.putAll(postgres.others);
      clientParameters = PostgresUrl.NAMES;
      Postgres.checkOptions(setting, client.get("options"));
    } else {
      MysqlUrl mysql = new MysqlUrl(client, routes);
      name = mysql.name;
      driverOptions.putAll(mysql.others);
      clientParameters = MysqlUrl.PARAMETERS;
    }
    remember("password", client.get("password"));
    return name;
  }

  private void addJdbcRoute() {
    driverOptions.putAll(DriverOptions.of(url));
    DriverOptions.checkAuthorities(setting, driverOptions);
    Postgres.checkOptions(
        setting,
        option("options")
            .replaceAll("(?i)%3D", "=")
            .replaceAll("%20|\\+", " ")
            .replaceAll("(?i)%2F", "/"));
    Map<String, String> options = new HashMap<>(login);
    if (driverOptions.containsKey(DriverSockets.PATH)) {
      options.put(DriverSockets.PATH, option(DriverSockets.PATH));
      DriverSockets.addIfNeeded(options);
    }
    routes.add(DriverOptions.permitted(url), options, "");
  }

  /** Whether a source is a database, and not a glob. */
  public static boolean isUrl(String written) {
    return written.matches("(?s)jdbc:.*|(?!s3:)\\w+://.*") || VARIABLE.matcher(written).matches();
  }

  /** The same URL for a job file, with a variable in place of each password that is written out. */
  public static String withPasswordsFrom(String prefix, String written) {
    return Pattern.compile("(?i)(?<=[?&])(\\w*password)=(?!\\$\\{)[^&]+")
        .matcher(
            written.replaceFirst(
                "(?s)(//[^/:@?]*:)(?!\\$\\{|@)" + ClientUrl.PASSWORD + "@",
                "$1\\${" + prefix + "PASSWORD}@"))
        .replaceAll(match -> "$1=\\${" + prefix + match.group(1).toUpperCase(Locale.ROOT) + "}");
  }

  /** Takes out user and password before variables are filled in, so they need no escaping. */
  private String withoutLogin(String text, Map<String, String> environment) {
    if (!text.startsWith("jdbc:") || text.startsWith(SQLITE)) {
      return text;
    }
    String rest = text;
    Matcher before = USER_AND_PASSWORD.matcher(rest);
    if (before.find()) {
      remember("user", expand(before.group(1), environment));
      if (before.group(2) != null) {
        remember("password", expand(before.group(2), environment));
      }
      rest = before.replaceFirst("//");
    }
    for (String name : List.of("user", "password")) {
      Matcher after = Pattern.compile("(?<=[?&])" + name + "=(\\$\\{\\w+})(&|$)").matcher(rest);
      if (after.find()) {
        remember(name, expand(after.group(1), environment));
        rest = after.replaceFirst("");
      }
    }
    return rest;
  }

  private void remember(String name, String value) {
    login.put(name, value);
    if (name.equals("password") && !value.isEmpty()) {
      secrets.add(value);
    }
  }

  private String expand(String text, Map<String, String> environment) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String value = environment.get(match.group(1));
              if (value == null) {
                throw StetException.invalid(
                    setting, "the variable " + match.group(1) + " is not set");
              }
              return Matcher.quoteReplacement(value);
            });
  }

  /** The SQLite file, or null for a server. */
  public @Nullable Path file() {
    return file;
  }

  public Dialect dialect() {
    return file != null
        ? new Sqlite(file)
        : url.startsWith("jdbc:postgresql:") ? new Postgres() : new MariaDb();
  }

  /** One of the driver's options as the URL has it, or the empty string. */
  String option(String name) {
    return driverOptions.getOrDefault(name, "");
  }

  /** The server that the driver finds in a service file, which the URL does not show. */
  Optional<String> serverOfService() throws SQLException {
    if (option("service").isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> found = DriverOptions.describe(url);
    return Optional.of(found.get("PGHOST") + ":" + found.get("PGPORT"));
  }

  Connection connect(Properties settings) throws SQLException {
    if (file != null) {
      return DriverManager.getConnection(url, settings);
    }
    DriverOptions.checkNames(
        setting, dialect() instanceof Postgres, driverOptions, clientParameters);
    return routes.connect(settings);
  }

  /** The error has no cause attached, since a driver's message may quote the URL. */
  public StetException failure(SQLException error) {
    boolean busy = file != null && (error.getErrorCode() & 0xFF) == Sqlite.BUSY;
    StetException failure =
        new StetException(
            busy ? StetException.Kind.LOCKED : StetException.Kind.CANNOT_RUN,
            shown
                + ": "
                + describe(error)
                + (busy ? ". Another program is writing to it. Wait for that, or end it." : ""));
    failure.setStackTrace(error.getStackTrace());
    return failure;
  }

  public String describe(SQLException error) {
    SQLException first = error.getNextException() == null ? error : error.getNextException();
    String words = String.valueOf(first.getMessage()).replace(url, shown);
    return scrub(words, "=").replaceAll("^\\(conn=\\d+\\) ", "").replaceAll("\\s*\n\\s*", " ")
        + dialect().advice(first);
  }

  /** Only a value after one of the signs is masked. A database may have a password's name. */
  private String scrub(String text, String signs) {
    String scrubbed = text;
    for (String secret : secrets) {
      scrubbed = scrubbed.replaceAll("(?<=[" + signs + "])" + Pattern.quote(secret), "***");
    }
    return scrubbed;
  }

  /**
   * The name under which stet 0.2.0 stored this source. Its stars give away a password such as
   * postgres, so the name is only compared and hashed.
   */
  public String formerName() {
    return file == null ? scrub(shown, "=:") : shown;
  }

  @Override
  public String toString() {
    return shown;
  }
}
