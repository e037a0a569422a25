package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.stet.cli.text.Console;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Progress;
import dev.stet.report.Summary;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Adds a progress bar to a view, if the operation lasts and standard error is a terminal. */
final class WithProgress implements RunView {
  private static final int FIRST_FRAME_MILLIS = 400;
  private static final int FRAME_MILLIS = 125;
  private static final int FRAMES_PER_MEASURE = 8;
  private static final int USUAL_WIDTH = 80;

  private final RunView view;
  private final Console console;
  private final CountDownLatch over = new CountDownLatch(1);

  private WithProgress(RunView view, Console console) {
    this.view = view;
    this.console = console;
  }

  static RunView around(RunView view, Console console) {
    return "dumb".equals(System.getenv("TERM")) ? view : new WithProgress(view, console);
  }

  @Override
  public void started(String recipe, Progress progress) {
    view.started(recipe, progress);
    Thread.ofPlatform().daemon().name("stet-progress").start(() -> draw(progress));
  }

  @Override
  public void planned(Plan plan) {
    view.planned(plan);
  }

  @Override
  public void item(Item item) {
    view.item(item);
  }

  @Override
  public void warning(String message) {
    view.warning(message);
  }

  @Override
  public void finished(Summary summary) {
    erase();
    view.finished(summary);
  }

  @Override
  public void end(boolean completed) {
    erase();
    view.end(completed);
  }

  private void draw(Progress progress) {
    try {
      int width = 0;
      for (long frame = 0;
          !over.await(frame == 0 ? FIRST_FRAME_MILLIS : FRAME_MILLIS, TimeUnit.MILLISECONDS);
          frame++) {
        width = frame % FRAMES_PER_MEASURE == 0 ? terminalWidth() : width;
        if (width == 0) {
          return;
        }
        show(ProgressLine.of(progress.now(), width));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void show(String line) {
    if (over.getCount() > 0) {
      console.status(line);
    }
  }

  private synchronized void erase() {
    over.countDown();
    console.status("");
  }

  /** Standard error's columns, or 0 if it is no terminal. Java itself can tell neither. */
  private static int terminalWidth() {
    ProcessBuilder stty =
        new ProcessBuilder("/bin/sh", "-c", "test -t 2 && echo terminal && stty size <&2 2>&1")
            .redirectInput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT);
    try (InputStream answer = stty.start().getInputStream()) {
      String text = new String(answer.readAllBytes(), US_ASCII).strip();
      String last = text.substring(text.lastIndexOf(' ') + 1);
      return text.isEmpty()
          ? 0
          : last.matches("[1-9]\\d{0,4}") ? Integer.parseInt(last) : USUAL_WIDTH;
    } catch (IOException noShell) {
      return 0;
    }
  }
}
