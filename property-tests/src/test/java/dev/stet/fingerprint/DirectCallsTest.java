package dev.stet.fingerprint;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.system.FileCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads and stamps that go through the C library. The tests of core run without access to it. */
class DirectCallsTest {
  @TempDir Path folder;

  @BeforeEach
  void theLibraryCanBeCalled() {
    assertThat(FileCalls.at(folder)).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 65_535, 65_536, 65_537})
  void aSmallFileHasTheDigestOfItsBytesAndIsCountedOnce(int size) throws IOException {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    Path file = Files.write(folder.resolve("small"), content);
    AtomicLong told = new AtomicLong();

    assertThat(new Fingerprinter(Volume.LOCAL, told::addAndGet).digest(file, Stat.of(file).stamp()))
        .isEqualTo(Fingerprinter.ofBytes(content));
    assertThat(told).hasValue(size);
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 10, 11})
  void aSmallFileThatWasWrittenSinceItsStampHasNoDigest(int size) throws IOException {
    Path file = Files.write(folder.resolve("small"), new byte[10]);
    Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
    Stamp before = Stat.of(file).stamp();
    Files.write(file, new byte[size]);

    assertThatThrownBy(() -> new Fingerprinter(Volume.LOCAL, _ -> {}).digest(file, before))
        .isInstanceOf(ChangedWhileReadException.class);
  }

  @Test
  void aLinkToNothingIsReachableOnlyIfItIsNotFollowed() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("missing"));

    assertThat(Stat.ifReachable(link)).isNull();
    assertThat(Stat.ifReachable(link, NOFOLLOW_LINKS))
        .isEqualTo(Stat.throughJdk(link, NOFOLLOW_LINKS));
  }
}
