package dev.stet.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns SIGINT, SIGTERM and SIGHUP into an interrupt of the main thread, and keeps the JVM alive
 * until that has ended its children and said what it finished.
 */
final class Signals extends Thread {
  /** A read from a dead share may never return. State survives an exit at any moment. */
  private static final int PATIENCE_SECONDS = 30;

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

  @Override
  public void run() {
    main.interrupt();
    try {
      if (!done.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        System.err.println("stet: the run did not stop in time. The next run will tidy up.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Lets the JVM go. Returns whether a signal came, in which case the JVM sets the status. */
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
