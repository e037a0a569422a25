package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.stet.disk.Disk;
import dev.stet.disk.Fault;
import dev.stet.disk.Stamps;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.OldRecords;
import dev.stet.recipe.Recipe;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** State that stet 0.1.0 wrote is migrated, with a fault at each write, sync and rename in turn. */
class MigrationTest {
  static final List<String> PROJECTS = List.of("released", "blocks", "journal-only", "cut-off");

  private static final List<String> FILES = List.of("manifest.snapshot", "manifest.journal");
  private static final Entry ADDED = Entry.waiting("added").failed(1, "error", null);

  @TempDir static Path unpacked;

  private record Content(List<Entry> entries, Set<Recipe> recipes, JobRecord job) {}

  @BeforeAll
  static void unpackTheFixtures() throws Exception {
    unpack("format1/states.tar.gz", unpacked);
    unpack("released/0.1.0/files.tar.gz", Files.createDirectory(unpacked.resolve("released")));
  }

  @ParameterizedTest
  @FieldSource("PROJECTS")
  void format1IsReadInByteOrderAndNothingIsWritten(String project) throws IOException {
    Disk disk = diskWith(project);
    List<Entry> entries = content(disk).entries();
    assertThat(entries)
        .extracting(entry -> Names.bytes(entry.key()))
        .isSortedAccordingTo(Arrays::compareUnsigned);
    assertThat(entries)
        .filteredOn(entry -> entry.made() != null)
        .isNotEmpty()
        .allMatch(entry -> OldRecords.lacksParts(entry.made().reading()));
    try (Manifest manifest = Manifest.read(state(disk))) {
      for (Entry entry : entries) {
        assertThat(manifest.find(entry.key())).isEqualTo(entry);
      }
    }
    assertThat(disk.steps()).isZero();
  }

  @ParameterizedTest
  @FieldSource("PROJECTS")
  void aFaultAtAnyStepLosesNothing(String project) throws IOException {
    Disk old = diskWith(project);
    Content whole = content(old);
    boolean isSmall = whole.entries().size() < 200;
    Random luck = new Random(1);
    for (Fault fault : Fault.values()) {
      boolean struck = true;
      for (int step = 0; struck; step++) {
        // What survives a loss of power is a matter of chance.
        for (int tries = fault == Fault.POWER_LOSS && isSmall ? 6 : 1; tries > 0; tries--) {
          Disk disk = old.copy();
          struck = migrate(disk, step, fault, luck);
          assertThat(content(disk)).as("after %s at step %d", fault, step).isEqualTo(whole);
          assertGoesOn(disk, whole, luck);
        }
      }
    }
  }

  /** The second run must not count on anything that the first one left in the cache. */
  @ParameterizedTest
  @ValueSource(strings = {"released", "journal-only", "cut-off"})
  void aKillAndThenALossOfPowerAtAnyStepsLoseNothing(String project) throws IOException {
    Disk old = diskWith(project);
    Content whole = content(old);
    Random luck = new Random(1);
    boolean killed = true;
    for (int first = 0; killed; first++) {
      boolean cut = true;
      for (int second = 0; cut; second++) {
        Disk disk = old.copy();
        killed = migrate(disk, first, Fault.KILL, luck);
        cut = migrate(disk, second, Fault.POWER_LOSS, luck);
        assertThat(content(disk)).as("after steps %d and %d", first, second).isEqualTo(whole);
      }
    }
  }

  @ParameterizedTest
  @FieldSource("PROJECTS")
  void damageStaysDamageAndIsLeftAsItIs(String project) throws IOException {
    Disk disk = diskWith(project);
    Path file = state(disk).resolve(FILES.get(project.equals("journal-only") ? 1 : 0));
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 3] ^= 1;
    disk.byHand(() -> Files.write(file, bytes));
    Map<Path, ByteBuffer> before = files(disk);

    assertThatExceptionOfType(StetException.class)
        .isThrownBy(() -> Manifest.write(state(disk)))
        .matches(e -> e.kind() == StetException.Kind.DAMAGED_STATE);
    assertThat(files(disk)).isEqualTo(before);
  }

  /** Returns whether the fault struck. */
  private static boolean migrate(Disk disk, int step, Fault fault, Random luck) {
    disk.failAt(step, fault);
    try {
      Manifest.write(state(disk)).close();
    } catch (IOException e) {
      assertThat(disk.steps()).as(e.toString()).isGreaterThan(step);
    }
    return disk.recover(luck);
  }

  /** The next writer ends with format 2 alone, and what it records survives a loss of power. */
  private static void assertGoesOn(Disk disk, Content whole, Random luck) throws IOException {
    disk.failAt(Integer.MAX_VALUE, Fault.POWER_LOSS);
    try (Manifest manifest = Manifest.write(state(disk))) {
      manifest.put(ADDED);
      manifest.finish();
    }
    disk.recover(luck);
    Content after = content(disk);
    assertThat(after.entries().remove(ADDED)).isTrue();
    assertThat(after).isEqualTo(whole);
    Map<Path, ByteBuffer> files = files(disk);
    for (String name : FILES) {
      assertThat(files.get(state(disk).resolve(name)).getInt(8)).as("format").isEqualTo(2);
    }
  }

  private static Content content(Disk disk) throws IOException {
    try (Manifest manifest = Manifest.read(state(disk))) {
      Content content = new Content(new ArrayList<>(), new HashSet<>(), manifest.jobRecord());
      manifest.forEach(content.entries()::add);
      for (Entry entry : content.entries()) {
        if (entry.made() != null) {
          content.recipes().add(manifest.recipe(entry.made().recipe()).orElseThrow());
        }
      }
      return content;
    }
  }

  private static Map<Path, ByteBuffer> files(Disk disk) throws IOException {
    Map<Path, ByteBuffer> files = new HashMap<>();
    try (Stream<Path> all = Files.list(state(disk))) {
      for (Path file : all.toList()) {
        files.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
      }
    }
    return files;
  }

  private static Path state(Disk disk) {
    return disk.path("/state");
  }

  private static Disk diskWith(String project) {
    Disk disk = new Disk(Stamps.EXACT);
    disk.byHand(
        () -> {
          Files.createDirectory(state(disk));
          for (String name : FILES) {
            Path file = unpacked.resolve(project + "/output/.stet/" + name);
            if (Files.exists(file)) {
              Files.write(state(disk).resolve(name), Files.readAllBytes(file));
            }
          }
        });
    return disk;
  }

  static void unpack(String fixture, Path into) throws Exception {
    Process tar =
        new ProcessBuilder("tar", "-x", "-f", "../fixtures/" + fixture, "-C", into.toString())
            .redirectErrorStream(true)
            .start();
    assertThat(tar.inputReader().lines()).isEmpty();
    assertThat(tar.waitFor()).isZero();
  }
}
