package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A URL means to stet what the same flags mean to the mysql client. */
class MysqlUrlTest extends ThroughUrl {
  private static final String TRANSPORT =
      "(SELECT CASE WHEN variable_value <> '' THEN 'tls' WHEN user() LIKE '%localhost' THEN 'socket' ELSE 'plain' END"
          + " FROM information_schema.session_status WHERE variable_name = 'ssl_cipher')";

  private Server.Running server;
  private String url;

  @BeforeEach
  void start() throws Exception {
    server = Server.MARIADB.withTls();
    url = "mysql://stet@127.0.0.1:" + server.port() + "/mysql";
  }

  @ParameterizedTest
  @CsvSource({
    "'', , tls",
    "ssl-mode=DISABLED, , plain",
    "ssl-mode=PREFERRED, , tls",
    "ssl-mode=REQUIRED, , tls",
    "sslMode=disable, , plain",
    "'', ca, tls",
    "'', stranger, PKIX",
    "ssl-mode=REQUIRED, stranger, PKIX",
    "ssl-mode=VERIFY_CA, ca, tls",
    "ssl-mode=VERIFY_IDENTITY, ca, hostname",
    "ssl-verify-server-cert=true, ca, hostname",
    "sslMode=trust, stranger, verify-ca"
  })
  void tlsIsUsedAndVerifiedAsAskedFor(String mode, String authority, String outcome)
      throws Exception {
    String whole = url + "?" + mode;
    if (authority != null) {
      whole += "&ssl-ca=" + server.home().resolve(authority + ".crt");
    }
    if (!outcome.matches("tls|plain")) {
      assertRefused(whole, outcome);
    } else {
      assertThat(ask(whole, TRANSPORT)).isEqualTo(outcome);
    }
  }

  @Test
  void onlyAPreferenceForTlsAcceptsAServerWithoutIt() throws Exception {
    String plain = "mariadb://stet@127.0.0.1:" + Server.MARIADB.plain().port() + "?ssl-mode=";
    assertThat(ask(plain + "PREFERRED", TRANSPORT)).isEqualTo("plain");
    assertRefused(plain + "REQUIRED", "ssl not enabled");
  }

  @Test
  void connectTimeoutIsInSeconds() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      assertRefused(
          "mysql://127.0.0.1:" + silent.getLocalPort() + "?ssl-mode=DISABLED&connect_timeout=1",
          "timeout");
    }
    // The driver runs this while it connects, so the timeout covers it.
    assertThat(ask(url + "?connect_timeout=60&initSql=DO%20sleep(0.3)", "1")).isEqualTo("1");
  }

  @Test
  void aUnixSocketCanBeNamedInEachOfTheClientsWays() throws Exception {
    String socket = server.home().resolve("socket").toString();
    String local = "stet@localhost:" + server.port() + "/mysql";
    for (String each :
        new String[] {
          "mysql://" + local + "?socket=" + socket,
          "mysql://stet@(" + socket + ")/mysql",
          "mysql://stet@" + socket.replace("/", "%2F") + "/mysql",
          "jdbc:mariadb://" + local + "?localSocket=" + socket
        }) {
      assertThat(ask(each, TRANSPORT)).as(each).isEqualTo("socket");
    }
    assertThat(ask("mysql://" + local + "?ssl-mode=REQUIRED&socket=" + socket, TRANSPORT))
        .isEqualTo("tls");
    variables.put("MYSQL_UNIX_PORT", socket);
    variables.put("MYSQL_TCP_PORT", "" + server.port());
    assertThat(ask("mysql://stet@localhost/mysql", TRANSPORT)).isEqualTo("socket");
    assertThat(ask("mysql://" + local, TRANSPORT)).isEqualTo("tls");
    assertRefused("mysql://" + local + "?socket=" + home.resolve("gone"), "gone");
    assertRefused(url + "?socket=" + socket, "localhost as the host");
  }

  @Test
  void anOptionFileMayHaveAByteOrderMarkAndAForeignComment() throws Exception {
    String name = server.create();
    Path file = write(".my.cnf", "\uFEFF[client]\r\ndatabase=" + name + "\r\n# ");
    Files.write(file, new byte[] {(byte) 0xFC}, StandardOpenOption.APPEND);
    assertThat(ask("mysql://stet@127.0.0.1:" + server.port(), "database()")).isEqualTo(name);
  }

  @Test
  void theUrlComesBeforeTheOptionFileAndThatBeforeTheVariables() throws Exception {
    String name = server.create();
    server.admin().run("GRANT SELECT ON *.* TO filed IDENTIFIED BY 'hun #ter\\\\2'");
    write(
        ".my.cnf",
        """
        [client]
        host = 127.0.0.1 # Ours
        port=%d
        user=other
        user=filed
        password="hun #ter\\\\2"
        database=%s
        default-character-set=utf8mb4
        [mysqldump]
        user=backup
        """
            .formatted(server.port(), name));
    variables.put("MYSQL_TCP_PORT", "" + Server.freePort());
    variables.put("MYSQL_PWD", "hunter2");
    assertThat(ask("mysql://", "concat(current_user(), database())")).isEqualTo("filed@%" + name);
    assertThat(ask("mysql:///mysql", "database()")).isEqualTo("mysql");
    assertRefused("mysql://filed:hunter2@", "Access denied");
  }

  @ParameterizedTest
  @CsvSource({
    "connect-timeout=10, Did you mean connect_timeout?",
    "ssl-cert=my.crt, ssl-cert is not supported",
    "ssl-mode=REQUIRED&sslMode=disable, twice",
    "ssl-mode=on, ssl-mode is one of",
    "protocol=pipe, protocol is supported only"
  })
  void aParameterThatIsNotCarriedOutIsAnError(String parameter, String words) {
    assertRefused(url + "?" + parameter, words);
  }

  @Test
  void aJdbcUrlHasOnlyItsDriversParameters() throws Exception {
    String jdbc = server.admin().url();
    assertThat(ask(jdbc + "&CONNECTTIMEOUT=60000&password=&useSSL=false", TRANSPORT))
        .isEqualTo("plain");
    assertRefused(jdbc + "&requireSSL=true", "requireSSL is not supported");
    assertRefused(jdbc + "&serverSslCert=ca.crt", "verify-ca");
  }
}
