package dev.stet.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.records.sql.DatabaseUrl;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A URL leads stet where it leads psql, with the same variables and files. */
class PostgresUrlTest extends ThroughUrl {
  private static final String SESSION =
      "concat_ws(' ', current_user, current_database(), current_setting('port'),"
          + " (SELECT CASE WHEN inet_client_addr() IS NULL THEN 'socket' WHEN ssl THEN 'tls' ELSE 'plain' END"
          + " FROM pg_stat_ssl WHERE pid = pg_backend_pid()))";

  private Server.Running server;
  private String at;

  @BeforeEach
  void start() throws Exception {
    server = Server.POSTGRESQL.withTls();
    at = "@127.0.0.1:" + server.port();
  }

  private Optional<String> psql(String url) throws Exception {
    ProcessBuilder psql =
        new ProcessBuilder("psql", "-XAtwc", "SELECT " + SESSION, url)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    psql.environment().keySet().retainAll(List.of("PATH"));
    psql.environment().putAll(variables);
    Process process = psql.start();
    String answer = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    return process.waitFor() == 0 ? Optional.of(answer) : Optional.empty();
  }

  private void assertBothReach(String url, String... words) throws Exception {
    String session = ask(url, SESSION);
    assertThat(session.split(" ")).contains(words);
    assertThat(psql(url)).contains(session);
  }

  private void assertBothRefuse(String url, String... words) throws Exception {
    assertRefused(url, words);
    assertThat(psql(url)).isEmpty();
  }

  private Path copy(String file, String name) throws Exception {
    return write(name, Files.readString(server.home().resolve(file)));
  }

  @Test
  void theUrlComesBeforeItsServiceAndTheServiceBeforeTheVariables() throws Exception {
    String live = server.create();
    String service = "[live]\nhost=127.0.0.1\nport=" + server.port() + "\nuser=stet\n";
    write("etc/pg_service.conf", service + "dbname=template1\n");
    variables.put("PGDATABASE", "postgres");
    assertBothReach("postgresql://?service=live", "template1");
    write(".pg_service.conf", "# Mine\n" + service + " dbname=" + live + " \ndbname=x\n[b]\n?\n");
    assertBothReach("postgresql://?service=live", live);
    assertBothReach("postgresql://encrypted@/template1?service=live", "encrypted", "template1");
    variables.put("PGSERVICE", "live");
    assertBothReach("postgresql://", live);
    variables.put("PGSERVICEFILE", write("other", service).toString());
    assertBothReach("postgresql://", "postgres");
  }

  @Test
  void aServiceThatIsMissingOrMalformedIsAnError() throws Exception {
    String url = "postgresql://stet" + at + "/postgres?service=live";
    assertBothRefuse(url, "service live", ".pg_service.conf");
    write(".pg_service.conf", "[live]\npassword = hunter2\n");
    assertBothRefuse(url, ".pg_service.conf:2");
    variables.put("PGSERVICEFILE", home.resolve("gone").toString());
    assertBothRefuse(url, "gone");
  }

  @Test
  void aServiceNamesTheTargetToo() throws Exception {
    String live = server.create();
    write(".pg_service.conf", "[live]\ndbname=" + live + "\n");
    write("a.csv", "id\n7\n");
    Records.of(
            RecordJob.builder("*.csv", "postgresql://stet" + at + "?service=live", "t")
                .directory(home)
                .environment(variables)
                .key("id")
                .build())
        .apply();
    assertThat(server.db(live).rows("SELECT id FROM t")).containsExactly("7");
  }

  @Test
  void hostaddrIsConnectedToAndHostIsVerified() throws Exception {
    copy("ca.crt", ".postgresql/root.crt");
    String rest = ":" + server.port() + "/postgres?hostaddr=127.0.0.1&sslmode=";
    assertBothReach("postgresql://stet@db.invalid" + rest + "require", "tls");
    assertBothReach("postgresql://stet@" + rest + "require&keepalives_idle=30", "tls");
    assertBothReach("postgresql://stet@localhost" + rest + "verify-full", "tls");
    assertBothRefuse("postgresql://stet@db.invalid" + rest + "verify-full", "db.invalid");
  }

  @ParameterizedTest
  @CsvSource({
    "stet, disable, stranger, plain",
    "stet, allow, stranger, plain",
    "encrypted, allow, ca, tls",
    "encrypted, allow, stranger,",
    "stet, prefer, ca, tls",
    "stet, prefer, stranger, plain",
    "encrypted, prefer, stranger,",
    "stet, require, ca, tls",
    "stet, require, stranger,",
    "stet, verify-ca, ca, tls",
    "stet, verify-full, ca,"
  })
  void authoritiesCountInEveryMode(String user, String mode, String authority, String outcome)
      throws Exception {
    String url = "postgresql://" + user + at + "/postgres?sslmode=" + mode;
    for (String file : List.of("named.crt", ".postgresql/root.crt")) {
      Path root = copy(authority + ".crt", file);
      String whole = file.startsWith(".") ? url : url + "&sslrootcert=" + root;
      if (outcome == null) {
        assertBothRefuse(whole, "127.0.0.1");
      } else {
        assertBothReach(whole, outcome);
      }
    }
  }

  /** psql knows this value only from version 16 on. */
  @Test
  void theSystemsAuthoritiesVerifyTheHostsName() throws Exception {
    String url = "postgresql://stet@localhost:" + server.port() + "/postgres?sslrootcert=system";
    assertRefused(url, "SSL error");
    variables.put("SSL_CERT_FILE", copy("ca.crt", "system.crt").toString());
    assertThat(ask(url, SESSION)).endsWith("tls");
    assertRefused(url.replace("localhost", "127.0.0.1"), "could not be verified");
    assertRefused(url + "&sslmode=require", "needs sslmode=verify-full");
  }

  @Test
  void sslTrueVerifiesTheHostsNameUnlessSslmodeIsGiven() throws Exception {
    String url = "postgresql://stet@localhost:" + server.port() + "/postgres?ssl=true";
    assertRefused(url, "to verify the server");
    assertThat(ask(url + "&sslmode=require", SESSION)).endsWith("tls");
    copy("ca.crt", ".postgresql/root.crt");
    assertThat(ask(url, SESSION)).endsWith("tls");
    assertRefused(url.replace("localhost", "127.0.0.1"), "could not be verified");
  }

  @Test
  void aCheckOfTheServerIsNeverLeftOut() throws Exception {
    String url = "postgresql://stet" + at + "/postgres?sslmode=require";
    assertRefused(url + "&sslrootcert=" + home.resolve("typo.crt"), "typo.crt");
    Path root = copy("stranger.crt", ".postgresql/root.crt");
    assertRefused(server.admin().url() + "&sslmode=require&sslrootcert=" + root, "verify-ca");
    write(".postgresql/root.crl", "");
    assertRefused(url, "root.crl");
  }

  @Test
  void aClientsCertificateIsFoundWhereLibpqLooks() throws Exception {
    String url = "postgresql://certified" + at + "/postgres?sslmode=require";
    assertBothRefuse(url, "certificate");
    Path certificate = copy("certified.crt", "my.crt");
    variables.put("PGSSLKEY", copy("certified.key", "my.key").toString());
    assertBothReach(url + "&sslcert=" + certificate, "certified");
    variables.remove("PGSSLKEY");
    copy("certified.crt", ".postgresql/postgresql.crt");
    Path key = copy("certified.key", ".postgresql/postgresql.key");
    assertBothReach(url, "certified");
    assertRefused(url + "&sslcertmode=disable", "certificate");
    Files.writeString(key, Files.readString(key).replace("PRIVATE", "EC PRIVATE"));
    assertRefused(url, "openssl pkcs8");
  }

  @Test
  void eachHostHasItsOwnLineInThePasswordFile() throws Exception {
    String url = "postgresql://secretive@127.0.0.1:" + Server.freePort() + "," + at.substring(1);
    Path file =
        write(
            ".pgpass",
            "*:*:*:other:hunter2\n127.0.0.1:%d:postgres:*:hun\\:ter?2\n*:*:*:*:hunter2\n"
                .formatted(server.port()));
    assertBothReach(url + "/postgres", "secretive");
    assertBothRefuse(url + "/template1", "password authentication failed");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    assertBothRefuse(url + "/postgres", ".pgpass", "0600");
    assertBothReach("postgresql://secretive:hun:ter?2" + at + "/postgres", "secretive");
  }

  @Test
  void aFolderAsTheHostIsAUnixSocket() throws Exception {
    String url = "postgresql://stet@/postgres?sslmode=verify-full&port=" + server.port();
    assertBothReach(url + "&host=" + server.home(), "socket");
    assertBothRefuse(url + "&host=" + home, home + "/.s.PGSQL." + server.port());
    assertBothRefuse(url + "&requirepeer=someone&host=" + server.home(), "someone");
    String folder = server.home().toString().replace("/", "%2F");
    String inHost = "postgresql://stet@" + folder + ":" + server.port() + "/";
    String copy = server.create();
    RecordJob.Builder job =
        job(inHost + "postgres?connect_timeout=60", inHost + copy)
            .query("SELECT id, repeat('x', 1000) AS x FROM generate_series(1, 5000) id");
    assertThat(Records.of(job.build()).apply().errors()).isEmpty();
    assertThat(server.db(copy).rows("SELECT sum(length(x)) FROM t")).containsExactly("5000000");
  }

  @Test
  void hostsAreTriedInOrderUntilOneIsOfTheRightKind() throws Exception {
    Server.Running other = Server.POSTGRESQL.plain();
    String name = server.create();
    other.admin().run("CREATE DATABASE " + name);
    other.admin().run("ALTER DATABASE " + name + " SET default_transaction_read_only = on");
    String url =
        "postgresql://stet@/%s?host=%s,127.0.0.1,127.0.0.1&port=1,%d,%d&target_session_attrs="
            .formatted(name, home, other.port(), server.port());
    for (String kind : List.of("any", "primary", "read-only", "prefer-standby")) {
      assertBothReach(url + kind, "" + other.port());
    }
    assertBothReach(url + "read-write", "" + server.port());
    assertBothRefuse(url + "standby", "target_session_attrs");
    assertBothRefuse(url.replace("stet@", "encrypted@") + "any", "does not exist");
    assertBothRefuse(url.replace("port=1,", "port=") + "any", "2 values for 3 hosts");
  }

  @Test
  void aPortAmongTheParametersReplacesTheOneAfterTheHost() throws Exception {
    String url = "postgresql://stet@127.0.0.1:" + Server.freePort() + "/postgres?port=";
    assertBothReach(url + server.port(), "" + server.port());
  }

  @Test
  void connectTimeoutEndsTheWaitForAServerThatNeverAnswers() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      assertBothReach(
          "postgresql://stet@127.0.0.1:%d,%s/postgres?sslmode=disable&connect_timeout=4"
              .formatted(silent.getLocalPort(), at.substring(1)),
          "" + server.port());
    }
  }

  @Test
  void variablesAndTheDriversOwnOptionsAreCarriedOut() throws Exception {
    String url = "postgresql://stet" + at + "/postgres";
    variables.put("PGAPPNAME", "nightly");
    assertThat(ask(url, "current_setting('application_name')")).isEqualTo("nightly");
    assertThat(ask(url + "?currentSchema=pg_catalog", "current_schema()")).isEqualTo("pg_catalog");
    assertRefused(url + "?require_auth=scram-sha-256", "not allowed");
    variables.put("PGCHANNELBINDING", "require");
    assertBothRefuse(url, "Channel binding");
    variables.put("PGSSLCRL", "revoked.pem");
    assertRefused(url, "PGSSLCRL is not supported");
  }

  @ParameterizedTest
  @CsvSource({
    "sslmdoe=require, Did you mean sslmode?",
    "sslmode=, sslmode is supported only as",
    "sslcrl=revoked.pem, sslcrl is not supported",
    "ssl_min_protocol_version=TLSv1.3, only as TLSv1",
    "connect_timeout=soon, whole number",
    "PGDBNAME=other, only for a jdbc",
    "sslfactory=a.B&sslrootcert=ca.crt, would replace",
    "hostaddr=localhost, IP address",
    "options=-c%20TimeZone%3DAsia/Tokyo, in UTC",
    "password=hun&ter2, NAME=VALUE"
  })
  void aParameterThatIsNotCarriedOutIsAnError(String parameter, String words) {
    assertRefused("postgresql://stet" + at + "/postgres?" + parameter, words);
  }

  @Test
  void aJdbcUrlHasOnlyItsDriversParameters() {
    assertRefused(server.admin().url() + "&sslMode=require", "sslMode", "Did you mean sslmode?");
    assertRefused(server.admin().url() + "&password=hun&ter2", "NAME=VALUE");
    assertRefused("jdbc:sqlite:source.db?mode=ro", "SQLite's options");
  }

  @Test
  void aPasswordThatBreaksTheUrlIsNotShown() {
    variables.put("REST", "secretive:hunter2" + at + "/postgres");
    assertRefused("jdbc:postgresql://${REST}", "password authentication failed");
    assertRefused("jdbc:postgresql://secretive:hunter?2" + at + "/postgres", "authentication");
    assertRefused("postgresql://${REST}", "port");
    assertRefused("postgresql://secretive:hunter/?a=2" + at, "port");
  }

  @Test
  void aNewJobFileHoldsNoPassword() {
    assertThat(
            DatabaseUrl.withPasswordsFrom(
                "SOURCE_", "postgresql://u:a?b@h/d?sslpassword=c&user=x@y"))
        .isEqualTo(
            "postgresql://u:${SOURCE_PASSWORD}@h/d?sslpassword=${SOURCE_SSLPASSWORD}&user=x@y");
  }

  private RecordRun copyWithCursor(String url) {
    return Records.of(job(url, "copy.db").fromTable("src").cursor("id").overlap(0).build()).apply();
  }

  private String databaseWithRows() throws Exception {
    String name = server.create();
    server
        .db(name)
        .run(
            "CREATE TABLE src AS SELECT 5 AS id",
            "CREATE SCHEMA other CREATE VIEW src AS SELECT 1 AS id");
    return name;
  }

  @Test
  void aServiceThatLeadsElsewhereDoesNotGoOnFromTheOldCheckpoint() throws Exception {
    String url = "postgresql://stet" + at + "?service=live";
    String service = "[live]\ndbname=" + databaseWithRows() + "\n";
    write(".pg_service.conf", service);
    copyWithCursor(url);
    write(".pg_service.conf", service + "sslmode=require\n");
    assertThat(copyWithCursor(url).counts().unchanged()).isEqualTo(1);
    for (String changed :
        List.of(service + "options=-csearch_path=other", "[live]\ndbname=" + databaseWithRows())) {
      write(".pg_service.conf", changed);
      assertThatThrownBy(() -> copyWithCursor(url)).hasMessageContaining("the source differs");
    }
  }

  /** That release knew no schema, and masked a password wherever a colon came before it. */
  @Test
  void aSourceThatTheEarlierReleaseRecordedIsTheSame() throws Exception {
    String url = "postgresql://stet:postgres" + at + "/" + databaseWithRows();
    copyWithCursor(url);
    Db copy = new Db("jdbc:sqlite:" + home.resolve("copy.db"));
    String recipe = "SELECT value FROM _stet_jobs WHERE name = 'recipe'";
    List<String> today = copy.rows(recipe);
    assertThat(today.getFirst()).contains("jdbc:postgresql://", "from schema");
    copy.run(
        "UPDATE _stet_jobs SET value = replace(json_remove(value, '$.\"from schema\"'), ':postgres', ':***') WHERE name = 'recipe'");
    assertThat(copyWithCursor(url).counts().unchanged()).isEqualTo(1);
    assertThat(copy.rows(recipe)).isEqualTo(today);
  }
}
