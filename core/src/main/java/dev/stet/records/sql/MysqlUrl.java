package dev.stet.records.sql;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Does with a URL what the mysql client does with its flags, ~/.my.cnf and its variables. */
final class MysqlUrl {
  static final Set<String> PARAMETERS =
      Set.of(
          "user",
          "password",
          "host",
          "port",
          "dbname",
          "socket",
          "protocol",
          "connect_timeout",
          "ssl-mode",
          "ssl-ca",
          "ssl-verify-server-cert");
  private static final String DRIVERS_MODE = "sslMode|useSsl";
  private static final Pattern OPTION =
      Pattern.compile(
          "(?:loose[-_])?([\\w-]+)\\s*(?:=\\s*(?:([\"'])((?:\\\\.|(?!\\2).)*+)\\2|([^#]*?)))?\\s*(?:#.*)?");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\\"'bnrst])");

  private final ClientUrl url;

  /** The URL's parameters that the client does not have. They may be the driver's. */
  final Map<String, String> others = new HashMap<>();

  /** Where the URL leads, spelled as a JDBC URL for that place would be. */
  final String name;

  MysqlUrl(ClientUrl url, Routes routes) {
    this.url = url;
    others.putAll(url.parameters);
    others.keySet().removeAll(PARAMETERS);
    if (leavesToDriver(DRIVERS_MODE)
        && !url.get("ssl-mode", url.get("ssl-verify-server-cert")).isEmpty()) {
      throw url.invalid("the URL sets the mode of TLS twice. Keep only ssl-mode");
    }
    if (url.get("host").matches("/.*|\\(.*\\)")) {
      url.parameters.put("socket", url.get("host").replaceAll("^\\(|\\)$", ""));
      url.parameters.put("host", "localhost");
    }
    boolean namesSocket = !url.get("socket").isEmpty();
    boolean namesPort = !url.get("port").isEmpty();
    optionFile().forEach(url.parameters::putIfAbsent);
    url.fillFrom("MYSQL_HOST", "host");
    url.fillFrom("MYSQL_TCP_PORT", "port");
    url.fillFrom("MYSQL_UNIX_PORT", "socket");
    url.fillFrom("MYSQL_PWD", "password");

    Map<String, String> options = new HashMap<>();
    options.put("user", url.user());
    options.put("password", url.get("password"));
    options.put("database", url.get("dbname"));
    if (!url.get("connect_timeout").matches("\\d{0,6}")) {
      throw url.invalid("connect_timeout must be a whole number of seconds below a million");
    }
    options.put(
        "connectTimeout",
        url.get("connect_timeout").isEmpty() ? "" : url.get("connect_timeout") + "000");
    String socket = url.get(DriverSockets.PATH, socket(namesSocket, namesPort));
    options.put(DriverSockets.PATH, socket);
    options.values().removeIf(String::isEmpty);
    options.putAll(others);
    DriverSockets.addIfNeeded(options);

    String servers = "jdbc:" + url.scheme + "://" + servers() + "/";
    name = servers + url.get("dbname") + (socket.isEmpty() ? "" : "?localSocket=" + socket);
    for (String mode : sslModes(options)) {
      if (!mode.isEmpty()) {
        options.put("sslMode", mode);
      }
      routes.add(DriverOptions.permitted(servers), options, "");
    }
  }

  private boolean leavesToDriver(String names) {
    return others.keySet().stream().anyMatch(name -> name.matches("(?i)" + names));
  }

  /** The group [client] of ~/.my.cnf. A later line replaces an earlier one. */
  private Map<String, String> optionFile() {
    Path file = url.inHome(".my.cnf");
    Map<String, String> found = new HashMap<>();
    if (!Files.isReadable(file) || ClientUrl.hasMode(file, ".*w.")) {
      return found; // The client, too, passes over a file that anyone may write.
    }
    boolean inGroup = false;
    for (String written : url.lines(file)) {
      String line = written.strip();
      Matcher option = OPTION.matcher(line);
      if (line.startsWith("[")) {
        inGroup = line.matches("(?i)\\[client(-server|-mariadb)?\\s*].*");
      } else if (inGroup && option.matches()) {
        String key =
            switch (option.group(1).replace('_', '-')) {
              case "database" -> "dbname";
              case "connect-timeout" -> "connect_timeout";
              case String other -> other;
            };
        String value = option.group(option.group(2) == null ? 4 : 3);
        if (value != null) {
          found.put(key, unescape(value));
        } else if (key.equals("ssl-verify-server-cert")) {
          found.put(key, "true");
        }
      }
    }
    found.keySet().retainAll(PARAMETERS);
    return found;
  }

  private static String unescape(String value) {
    return ESCAPE
        .matcher(value)
        .replaceAll(escape -> Matcher.quoteReplacement(escape.group().translateEscapes()));
  }

  /** The socket to use, or the empty string. A port in the URL asks for TCP. */
  private String socket(boolean namesSocket, boolean namesPort) {
    String protocol = url.get("protocol").toLowerCase(Locale.ROOT);
    if (!protocol.matches("|tcp|socket")) {
      throw url.invalid("protocol is supported only as tcp, socket");
    }
    boolean asked = namesSocket || protocol.equals("socket");
    if (!url.get("host", "localhost").equals("localhost") || url.get("socket").isEmpty()) {
      if (asked) {
        throw url.invalid("for a Unix socket, give its path as socket, and localhost as the host");
      }
      return "";
    }
    return asked || !(namesPort || protocol.equals("tcp")) ? url.get("socket") : "";
  }

  private String servers() {
    String[] hosts = url.get("host").split(",", -1);
    List<String> ports = url.perHost("port", hosts.length);
    StringJoiner servers = new StringJoiner(",");
    for (int i = 0; i < hosts.length; i++) {
      servers.add(url.server(hosts[i].isEmpty() ? "localhost" : hosts[i], ports.get(i)));
    }
    return servers.toString();
  }

  /**
   * The driver's modes, in the order to try them. It is left to choose if it has its own option.
   */
  private List<String> sslModes(Map<String, String> options) {
    String mode = url.get("ssl-mode").toLowerCase(Locale.ROOT).replace('-', '_');
    boolean hasAuthority = !url.get("ssl-ca").isEmpty();
    if (hasAuthority) {
      options.put("serverSslCert", url.get("ssl-ca"));
    }
    if (leavesToDriver(DRIVERS_MODE)) {
      DriverOptions.checkAuthorities(url.setting, options);
      return List.of("");
    }
    if (!url.get("ssl-verify-server-cert").matches("(?i)|0|false|off")
        && !mode.equals("disabled")) {
      return List.of("verify-full");
    }
    boolean verifies =
        hasAuthority || leavesToDriver("serverSslCert|trustStore|trustCertificateKeyStoreUrl");
    return switch (mode) {
      case "disabled" -> List.of("disable");
      case "", "preferred" -> {
        if (verifies) {
          yield List.of("verify-ca");
        }
        yield options.containsKey(DriverSockets.PATH)
            ? List.of("disable")
            : List.of("trust", "disable");
      }
      case "required" -> List.of(verifies ? "verify-ca" : "trust");
      case "verify_ca" -> List.of("verify-ca");
      case "verify_identity" -> List.of("verify-full");
      default ->
          throw url.invalid(
              "ssl-mode is one of DISABLED, PREFERRED, REQUIRED, VERIFY_CA, VERIFY_IDENTITY");
    };
  }
}
