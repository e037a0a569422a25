package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.Faults;
import dev.stet.job.JobKey;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class InitCommand implements Command {
  private static final OptionSpec.Builder FILE =
      Flags.valued("The file to write. By default stet.toml.", "FILE", "--file", "-f");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Writes a commented job file from the flags given.",
        JobCommand.SYNOPSIS,
        """
        The command follows --. In it, {in} is the path of an input, and {out} is where
        to write its output. With --from, init looks at the data and writes a job that
        loads a database table. It never overwrites a file.
        """,
        """
        stet init --src data --include '*.gpkg' --out output --param crs=EPSG:3857 \\
            -- ogr2ogr -t_srs {crs} {out} {in}
        stet init -f load.toml --src incoming -- python3 load.py {in}
        stet init --from 'incoming/*.csv' --to warehouse.db --table orders
        """,
        FILE);
  }

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(true);
  }

  @Override
  public List<String> keysInHelp() {
    return List.of(
        "src", "include", "exclude", "out", "out-name", "shell", "function", "stdout", "params");
  }

  @Override
  public Exit run(Arguments arguments, Console console) {
    JobFile job = JobFlags.withoutFile(arguments);
    if (job.isRecordJob()) {
      RecordCommands.silenceDrivers();
    } else {
      refuseMistakes(job);
    }
    Path file = job.path();
    try {
      Files.writeString(file, job.starterText(), StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw new UsageException(file + " already exists. Edit it, or name another with -f.", e);
    } catch (IOException e) {
      throw Faults.cannotWrite(file, e);
    }
    String which = arguments.has(FILE) ? " -f " + forShell(file.toString()) : "";
    console.line("Wrote " + file + ". Check it, then run: stet plan" + which);
    if (!job.isRecordJob()) {
      console.line(
          "To keep outputs that exist already, and not make them again, run: stet adopt" + which);
    }
    return Exit.DONE;
  }

  /** Checks the job as it will be written. The user may add its source and command later. */
  private static void refuseMistakes(JobFile job) {
    if (!ChosenJob.hasItems(job)) {
      job = job.with("src", job.path().resolveSibling("data").toString());
    }
    if (!job.has("command") && !job.has("shell") && !job.has("function")) {
      job = job.with("shell", "true");
    }
    Stet.of(job.job()).check();
  }

  /** Quotes a word, so that the user can paste the line into a shell. */
  private static String forShell(String word) {
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
