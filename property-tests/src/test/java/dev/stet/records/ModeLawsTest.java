package dev.stet.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.Option;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/** Each mode against a simple model, through any history of files and kills. */
class ModeLawsTest {
  private static final List<String> NAMES = List.of("e_8", "e_9", "e_10");

  enum Action {
    WRITE,
    APPEND,
    CORRECT,
    ZIP,
    REMOVE,
    APPLY,
    KILL,
    KILL_IN_REBUILD
  }

  record Move(Action action, int file, List<Integer> keys, int step) {}

  /** A file's content, and how many of its records the table has taken. */
  private static final class Export {
    final List<String> records = new ArrayList<>();
    final int serial;
    int taken;
    boolean zipped;

    Export(int serial) {
      this.serial = serial;
    }

    byte[] bytes() {
      return ("export " + serial + "\nid|v\n" + String.join("\n", records) + "\n").getBytes(UTF_8);
    }
  }

  private final SortedMap<Integer, Export> files = new TreeMap<>();
  private final Map<String, String> byKey = new HashMap<>();
  private final Map<Integer, List<String>> byExport = new HashMap<>();
  private final Map<Integer, Export> lastLoadedAs = new HashMap<>();
  private boolean addsRewrites;
  private int snapshot;
  private int serial;
  private Path folder;
  private Db db;

  @BeforeTry
  void start() throws IOException {
    folder = Server.folderInMemory();
    db = new Db("jdbc:sqlite:" + folder.resolve("warehouse.db"));
    Stream.of(files, byKey, byExport, lastLoadedAs).forEach(Map::clear);
    snapshot = 0;
    addsRewrites = false;
  }

  @AfterTry
  void tidy() throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      tree.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    }
  }

  @Provide
  Arbitrary<List<Move>> histories() {
    return Combinators.combine(
            Arbitraries.oneOf(
                Arbitraries.of(Action.class),
                Arbitraries.of(Action.WRITE, Action.APPEND, Action.KILL)),
            Arbitraries.integers().between(0, NAMES.size() - 1),
            Arbitraries.integers().between(1, 5).list().ofMinSize(1).ofMaxSize(4),
            Arbitraries.integers().between(0, 110))
        .as(Move::new)
        .list()
        .ofMinSize(4)
        .ofMaxSize(16);
  }

  @Property(tries = 50)
  void mergeWithoutACursorHoldsTheLastWordOnEachKey(@ForAll("histories") List<Move> history)
      throws Exception {
    play("merge", history);
  }

  @Property(tries = 50)
  void appendHoldsEachRecordOfEachFileOnceAndDeletesNoneUnasked(
      @ForAll("histories") List<Move> history, @ForAll boolean adds) throws Exception {
    addsRewrites = adds;
    play("append", history);
  }

  @Property(tries = 50)
  void snapshotHoldsTheLastFile(@ForAll("histories") List<Move> history) throws Exception {
    play("snapshot", history);
  }

  private void play(String mode, List<Move> history) throws Exception {
    RecordJob.Builder job =
        RecordJob.builder("e_*", db.url(), "t")
            .directory(folder)
            .set("mode", mode)
            .set("accept", "repeated-keys", "file-order", "lost-log-ends")
            .key("id")
            .column(Column.of("id", Column.Type.TEXT))
            .column(Column.of("v", Column.Type.INTEGER));
    Records records = Records.of((addsRewrites ? job.set("on-rewrite", "add") : job).build());

    for (Move move : history) {
      switch (move.action()) {
        case WRITE, APPEND, CORRECT, REMOVE -> edit(move);
        case ZIP -> {
          applyAndCheck(mode, records);
          zip(move.file());
          applyAndCheck(mode, records);
        }
        case APPLY -> applyAndCheck(mode, records);
        case KILL -> {
          Option[] options =
              atRisk(mode).isEmpty() ? new Option[0] : new Option[] {Option.ALLOW_DELETES};
          Crash.at(move.step(), () -> records.apply(options));
          assertThat(records.apply(options).errors()).isEmpty();
          update(mode);
          applyAndCheck(mode, records);
        }
        case KILL_IN_REBUILD -> {
          applyAndCheck(mode, records);
          if (records.plan(Option.FORCE).guard().isEmpty()) {
            Crash.at(move.step() + 20, () -> records.apply(Option.FORCE));
            check(mode);
          }
        }
      }
    }
    applyAndCheck(mode, records);
    assertThat(records.apply().counts()).isEqualTo(new Counts(0, 0, 0, 0, 0, 0, 0));
    assertThat(records.verify().ok()).isTrue();
  }

  /** A zipped file is an archive, which nobody writes again. */
  private void edit(Move move) throws IOException {
    Export export = files.get(move.file());
    Path file = folder.resolve(NAMES.get(move.file()) + ".csv");
    if (export != null && export.zipped) {
      return;
    }
    if (move.action() == Action.REMOVE) {
      files.remove(move.file());
      Files.deleteIfExists(file);
      return;
    }
    if (export == null || move.action() != Action.APPEND) {
      List<String> kept =
          export == null || move.action() == Action.WRITE
              ? List.of()
              : export.records.subList(move.step() % export.records.size(), export.records.size());
      export = new Export(serial++);
      export.records.addAll(kept);
      files.put(move.file(), export);
    }
    for (int key : move.keys()) {
      export.records.add(key + "|" + serial++);
    }
    Files.write(file, export.bytes());
  }

  private void zip(int number) throws IOException {
    Export export = files.get(number);
    if (export != null && !export.zipped) {
      export.zipped = true;
      Files.delete(folder.resolve(NAMES.get(number) + ".csv"));
      try (OutputStream zip =
          new GZIPOutputStream(
              Files.newOutputStream(folder.resolve(NAMES.get(number) + ".csv.gz")))) {
        zip.write(export.bytes());
      }
    }
  }

  /** The loaded records of the rewritten files that keep none of them, or lack most of many. */
  private List<String> atRisk(String mode) {
    List<String> records = new ArrayList<>();
    files.forEach(
        (name, export) -> {
          Export before = lastLoadedAs.get(name);
          List<String> old = before == null ? List.of() : byExport.get(before.serial);
          long lost = old.stream().filter(record -> !export.records.contains(record)).count();
          if (lost == old.size() || (lost > 10 && 2 * lost > old.size())) {
            records.addAll(old);
          }
        });
    return mode.equals("append") && !addsRewrites ? records : List.of();
  }

  private void applyAndCheck(String mode, Records records) throws SQLException {
    if (atRisk(mode).isEmpty()) {
      assertThat(records.apply().errors()).isEmpty();
    } else {
      assertThatThrownBy(records::apply).hasMessageContaining("on-rewrite");
      assertThat(db.rows("SELECT id, v FROM t")).containsAll(atRisk(mode));
      assertThat(records.apply(Option.ALLOW_DELETES).errors()).isEmpty();
    }
    update(mode);
  }

  private void update(String mode) throws SQLException {
    // A name that a run has seen gone belongs to no file any more.
    lastLoadedAs.keySet().retainAll(files.keySet());
    if (!mode.equals("snapshot")) {
      files.forEach(this::take);
    } else if (!files.isEmpty() && files.lastKey() >= snapshot) {
      snapshot = files.lastKey();
      byKey.clear();
      files.get(snapshot).records.forEach(this::merge);
    }
    check(mode);
  }

  private void take(int name, Export export) {
    export.records.subList(export.taken, export.records.size()).forEach(this::merge);
    export.taken = export.records.size();
    Export before = lastLoadedAs.put(name, export);
    if (before != null && !addsRewrites) {
      byExport.remove(before.serial);
    }
    byExport.put(export.serial, List.copyOf(export.records));
  }

  private void merge(String record) {
    byKey.put(record.substring(0, record.indexOf('|')), record);
  }

  private void check(String mode) throws SQLException {
    assertThat(db.rows("SELECT id, v FROM t"))
        .containsExactlyInAnyOrderElementsOf(
            mode.equals("append")
                ? byExport.values().stream().flatMap(List::stream).toList()
                : byKey.values());
  }
}
