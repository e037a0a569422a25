package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A job without columns, whose source changes its own. */
class SourceSchemaTest extends BetweenDatabases {
  private static final String PAIRS =
      """
      SQLITE, SQLITE
      POSTGRESQL, POSTGRESQL
      MARIADB, MARIADB
      POSTGRESQL, SQLITE
      MARIADB, POSTGRESQL
      POSTGRESQL, MARIADB
      """;

  private RecordJob.Builder start(Server from, Server to) throws Exception {
    create(
        from,
        to,
        "CREATE TABLE src (id integer PRIMARY KEY, name varchar(5), n integer, v integer)",
        "CREATE INDEX by_v ON src (v)",
        "INSERT INTO src VALUES (1, 'a', 7, 1), (2, 'b', 8, 900), (3, 'c', 9, 2)");
    RecordJob.Builder job = job().cursor("v").overlap(1);
    load(job);
    return job;
  }

  @ParameterizedTest
  @CsvSource(textBlock = PAIRS)
  void aNewColumnReachesOldRowsAndDeletesNone(Server from, Server to) throws Exception {
    RecordJob.Builder job = start(from, to);
    source.run("DELETE FROM src WHERE id = 3", "ALTER TABLE src ADD land varchar(2) DEFAULT 'NL'");
    assertGuarded(records(job.set("on-schema-change", "fail"))::apply, "land is new");
    assertGuarded(records(job)::repair, "land is new");
    assertThat(types(target, "t")).hasSize(4);

    load(job.set("on-schema-change", "follow"));
    assertThat(target.rows("SELECT id, land FROM t ORDER BY id"))
        .containsExactly("1|NL", "2|NL", "3|null");
    assertThat(load(job).counts().read()).isEqualTo(1);
    assertThat(warnings).singleElement().asString().contains("land is new");
  }

  @ParameterizedTest
  @CsvSource(textBlock = PAIRS)
  void aRenamedColumnKeepsItsOldDataUntilDeletesAreAllowed(Server from, Server to)
      throws Exception {
    RecordJob.Builder job = start(from, to);
    source.run(
        "ALTER TABLE src RENAME COLUMN name TO title", "UPDATE src SET title = 'new' WHERE id = 2");
    assertGuarded(() -> records(job).apply(Option.FORCE), "name", "--allow-deletes");
    records(job).repair();
    assertThat(target.rows("SELECT name, title FROM t ORDER BY id"))
        .containsExactly("a|a", "b|new", "c|c");
    assertThat(warnings).anyMatch(each -> each.contains("title is new, name is gone"));
    assertThat(records(job).verify().ok()).isTrue();
    assertGuarded(() -> records(job).apply(Option.FORCE), "name", "--allow-deletes");

    load(job, Option.ALLOW_DELETES);
    assertThat(types(target, "t")).hasSize(4).noneMatch(column -> column.startsWith("name"));
    warnings.clear();
    load(job);
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, POSTGRESQL",
    "MARIADB, MARIADB",
    "POSTGRESQL, SQLITE",
    "MARIADB, POSTGRESQL",
    "POSTGRESQL, MARIADB"
  })
  void aColumnFollowsItsSourcesNewType(Server from, Server to) throws Exception {
    RecordJob.Builder job = start(from, to);
    String retype =
        from == Server.MARIADB
            ? "ALTER TABLE src MODIFY %s %s"
            : "ALTER TABLE src ALTER %s TYPE %s";
    source.run(
        retype.formatted("name", "varchar(20)"),
        retype.formatted("n", "real"),
        retype.formatted("id", "bigint"),
        "UPDATE src SET name = 'much longer', n = 0.5 WHERE id = 1");
    load(job);
    assertThat(target.rows("SELECT name, n FROM t WHERE id = 1"))
        .containsExactly("much longer|0.5");
    source.run(retype.formatted("n", "text"), "UPDATE src SET n = '007' WHERE id = 1");
    load(job);
    assertThat(target.rows("SELECT n FROM t ORDER BY id")).containsExactly("007", "8", "9");
    assertThat(records(job).verify().ok()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aChangeThatIsCutOffAtAnyStepStillReachesOldRows(Server server) throws Exception {
    RecordJob.Builder job = start(Server.SQLITE, server);
    boolean crashed = true;
    for (int step = 20; crashed; step += server == Server.MARIADB ? 2 : 5) {
      source.run("ALTER TABLE src ADD c%d integer DEFAULT %1$d".formatted(step));
      crashed = Crash.at(step, records(job)::apply);
      load(job);
      assertThat(target.rows("SELECT DISTINCT c%d FROM t".formatted(step)))
          .containsExactly("" + step);
    }
  }

  @Test
  void betweenPostgresqlServersEachColumnKeepsItsTypeAndValue() throws Exception {
    create(
        Server.POSTGRESQL,
        Server.POSTGRESQL,
        "CREATE TYPE mood AS ENUM ('ok')",
        """
        CREATE TABLE src (id uuid, part char(4), a smallint, b numeric(8, 3), c real, d bytea, e jsonb, f json, g text[],
          h timestamp(3), i timestamptz, j date, k interval, l boolean, m inet, n bit(3), o numeric, p text, q mood, PRIMARY KEY (id, part))""",
        """
        INSERT INTO src SELECT md5(n::text)::uuid, 'x', 1, 1.5, 1 / 3.0, '\\x00ff5c', '{"b": 1, "a": [null]}', '{"a":1,  "a":2}', '{"a,b",NULL}',
          '2026-03-29 02:30:00.123', 'infinity', '0044-03-15 BC', '1 mon -2 s', true, '::1', '101', 'NaN', E'a\\t\\\\N\\r\\n', 'ok'
        FROM generate_series(1, 20000) n""");
    load(job());
    assertThat(types(target, "t"))
        .containsExactlyElementsOf(
            types(source, "src").stream().map(type -> type.replace("mood", "text")).toList());
    String all =
        "SELECT DISTINCT (part, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)::text FROM ";
    assertThat(target.rows(all + "t")).isEqualTo(source.rows(all + "src"));
    source.run("DELETE FROM src WHERE id > '10000000000000000000000000000000'");
    assertThat(load(job(), Option.ALLOW_DELETES).counts().updated()).isZero();
    assertThat(records(job()).verify().ok()).isTrue();
  }

  @Test
  void betweenMariadbServersEachColumnKeepsItsTypeAndValue() throws Exception {
    create(
        Server.MARIADB,
        Server.MARIADB,
        """
        CREATE TABLE src (id binary(2), part varchar(9), code char(3), a tinyint(1), b decimal(8, 3), c float, d blob, e bit(1), f bit(64), g enum('x', 'y'),
          h datetime(3), i timestamp NULL, j date, k time(2), l bigint unsigned, m year, n json, o point, PRIMARY KEY (id, part, code))""",
        """
        INSERT INTO src VALUES (x'00ff', 'é', 'c', 2, 1.5, 1234567, x'27005c', 0, x'ffffffffffffffff', 'y',
          '2026-03-29 02:30:00.123', NULL, '0000-00-00', '-100:00:00.5', 18446744073709551615, 2026, '{"a": 1}', point(1, 2))""");
    load(job());
    assertThat(types(target, "t")).isEqualTo(types(source, "src"));
    String all =
        "SELECT hex(id), part, code, a, b, c + 0e0, hex(d), e + 0, hex(f), g, h, i, j, k, l, m, n, hex(o) FROM ";
    assertThat(target.rows(all + "t")).isEqualTo(source.rows(all + "src"));
    source.run("UPDATE src SET part = 'É'");
    assertThat(load(job()).counts()).isEqualTo(new Counts(1, 1, 0, 1, 0, 0, 0));
    assertThat(load(job()).counts().unchanged()).isEqualTo(1);
  }

  @Test
  void aTableWhoseStateNamesNoSourceTypesKeepsItsOwnAndIsNotReadAgain() throws Exception {
    create(
        Server.POSTGRESQL,
        Server.POSTGRESQL,
        "CREATE TABLE src (id integer PRIMARY KEY, at timestamp)",
        "CREATE INDEX ON src (id)",
        "INSERT INTO src VALUES (1, '2026-03-01'), (2, '2026-03-02')");
    RecordJob.Builder job = job().cursor("id").overlap(0).set("audit", "off");
    load(job);
    target.run(
        "ALTER TABLE t ALTER id TYPE bigint, ALTER at TYPE timestamptz USING at AT TIME ZONE 'UTC'",
        "DELETE FROM _stet_jobs WHERE name IN ('source-columns', 'reconciled')",
        """
        UPDATE _stet_jobs SET value = '{"columns":{"id":"integer","at":"timestamp"},"inferred":true,"key":["id"]}' WHERE name = 'columns'""");
    assertThat(load(job.key("id")).counts()).isEqualTo(new Counts(1, 0, 0, 0, 1, 0, 0));
    assertThat(types(target, "t")).containsExactly("at|timestamp with time zone", "id|bigint");
    assertThat(records(job).verify().ok()).isTrue();
    assertThat(warnings).isEmpty();
  }
}
