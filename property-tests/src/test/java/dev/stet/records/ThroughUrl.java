package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that read a server through a URL, with a home folder and variables of their own. */
abstract class ThroughUrl {
  final Map<String, String> variables = new HashMap<>();
  @TempDir Path home;
  private int copies;

  @BeforeEach
  void hideTheUsersOwnFiles() {
    variables.put("HOME", home.toString());
    variables.put("PGSYSCONFDIR", home.resolve("etc").toString());
  }

  /** Writes a file that only its owner may read. */
  Path write(String name, String text) throws IOException {
    Path file = home.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }

  RecordJob.Builder job(String url, String copy) {
    return RecordJob.builder(url, copy, "t").directory(home).environment(variables).key("id");
  }

  /** The value of an SQL expression in the session that stet opens for a URL. */
  String ask(String url, String expression) throws SQLException {
    String copy = "copy" + ++copies + ".db";
    RecordJob job = job(url, copy).query("SELECT 1 AS id, " + expression + " AS answer").build();
    assertThat(Records.of(job).apply().errors()).isEmpty();
    return new Db("jdbc:sqlite:" + home.resolve(copy)).rows("SELECT answer FROM t").getFirst();
  }

  /** The error must also hold no part of any password that these tests use. */
  void assertRefused(String url, String... words) {
    assertThatThrownBy(() -> ask(url, "1"))
        .isInstanceOf(StetException.class)
        .hasMessageContainingAll(words)
        .hasMessageNotContainingAny("hun:", "hunter", "ter?2", "ter2");
  }
}
