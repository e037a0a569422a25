package dev.stet.engine;

import dev.stet.files.Faults;
import dev.stet.process.Cancellation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;

/** The work of one step, on a thread of its own. */
record StepThread(Thread thread, FutureTask<Boolean> result) {
  static StepThread start(Cancellation.Task work) {
    FutureTask<Boolean> result = new FutureTask<>(work.withResult()::run);
    return new StepThread(Thread.ofPlatform().name("stet-step").start(result), result);
  }

  /** Waits until all have ended, and then throws the first fault. */
  static void awaitAll(List<StepThread> all, Cancellation cancellation)
      throws IOException, InterruptedException {
    for (StepThread each : all) {
      each.thread.join();
    }
    cancellation.check();
    for (StepThread each : all) {
      Faults.await(each.result);
    }
  }
}
