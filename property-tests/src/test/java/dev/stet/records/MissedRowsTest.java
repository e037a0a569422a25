package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.Option;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A job with a cursor loses no row to a clock or to a late commit, and in any case converges. */
class MissedRowsTest extends BetweenDatabases {
  private void createWithLocalTimes(Server from, Server to, String first) throws Exception {
    create(
        from,
        to,
        "CREATE TABLE src (id integer PRIMARY KEY, n integer, at %s)"
            .formatted(from == Server.MARIADB ? "datetime" : "timestamp"),
        "CREATE INDEX by_time ON src (at)",
        "INSERT INTO src VALUES (1, 1, '" + first + "')");
  }

  private List<String> rows() throws SQLException {
    return target.rows("SELECT id, n FROM t ORDER BY id");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void timesWithoutAZoneNeedOneIfTheServerIsNotOnUtc(Server server) throws Exception {
    createWithLocalTimes(server, Server.SQLITE, "2026-07-01 12:00:00");
    source.run(
        server == Server.MARIADB
            ? "SET GLOBAL time_zone = '+02:00'"
            : "ALTER DATABASE "
                + source.rows("SELECT current_database()").getFirst()
                + " SET timezone = 'Europe/Berlin'");
    try {
      assertThatThrownBy(() -> load(job())).hasMessageContainingAll("at of src", "timezone");
      load(job().set("timezone", "Europe/Berlin"));
      assertThat(target.rows("SELECT at FROM t")).containsExactly("2026-07-01T10:00:00.000000Z");
      load(job().set("timezone", "UTC"), Option.YES);
      assertThat(target.rows("SELECT at FROM t")).containsExactly("2026-07-01T12:00:00.000000Z");
      // A server of the same kind keeps the type, so no zone is needed.
      target = server.fresh();
      load(job());
      assertThat(target.rows("SELECT CAST(at AS char(19)) FROM t"))
          .containsExactly("2026-07-01 12:00:00");
    } finally {
      source.run(server == Server.MARIADB ? "SET GLOBAL time_zone = 'SYSTEM'" : "SELECT 1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, 2025-10-26 02,",
    "MARIADB, 2025-11-02 01,",
    "SQLITE, 2025-10-26 02,",
    "POSTGRESQL, 2025-10-26 02, Europe/Berlin"
  })
  void aCursorInLocalTimeLosesNoRowWhenTheClocksGoBack(Server server, String hour, String zone)
      throws Exception {
    createWithLocalTimes(server, server, hour + ":59:00");
    RecordJob.Builder job =
        zone == null ? job().cursor("at") : job().cursor("at").set("timezone", zone);
    load(job);
    source.run("INSERT INTO src VALUES (2, 2, '" + hour + ":01:00')");
    load(job);
    assertThat(rows()).containsExactly("1|1", "2|2");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp(6), true",
    "datetime(6), true",
    "bigint, true",
    "timestamp(6), false",
    "bigint, false"
  })
  void onMariadbACommitLaterThanTheOverlapIsNotLost(String type, boolean maySeeTransactions)
      throws Exception {
    create(
        Server.MARIADB,
        Server.SQLITE,
        "CREATE TABLE src (id integer PRIMARY KEY, n integer, at " + type + ", INDEX (at))");
    String insert =
        "INSERT INTO src VALUES (%d, 0, " + (type.equals("bigint") ? "%1$d)" : "now(6))");
    source.run("CREATE USER IF NOT EXISTS reader", "GRANT SELECT ON src TO reader");
    String url =
        maySeeTransactions ? source.url() : source.url().replace("user=stet", "user=reader");
    RecordJob.Builder job =
        RecordJob.builder(url, target.url(), "t")
            .fromTable("src")
            .cursor("at")
            .overlap(0)
            .set("timezone", "UTC");
    try (Connection slow = source.connect()) {
      slow.setAutoCommit(false);
      slow.createStatement().execute(insert.formatted(1));
      source.run(insert.formatted(2));
      load(job);
      load(job);
      assertThat(rows()).containsExactly("2|0");
      slow.commit();
    }
    load(job);
    assertThat(rows()).containsExactly("1|0", "2|0");
    if (maySeeTransactions) {
      assertThat(load(job).counts().read()).isOne();
      assertThat(warnings).isEmpty();
    } else {
      assertThat(warnings)
          .isNotEmpty()
          .allMatch(warning -> warning.contains("Grant the user PROCESS"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWeeklyAuditBringsWhatTheCursorMissedAndDeletesNothing(Server server) throws Exception {
    createWithLocalTimes(server, server, "2026-07-01 12:00:00");
    source.run(
        "INSERT INTO src VALUES (2, 2, '2026-01-01 12:00:00'), (3, 3, '2026-01-01 12:00:00')");
    RecordJob.Builder job = job().cursor("at");
    load(job);
    source.run(
        "DELETE FROM src WHERE id = 2",
        "UPDATE src SET n = 30 WHERE id = 3",
        "INSERT INTO src VALUES (4, 4, '2026-01-01 12:00:00')");
    load(job);
    target.run(
        "UPDATE _stet_jobs SET value = '"
            + Instant.now().minus(Duration.ofDays(8))
            + "' WHERE name = 'reconciled'");
    load(job().cursor("at").set("audit", "off"));
    assertThat(rows()).containsExactly("1|1", "2|2", "3|3");
    load(job);
    assertThat(rows()).containsExactly("1|1", "2|2", "3|30", "4|4");
    assertThat(load(job).counts().read()).as("the rows read after an audit").isOne();
    assertThat(load(job.set("reconcile", "7d")).counts().deleted()).isOne();
  }

  @Test
  void rowsThatFollowARestoredBackupArriveInTheSameRun() throws Exception {
    createWithLocalTimes(Server.SQLITE, Server.SQLITE, "2026-07-01 12:00:00");
    load(job().cursor("at"));
    source.run("DELETE FROM src", "INSERT INTO src VALUES (2, 2, '2026-06-01 12:00:00')");
    load(job().cursor("at"));
    assertThat(rows()).containsExactly("1|1", "2|2");
  }

  @Test
  void differentRowsOfOneKeyFailInEveryRunUnlessThatIsAccepted() throws Exception {
    create(
        Server.SQLITE,
        Server.SQLITE,
        "CREATE TABLE src (id integer, n integer)",
        "INSERT INTO src VALUES (1, 1), (1, 2)");
    for (int run = 0; run < 2; run++) {
      assertThat(records(job().key("id")).apply().errors())
          .singleElement()
          .asString()
          .contains("one key", "repeated-keys");
    }
    load(job().key("id").set("accept", "repeated-keys"));
    assertThat(rows()).containsExactly("1|2");
  }

  @Test
  void aCopyOfAServersTableIsItsOwnersAlone() throws Exception {
    createWithLocalTimes(Server.POSTGRESQL, Server.SQLITE, "2026-07-01 12:00:00");
    load(job());
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(Path.of(target.url().replace("jdbc:sqlite:", "")))))
        .isEqualTo("rw-------");
  }
}
