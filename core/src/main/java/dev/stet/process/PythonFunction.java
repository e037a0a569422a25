package dev.stet.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.stet.recipe.Invocation;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job's {@code function}. It is a worker that stet ships, and that the job's Python runs. */
record PythonFunction(Settings job, String source, String name) {
  /** What the worker prints before each answer. */
  static final String MARK = "\u001Estet-answer ";

  /** Null for a job without a function. */
  static @Nullable PythonFunction of(Settings job) {
    String given = job.get(Keys.FUNCTION).orElse(null);
    int colon = given == null ? -1 : given.lastIndexOf(':');
    return given == null
        ? null
        : new PythonFunction(job, given.substring(0, colon), given.substring(colon + 1));
  }

  /** The worker is an argument, so that it needs no file on a Slurm node or in a container. */
  Invocation startedBy(Invocation python) throws IOException {
    try (InputStream worker =
        requireNonNull(PythonFunction.class.getResourceAsStream("function_worker.py"))) {
      return ((Invocation.Program) python)
          .with(List.of("-c", new String(worker.readAllBytes(), UTF_8), source, name));
    }
  }

  /** What this worker is told with each item, beyond what any worker is. */
  Map<String, Object> fields() {
    return Map.of("params", job.get(Keys.PARAMS), "typed", job.get(Keys.TYPED_NAMES));
  }

  /** The call as a message shows it. */
  String show(String python) {
    return python + " (calling " + source + ":" + name + ")";
  }
}
