package dev.stet.spec;

import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Runner;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A {@link Spec} in the making. Every default is here. */
public final class Draft {
  public Path directory;
  private final Path src;
  public @Nullable Path out;
  public @Nullable Path state;
  public final List<String> include = new ArrayList<>();
  public final List<String> exclude = new ArrayList<>();
  public final List<String> only = new ArrayList<>();
  public final List<String> companions = new ArrayList<>();
  public String outName = "{path}";
  public @Nullable Work work;
  public boolean stdout;
  public boolean worker;
  public @Nullable String undo;
  public @Nullable String after;
  public final Map<String, String> params = new HashMap<>();
  public final Map<String, String> env = new HashMap<>();
  public final List<String> depends = new ArrayList<>();
  public final List<String> dependsEnv = new ArrayList<>();
  public @Nullable String probe;
  public @Nullable String recipeVersion;
  public Check check = Check.HASH;
  public Duration audit = Duration.ofDays(7);
  public boolean checkOutputs = true;
  public OnDelete onDelete = OnDelete.KEEP;
  public double guard = 0.5;
  public int jobs = Runtime.getRuntime().availableProcessors();
  public int readers;
  public @Nullable Duration timeout;
  public @Nullable Duration maxTime;
  public Duration settle = Duration.ZERO;
  public boolean allowEmpty;
  public @Nullable String validate;
  public @Nullable String failOnStderr;
  public boolean reuse;
  public Runner runner = Runner.LOCAL;
  public final List<String> slurmArgs = new ArrayList<>();
  public InstantSource clock = InstantSource.system();
  public String name = "";

  public Draft(Path src) {
    this.src = src;
    directory = src.getFileSystem().getPath("");
  }

  /** The settings as they stand, if they pass the {@link Rules}. */
  public Spec finish() {
    Path home = directory.toAbsolutePath();
    Path outputs = out == null ? null : home.resolve(out);
    Path shared = (outputs == null ? home : outputs).resolve(".stet");
    Spec spec =
        new Spec(
            home,
            home.resolve(src),
            Optional.ofNullable(outputs),
            state != null ? home.resolve(state) : shared.resolve(name),
            List.copyOf(include),
            List.copyOf(exclude),
            List.copyOf(only),
            List.copyOf(companions),
            outName,
            Optional.ofNullable(work),
            stdout,
            worker,
            Optional.ofNullable(undo),
            Optional.ofNullable(after),
            Collections.unmodifiableMap(new TreeMap<>(params)),
            Collections.unmodifiableMap(new TreeMap<>(env)),
            List.copyOf(depends),
            List.copyOf(dependsEnv),
            Optional.ofNullable(probe),
            Optional.ofNullable(recipeVersion),
            check,
            audit,
            checkOutputs,
            onDelete,
            guard,
            jobs,
            readers,
            Optional.ofNullable(timeout),
            Optional.ofNullable(maxTime),
            settle,
            allowEmpty,
            Optional.ofNullable(validate),
            Optional.ofNullable(failOnStderr),
            reuse,
            runner,
            List.copyOf(slurmArgs),
            clock);
    Rules.check(spec);
    return spec;
  }
}
