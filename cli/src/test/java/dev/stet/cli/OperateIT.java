package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

class OperateIT extends InProject {
  @Test
  void initWritesAJobThatTracksPythonModulesAndNeverOverwrites() throws Exception {
    Outside.need("python3");
    fill(1, "input");
    write("job.py", "import sys, helper\nopen(sys.argv[1], 'w').write(helper.TEXT)\n");
    write("helper.py", "TEXT = 'one'\n");
    String init = "stet init --src data --out output -- python3 -B job.py {out}";
    sh(init).exits(2);
    assertThat(read("stet.toml")).isEqualTo(JOB);
    ok("rm stet.toml; " + init + " && stet apply");
    write("helper.py", "TEXT = 'another'\n");
    ok("stet apply");
    assertThat(read("output/f00.txt")).isEqualTo("another");
  }

  @Test
  void whyGivesTheCauseFirstAndEveryDependencyOnRequest() throws Exception {
    Outside.need("python3");
    fill(1, "input");
    write("job.py", "import json, sys, helper\nopen(sys.argv[1], 'w').write(helper.TEXT)\n");
    write("helper.py", "TEXT = 'one'\n");
    write("stet.toml", "src = 'data'\nout = 'output'\ncommand = 'python3 -B job.py {out}'\n");
    String fresh = ok("stet apply -q; stet why f00.txt").out();
    assertThat(fresh).startsWith("f00.txt: fresh\n").doesNotContain("decoder", "not found");
    assertThat(fresh).containsPattern("  helper.py\n  job.py\n  and \\d+ more, none changed");
    write("helper.py", "TEXT = 'another'\n");
    assertThat(ok("stet why f00.txt").out().lines().skip(1)).startsWith("  helper.py changed");
    ok("echo >> job.py");
    assertThat(ok("stet why f00.txt").out().lines().skip(1)).startsWith("  file job.py changed");
    assertThat(ok("stet why -v f00.txt").out()).contains("decoder", "not found", "inode");
  }

  @Test
  void whyShowsFactsSideBySideAndHowTheRecipeDiffers() throws Exception {
    fill(2, "input");
    ok("stet apply --param crs=EPSG:27700");
    write("data/f00.txt", "longer input\n");
    assertThat(ok("stet why --param crs=EPSG:3857 data/f00.txt").out())
        .startsWith("f00.txt: stale (recipe)")
        .containsPattern("size +9 bytes +13 bytes +differs")
        .contains("crs\n    - EPSG:27700\n    + EPSG:3857\n");
    assertThat(ok("stet why --json --param crs=EPSG:27700 output/f01.txt f01.txt").lines("why"))
        .hasSize(2)
        .allSatisfy(
            why -> assertThat(why).containsEntry("path", "f01.txt").containsEntry("fresh", true));
    assertThat(ok("stet why work.sh").out()).contains("a dependency of 2 items");
    sh("stet why stet.toml").exits(2);
  }

  @Test
  void verifyExits1OnSilentDamageAndRepairHasItRedone() throws Exception {
    fill(2, "input");
    assertThat(ok("stet apply -q; stet verify").out()).contains("0 differences");
    editKeepingMtime("output/f01.txt", "WRONG 01\n");
    assertThat(sh("stet verify").exits(1).out()).contains("f01.txt", "1 difference", "--repair");
    assertThat(sh("stet verify --repair --json").exits(1).counts("todo", 1).reasons())
        .containsOnlyKeys("f01.txt");
    ok("stet apply --json").counts("processed", 1);
  }

  @Test
  void adoptListsWhatStaysToDo() throws Exception {
    fill(3, "input");
    ok("stet apply; rm -r output/.stet output/f00.txt");
    assertThat(ok("stet adopt").out()).contains("f00.txt", "2 adopted", "1 left to do");
    ok("stet apply --json").counts("processed", 1);
  }

  @Test
  void adoptReadsAHandWrittenManifestNamedFromTheCurrentFolder() throws Exception {
    write("data/a.txt", "abc");
    write("output/a.txt", "ABC");
    write(
        "old/manifest.json",
        """
        {"data/a.txt": {"hash": "cf4ab791c62b8d2b2109c90275287816", "size": 3, "recipe": "1",
                        "processed_at": "2026-08-01T02:00:00+00:00", "rows": 1}}
        """);
    ok("cd old; stet adopt -f .. --from manifest.json --json").counts("adopted", 1);
    ok("stet apply --json").counts("processed", 0);
  }

  @Test
  void metricsPassPromtoolAndAreReadableByAllWhateverTheUmask() throws Exception {
    Outside.need("promtool");
    fill(2, "input");
    write("we\"ird\\.toml", JOB);
    String report =
        "umask 077; stet report -f we*.toml --prometheus out/a.prom && promtool check metrics < out/a.prom";
    ok(report);
    assertThat(read("out/a.prom"))
        .containsPattern("(?m)^stet_last_success_timestamp_seconds\\{.*} 0$");
    sh("stet apply -f we*.toml; echo FAIL > data/f00.txt; stet apply -f we*.toml").exits(1);
    assertThat(ok(report).out()).isEmpty();
    assertThat(read("out/a.prom"))
        .containsPattern("(?m)^stet_last_success_timestamp_seconds\\{.*} \\d{10}$")
        .containsPattern("(?m)^stet_last_run_success\\{.*} 0$")
        .containsPattern("(?m)^stet_last_run_items\\{.*result=\"failed\"} 1$");
    assertThat(Files.getPosixFilePermissions(root.resolve("out/a.prom")))
        .isEqualTo(PosixFilePermissions.fromString("rw-r--r--"));
    assertThat(ok("ls -A out").out()).isEqualTo("a.prom\n");
  }

  @Test
  void aReportHasTheHistoryAndNeedsNoSource() throws Exception {
    fill(2, "input");
    ok("stet apply; stet apply; rm -r data");
    assertThat(ok("stet report").out())
        .contains("Last run", "Recent runs", "Slowest", "On record: 2 items");
    Ran report =
        ok("stet report --json --html report.html").counts("recorded", 2).counts("skipped", 2);
    assertThat(report.lines("run")).extracting(run -> run.get("processed")).containsExactly(2, 0);
    assertThat(read("report.html")).contains("f01.txt");
  }

  @Test
  void bashCompletesCommandsFlagsAndChoices() throws Exception {
    Outside.need("bash");
    write(
        "complete.sh",
        """
        source <(stet completion)
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_stet 2>/dev/null; echo "${COMPREPLY[*]}"; }
        try stet lin
        try stet apply --allow-d
        try stet plan --check m
        """);
    assertThat(ok("bash complete.sh").out().replaceAll("['\"]", ""))
        .isEqualTo("lineage\n--allow-deletes\nmtime\n");
  }

  @Test
  void zshCompletesThroughAnAliasTooAndKeepsItsOptions() throws Exception {
    Outside.need("zsh");
    write(
        "complete.zsh",
        """
        zmodload zsh/zpty
        zpty shell zsh -f -i
        try() { zpty -w shell "$1"; zpty -r shell said '*<<*>>*'; print -r -- ${${said##*<<}%>>*} }
        try 'source <(stet completion); stet() { print -r -- "<""<$*>"">" }; alias s=stet; stet $options[completealiases]'
        try $'stet lin\\t'
        try $'stet plan --check m\\t'
        try $'stet why work.s\\t'
        try $'s apply --allow-d\\t'
        zpty -d shell
        """);
    assertThat(ok("HOME=$PWD TERM=dumb zsh -f complete.zsh").out().lines())
        .containsExactly(
            "off", "lineage", "plan --check mtime", "why work.sh", "apply --allow-deletes");
  }

  @Test
  void aQuietReportShowsOnlyWhatWentWrong() throws Exception {
    fill(2, "input");
    assertThat(ok("stet apply -q; stet report -q").out()).isEmpty();
    write("data/f00.txt", "FAIL");
    assertThat(ok("stet apply -q; stet report -q").out())
        .contains("with failures", "f00.txt", "cannot read this one")
        .doesNotContain("f01.txt", "Recent runs");
    assertThat(ok("rm -r data; mkdir data; stet apply -q; stet report -q").out())
        .contains("stopped by the guard", "--allow-deletes");
  }

  @Test
  void aQuietReportOfARecordJobDoesTheSame() throws Exception {
    write("stet.toml", "[records]\nfrom = '*.jsonl'\nto = 't.db'\ntable = 't'\nkey = 'id'\n");
    write("1.jsonl", "{\"id\": 1}\n");
    assertThat(ok("stet apply -q; stet report -q").out()).isEmpty();
    write("2.jsonl", "not json\n");
    assertThat(ok("stet apply -q; stet report -q").out())
        .contains("2.jsonl")
        .doesNotContain("recent runs");
  }

  @Test
  void everyPathMayStartAtTheHomeFolder() throws Exception {
    fill(1, "input");
    write("home/codes.csv", "1");
    write("home/1.jsonl", "{\"id\": 1}\n");
    write(
        "home/load.toml",
        "[records]\nfrom = '~/*.jsonl'\nto = '~/t.db'\ntable = 't'\nkey = 'id'\n");
    String home = "export HOME=$PWD/home; cd data; stet ";
    assertThat(ok(home + "plan -v -f .. --depends='~/codes.csv'").out())
        .contains("which includes ./work.sh, ~/codes.csv");
    ok(home + "report -f .. --html='~/page.html' --prometheus='~/a.prom'");
    ok(home + "apply --file='~/load.toml' --json").counts("inserted", 1);
    ok(home + "report --file='~/load.toml' --html='~/load.html'");
    assertThat(ok("ls home").out().lines()).contains("page.html", "a.prom", "t.db");
    assertThat(read("home/page.html")).contains("script-src");
    assertThat(read("home/load.html"))
        .contains("<h1>load</h1>", "default-src 'none'")
        .doesNotContain("script");
    assertThat(ok("find . -name '~'").out()).isEmpty();
  }

  @Test
  void whatWouldDoNothingIsRefusedOrWarnedOf() throws Exception {
    assertThat(sh("stet verify --repair --allow-deletes").exits(2).err()).contains("apply");
    assertThat(sh("stet report --html ''").exits(2).err()).contains("--html: it is empty");
    assertThat(sh("stet man --dir pages apply").exits(2).err()).contains("not both");
    assertThat(ok("stet lineage --out outptu").err()).contains("no records in", "outptu/.stet");
  }

  @Test
  void theNextStepThatInitPrintsCanBePasted() throws Exception {
    String told =
        ok("stet init -f \"it's a job.toml\" -- true").out().lines().findFirst().orElseThrow();
    assertThat(ok(told.substring(told.indexOf("stet plan"))).out()).contains("0 items");
  }

  @Test
  void initWritesJobsWithASheetAFunctionOrFixedPaths() throws Exception {
    Outside.need("python3");
    write("samples.csv", "sample,depth\nA,10\n");
    write("job.py", "def work(source, target, depth):\n    target.write_text(depth)\n");
    ok("stet init -f a.toml --rows samples.csv --out depths --function job.py:work");
    ok("stet init -f b.toml --makes copy.txt -- cp depths/A copy.txt");
    ok("stet apply -f a.toml && stet apply -f b.toml");
    assertThat(read("copy.txt")).isEqualTo("10");
  }

  @Test
  void manReadsEveryPageWithoutAWarning() throws Exception {
    Outside.need("groff");
    Ran pages = ok("stet man --dir man1 && cat man1/* | groff -man -ww -Tascii -P-cbou");
    assertThat(pages.err()).isEmpty();
    assertThat(pages.out())
        .contains("STET-APPLY(1)", "--allow-deletes", "--include '*.csv'", "EXIT STATUS");
  }

  @Test
  void tryTellsACommentFromAChangeAndPublishesNothing() throws Exception {
    fill(14, "input");
    ok("stet apply; echo '# a comment' >> work.sh");
    assertThat(sh("stet apply").exits(3).err()).containsSubsequence("stet try", "stet adopt");
    assertThat(ok("stet try -n 3").out())
        .contains("3 of 3 tried are the same. The other 11 would take");
    Ran changed =
        sh("echo 'echo more >> \"$2\"' >> work.sh; stet try --json data/f03.txt").exits(1);
    assertThat(changed.counts("tried", 1).lines("trial").getFirst())
        .containsEntry("path", "f03.txt")
        .containsEntry("same", false)
        .containsEntry("difference", "f03.txt differs at byte 10");
    assertThat(read("output/f03.txt")).isEqualTo("INPUT 03\n");
    sh("stet try -n 0").exits(2);
  }
}
