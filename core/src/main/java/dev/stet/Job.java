package dev.stet;

import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import java.nio.file.Path;
import java.util.Optional;

/** A file job: which inputs, what to do with each, and where the results go. It is immutable. */
public final class Job {
  final Settings settings;

  Job(Settings settings) {
    this.settings = settings;
  }

  /**
   * Starts a job on the inputs in the folder {@code src}, or on that one file. Like {@code out} and
   * {@code state}, it may be {@code Path.of("s3://BUCKET/PREFIX")}.
   */
  public static JobBuilder from(Path src) {
    return new JobBuilder(src);
  }

  /**
   * Starts a step of a {@link Pipeline}, whose inputs are the outputs of these steps. With several,
   * each path starts with its step's name.
   */
  public static JobBuilder fromSteps(String... steps) {
    if (steps.length == 0) {
      throw new IllegalArgumentException("name at least one step");
    }
    return new JobBuilder(Path.of(".")).set("from", steps);
  }

  /** Starts a job with an item for each row of a CSV, TSV or JSON Lines file. */
  public static JobBuilder fromRows(Path sheet) {
    return withoutInput().rows(sheet);
  }

  /** Starts a job that is one item, and rests on whatever that reads. */
  public static JobBuilder withoutInput() {
    return new JobBuilder(Keys.NO_SRC.path());
  }

  /**
   * The folder of inputs, as an absolute path. A bucket is as it was given, here and below. For a
   * job with rows it is their file, and for a job without an input it is the job's folder.
   */
  public Path src() {
    Path directory = settings.directory();
    return settings.readsFiles()
        ? shown(settings.get(Keys.SRC))
        : settings.get(Keys.ROWS).map(directory::resolve).orElse(directory);
  }

  /**
   * The folder of outputs, as an absolute path; empty for a job without one. With {@code makes} it
   * is the job's folder.
   */
  public Optional<Path> out() {
    return settings.runsInPlace()
        ? Optional.of(settings.directory())
        : settings.get(Keys.OUT).map(this::shown);
  }

  /** The folder of the manifest, lock, history and logs, as an absolute path. */
  public Path state() {
    return settings.get(Keys.STATE).map(this::shown).orElseGet(settings::state);
  }

  private Path shown(Location location) {
    return location instanceof Location.Bucket
        ? location.path()
        : location.resolveIn(settings.directory());
  }
}
