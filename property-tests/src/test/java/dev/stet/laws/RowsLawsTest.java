package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.job.Action;
import dev.stet.job.OnDelete;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * After any edits of a sheet the outputs equal a full rebuild's, and exactly those rows have run
 * whose used cells changed. The shell lines are real commands.
 */
class RowsLawsTest {
  private static final List<String> KEYS = List.of("s1", "s2", "S 3", "007", "7");

  /** Some are equal as numbers, and some would be code to a shell or a template. */
  private static final List<String> CELLS =
      List.of(
          "",
          "1",
          "1.0",
          "11",
          "a,b",
          "a\tb",
          "a",
          " a ",
          "\"a\"",
          "5\" disk",
          "two\nlines",
          "Zürich",
          "$HOME *",
          "{score}",
          "NA");

  /** Each work prints all that it uses, so a row's output changes just when its used cells do. */
  private enum Work {
    ACTION,
    SHELL_WITH_IN,
    SHELL_WITH_TWO_COLUMNS;

    JobBuilder addTo(JobBuilder job) {
      return switch (this) {
        case ACTION -> job.action("1", Work::act);
        case SHELL_WITH_IN -> job.shell("cat {in} > {out}");
        case SHELL_WITH_TWO_COLUMNS -> job.shell("printf '%s|%s' {fastq} {score} > {out}");
      };
    }

    String output(ModelSheet sheet, Map<String, String> row) {
      return switch (this) {
        case ACTION -> sheet.alone(row) + new TreeMap<>(row);
        case SHELL_WITH_IN -> sheet.alone(row);
        case SHELL_WITH_TWO_COLUMNS -> row.get("fastq") + "|" + row.get("score");
      };
    }

    private static void act(Action.Task task) throws IOException {
      Files.writeString(task.out(), Files.readString(task.in()) + new TreeMap<>(task.params()));
    }
  }

  private sealed interface SheetEdit {}

  private record SetCell(String key, String column, String text) implements SheetEdit {}

  private record RemoveRow(String key) implements SheetEdit {}

  private record ShuffleRows(int seed) implements SheetEdit {}

  private record ShuffleColumns(int seed) implements SheetEdit {}

  private record SaveAs(ModelSheet.Style style) implements SheetEdit {}

  @Provide
  Arbitrary<World> worlds() {
    return World.of(World.Kind.MIRROR);
  }

  /** The edits before each run. */
  @Provide
  Arbitrary<List<List<SheetEdit>>> histories() {
    Arbitrary<String> keys = Arbitraries.of(KEYS);
    Arbitrary<Boolean> flags = Arbitraries.of(false, true);
    Arbitrary<Integer> seeds = Arbitraries.integers().between(0, 999);
    Arbitrary<SheetEdit> cells =
        Combinators.combine(keys, Arbitraries.of(ModelSheet.COLUMNS), Arbitraries.of(CELLS))
            .as(SetCell::new);
    Arbitrary<SheetEdit> styles =
        Combinators.combine(flags, Arbitraries.of("\n", "\r\n"), flags, flags)
            .as(ModelSheet.Style::new)
            .map(SaveAs::new);
    Arbitrary<SheetEdit> edits =
        Arbitraries.oneOf(
            List.of(
                cells,
                cells,
                cells,
                styles,
                keys.map(RemoveRow::new),
                seeds.map(ShuffleRows::new),
                seeds.map(ShuffleColumns::new)));
    return Cases.evenly(Cases.evenly(edits, 1, 3), 3, 8);
  }

  /** No time passes between runs, so under a coarse clock an edit may keep the sheet's stamp. */
  @Property(tries = 100)
  void anActionRunsForTheRowsThatChanged(
      @ForAll("worlds") World world,
      @ForAll boolean hasTabs,
      @ForAll("histories") List<List<SheetEdit>> history)
      throws IOException {
    Disk disk = new Disk(world.stamps());
    Path home = Files.createDirectory(disk.path("/job"));
    JobBuilder job = jobIn(home, hasTabs).clock(disk::now).check(world.check()).jobs(world.jobs());
    play(job, home, hasTabs, Work.ACTION, history);
  }

  @Property(tries = 6, shrinking = ShrinkingMode.OFF)
  void aLineWithInRunsForTheRowsThatChanged(
      @ForAll boolean hasTabs, @ForAll("histories") List<List<SheetEdit>> history)
      throws IOException {
    playOnRealDisk(hasTabs, Work.SHELL_WITH_IN, history);
  }

  @Property(tries = 20, shrinking = ShrinkingMode.OFF)
  void aLineRunsOnlyForTheRowsInWhichACellThatItNamesChanged(
      @ForAll boolean hasTabs, @ForAll("histories") List<List<SheetEdit>> history)
      throws IOException {
    playOnRealDisk(hasTabs, Work.SHELL_WITH_TWO_COLUMNS, history);
  }

  private static void playOnRealDisk(boolean hasTabs, Work work, List<List<SheetEdit>> history)
      throws IOException {
    Path home = Files.createTempDirectory("stet-laws").toRealPath();
    try {
      play(jobIn(home, hasTabs), home, hasTabs, work, history);
    } finally {
      try (Stream<Path> tree = Files.walk(home)) {
        for (Path each : tree.toList().reversed()) {
          Files.delete(each);
        }
      }
    }
  }

  /** Without the cache, which would serve a row that is edited back. */
  private static JobBuilder jobIn(Path home, boolean hasTabs) {
    return Job.fromRows(sheetIn(home, hasTabs))
        .directory(home)
        .out(home.resolve("out"))
        .outName("{sample}")
        .onDelete(OnDelete.DELETE)
        .guard(1)
        .cacheOff();
  }

  private static Path sheetIn(Path home, boolean hasTabs) {
    return home.resolve(hasTabs ? "samples.tsv" : "samples.csv");
  }

  private static void play(
      JobBuilder job, Path home, boolean hasTabs, Work work, List<List<SheetEdit>> history)
      throws IOException {
    Stet stet = Stet.of(work.addTo(job).build());
    ModelSheet sheet = new ModelSheet(hasTabs ? '\t' : ',');
    KEYS.subList(0, 3).forEach(key -> sheet.set(key, "note", "new"));
    Map<String, String> before = Map.of();
    for (List<SheetEdit> edits : history) {
      edits.forEach(edit -> apply(edit, sheet));
      Files.writeString(sheetIn(home, hasTabs), sheet.text());
      Heard heard = new Heard();
      stet.listening(heard).apply();

      Map<String, String> rebuilt = new TreeMap<>();
      sheet.rows().forEach(row -> rebuilt.put(row.get(ModelSheet.KEY), work.output(sheet, row)));
      assertThat(heard.ok().paths(Result.PROCESSED))
          .as("the rows that ran after %s", edits)
          .isEqualTo(Cases.changed(before, rebuilt));
      assertThat(outputs(home)).as("the outputs of %s", sheet.text()).isEqualTo(rebuilt);
      before = rebuilt;
    }
  }

  private static void apply(SheetEdit edit, ModelSheet sheet) {
    switch (edit) {
      case SetCell(String key, String column, String text) -> sheet.set(key, column, text);
      case RemoveRow(String key) -> sheet.remove(key);
      case ShuffleRows(int seed) -> sheet.shuffleRows(new Random(seed));
      case ShuffleColumns(int seed) -> sheet.shuffleColumns(new Random(seed));
      case SaveAs(ModelSheet.Style style) -> sheet.style = style;
    }
  }

  private static SortedMap<String, String> outputs(Path home) throws IOException {
    SortedMap<String, String> outputs = new TreeMap<>();
    try (Stream<Path> files = Files.list(home.resolve("out"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        outputs.put(file.getFileName().toString(), Files.readString(file));
      }
    }
    return outputs;
  }
}
