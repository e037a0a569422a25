package dev.stet.records.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Does with a URL what libpq does. The URL comes first, then its service, then the variables. */
final class PostgresUrl {
  private static final String SOCKETS = "/var/run/postgresql";
  private static final String ANY = "(?s).*";
  private static final String NUMBER = "\\d{1,6}";

  /**
   * One of libpq's parameters.
   *
   * @param option its name for the driver or {@link DriverSockets}, if it is only passed on
   * @param values a pattern of the values that stet carries out
   */
  private record Parameter(String name, String variable, String option, String values) {}

  private static final Map<String, Parameter> PARAMETERS =
      Stream.of(
              new Parameter("service", "PGSERVICE", "", ANY),
              new Parameter("host", "PGHOST", "", ANY),
              new Parameter("hostaddr", "PGHOSTADDR", "", ANY),
              new Parameter("port", "PGPORT", "", ANY),
              new Parameter("dbname", "PGDATABASE", "", ANY),
              new Parameter("user", "PGUSER", "", ANY),
              new Parameter("password", "PGPASSWORD", "", ANY),
              new Parameter("passfile", "PGPASSFILE", "", ANY),
              new Parameter("options", "PGOPTIONS", "options", ANY),
              new Parameter("application_name", "PGAPPNAME", "ApplicationName", ANY),
              new Parameter("fallback_application_name", "", "", ANY),
              new Parameter("client_encoding", "", "", "UTF8|UTF-8|utf8|utf-8|auto"),
              new Parameter("replication", "", "", "false|off|no|0"),
              new Parameter("connect_timeout", "PGCONNECT_TIMEOUT", "connectTimeout", NUMBER),
              new Parameter("keepalives", "", "", "0|1"),
              new Parameter("keepalives_idle", "", "keepalives_idle", NUMBER),
              new Parameter("keepalives_interval", "", "keepalives_interval", NUMBER),
              new Parameter("keepalives_count", "", "keepalives_count", NUMBER),
              new Parameter("tcp_user_timeout", "", "", "0"),
              new Parameter(
                  "target_session_attrs",
                  "PGTARGETSESSIONATTRS",
                  "",
                  "any|read-write|read-only|primary|standby|prefer-standby"),
              new Parameter("load_balance_hosts", "PGLOADBALANCEHOSTS", "", "disable|random"),
              new Parameter("requirepeer", "PGREQUIREPEER", "requirepeer", ANY),
              new Parameter("require_auth", "PGREQUIREAUTH", "requireAuth", ANY),
              new Parameter(
                  "channel_binding",
                  "PGCHANNELBINDING",
                  "channelBinding",
                  "disable|prefer|require"),
              new Parameter(
                  "sslmode", "PGSSLMODE", "", "disable|allow|prefer|require|verify-ca|verify-full"),
              new Parameter("ssl", "", "", "true"),
              new Parameter("requiressl", "PGREQUIRESSL", "", "0|1"),
              new Parameter(
                  "sslnegotiation", "PGSSLNEGOTIATION", "sslNegotiation", "postgres|direct"),
              new Parameter("sslrootcert", "PGSSLROOTCERT", "", ANY),
              new Parameter("sslcert", "PGSSLCERT", "", ANY),
              new Parameter("sslkey", "PGSSLKEY", "", ANY),
              new Parameter("sslpassword", "", "sslpassword", ANY),
              new Parameter("sslcertmode", "PGSSLCERTMODE", "", "allow|disable"),
              new Parameter("sslcrl", "PGSSLCRL", "", ""),
              new Parameter("sslcrldir", "PGSSLCRLDIR", "", ""),
              new Parameter("sslsni", "PGSSLSNI", "", "1"),
              new Parameter("sslcompression", "PGSSLCOMPRESSION", "", "0"),
              new Parameter(
                  "ssl_min_protocol_version",
                  "PGSSLMINPROTOCOLVERSION",
                  "",
                  "TLSv1|TLSv1.1|TLSv1.2"),
              new Parameter("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", "", "TLSv1.3"),
              new Parameter("min_protocol_version", "PGMINPROTOCOLVERSION", "", "3.0"),
              new Parameter("max_protocol_version", "PGMAXPROTOCOLVERSION", "", "3.0|3.2|latest"),
              new Parameter("gssencmode", "PGGSSENCMODE", "gssEncMode", "disable|prefer|require"),
              new Parameter("krbsrvname", "PGKRBSRVNAME", "kerberosServerName", ANY),
              new Parameter("gsslib", "PGGSSLIB", "gsslib", "gssapi"),
              new Parameter("gssdelegation", "PGGSSDELEGATION", "", "0"))
          .collect(Collectors.toMap(Parameter::name, parameter -> parameter));

  static final Set<String> NAMES = PARAMETERS.keySet();

  /** A host is a name, the folder of a socket, or empty. So are its address and its port. */
  private record Server(String host, String address, String port) {}

  private final ClientUrl url;
  private final Routes routes;
  private final PostgresFiles files;
  private final List<Server> servers = new ArrayList<>();

  /** What the driver gets for every server. */
  private final Map<String, String> options = new HashMap<>();

  /** The URL's parameters that libpq does not have. They may be the driver's. */
  final Map<String, String> others = new HashMap<>();

  PostgresUrl(ClientUrl url, Routes routes) {
    this.url = url;
    this.routes = routes;
    files = new PostgresFiles(url, routes);
    readOldSpellingsOfSslmode();
    url.fillFrom("PGSERVICE", "service");
    if (!url.get("service").isEmpty()) {
      files.fillFromService(url.get("service"), NAMES);
    }
    PARAMETERS.values().forEach(this::read);
    readOldSpellingsOfSslmode();
    options.put("user", url.user());
    if (!url.get("fallback_application_name").isEmpty()) {
      options.putIfAbsent("ApplicationName", url.get("fallback_application_name"));
    }
    if (url.get("keepalives").equals("0")) {
      options.put("tcpKeepAlive", "false");
    }
    if (options.containsKey("connectTimeout")) {
      // The other option covers only the socket, and not a server that never answers.
      options.put("loginTimeout", url.get("connect_timeout"));
    }
    others.putAll(url.parameters);
    others.keySet().removeAll(NAMES);
    for (String name : others.keySet()) {
      // The driver is given one server at a time, so it has none to choose.
      if (name.matches("PG(HOST|PORT|DBNAME)|targetServerType|loadBalanceHosts")) {
        throw url.invalid(name + " is only for a jdbc:postgresql: URL. Use libpq's parameter");
      }
    }
    options.putAll(others);
    listServers();
    for (String condition : conditions()) {
      List<Server> order = new ArrayList<>(servers);
      if (url.get("load_balance_hosts").equals("random")) {
        Collections.shuffle(order);
      }
      order.forEach(server -> addRoutes(server, condition));
    }
  }

  private void readOldSpellingsOfSslmode() {
    // JDBC's ssl=true verifies the server and libpq's does not, so the safer meaning holds.
    if (url.get("ssl").equals("true")) {
      url.parameters.putIfAbsent("sslmode", "verify-full");
    } else if (url.get("requiressl").equals("1")) {
      url.parameters.putIfAbsent("sslmode", "require");
    }
  }

  private void read(Parameter parameter) {
    boolean fromVariable = url.fillFrom(parameter.variable, parameter.name);
    String value = url.parameters.get(parameter.name);
    if (value != null && !value.matches(parameter.values)) {
      throw url.invalid(
          (fromVariable ? "the variable " + parameter.variable : "the parameter " + parameter.name)
              + switch (parameter.values) {
                case "" -> " is not supported. Remove it";
                case NUMBER -> " must be a whole number below a million";
                default -> " is supported only as " + parameter.values.replace("|", ", ");
              });
    }
    if (!url.get(parameter.name).isEmpty() && !parameter.option.isEmpty()) {
      options.put(parameter.option, url.get(parameter.name));
    }
  }

  private void listServers() {
    int count = url.get("hostaddr", url.get("host")).split(",", -1).length;
    List<String> hosts = url.perHost("host", count);
    List<String> addresses = url.perHost("hostaddr", count);
    List<String> ports = url.perHost("port", count);
    for (int i = 0; i < count; i++) {
      String address = addresses.get(i);
      try {
        if (!address.isEmpty()) {
          var _ = InetAddress.ofLiteral(address);
        }
      } catch (IllegalArgumentException e) {
        throw url.invalid("hostaddr is an IP address. Give a name as host");
      }
      servers.add(
          new Server(hosts.get(i).isEmpty() ? address : hosts.get(i), address, ports.get(i)));
    }
  }

  /** All servers are tried for one condition before any is tried for the next. */
  private List<String> conditions() {
    return switch (url.get("target_session_attrs")) {
      case "read-write" -> List.of("current_setting('transaction_read_only') = 'off'");
      case "read-only" -> List.of("current_setting('transaction_read_only') = 'on'");
      case "primary" -> List.of("NOT pg_is_in_recovery()");
      case "standby" -> List.of("pg_is_in_recovery()");
      case "prefer-standby" -> List.of("pg_is_in_recovery()", "");
      default -> List.of("");
    };
  }

  /** Without a host, the usual socket is tried if it is there, and then localhost. */
  private void addRoutes(Server server, String condition) {
    String port = server.port.isEmpty() ? "5432" : server.port;
    boolean isDefault = server.host.isEmpty();
    boolean isFolder = server.host.startsWith("/");
    String jdbc = jdbc(url.server(isDefault || isFolder ? "localhost" : server.host, port));
    Map<String, String> own = new HashMap<>(options);
    String host = isDefault || server.host.equals(SOCKETS) ? "localhost" : server.host;
    // Even an empty password keeps the driver from looking for one by its own rules.
    own.put(
        "password",
        url.get("password").isEmpty()
            ? files.password(List.of(host.replaceAll("^\\[|]$", ""), port, database(), url.user()))
            : url.get("password"));
    Path socket = Path.of(isFolder ? server.host : SOCKETS, ".s.PGSQL." + port);
    if (!server.address.isEmpty()) {
      own.put("hostaddr", server.address);
    } else if (isFolder || (isDefault && Files.exists(socket))) {
      Map<String, String> local = new HashMap<>(own);
      local.putAll(Map.of(DriverSockets.PATH, socket.toString(), "sslmode", "disable"));
      local.remove("sslNegotiation");
      DriverSockets.addIfNeeded(local);
      routes.add(jdbc, local, condition);
      if (isFolder) {
        return;
      }
    }
    DriverSockets.addIfNeeded(own);
    for (String mode : sslModes(own)) {
      own.put("sslmode", mode);
      routes.add(jdbc, own, condition);
    }
  }

  /**
   * The driver's modes, in the order to try them. libpq verifies the server in every mode if it has
   * authorities, and the driver only in the modes that say so.
   */
  private List<String> sslModes(Map<String, String> own) {
    boolean system = url.get("sslrootcert").equals("system");
    String mode = url.get("sslmode", system ? "verify-full" : "prefer");
    if (system && !mode.equals("verify-full")) {
      throw url.invalid(
          "sslrootcert=system needs sslmode=verify-full, since anyone can get a public certificate");
    }
    if (url.get("sslnegotiation").equals("direct") && mode.matches("disable|allow|prefer")) {
      throw url.invalid("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full");
    }
    boolean hasFactory = others.containsKey("sslfactory");
    if (hasFactory
        && !(url.get("sslrootcert") + url.get("sslcert") + url.get("sslkey")).isEmpty()) {
      throw url.invalid("sslfactory would replace sslrootcert, sslcert and sslkey. Remove it");
    }
    if (mode.equals("disable") || hasFactory) {
      return List.of(mode);
    }
    files.clientCertificate().forEach(own::putIfAbsent);
    Optional<Path> authorities = files.authorities(mode.startsWith("verify"));
    if (authorities.isEmpty()) {
      return List.of(mode);
    }
    own.put("sslrootcert", authorities.get().toString());
    return switch (mode) {
      case "allow" -> List.of("disable", "verify-ca");
      case "prefer" -> List.of("verify-ca", "disable");
      case "require" -> List.of("verify-ca");
      default -> List.of(mode);
    };
  }

  private String database() {
    return url.get("dbname", url.user());
  }

  private String jdbc(String hosts) {
    return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database(), UTF_8);
  }

  /** Where the URL leads, spelled as a JDBC URL for that place would be. */
  String name() {
    String schema = url.get("currentSchema");
    return jdbc(servers.stream().map(this::name).collect(Collectors.joining(",")))
        + (schema.isEmpty() ? "" : "?currentSchema=" + URLEncoder.encode(schema, UTF_8));
  }

  private String name(Server server) {
    String host = server.address.isEmpty() ? server.host : server.address;
    return url.server(host.isEmpty() ? "localhost" : host, server.port);
  }
}
