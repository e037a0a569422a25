package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView;
import dev.stet.cli.view.RunView.Detail;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.job.JobKey;
import dev.stet.job.StetException;
import dev.stet.report.Listener;
import dev.stet.report.Summary;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Model.OptionSpec;

/** A command that acts on the job that the job file and the flags describe. */
abstract class JobCommand implements Command {
  static final String SYNOPSIS = "[FLAGS] [-- PROGRAM ARGUMENT...]";
  static final OptionSpec.Builder JSON =
      Flags.plain("Prints JSON, one object on each line.", "--json");
  static final OptionSpec.Builder QUIET =
      Flags.plain("Prints only what went wrong.", "--quiet", "-q");
  static final OptionSpec.Builder VERBOSE =
      Flags.plain("Prints a line for each item.", "--verbose", "-v");

  abstract Exit run(JobFile file, Arguments arguments, Console console);

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(false);
  }

  @Override
  public final Exit run(Arguments arguments, Console console) {
    JobFile file = JobFlags.load(arguments);
    for (String warning : file.warnings()) {
      console.warn(warning);
    }
    if (file.isRecordJob()
        && !file.isPipeline()
        && !arguments.has(JobFlags.STEP)
        && !arguments.has(PlanCommand.GRAPH)) {
      return new RecordCommands(file, arguments, console).run(arguments.command());
    }
    try {
      return run(file, arguments, console);
    } catch (StetException e) {
      throw file.locate(e);
    }
  }

  static Listener warningsTo(Console console) {
    return new Listener() {
      @Override
      public void warning(String text) {
        console.warn(text);
      }
    };
  }

  /** Calls an operation, and shows it as the flags ask. */
  static Summary show(
      RunKind operation,
      JobFile file,
      Arguments arguments,
      Console console,
      Function<Stet, Summary> call) {
    Stet stet = ChosenJob.of(file, arguments).stet();
    Detail detail =
        arguments.has(QUIET)
            ? Detail.QUIET
            : arguments.has(VERBOSE) ? Detail.VERBOSE : Detail.NORMAL;
    RunView view = RunView.of(console, operation, detail, arguments.has(JSON));
    Signals.follow(view);
    boolean completed = false;
    try {
      Summary summary = call.apply(stet.listening(view));
      completed = true;
      return summary;
    } finally {
      view.end(completed);
    }
  }
}
