package dev.stet.engine;

import dev.stet.files.Causes;
import dev.stet.job.StetException;
import dev.stet.manifest.History;
import dev.stet.manifest.StartedRuns;
import dev.stet.manifest.StateCopy;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.Summary;
import dev.stet.steps.RunReporter;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Adds one {@code apply} to the history. Until the run ends, a thread saves its counts among the
 * {@link StartedRuns}, so that a report can tell of a run that was killed. The caller holds the
 * lock.
 */
final class HistoryWriter implements AutoCloseable {
  /** Each save to a bucket costs three requests. */
  private static final Duration BUCKET_INTERVAL = Duration.ofSeconds(2);

  /** Counts that stay the same are saved at one look in so many, to show that the run is alive. */
  private static final int IDLE_LOOKS = 50;

  private final Path state;
  private final StateCopy copy;
  private final RunReporter reporter;
  private final Instant started;
  private final StartedRuns startedRuns;
  private final CountDownLatch ended = new CountDownLatch(1);
  private final Thread thread =
      Thread.ofPlatform().daemon().name("stet-history").unstarted(this::saveUntilEnd);

  private HistoryWriter(Path state, StateCopy copy, RunReporter reporter, Instant started) {
    this.state = state;
    this.copy = copy;
    this.reporter = reporter;
    this.started = started.truncatedTo(ChronoUnit.MILLIS);
    startedRuns = new StartedRuns(state);
  }

  static HistoryWriter start(Path state, StateCopy copy, RunReporter reporter, Instant started) {
    HistoryWriter writer = new HistoryWriter(state, copy, reporter, started);
    try {
      writer.startedRuns.add(started);
      // Any other file system ends with this process.
      if (state.getFileSystem().equals(FileSystems.getDefault())) {
        writer.thread.start();
      }
    } catch (IOException _) {
      // A run on a full disk may still delete outputs, and so make room.
    }
    return writer;
  }

  /** Adds the earlier runs that were cut off, and then this run, which {@code stop} has ended. */
  void finish(@Nullable RuntimeException stop) {
    close();
    try {
      try {
        if (!mustKeepState(stop)) {
          addCutOffRuns();
          String message = stop == null ? "" : String.valueOf(stop.getMessage());
          History.append(state, details(outcome(stop), message), reporter::warn);
        }
      } finally {
        startedRuns.remove(started);
      }
    } catch (IOException e) {
      reporter.warn("this run could not be added to the history: " + Causes.describe(e));
    }
  }

  /** Stops the saving. Without {@link #finish}, the run stays on record as cut off. */
  @Override
  public void close() {
    ended.countDown();
    try {
      thread.join();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void saveUntilEnd() {
    Duration interval = copy.equals(StateCopy.NONE) ? LiveRun.INTERVAL : BUCKET_INTERVAL;
    Map<Summary.Count, Long> saved = Map.of();
    try {
      for (long look = 0; !ended.await(interval.toMillis(), TimeUnit.MILLISECONDS); look++) {
        Map<Summary.Count, Long> counts = reporter.summary().counts();
        if (look % IDLE_LOOKS == 0 || !counts.equals(saved)) {
          try {
            startedRuns.update(details(Run.Outcome.INTERRUPTED, StartedRuns.CUT_OFF));
            copy.store(startedRuns.folder());
            saved = counts;
          } catch (IOException | StetException _) {
            // The next look tries again.
          }
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void addCutOffRuns() throws IOException {
    List<Instant> earlier = new ArrayList<>(startedRuns.starts());
    earlier.remove(started);
    if (earlier.isEmpty()) {
      return;
    }
    for (RunDetails run : startedRuns.missingFrom(History.read(state, _ -> {}), earlier)) {
      History.append(state, run, reporter::warn);
    }
    for (Instant start : earlier) {
      startedRuns.remove(start);
    }
  }

  private RunDetails details(Run.Outcome outcome, String message) {
    Run run =
        new Run(
            started, outcome, reporter.recipe(), message, reporter.summary(), reporter.fullRun());
    return new RunDetails(run, reporter.firstItems(), reporter.recipeChanges());
  }

  private Run.Outcome outcome(@Nullable RuntimeException stop) {
    if (stop == null) {
      return reporter.summary().ok() ? Run.Outcome.DONE : Run.Outcome.FAILED;
    }
    if (!(stop instanceof StetException known)) {
      return Run.Outcome.ERROR;
    }
    return switch (known.kind()) {
      case GUARD -> Run.Outcome.GUARD;
      case INTERRUPTED -> Run.Outcome.INTERRUPTED;
      default -> Run.Outcome.ERROR;
    };
  }

  /** State that is another job's, or that this version cannot read, must stay exactly as it is. */
  private static boolean mustKeepState(@Nullable RuntimeException stop) {
    return stop instanceof StetException known
        && (known.setting().equals(Optional.of("state"))
            || known.kind() == StetException.Kind.NEWER_STATE
            || known.kind() == StetException.Kind.DAMAGED_STATE);
  }
}
