package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.StetException;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An item for each row of a sheet. */
class RowsTest extends WithJobFile {
  private static final String JOB =
      """
      rows = "samples.csv"
      out = "output"
      out-name = "{sample}.txt"
      on-delete = "delete"
      shell = "printf %s {score} > {out}"
      """;

  private void sheet(String text) throws IOException {
    scratch.write("samples.csv", text);
  }

  @Test
  void anItemRestsOnTheCellsThatItUses() throws IOException {
    job(JOB);
    sheet("sample,score,note\nA,1,x\nB,2,y\nC,3,z\n");
    apply();
    sheet("sample,note,score,more\nB,other,2,\nD,,4,\nA,x,5,\n");
    assertThat(apply()).containsExactly("A PROCESSED", "C PRUNED", "D PROCESSED");
    assertThat(scratch.tree("output")).isEqualTo(Map.of("A.txt", "5", "B.txt", "2", "D.txt", "4"));
    assertIdle();

    sheet("sample,score\nA,1\nB,2\nD,4\n");
    assertThat(stet().why(Path.of("A")).reason()).contains(Reason.CONTENT);
    assertThat(stet().why(scratch.at("output/B.txt")).fresh()).isTrue();
    assertThat(apply()).containsExactly("A RESTORED");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFsample,score\r\nA,1\r\nB,2\r\n",
        "sample;score\nA;1\nB;2",
        "sample\tscore\nA\t1\n\nB\t2\n\t\n",
        "\"sample\",\"score\"\n\"A\",\"1\"\n\"B \",\"2\"\n,\n",
        "Sample, Score\nA, 1\nB, 2\n",
        "#sample,score\rA,1\rB,2\r",
        "sep=;\nsample;score\nA;1\nB;2\n",
        "sample,score,,\nA,1,,\nB,2,,\n"
      })
  void aSheetAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
    job(JOB);
    sheet("sample,score\nA,1\nB,2\n");
    apply();
    sheet(text);
    assertIdle();
  }

  @ParameterizedTest
  @ValueSource(strings = {" 1a", "1a ", "1A", "01a"})
  void aCellThatOnlyLooksAlikeRedoesItsRow(String cell) throws IOException {
    job(JOB);
    sheet("sample,score\nA,\"1a\"\nB,2\n");
    apply();
    sheet("sample,score\nA,\"" + cell + "\"\nB,2\n");
    assertThat(apply()).containsExactly("A PROCESSED");
    assertThat(scratch.read("output/A.txt")).isEqualTo(cell);
  }

  @Test
  void jsonLinesKeepTheSpellingOfNumbers() throws IOException {
    job(JOB.replace("samples.csv", "samples.jsonl"));
    scratch.write(
        "samples.jsonl",
        "{\"sample\":\"A\"}\n{\"score\":1.10,\"sample\":7}\n{\"sample\":\"C\",\"score\":[1, true]}\n");
    apply();
    assertThat(scratch.tree("output"))
        .isEqualTo(Map.of("A.txt", "", "7.txt", "1.10", "C.txt", "[1,true]"));
  }

  @Test
  void whatCannotBeKnownOfAFileIsDeclared() throws IOException {
    job(JOB);
    Files.writeString(
        scratch.at("samples.csv"), "sample,score\nA,é\n", Charset.forName("windows-1252"));
    assertThat(refusal()).hasMessageContainingAll("samples.csv, line 2", "encoding", "rows-format");
    job(JOB + "rows-format = { encoding = 'windows-1252' }");
    apply();
    assertThat(scratch.read("output/A.txt")).isEqualTo("é");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sample,score/A,1/B,2/A,3 | line 4: its first column, A, is that of line 2",
        "sample,score/A,1/,2 | line 3: its first column is empty",
        "sample,scroe/A,1 | no column for {score}. Did you mean {scroe}? Its columns are: sample, scroe",
        "sample,score/A,1/B,2,3 | line 3",
        "sample,score,out/A,1,x | {out} has another meaning",
        "sample,score/A,1/Total,1 | totals"
      })
  void aMistakeInTheSheetStopsTheRunBeforeAnyStep(String lines, String complaint)
      throws IOException {
    job("[steps.index]\nshell = 'touch ran'\nmakes = 'ran'\n[steps.map]\nneeds = 'index'\n" + JOB);
    sheet(lines.replace('/', '\n') + "\n");
    assertThat(refusal())
        .hasMessageContainingAll("samples.csv", complaint)
        .extracting(StetException::kind)
        .isEqualTo(StetException.Kind.INVALID_JOB);
    assertThat(scratch.at("ran")).doesNotExist();
  }

  @Test
  void theGuardCountsRows() throws IOException {
    job(JOB);
    sheet("sample,score\nA,1\nB,2\n");
    apply();
    sheet("sample,score\n");
    assertThat(refusal()).hasMessageContainingAll("2 of 2", "samples.csv cut short");
    sheet("");
    assertThat(refusal()).hasMessageContaining("it is empty");
    assertThat(scratch.tree("output")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"../escape", "/tmp/escape", "a/../../escape"})
  void aCellCannotLeadAnOutputAway(String cell) throws IOException {
    sheet("sample,score\n" + cell + ",1\n");
    job(JOB);
    assertThat(refusal()).hasMessageContaining("not inside out");
    job("rows = 'samples.csv'\nshell = 'echo > {out}'\nmakes = '{sample}.txt'");
    assertThat(refusal()).hasMessageContaining("not a path below");
  }

  @Test
  void aCellIsDataEvenBesideArithmetic() throws IOException {
    sheet("sample,score\nA,x[$(touch owned)] * {out}\n");
    job(JOB);
    apply();
    assertThat(scratch.read("output/A.txt")).isEqualTo("x[$(touch owned)] * {out}");
    job(JOB.replace("printf %s {score}", "n={score}; echo $((n + 1))"));
    assertThat(apply()).containsExactly("A FAILED");
    assertThat(scratch.at("owned")).doesNotExist();
  }

  @Test
  void theInputIsAFileWithTheHeaderAndTheRow() throws IOException {
    job(JOB.replace("printf %s {score}", "cat {in}"));
    sheet("\uFEFFsample,note\r\n\"A\",\"x, \"\"y\"\"\"\r\nB,z\r\n");
    apply();
    assertThat(scratch.read("output/A.txt")).isEqualTo("sample,note\nA,\"x, \"\"y\"\"\"\n");
    sheet("sample,note\nB,new\nA,\"x, \"\"y\"\"\"\n");
    assertThat(apply()).containsExactly("B PROCESSED");
  }

  @Test
  void aColumnWinsOverAPartOfThePath() throws IOException {
    scratch.write("reads/a.fq", "reads");
    job("rows = 'samples.csv'\nout = 'output'\nshell = 'cat {path} > {out}'");
    sheet("Sample ID,path\nA,reads/a.fq\n");
    apply();
    scratch.write("reads/a.fq", "other");
    apply();
    assertThat(scratch.tree("output")).isEqualTo(Map.of("A", "other"));
  }

  @Test
  void aFileThatTheFirstCellNamesIsADependency() throws IOException {
    scratch.write("reads/a.fq", "reads");
    job("rows = 'samples.csv'\nout = 'output'\nout-name = '{stem}'\nshell = 'cat {file} > {out}'");
    sheet("file\n" + scratch.at("reads/a.fq") + "\n");
    apply();
    scratch.write("reads/a.fq", "other");
    apply();
    assertThat(scratch.tree("output")).isEqualTo(Map.of("a", "other"));
  }

  @Test
  void rowsFormGroups() throws IOException {
    job(
        "rows = 'samples.csv'\ngroup = '{patient}'\nmembers = 2\nout = 'output'\nshell = 'tail -qn1 {in} > {out}'");
    sheet("sample,patient\nT1,p1\nN1,p1\nT2,p2\n");
    assertThat(apply()).containsExactly("p1 PROCESSED", "p2 FAILED");
    assertThat(scratch.failure().error()).contains("it has 1 where members = 2: T2");
    assertThat(scratch.read("output/p1")).isEqualTo("N1,p1\nT1,p1\n");
    sheet("sample,patient\nT1,p1\nN1,p1\nT2,p2\nN2,p2\n");
    assertThat(apply()).containsExactly("p2 PROCESSED");
  }

  @Test
  void anEarlierStepMayMakeTheSheet() throws IOException {
    job(
        "[steps.map]\n"
            + JOB
            + "[steps.list]\nshell = 'cp source samples.csv'\nmakes = 'samples.csv'");
    assertThat(stet().plan().items()).extracting(Item::step).containsExactly("list");
    assertThat(apply()).containsExactly("list FAILED");

    scratch.write("source", "sample,score\nA,1\nB,2\n");
    apply();
    scratch.write("source", "sample,score\nA,1\nB,3\n");
    assertThat(apply()).containsExactly("list PROCESSED", "map B PROCESSED");
    assertIdle();
  }

  @Test
  void outputsThatAreNewerThanTheSheetAreAdopted() throws IOException {
    job(JOB);
    scratch.write("output/A.txt", "stale");
    scratch.backdate("output/A.txt");
    sheet("sample,score\nA,1\nB,2\n");
    scratch.write("output/B.txt", "2");
    assertThat(stet().adopt().adopted()).isEqualTo(1);
    assertThat(apply()).containsExactly("A PROCESSED");
    assertThat(stet().verify().todo()).isZero();
  }

  @Test
  void anActionGetsEveryCell() throws IOException {
    Job job =
        Job.fromRows(Path.of("samples.csv"))
            .directory(scratch.root)
            .out(Path.of("output"))
            .action("1", task -> Files.writeString(task.out(), task.params().get("score")))
            .build();
    sheet("sample,score\nA,1\nB,2\n");
    Stet.of(job).apply();
    sheet("sample,score\nA,3\nB,2\n");
    assertThat(Stet.of(job).apply().processed()).isEqualTo(1);
    assertThat(scratch.tree("output")).isEqualTo(Map.of("A", "3", "B", "2"));
  }
}
