package dev.stet.cli;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.Manual;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

final class CompletionCommand implements Command {
  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Prints the completion script for bash and zsh.",
            "[bash|zsh]",
            "The same script works in both shells.\n",
            """
            source <(stet completion)
            stet completion > ~/.local/share/bash-completion/completions/stet
            """)
        .addPositional(Flags.operands("0..1"));
  }

  @Override
  public Exit run(Arguments arguments, Console console) {
    if (!List.of("bash", "zsh").containsAll(arguments.operands())) {
      throw new UsageException(
          "completion is for bash and zsh, not " + arguments.operands().getFirst());
    }
    console.print(Manual.completion(Commands.program()));
    return Exit.DONE;
  }
}
