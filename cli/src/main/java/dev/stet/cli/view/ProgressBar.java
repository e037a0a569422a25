package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.report.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Redraws the progress line while an operation lasts, if standard error is a terminal. */
final class ProgressBar {
  private static final int FIRST_FRAME_MILLIS = 400;
  private static final int FRAME_MILLIS = 125;
  private static final int CHARACTER_DEVICE = 2;

  private final Console console;
  private final CountDownLatch stopped = new CountDownLatch(1);

  ProgressBar(Console console) {
    this.console = console;
  }

  void start(Progress progress) {
    if (!"dumb".equals(System.getenv("TERM"))) {
      Thread.ofPlatform().daemon().name("stet-progress").start(() -> draw(progress));
    }
  }

  /** Erases the line for good. */
  synchronized void stop() {
    stopped.countDown();
    console.status("");
  }

  private void draw(Progress progress) {
    try {
      if (stopped.await(FIRST_FRAME_MILLIS, TimeUnit.MILLISECONDS)
          || !mayBeTerminal("/dev/stderr")) {
        return;
      }
      for (TerminalSize size = TerminalSize.now(); size != null; size = TerminalSize.now()) {
        show(ProgressLine.withItems(progress.now(), size.columns(), size.rows()));
        if (stopped.await(FRAME_MILLIS, TimeUnit.MILLISECONDS)) {
          return;
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void show(String line) {
    if (stopped.getCount() > 0) {
      console.status(line);
    }
  }

  /** Rules out files, pipes and /dev/null by a stat, since linking the ioctl is slow. */
  static boolean mayBeTerminal(String stream) {
    Path path = Path.of(stream);
    try {
      int fileType = (Integer) Files.getAttribute(path, "unix:mode") >> 12;
      return fileType == CHARACTER_DEVICE && !Files.isSameFile(path, Path.of("/dev/null"));
    } catch (IOException _) {
      return false;
    }
  }
}
