package dev.stet.records;

import static dev.stet.records.Column.Type.INTEGER;
import static dev.stet.records.Column.Type.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import java.io.IOException;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

class FileHistoryLawsTest {
  private static final String HEADER = "at,gone,amount,id\n";

  private Path folder;
  private Db db;

  /** The key comes last in a line, so that a torn line is another key's record: 1 for 12. */
  record Event(int id, int at, int amount, boolean gone) {
    String line() {
      return at + "," + gone + "," + amount + "," + id + "\n";
    }
  }

  enum Kind {
    APPEND,
    APPEND_TORN,
    RENAME,
    REMOVE,
    OVERWRITE,
    APPLY,
    CRASH,
    CRASH_IN_REBUILD
  }

  record Move(Kind kind, int file, List<Event> events, int step) {}

  /** A file, and for each of its lines the turn at which that line was loaded. */
  private static final class Log {
    final List<Event> events = new ArrayList<>();
    final List<Integer> turns = new ArrayList<>();
    int torn;
    Event tail;
    int tailTurn;
    String loadedAs;
  }

  record Version(Event event, int turn) {}

  private final SortedMap<String, Log> files = new TreeMap<>();
  private final List<Log> all = new ArrayList<>();
  private int turn;
  private int serial;

  @BeforeTry
  void start() throws Exception {
    folder = Server.folderInMemory();
    db = new Db("jdbc:sqlite:" + folder.resolve("warehouse.db"));
    files.clear();
    all.clear();
  }

  @AfterTry
  void tidy() throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      tree.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    }
  }

  private RecordJob.Builder job(String glob) {
    return RecordJob.builder(glob, db.url(), "t")
        .directory(folder)
        .key("id")
        .cursor("at")
        .deleted("gone")
        .column(Column.of("id", TEXT))
        .column(Column.of("amount", INTEGER));
  }

  @Provide
  Arbitrary<List<Event>> events() {
    return Combinators.combine(
            Arbitraries.of(1, 2, 12, 21),
            Arbitraries.integers().between(1, 3),
            Arbitraries.integers().between(0, 9),
            Arbitraries.of(false, false, false, true))
        .as(Event::new)
        .list()
        .ofMinSize(1)
        .ofMaxSize(5);
  }

  @Provide
  Arbitrary<List<Move>> histories() {
    Arbitrary<Kind> kinds =
        Arbitraries.oneOf(
            Arbitraries.of(Kind.class), Arbitraries.of(Kind.APPEND, Kind.APPEND_TORN, Kind.APPLY));
    return Combinators.combine(
            kinds,
            Arbitraries.integers().between(0, 2),
            events(),
            Arbitraries.integers().between(0, 90))
        .as(Move::new)
        .list()
        .ofMinSize(4)
        .ofMaxSize(20);
  }

  @Property(tries = 100)
  void afterAnyHistoryTheTableIsTheModelsAndASecondRunChangesNothing(
      @ForAll("histories") List<Move> history) throws Exception {
    Records records = Records.of(job("*.csv").set("accept", "file-order", "lost-log-ends").build());
    for (Move move : history) {
      make(move, records);
    }
    applyAndCheck(records);
    long stuck = stuckFiles().size();
    assertThat(records.apply().counts())
        .as("a line that has stopped growing fails")
        .isEqualTo(new Counts(stuck, 0, 0, 0, 0, 0, stuck));
    assertThat(records.verify().ok()).isEqualTo(stuck == 0);
    if (stuck == 0 && records.plan(Option.FORCE).guard().isEmpty()) {
      assertThat(records.apply(Option.FORCE).ok()).isTrue();
      applyAndCheck(records);
    }
  }

  private void make(Move move, Records records) throws Exception {
    String name = move.file() + ".csv";
    switch (move.kind()) {
      case APPEND, APPEND_TORN -> append(name, move);
      case OVERWRITE -> {
        files.remove(name);
        append(name, move);
      }
      case REMOVE -> {
        files.remove(name);
        Files.deleteIfExists(folder.resolve(name));
      }
      case RENAME -> {
        String other = (move.file() + 1) % 3 + ".csv";
        if (files.containsKey(name) && !files.containsKey(other)) {
          files.put(other, files.remove(name));
          Files.move(folder.resolve(name), folder.resolve(other));
        }
      }
      case APPLY -> applyAndCheck(records);
      case CRASH -> {
        Crash.at(move.step(), records::apply);
        applyAndCheck(records);
      }
      case CRASH_IN_REBUILD -> {
        applyAndCheck(records);
        if (records.plan(Option.FORCE).guard().isEmpty()) {
          Crash.at(move.step() + 20, () -> records.apply(Option.FORCE));
          assertThat(db.rows("SELECT id, amount FROM t"))
              .containsExactlyInAnyOrderElementsOf(model());
        }
      }
    }
  }

  /** Each file has a title of its own, so that none is taken for another under a new name. */
  private void append(String name, Move move) throws IOException {
    Log log = files.get(name);
    String text =
        log == null ? "export " + serial++ + "\n" + HEADER : Files.readString(folder.resolve(name));
    if (log == null) {
      log = new Log();
      files.put(name, log);
      all.add(log);
    } else {
      String last = log.events.getLast().line();
      text += last.substring(last.length() - log.torn);
    }
    log.events.addAll(move.events());
    log.torn = move.kind() == Kind.APPEND_TORN ? 1 + move.step() % 4 : 0;
    text += move.events().stream().map(Event::line).collect(Collectors.joining());
    Files.writeString(folder.resolve(name), text.substring(0, text.length() - log.torn));
  }

  /** The files that end in a torn line which is no record. */
  private List<String> stuckFiles() {
    return files.entrySet().stream()
        .filter(file -> file.getValue().torn > (file.getValue().events.getLast().id() > 9 ? 2 : 1))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void applyAndCheck(Records records) throws SQLException {
    assertThat(records.apply().errors())
        .map(error -> error.substring(0, error.indexOf(':')))
        .isSubsetOf(stuckFiles());
    // A log whose old name another file has taken is loaded first.
    files.forEach(
        (name, log) -> {
          if (log.loadedAs != null
              && !log.loadedAs.equals(name)
              && files.containsKey(log.loadedAs)) {
            load(log);
          }
          log.loadedAs = name;
        });
    files.values().forEach(this::load);
    assertThat(db.rows("SELECT id, amount FROM t")).containsExactlyInAnyOrderElementsOf(model());
  }

  private void load(Log log) {
    int whole = log.events.size() - (log.torn > 0 ? 1 : 0);
    if (log.turns.size() == whole && log.tail != null) {
      return;
    }
    while (log.turns.size() < whole) {
      log.turns.add(log.events.get(log.turns.size()).equals(log.tail) ? log.tailTurn : turn++);
      log.tail = null;
    }
    Event last = log.events.getLast();
    if (log.torn == 1 || (log.torn == 2 && last.id() > 9)) {
      log.tail =
          new Event(
              log.torn == 1 ? last.id() : last.id() / 10, last.at(), last.amount(), last.gone());
      log.tailTurn = turn++;
    }
  }

  private List<String> model() {
    List<Version> versions = new ArrayList<>();
    for (Log log : all) {
      for (int i = 0; i < log.turns.size(); i++) {
        versions.add(new Version(log.events.get(i), log.turns.get(i)));
      }
      if (log.tail != null) {
        versions.add(new Version(log.tail, log.tailTurn));
      }
    }
    versions.sort(
        Comparator.comparingInt((Version each) -> each.event().at())
            .thenComparingInt(Version::turn));
    Map<Integer, Event> latest = new HashMap<>();
    versions.forEach(each -> latest.put(each.event().id(), each.event()));
    return latest.values().stream()
        .filter(each -> !each.gone())
        .map(each -> each.id() + "|" + each.amount())
        .toList();
  }

  @Property(tries = 40)
  void verifyFindsAnyPlantedDifferenceAndRepairMendsIt(
      @ForAll("events") List<Event> events, @ForAll @IntRange(max = 5) int plant) throws Exception {
    Files.writeString(
        folder.resolve("1.csv"),
        HEADER
            + "1,,5,x\n1,,6,y\n"
            + events.stream().map(Event::line).collect(Collectors.joining()));
    Records records = Records.of(job("*.csv").build());
    records.apply();
    List<String> right = db.rows("SELECT * FROM t ORDER BY id");
    Map.Entry<String, List<Long>> planted =
        List.of(
                Map.entry("DELETE FROM t WHERE id = 'x'", List.of(1L, 0L, 0L)),
                Map.entry("INSERT INTO t (id, amount) VALUES ('X', 0)", List.of(0L, 1L, 0L)),
                Map.entry("UPDATE t SET amount = 11 - amount WHERE id >= 'x'", List.of(0L, 0L, 2L)),
                Map.entry("UPDATE t SET amount = NULL WHERE id = 'x'", List.of(0L, 0L, 1L)),
                Map.entry("UPDATE t SET amount = 5.5 WHERE id = 'x'", List.of(0L, 0L, 1L)),
                Map.entry("UPDATE t SET id = 'x ' WHERE id = 'x'", List.of(1L, 1L, 0L)))
            .get(plant);
    db.run(planted.getKey());
    Reconciliation found = records.verify();
    assertThat(List.of(found.missing(), found.extra(), found.differing()))
        .isEqualTo(planted.getValue());
    records.repair();
    assertThat(db.rows("SELECT * FROM t ORDER BY id")).isEqualTo(right);
  }

  @Provide
  Arbitrary<byte[]> arbitraryBytes() {
    Arbitrary<String> pieces =
        Arbitraries.oneOf(
            Arbitraries.of(
                HEADER,
                "at;id;amount\n",
                "1,,5,x\n",
                "{\"id\":",
                "\"at\":",
                "{\"at\":1,\"id\":1,",
                "\"amount\":",
                "1e999999999",
                "\\ud800",
                "\"",
                ",",
                ";",
                "\t",
                "\n",
                "\r",
                "{",
                "}",
                "}\n",
                "[",
                "1",
                "\0",
                "\u00ff\u00fe",
                "\u00ef\u00bb\u00bf",
                "\u001f\u008b",
                "\u001a",
                "2026-02-30",
                "null"),
            Arbitraries.strings().withCharRange('\0', '\u00ff').ofMaxLength(4));
    return pieces.list().ofMaxSize(14).map(all -> String.join("", all).getBytes(ISO_8859_1));
  }

  @Property(tries = 250)
  void arbitraryBytesAreLoadedOrNamed(
      @ForAll("arbitraryBytes") byte[] bytes, @ForAll OnError onError, @ForAll boolean declares)
      throws Exception {
    for (String name : List.of("in.csv", "in.jsonl", "in.dat")) {
      Files.write(folder.resolve(name), bytes);
    }
    RecordJob.Builder job =
        declares
            ? job("in.*")
            : RecordJob.builder("in.*", db.url(), "t").directory(folder).key("id");
    Records records = Records.of(job.onError(onError).build());
    RecordRun run = records.apply();
    assertThat(run.errors())
        .hasSize((int) run.counts().failed())
        .allMatch(error -> error.matches("(?s)in\\.\\w+: .{9,}"));
    assertThat(records.verify().missing()).isZero();
  }
}
