package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecordsIT extends InProject {
  private void copyTheExample() throws Exception {
    ok(
        "cp '%s'/fixtures/records/stet.toml . && cp -R '%1$s'/fixtures/records/deliveries incoming"
            .formatted(CHECKOUT));
  }

  @Test
  void theWorkedExampleReadsThreeThreeAndNoneAndLeavesFiveRows() throws Exception {
    String out = ok("STET=stet '" + CHECKOUT + "/fixtures/records/run' example").out();
    assertThat(out)
        .containsSubsequence("3 read, 3 inserted", "3 read, 2 inserted, 1 updated", ": 0 read")
        .containsPattern("rows +5 +5");
  }

  @Test
  void theGuardVerifyAndReportSpeakJson() throws Exception {
    copyTheExample();
    ok("stet plan --json").counts("todo", 2);
    ok("stet apply --json").counts("read", 6).counts("inserted", 5);
    assertThat(sh("stet apply --json --recipe-version 2").exits(3).summary())
        .containsEntry("guard", true);
    write("incoming/3.jsonl", "{\"event_id\":\"z\",\"amount\":1,\"arrived_at\":\"2026-03-02\"}\n");
    sh("stet verify --json").exits(1).counts("missing", 1);
    sh("stet verify --repair").exits(1);
    assertThat(ok("stet verify --quiet && stet apply --quiet")).isEqualTo(new Ran(0, "", ""));
    ok("stet report --json").counts("files", 3);
    assertThat(ok("stet report --prometheus - --html -").out())
        .contains("stet_last_run_success{", "3 files");
  }

  @Test
  void mistakesAreNamedByLineWithoutThePassword() throws Exception {
    write(
        "stet.toml",
        """
        [records]
        from = "jdbc:oracle:thin?password=a&hunter2"
        from-table = "src"
        to = "w.db"
        table = "t"
        key = "id"
        """);
    assertThat(sh("stet apply").exits(2).err())
        .contains("stet.toml:2: from:")
        .doesNotContain("hunter2");
    assertThat(
            sh("stet apply --from 'jdbc:postgresql://127.0.0.1:x/db?password=hunter2'")
                .exits(5)
                .err())
        .doesNotContain("hunter2");
    write("stet.toml", read("stet.toml") + "curser = \"at\"\ncolumns = { id = \"txt\" }\n");
    assertThat(sh("stet apply").exits(2).err())
        .contains("stet.toml:7", "Did you mean cursor?", "columns.id");
    assertThat(sh("stet adopt").exits(2).err()).contains("for file jobs");
  }

  @Test
  void aFileJobLoadsNoDriverAndNothingOfRecordJobs() throws Exception {
    fill(1, "input");
    ok("STET_JAVA_OPTS=-Xlog:class+load:file=classes stet apply");
    assertThat(read("classes"))
        .contains("dev.stet.Stet")
        .doesNotContain("dev.stet.records", "org.sqlite", "org.postgresql", "org.mariadb");
  }
}
