package dev.stet.manifest;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The runs that have started and are not yet in the {@link History}. Each has a file that is named
 * for its start. The file is empty at first, and then holds the run as a report should show it if
 * the run never ends. Only reports need these files, so none is synced.
 */
public final class StartedRuns {
  /** The message of a run that never ended. */
  public static final String CUT_OFF =
      """
      This run was cut off: stet was killed or crashed, or the machine stopped.
      The time and counts are the last that it saved, so it may have finished more.
      The items that it finished are recorded, and the next run does the rest.\
      """;

  private final Path folder;

  public StartedRuns(Path state) {
    folder = state.resolve("started.d");
  }

  public Path folder() {
    return folder;
  }

  public void add(Instant started) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(folder);
    }
    Files.write(fileOf(started), new byte[0]);
  }

  public void update(RunDetails soFar) throws IOException {
    Path draft = Files.write(folder.resolve("draft.tmp"), new StoredRun(0, soFar).encode());
    Files.move(draft, fileOf(soFar.run().started()), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Removes a run's file, and with the last one the folder. */
  public void remove(Instant started) throws IOException {
    Files.deleteIfExists(fileOf(started));
    Files.deleteIfExists(folder.resolve("draft.tmp"));
    try {
      Files.deleteIfExists(folder);
    } catch (DirectoryNotEmptyException _) {
      // Another run still has to join the history.
    }
  }

  /** When each of the runs started, oldest first. */
  public List<Instant> starts() throws IOException {
    List<Instant> starts = new ArrayList<>();
    try {
      for (Path file : Trees.list(folder)) {
        String name = Names.last(file);
        if (name.length() <= 18 && name.chars().allMatch(Character::isDigit)) {
          starts.add(Instant.ofEpochMilli(Long.parseLong(name)));
        }
      }
    } catch (NoSuchFileException _) {
      // Every run has ended.
    }
    starts.sort(Comparator.naturalOrder());
    return starts;
  }

  /** The runs with these starts, less those that joined the history before their files went. */
  public List<RunDetails> missingFrom(History history, List<Instant> starts) {
    List<Instant> recorded = history.runs().stream().map(Run::started).toList();
    return starts.stream().filter(start -> !recorded.contains(start)).map(this::read).toList();
  }

  private RunDetails read(Instant started) {
    try {
      return StoredRun.decode(Files.readAllBytes(fileOf(started))).details();
    } catch (IOException | RuntimeException _) {
      // The run saved no counts, or a loss of power took them.
      Summary nothing = Summary.builder().build();
      Run run = new Run(started, Run.Outcome.INTERRUPTED, "", CUT_OFF, nothing, Duration.ZERO);
      return new RunDetails(run, List.of(), Map.of());
    }
  }

  private Path fileOf(Instant started) {
    return folder.resolve(Long.toString(started.toEpochMilli()));
  }
}
