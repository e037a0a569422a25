package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import dev.stet.recipe.NamedFiles;
import dev.stet.report.Tracing;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import dev.stet.store.JobFolders;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the named, reported and traced dependencies of the items that one lane runs. */
public final class DependencyFinder {
  /** A file system's clock may lag by a tick, which is two seconds at the coarsest. */
  private static final long FINE_TICK_NANOS = 20_000_000;

  private static final long COARSE_TICK_NANOS = 2_100_000_000;

  /**
   * Makes a new file beside the outputs, and returns its stamp. That tells the time of their file
   * system.
   */
  @FunctionalInterface
  public interface ClockProbe {
    Stat stampNewFile() throws IOException;
  }

  /** A named file, as it was before the command. */
  private record Named(String name, boolean mayBeWritten, @Nullable Stat before) {}

  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final NamedFiles namedFiles;
  private final InstantSource clock;
  private final ClockProbe probe;
  private final boolean worker;
  private final boolean lastTry;

  /** What a worker has used for earlier items. It may still hold that in memory. */
  private final Map<String, Dependency> carried = new LinkedHashMap<>();

  private List<Named> named = List.of();

  /** A worker may still use its last input after it has answered for it. */
  private Predicate<String> isPreviousItems = _ -> false;

  private Tracing carriedTracing = Tracing.TRACED;
  private @Nullable String carriedChange;
  private long beganNanos;
  private long beganMillis;
  private @Nullable String changed;

  DependencyFinder(
      DependencyFiles files,
      NamedFiles namedFiles,
      Settings job,
      ClockProbe probe,
      boolean lastTry) {
    this.files = files;
    this.namedFiles = namedFiles;
    this.probe = probe;
    this.lastTry = lastTry;
    paths = files.paths();
    clock = job.clock();
    worker = job.get(Keys.WORKER);
  }

  /** Stamps the item's named files. Call it just before the command starts. */
  public void begin(Input input) throws IOException {
    named = new ArrayList<>();
    for (NamedFiles.Mention file :
        namedFiles.beforeCommand(input.key(), paths.inSrc(input.path()))) {
      String name = paths.nameOf(file.path());
      named.add(new Named(name, file.mayBeWritten(), files.stat(name)));
    }
    if (!worker || beganNanos == 0) {
      beganNanos = System.nanoTime();
      beganMillis = clock.millis();
    }
  }

  /**
   * Call it once the command has ended, even if it failed, since a worker keeps what it has read.
   */
  public FoundDependencies end(Input input, String mainOutput, Trace trace, List<String> reported)
      throws IOException {
    if (named.stream().allMatch(file -> file.before == null && files.stat(file.name) == null)
        && trace.tracing() == Tracing.OFF
        && reported.isEmpty()
        && carried.isEmpty()) {
      return FoundDependencies.NONE;
    }
    Predicate<String> isThisItems = new OwnPaths(paths, input, mainOutput);
    Predicate<String> isOwn = isThisItems.or(isPreviousItems);
    isPreviousItems = worker ? isThisItems : isPreviousItems;
    TraceAnalysis analysis = new TraceAnalysis(files, isOwn, lastTry);
    analysis.analyse(trace.accesses());
    changed = trace.interrupted() ? "a call" : analysis.changed;
    Map<String, Dependency> others = analysis.found;
    addReported(reported, isOwn, analysis, others);
    List<Dependency> namedFacts = new ArrayList<>();
    for (Named file : named) {
      Dependency fact = isThisItems.test(paths.path(file.name)) ? null : namedFact(file, analysis);
      if (fact != null) {
        namedFacts.add(fact);
        others.remove(file.name);
      }
    }
    Tracing tracing = worker ? carry(input, others, trace.tracing()) : trace.tracing();
    return new FoundDependencies(
        namedFacts, List.copyOf(others.values()), tracing, analysis.maybeEdited, changed);
  }

  /**
   * Finds what the {@code after} line used. The outputs are left out, since their list covers them.
   */
  public static FoundDependencies ofAfter(DependencyFiles files, Trace trace) {
    String out = files.paths().inOut("");
    TraceAnalysis analysis =
        new TraceAnalysis(files, path -> out != null && path.startsWith(out), true);
    analysis.analyse(trace.accesses());
    return new FoundDependencies(
        List.of(),
        List.copyOf(analysis.found.values()),
        trace.tracing(),
        List.of(),
        analysis.changed);
  }

  /** Returns null for a file that is absent. Its template gives its name again in each run. */
  private @Nullable Dependency namedFact(Named file, TraceAnalysis analysis) {
    Stat now = files.stat(file.name);
    boolean same = TraceAnalysis.isAsBefore(file.name, file.before, now);
    Dependency absent = Dependency.of(file.name, Dependency.Kind.ABSENT, false);
    if (analysis.wrote(paths.real(paths.path(file.name))) || (!same && file.mayBeWritten)) {
      analysis.maybeEdited.add(file.name);
      files.noteWritten(file.name, false);
      return Dependency.of(file.name, Dependency.Kind.WRITTEN, false);
    }
    changed = same ? changed : file.name;
    if (now == null || !now.isFile()) {
      return null;
    }
    Dependency fact = files.current(absent, false);
    fact =
        fact.reading() != null && fact.reading().stamp().sameStat(now.stamp())
            ? fact
            : files.observeAgain(fact);
    if (fact.reading() != null
        && file.before != null
        && !fact.reading().stamp().sameMtime(file.before.stamp())) {
      changed = file.name;
    }
    return fact.isFile() ? fact : null;
  }

  private void addReported(
      List<String> reported,
      Predicate<String> isOwn,
      TraceAnalysis analysis,
      Map<String, Dependency> into)
      throws IOException {
    Stat newFile = null;
    for (String given : reported) {
      String name = paths.nameOf(given);
      String path = paths.path(name);
      if (into.containsKey(name)
          || isOwn.test(path)
          || paths.isIgnored(path)
          || paths.isExcluded(name)
          || analysis.wrote(path)) {
        continue;
      }
      DependencyFiles.Observation seen =
          files.observe(Dependency.of(name, Dependency.Kind.ABSENT, paths.isSystem(path)), false);
      Dependency fact = seen.fact();
      into.put(name, fact);
      if (fact.kind() == Dependency.Kind.FOLDER) {
        Dependency names =
            files.current(Dependency.of(name, Dependency.Kind.NAMES, fact.system()), false);
        into.put(names.key(), names);
      }
      // A fact from before the command is checked again with the batch. A later one may be too new.
      boolean absent = fact.kind() == Dependency.Kind.ABSENT;
      if (seen.knownAt() - beganNanos > 0 && (absent || fact.reading() != null)) {
        newFile = newFile == null ? probe.stampNewFile() : newFile;
        // A file that went meanwhile has left its trace in the times of the folder above it.
        changed = mayBeNewer(absent ? nearestFolder(path) : name, newFile) ? name : changed;
      }
    }
  }

  private String nearestFolder(String path) {
    return Names.whole(JobFolders.nearestExisting(paths.locate(path)));
  }

  /**
   * Whether a file may have been written since the command began, by the clock of its file system.
   */
  private boolean mayBeNewer(String name, Stat newFile) {
    Stat file = files.stat(name);
    if (file == null) {
      return true;
    }
    long elapsed =
        Math.max(
            System.nanoTime() - beganNanos,
            TimeUnit.MILLISECONDS.toNanos(clock.millis() - beganMillis));
    long now =
        file.device() == newFile.device()
            ? newFile.stamp().mtime()
            : TimeUnit.MILLISECONDS.toNanos(clock.millis());
    long written = Math.max(file.stamp().mtime(), file.stamp().ctime());
    return written
        >= now - elapsed - (written % 10_000_000 == 0 ? COARSE_TICK_NANOS : FINE_TICK_NANOS);
  }

  /** Adds what the worker used earlier. What it looked for beside one input bears on no other. */
  private Tracing carry(Input input, Map<String, Dependency> others, Tracing tracing) {
    String beside = paths.inSrc(Names.join(Names.folder(input.path()), Names.stem(input.path())));
    others.forEach(
        (key, fact) -> {
          if (fact.isFile() || !paths.path(fact.name()).startsWith(beside)) {
            carried.putIfAbsent(key, fact);
          }
        });
    others.putAll(carried);
    carriedChange = carriedChange == null ? changed : carriedChange;
    changed = carriedChange;
    carriedTracing = tracing == Tracing.TRACED ? carriedTracing : tracing;
    return carriedTracing;
  }
}
