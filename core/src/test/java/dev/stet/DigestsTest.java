package dev.stet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The expected digests come from Python's hashlib. */
class DigestsTest {
  @TempDir Path folder;

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFolderIsTheSetOfItsFilesInTheByteOrderOfTheirExactNames() throws IOException {
    Files.createDirectories(folder.resolve("a/empty"));
    Files.writeString(folder.resolve("a/b"), "one");
    Files.writeString(folder.resolve("a+b %41"), "two");
    Files.writeString(folder.resolve("é"), "");
    Files.writeString(Path.of(URI.create(folder.toUri() + "%FF")), "not UTF-8");

    assertThat(Digests.of(folder))
        .isEqualTo("20ceea1fbe4382274c4a1ab9e2fc47122d13d0fea4e002859a96ecdbf0998f40");
    assertThat(Digests.of(folder.resolve("a/.."))).isEqualTo(Digests.of(folder));
    assertThat(Digests.of(Path.of("").toAbsolutePath().relativize(folder)))
        .isEqualTo(Digests.of(folder));
  }

  @Test
  void aLoopOfLinksIsPassedOverAsInAnInput() throws IOException {
    Files.writeString(folder.resolve("a"), "one");
    String without = Digests.of(folder);
    Files.createSymbolicLink(folder.resolve("loop"), folder);

    assertThat(Digests.of(folder)).isEqualTo(without);
  }

  @Test
  void aLinkToNothingInAFolderIsAnError() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("gone"));

    assertThatThrownBy(() -> Digests.of(folder))
        .isInstanceOf(NoSuchFileException.class)
        .hasMessageEndingWith("link");
  }

  @Test
  void aPipeIsReadToItsEnd() throws Exception {
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Process writer = new ProcessBuilder("sh", "-c", "printf abc >\"$0\"", pipe.toString()).start();

    assertThat(Digests.of(pipe)).isEqualTo(Digests.of(abc()));
    assertThat(writer.waitFor()).isZero();
  }

  @Test
  void plainIsOrdinaryBlake2bOfTheGivenLength() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "abc");

    assertThat(Digests.plain(file, 128))
        .isEqualTo("cf4ab791c62b8d2b2109c90275287816")
        .isEqualTo(Digests.plain(abc(), 128));
    assertThatIllegalArgumentException().isThrownBy(() -> Digests.plain(file, 12));
  }

  private static InputStream abc() {
    return new ByteArrayInputStream("abc".getBytes(UTF_8));
  }
}
