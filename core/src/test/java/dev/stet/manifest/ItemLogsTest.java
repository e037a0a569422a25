package dev.stet.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Ids;
import dev.stet.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ItemLogsTest {
  private static final Failure FAILURE = new Failure("bad", "check it", "of the check");

  @TempDir Path state;
  private final List<String> warnings = new ArrayList<>();
  private final Random random = new Random(1);

  private ItemLogs open() {
    return new ItemLogs(state, StateCopy.NONE, warnings::add);
  }

  private Path file() {
    return state.resolve("logs.d/items.lz4");
  }

  private ItemLogs.Log logOf(String key, boolean failed) throws IOException {
    Entry entry = failed ? Entry.waiting(key).failed(1, "bad", null) : Entry.waiting(key);
    return ItemLogs.read(state, List.of(entry)).getOrDefault(key, ItemLogs.Log.NONE);
  }

  /** Text that does not compress. */
  private String noise() {
    byte[] bytes = new byte[48_000];
    random.nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  @Test
  void aFullFileLosesOldPlainLogsFirstAndFailuresLast() throws IOException {
    ItemLogs logs = open();
    logs.failed("failed", noise(), FAILURE);
    logs.succeeded("warned", noise(), true);
    for (int n = 0; n < 700; n++) {
      logs.succeeded("plain " + n, noise(), false);
      logs.flush();
      assertThat(Files.size(file())).isLessThanOrEqualTo(ItemLogs.MOST_BYTES);
    }
    assertThat(logOf("plain 0", false).text()).isEmpty();
    assertThat(logOf("plain 699", false).text()).hasSize(64_000);
    assertThat(logOf("warned", false).text()).hasSize(64_000);
    for (int n = 0; n < 700; n++) {
      logs.succeeded("warned " + n, noise(), true);
      logs.flush();
    }
    assertThat(logOf("plain 699", false).text()).isEmpty();
    assertThat(logOf("warned", false).text()).isEmpty();
    assertThat(logOf("failed", true).failureLog()).isEqualTo("of the check");
    assertThat(warnings).isEmpty();
  }

  @Test
  void replacedLogsDoNotPileUp() throws IOException {
    for (int n = 0; n < 100; n++) {
      ItemLogs logs = open();
      logs.succeeded("a", n + noise(), false);
      logs.flush();
    }
    assertThat(Files.size(file())).isLessThanOrEqualTo(1 << 20);
    assertThat(logOf("a", false).text()).startsWith("99");
  }

  @Test
  void theItemsOfABatchShareOneCopyUntilEachRunsAgain() throws IOException {
    ItemLogs logs = open();
    String shared = noise();
    List.of("a", "b", "c").forEach(key -> logs.succeeded(key, shared, false));
    logs.flush();
    logs.succeeded("a", "alone", false);
    logs.succeeded("b", "", false);
    logs.flush();
    assertThat(Files.size(file())).isLessThan(70_000);
    assertThat(logOf("a", false).text()).isEqualTo("alone");
    assertThat(logOf("b", false).text()).isEmpty();
    assertThat(logOf("c", false).text()).isEqualTo(shared);
  }

  @Test
  void aTornTailOrABadHeaderCostsOnlyLogs() throws IOException {
    for (StandardOpenOption damage : List.of(StandardOpenOption.APPEND, StandardOpenOption.WRITE)) {
      ItemLogs logs = open();
      logs.succeeded("a", "first", false);
      logs.flush();
      Files.writeString(file(), "not a frame", damage);
      logs = open();
      logs.succeeded("b", "after " + damage, false);
      logs.flush();
      assertThat(logOf("a", false).text())
          .isEqualTo(damage == StandardOpenOption.APPEND ? "first" : "");
      assertThat(logOf("b", false).text()).isEqualTo("after " + damage);
    }
  }

  @Test
  void aFileThatCannotBeWrittenIsOnlyAWarning() throws IOException {
    Files.writeString(state.resolve("logs.d"), "in the way");
    ItemLogs logs = open();
    logs.succeeded("a", "text", false);
    logs.flush();
    assertThat(warnings).singleElement().asString().contains("could not be kept", "logs.d");
  }

  @Test
  void aFailureThatAnEarlierReleaseKeptIsReadUntilItsItemRunsAgain() throws IOException {
    Path old =
        Files.createDirectory(state.resolve("failures.d"))
            .resolve(Ids.hex(Ids.of(List.of("a"))) + ".log");
    Files.writeString(old, "convert a\f\nno such band\n");
    assertThat(logOf("a", true))
        .isEqualTo(new ItemLogs.Log("no such band\n", "convert a", "no such band\n"));
    ItemLogs logs = open();
    logs.succeeded("a", "", false);
    logs.flush();
    assertThat(old).doesNotExist();
  }
}
