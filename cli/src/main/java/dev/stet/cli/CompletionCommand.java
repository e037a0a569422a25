package dev.stet.cli;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Manual;
import dev.stet.cli.flags.Syntax;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import java.util.List;

final class CompletionCommand implements Command {
  @Override
  public Syntax syntax() {
    return new Syntax(
        "completion",
        "Prints the completion script for bash and zsh.",
        "[bash|zsh]",
        1,
        "The one script serves both shells.\n",
        """
        source <(stet completion)
        stet completion > ~/.local/share/bash-completion/completions/stet
        """,
        List.of(),
        List.of());
  }

  @Override
  public Exit run(Arguments arguments, Console console) {
    if (!List.of("bash", "zsh").containsAll(arguments.operands())) {
      throw new UsageException(
          "completion is for bash and zsh, not " + arguments.operands().getFirst());
    }
    console.print(Manual.completion(Commands.all()));
    return Exit.DONE;
  }
}
