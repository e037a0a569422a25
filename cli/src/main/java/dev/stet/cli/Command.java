package dev.stet.cli;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Syntax;
import dev.stet.cli.text.Console;

/** One of the program's commands. {@link Commands} lists them. */
interface Command {
  Syntax syntax();

  Exit run(Arguments arguments, Console console) throws InterruptedException;
}
