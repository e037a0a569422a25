package dev.stet.cli;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.text.Console;
import dev.stet.job.JobKey;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** One of the program's commands. {@link Commands} lists them. */
interface Command {
  /** A new spec with the command's help and its own flags. */
  CommandSpec spec();

  /** The job file's keys that it takes as flags too. */
  default List<JobKey> keys() {
    return List.of();
  }

  /** The few of those keys that its help lists. The man page has all. */
  default List<String> keysInHelp() {
    return List.of();
  }

  Exit run(Arguments arguments, Console console) throws InterruptedException;
}
