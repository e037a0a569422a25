package dev.stet.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.report.RecipeChange;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingsTest implements RecordListener {
  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  @Override
  public void warning(String message) {
    warnings.add(message);
  }

  private RecordJob.Builder job() {
    return RecordJob.builder("*.txt", "out.db", "t").directory(folder).key("id");
  }

  private RecordRun load(RecordJob.Builder job, byte[] content, Option... options)
      throws IOException {
    Files.write(folder.resolve("a.txt"), content);
    return Records.of(job.build()).listening(this).apply(options);
  }

  private String names() throws SQLException {
    try (Connection db = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("out.db"));
        ResultSet row = db.createStatement().executeQuery("SELECT group_concat(name) FROM t")) {
      return row.getString(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"windows-1250, Łódź", "Shift_JIS, 表示", "ISO-2022-JP, 表示", "UTF-16LE, Тверь"})
  void aDeclaredCharsetIsUsedAlsoWhenTheFileGrows(Charset charset, String word) throws Exception {
    String first = "{\"id\":1,\"name\":\"" + word + "\"}\n";
    load(job().encoding(charset), first.getBytes(charset));
    byte[] grown = (first + first.replace('1', '2')).getBytes(charset);
    assertThat(load(job().encoding(charset), grown).counts().read()).isEqualTo(1);
    assertThat(names()).isEqualTo(word + "," + word);
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,Größe\n",
        "\nid,Größe\n1,a\n",
        "{\"id\":1}\n{\"id\":\"Größe\"}\n",
        "[{\"id\":1},\n{\"id\":\"Größe\"}]"
      })
  void textThatIsNotUtf8FailsUntilItsCharsetIsDeclared(String text) throws Exception {
    assertThat(load(job(), text.getBytes(ISO_8859_1)).errors())
        .singleElement()
        .asString()
        .contains("a.txt", "line 2", "not UTF-8", "encoding")
        .doesNotContain("footer", "reject");
    assertThat(load(job().encoding(ISO_8859_1), text.getBytes(ISO_8859_1), Option.YES).errors())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE"})
  void unicodeWithoutItsMarkAsksForTheKey(Charset charset) throws Exception {
    assertThat(load(job(), "id,name\n1,a\n".getBytes(charset)).errors())
        .singleElement()
        .asString()
        .contains("a.txt", "line 1", "encoding");
  }

  @Test
  void aByteThatDoesNotFitSpoilsOnlyItsRecord() throws Exception {
    byte[] content = "id,name\n1,cut \u00c3\n2,Zo\u00c3\u00ab\n".getBytes(ISO_8859_1);
    RecordRun run = load(job().encoding(UTF_8).onError(OnError.REJECT), content);
    assertThat(run.counts().rejected()).isEqualTo(1);
    assertThat(names()).isEqualTo("Zoë");
  }

  @Test
  void onlyACharsetThatWouldReadTheLoadedFilesOtherwiseNeedsARebuild() throws Exception {
    load(job(), "id,name\n1,Zoë\n".getBytes(UTF_8));
    assertThat(Records.of(job().encoding(UTF_8).build()).plan().changes()).isEmpty();
    assertThat(Records.of(job().set("encoding", "windows-1252").build()).plan().changes())
        .extracting(RecipeChange::part, change -> change.recorded().isPresent())
        .containsExactly(tuple("encoding", false));
  }

  @Test
  void declaringTheCharsetThatAnEarlierReleaseAssumedRebuildsNothing() throws Exception {
    RecordJob.Builder declared = job().set("encoding", "windows-1252");
    load(declared, "id,name\n1,Größe\n".getBytes(ISO_8859_1));
    // This is how stet 0.2.0 recorded such a file.
    try (Connection db = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("out.db"))) {
      db.createStatement().execute("UPDATE _stet_files SET text_encoding = 'WINDOWS_1252'");
      db.createStatement()
          .execute(
              "UPDATE _stet_jobs SET value = json_remove(value, '$.encoding') WHERE name = 'recipe'");
    }
    assertThat(Records.of(job().set("encoding", "windows-1250").build()).plan().rebuild()).isTrue();
    RecordRun run = load(declared, "id,name\n1,Größe\n2,Öl\n".getBytes(ISO_8859_1));
    assertThat(List.of(run.rebuild(), run.counts().read())).containsExactly(false, 1L);
    assertThat(names()).isEqualTo("Größe,Öl");
    assertThat(Records.of(job().build()).plan().rebuild()).isTrue();
  }
}
