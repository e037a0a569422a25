package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledLoadTest {
  @TempDir Path folder;

  @Test
  void aRunThatLoadedAnythingIsOnRecordOnceWhereverItIsKilled() throws IOException {
    Files.writeString(folder.resolve("1.csv"), "id,name\n1,one\n");
    Files.writeString(folder.resolve("2.csv"), "id,name\n2,two\n");
    int killedWithRows = 0;
    boolean killed = true;
    for (int step = 0; killed; step++) {
      String target = folder.resolve(step + ".db").toString();
      Records records =
          Records.of(RecordJob.builder(folder + "/*.csv", target, "things").key("id").build());
      killed = Crash.at(step, records::apply);

      if (records.apply().counts().inserted() < 2) {
        List<RecordRun> runs = records.report().runs();
        assertThat(runs).extracting(RecordRun::ok).containsExactly(!killed, true);
        if (killed) {
          assertThat(runs.getFirst().errors()).singleElement().asString().contains("killed");
          killedWithRows++;
        }
      }
    }
    assertThat(killedWithRows).isPositive();
  }
}
