package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.job.JobKey;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.OptionSpec;

/** The flags that stand for a job file's keys, and the job that they and the file describe. */
final class JobFlags {
  static final OptionSpec.Builder FILE =
      Flags.valued("The job file. By default stet.toml.", "FILE", "--file", "-f");
  static final OptionSpec.Builder ONLY =
      Flags.repeated("Takes only the inputs that match, in this run.", "GLOB", "--only");
  static final OptionSpec.Builder STEP =
      Flags.repeated("Takes only this step, and the steps before it.", "NAME", "--step");

  /** No job file can hold this key, but help and man pages list it with those of record jobs. */
  static final OptionSpec.Builder SINCE =
      Flags.valued(
              "Reads a database again from this value of the cursor, once.", "CURSOR", "--since")
          .userObject(new JobKey("records.since", List.of(), "", ""));

  private static final Path DEFAULT_FILE = Path.of("stet.toml");

  private JobFlags() {}

  /** The keys that have a flag. */
  static List<JobKey> keys(boolean ofRecordJobsToo) {
    List<JobKey> keys = new ArrayList<>();
    for (JobKey key : JobFile.keys()) {
      if (!key.flags().isEmpty() && (ofRecordJobsToo || !key.name().startsWith("records."))) {
        keys.add(key);
      }
    }
    return keys;
  }

  /** Reads the job file that the flags name, or else the current folder's if it has one. */
  static JobFile load(Arguments arguments) {
    Path file = fileOf(arguments);
    boolean wanted = arguments.has(FILE) || Files.exists(file, LinkOption.NOFOLLOW_LINKS);
    return override(wanted ? JobFile.read(file) : JobFile.empty(file), arguments);
  }

  /** Takes the flags alone, for a job file that is yet to be written. */
  static JobFile withoutFile(Arguments arguments) {
    return override(JobFile.empty(fileOf(arguments)), arguments);
  }

  private static Path fileOf(Arguments arguments) {
    return arguments.path(FILE).orElse(DEFAULT_FILE);
  }

  private static JobFile override(JobFile file, Arguments arguments) {
    JobFile result = with(file, "command", arguments.program());
    for (Map.Entry<String, List<String>> flag : arguments.overrides().entrySet()) {
      result = with(result, flag.getKey(), flag.getValue());
    }
    return with(with(result, "only", arguments.all(ONLY)), "records.since", arguments.all(SINCE));
  }

  private static JobFile with(JobFile file, String key, List<String> values) {
    return values.isEmpty() ? file : file.with(key, values.toArray(new String[0]));
  }
}
