package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A real database. A server is started at its first use, on loopback, and ends with the JVM. */
enum Server {
  SQLITE,
  POSTGRESQL,
  MARIADB;

  private static final AtomicInteger DATABASES = new AtomicInteger();

  private static final Duration POLL = Duration.ofMillis(50);

  /** An authority, certificates that it signed for a server and for a client, and a stranger. */
  private static final String CERTIFICATES =
      """
      make() { n=$1; shift; $as openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \\
        -subj /CN=$n -keyout $n.key -out $n.crt "$@" 2>/dev/null; }
      make ca; make stranger
      signed='-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false'
      make server $signed -addext subjectAltName=DNS:localhost; make certified $signed
      """;

  private static final String LOGIN_RULES =
      """
      printf '%s\\n' 'hostssl all certified all cert' 'host all secretive all scram-sha-256' \\
        'hostnossl all encrypted all reject' 'host all all all trust' 'local all all trust' >hba
      """;

  /** One server. Its folder holds its Unix socket, and the certificates if it has TLS. */
  record Running(Server kind, Path home, int port) {
    /** Makes an empty database, and returns its name. */
    String create() throws SQLException {
      String name = "db" + DATABASES.incrementAndGet();
      if (kind != SQLITE) {
        admin().run("CREATE DATABASE " + name);
      }
      return name;
    }

    Db admin() {
      return db(kind == POSTGRESQL ? "postgres" : "");
    }

    Db db(String name) {
      return new Db(
          switch (kind) {
            case SQLITE -> "jdbc:sqlite:" + home.resolve(name + ".db");
            case POSTGRESQL -> "jdbc:postgresql://127.0.0.1:" + port + "/" + name + "?user=stet";
            case MARIADB -> "jdbc:mariadb://127.0.0.1:" + port + "/" + name + "?user=stet";
          });
    }
  }

  private Running plain;
  private Running withTls;

  /** A new, empty database. */
  Db fresh() throws Exception {
    return plain().db(plain().create());
  }

  synchronized Running plain() throws Exception {
    if (plain == null) {
      plain = start("", "");
    }
    return plain;
  }

  /** A second server. On PostgreSQL, three roles can log in only as their names say. */
  synchronized Running withTls() throws Exception {
    if (withTls == null && this == POSTGRESQL) {
      withTls =
          start(
              CERTIFICATES + LOGIN_RULES,
              " -l -c hba_file=\"$1/hba\" -c ssl_ca_file=../ca.crt -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key");
      withTls.admin().run("CREATE USER certified SUPERUSER; CREATE USER encrypted SUPERUSER");
      withTls.admin().run("CREATE USER secretive SUPERUSER PASSWORD 'hun:ter?2'");
    } else if (withTls == null) {
      withTls = start(CERTIFICATES, " --ssl-cert=\"$1/server.crt\" --ssl-key=\"$1/server.key\"");
    }
    return withTls;
  }

  /**
   * SQLite syncs its file each time it is closed, which is most of a small test's time on a disk.
   */
  static Path folderInMemory() throws IOException {
    Path memory = Path.of("/dev/shm");
    return Files.isWritable(memory)
        ? Files.createTempDirectory(memory, "stet-sqlite")
        : Files.createTempDirectory("stet-sqlite");
  }

  /** A port on which nothing listens. */
  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  private Running start(String setup, String flags) throws Exception {
    String programs = this == SQLITE ? "" : programs();
    Path folder = this == SQLITE ? folderInMemory() : Files.createTempDirectory("stet-" + name());
    int port = freePort();
    // The shell waits for its input to end, which it does however this JVM ends.
    String script =
        "cd \"$1\"; as=; if [ $(id -u) = 0 ]; then chown nobody .; as='setpriv --reuid nobody --regid nogroup --clear-groups'; fi\n"
            + setup
            + serve()
            + flags
            + " >log 2>&1 </dev/null &\n"
            + "cat >/dev/null; kill -"
            + (this == POSTGRESQL ? "QUIT" : "KILL")
            + " $!; wait; rm -rf \"$1\"";
    Process keeper =
        new ProcessBuilder("sh", "-c", script, "sh", folder.toString(), programs, "" + port)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(keeper)));
    Running running = new Running(this, folder, port);
    if (this != SQLITE) {
      awaitConnection(running.admin());
    }
    return running;
  }

  private void awaitConnection(Db db) throws InterruptedException {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (true) {
      try {
        db.run("SELECT 1");
        return;
      } catch (SQLException notYet) {
        assertThat(Instant.now()).as("the time to reach %s: %s", this, notYet).isBefore(deadline);
        Thread.sleep(POLL);
      }
    }
  }

  /** Tests cut connections and never the power, so the servers need not sync. */
  private String serve() {
    return switch (this) {
      case SQLITE -> "true";
      case POSTGRESQL ->
          "$as $2/initdb -D data -U stet -A trust -E UTF8 --no-locale --no-sync >log 2>&1\n"
              + "$as $2/postgres -D data -h 127.0.0.1 -p $3 -k \"$1\" -F"
              + " -c wal_level=minimal -c max_wal_senders=0 -c full_page_writes=off -c autovacuum=off";
      case MARIADB ->
          "mkdir data; [ -z \"$as\" ] || chown nobody data\n"
              + "$as $2/../bin/mariadb-install-db --no-defaults --datadir=\"$1/data\" --skip-test-db --skip-name-resolve --innodb-log-file-size=16M --debug-no-sync >log 2>&1\n"
              + "echo 'GRANT ALL ON *.* TO stet IDENTIFIED BY \"\" WITH GRANT OPTION;' >users\n"
              + "$as $2/mariadbd --no-defaults --datadir=\"$1/data\" --socket=\"$1/socket\" --bind-address=127.0.0.1"
              + " --port=$3 --init-file=\"$1/users\" --skip-name-resolve --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0"
              + " --debug-no-sync --innodb-flush-method=nosync --skip-innodb-doublewrite --skip-innodb-file-per-table --skip-innodb-stats-persistent";
    };
  }

  private static void stop(Process keeper) {
    try {
      keeper.getOutputStream().close();
      keeper.waitFor(20, TimeUnit.SECONDS);
    } catch (IOException | InterruptedException e) {
      keeper.destroy();
    }
  }

  private String programs() {
    assumeFalse(Boolean.getBoolean("stet.noServers"), "./check all runs the tests with servers");
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    Optional<File> found =
        (this == MARIADB
                ? Stream.of(new File("/usr/sbin/mariadbd"))
                : Stream.ofNullable(versions)
                    .flatMap(Arrays::stream)
                    .map(each -> new File(each, "bin/postgres")))
            .filter(File::canExecute)
            .max(Comparator.naturalOrder());
    if (System.getenv("STET_NO_SKIPS") != null) {
      assertThat(found).as(this + " is installed").isPresent();
    }
    assumeTrue(found.isPresent(), this + " is not installed");
    return found.get().getParent();
  }
}
