package dev.stet.records.sql;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The files that libpq reads: services, passwords and certificates. The driver reads some of them
 * too, but by other rules, and never by the job's own variables.
 */
final class PostgresFiles {
  private static final Pattern PASSWORD_LINE =
      Pattern.compile("((?:\\\\.|[^:\\\\])*+):".repeat(4) + "((?:\\\\.|[^:])*+).*");
  private static final List<String> SYSTEM_AUTHORITIES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  private final ClientUrl url;
  private final Routes routes;

  PostgresFiles(ClientUrl url, Routes routes) {
    this.url = url;
    this.routes = routes;
  }

  /** Adds the parameters of a service that the URL does not have. */
  void fillFromService(String service, Set<String> known) {
    String named = url.variable("PGSERVICEFILE");
    String folder = url.variable("PGSYSCONFDIR");
    Path own = named.isEmpty() ? url.inHome(".pg_service.conf") : Path.of(named);
    Path shared = Path.of(folder.isEmpty() ? "/etc/postgresql-common" : folder, "pg_service.conf");
    boolean found =
        ((!named.isEmpty() || Files.exists(own)) && fillFrom(own, service, known))
            || (Files.exists(shared) && fillFrom(shared, service, known));
    if (!found) {
      throw url.invalid(
          "the service %s is in neither %s nor %s. Add it, or name its file in PGSERVICEFILE"
              .formatted(service, own, shared));
    }
  }

  private boolean fillFrom(Path file, String service, Set<String> known) {
    boolean found = false;
    int number = 0;
    for (String written : url.lines(file)) {
      number++;
      String line = written.strip();
      if (line.startsWith("[")) {
        if (found) {
          break;
        }
        found = line.startsWith("[" + service + "]");
      } else if (found && !line.isEmpty() && !line.startsWith("#")) {
        String[] sides = line.split("=", 2);
        if (sides.length < 2 || !known.contains(sides[0]) || sides[0].equals("service")) {
          throw url.invalid(
              "%s:%d: a service has lines such as dbname=shop, with libpq's parameters and no spaces"
                  .formatted(file, number));
        }
        url.parameters.putIfAbsent(sides[0], sides[1]);
      }
    }
    return found;
  }

  /** The password for a host, port, database and user. It is empty if no line has them. */
  String password(List<String> wanted) {
    Path file = named("passfile", ".pgpass");
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      return "";
    }
    if (!ClientUrl.hasMode(file, "...------")) {
      routes.hint(file + " was not read, since other users have access to it. Give it mode 0600.");
      return "";
    }
    for (String line : url.lines(file)) {
      Matcher fields = PASSWORD_LINE.matcher(line);
      if (fields.matches()
          && IntStream.rangeClosed(1, wanted.size())
              .allMatch(
                  i ->
                      fields.group(i).equals("*")
                          || unescape(fields.group(i)).equals(wanted.get(i - 1)))) {
        return unescape(fields.group(5));
      }
    }
    return "";
  }

  private static String unescape(String field) {
    return field.replaceAll("\\\\(.)", "$1");
  }

  /**
   * The authorities that must have signed the server's certificate, if there are any. A file that
   * is named counts even if it is missing, so that a mistyped name cannot turn the check off.
   */
  Optional<Path> authorities(boolean needed) {
    Path file = named("sslrootcert", ".postgresql/root.crt");
    if (url.get("sslrootcert").equals("system")) {
      file =
          Path.of(
              url.variable("SSL_CERT_FILE").isEmpty()
                  ? SYSTEM_AUTHORITIES.stream()
                      .filter(each -> Files.exists(Path.of(each)))
                      .findFirst()
                      .orElse(SYSTEM_AUTHORITIES.getFirst())
                  : url.variable("SSL_CERT_FILE"));
    } else if (!Files.exists(file) && !needed && url.get("sslrootcert").isEmpty()) {
      return Optional.empty();
    }
    if (!Files.isReadable(file)) {
      throw url.invalid(
          "cannot read %s to verify the server. Name a file of certificates in sslrootcert, or set sslrootcert=system"
              .formatted(file));
    }
    Path revoked = url.inHome(".postgresql/root.crl");
    if (Files.exists(revoked)) {
      throw url.invalid(
          "stet cannot check the revoked certificates in %s. To go without that check, use a jdbc:postgresql: URL"
              .formatted(revoked));
    }
    return Optional.of(file);
  }

  /** The driver's options for the client's own certificate. An empty path stands for none. */
  Map<String, String> clientCertificate() {
    Map<String, String> options = new HashMap<>(Map.of("sslcert", "", "sslkey", ""));
    if (url.get("sslcertmode").equals("disable")) {
      return options;
    }
    Path certificate = named("sslcert", ".postgresql/postgresql.crt");
    Path key = named("sslkey", ".postgresql/postgresql.key");
    Path converted = url.inHome(".postgresql/postgresql.pk8");
    if (url.get("sslkey").isEmpty() && Files.exists(converted)) {
      key = converted;
    }
    if (Stream.of("sslcert", "sslkey").allMatch(name -> url.get(name).isEmpty())
        && !Files.exists(certificate)) {
      return options;
    }
    options.put("sslcert", certificate.toString());
    options.put("sslkey", key.toString());
    try (InputStream in = Files.newInputStream(certificate)) {
      options.put(
          "pemKeyAlgorithm",
          CertificateFactory.getInstance("X.509")
              .generateCertificate(in)
              .getPublicKey()
              .getAlgorithm());
    } catch (IOException | CertificateException _) {
      // The driver reports this if it needs the file. A PKCS #12 key has its certificate in it.
    }
    if (Files.isReadable(key)
        && url.lines(key).stream().anyMatch(line -> line.matches("-+BEGIN \\w+ PRIVATE KEY-+"))) {
      routes.hint(
          "The driver cannot read the form of %s. Convert it: openssl pkcs8 -topk8 -nocrypt -in %1$s"
              .formatted(key));
    }
    return options;
  }

  private Path named(String parameter, String inHome) {
    return url.get(parameter).isEmpty() ? url.inHome(inHome) : Path.of(url.get(parameter));
  }
}
