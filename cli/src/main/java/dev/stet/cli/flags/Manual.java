package dev.stet.cli.flags;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Shell completion and man pages, from the picocli model. Picocli's own page generator writes
 * AsciiDoc, which man cannot read without a Ruby converter.
 */
public final class Manual {
  private final String version;

  public Manual(String version) {
    this.version = version;
  }

  public static String completion(List<Syntax> commands) {
    CommandSpec root = CommandSpec.create().name("stet");
    root.addOption(Picocli.option(Syntax.HELP));
    root.addOption(Picocli.option(Flag.plain("version", "Prints the version.")));
    commands.forEach(command -> root.addSubcommand(command.name(), Picocli.model(command)));
    // In zsh this option would end the completion of all the user's aliases.
    return AutoComplete.bash("stet", new CommandLine(root))
        .replaceFirst("(?m)^ *#.*\n *setopt COMPLETE_ALIASES\n", "");
  }

  /** The program's page, in roff. */
  public String page(List<Syntax> commands) {
    StringBuilder page = start("stet", Help.SUMMARY, "stet COMMAND [FLAGS]");
    page.append(".SH COMMANDS\n");
    commands.forEach(command -> page.append(entry(command.name(), command.summary())));
    page.append(verbatim("EXAMPLES", Help.EXAMPLES));
    page.append(verbatim("\"EXIT STATUS\"", Help.EXIT_STATUS));
    return page
        + ".SH \"SEE ALSO\"\n"
        + commands.stream()
            .map(command -> ".BR stet\\-" + command.name() + " (1)")
            .collect(Collectors.joining(",\n", "", "\n"));
  }

  /** One command's page, in roff. */
  public String page(Syntax command) {
    String name = command.name();
    StringBuilder page =
        start("stet-" + name, command.summary(), "stet " + name + " " + command.synopsis());
    page.append(".SH DESCRIPTION\n").append(roff(command.summary())).append('\n');
    page.append(roff(command.description()).replace("\n\n", "\n.PP\n")).append(".SH OPTIONS\n");
    for (OptionSpec option : Picocli.model(command).options()) {
      String value = option.arity().min() == 1 ? " %s" : option.arity().max() == 1 ? "[=%s]" : "";
      String term = String.join(", ", option.names()) + value.replace("%s", option.paramLabel());
      page.append(entry(term, String.join(" ", option.description())));
    }
    return page + verbatim("EXAMPLES", command.examples()) + ".SH \"SEE ALSO\"\n.BR stet (1)\n";
  }

  private StringBuilder start(String name, String summary, String synopsis) {
    String title = name.toUpperCase(Locale.ROOT);
    return new StringBuilder(".TH %s 1 \"\" \"stet %s\"\n.nh\n.ad l\n".formatted(title, version))
        .append(".SH NAME\n" + roff(name + " - " + summary) + "\n")
        .append(".SH SYNOPSIS\n" + roff(synopsis) + "\n");
  }

  private static String entry(String term, String text) {
    return ".TP\n\\fB" + roff(term) + "\\fR\n" + roff(text) + "\n";
  }

  private static String verbatim(String heading, String text) {
    return ".SH " + heading + "\n.nf\n" + roff(text) + ".fi\n";
  }

  /** Left as they are, these characters would be typeset, and a pasted example would not run. */
  private static String roff(String text) {
    return text.replace("\\", "\\e")
        .replace("-", "\\-")
        .replace("'", "\\(aq")
        .replace("~", "\\(ti")
        .replaceAll("(?m)^\\.", "\\\\&.");
  }
}
