package dev.stet.process;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.job.Action;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Calls Java code on a thread of its own, so that it can be timed out and can interrupt nothing.
 */
record ActionRunner(Settings job, Action action) implements ItemRunner {
  private static final Duration GRACE = Duration.ofSeconds(2);

  @Override
  public CallResult run(Call call) throws IOException, InterruptedException {
    CallTask task = taskFor(call, ConcurrentHashMap.newKeySet());
    FutureTask<CallResult> result =
        new FutureTask<>(
            () -> {
              action.run(task);
              return resultOf(task);
            });
    Thread thread = Thread.ofPlatform().daemon().name("stet-action").start(result);
    Deadline deadline = Deadline.after(job.get(Keys.TIMEOUT));
    try {
      return result.get(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      StringWriter trace = new StringWriter();
      cause.printStackTrace(new PrintWriter(trace));
      return CallResult.failed("the action threw " + cause, trace.toString());
    } catch (TimeoutException _) {
      return CallResult.failed("the action " + deadline.missed(), "");
    } finally {
      if (result.cancel(true)) {
        thread.join(GRACE);
      }
    }
  }

  private CallTask taskFor(Call call, Set<Path> read) {
    return new CallTask(
        call,
        job.cpus(),
        call.values().params(),
        new ConcurrentSkipListMap<>(),
        read,
        call.batch().stream().map(item -> taskFor(item, read)).toList());
  }

  /** This runs on the action's thread, since a fact's {@code toString} is the user's code. */
  private CallResult resultOf(CallTask task) {
    try {
      List<String> reads =
          task.read.stream()
              .map(file -> Names.whole(job.directory().resolve(file)))
              .sorted()
              .toList();
      Map<String, Object> facts = new TreeMap<>(task.facts);
      for (CallTask item : task.items) {
        if (!item.facts.isEmpty()) {
          facts.put(item.call.values().in(), item.facts);
        }
      }
      return new CallResult(null, () -> "", "", Facts.write(facts), reads);
    } catch (IllegalArgumentException e) {
      return CallResult.failed("the action's facts cannot be stored: " + e.getMessage(), "");
    }
  }

  private record CallTask(
      Call call,
      int cpus,
      Map<String, String> params,
      Map<String, Object> facts,
      Set<Path> read,
      List<CallTask> items)
      implements Action.Task {
    @Override
    public String path() {
      requireOneItem();
      return call.values().path();
    }

    @Override
    public Path in() {
      requireOneItem();
      if (call.values().in().isEmpty()) {
        throw new IllegalStateException(
            call.values().members().isEmpty()
                ? "the job has no input"
                : "the item is a group. Use members().");
      }
      return call.inputs().getFirst();
    }

    @Override
    public List<Path> members() {
      return call.inputs();
    }

    @Override
    public Path out() {
      requireOneItem();
      if (call.out() == null) {
        throw new IllegalStateException("the job has no output folder. Set out.");
      }
      return call.out();
    }

    @Override
    public void fact(String name, Object value) {
      facts.put(name, value);
    }

    @Override
    public void reads(Path file) {
      // The items of a batch share this set, and to the others this input would be a dependency.
      if (!call.inputs().equals(List.of(file))) {
        read.add(file);
      }
    }

    @Override
    public int attempt() {
      return call.place().attempt();
    }

    @Override
    public List<Action.Task> batch() {
      return items.isEmpty() ? List.of(this) : List.copyOf(items);
    }

    private void requireOneItem() {
      if (!items.isEmpty()) {
        throw new IllegalStateException("the job has batch. Use the items of task.batch().");
      }
    }
  }
}
