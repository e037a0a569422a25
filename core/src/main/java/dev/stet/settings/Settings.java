package dev.stet.settings;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.job.OnDelete;
import dev.stet.job.Runner;
import dev.stet.job.TraceMode;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;

/** The values of a job's settings. It is immutable. */
public final class Settings {
  /** Every setting at its default. */
  public static final Settings DEFAULTS = new Settings(Map.of());

  static final Location JOB_FOLDER = new Location.Folder(Path.of("."));

  /** Holds only the values that differ from their defaults. */
  private final Map<String, Object> values;

  /** The settings of a file job on the inputs in {@code src}. */
  public Settings(Path src) {
    this(DEFAULTS.with(Keys.SRC, Location.of(src)).values);
  }

  private Settings(Map<String, Object> values) {
    this.values = values;
  }

  @SuppressWarnings("unchecked") // Only with() stores a value, and that has the setting's type.
  public <T> T get(Setting<T> setting) {
    return (T) values.getOrDefault(setting.storedName(), setting.defaultValue());
  }

  public <T> Settings with(Setting<T> setting, T value) {
    Map<String, Object> changed = new HashMap<>(values);
    // This spares the first call of a record's own equals, which takes a new JVM 10 ms to link.
    if (Objects.equals(setting.defaultValue(), requireNonNull(value))
        && !setting.isKeptAtDefault()) {
      changed.remove(setting.storedName());
    } else {
      changed.put(setting.storedName(), value);
    }
    return new Settings(changed);
  }

  /** Sets a value from the texts that a person wrote. A table keeps its other names. */
  public <T> Settings withWritten(Setting<T> setting, List<String> written) {
    List<String> texts = new ArrayList<>();
    if (setting.type().shape() == SettingType.Shape.TABLE) {
      texts.addAll(texts(setting));
    }
    texts.addAll(written);
    return with(setting, setting.type().read(setting.name(), texts));
  }

  /** The value as texts, from which {@link #withTexts} restores it. */
  public <T> List<String> texts(Setting<T> setting) {
    return setting.type().format(get(setting));
  }

  public <T> Settings withTexts(Setting<T> setting, List<String> texts) {
    return texts.isEmpty() ? this : with(setting, setting.type().restore(texts));
  }

  public boolean isDefault(Setting<?> setting) {
    return !values.containsKey(setting.storedName());
  }

  /**
   * Returns these settings of a file job, unless one is out of range or contradicts another. Three
   * keys are cases of others, which are set here: a function is a worker, {@code makes} has the
   * job's folder as its {@code out}, and {@code rows} has no {@code src}.
   */
  public Settings checked() {
    Settings job = this;
    if (get(Keys.FUNCTION).isPresent()) {
      job =
          job.with(Keys.WORKER, true)
              .with(
                  Keys.WORK,
                  work().or(() -> Optional.of(new Work.CommandWords(List.of("python3")))));
    }
    if (runsInPlace() && get(Keys.OUT).isEmpty()) {
      job = job.with(Keys.OUT, Optional.of(JOB_FOLDER));
    }
    if (get(Keys.ROWS).isPresent()) {
      job = job.with(Keys.SRC, Keys.NO_SRC);
    }
    SettingRules.check(job);
    return job;
  }

  /** The parts of a file job's recipe that are just a key and its value. */
  public SortedMap<String, String> recipeParts() {
    return Keys.TABLE.recipeParts(this);
  }

  /** The job's folder. This and the other paths are absolute. */
  public Path directory() {
    Optional<Path> given = get(Keys.DIRECTORY);
    return (given.isPresent() ? given.get() : get(Keys.SRC).path().getFileSystem().getPath(""))
        .toAbsolutePath();
  }

  /** Like {@link #out} and {@link #state}, this is only a name if the location is a bucket. */
  public Path src() {
    return get(Keys.SRC).resolveIn(directory());
  }

  public Optional<Path> out() {
    return get(Keys.OUT).map(out -> out.resolveIn(directory()));
  }

  /** As {@link #out}, but empty for a bucket too. */
  public Optional<Path> localOut() {
    return get(Keys.OUT).orElse(null) instanceof Location.Folder ? out() : Optional.empty();
  }

  public Path state() {
    return get(Keys.STATE)
        .map(state -> state.resolveIn(directory()))
        .orElse(localOut().orElse(directory()).resolve(".stet").resolve(get(Keys.NAME)));
  }

  /** Where the state is, for a message. */
  public String stateName() {
    return get(Keys.STATE_ADDRESS).isEmpty() ? Names.whole(state()) : get(Keys.STATE_ADDRESS);
  }

  /** Whether the job has no cache at all, neither a shared nor a private one. */
  public boolean isCacheOff() {
    return cache().filter(Keys.NO_CACHE::equals).isPresent();
  }

  /** The cache that the job shares with others. A folder is absolute. */
  public Optional<Location> sharedCache() {
    return cache()
        .filter(place -> !Keys.NO_CACHE.equals(place))
        .map(
            place ->
                place instanceof Location.Folder
                    ? new Location.Folder(place.resolveIn(directory()).normalize())
                    : place);
  }

  private Optional<Location> cache() {
    String variable = System.getenv().getOrDefault("STET_CACHE", "");
    return get(Keys.CACHE).isPresent() || variable.isEmpty()
        ? get(Keys.CACHE)
        : Keys.CACHE.type().read("STET_CACHE", List.of(variable));
  }

  /** The folder below which copies of objects are kept. */
  public Path scratch() {
    return get(Keys.SCRATCH)
        .map(directory()::resolve)
        .orElseGet(() -> temporaryFolder(directory()));
  }

  /** The folder that TMPDIR names, as seen from a job's folder. */
  public static Path temporaryFolder(Path directory) {
    return directory.resolve(System.getenv().getOrDefault("TMPDIR", "/tmp"));
  }

  /**
   * Whether an item can run without any effect: it has outputs to hold back, and no {@code undo}.
   */
  public boolean canBeTried() {
    return out().isPresent() && get(Keys.UNDO).isEmpty();
  }

  /** Whether the inputs are whatever lies in a local folder, and not in a bucket or from a step. */
  public boolean readsFolder() {
    return get(Keys.FROM).isEmpty() && get(Keys.SRC) instanceof Location.Folder && readsFiles();
  }

  /** False if the items are the rows of a sheet, or the job has no inputs. */
  public boolean readsFiles() {
    return !Keys.NO_SRC.equals(get(Keys.SRC));
  }

  /** Whether the job is one item without an input. */
  public boolean hasNoInput() {
    return !readsFiles() && get(Keys.ROWS).isEmpty();
  }

  /** Whether commands write their outputs where those stay, as {@code makes} says. */
  public boolean runsInPlace() {
    return !get(Keys.MAKES).isEmpty();
  }

  /** The file that holds the job's function. It is empty too for a module that Python finds. */
  public Optional<String> functionFile() {
    return get(Keys.FUNCTION)
        .map(given -> given.substring(0, given.lastIndexOf(':')))
        .filter(source -> source.endsWith(".py"));
  }

  /** Whether stet sees which files the work reads. */
  public boolean isTraced() {
    return !(work().orElse(null) instanceof Work.Lambda) && get(Keys.TRACE) != TraceMode.OFF;
  }

  /** Whether the work gets every param and value, and not only those that a template names. */
  public boolean takesAllValues() {
    return get(Keys.WORKER) || work().orElse(null) instanceof Work.Lambda;
  }

  /** How many of {@code jobs} one item takes. On Slurm, {@code jobs} counts tasks and is no cap. */
  public int cpus() {
    int asked = get(Keys.CPUS).orElse(1);
    return get(Keys.RUNNER) == Runner.SLURM ? asked : Math.min(asked, get(Keys.JOBS));
  }

  /** Whether the outputs of an input that is gone are deleted. */
  public boolean deletesGone() {
    return get(Keys.ON_DELETE) == OnDelete.DELETE || get(Keys.TEMPORARY);
  }

  /** How many commands can run at once. */
  public int commandsAtOnce() {
    return get(Keys.RUNNER) == Runner.SLURM ? get(Keys.JOBS) : get(Keys.JOBS) / cpus();
  }

  /** How many items may be in those commands. */
  public int itemsAtOnce() {
    return Math.clamp((long) commandsAtOnce() * get(Keys.BATCH).orElse(1), 1, 1 << 20);
  }

  /**
   * Whether commands are started for single items, and not once for all as a worker or an array is.
   */
  public boolean takesItemsAsTheyCome() {
    return get(Keys.RUNNER) == Runner.LOCAL && !get(Keys.WORKER);
  }

  public Optional<Work> work() {
    return get(Keys.WORK);
  }

  public InstantSource clock() {
    return get(Keys.CLOCK);
  }
}
