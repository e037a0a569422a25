package dev.stet.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.job.OnDelete;
import dev.stet.job.StetException;
import dev.stet.manifest.Manifest;
import dev.stet.report.CacheStatus;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.PipelineSteps;
import dev.stet.steps.Step;
import dev.stet.store.JobFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The cache of one job or pipeline, in {@code .stet} beside its job file. It holds the outputs that
 * runs have replaced, and the {@link UndoLog}. Only the holder of the job's lock changes it. No
 * fault in it stops a run. It is thread-safe.
 */
public final class PrivateCache {
  private static final long LEAST_LIMIT = 1_000_000_000;
  private static final Duration LONGEST_KEPT = Duration.ofDays(14);
  private static final int SHARE_OF_FREE_SPACE = 10;

  /**
   * A file that says whose cache this is: it has the job file's name, or else that of {@code src}.
   */
  private static final String OWNER = "job";

  /** The set-gid bit and the group's right to write, which mark a folder that a team shares. */
  private static final int OF_TEAM = 02020;

  final FolderStore store;
  final CacheRecords records;
  final InstantSource clock;
  final GoneInputs gone = new GoneInputs(this);
  final long expiredBefore;

  /** How many logged changes may or may not have been made. */
  final AtomicLong unsettledChanges = new AtomicLong();

  private final PipelineSteps job;
  private final List<Step> steps;
  private final Path directory;
  private final Path folder;
  private final long began;
  private final UndoLog log;
  private final Map<String, UndoLog.OfStep> notes = new ConcurrentHashMap<>();

  private volatile @Nullable Boolean exists;
  private boolean isLogLost;
  private boolean hasWorked;
  private volatile boolean hasChangedOutput;
  private boolean hasGivenWay;

  /** It looks at no file. */
  public PrivateCache(PipelineSteps job) {
    this.job = job;
    Settings shared = job.shared();
    steps = job.all().stream().filter(step -> !step.isRecordJob()).toList();
    clock = shared.clock();
    began = clock.millis();
    directory = shared.directory();
    String address = shared.get(Keys.STATE_ADDRESS);
    String state = address.isEmpty() ? CacheKeys.nameInProject(job.state(), directory) : address;
    folder = directory.resolve(JobFolders.PRIVATE_CACHES).resolve(Ids.hexOf(state));
    store =
        new FolderStore(
            folder,
            steps.stream().flatMap(step -> step.settings().localOut().stream()).toList(),
            true,
            () -> isOfTeam() ? "rwxrwx---" : "rwx------");
    expiredBefore = began - LONGEST_KEPT.toMillis();
    records = new CacheRecords(store, new Eviction(store, true, clock, expiredBefore));

    log = new UndoLog(folder, began);
  }

  /** Whether a step's replaced outputs come here. */
  public static boolean takesOutputsOf(Settings step) {
    return !step.isCacheOff() && step.localOut().isPresent() && !step.get(Keys.TEMPORARY);
  }

  static boolean serves(Settings step) {
    return takesOutputsOf(step) && Caches.mayServe(step);
  }

  /** A step whose results a shared cache gets needs only its last run's here, for a rollback. */
  private static boolean keepsEarlierRunsOf(Settings step) {
    return serves(step) && (step.sharedCache().isEmpty() || step.get(Keys.CACHE_READ_ONLY));
  }

  /** The name by which the log knows a step, and which a new name of the step does not change. */
  public String nameOfOut(Settings step) {
    if (step.runsInPlace()) {
      // Such steps share the job's folder, so only their names tell them apart.
      return ("the makes of " + step.get(Keys.STEP)).replaceFirst(" of $", "");
    }
    return step.out().map(out -> CacheKeys.nameInProject(out, directory)).orElse("");
  }

  public Path folder() {
    return folder;
  }

  public UndoLog.@Nullable LoggedRun lastRun() throws IOException {
    return UndoLog.read(folder);
  }

  /** Where the content is that a log names. */
  public Path locate(String held) {
    return store.locate(held);
  }

  /**
   * Gives a held file a name in staging, and leaves its name in the cache.
   *
   * @param mtime in nanoseconds. An output gets the present time, so that make and its like see a
   *     change.
   */
  public void takeOut(String held, Path to, long mtime) throws IOException {
    // A file that has a further name may be an input, which must stay as it is.
    if (Files.getAttribute(locate(held), "unix:nlink") instanceof Integer names && names > 1) {
      store.fetch(held, to);
    } else {
      Files.createLink(to, locate(held));
    }
    Files.setLastModifiedTime(to, FileTime.from(mtime, NANOSECONDS));
  }

  /** The present time, in nanoseconds. */
  public long now() {
    return Instant.EPOCH.until(clock.instant(), ChronoUnit.NANOS);
  }

  /** Notes that the last run has been taken back, and lets go of the files that have returned. */
  public void markTakenBack(UndoLog.LoggedRun run) throws IOException {
    UndoLog.markTakenBack(folder, run);
    for (UndoLog.OfStep step : run.steps().values()) {
      for (UndoLog.FileChange change : step.files().values()) {
        if (!change.held().isEmpty()) {
          store.delete(change.held());
        }
      }
    }
    finish(List.of(), false);
  }

  boolean exists() {
    Boolean known = exists;
    if (known == null) {
      known = Files.isDirectory(folder);
      exists = known;
    }
    return known;
  }

  /** Whether a run has any reason to tell the cache of its changes. */
  boolean isInUse() {
    return exists() || steps.stream().map(Step::settings).anyMatch(PrivateCache::takesOutputsOf);
  }

  synchronized void create() throws IOException {
    hasWorked = true;
    if (exists()) {
      return;
    }
    store.create();
    Files.writeString(folder.resolveSibling(".gitignore"), "*\n");
    Files.write(folder.resolve(OWNER), owner());
    exists = true;
  }

  /**
   * Whether a later run of the same job file had another state, as it does with another {@code
   * out}.
   */
  public boolean hasLaterRunElsewhere(UndoLog.LoggedRun run) throws IOException {
    boolean hasFile =
        steps.stream().anyMatch(step -> step.settings().get(Keys.JOB_FILE).isPresent());
    for (Path other : hasFile ? othersOfJob() : List.<Path>of()) {
      UndoLog.LoggedRun its = UndoLog.read(other);
      if (its != null && !its.isTakenBack() && its.began().isAfter(run.began())) {
        return true;
      }
    }
    return false;
  }

  /** Deletes the caches that the same job had under another state. */
  void deleteOthersOfJob() throws IOException {
    for (Path other : othersOfJob()) {
      delete(other);
    }
  }

  /** Whether the folder is there, and another user's. */
  public boolean isShut() {
    return exists() && !(Files.isReadable(folder) && Files.isWritable(folder));
  }

  /** Whether any step must know which outputs came from inputs that are gone. */
  boolean followsGoneInputs() {
    return steps.stream().anyMatch(step -> step.settings().get(Keys.ON_DELETE) == OnDelete.DELETE);
  }

  void noteChangedOutput() {
    hasChangedOutput = true;
  }

  boolean hasChangedOutput() {
    return hasChangedOutput;
  }

  /** What a step has to tell the log. Only that step's thread uses it. */
  UndoLog.OfStep notesOf(Settings step) {
    return notes.computeIfAbsent(nameOfOut(step), _ -> new UndoLog.OfStep(step.get(Keys.STEP)));
  }

  /**
   * Logs a step's notes.
   *
   * @param changesOutputs whether they make this the run that a rollback takes back
   * @param obstacle why that will not be possible, or null
   */
  synchronized void log(Settings step, boolean changesOutputs, @Nullable String obstacle) {
    UndoLog.OfStep noted = notesOf(step);
    boolean replaces = noted.files().values().stream().anyMatch(change -> change.before() != null);
    if (obstacle != null) {
      log.obstruct(obstacle);
    }
    log.add(nameOfOut(step), noted);
    try {
      if (!isLogLost && (changesOutputs || log.isOpen())) {
        create();
        log.flush(replaces || obstacle != null);
      }

    } catch (IOException _) {
      loseLog();
    }
  }

  /** Evicts what takes more than its share of a disk that is filling. */
  synchronized void makeRoom() {
    try {
      if (exists() && records.eviction.roughBytes() > store.freeBytes() / SHARE_OF_FREE_SPACE) {
        records.eviction.trim(_ -> store.freeBytes() / SHARE_OF_FREE_SPACE, Long.MIN_VALUE);
        hasGivenWay = true;
      }
      hasWorked = true;
    } catch (IOException _) {
      // A command that finds the disk full has the cache emptied.
    }
  }

  /** Empties the cache for a command that found a disk full. Returns whether this run made room. */
  synchronized boolean giveWay() {
    try {
      if (exists() && records.eviction.count().bytes() > 0) {
        hasGivenWay = true;
        records.eviction.clear();
      }
    } catch (IOException _) {
      // The item fails with the full disk.
    }
    return hasGivenWay;
  }

  /**
   * Ends the log of a run, and brings the cache within its bounds. After an idle run it does
   * nothing.
   *
   * @param isWhole whether every step has done all its work
   */
  synchronized void finish(List<String> effects, boolean isWhole) {
    try (UndoLog _ = log) {
      if (log.isOpen() && !isLogLost) {
        log.end(effects);
        log.flush(false);
        log.conclude(hasChangedOutput || unsettledChanges.get() > 0);
      }
    } catch (IOException _) {
      // A log without an end is read as that of a run that was killed.
    }
    try {
      if (hasWorked && exists()) {
        gone.finish(
            job.placed().stream().filter(step -> !step.isRecordJob()).toList(), began, isWhole);
        records.renewSets();
        trim();
        records.eviction.save();
        removeAbandoned();
      }
    } catch (IOException | StetException _) {
      // The next run that has work tries again.
    }
  }

  Optional<CacheStatus.Cache> status() throws IOException {
    if (!isInUse() || isShut()) {
      return Optional.empty();
    }
    Eviction.Census census = records.eviction.count();
    return Optional.of(
        new CacheStatus.Cache(
            store.describe(), false, census.entries(), census.bytes(), givenLimit()));
  }

  void clear() throws IOException {
    deleteOthersOfJob();
    delete(folder);
  }

  /** The log goes first, so that no kill leaves one whose files are gone. */
  private static void delete(Path cache) throws IOException {
    Files.deleteIfExists(cache.resolve(UndoLog.NAME));
    Trees.delete(cache);
  }

  private void trim() throws IOException {
    long free = store.freeBytes() / SHARE_OF_FREE_SPACE;
    Optional<Long> given = givenLimit();
    boolean onlyForRollback =
        steps.stream().map(Step::settings).noneMatch(PrivateCache::keepsEarlierRunsOf);
    boolean dropsEarlier =
        onlyForRollback
            && hasChangedOutput
            && steps.stream().map(Step::settings).anyMatch(PrivateCache::takesOutputsOf);
    if (dropsEarlier || records.eviction.roughBytes() > Math.min(free, given.orElse(LEAST_LIMIT))) {
      records.eviction.trim(
          census -> Math.min(free, given.isPresent() ? given.get() : defaultLimit(census)),
          dropsEarlier ? began : Long.MIN_VALUE);
    }
  }

  /** What the last run replaced were the job's outputs too, and a bad run may leave tiny ones. */
  private long defaultLimit(Eviction.Census census) throws IOException {
    long limit = Math.max(LEAST_LIMIT, census.bytesSince(UndoLog.beganOf(folder)));
    return census.bytes() <= limit ? limit : Math.max(limit, bytesOfOutputs());
  }

  private long bytesOfOutputs() throws IOException {
    long[] bytes = {0};
    for (Step step : job.placed()) {
      if (takesOutputsOf(step.settings())) {
        try (Manifest manifest = Manifest.read(step.settings().state())) {
          manifest.forEach(
              entry -> entry.outputs().forEach(output -> bytes[0] += Math.max(0, output.size())));
        }
      }
    }
    return bytes[0];
  }

  /** Where a step has a shared cache, its {@code cache-size} is that cache's. */
  private Optional<Long> givenLimit() {
    return steps.stream()
        .map(Step::settings)
        .filter(step -> step.sharedCache().isEmpty())
        .flatMap(step -> step.get(Keys.CACHE_SIZE).stream())
        .min(Long::compare);
  }

  /** A job that has another state now, or is gone, would never trim its own cache. */
  private void removeAbandoned() throws IOException {
    Files.setLastModifiedTime(folder, FileTime.from(clock.instant()));
    for (Path other : Trees.list(requireNonNull(folder.getParent()))) {
      if (Files.isDirectory(other, NOFOLLOW_LINKS)
          && Files.getLastModifiedTime(other).toMillis() < expiredBefore) {
        Trees.delete(other);
      }
    }
  }

  private byte[] owner() {
    Settings first = steps.isEmpty() ? job.shared() : steps.getFirst().settings();
    return Names.bytes(
        first.get(Keys.JOB_FILE).map(Names::last).orElse("src " + first.get(Keys.SRC).text()));
  }

  private List<Path> othersOfJob() throws IOException {
    Path all = requireNonNull(folder.getParent());
    List<Path> others = new ArrayList<>();
    for (Path other : Files.isDirectory(all) ? Trees.list(all) : List.<Path>of()) {
      Path name = other.resolve(OWNER);
      if (!other.equals(folder)
          && Files.isReadable(name)
          && Arrays.equals(Files.readAllBytes(name), owner())) {
        others.add(other);
      }
    }
    return others;
  }

  private boolean isOfTeam() {
    Stat stat = Stat.ifReachable(directory);
    return stat != null && (stat.mode() & OF_TEAM) == OF_TEAM;
  }

  /** No rollback may go by a log that lacks some changes, or by that of an earlier run. */
  private void loseLog() {
    isLogLost = true;
    try {
      Files.deleteIfExists(folder.resolve(UndoLog.NAME));
    } catch (IOException _) {
      // A rollback also holds the log against the manifest.
    }
  }
}
