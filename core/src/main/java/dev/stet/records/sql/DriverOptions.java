package dev.stet.records.sql;

import dev.stet.job.Spelling;
import dev.stet.job.StetException;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Refuses the parameters of a URL that its driver would pass over in silence. */
final class DriverOptions {
  /** Each names a plugin, which may have options of its own. */
  private static final List<String> PLUGINS =
      List.of("socketFactory", "sslfactory", "authenticationPluginClassName", "credentialType");

  /** The drivers carry these out, but do not list them. */
  private static final List<String> UNLISTED_POSTGRES = List.of("host", "port", "dbname");

  private static final List<String> UNLISTED_MARIADB =
      List.of(
          "permitMysqlScheme",
          "useSsl",
          "trustServerCertificate",
          "disableSslHostnameVerification",
          "interactiveClient",
          "clientCertificateKeyStoreUrl",
          "clientCertificateKeyStorePassword",
          "clientCertificateKeyStoreType",
          "trustCertificateKeyStoreUrl",
          "trustCertificateKeyStorePassword",
          "trustCertificateKeyStoreType");

  private DriverOptions() {}

  /** MariaDB's driver takes a URL for MySQL only if the URL allows it. */
  static String permitted(String url) {
    return url.startsWith("jdbc:mysql:")
        ? url + (url.contains("?") ? "&" : "?") + "permitMysqlScheme"
        : url;
  }

  /** The parameters of a JDBC URL, as they are written. */
  static Map<String, String> of(String url) {
    Map<String, String> options = new HashMap<>();
    for (String option : url.replaceFirst("[^?]*\\??", "").split("&", -1)) {
      String[] sides = option.split("=", 2);
      options.put(sides[0], sides.length == 2 ? sides[1] : "");
    }
    options.remove("");
    return options;
  }

  /** Each option that a driver has, with the value that it would have for this URL. */
  static Map<String, String> describe(String url) throws SQLException {
    Map<String, String> options = new HashMap<>();
    for (DriverPropertyInfo each :
        DriverManager.getDriver(url).getPropertyInfo(url, new Properties())) {
      options.put(each.name, String.valueOf(each.value));
    }
    return options;
  }

  /** The client's parameters are carried out by stet, and serve here only as suggestions. */
  static void checkNames(
      String setting, boolean postgres, Map<String, String> options, Collection<String> clients)
      throws SQLException {
    if (options.isEmpty() || PLUGINS.stream().anyMatch(options::containsKey)) {
      return;
    }
    Set<String> known = postgres ? new TreeSet<>() : new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    known.addAll(describe(postgres ? "jdbc:postgresql://" : "jdbc:mariadb://localhost/").keySet());
    known.addAll(postgres ? UNLISTED_POSTGRES : UNLISTED_MARIADB);
    for (Map.Entry<String, String> option : options.entrySet()) {
      String name = option.getKey();
      if (known.contains(name)) {
        continue;
      }
      List<String> similar =
          (clients.isEmpty() ? known : clients)
              .stream().filter(each -> each.regionMatches(true, 0, name, 0, 3)).toList();
      // Without a value it may be the end of a password.
      throw StetException.invalid(
          setting,
          option.getValue().isEmpty() || !name.matches("[\\w.-]+")
              ? "each parameter of the URL is NAME=VALUE. Give a password with & in it as ${NAME}"
              : "the URL's parameter %s is not supported. Remove it, or correct its name.%s"
                  .formatted(name, Spelling.suggest(name, similar)));
    }
  }

  /** Both drivers take authorities without a word in a mode that verifies nothing. */
  static void checkAuthorities(String setting, Map<String, String> written) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(written);
    boolean verifies =
        options.containsKey("sslmode")
            ? options.get("sslmode").matches("(?i)verify.*|1|true")
            : options.getOrDefault("ssl", options.getOrDefault("useSsl", "0")).matches("|1|true");
    for (String name : List.of("sslrootcert", "serverSslCert", "trustStore")) {
      if (options.containsKey(name) && !verifies) {
        throw StetException.invalid(
            setting,
            "the driver uses %s only if the URL's %s is verify-ca or verify-full. Set that too"
                .formatted(name, name.equals("sslrootcert") ? "sslmode" : "sslMode"));
      }
    }
  }
}
