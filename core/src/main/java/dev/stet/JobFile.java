package dev.stet;

import dev.stet.job.JobKey;
import dev.stet.job.StetException;
import dev.stet.recipe.Placeholders;
import dev.stet.records.RecordJob;
import dev.stet.settings.Keys;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import dev.stet.settings.StarterFile;
import dev.stet.settings.WrittenSettings;
import dev.stet.steps.Step;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A job file, perhaps with some keys overridden. It is immutable.
 *
 * {@snippet :
 * Job job = JobFile.read(Path.of("maps/stet.toml")).with("params", "crs=EPSG:4326").job();
 * }
 *
 * <p>A mistake is a {@link StetException} of the kind {@code INVALID_JOB}. Its message names the
 * file and line, or for an override the flag that has the same effect.
 */
public final class JobFile {
  private final WrittenSettings written;

  private JobFile(WrittenSettings written) {
    this.written = written;
  }

  /** Reads a job file, or the {@code stet.toml} in a folder. */
  public static JobFile read(Path fileOrFolder) {
    return new JobFile(WrittenSettings.read(fileAt(fileOrFolder)));
  }

  /** A job file without keys, which need not exist. Its folder must. */
  public static JobFile empty(Path fileOrFolder) {
    return new JobFile(WrittenSettings.empty(fileAt(fileOrFolder)));
  }

  /** Describes every key that a job file may have, those of file jobs first. */
  public static List<JobKey> keys() {
    List<JobKey> keys = new ArrayList<>(Keys.TABLE.keys(""));
    keys.addAll(RecordKeys.TABLE.keys(RecordKeys.PREFIX));
    return List.copyOf(keys);
  }

  /**
   * Overrides a key, as its flag would. Values are written as for {@link JobBuilder#set}, but
   * relative paths start at the current folder.
   *
   * @param key the name of one of the {@link #keys}, or {@code only} or {@code records.since}
   */
  public JobFile with(String key, String... values) {
    return new JobFile(written.with(key, List.of(values)));
  }

  /** Whether the file or an override gives this key. */
  public boolean has(String key) {
    return written.has(key);
  }

  /** Whether it has {@code [records]}, or an override of a key there. */
  public boolean isRecordJob() {
    return written.isRecordJob();
  }

  /** Whether it has {@code [steps]}. */
  public boolean isPipeline() {
    return !written.steps().isEmpty();
  }

  /** Makes the pipeline. An override holds for every step. */
  public Pipeline pipeline() {
    if (!isPipeline()) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          path() + " has no [steps.NAME], and steps are needed here");
    }
    written.refuseJobAtTop();
    Pipeline.Builder pipeline =
        new Pipeline.Builder(
            written.only(Keys.STATE, Keys.JOBS, Keys.SCRATCH, Keys.REQUESTER_PAYS));
    for (String name : written.steps()) {
      WrittenSettings keys = written.step(name);
      Step step = new Step(name, Settings.DEFAULTS, null, keys::locate);
      try {
        if (keys.isRecordJob()) {
          pipeline.add(
              new Step(
                  name,
                  keys.only(Keys.NEEDS, Keys.ON_FAILURE, Keys.MAX_TIME),
                  RecordJobFile.job(keys.without(Keys.NEEDS, Keys.ON_FAILURE, Keys.MAX_TIME)),
                  keys::locate));
        } else {
          pipeline.add(step.with(withoutUnusedParams(keys.fileJob(), keys).checked()));
        }
      } catch (StetException e) {
        throw step.blame(e);
      }
    }
    try {
      return pipeline.build();
    } catch (StetException e) {
      throw locate(e);
    }
  }

  /** A param at the top counts only in the steps that use it. A function may use any. */
  private static Settings withoutUnusedParams(Settings step, WrittenSettings keys) {
    if (step.get(Keys.PARAMS).isEmpty() || step.get(Keys.FUNCTION).isPresent()) {
      return step;
    }
    Set<String> used = Placeholders.of(step);
    Map<String, String> params = new TreeMap<>(step.get(Keys.PARAMS));
    params.keySet().removeIf(name -> !used.contains(name) && !keys.declaresParam(name));
    return step.with(Keys.PARAMS, params);
  }

  /** Makes the file job. */
  public Job job() {
    try {
      return new Job(written.fileJob().checked());
    } catch (StetException e) {
      throw locate(e);
    }
  }

  /** Makes the record job. */
  public RecordJob recordJob() {
    try {
      return RecordJobFile.job(written);
    } catch (StetException e) {
      throw locate(e);
    }
  }

  /** Adds the file and line to an operation's complaint about a key. Others come back unchanged. */
  public StetException locate(StetException fault) {
    return written.locate(fault);
  }

  /** What the file is allowed to say, but probably does not mean. */
  public List<String> warnings() {
    return written.warnings();
  }

  /** The file's path, which is relative if it was given so. */
  public Path path() {
    return written.file();
  }

  /** The job's name in reports: that of its file, or for {@code stet.toml} that of its folder. */
  public String title() {
    Path folder = written.directory().getFileName();
    return !written.name().isEmpty() || folder == null ? written.name() : folder.toString();
  }

  /** The commented text that {@code stet init} writes. For a record job it reads the source. */
  public String starterText() {
    return isRecordJob() ? RecordJobFile.starterText(written) : StarterFile.write(written);
  }

  private static Path fileAt(Path path) {
    return Files.isDirectory(path) ? path.resolve(WrittenSettings.DEFAULT_FILE) : path;
  }
}
