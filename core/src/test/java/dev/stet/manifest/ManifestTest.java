package dev.stet.manifest;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stet.job.StetException;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.Summary;
import dev.stet.report.Usage;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestTest {
  @TempDir Path state;

  private void put(boolean compact, String... paths) throws IOException {
    try (Manifest manifest = Manifest.write(state)) {
      for (String path : paths) {
        manifest.put(Entry.waiting(path).failed(1, "error", null));
        manifest.sync();
      }
      manifest.finish();
      if (compact) {
        manifest.compact();
      }
    }
  }

  private List<String> paths() throws IOException {
    List<String> paths = new ArrayList<>();
    try (Manifest manifest = Manifest.read(state)) {
      manifest.forEach(entry -> paths.add(entry.key()));
    }
    return paths;
  }

  private StetException.Kind refusal() {
    return catchThrowableOfType(StetException.class, this::paths).kind();
  }

  @Test
  void theJournalLiesOverTheSnapshot() throws IOException {
    put(true, "b", "d", "caf\udce9");
    put(false, "a", "d", "e");
    try (Manifest manifest = Manifest.write(state)) {
      manifest.remove("b");
      manifest.finish();
    }
    assertThat(paths()).containsExactly("a", "caf\udce9", "d", "e");
  }

  @Test
  void aFewLongRecordsAreCompactedAsManyShortOnesAre() throws IOException {
    for (int night = 0; night < 20; night++) {
      try (Manifest manifest = Manifest.write(state)) {
        manifest.put(Entry.waiting("group").failed(night, "x".repeat(100_000), null));
        manifest.finish();
        manifest.compactIfDue();
      }
      assertThat(Files.size(state.resolve(Journal.NAME))).isLessThan(1_100_000);
    }
    assertThat(paths()).containsExactly("group");
  }

  @Test
  void aTornTailIsDroppedAndWrittenOver() throws IOException {
    put(false, "a");
    Files.write(state.resolve(Journal.NAME), new byte[] {0, 0, 0, 99, 1, 2, 3}, APPEND);
    put(false, "b");
    assertThat(paths()).containsExactly("a", "b");
  }

  @Test
  void everyCutOfWhatWasSyncedIsDamage() throws IOException {
    put(true, "a");
    put(false, "b", "c");
    for (String name : List.of(Journal.NAME, Snapshot.NAME)) {
      byte[] whole = Files.readAllBytes(state.resolve(name));
      for (int length = 0; length < whole.length; length++) {
        Files.write(state.resolve(name), Arrays.copyOf(whole, length));
        assertThat(refusal()).isEqualTo(StetException.Kind.DAMAGED_STATE);
      }
      Files.delete(state.resolve(name));
      assertThat(refusal()).isEqualTo(StetException.Kind.DAMAGED_STATE);
      Files.write(state.resolve(name), whole);
    }
  }

  @Test
  void aCompactionCutOffAfterTheSnapshotLosesNothing() throws IOException {
    put(false, "a");
    byte[] journal = Files.readAllBytes(state.resolve(Journal.NAME));
    put(true, "b");
    Files.write(state.resolve(Journal.NAME), journal);
    put(false, "c");
    assertThat(paths()).containsExactly("a", "b", "c");
  }

  private void giveTheJournalFormat(int version) throws IOException {
    ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(state.resolve(Journal.NAME)));
    CRC32C crc = new CRC32C();
    crc.update(file.putInt(8, version).array(), 0, 20);
    Files.write(state.resolve(Journal.NAME), file.putInt(20, (int) crc.getValue()).array());
  }

  @Test
  void aNewerFormatIsRefusedEvenBySalvage() throws IOException {
    put(false, "a");
    giveTheJournalFormat(3);
    assertThat(refusal()).isEqualTo(StetException.Kind.NEWER_STATE);
    assertThatThrownBy(() -> Manifest.salvage(state, 0, _ -> {})).hasMessageContaining("format 3");
  }

  @Test
  void aFormatThatIsTooOldIsNeitherDamageNorNewer() throws IOException {
    put(false, "a");
    giveTheJournalFormat(0);
    assertThat(refusal()).isEqualTo(StetException.Kind.CANNOT_RUN);
    assertThatThrownBy(() -> Manifest.salvage(state, 0, _ -> {}))
        .hasMessageContaining("format 0, which is older");
  }

  @Test
  void aJournalAndASnapshotOfOneGenerationInTwoFormatsAreDamage() throws IOException {
    put(true, "a");
    giveTheJournalFormat(1);
    assertThat(refusal()).isEqualTo(StetException.Kind.DAMAGED_STATE);
  }

  @Test
  void historyIsBoundedAndRemembersTheLastSuccess() throws IOException {
    Summary summary = Summary.builder().build();
    Random random = new Random(1);
    for (int n = 1; n <= 700; n++) {
      List<Item> items =
          List.of(
              new Item(
                  new BigInteger(4000, random).toString(36),
                  Reason.NEW,
                  Result.FAILED,
                  0,
                  List.of(),
                  Duration.ZERO,
                  Usage.NONE,
                  0,
                  false,
                  Optional.empty(),
                  Optional.empty(),
                  "",
                  Map.of()));
      History.append(
          state,
          new RunDetails(
              new Run(
                  Instant.ofEpochSecond(n),
                  n == 1 ? Run.Outcome.DONE : Run.Outcome.FAILED,
                  "",
                  "",
                  summary,
                  Duration.ZERO),
              items,
              Map.of()),
          _ -> {});
    }
    History history = History.read(state, _ -> {});
    assertThat(history.runs()).hasSize(400);
    assertThat(history.lastSuccess()).contains(Instant.ofEpochSecond(1));
    assertThat(Files.size(state.resolve("history.lz4"))).isLessThan(1_100_000);
  }
}
