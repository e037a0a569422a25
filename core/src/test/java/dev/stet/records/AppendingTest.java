package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under mode = "append", no row of the past is deleted unasked. */
class AppendingTest extends InFolder {
  private RecordJob.Builder job() {
    return keyless().set("from", "in/*.csv").set("mode", "append");
  }

  private static String records(int from, int to) {
    return "n,v\n"
        + IntStream.range(from, to).mapToObj(n -> n + ",x\n").collect(Collectors.joining());
  }

  private int count() throws SQLException {
    return Integer.parseInt(rows("count(*)", "t").getFirst());
  }

  @Test
  void aNameThatARunSawGoneIsANewFile() throws Exception {
    load(job(), "orders.csv", records(0, 50));
    remove("orders.csv");
    records(job()).apply();
    assertThat(load(job(), "orders.csv", records(50, 51)).counts().deleted()).isZero();
    assertThat(count()).isEqualTo(51);
    assertThat(records(job()).verify().ok()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"2, 2, 3", "30, 16, 60", "200000, 120000, 200000"})
  void aRewriteThatLosesTooMuchIsAskedAboutInEveryRun(int count, int from, int to)
      throws Exception {
    load(job(), "today.csv", records(0, count));
    write("today.csv", records(from, to));
    assertGuarded(() -> records(job()).apply(), "today.csv", "on-rewrite", "--allow-deletes");
    assertGuarded(() -> records(job()).repair(), "today.csv");
    assertGuarded(() -> records(job()).apply(Option.FORCE), "today.csv", "--allow-deletes");
    assertThat(count()).isEqualTo(count);
    records(job()).apply(Option.ALLOW_DELETES);
    assertThat(count()).isEqualTo(to - from);
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "30, 15", "200000, 80000"})
  void aCorrectionReplacesTheFilesRows(int count, int dropped) throws Exception {
    load(job(), "sheet.csv", records(0, count));
    load(job(), "sheet.csv", records(dropped, count));
    assertThat(count()).isEqualTo(count - dropped);
  }

  @Test
  void aRewriteThatFailsOrIsEmptyAtFirstIsStillARewrite() throws Exception {
    load(job(), "sheet.csv", records(0, 4));
    assertThat(load(job(), "sheet.csv", "").errors()).isEmpty();
    assertFails(load(job(), "sheet.csv", records(1, 4) + "a,b,c\n"), "line 5");
    load(job(), "sheet.csv", records(1, 4));
    assertThat(count()).isEqualTo(3);
  }

  @Test
  void withAddEachContentIsANewFileAndNothingIsRebuilt() throws Exception {
    load(job(), "today.csv", records(0, 2));
    RecordJob.Builder adding = job().set("on-rewrite", "add");
    assertThat(load(adding, "today.csv", records(1, 3)).rebuild()).isFalse();
    assertThat(records(adding).apply().counts().read()).isZero();
    assertThat(rows("n", "t")).containsExactly("0", "1", "1", "2");
    assertThat(records(adding).verify().ok()).isTrue();
  }

  @Test
  void aRotatedLogKeepsItsRows() throws Exception {
    load(job(), "log.csv", "n,v\n1,x\n1,x\n");
    write("log.csv.1", "n,v\n1,x\n1,x\n");
    load(job(), "log.csv", records(2, 3));
    assertThat(rows("n", "t")).containsExactly("1", "1", "2");
    assertThat(records(job()).verify().ok()).isTrue();
  }

  @Test
  void theRecordsOfAnArrayOnOneLineAreEachARow() throws Exception {
    RecordJob.Builder job = job().set("from", "in/*");
    load(job, "a.json", "[{\"n\":1},{\"n\":1},{\"n\":2}]");
    assertThat(
            load(job, "a.json", "[{\"n\":1},{\"n\":1},{\"n\":2}]\n[{\"n\":3}]\n").counts().read())
        .isOne();
    assertThat(rows("n", "t")).containsExactly("1", "1", "2", "3");
    assertThat(records(job).verify().ok()).isTrue();
  }
}
