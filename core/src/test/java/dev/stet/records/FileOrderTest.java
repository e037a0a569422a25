package dev.stet.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.Option;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order of files, their rotation, and the modes that depend on them. */
class FileOrderTest extends InFolder {
  private static final String OLD = "id,v\n1,old\n";
  private static final String NEW = "id,v\n1,new\n";

  @Test
  void numbersInNamesCountByTheirValue() throws Exception {
    age(write("export_9.csv", OLD));
    load(bare(), "export_10.csv", NEW);
    assertThat(rows("v", "t")).containsExactly("new");
    assertThat(warnings).isEmpty();
  }

  @Test
  void anOrderThatMtimesOrNamesContradictFailsIfItDecidesARow() throws Exception {
    age(write("c.csv", "id,v\n2,other\n"));
    age(write("d.csv", OLD));
    assertFails(load(bare(), "b.csv", NEW), "in/d.csv: it would replace rows of in/b.csv", "mtime");
    remove("d.csv");
    assertFails(load(bare(), "a.csv", "id,v\n1,late\n"), "a.csv", "earlier by name", "file-order");
    assertFails(records(bare()).apply(Option.FORCE), "a.csv", "earlier by name");
    assertThat(rows("v", "t")).containsExactly("new", "other");
    records(bare().set("accept", "file-order")).apply();
    assertThat(rows("v", "t")).containsExactly("late", "other");
  }

  @ParameterizedTest
  @CsvSource({
    "merge, 31-12-2025, 01-01-2026",
    "merge, 12-31-2025, 1-1-2026",
    "merge, 28.01.2026, 03.02.2026",
    "merge, 2025-12-31, 2026-01-01",
    "snapshot, 31-12-2025, 01-01-2026",
    "snapshot, 28_01_2026, 03_02_2026"
  })
  void datesInNamesDecideWhateverTheMtimesSay(String mode, String older, String newer)
      throws Exception {
    age(write("export " + newer + ".csv", NEW));
    assertThat(load(bare().set("mode", mode), "export " + older + ".csv", OLD).errors()).isEmpty();
    assertThat(rows("v", "t")).containsExactly("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "snapshot"})
  void datesThatCanBeReadInTwoWaysAskForTheLocale(String mode) throws Exception {
    age(write("10-01-2026.csv", OLD));
    age(write("05-02-2026.csv", NEW));
    RecordJob.Builder job = bare().set("mode", mode);
    assertFails(records(job).apply(), "locale");
    sql("DROP TABLE IF EXISTS t");
    assertThat(records(job.set("locale", "en-GB")).apply().errors()).isEmpty();
    assertThat(rows("v", "t")).containsExactly("new");
  }

  @Test
  void aFileWithAnEarlierDateFailsEvenIfTheLaterOneWasMovedAway() throws Exception {
    load(bare(), "2026-03-02.csv", NEW);
    remove("2026-03-02.csv");
    assertFails(load(bare(), "2026-03-01.csv", OLD), "earlier date");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileThatFailedKeepsItsPlaceWhenItIsMended(boolean rebuild) throws Exception {
    write("1.csv", OLD + ",no key\n");
    assertFails(load(bare(), "2.csv", NEW), "1.csv");
    write("1.csv", OLD + "2,mended\n");
    assertThat((rebuild ? records(bare()).apply(Option.FORCE) : records(bare()).apply()).errors())
        .isEmpty();
    assertThat(rows("v", "t")).containsExactly("mended", "new");
    assertThat(records(bare()).verify().ok()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"in/*", "in/*.{csv,gz}"})
  void aLogThatIsRotatedAndZippedIsNotReplayed(String glob) throws Exception {
    RecordJob.Builder job = bare().set("from", glob);
    load(job, "log.csv", OLD);
    write("log.csv.1", OLD);
    load(job, "log.csv", NEW);
    write("log.csv.1.gz", zipped(OLD));
    assertThat(records(job).apply().counts().read()).isZero();
    remove("log.csv.1");
    assertThat(records(job).apply().counts().read()).isZero();
    assertThat(records(job).plan().items()).isEmpty();
    assertThat(records(job).apply(Option.FORCE).ok()).isTrue();
    assertThat(rows("v", "t")).containsExactly("new");
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theEndOfARotatedLogIsLoadedBeforeItsSuccessor(boolean zip) throws Exception {
    load(bare(), "log.csv", OLD);
    String grown = OLD + "1,end\n2,end\n";
    write(zip ? "log.csv.1.gz" : "log.csv.1", zip ? zipped(grown) : grown.getBytes(UTF_8));
    assertThat(load(bare().set("accept", "repeated-keys"), "log.csv", NEW).counts().read())
        .isEqualTo(3);
    assertThat(rows("id,v", "t")).containsExactly("1|new", "2|end");
  }

  @Test
  void theEndOfALogThatLeavesTheGlobFailsUntilItIsBroughtBack() throws Exception {
    RecordJob.Builder job = bare().set("from", "in/*.csv");
    load(job, "log.csv", OLD);
    write("log.csv.1", OLD + "2,end\n");
    for (int run = 0; run < 2; run++) {
      assertFails(load(job, "log.csv", NEW), "log.csv.1", "never loaded", "lost-log-ends");
    }
    assertThat(load(job, "log-1.csv", OLD + "2,end\n").errors()).isEmpty();
    assertThat(rows("id,v", "t")).containsExactly("1|new", "2|end");
  }

  @Test
  void aLogThatGrewAndIsBegunAnewFailsButASheetThatIsEditedDoesNot() throws Exception {
    load(bare(), "log.csv", OLD);
    load(bare(), "log.csv", OLD + "2,a\n3,b\n");
    assertThat(load(bare(), "log.csv", NEW + "2,a\n3,b\n").errors()).isEmpty();
    load(bare(), "log.csv", NEW + "2,a\n3,b\n4,c\n");
    assertThat(load(bare(), "log.csv", "").errors()).isEmpty();
    assertFails(load(bare(), "log.csv", "id,v\n5,next\n"), "had been growing", "on-rewrite");
    assertThat(records(bare().set("on-rewrite", "add")).apply().counts().inserted()).isOne();
  }

  @Test
  void aSnapshotKeepsTheRowsOfRejectedRecordsAndNeverEmptiesATableUnasked() throws Exception {
    RecordJob.Builder job =
        bare()
            .set("mode", "snapshot")
            .onError(OnError.REJECT)
            .column(Column.of("id", Column.Type.TEXT))
            .column(Column.of("n", Column.Type.INTEGER));
    load(job, "1.csv", "id,n\na,1\nb,2\nc,3\n");
    assertThat(load(job, "2.csv", "id,n\na,oops\nb,5\n").counts())
        .isEqualTo(new Counts(2, 0, 1, 1, 0, 1, 0));
    load(job, "3.csv", "id,n\na,1,1\nb,6\n");
    assertThat(rows("id,n", "t")).containsExactly("a|1", "b|6");
    assertThat(warnings).anyMatch(warning -> warning.contains("no row of t counts as deleted"));
    assertThatThrownBy(() -> load(job, "4.csv", "id,n\n")).hasMessageContaining("--allow-deletes");
    assertThat(records(job).apply(Option.ALLOW_DELETES).counts().deleted()).isEqualTo(2);
  }

  @Test
  void anEarlierSnapshotThatArrivesLateChangesNothingAndIsNamed() throws Exception {
    RecordJob.Builder job = bare().set("mode", "snapshot");
    age(write("10.csv", NEW));
    records(job).apply();
    assertFails(load(job, "9.csv", OLD), "9.csv is newer by its mtime", "file-order");
    remove("10.csv");
    Files.setLastModifiedTime(write("9.csv", OLD), FileTime.from(Instant.now().plusSeconds(5)));
    assertFails(records(job).apply(), "arrived after in/10.csv");
    job.set("accept", "file-order");
    assertThat(records(job).apply().counts().read()).isZero();
    assertThat(records(job).verify().ok()).isTrue();
    assertThatThrownBy(() -> records(job).apply(Option.FORCE)).hasMessageContaining("10.csv");
    assertThat(rows("v", "t")).containsExactly("new");
  }
}
