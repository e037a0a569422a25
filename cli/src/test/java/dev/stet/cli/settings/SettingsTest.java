package dev.stet.cli.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Syntax;
import dev.stet.cli.flags.UsageException;
import dev.stet.job.Check;
import dev.stet.job.Job;
import dev.stet.job.OnDelete;
import dev.stet.job.Work;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    assertThat(job.src()).isEqualTo(folder.toRealPath().resolve("Zürich €"));
    assertThat(job.work()).contains(new Work.Shell("one\ntwo"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '´',
      textBlock =
          """
          inclde = ["*.txt"]         ¦ Did you mean include?
          output = "x"               ¦ Did you mean out?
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
    assertThat(job.include()).containsExactly("*.gpkg");
    assertThat(job.work())
        .contains(new Work.Command(List.of("ogr2ogr", "-where", "a > 1", "{out}", "{in}")));
  }

  @Test
  void numbersDatesAndBooleansKeepTheirSpelling() throws IOException {
    Job job =
        job(
            "recipe-version = 1.10 # new\ncommand = ['x', 0.00001, 9]\nparams = { a = 1_000, b = true, c = 2026-08-01, d = 2.50 }");
    assertThat(job.recipeVersion()).contains("1.10");
    assertThat(job.work()).contains(new Work.Command(List.of("x", "0.00001", "9")));
    assertThat(job.params())
        .isEqualTo(Map.of("a", "1000", "b", "true", "c", "2026-08-01", "d", "2.50"));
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
    assertThat(job.include()).containsExactly("b", "c");
    assertThat(job.allowEmpty()).isFalse();
    assertThat(job.params()).isEqualTo(Map.of("a", "1", "b", "x=y"));
    assertThat(job.work()).contains(new Work.Command(List.of("cat")));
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
    assertThat(job("", "--audit", text).audit()).isEqualTo(time);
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
    assertThat(List.of(job.src(), job.out().get(), job.state()))
        .map(Path::toString)
        .containsExactly("/in", "/made", "/kept");
    assertThat(
            List.of(
                job.include(), job.exclude(), job.depends(), job.dependsEnv(), job.companions()))
        .map(List::getFirst)
        .containsExactly("i", "e", "/d", "V", "c");
    assertThat(
            List.of(
                job.undo(),
                job.after(),
                job.probe(),
                job.recipeVersion(),
                job.validate(),
                job.failOnStderr()))
        .map(Optional::get)
        .containsExactly("u", "a", "p", "1.10", "v", "\\d");
    assertThat(List.of(job.timeout().get(), job.maxTime().get(), job.settle(), job.audit()))
        .map(Duration::toSeconds)
        .containsExactly(1L, 2L, 3L, 172_800L);
    assertThat(
            List.<Object>of(
                job.outName(),
                job.worker(),
                job.check(),
                job.checkOutputs(),
                job.onDelete(),
                job.guard(),
                job.jobs(),
                job.readers(),
                job.allowEmpty(),
                job.params(),
                job.env()))
        .containsExactly(
            "{name}",
            true,
            Check.STAT,
            false,
            OnDelete.DELETE,
            0.25,
            3,
            5,
            true,
            Map.of("a.b", "1"),
            Map.of("B", "2"));

    text =
        Starter.write(
            Settings.ofFlags(
                arguments("--out", "/made", "--stdout", "--reuse", "--shell", awkward)));
    job = load(text.getBytes(UTF_8)).job().build();
    assertThat(job.work()).contains(new Work.Shell(awkward));
    assertThat(job.stdout() && job.reuse()).isTrue();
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
