package dev.stet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.StetException;
import dev.stet.records.Column;
import dev.stet.records.OnError;
import dev.stet.records.RecordJob;
import dev.stet.settings.Keys;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobFileTest {
  private static final String RECORDS =
      "[records]\nfrom = '*.csv'\nto = 't.db'\ntable = 't'\nkey = 'id'\n";

  @TempDir Path folder;

  private JobFile load(byte[] file) throws IOException {
    Files.write(folder.resolve("stet.toml"), file);
    return JobFile.read(folder);
  }

  private JobFile load(String file) throws IOException {
    return load(file.getBytes(UTF_8));
  }

  private JobFile file(String lines) throws IOException {
    return load("src = 'data'\n" + lines);
  }

  private Job job(String lines) throws IOException {
    return file(lines).job();
  }

  private String starter(String... keysAndValues) {
    JobFile file = JobFile.empty(folder);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      file = file.with(keysAndValues[i], keysAndValues[i + 1]);
    }
    return file.starterText();
  }

  private JobBuilder from(String src) throws IOException {
    return Job.from(Path.of(src)).directory(folder.toRealPath());
  }

  private static void assertSame(Job job, JobBuilder wanted) {
    assertThat(job.settings.with(Keys.JOB_FILE, Optional.empty()))
        .usingRecursiveComparison()
        .isEqualTo(wanted.build().settings);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
  void aFileSavedByNotepadReadsLikeACleanOne(String charset, boolean mark) throws IOException {
    String text = (mark ? "\uFEFF" : "") + "src = \"Zürich €\"\r\nshell = '''\r\none\r\ntwo'''\r\n";
    Job job = load(text.getBytes(Charset.forName(charset))).job();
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
          jobs = 0                   ¦ 1 or more
          only = "a"                 ¦ there is no key "only"
          params = "crs=1"           ¦ [params]
          command = "cat {in} > x"   ¦ shell
          """)
  void aMistakeIsShownWithItsLineAndTheWayOn(String line, String advice) {
    assertThatThrownBy(() -> job(line))
        .isInstanceOf(StetException.class)
        .hasMessageContainingAll("stet.toml:2: ", "2 | " + line, advice);
  }

  @Test
  void allMistakesAreShownAtOnce() {
    assertThatThrownBy(() -> file("jbos = 2\ncheck = 'x'\n").with("guard", "half").job())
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
  void anOverrideReplacesAListOrCommandAndAddsToATable() throws IOException {
    Job job =
        file("include = ['a']\nshell = 'x'\nallow-empty = true\n[params]\na = 1\nb = 2")
            .with("include", "b", "c")
            .with("allow-empty", "false")
            .with("params", "b=x=y")
            .with("command", "cat")
            .job();
    assertSame(
        job, from("data").include("b", "c").param("a", "1").param("b", "x=y").command("cat"));
  }

  @Test
  void aCommandAndAShellLineFromOnePlaceContradictEachOther() {
    assertThatThrownBy(() -> job("command = 'a'\nshell = 'b'"))
        .hasMessageContainingAll("stet.toml:3:", "Keep one");
    assertThatThrownBy(() -> file("").with("command", "a").with("shell", "b").job())
        .hasMessageContaining("Keep one");
  }

  @Test
  void anOverridesPathsStartAtTheCurrentFolder() throws IOException {
    Path here = Path.of("").toAbsolutePath();
    String way = folder.toRealPath().relativize(here) + "/";
    Job job = file("out = 'a'").with("state", "s").with("depends", "*.py", "!x.py", "/y").job();
    assertThat(job.out()).contains(folder.toRealPath().resolve("a"));
    assertThat(job.state()).isEqualTo(here.resolve("s"));
    assertThat(job.settings.get(Keys.DEPENDS))
        .containsExactly(way + "*.py", "!" + way + "x.py", "/y");
  }

  @Test
  void aJobKnowsItsFileAndTakesItsNameFromIt() throws IOException {
    Path file = Files.writeString(folder.resolve("maps.toml"), "src = 'data'");
    Job job = JobFile.read(file).job();
    assertThat(job.settings.get(Keys.JOB_FILE)).contains(file.toRealPath());
    assertThat(job.state()).isEqualTo(folder.toRealPath().resolve(".stet/maps"));
    assertThat(JobFile.empty(file).with("src", "x").job().settings.get(Keys.JOB_FILE)).isEmpty();
  }

  @Test
  void anOperationsComplaintGetsTheLineOfItsKey() throws IOException {
    JobFile file = file("shell = 'cat {inn}'");
    StetException fault = catchThrowableOfType(StetException.class, Stet.of(file.job())::check);
    assertThat(file.locate(fault)).hasMessageContainingAll("stet.toml:2: ", "{inn}");
  }

  @Test
  void aFileThatIsNotUnicodeIsRefused() {
    assertThatThrownBy(
            () -> load("out = 'o'\nsrc = 'Zürich'".getBytes(Charset.forName("windows-1252"))))
        .hasMessageContainingAll("stet.toml", "line 2", "Save the file as UTF-8");
    assertThatThrownBy(() -> load("src = 'data'".getBytes(Charset.forName("UTF-16LE"))))
        .hasMessageContainingAll("stet.toml", "UTF-8");
  }

  @Test
  void aRecordJobIsTheOneThatItsBuilderMakes() throws IOException {
    RecordJob job =
        load(RECORDS
                + """
                cursor = { from = "at", format = "dd/MM/yyyy" }
                timezone = "Europe/Berlin"
                on-error = "reject"
                encoding = "latin1"
                recipe-version = 1.10
                [records.columns]
                id = "text"
                "a.b" = { from = "x", type = "decimal", scale = 2, format = "1.234,56" }
                """)
            .with("records.deleted", "gone")
            .recordJob();
    RecordJob wanted =
        RecordJob.builder("*.csv", "t.db", "t")
            .directory(folder.toRealPath())
            .key("id")
            .cursor("at", "dd/MM/yyyy")
            .timezone(ZoneId.of("Europe/Berlin"))
            .onError(OnError.REJECT)
            .encoding(Charset.forName("latin1"))
            .recipeVersion("1.10")
            .deleted("gone")
            .column(Column.of("id", Column.Type.TEXT))
            .column(Column.of("a.b", Column.Type.DECIMAL).from("x").scale(2).format("1.234,56"))
            .build();
    assertThat(job)
        .usingRecursiveComparison()
        .comparingOnlyFields("recipe", "table", "settings")
        .isEqualTo(wanted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '´',
      textBlock =
          """
          cursr = "at"                               ¦ Did you mean cursor?
          since = "1"                                ¦ there is no key "since"
          timezone = "Mars"                          ¦ not a time zone
          encoding = "utf9"                          ¦ not a known charset
          overlap = "soon"                           ¦ with its unit
          overlap = -1                               ¦ cannot be negative
          on-error = "skip"                          ¦ fail, reject
          cursor = { format = "x" }                  ¦ lacks its from
          deleted = ["a"]                            ¦ not a list
          columns = "id"                             ¦ [records.columns]
          columns = { id = "txt" }                   ¦ columns.id: "txt" is not one of text
          columns = { id = { tpye = "text" } }       ¦ Did you mean type?
          columns.id = { type = "text", scale = 2 }  ¦ only an integer or a decimal
          """)
  void aMistakeUnderRecordsIsShownWithItsLine(String line, String advice) {
    assertThatThrownBy(() -> load(RECORDS + line).recordJob())
        .isInstanceOf(StetException.class)
        .hasMessageContainingAll("stet.toml:6: ", "6 | " + line, advice);
  }

  @Test
  void theTwoKindsOfJobDoNotMix() {
    assertThatThrownBy(() -> load("out = 'x'\nrecipe-version = 2\n" + RECORDS).recordJob())
        .hasMessageContainingAll("out is a setting of file jobs", "move it under [records]");
    assertThatThrownBy(() -> file("").with("records.table", "t"))
        .hasMessageContaining("--table is for record jobs");
    assertThatThrownBy(() -> load(RECORDS).job()).hasMessageContaining("is a record job");
    assertThatThrownBy(() -> load("[records]").recordJob()).hasMessageContaining("lacks from");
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
    assertSame(file("").with("audit", text).job(), from("data").audit(time));
  }

  @Test
  void everyKeySurvivesInitAndReachesTheJob() throws IOException {
    String awkward = "it's \"a\\b\"\n\t# not a comment";
    String keys =
        "src /in out /made state /kept include i exclude e out-name {name} worker true undo u"
            + " after a depends /d depends-env V probe p recipe-version 1.10 check stat audit 2d"
            + " check-outputs no companions c on-delete delete guard 25% jobs 3 readers 5"
            + " timeout 1s max-time 2s settle 3s allow-empty yes validate v fail-on-stderr \\d"
            + " params a.b=1 env B=2 strict false compare c command x";
    Job job = load(starter(keys.split(" "))).job();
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
            .strict(false)
            .compare("c")
            .command("x"));

    job = load(starter("out", "/made", "stdout", "true", "reuse", "true", "shell", awkward)).job();
    assertSame(job, from("data").out(Path.of("/made")).stdout(true).reuse(true).shell(awkward));
  }

  @Test
  void initAddsWhatGdalCallsFor() {
    assertThat(starter("command", "/usr/bin/gdalwarp"))
        .contains("\nfail-on-stderr = \"^ERROR\"")
        .doesNotContain("depends");
    assertThat(starter("shell", "python3 tools/load.py {in}")).doesNotContain("fail-on-stderr");
  }
}
