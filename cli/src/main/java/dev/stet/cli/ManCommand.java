package dev.stet.cli;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.Manual;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class ManCommand implements Command {
  private static final OptionSpec.Builder DIR =
      Flags.valued("Writes all pages into this folder.", "DIR", "--dir");

  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Prints a man page, or writes them all.",
            "[FLAGS] [COMMAND]",
            "Without a COMMAND it prints the page of stet itself.\n",
            """
            stet man apply | man -l -
            stet man --dir ~/.local/share/man/man1
            """,
            DIR)
        .addPositional(Flags.operands("0..1"));
  }

  @Override
  public Exit run(Arguments arguments, Console console) {
    if (arguments.has(DIR) && !arguments.operands().isEmpty()) {
      throw new UsageException("--dir writes all pages. Give it or a command, not both.");
    }
    if (arguments.has(DIR)) {
      Path folder = arguments.path(DIR).orElseThrow();
      WholeFile.write(
          folder.resolve("stet.1"), Manual.programPage(Commands.program()), WholeFile.Audience.ALL);
      for (CommandSpec command : Manual.commandsOf(Commands.program())) {
        Path file = folder.resolve("stet-" + command.name() + ".1");
        WholeFile.write(file, Manual.page(command), WholeFile.Audience.ALL);
      }
    } else if (arguments.operands().isEmpty()) {
      console.print(Manual.programPage(Commands.program()));
    } else {
      console.print(Manual.page(Commands.spec(arguments.operands().getFirst())));
    }
    return Exit.DONE;
  }
}
