package dev.stet.cli;

import dev.stet.FileNames;
import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.LogView;
import dev.stet.report.ItemLog;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class LogCommand extends JobCommand {
  private static final OptionSpec.Builder FOLLOW =
      Flags.plain("Goes on printing until the item ends.", "--follow");

  /** Ends a log whose reader has left, as {@code head} does. */
  private static final class ReaderLeft extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Prints what an item's command last printed, or is printing now.",
            "[FLAGS] PATH... [-- PROGRAM ARGUMENT...]",
            """
            PATH is an input, a group or an output, relative to the current folder, src or
            out. If several steps have such an item, choose one with --step. Of a long log,
            stet keeps the start and the end, 64 KiB in all. It exits 0 even if the item
            failed.
            """,
            """
            stet log data/north/roads.gpkg
            stet log holiday.mov --step transcode --follow
            """,
            JobFlags.FILE,
            JobFlags.STEP,
            FOLLOW,
            JSON)
        .addPositional(Flags.operands("0..*"));
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.operands().isEmpty()) {
      throw new UsageException(
          "name an input or an output, as in: stet log data/roads.gpkg. stet report shows which items failed or wrote to standard error.");
    }
    ChosenJob job = ChosenJob.forState(file, arguments);
    Path[] paths =
        arguments.operands().stream().map(FileNames::path).map(job::locate).toArray(Path[]::new);
    List<ItemLog> logs = job.stet().log(paths);
    LogView view = new LogView(console, logs.size() > 1, arguments.has(JSON));
    if (!arguments.has(FOLLOW)) {
      logs.forEach(view::whole);
      return Exit.DONE;
    }
    try {
      job.stet()
          .followLog(
              piece -> {
                view.piece(piece);
                if (console.broken()) {
                  throw new ReaderLeft();
                }
              },
              paths);
    } catch (ReaderLeft _) {
      // The console knows whether that was a fault.
    }
    return Exit.DONE;
  }
}
