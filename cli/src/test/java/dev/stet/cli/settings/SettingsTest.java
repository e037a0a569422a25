package dev.stet.cli.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Syntax;
import dev.stet.cli.flags.UsageException;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Syntax SYNTAX =
      new Syntax("apply", "", "", 0, "", "", List.of(Settings.FILE), Key.flags());

  @TempDir Path folder;

  private Arguments arguments(String... flags) {
    List<String> words = new ArrayList<>(List.of("-f", folder.resolve("stet.toml").toString()));
    words.addAll(List.of(flags));
    return Arguments.parse(SYNTAX, words);
  }

  private Settings load(byte[] file, String... flags) throws IOException {
    Files.write(folder.resolve("stet.toml"), file);
    return Settings.load(arguments(flags));
  }

  private Job job(String lines, String... flags) throws IOException {
    return load(("src = 'data'\n" + lines).getBytes(UTF_8), flags).job().build();
  }

  private JobBuilder from(String src) throws IOException {
    return Job.from(Path.of(src)).directory(folder.toRealPath());
  }

  private static void assertSame(Job job, JobBuilder wanted) {
    assertThat(job).usingRecursiveComparison().isEqualTo(wanted.build());
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, false",
    "UTF-8, true",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "UTF-16LE, false",
    "windows-1252, false"
  })
  void aFileSavedByNotepadReadsLikeACleanOne(String charset, boolean mark) throws IOException {
    String text = (mark ? "\uFEFF" : "") + "src = \"Zürich €\"\r\nshell = '''\r\none\r\ntwo'''\r\n";
    Job job = load(text.getBytes(Charset.forName(charset))).job().build();
    assertSame(job, from("Zürich €").shell("one\ntwo"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '´',
      textBlock =
          """
          inclde = ["*.txt"]         ¦ Did you mean include?
          output = "x"               ¦ Did you mean out?
          [record]                   ¦ Did you mean records?
          records = "x"              ¦ write a line [records]
          out_name = "x"             ¦ Did you mean out-name?
          out = “output”             ¦ curly quotes
          out = "output”             ¦ curly quotes
          out =\u00A0"output"        ¦ U+00A0
          out = "C:\\data\\x"        ¦ Write / between folders
          out = "made\\new"          ¦ Write / between folders
          out = 'made\\new'          ¦ write / between folders
          include = 'a\\*.txt'       ¦ write / between folders
          fail-on-stderr = "\\bERR"  ¦ single quotes
          out = output               ¦ out = "output"
          timeout = 30m              ¦ timeout = "30m"
          timeout = 30               ¦ with its unit
          stdout = True              ¦ lower case
          guard = 0,5                ¦ decimal point
          out: "x"                   ¦ in place of the colon
          src = "again"              ¦ Keep one
          jobs = "many"              ¦ whole number
          check = "size"             ¦ hash, stat, mtime
          out = ["a", "b"]           ¦ not a list
          out = ""                   ¦ empty
          params = "crs=1"           ¦ [params]
          command = "cat {in} > x"   ¦ shell
          """)
  void aMistakeIsShownWithItsLineAndTheWayOn(String line, String advice) {
    assertThatThrownBy(() -> job(line))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("stet.toml:2: ", "2 | " + line, advice);
  }

  @Test
  void allMistakesAreShownAtOnce() {
    assertThatThrownBy(() -> job("jbos = 2\ncheck = 'x'\n", "--guard", "half"))
        .hasMessageContainingAll("stet.toml:2:", "stet.toml:3:", "--guard: \"half\"");
  }

  @Test
  void aSingleStringStandsForAList() throws IOException {
    Job job = job("include = '*.gpkg'\ncommand = \"ogr2ogr -where 'a > 1' {out} {in}\"");
    assertSame(
        job, from("data").include("*.gpkg").command("ogr2ogr", "-where", "a > 1", "{out}", "{in}"));
  }

  @Test
  void numbersDatesAndBooleansKeepTheirSpelling() throws IOException {
    Job job =
        job(
            "recipe-version = 1.10 # new\ncommand = ['x', 0.00001, 9]\nparams = { a = 1_000, b = true, c = 2026-08-01, d = 2.50 }");
    assertSame(
        job,
        from("data")
            .recipeVersion("1.10")
            .command("x", "0.00001", "9")
            .param("a", "1000")
            .param("b", "true")
            .param("c", "2026-08-01")
            .param("d", "2.50"));
  }

  @Test
  void aFlagReplacesAListOrCommandAndAddsToATable() throws IOException {
    Job job =
        job(
            "include = ['a']\nshell = 'x'\nallow-empty = true\n[params]\na = 1\nb = 2",
            "--include",
            "b",
            "--include",
            "c",
            "--no-allow-empty",
            "--param",
            "b=x=y",
            "--",
            "cat");
    assertSame(
        job, from("data").include("b", "c").param("a", "1").param("b", "x=y").command("cat"));
  }

  @Test
  void aSettingThatSlippedUnderATableIsWarnedOf() throws IOException {
    assertThat(load("[params]\ncrs = 1\njobs = 4\n".getBytes(UTF_8)).warnings())
        .singleElement()
        .asString()
        .contains("stet.toml:3:", "under [params]");
  }

  @ParameterizedTest
  @CsvSource({
    "90s, PT1M30S",
    "1h30m, PT1H30M",
    "1.5 hours, PT1H30M",
    "7d, PT168H",
    "250ms, PT0.25S",
    "off, PT0S"
  })
  void timesAreReadAsPeopleWriteThem(String text, Duration time) throws IOException {
    assertSame(job("", "--audit", text), from("data").audit(time));
  }

  @Test
  void everyFlagSurvivesInitAndReachesTheJob() throws IOException {
    String awkward = "it's \"a\\b\"\n\t# not a comment";
    String flags =
        "--src /in --out /made --state /kept --include i --exclude e --out-name {name} --worker --undo u"
            + " --after a --depends /d --depends-env V --probe p --recipe-version 1.10 --check stat --audit 2d"
            + " --no-check-outputs --companions c --on-delete delete --guard 25% --jobs 3 --readers 5"
            + " --timeout 1s --max-time 2s --settle 3s --allow-empty --validate v --fail-on-stderr \\d"
            + " --param a.b=1 --env B=2 -- ";
    String text = Starter.write(Settings.ofFlags(arguments((flags + "x").split(" "))));
    Job job = load(text.getBytes(UTF_8)).job().build();
    assertSame(
        job,
        from("/in")
            .out(Path.of("/made"))
            .state(Path.of("/kept"))
            .include("i")
            .exclude("e")
            .outName("{name}")
            .worker(true)
            .undo("u")
            .after("a")
            .depends("/d")
            .dependsEnv("V")
            .probe("p")
            .recipeVersion("1.10")
            .check(Check.STAT)
            .audit(Duration.ofDays(2))
            .checkOutputs(false)
            .companions("c")
            .onDelete(OnDelete.DELETE)
            .guard(0.25)
            .jobs(3)
            .readers(5)
            .timeout(Duration.ofSeconds(1))
            .maxTime(Duration.ofSeconds(2))
            .settle(Duration.ofSeconds(3))
            .allowEmpty(true)
            .validate("v")
            .failOnStderr("\\d")
            .param("a.b", "1")
            .env("B", "2")
            .command("x"));

    text =
        Starter.write(
            Settings.ofFlags(
                arguments("--out", "/made", "--stdout", "--reuse", "--shell", awkward)));
    job = load(text.getBytes(UTF_8)).job().build();
    assertSame(job, from("data").out(Path.of("/made")).stdout(true).reuse(true).shell(awkward));
  }

  @Test
  void initAddsWhatGdalAndPythonCallFor() throws IOException {
    Files.createDirectories(folder.resolve("tools/venv"));
    Files.createFile(folder.resolve("tools/venv/pyvenv.cfg"));
    assertThat(Starter.write(Settings.ofFlags(arguments("--", "/usr/bin/gdalwarp", "{in}"))))
        .contains("\nfail-on-stderr = \"^ERROR\"")
        .doesNotContain("depends");
    assertThat(Starter.write(Settings.ofFlags(arguments("--shell", "python3 tools/load.py {in}"))))
        .contains("\ndepends = [\"tools/**/*.py\", \"!tools/venv/**\"]")
        .doesNotContain("fail-on-stderr");
  }
}
