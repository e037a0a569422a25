package dev.stet.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.stet.dependency.Dependencies;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.job.StetException;
import dev.stet.recipe.Recipe;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import dev.stet.store.Reading.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Format2Test {
  private static final Digest DIGEST = new Digest(1, -2, 3, -4);
  private static final Recipe RECIPE =
      Recipe.of(new TreeMap<>(Map.of("shell", "true", "file .rc", "00")));

  @TempDir Path state;

  private static Entry done(String path, List<Part> parts, Result result) {
    Reading reading = new Reading(DIGEST, new Stamp(5, -6, 7, -8, 9), 10, true, false, parts);
    return Entry.done(
        path,
        new Entry.Made(
            RECIPE.id(),
            reading,
            path + ".out",
            11,
            12,
            Usage.NONE,
            "{\"rows\":1}",
            result,
            Dependencies.NONE),
        List.of(new Output(path + ".out", 13, 14, DIGEST), new Output("folder", -1, 0, DIGEST)));
  }

  private void store(List<Entry> entries, boolean compact) throws IOException {
    try (Manifest manifest = Manifest.write(state)) {
      for (Entry entry : entries) {
        manifest.put(entry);
      }
      manifest.finish();
      if (compact) {
        manifest.compact();
      }
    }
  }

  private List<Entry> stored() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (Manifest manifest = Manifest.read(state)) {
      manifest.forEach(entries::add);
    }
    return entries;
  }

  private void appendToTheJournal(Packer records) throws IOException {
    try (Journal journal = Journal.create(state, 0)) {
      journal.append(records.take());
      journal.finish();
    }
  }

  /** An entry with a field that a later version might add, and a known field after it. */
  private static Packer entryWithAFieldTagged(int tag, int status) {
    Packer to = new Packer();
    int record = to.begin(Format2.ENTRY);
    int field = to.text("a").count(status).begin(tag);
    to.text("x".repeat(300)).end(field);
    to.end(to.begin(1));
    to.end(record);
    return to;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyFieldComesBackFromTheJournalAndFromTheSnapshot(boolean compact) throws IOException {
    List<Part> parts =
        List.of(
            new Part("c.shp", Part.Kind.FILE, DIGEST),
            new Part("c/run", Part.Kind.EXECUTABLE, DIGEST),
            new Part("c/\udce9", Part.Kind.EMPTY_FOLDER, DIGEST));
    List<Entry> entries =
        List.of(
            done("a", OldRecords.UNKNOWN_PARTS, Result.ADOPTED),
            done("b", List.of(), Result.REUSED).damaged(),
            done("c", parts, Result.PROCESSED)
                .failed(15, "error", new Entry.Rewrite(17, DIGEST))
                .marked(true, -16),
            done("d", parts, Result.PROCESSED).kept(),
            Entry.waiting("e"));
    JobRecord job =
        new JobRecord(
            Set.of("m", "n/o"),
            1,
            2,
            3,
            new JobRecord.Owner("..", "/p", "j.toml", "/s"),
            List.of("/p/out", ".."),
            true);
    try (Manifest manifest = Manifest.write(state)) {
      manifest.put(RECIPE);
      manifest.put(job);
      manifest.finish();
    }
    store(entries, compact);

    assertThat(stored()).isEqualTo(entries);
    assertThat(stored().subList(0, 2))
        .extracting(entry -> OldRecords.lacksParts(entry.made().reading()))
        .containsExactly(true, false);
    try (Manifest manifest = Manifest.read(state)) {
      assertThat(manifest.jobRecord()).isEqualTo(job);
      assertThat(manifest.recipe(RECIPE.id())).contains(RECIPE);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void pathsAreInTheOrderOfTheirBytes(boolean compact) throws IOException {
    List<String> paths =
        List.of("z", "\udc80", "\u00e9", "\udce9", "\uff21", "\ud83d\uddfa", "\udcff");
    store(paths.stream().sorted().map(Entry::waiting).toList(), compact);
    assertThat(stored()).extracting(Entry::key).isEqualTo(paths);
  }

  @Test
  void aFindReadsOneBlockAndKeepsIt() throws IOException {
    List<Entry> entries =
        IntStream.range(10_000, 13_000)
            .mapToObj(n -> done("f" + n, List.of(), Result.PROCESSED))
            .toList();
    store(entries, true);
    Path file = state.resolve(Snapshot.NAME);
    byte[] bytes = Files.readAllBytes(file);
    try (Manifest manifest = Manifest.read(state)) {
      for (Entry entry : entries.reversed()) {
        assertThat(manifest.find(entry.key() + "-")).isNull();
        assertThat(manifest.find(entry.key())).isEqualTo(entry);
      }
      assertThat(manifest.find("a")).isNull();

      bytes[FramedFile.HEADER + FramedFile.FRAMING] ^= 1;
      Files.write(file, bytes);
      assertThat(manifest.find("f10001")).as("in the block last read").isEqualTo(entries.get(1));
      assertThat(manifest.find("f12999")).as("past the damage").isEqualTo(entries.getLast());
      assertThatExceptionOfType(StetException.class).isThrownBy(() -> manifest.find("f10001"));
    }
  }

  /** Far more blocks than a pass decodes ahead, and one that is longer than all of those. */
  private List<Entry> storeManyBlocks() throws IOException {
    Random random = new Random(1);
    List<Entry> entries = new ArrayList<>();
    for (int n = 10_000; n < 13_000; n++) {
      List<Part> parts = new ArrayList<>();
      for (int left = n == 11_000 ? 10_000 : 10; left > 0; left--) {
        parts.add(
            new Part(
                "p" + left,
                Part.Kind.FILE,
                new Digest(random.nextLong(), random.nextLong(), random.nextLong(), n)));
      }
      entries.add(done("f" + n, parts, Result.PROCESSED));
    }
    store(entries, true);
    return entries;
  }

  @Test
  void aPassGivesTheEntriesOfManyBlocksInOrder() throws IOException {
    List<Entry> entries = storeManyBlocks();
    assertThat(stored()).isEqualTo(entries);
  }

  @Test
  void aRefusalFromABlockThatIsDecodedAheadKeepsItsKind() throws IOException {
    storeManyBlocks();
    Thread caller = Thread.currentThread();
    CountDownLatch elsewhere = new CountDownLatch(1);
    try (Snapshot snapshot = Snapshot.open(state, new Changes())) {
      Entries pass =
          new BlockPass(
              snapshot,
              snapshot.indexAt,
              _ -> {
                if (Thread.currentThread().equals(caller)) {
                  assertThatNoException().isThrownBy(elsewhere::await);
                  return List.of();
                }
                elsewhere.countDown();
                throw StateErrors.tooNew(state, "holds an unknown tag");
              });
      assertThatExceptionOfType(StetException.class)
          .isThrownBy(pass::next)
          .matches(e -> e.kind() == StetException.Kind.NEWER_STATE);
    }
  }

  @Test
  void anUnknownFieldOrRecordIsSkippedIfItIsOptional() throws IOException {
    Packer records = entryWithAFieldTagged(Format2.OPTIONAL, 0);
    int record = records.begin(Format2.OPTIONAL);
    records.word(-1).end(record);
    Format2.write(records, Entry.waiting("b"));
    appendToTheJournal(records);
    assertThat(stored()).containsExactly(Entry.waiting("a").marked(true, 0), Entry.waiting("b"));
  }

  @Test
  void anyOtherUnknownFieldRecordOrStatusIsTooNew() throws IOException {
    for (Packer records :
        List.of(
            entryWithAFieldTagged(Format2.OPTIONAL - 1, 0),
            entryWithAFieldTagged(Format2.OPTIONAL, 99),
            new Packer().count(Format2.OPTIONAL - 1).count(0))) {
      appendToTheJournal(records);
      assertThatExceptionOfType(StetException.class)
          .isThrownBy(this::stored)
          .matches(e -> e.kind() == StetException.Kind.NEWER_STATE)
          .withMessageContainingAll(Journal.NAME, "Upgrade stet");
    }
  }
}
