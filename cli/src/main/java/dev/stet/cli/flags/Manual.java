package dev.stet.cli.flags;

import dev.stet.cli.text.Resources;
import dev.stet.job.JobKey;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/**
 * Writes the help, the completion script and the man pages from the commands' specs. picocli's own
 * generator of pages writes AsciiDoc, which man cannot read without a Ruby converter.
 */
public final class Manual {
  private static final String SUMMARY =
      "Runs a command on the files that changed, and on no others.";
  private static final String EXAMPLES =
      """
      stet init --src data --include '*.gpkg' --out output -- ogr2ogr {out} {in}
      stet plan      # what would run, and why
      stet apply     # run it
      stet report    # how it went
      """;
  private static final String EXIT_STATUS =
      """
      0         Done
      1         Some items failed, or a check found a difference
      2         Wrong flags or job file, or a program that does not exist
      3         The guard stopped the run
      4         Another run holds the lock
      5         It could not run: no source, a full disk, damaged or newer state
      130, 143  Interrupted; finished items stay recorded
      """;
  private static final int WIDTH = 80;
  private static final int FLAG_COLUMN = 26;

  private Manual() {}

  /** The version that the build wrote into the jar. */
  public static String version() {
    return Resources.text(Manual.class, "version.txt").strip();
  }

  public static String programHelp(CommandSpec program) {
    StringBuilder text = new StringBuilder("Usage: stet COMMAND [FLAGS]\n\n" + SUMMARY);
    text.append("\n\nCommands:\n");
    for (CommandSpec command : commandsOf(program)) {
      text.append("  %-11s %s\n".formatted(command.name(), command.usageMessage().header()[0]));
    }
    return text
        + "\nExamples:\n"
        + EXAMPLES.indent(2)
        + "\nExit status:\n"
        + EXIT_STATUS.indent(2)
        + "\nstet COMMAND --help describes a command, and stet --version gives the version.\n";
  }

  public static String help(CommandSpec command) {
    UsageMessageSpec usage = command.usageMessage();
    Map<Boolean, List<OptionSpec>> isKey =
        command.options().stream()
            .collect(Collectors.partitioningBy(option -> option.userObject() instanceof JobKey));
    String text =
        "Usage: stet %s %s\n\n%s\n\n%s\nExamples:\n%s\nFlags:\n%s"
            .formatted(
                command.name(),
                usage.customSynopsis()[0],
                usage.header()[0],
                usage.description()[0],
                usage.footer()[0].indent(2),
                list(isKey.getOrDefault(false, List.of())));
    List<OptionSpec> keys = isKey.getOrDefault(true, List.of());
    return keys.isEmpty()
        ? text
        : text + "\nSettings, which override the job file's keys:\n" + list(keys);
  }

  /** Each list gets a spec of its own, so that its first column is only as wide as it needs. */
  private static String list(List<OptionSpec> options) {
    CommandSpec part = CommandSpec.create().interpolateVariables(false);
    options.forEach(option -> part.addOption(option.toBuilder().build()));
    part.usageMessage().sortOptions(false).width(WIDTH).longOptionsMaxWidth(FLAG_COLUMN);
    return new Help(part, Help.defaultColorScheme(Help.Ansi.OFF)).optionList();
  }

  public static String completion(CommandSpec program) {
    // In zsh this option would end the completion of all the user's aliases.
    return AutoComplete.bash("stet", new CommandLine(program))
        .replaceFirst("(?m)^ *#.*\n *setopt COMPLETE_ALIASES\n", "");
  }

  /** The program's page, in roff. */
  public static String programPage(CommandSpec program) {
    StringBuilder page = start("stet", SUMMARY, "stet COMMAND [FLAGS]");
    page.append(".SH COMMANDS\n");
    for (CommandSpec command : commandsOf(program)) {
      page.append(entry(command.name(), command.usageMessage().header()[0]));
    }
    page.append(verbatim("EXAMPLES", EXAMPLES));
    page.append(verbatim("\"EXIT STATUS\"", EXIT_STATUS));
    return page
        + ".SH \"SEE ALSO\"\n"
        + program.subcommands().keySet().stream()
            .map(name -> ".BR stet\\-" + name + " (1)")
            .collect(Collectors.joining(",\n", "", "\n"));
  }

  /** One command's page, in roff. */
  public static String page(CommandSpec command) {
    String name = command.name();
    UsageMessageSpec usage = command.usageMessage();
    String summary = usage.header()[0];
    StringBuilder page =
        start("stet-" + name, summary, "stet " + name + " " + usage.customSynopsis()[0]);
    page.append(".SH DESCRIPTION\n").append(roff(summary)).append('\n');
    page.append(roff(usage.description()[0]).replace("\n\n", "\n.PP\n")).append(".SH OPTIONS\n");
    for (OptionSpec option : command.options()) {
      page.append(entry(term(option), option.description()[0].replace("%%", "%")));
    }
    return page + verbatim("EXAMPLES", usage.footer()[0]) + ".SH \"SEE ALSO\"\n.BR stet (1)\n";
  }

  public static List<CommandSpec> commandsOf(CommandSpec program) {
    return program.subcommands().values().stream().map(CommandLine::getCommandSpec).toList();
  }

  private static String term(OptionSpec option) {
    String names = String.join(", ", List.of(option.names()).reversed());
    if (option.negatable()) {
      return names + ", --no-" + option.longestName().substring(2);
    }
    if (option.arity().max() == 0) {
      return names;
    }
    return names + (option.arity().min() == 0 ? "[=%s]" : " %s").formatted(option.paramLabel());
  }

  private static StringBuilder start(String name, String summary, String synopsis) {
    String title = name.toUpperCase(Locale.ROOT);
    return new StringBuilder(".TH %s 1 \"\" \"stet %s\"\n.nh\n.ad l\n".formatted(title, version()))
        .append(".SH NAME\n" + roff(name + " - " + summary) + "\n")
        .append(".SH SYNOPSIS\n" + roff(synopsis) + "\n");
  }

  private static String entry(String term, String text) {
    return ".TP\n\\fB" + roff(term) + "\\fR\n" + roff(text) + "\n";
  }

  private static String verbatim(String heading, String text) {
    return ".SH " + heading + "\n.nf\n" + roff(text) + ".fi\n";
  }

  /** Escapes the characters that roff would typeset, so that a pasted example still runs. */
  private static String roff(String text) {
    return text.replace("\\", "\\e")
        .replace("-", "\\-")
        .replace("'", "\\(aq")
        .replace("~", "\\(ti")
        .replaceAll("(?m)^\\.", "\\\\&.");
  }
}
