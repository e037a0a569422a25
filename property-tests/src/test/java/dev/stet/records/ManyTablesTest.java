package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The keys tables and reconcile, a key from the source, and the URLs of the servers' own clients.
 */
class ManyTablesTest extends BetweenDatabases {
  private RecordJob.Builder tables(String... globs) {
    return RecordJob.builder(source.url(), target.url(), "").set("tables", globs);
  }

  @Test
  void twentyTablesFollowTheirSourceThroughHardDeletesAndANewColumn() throws Exception {
    create(
        Server.POSTGRESQL,
        Server.POSTGRESQL,
        "CREATE SCHEMA shop",
        "CREATE TABLE other (id integer PRIMARY KEY)",
        "CREATE TABLE shop.audit_log (line text)");
    for (int n = 0; n < 20; n++) {
      source.run(
          "CREATE TABLE shop.t%d (id integer PRIMARY KEY, %s timestamptz DEFAULT now())"
              .formatted(n, n % 2 == 0 ? "updated_at" : "made"),
          "INSERT INTO shop.t%d VALUES (1, '2020-01-01'), (2, DEFAULT), (3, DEFAULT)".formatted(n));
    }
    RecordJob.Builder job =
        tables("shop.*", "!audit_*").cursor("updated_at").set("reconcile", "0s");
    assertThat(records(job).plan().items()).hasSize(20);
    assertThat(load(job).counts().inserted()).isEqualTo(60);

    source.run(
        "DELETE FROM shop.t0 WHERE id = 2",
        "DELETE FROM shop.t1 WHERE id = 2",
        "ALTER TABLE shop.t2 ADD land text DEFAULT 'NL'");
    assertThat(records(job).verify().differences())
        .extracting(Reconciliation.Difference::key)
        .contains(List.of("shop.t0", "2"));
    assertThat(load(job).counts().deleted()).isEqualTo(2);
    assertThat(target.rows("SELECT land FROM shop.t2")).containsExactly("NL", "NL", "NL");
    assertThat(records(job).verify().target().rows()).isEqualTo(58);
    assertThat(records(job).report().runs())
        .extracting(run -> run.counts().deleted())
        .containsExactly(0L, 2L);
    assertThat(target.rows("SELECT to_regclass('other'), to_regclass('shop.audit_log')"))
        .containsExactly("null|null");
  }

  @ParameterizedTest
  @EnumSource
  void aTableThatFailsOrIsGuardedStopsNoOther(Server server) throws Exception {
    create(
        server,
        server,
        "CREATE TABLE a (id integer PRIMARY KEY)",
        "CREATE TABLE b (n integer)",
        "CREATE TABLE c (x integer, y integer, PRIMARY KEY (y, x))",
        "INSERT INTO a VALUES (1)",
        "INSERT INTO c VALUES (1, 1), (1, 2)");
    RecordRun run = records(tables("*")).apply();
    assertThat(run.counts()).isEqualTo(new Counts(3, 3, 0, 0, 0, 0, 1));
    assertThat(run.errors()).singleElement().asString().contains("no primary key", "\"!b\"");

    source.run("DELETE FROM a", "DROP TABLE b", "INSERT INTO c VALUES (2, 2)");
    assertGuarded(records(tables("*"))::apply, "a: 1 of the 1");
    assertThat(target.rows("SELECT count(*) FROM c")).containsExactly("3");
    assertThat(warnings).singleElement().asString().contains("no longer has the table b");
    assertThat(records(tables("*")).report().runs()).hasSize(2).noneMatch(RecordRun::ok);
  }

  @ParameterizedTest
  @EnumSource
  void hardDeletesArriveOnlyWhenItIsTimeAndNewRowsEvenUnderTheGuard(Server server)
      throws Exception {
    create(
        server,
        server,
        "CREATE TABLE src (id integer PRIMARY KEY)",
        "INSERT INTO src VALUES " + numbers(30, "(#)"));
    RecordJob.Builder job = job().cursor("id").overlap(0).set("reconcile", "7d");
    String age =
        "UPDATE _stet_jobs SET value = '"
            + Instant.now().minus(Duration.ofDays(8))
            + "' WHERE name = 'reconciled'";
    load(job);
    source.run("DELETE FROM src WHERE id = 1");
    assertThat(load(job).counts().deleted()).isZero();
    target.run(age);
    assertThat(load(job).counts().deleted()).isEqualTo(1);
    assertThat(load(job).counts().read()).isEqualTo(1);

    target.run(age);
    source.run("DELETE FROM src WHERE id < 30", "INSERT INTO src VALUES (31)");
    assertGuarded(records(job)::apply, "28 of the 30");
    assertThat(target.rows("SELECT count(*), max(id) FROM t")).containsExactly("30|31");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aClientsUrlNamesTheSameSourceAsItsJdbcForm(Server server) throws Exception {
    create(
        server,
        Server.SQLITE,
        "CREATE TABLE src (id integer PRIMARY KEY)",
        "INSERT INTO src VALUES (1)");
    source = new Db(source.url().replace("jdbc:mariadb", "jdbc:mysql"));
    load(job().key("id"));
    String option =
        server == Server.MARIADB ? "?ssl-mode=DISABLED" : "?connect_timeout=9&sslmode=disable";
    source =
        new Db(
            source
                .url()
                .replace("jdbc:", "")
                .replace("//", "//st%65t@")
                .replace("?user=stet", option));
    assertThat(load(job()).counts().unchanged()).isEqualTo(1);
  }

  @Test
  void aPasswordInAClientsUrlIsEscapedAndOneInAVariableIsNot(@TempDir Path home) throws Exception {
    create(
        Server.MARIADB,
        Server.SQLITE,
        "CREATE TABLE src (id integer PRIMARY KEY)",
        "CREATE USER etl IDENTIFIED BY 'p@ss+%/'",
        "GRANT SELECT ON src TO etl");
    String rest = source.url().replaceAll(".*//|\\?.*", "");
    for (String login : List.of("etl:p%40ss+%25%2F@", "etl:${MYSQL_PWD}@", "etl@")) {
      source = new Db("mysql://" + login + rest);
      String variable = login.contains("%") ? "" : "p@ss+%/";
      load(job().environment(Map.of("HOME", home.toString(), "MYSQL_PWD", variable)));
    }
    assertThatThrownBy(() -> load(job().environment(Map.of("HOME", home.toString()))))
        .hasMessageContaining("Access denied");
  }
}
