package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Python function as the work. */
class FunctionTest extends WithJobFile {
  private static final String JOB =
      "src = 'data'\nout = 'output'\njobs = 1\nfunction = 'lib/job.py:transform'\n";

  @BeforeEach
  void layOut() throws Exception {
    scratch.need("python3");
    scratch.write("data/a", "a");
    scratch.write("data/b", "b");
    job(JOB);
  }

  private void module(String text) throws IOException {
    scratch.write("lib/job.py", text);
  }

  @Test
  void theModuleIsImportedOnceAndWhatItImportsCounts() throws IOException {
    scratch.write("json.py", "raise SystemExit('this hides a module that the worker needs')");
    scratch.write("lib/rules.py", "MARK = '>'");
    module(
        """
        import rules
        calls = []
        def transform(source, target):
            calls.append(source)
            target.write_text(f"{rules.MARK}{source.read_text()}{len(calls)}")
        if __name__ == "__main__":
            raise SystemExit("the old loop")
        """);
    apply();
    assertThat(scratch.tree("output")).isEqualTo(Map.of("a", ">a1", "b", ">b2"));
    assertIdle();
    scratch.write("lib/rules.py", "MARK = '<'");
    apply();
    assertThat(scratch.tree("output")).isEqualTo(Map.of("a", "<a1", "b", "<b2"));
  }

  @Test
  void valuesHaveTheTypesOfTheJobFileOrOfTheFunction() throws IOException {
    module(
        """
        from __future__ import annotations
        def transform(source, target, size, dry, crs, code: str, scale: float | None, strict=True, *, level=1):
            target.write_text(repr([size, dry, crs, code, scale, strict, level]))
        """);
    job(
        JOB
            + "[params]\nsize = 2\ndry = false\ncrs = '3857'\ncode = 7\nscale = '0.5'\nstrict = 'no'\nunused = 1");
    apply();
    assertThat(scratch.read("output/a")).isEqualTo("[2, False, '3857', '7', 0.5, False, 1]");
    job(scratch.read("stet.toml").replace("crs = '3857'", "crs = 3857"));
    apply();
    assertThat(scratch.read("output/a")).contains(" 3857,");
  }

  @Test
  void aParamAtTheTopReachesAFunctionAndCounts() throws IOException {
    module("def transform(source, target, mark='none'):\n    target.write_text(mark)");
    job("[params]\nmark = 'top'\n[steps.one]\n" + JOB);
    apply();
    assertThat(scratch.read("output/a")).isEqualTo("top");
    job("[steps.one]\n" + JOB);
    apply();
    assertThat(scratch.read("output/a")).isEqualTo("none");
  }

  @Test
  void aGroupIsAListAndARowHasItsCells() throws IOException {
    module(
        "def transform(sources, target):\n    target.write_text(''.join(each.read_text() for each in sources))");
    job(JOB + "group = 'all'");
    apply();
    assertThat(scratch.read("output/all")).isEqualTo("ab");

    module(
        "def transform(source, target, read_count: int):\n    target.write_text(str(read_count + 1))");
    scratch.write("rows.csv", "sample,Read Count\nA,1\n");
    job("rows = 'rows.csv'\nout = 'counts'\nfunction = 'lib/job.py:transform'");
    apply();
    assertThat(scratch.read("counts/A")).isEqualTo("2");
  }

  @Test
  void aFunctionWithFixedPathsTakesNoArguments() throws IOException {
    module("def main():\n    open('model', 'w').write(open('data/a').read())");
    job("function = 'lib/job.py:main'\nmakes = 'model'");
    apply();
    scratch.write("data/a", "new");
    apply();
    assertThat(scratch.read("model")).isEqualTo("new");
    assertIdle();
  }

  @Test
  void nothingThatItPrintsOrReadsDisturbsTheAnswers() throws IOException {
    module(
        """
        import os, subprocess
        def transform(source, target):
            print('{"ok": false}')
            print("no line end", end="")
            subprocess.run(["cat"])
            os.chdir("/")
            target.write_text("x")
            return {"mean": float("nan"), "file": source.relative_to(source.parent), "sizes": (1, 2)}
        """);
    assertThat(apply()).containsExactly("a PROCESSED", "b PROCESSED");
    assertThat(stet().log(Path.of("a")).getFirst().text())
        .contains("{\"ok\": false}\nno line end")
        .doesNotContain("stet-answer");
    assertThat(String.valueOf(stet().why(Path.of("b")).recorded().orElseThrow().facts()))
        .contains("nan", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "raise ValueError(\"no CRS\") | ValueError: no CRS",
        "raise SystemExit(\"usage\") | SystemExit: usage",
        "__import__(\"os\")._exit(3) | without an answer"
      })
  void aFailureIsThatOfItsItemAlone(String statement, String error) throws IOException {
    module(
        "def transform(source, target):\n    target.write_text('x')\n    if source.name == 'a':\n        "
            + statement);
    assertThat(apply()).containsExactly("a FAILED", "b PROCESSED");
    assertThat(scratch.failure().error()).contains(error);
    assertThat(scratch.failure().command()).isEqualTo("python3 (calling lib/job.py:transform)");
  }

  @Test
  void aLoopWithoutItsGuardIsPointedOut() throws IOException {
    module(
        """
        from pathlib import Path
        def work(source, target):
            target.write_text("made")
        work(None, Path("output/by-the-loop"))
        """);
    apply();
    assertThat(scratch.warnings).anyMatch(warning -> warning.contains("__main__"));
  }

  @Test
  void aTracebackStartsInTheUsersFile() throws IOException {
    module("def transform(source, target):\n    1 / 0");
    apply();
    assertThat(scratch.failure().log())
        .contains("job.py\", line 2", "ZeroDivisionError")
        .doesNotContain("<string>");
  }

  @Test
  void aFunctionThatIsNotThereIsNamed() throws IOException {
    assertThat(refusal()).hasMessageContaining("there is no file lib/job.py");
    module("def other(): pass");
    apply();
    assertThat(scratch.failure().error())
        .contains("lib/job.py:transform could not be loaded", "no attribute 'transform'");
    module("def transform(source):\n    yield source");
    job("src = 'data'\nfunction = 'lib/job.py:transform'");
    assertThat(apply()).containsExactly("a FAILED", "b FAILED");
  }
}
