package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.fingerprint.Stat;
import dev.stet.recipe.NamedFiles;
import dev.stet.settings.Keys;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the named, reported and traced dependencies of the items that one lane runs. */
public final class DependencyFinder {
  /**
   * Makes a new file beside the outputs, and returns its stamp. That tells the time of their file
   * system.
   */
  @FunctionalInterface
  public interface ClockProbe {
    Stat stampNewFile() throws IOException;
  }

  /** The dependencies of one try, and why its result is void, if it is. */
  public record FoundInTry(FoundDependencies found, @Nullable String objection) {}

  /** A named file, as it was before the command. */
  private record Named(String name, boolean mayBeWritten, @Nullable Stat before) {}

  private final JobDependencies job;
  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final ClockProbe probe;
  private final boolean worker;
  private final boolean lastTry;
  private final Consumer<String> warn;

  /** What a worker has used for earlier items. It may still hold that in memory. */
  private final Map<String, Dependency> carried = new LinkedHashMap<>();

  /** A worker may still use its last input after it has answered for it. */
  private OwnPaths previous;

  /** The named files of each item of the current command. */
  private List<List<Named>> named = List.of();

  private Coverage carriedCoverage = Coverage.FULL;
  private @Nullable String carriedObjection;
  private long beganNanos;
  private long beganMillis;

  DependencyFinder(JobDependencies job, ClockProbe probe, boolean lastTry, Consumer<String> warn) {
    this.job = job;
    this.probe = probe;
    this.lastTry = lastTry;
    this.warn = warn;
    files = job.files;
    paths = files.paths;
    worker = job.settings.get(Keys.WORKER);
    previous = new OwnPaths(paths);
  }

  /** Stamps the named files of one command's items. Call it just before the command starts. */
  public void begin(List<Input> inputs) throws IOException {
    named = new ArrayList<>();
    Map<String, Named> stamped = new HashMap<>();
    for (Input input : inputs) {
      List<Named> own = new ArrayList<>();
      for (NamedFiles.Mention file :
          job.namedFiles.beforeCommand(input.key(), paths.inSrc(input.path()))) {
        Named same = stamped.get(file.path());
        if (same == null || same.mayBeWritten != file.mayBeWritten()) {
          String name = paths.nameOf(file.path());
          same = new Named(name, file.mayBeWritten(), files.stat(name));
          stamped.put(file.path(), same);
        }
        own.add(same);
      }
      named.add(own);
    }
    if (!worker || beganNanos == 0) {
      beganNanos = System.nanoTime();
      beganMillis = job.settings.clock().millis();
    }
  }

  /**
   * Returns what each item depends on. Call it once the command has ended, even if it failed, since
   * a worker keeps what it has read.
   *
   * @param hasResult whether the command made anything of an input
   */
  public List<FoundInTry> end(
      List<Input> inputs,
      List<String> mainOutputs,
      Predicate<Input> hasResult,
      Trace trace,
      List<String> reported)
      throws IOException {
    if (trace.coverage() == Coverage.OFF
        && reported.isEmpty()
        && carried.isEmpty()
        && named.stream().allMatch(this::areAbsent)) {
      return Collections.nCopies(
          inputs.size(), new FoundInTry(job.withVariables(FoundDependencies.NONE), null));
    }
    if (inputs.size() == 1) {
      return List.of(ofItem(inputs.getFirst(), mainOutputs.getFirst(), trace, reported));
    }

    Set<String> allNamed = new HashSet<>();
    named.forEach(own -> allNamed.addAll(pathsOf(own)));
    FellowInputs fellows = new FellowInputs(files, inputs, mainOutputs, allNamed);
    fellows.findNeighbours(trace, hasResult);
    fellows.addReported(reported, job.runsCommands());
    TraceAnalysis analysis =
        analyse(trace, fellows::isOwn, fellows::holdsInput, mainOutputs.getFirst(), reported);
    return ofBatch(inputs, mainOutputs, fellows, analysis, trace.coverage());
  }

  private boolean areAbsent(List<Named> own) {
    return own.stream().allMatch(file -> file.before == null && files.stat(file.name) == null);
  }

  private Set<String> pathsOf(List<Named> own) {
    return own.stream().map(file -> paths.path(file.name)).collect(Collectors.toSet());
  }

  private FoundInTry ofItem(Input input, String mainOutput, Trace trace, List<String> reported)
      throws IOException {
    OwnPaths own = new OwnPaths(paths, input, mainOutput);
    OwnPaths before = previous;
    previous = worker ? own : previous;
    TraceAnalysis analysis =
        analyse(
            trace,
            own.or(before),
            folder -> own.isBelow(folder) || before.isBelow(folder),
            mainOutput,
            reported);
    List<Dependency> namedFacts =
        namedFacts(named.getFirst(), own, analysis, new IdentityHashMap<>());
    namedFacts.forEach(fact -> analysis.found.remove(fact.name()));
    Coverage coverage = worker ? carry(input, own, analysis, trace.coverage()) : trace.coverage();
    return finding(namedFacts, List.copyOf(analysis.found.values()), coverage, analysis);
  }

  /** Most facts are every item's, so only the rest are looked at for each. */
  private List<FoundInTry> ofBatch(
      List<Input> inputs,
      List<String> mainOutputs,
      FellowInputs fellows,
      TraceAnalysis analysis,
      Coverage coverage) {
    List<Dependency> common = new ArrayList<>();
    List<Map.Entry<Dependency, String>> ofSome = new ArrayList<>();
    for (Dependency fact : analysis.found.values()) {
      String path = paths.path(fact.name());
      if (fellows.concerns(path)) {
        ofSome.add(Map.entry(fact, path));
      } else {
        common.add(fact);
      }
    }

    // A named file may void the command, so those come first. Many items name the same one.
    IdentityHashMap<Named, Optional<Dependency>> known = new IdentityHashMap<>();
    List<OwnPaths> owns = new ArrayList<>();
    List<List<Dependency>> namedFacts = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      owns.add(new OwnPaths(paths, inputs.get(i), mainOutputs.get(i)));
      namedFacts.add(namedFacts(named.get(i), owns.get(i), analysis, known));
    }

    // Items that share one finding are stored with less work.
    FoundInTry plain = finding(List.of(), common, coverage, analysis);
    List<FoundInTry> findings = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      Set<String> ownNamed = pathsOf(named.get(i));
      List<Dependency> facts = namedFacts.get(i);
      List<Dependency> others = new ArrayList<>(common);
      for (Map.Entry<Dependency, String> fact : ofSome) {
        if (fellows.belongsTo(owns.get(i), ownNamed, fact.getKey(), fact.getValue())
            && facts.stream().noneMatch(file -> file.name().equals(fact.getKey().key()))) {
          others.add(fact.getKey());
        }
      }
      boolean isPlain = facts.isEmpty() && others.size() == common.size();
      findings.add(isPlain ? plain : finding(facts, others, coverage, analysis));
    }
    return findings;
  }

  private TraceAnalysis analyse(
      Trace trace,
      Predicate<String> isOwn,
      Predicate<String> holdsInput,
      String mainOutput,
      List<String> reported)
      throws IOException {
    TraceAnalysis analysis =
        new TraceAnalysis(job, trace, isOwn, holdsInput, mainOutput.isEmpty(), lastTry);
    if (analysis.contested != null) {
      job.noteContest();
      warn.accept(SharedFiles.warning(analysis.contested));
    }
    addReported(reported, isOwn, analysis);
    return analysis;
  }

  private List<Dependency> namedFacts(
      List<Named> ofItem,
      OwnPaths own,
      TraceAnalysis analysis,
      IdentityHashMap<Named, Optional<Dependency>> known) {
    List<Dependency> facts = new ArrayList<>();
    for (Named file : ofItem) {
      if (!own.test(paths.path(file.name))) {
        known
            .computeIfAbsent(file, _ -> Optional.ofNullable(namedFact(file, analysis)))
            .ifPresent(facts::add);
      }
    }
    return facts;
  }

  private FoundInTry finding(
      List<Dependency> namedFacts,
      List<Dependency> others,
      Coverage coverage,
      TraceAnalysis analysis) {
    return new FoundInTry(
        job.withVariables(
            new FoundDependencies(
                namedFacts,
                others,
                coverage,
                analysis.left,
                analysis.maybeEdited,
                List.copyOf(analysis.scratch))),
        analysis.objection);
  }

  /** Tells whether a whole trace shows that the command did not open an input. */
  public Predicate<Input> unreadIn(Trace trace) {
    Set<String> opened = new HashSet<>();
    for (Access access : trace.accesses()) {
      if (access.use() != Access.Use.LOOK) {
        Collections.addAll(opened, access.spelled(), access.real());
      }
    }
    return input ->
        trace.coverage() == Coverage.FULL && !opened.contains(paths.inSrc(input.path()));
  }

  /** A file that the command wrote into {@code out} by itself, as people see its name, or null. */
  public @Nullable String writtenIntoOut(Trace trace) {
    for (Access access : trace.accesses()) {
      if (access.use().writes() && paths.isInOut(access.real())) {
        Stat now = files.stat(access.real());
        if (now != null && now.isFile()) {
          return paths.name(access.real(), access.path());
        }
      }
    }
    return null;
  }

  /** Tells whether an input is a file that one of these records depends on. */
  public Predicate<Input> readBy(List<Dependencies> records) {
    Set<Long> sets = new HashSet<>();
    Set<String> read = new HashSet<>();
    for (Dependencies recorded : records) {
      for (Dependency fact :
          sets.add(recorded.shared()) ? recorded.all(job.sets) : recorded.own()) {
        if (fact.isContent() && !fact.isSystem()) {
          read.add(paths.path(fact.name()));
        }
      }
    }
    return input ->
        input.allMembers().stream()
            .anyMatch(member -> read.contains(paths.inSrc(input.pathOf(member))));
  }

  /** The work of another step that the last command should have waited for, or null. */
  public @Nullable Upstream waitsFor(FoundDependencies found) {
    return job.waitsForUsed(found, beganNanos);
  }

  /**
   * Finds what the {@code after} line used. The outputs are left out, since their list covers them.
   */
  public static FoundInTry ofAfter(JobDependencies job, Trace trace) {
    TraceAnalysis analysis =
        new TraceAnalysis(job, trace, job.files.paths::isOutput, _ -> false, true, true);
    List<Dependency> facts = new ArrayList<>(analysis.found.values());
    CountedVariables variables = job.variablesOfAfter();
    facts.add(variables.fact(variables.namedIn(facts)));
    return new FoundInTry(
        new FoundDependencies(List.of(), facts, trace.coverage()), analysis.objection);
  }

  /** Returns null for a file that is absent. Its template gives its name again in each run. */
  private @Nullable Dependency namedFact(Named file, TraceAnalysis analysis) {
    Stat now = files.stat(file.name);
    String real = paths.real(paths.path(file.name));
    boolean same = files.isAsBefore(file.name, file.before, now);
    Dependency like = Dependency.at(file.name, Dependency.Role.PROJECT);
    if (analysis.wrote(real)) {
      return analysis.found.getOrDefault(
          file.name, like.with(Dependency.Kind.WRITTEN, Dependency.NO_VALUE));
    }
    if (!same && analysis.found.containsKey(file.name)) {
      // The trace has shown whether the command only touched the file.
      return analysis.found.get(file.name);
    }
    if (!same && file.mayBeWritten) {
      analysis.maybeEdited.add(file.name);
      return like.with(Dependency.Kind.WRITTEN, Dependency.NO_VALUE);
    }
    Dependency fact = now == null || !now.isFile() ? like : files.observeAgain(like);
    Reading reading = fact.reading();
    if (!same
        || (reading != null
            && file.before != null
            && !reading.stamp().sameMtime(file.before.stamp()))) {
      analysis.voidFor(file.name);
    }
    return fact.isFile() ? fact : null;
  }

  private void addReported(List<String> reported, Predicate<String> isOwn, TraceAnalysis analysis)
      throws IOException {
    Stat newFile = null;
    for (String given : reported) {
      String path = paths.path(paths.nameOf(given));
      Access access =
          new Access(
              given.startsWith("/") ? given : paths.path(".") + "/./" + given,
              path,
              Access.Use.READ,
              null,
              null);
      Dependency like = Dependency.at(paths.name(access), paths.roleOf(path));
      if (analysis.found.containsKey(like.name())
          || isOwn.test(path)
          || paths.isStets(path)
          || DependencyPaths.isKernels(path)
          || paths.isExcluded(like.name())
          || analysis.wrote(path)) {
        continue;
      }
      DependencyFiles.Observation seen = files.observe(like);
      Dependency fact = files.current(like);
      analysis.addUnderEachName(fact, List.of(access));
      if (fact.kind() == Dependency.Kind.FOLDER) {
        Dependency names =
            files.current(
                like.with(
                    paths.isBusy(path) ? Dependency.Kind.BUSY_NAMES : Dependency.Kind.NAMES,
                    Dependency.NO_VALUE));
        analysis.found.putIfAbsent(names.key(), names);
      }
      // A fact from before the command is checked again with the batch. A later one may be too new.
      boolean absent = fact.kind() == Dependency.Kind.ABSENT;
      if (seen.knownAt() - beganNanos > 0 && (absent || fact.reading() != null)) {
        newFile = newFile == null ? probe.stampNewFile() : newFile;
        // A file that went meanwhile has left its trace in the times of the folder above it.
        if (mayBeNewer(
            absent ? Names.whole(RealPaths.nearestExisting(paths.locate(path))) : path, newFile)) {
          analysis.voidFor(like.name());
        }
      }
    }
  }

  /**
   * Whether a file may have been written since the command began, by the clock of its file system.
   */
  private boolean mayBeNewer(String path, Stat newFile) {
    Stat file = files.stat(path);
    if (file == null) {
      return true;
    }
    long millis = job.settings.clock().millis();
    long elapsed =
        Math.max(
            System.nanoTime() - beganNanos, TimeUnit.MILLISECONDS.toNanos(millis - beganMillis));
    long now =
        file.device() == newFile.device()
            ? newFile.stamp().mtime()
            : TimeUnit.MILLISECONDS.toNanos(millis);
    return !file.stamp().isTickOverAt(now - elapsed);
  }

  /** Adds what the worker used earlier. What it looked for beside one input bears on no other. */
  private Coverage carry(Input input, OwnPaths own, TraceAnalysis analysis, Coverage coverage) {
    String beside = paths.inSrc(Names.withoutExtension(input.path()));
    analysis.found.forEach(
        (key, fact) -> {
          if (fact.isFile() || !paths.path(fact.name()).startsWith(beside)) {
            carried.putIfAbsent(key, fact);
          }
        });
    carried.forEach(
        (key, fact) -> {
          if (fact.kind() != Dependency.Kind.OTHER_NAMES || own.isBelow(paths.path(fact.name()))) {
            analysis.found.put(key, fact);
          }
        });
    carriedObjection = carriedObjection == null ? analysis.objection : carriedObjection;
    analysis.objection = carriedObjection;
    carriedCoverage = coverage == Coverage.FULL ? carriedCoverage : coverage;
    return carriedCoverage;
  }
}
