package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.Option;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Policies, invisible columns and timeouts, by which a server gives less than a whole table. */
class HiddenDataTest extends BetweenDatabases {
  private static final String POLICY =
      "ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY few ON %1$s USING (id < 3)";

  /** The same database for a new role, which is no superuser and may create tables there. */
  private static Db asOrdinaryRole(Db db) throws SQLException {
    String role = "user_of_" + db.rows("SELECT current_database()").getFirst();
    db.run("CREATE USER " + role, "GRANT ALL ON SCHEMA public TO " + role);
    return new Db(db.url().replace("user=stet", "user=" + role));
  }

  private void createAsOrdinaryRoles() throws Exception {
    create(Server.POSTGRESQL, Server.POSTGRESQL);
    source = asOrdinaryRole(source);
    target = asOrdinaryRole(target);
    source.run(
        "CREATE TABLE src (id integer PRIMARY KEY)",
        "CREATE VIEW above AS SELECT * FROM src",
        "INSERT INTO src VALUES (1), (2), (3)");
  }

  private void assertEachOperationStops(RecordJob.Builder job, String table) {
    Records records = records(job);
    for (Runnable operation :
        List.<Runnable>of(
            records::apply,
            records::verify,
            () -> records.apply(Option.FORCE, Option.ALLOW_DELETES))) {
      assertThatThrownBy(operation::run).hasMessageContainingAll('"' + table + '"', "BYPASSRLS");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"src", "above"})
  void rowsThatAPolicyHidesInTheSourceAreDeletedOnlyOnRequest(String name) throws Exception {
    createAsOrdinaryRoles();
    RecordJob.Builder job = job().fromTable(name).key("id");
    load(job);
    source.run(POLICY.formatted("src"));
    assertEachOperationStops(job, "src");
    assertThat(target.rows("SELECT count(*) FROM t")).containsExactly("3");
    source = new Db(source.url() + "&options=-crow_security%3Don");
    assertThat(load(job().fromTable(name).key("id")).counts().deleted()).isEqualTo(1);
  }

  @Test
  void aRowThatAPolicyHidesInTheTargetIsNotTakenForDeleted() throws Exception {
    createAsOrdinaryRoles();
    load(job());
    source.run("DELETE FROM src WHERE id = 3");
    target.run(POLICY.formatted("t"));
    assertEachOperationStops(job(), "t");
  }

  @Test
  void onPostgresqlOnlyTheUrlSetsATimeout() throws Exception {
    createAsOrdinaryRoles();
    for (Db db : List.of(source, target)) {
      db.run(
          "ALTER ROLE current_user SET idle_in_transaction_session_timeout = 300;"
              + "ALTER ROLE current_user SET idle_session_timeout = '1min';"
              + "ALTER ROLE current_user SET lock_timeout = '1min';"
              + "ALTER ROLE current_user SET statement_timeout = '1min'");
    }
    String limits =
        "SELECT name AS id, pg_sleep(0.1)::text AS pause FROM pg_settings"
            + " WHERE name ~ '^(statement|lock|idle.*)_timeout$' AND setting <> '0'";
    Db watcher = new Db(target.url().replaceAll("user=.*", "user=stet"));
    source = new Db(source.url() + "&options=-clock_timeout%3D5min");
    load(
        job()
            .fromTable(null)
            .query(limits + " UNION SELECT 'slept', pg_sleep(0.6)::text")
            .key("id"));
    assertThat(watcher.rows("SELECT id FROM t ORDER BY id"))
        .containsExactly("lock_timeout", "slept");
  }

  @Test
  void onMariadbOnlyTheUrlSetsATimeout() throws Exception {
    create(
        Server.MARIADB,
        Server.SQLITE,
        "CREATE USER hurried WITH MAX_STATEMENT_TIME 60",
        "GRANT SELECT ON *.* TO hurried");
    source =
        new Db(
            source.url().replace("user=stet", "user=hurried")
                + "&initSql=SET idle_readonly_transaction_timeout=60"
                + "&sessionVariables=idle_transaction_timeout=90");
    load(
        job()
            .fromTable(null)
            .query(
                "SELECT concat_ws(' ', round(@@max_statement_time), @@idle_readonly_transaction_timeout, @@idle_transaction_timeout) AS id")
            .key("id"));
    assertThat(target.rows("SELECT id FROM t")).containsExactly("0 0 90");
  }

  @Test
  void onMariadbAnInvisibleColumnIsCopiedAndCanBeTheKey() throws Exception {
    create(
        Server.MARIADB,
        Server.MARIADB,
        "CREATE TABLE src (id integer INVISIBLE AUTO_INCREMENT PRIMARY KEY, a text, b text)",
        "INSERT INTO src VALUES ('shown', 'hidden')");
    load(job());
    source.run("ALTER TABLE src MODIFY b text INVISIBLE, ADD c integer INVISIBLE DEFAULT 7");
    load(job());
    assertThat(target.rows("SELECT id, a, b, c FROM t")).containsExactly("1|shown|hidden|7");
  }
}
