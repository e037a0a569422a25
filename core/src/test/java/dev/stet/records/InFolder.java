package dev.stet.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.StetException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.io.TempDir;

/** A job on the files of in/, with a SQLite target, that collects its warnings. */
abstract class InFolder implements RecordListener {
  @TempDir Path folder;
  final List<String> warnings = new ArrayList<>();

  @Override
  public void warning(String message) {
    warnings.add(message);
  }

  RecordJob.Builder keyless() {
    return RecordJob.builder("in/*", "out.db", "t").directory(folder);
  }

  RecordJob.Builder bare() {
    return keyless().key("id");
  }

  Records records(RecordJob.Builder job) {
    return Records.of(job.build()).listening(this);
  }

  Path write(String name, byte[] bytes) throws IOException {
    return Files.write(Files.createDirectories(folder.resolve("in")).resolve(name), bytes);
  }

  Path write(String name, String text) throws IOException {
    return write(name, text.getBytes(UTF_8));
  }

  RecordRun load(RecordJob.Builder job, String name, String text) throws IOException {
    write(name, text);
    return records(job).apply();
  }

  List<String> rows(String columns, String table) throws SQLException {
    List<String> rows = new ArrayList<>();
    String joined =
        Stream.of(columns.split(","))
            .map(each -> "ifnull(" + each + ", 'null')")
            .collect(Collectors.joining(" || '|' || "));
    try (Connection db = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("out.db"));
        ResultSet result =
            db.createStatement()
                .executeQuery("SELECT " + joined + " FROM " + table + " ORDER BY 1")) {
      while (result.next()) {
        rows.add(result.getString(1));
      }
    }
    return rows;
  }

  static byte[] zipped(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zip = new GZIPOutputStream(bytes)) {
      zip.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  static void assertFails(RecordRun run, String... words) {
    assertThat(run.errors()).singleElement().asString().contains(words);
  }

  static void assertGuarded(ThrowingCallable operation, String... words) {
    assertThatThrownBy(operation)
        .isInstanceOfSatisfying(
            StetException.class,
            stop -> assertThat(stop.kind()).isEqualTo(StetException.Kind.GUARD))
        .hasMessageContainingAll(words);
  }

  static Path age(Path file) throws IOException {
    return Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
  }

  void remove(String name) throws IOException {
    Files.delete(folder.resolve("in").resolve(name));
  }

  void sql(String statement) throws SQLException {
    try (Connection db = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("out.db"))) {
      db.createStatement().execute(statement);
    }
  }
}
