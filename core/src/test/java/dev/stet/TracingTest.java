package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Check;
import dev.stet.job.TraceMode;
import dev.stet.report.AfterStatus;
import dev.stet.report.DependencyStatus;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import dev.stet.report.Tracing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real programs under a trace. Each redoes what an edit bears on, and nothing otherwise. */
class TracingTest {
  private Scratch job;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    job = new Scratch(root.toRealPath().resolve("job")).set(each -> each.trace(TraceMode.ON));
    job.write("data/a.txt", "a\n");
  }

  /** Runs the job, and asserts that neither a second run nor a new input redoes anything. */
  private void buildWithoutThrashing() throws IOException {
    assertThat(job.apply().ok()).as("%s", job.items).isTrue();
    assertThat(job.warnings).isEmpty();
    assertThat(job.reasons()).isEmpty();
    job.write("data/new.txt", "new\n");
    job.write("NOTES.md", "notes");
    assertThat(job.apply().reasons()).isEqualTo(Map.of(Reason.NEW, 1L));
    assertThat(job.reasons()).isEmpty();
  }

  private void assertRedoneFor(String dependency, String output) throws IOException {
    assertThat(job.apply().processed()).isEqualTo(2);
    assertThat(job.items)
        .allMatch(
            item ->
                item.reason() == Reason.DEPENDENCY
                    && item.note().orElseThrow().contains(dependency),
            "names " + dependency);
    assertThat(job.read("output/a.txt")).isEqualTo(output);
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void pythonGivesTheNewResultThoughItsBytecodeLooksValid() throws Exception {
    job.need("/usr/bin/python3");
    job.write(
        "main.py",
        "import sys, tempfile\nfrom lib import style\nopen('run.log', 'a').write('x')\ntempfile.TemporaryFile().close()\nopen(sys.argv[1], 'w').write(style.MARK)\n");
    job.write("lib/style.py", "MARK = 'one'\n");
    job.set(
        each ->
            each.command("/usr/bin/python3", "main.py", "{out}")
                .env("PYTHONDONTWRITEBYTECODE", ""));
    buildWithoutThrashing();
    assertThat(job.at("lib/__pycache__")).isNotEmptyDirectory();
    job.editKeepingMtime("lib/style.py", "MARK = 'two'\n");
    assertRedoneFor("lib/style.py", "two");
  }

  @Test
  void aMembersSidecarIsNoDependencyButAFileThatStartsAsItDoesIsOne() throws IOException {
    job.write("data/b.c.txt", "b\n");
    job.set(each -> each.include("*.txt").group("all"));
    job.shell(
        "for f in {in}; do test -e $f.aux.xml || test -e $f.note || true; done; cat {in} > {out}");
    assertThat(job.apply().ok()).isTrue();

    job.write("data/b.c.txt.note", "");
    assertThat(job.reasons()).isEqualTo(Map.of("all", Reason.DEPENDENCY));
    assertThat(job.apply().ok()).isTrue();
    job.write("data/b.c.txt.aux.xml", "<PAMDataset/>");
    assertThat(job.reasons()).isEqualTo(Map.of("all", Reason.SIZE));
  }

  @Test
  void perlDependsOnItsModules() throws Exception {
    job.need("perl");
    job.write("lib/Mark.pm", "package Mark; sub text { 'one' } 1;");
    job.shell("perl -Mstrict -Ilib -MMark -e 'print Mark::text' > {out}");
    buildWithoutThrashing();
    job.write("lib/Mark.pm", "package Mark; sub text { 'two' } 1;");
    assertRedoneFor("lib/Mark.pm", "two");
  }

  @Test
  void aThreadOfAJvmIsFollowed() throws Exception {
    job.write(
        "Show.java",
        """
        public class Show {
          public static void main(String[] arguments) {
            new Thread(() -> {
              try {
                System.out.print(java.nio.file.Files.readString(java.nio.file.Path.of("conf/mark")));
              } catch (java.io.IOException e) {
                System.exit(1);
              }
            }).start();
          }
        }
        """);
    javax.tools.ToolProvider.getSystemJavaCompiler()
        .run(null, null, null, "-d", job.at("classes").toString(), job.at("Show.java").toString());
    job.write("conf/mark", "one");
    job.set(
        each ->
            each.command(System.getProperty("java.home") + "/bin/java", "-cp", "classes", "Show")
                .stdout(true));
    buildWithoutThrashing();
    job.write("conf/mark", "two");
    assertRedoneFor("conf/mark", "two");
  }

  @Test
  void aCompilerDependsOnItsHeadersAndOnThoseThatWouldShadowThem() throws Exception {
    job.need("cc");
    job.write("main.c", "#include <mark.h>\nMARK\n");
    job.write("late/mark.h", "#define MARK one\n");
    job.write("early/other.h", "");
    job.shell("cc -E -P -Iearly -Ilate main.c -o {out}");
    buildWithoutThrashing();
    job.write("early/mark.h", "#define MARK two\n");
    assertRedoneFor("early/mark.h", "two\n");
  }

  @Test
  void anEditThatIsStillInSqlitesLogCounts() throws Exception {
    job.need("sqlite3");
    job.write("query.sh", "sqlite3 tables/codes.db 'SELECT name FROM codes'");
    job.sh(
        "mkdir tables; sqlite3 tables/codes.db \"PRAGMA journal_mode=WAL; CREATE TABLE codes(name); INSERT INTO codes VALUES('one')\"");
    job.shell("sh query.sh > {out}").set(each -> each.jobs(1));
    buildWithoutThrashing();
    byte[] before = Files.readAllBytes(job.at("tables/codes.db"));
    job.sh(
        "sqlite3 tables/codes.db '.dbconfig no_ckpt_on_close on' \"UPDATE codes SET name = 'two'\"");
    assertThat(job.at("tables/codes.db")).hasBinaryContent(before);
    assertRedoneFor("tables/codes.db", "two\n");
  }

  @Test
  void gdalDependsOnTheTilesBehindAVrtAndOnASidecarThatAppears() throws Exception {
    job.need("gdal_translate");
    String tile = "gdal_create -q -outsize 1 1 -a_ullr 0 2 2 0 tiles/a.tif -burn ";
    job.sh("mkdir tiles; " + tile + "1; gdalbuildvrt -q all.vrt tiles/a.tif");
    job.shell("gdal_translate -q -of XYZ all.vrt {out}");
    buildWithoutThrashing();
    job.sh(tile + "9");
    assertRedoneFor("tiles/a.tif", "1 1 9\n");
    job.write("tiles/unrelated.tif", "");
    assertThat(job.reasons()).isEmpty();
    job.write("tiles/a.tif.aux.xml", "<PAMDataset/>");
    assertThat(job.reasons()).containsEntry("a.txt", Reason.DEPENDENCY);
  }

  /** The program is static, and makes each call itself, so no library chooses another for it. */
  @Test
  void everyCallThatTakesAPathIsSeenFromAChangedFolderOrADescriptor() throws Exception {
    job.need("cc");
    Map<String, String> calls =
        new TreeMap<>(
            Map.of(
                "openat",
                "at, p, O_RDONLY",
                "openat2",
                "at, p, zeros, 24",
                "newfstatat",
                "at, p, b, 0",
                "statx",
                "at, p, 0, 0x7ff, b",
                "faccessat",
                "at, p, 0",
                "faccessat2",
                "at, p, 0, 0",
                "readlinkat",
                "at, p, b, 99",
                "execve",
                "p, zeros, zeros",
                "execveat",
                "at, p, zeros, zeros, 0",
                "getxattr",
                "p, \"user.a\", b, 99"));
    calls.putAll(
        Map.of(
            "lgetxattr",
            "p, \"user.a\", b, 99",
            "listxattr",
            "p, b, 99",
            "llistxattr",
            "p, b, 99",
            "statfs",
            "p, b",
            "chdir",
            "p",
            "linkat",
            "at, p, at, \"second\", 0"));
    if (System.getProperty("os.arch").equals("amd64")) {
      calls.putAll(
          Map.of(
              "open",
              "p, O_RDONLY",
              "stat",
              "p, b",
              "lstat",
              "p, b",
              "access",
              "p, 0",
              "readlink",
              "p, b, 99",
              "link",
              "p, \"second\""));
    }
    StringBuilder program =
        new StringBuilder(
            "#include <fcntl.h>\n#include <sys/syscall.h>\n#include <unistd.h>\nlong zeros[3]; char b[999], *p;\nint main(void) { int at = open(\"by-descriptor\", O_RDONLY); if (chdir(\"by-folder\")) return 1;\n");
    List<String> looked = new ArrayList<>();
    calls.forEach(
        (call, arguments) -> {
          program.append("p = \"%s\"; syscall(SYS_%1$s, %s);\n".formatted(call, arguments));
          looked.add((arguments.startsWith("at") ? "by-descriptor/" : "by-folder/") + call);
        });
    job.write("calls.c", program + "return 0; }\n");
    job.sh("mkdir by-descriptor by-folder; cc -static calls.c -o calls");
    job.set(each -> each.command("./calls").stdout(true));
    buildWithoutThrashing();
    assertThat(job.stet().why(Path.of("a.txt")).dependencies())
        .extracting(DependencyStatus::path)
        .containsAll(looked);
  }

  @Test
  void aProgramThatStetFoundOnThePathCanBeShadowed() throws Exception {
    job.script("second/tool", "echo one");
    job.write("first/other", "");
    job.set(
        each ->
            each.command("tool")
                .stdout(true)
                .env("PATH", job.at("first") + ":" + job.at("second") + ":/usr/bin:/bin"));
    buildWithoutThrashing();
    job.script("first/tool", "echo two");
    assertRedoneFor("first/tool", "two\n");
  }

  @Test
  void aLinkThatLeadsElsewhereAndAFolderWithANewNameCount() throws Exception {
    job.write("v1/1.txt", "one");
    job.write("v2/1.txt", "two");
    job.sh("ln -s v1 current");
    job.shell("cat current/*.txt > {out}");
    buildWithoutThrashing();
    job.sh("ln -sfn v2 current");
    assertRedoneFor("current", "two");
    job.write("v2/2.txt", " more");
    assertRedoneFor("v2", "two more");
  }

  @Test
  void aCacheThatTheCommandsKeepRedoesNothing() throws Exception {
    job.write(
        "run.sh",
        "mkdir -p cache; cat cache/seen; echo $1 >> cache/seen; t=$(mktemp); cat $1 > $t; cat $t > $2; rm $t");
    job.set(each -> each.command("sh", "run.sh", "{in}", "{out}").jobs(1));
    job.apply();
    job.write("data/b.txt", "b");
    job.apply();
    assertThat(job.items).extracting(Item::path).containsExactly("b.txt");
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aDependencyThatIsEditedWhileTheCommandRunsVoidsItsResult() throws Exception {
    job.write("conf/table", "old");
    job.write(
        "run.sh",
        "cat conf/table; echo $$ > started; while [ \"$(cat conf/table)\" = old ]; do sleep 0.01; done");
    job.set(each -> each.command("sh", "run.sh").stdout(true));
    CompletableFuture<Summary> run = CompletableFuture.supplyAsync(job::apply);
    job.awaitFile("started");
    job.write("conf/table", "new");
    assertThat(run.get().processed()).isOne();
    assertThat(job.read("output/a.txt")).isEqualTo("new");
  }

  @Test
  void aWorkersReadsAddUpButForItsOtherInputs() throws Exception {
    job.write("conf/mark", "one");
    job.write(
        "worker.sh",
        """
        mark=$(cat conf/mark)
        while read -r item; do
          in=${item#*\\"in\\":\\"} out=${item#*\\"out\\":\\"}
          cat "${in%%\\"*}" > /dev/null; printf %s "$mark" > "${out%%\\"*}"
          echo '{"ok":true}'
        done
        """);
    job.write("data/new.txt", "new");
    job.set(each -> each.command("sh", "worker.sh").worker(true).jobs(1)).apply();
    job.write("data/a.txt", "edited");
    assertThat(job.apply().processed()).isOne();
    job.write("conf/mark", "two");
    assertRedoneFor("conf/mark", "two");
  }

  @Test
  void reuseNeverCopiesAcrossDifferentDependencies() throws Exception {
    job.write("notes/a", "of a");
    job.write("notes/b", "of b");
    job.write("notes/c", "of a");
    job.write("run.sh", "cat notes/\"$1\"");
    job.set(each -> each.command("sh", "run.sh", "{stem}").stdout(true).reuse(true)).apply();
    job.write("data/b.txt", "a\n");
    job.write("data/c.txt", "a\n");
    job.apply();
    assertThat(job.items)
        .extracting(Item::path, Item::result)
        .containsOnly(tuple("b.txt", Result.PROCESSED), tuple("c.txt", Result.REUSED));
    job.write("notes/c", "of c");
    assertThat(job.reasons()).isEqualTo(Map.of("c.txt", Reason.DEPENDENCY));
  }

  @Test
  void verifyAdoptWhyAndAfterKnowOfDependencies() throws Exception {
    job.write("conf/mark", "one");
    job.write("conf/title", "first");
    job.write("run.sh", "cat conf/mark");
    job.write("after.sh", "cat conf/title > summary");
    job.set(each -> each.command("sh", "run.sh").stdout(true).after("sh after.sh")).apply();
    job.editKeepingMtime("conf/mark", "two");
    assertThat(job.stet().verify().reasons()).isEqualTo(Map.of(Reason.DEPENDENCY, 1L));
    assertThat(job.stet().why(job.at("conf/mark")).dependents()).containsExactly("a.txt");
    assertThat(job.stet().adopt().adopted()).isOne();
    assertThat(job.apply().after()).isEqualTo(AfterStatus.NOT_RUN);
    job.write("conf/title", "second");
    assertThat(job.apply().after()).isEqualTo(AfterStatus.RAN);
    assertThat(job.tree("output")).containsEntry("a.txt", "one");
  }

  @Test
  void statusesSignalsAndTimeoutsAreAsWithoutATrace() throws Exception {
    for (String line : List.of("exit 7", "kill -TERM $$", "no-such-program", "sleep 60")) {
      List<String> errors = new ArrayList<>();
      for (TraceMode mode : List.of(TraceMode.OFF, TraceMode.ON)) {
        job.with(
                each ->
                    each.shell(line)
                        .trace(mode)
                        .timeout(Duration.ofMillis(line.startsWith("sleep") ? 200 : 60_000)))
            .apply();
        errors.add(job.failure().error());
      }
      assertThat(errors.getLast()).isEqualTo(errors.getFirst());
    }
  }

  @Test
  void aDaemonIsNamedAndEndedRatherThanLeftBroken() throws Exception {
    job.shell(
            "setsid sh -c 'echo $$ > pid; exec sleep 60' </dev/null >/dev/null 2>&1 & until [ -s pid ]; do sleep 0.01; done; echo > {out}")
        .apply();
    assertThat(job.warnings).singleElement().asString().contains("left sleep running");
    job.awaitDeath("pid");
  }

  @Test
  void aCommandPastTheLimitOfPathsIsNotRecordedAsTraced() throws Exception {
    job.need("perl");
    job.shell("perl -e 'stat \"/proc/none/$_\" for 0..100_000' > {out}").apply();
    assertThat(job.warnings)
        .singleElement()
        .asString()
        .contains("a.txt is not fully traced", "100000 paths");
    assertThat(job.stet().why(Path.of("a.txt")).recorded().orElseThrow().tracing())
        .isEqualTo(Tracing.UNTRACED);
  }

  @Test
  void itemsShareTheirSetOfDependencies() throws Exception {
    for (int n = 0; n < 200; n++) {
      job.write("lib/module-with-a-long-name-" + n, "text " + n);
    }
    job.fill(60, "input");
    job.shell("cat lib/* > {out}").apply();
    assertThat(
            job.at("output/.stet/manifest.journal").toFile().length()
                + job.at("output/.stet/manifest.snapshot").toFile().length())
        .as("a set is about 20 kB")
        .isLessThan(120_000);
    job.write("lib/module-with-a-long-name-7", "edited");
    assertThat(job.refusal().getMessage()).contains("lib/module-with-a-long-name-7 changed");
  }

  @Test
  void neighboursOfInputsFollowSrcAndAFixedPathStaysFixed() throws Exception {
    job.write("data/lookup", "one");
    job.write("data/fixed", "a");
    job.write("run.sh", "cat \"${1%/*}/lookup\" \"$PWD/data/fixed\"");
    job.set(each -> each.command("sh", "run.sh", "{in}").stdout(true).include("*.txt"));
    buildWithoutThrashing();
    job.sh("cp -r data second");
    job.src = "second";
    assertThat(job.reasons()).isEmpty();
    job.write("second/lookup", "two");
    assertRedoneFor("second/lookup", "twoa");
    job.write("data/fixed", "b");
    assertRedoneFor("data/fixed", "twob");
  }

  @Test
  void removingOneRegionRedoesNoOtherItemOfAWorker() throws Exception {
    job.write("data/north/b.txt", "b");
    job.write("data/south/c.txt", "c");
    job.write(
        "worker.sh",
        """
        while read -r item; do
          in=${item#*\\"in\\":\\"} out=${item#*\\"out\\":\\"}
          in=${in%%\\"*}; ls "${in%/*}" > /dev/null; cp "$in" "${out%%\\"*}"
          echo '{"ok":true}'
        done
        """);
    job.set(each -> each.command("sh", "worker.sh").worker(true).jobs(1)).apply();
    job.delete("data/north");
    assertThat(job.apply().trials().inDoubt()).isZero();
    assertThat(job.items).extracting(Item::reason).containsExactly(Reason.GONE);
  }

  @Test
  void dependenciesFollowCheckAndTheAudit() throws Exception {
    job.write("table", "one");
    job.backdate("table");
    job.write("run.sh", "cat table");
    job.set(each -> each.command("sh", "run.sh").stdout(true));
    job.pass(Duration.ofSeconds(5));
    buildWithoutThrashing();
    job.editKeepingMtime("table", "two");
    assertThat(job.reasons()).as("under hash").hasSize(2);
    assertThat(job.set(each -> each.check(Check.MTIME)).reasons()).isEmpty();
    job.pass(Duration.ofDays(8));
    assertRedoneFor("table", "two");
  }
}
