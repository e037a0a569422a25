package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files and rows that lack something, or that are still arriving. */
class PartialFilesTest extends InFolder {
  private static final String FIRST = "id,name,sum\n1,ann,10\n";

  private RecordJob.Builder job(String mode) {
    return bare().set("mode", mode);
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "snapshot"})
  void aShortRowLoadsOnlyIfItWipesNothing(String mode) throws Exception {
    load(job(mode), "1.csv", FIRST);
    assertFails(
        load(job(mode), "2.csv", "id,name,sum\n2,bob\n1,11\n"), "line 3", "stored sum", "optional");
    assertThat(rows("id,name,sum", "t")).containsExactly("1|ann|10");
    assertThat(records(job(mode).onError(OnError.REJECT)).apply().counts().rejected()).isOne();
    assertThat(rows("id,name,sum", "t")).containsExactly("1|ann|10", "2|bob|null");
    load(job(mode).set("optional", "sum"), "3.csv", "id,name,sum\n2,bob\n1,anne\n");
    assertThat(rows("id,name,sum", "t")).containsExactly("1|anne|null", "2|bob|null");
  }

  @Test
  void aShortRowWipesNoVersionOfItsOwnFileAndAnOlderOneIsHarmless() throws Exception {
    RecordJob.Builder job = bare().cursor("at");
    assertThat(load(job, "1.csv", "id,at,name\n1,2,ann\n1,1\n").errors()).isEmpty();
    assertFails(load(job, "2.csv", "id,at,name\n2,1,bob\n2,2\n"), "line 3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "merge|2.csv|id,name¶1,anne¶",
        "snapshot|2.csv|id,name¶1,anne¶",
        "merge|2.jsonl|{\"id\":\"1\",\"name\":\"anne\"}¶"
      })
  void aFileThatLacksAColumnWipesNothing(String mode, String name, String text) throws Exception {
    load(job(mode), "1.csv", FIRST);
    assertFails(
        load(job(mode).onError(OnError.REJECT), name, text.replace('¶', '\n')),
        name,
        "no field sum",
        "optional");
    assertThat(rows("name,sum", "t")).containsExactly("ann|10");
    records(job(mode).set("optional", "sum")).apply();
    assertThat(rows("name,sum", "t")).containsExactly("anne|null");
  }

  @Test
  void jsonMayLeaveOutANullIfItsFileHasTheField() throws Exception {
    load(bare(), "1.csv", FIRST);
    load(bare(), "2.jsonl", "{\"id\":\"1\",\"name\":\"anne\"}\n{\"id\":\"2\",\"sum\":\"5\"}\n");
    assertThat(rows("name,sum", "t")).containsExactly("anne|null", "null|5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "append", "snapshot"})
  void aChangeOfColumnsStopsAJobThatAsksForThat(String mode) throws Exception {
    RecordJob.Builder strict = job(mode).set("on-schema-change", "fail");
    load(strict, "1.csv", FIRST);
    assertGuarded(
        () -> load(strict, "2.csv", "id,name,sum,city\n2,bob,1,Lyon\n"), "2.csv", "city is new");
    assertGuarded(
        () -> load(strict, "2.csv", "id,name\n2,bob\n"),
        "sum is gone",
        "--on-schema-change follow");
    assertThat(rows("id", "t")).containsExactly("1");
    assertThat(rows("name", "pragma_table_info('t')")).doesNotContain("city");
    records(job(mode)).apply();
    assertThat(load(strict, "3.csv", "id,name\n2,bob\n3,cy\n").counts().read()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSnapshotThatEndsInMidLineChangesNothingUnasked(int footer) throws Exception {
    RecordJob.Builder job = job("snapshot").set("footer", "" + footer);
    String whole = "id,sum\n1,10\n2,20\n3,30\n4,40\n";
    load(job, "1.csv", whole);
    List<String> before = rows("id,sum", "t");
    write("2.csv", "id,sum\n1,10\n2,20\n3,3");
    assertGuarded(() -> records(job).apply(), "2.csv", "middle of a line");
    assertGuarded(() -> records(job).apply(Option.FORCE), "middle of a line");
    assertThat(rows("id,sum", "t")).isEqualTo(before);
    write("2.csv", whole.strip());
    records(job).apply(Option.ALLOW_DELETES);
    assertThat(load(job, "3.csv", whole.strip().replace("10", "11")).counts().updated()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "append", "snapshot"})
  void aFileIsLeftAloneUntilItHasSettled(String mode) throws Exception {
    RecordJob.Builder job = job(mode).set("settle", "1h");
    age(write("1.csv", FIRST));
    records(job).apply();
    assertThat(load(job, "2.csv", "id,name,sum\n2,bob,2\n").counts())
        .isEqualTo(new Counts(0, 0, 0, 0, 0, 0, 0));
    assertThat(warnings).singleElement().asString().contains("2.csv", "arriving");
    assertFails(records(job).apply(Option.FORCE), "2.csv", "arriving");
    Files.setLastModifiedTime(
        folder.resolve("in/2.csv"), FileTime.from(Instant.now().minusSeconds(7200)));
    assertThat(records(job).apply().counts().inserted()).isOne();
  }

  @Test
  void aShortLastRowWaitsForOneRunAndIsTakenBackIfItGrows() throws Exception {
    assertThat(load(bare(), "1.csv", FIRST + "2,b").counts().read()).isOne();
    assertThat(warnings).singleElement().asString().contains("waits");
    assertThat(records(bare()).apply().counts().inserted()).isOne();
    assertThat(records(bare()).plan().items()).isEmpty();
    assertThat(records(bare()).verify().ok()).isTrue();
    load(bare(), "1.csv", FIRST + "2,bob,20\n");
    assertThat(rows("name,sum", "t")).containsExactly("ann|10", "bob|20");
  }

  @Test
  void aLastLineThatNeverParsesFailsOnceItsFileHasStoppedChanging() throws Exception {
    String cut = "{\"id\":1}\n{\"id\":";
    assertThat(load(bare(), "1.jsonl", cut).errors()).isEmpty();
    assertFails(records(bare()).apply(), "1.jsonl", "line 2");
    assertThat(records(bare().onError(OnError.REJECT)).apply().counts().rejected()).isOne();
    age(write("2.jsonl", cut.replace('1', '2')));
    assertFails(records(bare()).apply(), "2.jsonl", "line 2");
    assertThat(rows("id", "t")).containsExactly("1", "2");
  }

  @Test
  void aFileThatIsOneLineWithoutTheNeededNamesDoesNotWaitForEver() throws Exception {
    assertFails(load(bare(), "1.csv", "i"), "lacks the column id");
    assertThat(load(bare(), "1.csv", "id\na\n").counts().inserted()).isOne();
    assertThat(load(bare(), "2.csv", "i").errors()).isEmpty();
    assertFails(records(bare()).apply(), "lacks the column id");
  }
}
