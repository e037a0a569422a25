package dev.stet.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Volume;
import dev.stet.job.Check;
import dev.stet.manifest.OldRecords;
import dev.stet.store.Companions;
import dev.stet.store.FolderSource;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a record from stet 0.1.0, which lists no parts, compares with what is counted now. */
class OldReadingTest {
  @TempDir Path root;
  private final AtomicLong bytesRead = new AtomicLong();
  private FolderSource source;
  private long recordedAt;

  @BeforeEach
  void layOutInputs() throws Exception {
    sh(
        """
        mkdir -p data/one.app data/two.app/cache; cd data
        for f in plain.txt run.sh a.dat a.hdr b.tif b.tfw b.RPB c.png c.pgw one.app/x two.app/x two.app/y
        do echo $f > $f; done
        chmod +x run.sh two.app/y
        """);
    source =
        new FolderSource(
            root.resolve("data"),
            Volume.LOCAL,
            Companions.BUILT_IN,
            InstantSource.system(),
            bytesRead::addAndGet);
  }

  /** These are the digests that stet 0.1.0 records for the same files. */
  @ParameterizedTest
  @CsvSource({
    "run.sh, 7, 89cea25a0a51b79b0869ecaea4fb59c32e67ff07738f2c942ee8a8cab718b9dd",
    "a.dat, 6, 503ab653a69b4b64d1da70266dcde720dcb40c8e79ea58b04c37a5fa87c3595b",
    "b.tif, 12, e7ede8451dc32af63f98f6bf6acbf675a986d0b0df76a58d94bcbac107364412",
    "two.app, 20, 8f2a2417cf29858633596ae22872255967b8a8d8a8e308ab2a0160578d03d621"
  })
  void whatIsNewlyCountedIsOutsideTheDigestAndTheSize(String path, long size, String digest)
      throws IOException {
    Reading reading = source.read(source.look(path), null);
    assertThat(reading.digest().hex()).isEqualTo(digest);
    assertThat(reading.stamp().size()).isEqualTo(size);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain.txt", "c.png", "one.app"})
  void anInputWithNothingNewlyCountedNeedsNoRead(String path) throws Exception {
    Reading recorded = record(path);
    bytesRead.set(0);
    Reading complete = complete(path, recorded);
    assertThat(bytesRead).hasValue(0);
    assertThat(complete.vouchesFor(source.look(path).stamp(), Check.STAT)).isTrue();
    assertThat(source.read(source.look(path), null).sameContent(complete)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"run.sh", "a.dat", "b.tif", "two.app"})
  void whatIsOlderThanTheRecordIsTakenAsItIsEvenInACopy(String path) throws Exception {
    Reading recorded = record(path);
    assertThat(recorded.vouchesFor(source.look(path).stamp(), Check.MTIME)).isFalse();
    assertThat(change(path, recorded)).isNull();
    sh("cp -a data copy; mv data old; mv copy data");
    assertThat(change(path, recorded)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "a.dat, echo other > a.hdr, a.hdr changed",
    "b.tif, echo other > b.RPB, b.RPB changed",
    "b.tif, echo b.TFW > b.tfw, b.tfw changed",
    "c.png, cp -p a.hdr c.aux, c.aux changed",
    "plain.txt, chmod +x plain.txt, plain.txt became executable",
    "one.app, chmod +x one.app/x, x became executable",
    "two.app, chmod +x two.app/x, x became executable",
    "one.app, mkdir one.app/new, the empty folder new changed",
    "c.png, rm c.pgw, 'one of its files was changed, added or removed'",
    "run.sh, touch run.sh,",
    "a.dat, chmod -R g+w .,",
    "two.app, cp -al . ../linked,",
    "plain.txt, chmod g+w plain.txt,"
  })
  void whatIsNewerThanTheRecordIsAChange(String path, String edit, String note) throws Exception {
    Reading recorded = record(path);
    sh("cd data; " + edit);
    assertThat(change(path, recorded)).isEqualTo(note);
  }

  @Test
  void anUpgradedRecordSeesAnOldSidecarArriveInACopy() throws Exception {
    Reading recorded = complete("c.png", record("c.png"));
    sh("cp -p data/a.hdr data/c.aux; cp -a data copy; mv data old; mv copy data");
    assertThat(change("c.png", recorded)).isEqualTo("c.aux is new");
  }

  @ParameterizedTest
  @CsvSource({"true,", "echo later > one.app/Cargo.lock, Cargo.lock is new"})
  void aLockFileThatTheSecondReleasePassedOverIsTakenAsItIsUnlessItIsNewer(String edit, String note)
      throws Exception {
    Reading without = source.read(source.look("one.app"), null);
    sh("echo x > data/one.app/Cargo.lock");
    long readAt = source.look("one.app").stamp().ctime() / 1_000_000 + 50;
    Reading recorded =
        new Reading(without.digest(), without.stamp(), readAt, true, true, without.parts());
    awaitDiskClockPast(readAt);
    sh("cd data; " + edit);
    assertThat(change("one.app", recorded)).isEqualTo(note);
  }

  private String change(String path, Reading recorded) throws IOException {
    Input input = source.look(path);
    return source.read(input, recorded).changeSince(complete(path, recorded), input);
  }

  private Reading complete(String path, Reading recorded) throws IOException {
    return new OldReading(recorded, recordedAt, source.look(path)).complete(source);
  }

  /** Makes the record as 0.1.0 did, and returns once the disk's clock is past its time. */
  private Reading record(String path) throws Exception {
    Input input = source.look(path);
    List<Input.Member> counted =
        input.allMembers().stream()
            .filter(Input.Member::inDigest)
            .map(member -> new Input.Member(member.name(), member.stamp()))
            .toList();
    Stamp stamp =
        counted.size() == 1 && !input.folder()
            ? counted.getFirst().stamp()
            : Input.combine(counted);
    recordedAt = System.currentTimeMillis();
    awaitDiskClockPast(recordedAt);
    return new Reading(
        source.read(input, null).digest(), stamp, recordedAt, true, true, OldRecords.UNKNOWN_PARTS);
  }

  private void awaitDiskClockPast(long millis) throws IOException {
    FileTime now;
    do {
      now = Files.getLastModifiedTime(Files.writeString(root.resolve("clock"), "x"));
    } while (now.toMillis() <= millis);
  }

  private void sh(String line) throws Exception {
    assertThat(new ProcessBuilder("sh", "-ec", line).directory(root.toFile()).start().waitFor())
        .isZero();
  }
}
