package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Stamp;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Inputs that are no files: the rows of a {@link Sheet}, or the one item of a job without an input.
 * A row's digest covers only the cells that the job uses.
 */
public final class RowSource implements Source {
  private static final Sheet.Row NO_CELLS =
      new Sheet.Row(Ids.digestOf(List.of()), List.of(), new String[0], null, 0);

  private final Settings job;
  private final @Nullable Sheet sheet;
  private final Sheet.Rows onlyItem;
  private final Fetcher fetcher;

  /** {@code sheet} is null for a job without an input. */
  public RowSource(Settings job, @Nullable Sheet sheet, Fetcher fetcher) {
    this.job = job;
    this.sheet = sheet;
    this.fetcher = fetcher;
    String name =
        Stream.of(job.get(Keys.STEP), job.get(Keys.NAME))
            .filter(each -> !each.isEmpty())
            .findFirst()
            .orElse("job");
    onlyItem = new Sheet.Rows(Stamp.NONE, Map.of(name, NO_CELLS), List.of(name));
  }

  @Override
  public Walk walk(Walk.Rules rules, Readers readers, Consumer<String> warn) {
    Iterator<String> paths =
        rows().paths().stream().filter(path -> selects(rules.selection(), path, null)).iterator();
    return () -> paths.hasNext() ? look(paths.next()) : null;
  }

  /** Nothing lies at the path of a row. A user still gives that path from the job's folder. */
  @Override
  public Path locate(String path) {
    return path.isEmpty() ? job.directory() : Names.resolve(job.src(), Ids.hexOf(path));
  }

  @Override
  public String describe(String path) {
    return path.isEmpty() && sheet != null ? Names.whole(sheet.file()) : path;
  }

  @Override
  public boolean exists(String path) {
    return rows().byPath().containsKey(path);
  }

  @Override
  public boolean isEmpty() {
    return rows().paths().isEmpty();
  }

  @Override
  public boolean selects(Selection selection, String path, @Nullable Reading recorded) {
    return sheet == null || selection.takesRow(path);
  }

  @Override
  public Input lookAgain(Input earlier) {
    if (sheet == null) {
      return earlier.as("");
    }
    // A Slurm node may have read the file before the latest version reached it.
    if (!look(earlier.path()).stamp().sameStat(earlier.stamp())) {
      sheet.refresh();
    }
    return look(earlier.path());
  }

  private Input look(String path) {
    Sheet.Rows rows = rows();
    Sheet.Row row = rows.byPath().get(path);
    if (row == null) {
      return Input.broken(path, "its row has left " + describe(""));
    }
    return new Input.Row(
        path, "", new Stamp(0, 0, 0, 0, row.digest().first()), rows.stamp().mtime());
  }

  @Override
  public Reading read(Input input, @Nullable Reading earlier) throws IOException {
    return Reading.of(input, rowOf(input).digest(), List.of(), job.clock().millis(), null);
  }

  /**
   * A job that does not use all cells gets no file, so that it cannot rest on the others unseen.
   */
  @Override
  public LocalInput open(Input input) throws IOException {
    String text = rowOf(input).alone();
    if (text == null) {
      return new LocalInput(
          List.of(job.directory().getFileSystem().getPath("")), read(input, null), List.of());
    }
    Path folder = fetcher.newFolder(input);
    String name = Names.last(requireNonNull(sheet).file()).replaceFirst("(?i)\\.gz$", "");
    return new LocalInput(
        List.of(Files.write(Names.resolve(folder, name), Names.bytes(text))),
        read(input, null),
        List.of(folder));
  }

  @Override
  public boolean hasExactStamps() {
    return true;
  }

  private Sheet.Row rowOf(Input input) throws IOException {
    if (sheet != null && !look(input.path()).stamp().sameStat(input.stamp())) {
      throw new ChangedWhileReadException(sheet.file());
    }
    return rows().byPath().getOrDefault(input.path(), NO_CELLS);
  }

  private Sheet.Rows rows() {
    return sheet == null ? onlyItem : sheet.rows();
  }
}
