package dev.stet.fingerprint;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatTest {
  @TempDir Path folder;

  @Test
  void aStatHasTheKindTheSizeAndNanoseconds() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "12345");
    Files.setLastModifiedTime(file, FileTime.from(Instant.ofEpochSecond(7, 123_456_789)));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);

    assertThat(Stat.of(link)).isEqualTo(Stat.of(file)).matches(Stat::isFile);
    assertThat(Stat.of(folder)).matches(Stat::isFolder);
    assertThat(Stat.of(link, NOFOLLOW_LINKS)).matches(Stat::isLink);
    assertThat(Stat.of(file).stamp().size()).isEqualTo(5);
    assertThat(Stat.of(file).stamp().mtime()).isEqualTo(7_123_456_789L);
  }

  @Test
  void nothingStandsAtAMissingPathOrBelowAFile() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "");

    assertThat(Stat.orNull(folder.resolve("missing"))).isNull();
    assertThat(Stat.orNull(file.resolve("below/deeper"))).isNull();
  }
}
