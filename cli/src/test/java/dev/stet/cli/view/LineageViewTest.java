package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.Ran;
import dev.stet.cli.text.Console;
import dev.stet.report.Fingerprint;
import dev.stet.report.Lineage;
import dev.stet.report.Result;
import dev.stet.report.Tracing;
import dev.stet.report.Usage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;

class LineageViewTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Console console = new Console(out, System.err);

  private static Lineage record(String path, Map<String, Object> facts) {
    Fingerprint input = new Fingerprint("ab", 8, Instant.EPOCH, Instant.EPOCH, 1, "cd");
    return new Lineage(
        path,
        input,
        Optional.of(path),
        List.of(path),
        Instant.EPOCH,
        Duration.ZERO,
        Usage.NONE,
        true,
        facts,
        Result.ADOPTED,
        List.of(),
        Tracing.OFF,
        "",
        Map.of(),
        List.of(),
        Instant.EPOCH);
  }

  private String printed() {
    console.flush();
    return out.toString(UTF_8);
  }

  @Test
  void aFactNeverReplacesAFixedFieldOrAnotherFact() {
    Lineage record =
        record("a", Map.of("size", "huge", "fact_size", "other", "rows", BigDecimal.TWO));
    LineageView.json(List.of(record, record("b", Map.of()))::forEach, console);
    assertThat(Ran.fields(Ran.object(printed()).get("a")))
        .containsAllEntriesOf(
            Map.of("size", 8, "fact_size", "huge", "fact_fact_size", "other", "rows", 2));
  }

  @Test
  void noRecordsAreAnEmptyObject() {
    LineageView.json(List.<Lineage>of()::forEach, console);
    assertThat(printed()).isEqualTo("{}\n");
  }

  @Test
  void noCellBecomesAFormulaAndNumbersStayNumbers() throws IOException {
    List<Lineage> records =
        List.of(
            record("=cmd.txt", Map.of("@name", " +1", "low", new BigDecimal("-1.5"))),
            record("-a,\"b\"\nc", Map.of("later", "\t=2")));
    LineageView.csv(records::forEach, console);
    List<CSVRecord> rows =
        CSVFormat.RFC4180
            .builder()
            .setHeader()
            .get()
            .parse(new StringReader(printed()))
            .getRecords();
    assertThat(rows).hasSize(2);
    assertThat(printed()).contains("\n\"'=cmd.txt\",\"ab\",8,", ",\"\",-1.5\n");
    assertThat(rows.getFirst().toMap())
        .containsAllEntriesOf(
            Map.of(
                "path",
                "'=cmd.txt",
                "output",
                "'=cmd.txt",
                "'@name",
                "' +1",
                "low",
                "-1.5",
                "later",
                ""));
    assertThat(rows.getLast().toMap())
        .containsEntry("path", "'-a,\"b\"\nc")
        .containsEntry("later", "'\t=2");
  }
}
