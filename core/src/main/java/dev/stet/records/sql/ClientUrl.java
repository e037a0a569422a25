package dev.stet.records.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Causes;
import dev.stet.files.TextFile;
import dev.stet.job.StetException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of a URL as psql or the mysql client takes it. No error shows a value, since a
 * password with a stray character can end up in any part.
 */
final class ClientUrl {
  /** What may stand between a user's colon and the at sign. A port before options does not. */
  static final String PASSWORD = "(?:[^?]*|(?!(?:\\d+|\\$\\{\\w+})\\?)[^/@]*)";

  private static final Pattern PARTS =
      Pattern.compile(
          "(?s)(postgres(?:ql)?|mysql|mariadb)://(?:([^:/?@]*)(?::("
              + PASSWORD
              + "))?@)?(\\(/[^)]*\\)|[^/?]*)(?:/([^?]*))?(?:\\?(.*))?");
  private static final Pattern HOST_AND_PORT = Pattern.compile("(?s)(\\[.*]|[^:]*)(?::(.*))?");

  /** The user, password, host, port and dbname are parameters too. */
  final Map<String, String> parameters = new LinkedHashMap<>();

  final String scheme;
  final String setting;

  private final Map<String, String> environment;
  private final UnaryOperator<String> expand;

  static boolean matches(String written) {
    return PARTS.matcher(written).matches();
  }

  ClientUrl(
      String setting,
      String written,
      Map<String, String> environment,
      UnaryOperator<String> expand) {
    this.setting = setting;
    this.environment = environment;
    this.expand = expand;
    MatchResult url = PARTS.matcher(written).results().findFirst().orElseThrow();
    scheme = url.group(1).startsWith("postgres") ? "postgresql" : url.group(1);
    List<String> hosts = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String server : decode("host", url.group(4)).split(",", -1)) {
      MatchResult sides = HOST_AND_PORT.matcher(server).results().findFirst().orElseThrow();
      hosts.add(sides.group(1));
      ports.add(Objects.requireNonNullElse(sides.group(2), ""));
    }
    parameters.put("user", decode("user", url.group(2)));
    parameters.put("password", decode("password", url.group(3)));
    parameters.put("host", String.join(",", hosts));
    parameters.put("port", String.join(",", ports));
    parameters.put("dbname", decode("database", url.group(5)));
    parameters.values().removeIf(String::isEmpty);
    for (String option : Objects.requireNonNullElse(url.group(6), "").split("&", -1)) {
      String[] sides = option.split("=", 2);
      if (sides.length == 2 && sides[0].matches("[\\w.-]+")) {
        parameters.put(sides[0], decode(sides[0], sides[1]));
      } else if (!option.isEmpty()) {
        throw invalid("each parameter of the URL is NAME=VALUE. In a value, write & as %26");
      }
    }
  }

  /** Variables are filled in after the escapes are read, so their values need none. */
  private String decode(String part, @Nullable String written) {
    try {
      return written == null
          ? ""
          : expand.apply(URLDecoder.decode(written.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw invalid("a % in the URL's " + part + " starts no escape. Write it as %25");
    }
  }

  /** The empty string stands for a parameter that is not set. */
  String get(String name) {
    return get(name, "");
  }

  String get(String name, String otherwise) {
    String value = parameters.getOrDefault(name, "");
    return value.isEmpty() ? otherwise : value;
  }

  String variable(String name) {
    return environment.getOrDefault(name, "");
  }

  /** Takes a parameter from a variable, unless it is set already. Returns whether it did. */
  boolean fillFrom(String variable, String name) {
    return !variable(variable).isEmpty()
        && parameters.putIfAbsent(name, variable(variable)) == null;
  }

  String user() {
    return get("user", System.getProperty("user.name"));
  }

  Path inHome(String name) {
    return Path.of(
        variable("HOME").isEmpty() ? System.getProperty("user.home") : variable("HOME"), name);
  }

  /** Whether a file is there, and has permissions that match a pattern such as {@code rw-.*}. */
  static boolean hasMode(Path file, String pattern) {
    try {
      return PosixFilePermissions.toString(Files.getPosixFilePermissions(file)).matches(pattern);
    } catch (IOException missing) {
      return false;
    }
  }

  /** The lines of one of the client's files. Like the client, it lets a comment hold any bytes. */
  List<String> lines(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      TextFile text = TextFile.open(in, null);
      byte[] bytes = text.bytes().readAllBytes();
      return text.show(bytes, 0, bytes.length).replaceFirst("^\uFEFF", "").lines().toList();
    } catch (IOException e) {
      throw invalid("cannot read " + file + ": " + Causes.of(e));
    }
  }

  /** One value for each host. A single port counts for all of them. */
  List<String> perHost(String name, int hosts) {
    List<String> values = List.of(get(name).split(",", -1));
    if (get(name).isEmpty() || (name.equals("port") && values.size() == 1)) {
      return Collections.nCopies(hosts, get(name));
    }
    if (values.size() != hosts) {
      throw invalid("%s has %d values for %d hosts".formatted(name, values.size(), hosts));
    }
    return values;
  }

  /** A server as a JDBC URL names it. The port is left out if it is empty. */
  String server(String host, String port) {
    if (!port.matches("(0*[1-9]\\d{0,4})?")
        || (!port.isEmpty() && Integer.parseInt(port) > 65535)) {
      throw invalid("a port is a number from 1 to 65535. In a password, write / as %2F");
    }
    if (!host.matches("(?U)/.*|[\\w.-]+|\\[?[\\w.%]*:[\\w.%]*:[\\w.:%]*]?")) {
      throw invalid("a host is a name, an IP address, or the absolute path of a Unix socket");
    }
    return (host.matches("[^/\\[]*:.*") ? "[" + host + "]" : host)
        + (port.isEmpty() ? "" : ":" + port);
  }

  StetException invalid(String message) {
    return StetException.invalid(setting, message);
  }
}
