package dev.stet.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;

/** The laws of rollback are only as good as the hard links of the disk in memory. */
class DiskTest {
  private final Disk disk = new Disk(Stamps.EXACT);
  private final Path file = disk.path("/file");
  private final Path link = disk.path("/link");

  DiskTest() {
    disk.byHand(() -> Files.writeString(file, "old"));
  }

  @Example
  void aLinkSharesContentAndModeAndChangesTheCtime() throws IOException {
    Object ctime = Files.getAttribute(file, "unix:ctime");
    Files.createLink(link, file);
    assertThat(Files.getAttribute(file, "unix:ctime")).isNotEqualTo(ctime);
    Files.setAttribute(link, "unix:mode", 0700);

    Disk copy = disk.copy();
    Files.writeString(copy.path("/link"), "new");
    assertThat(Files.readString(copy.path("/file"))).isEqualTo("new");
    assertThat(Files.getAttribute(copy.path("/file"), "unix:mode")).isEqualTo(0100700);
    assertThat(Files.getAttribute(copy.path("/file"), "unix:nlink")).isEqualTo(2);
    assertThat(Files.readString(file)).isEqualTo("old");
  }

  @Example
  void aRenameOntoAnotherLinkOfTheSameFileKeepsBoth() throws IOException {
    Files.move(Files.createLink(link, file), file);
    assertThat(Files.getAttribute(link, "unix:nlink")).isEqualTo(2);
  }

  @Example
  void aLossOfPowerCanTakeALinkAndKeepALaterRemoval() throws IOException {
    Set<List<Boolean>> left = new HashSet<>();
    for (int seed = 0; seed < 100; seed++) {
      Disk copy = disk.copy();
      copy.failAt(Integer.MAX_VALUE, Fault.POWER_LOSS);
      Files.createLink(copy.path("/link"), copy.path("/file"));
      Files.delete(copy.path("/file"));
      copy.recover(new Random(seed));
      left.add(List.of(Files.exists(copy.path("/file")), Files.exists(copy.path("/link"))));
    }
    assertThat(left).hasSize(4);
  }
}
