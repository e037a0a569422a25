package dev.stet.cli;

import dev.stet.cli.text.SafeText;
import dev.stet.cli.view.RunView;
import dev.stet.report.Progress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns SIGINT, SIGTERM and SIGHUP into an interrupt of the main thread, and keeps the JVM alive
 * until that thread has ended its children and said what it finished.
 */
final class Signals extends Thread {
  /** A healthy run stops within this time, and then needs no explanation. */
  private static final int SILENCE_MILLIS = 500;

  /** A read from a dead share may never return. State survives an exit at any moment. */
  private static final int PATIENCE_SECONDS = 30;

  private static final int INPUTS_NAMED = 5;

  private static volatile @Nullable ChosenJob job;
  private static volatile @Nullable RunView view;

  private final Thread main = Thread.currentThread();
  private final CountDownLatch done = new CountDownLatch(1);

  private Signals() {
    super("stet-signals");
  }

  static Signals watch() {
    Signals signals = new Signals();
    Runtime.getRuntime().addShutdownHook(signals);
    return signals;
  }

  /** Names the job whose folders a slow stop may be waiting for. */
  static void waitsOn(ChosenJob current) {
    job = current;
  }

  /** Names the view that knows how far that job is. */
  static void follow(RunView current) {
    view = current;
  }

  /** It prints without the console, which a stalled write to standard output would keep locked. */
  @Override
  public void run() {
    main.interrupt();
    try {
      if (done.await(SILENCE_MILLIS, TimeUnit.MILLISECONDS)) {
        return;
      }
      System.err.printf(
          "stet: stopping, but still waiting for %s. If a network drive does not answer, stet gives up in %d s. It is safe to use kill -9.%n",
          SafeText.shown(awaited()), PATIENCE_SECONDS);
      if (!done.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        System.err.println("stet: the run did not stop in time. The next run cleans up after it.");
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static String awaited() {
    ChosenJob current = job;
    if (current == null) {
      return "a file or a database to answer";
    }
    String folders =
        current.jobs().stream()
            .map(
                each ->
                    "src "
                        + ChosenJob.shown(each.src())
                        + ", "
                        + each.out().map(out -> "out " + ChosenJob.shown(out) + ", ").orElse(""))
            .collect(Collectors.joining("", "", "state " + ChosenJob.shown(current.state())));
    String activity =
        Optional.ofNullable(view)
            .flatMap(RunView::moment)
            .map(Signals::activity)
            .orElse("the job's files to open");
    return activity + " (" + folders + ")";
  }

  private static String activity(Progress.Moment now) {
    List<String> running = now.running();
    if (!running.isEmpty()) {
      int unnamed = Math.max(0, running.size() - INPUTS_NAMED);
      return "the work on "
          + String.join(", ", running.subList(0, running.size() - unnamed))
          + (unnamed == 0 ? "" : " and " + unnamed + " more");
    }
    return switch (now.phase()) {
      case EXAMINING -> "the inputs and their outputs to be listed and read";
      case WORKING -> "results to be written";
      case AFTER -> "the after line to end";
    };
  }

  /** Lets the JVM exit. Returns whether a signal came, in which case the JVM sets the status. */
  boolean release() {
    try {
      Runtime.getRuntime().removeShutdownHook(this);
      return false;
    } catch (IllegalStateException shuttingDown) {
      done.countDown();
      return true;
    }
  }
}
