package dev.stet.cli.flags;

import dev.stet.JobFile;
import dev.stet.cli.text.Resources;
import dev.stet.job.JobKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.AutoComplete;
import picocli.CommandLine;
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
      2         A mistake in the flags or the job file, or a missing program
      3         The guard stopped the run: most inputs need work, or are gone
      4         Another run of the job is in progress
      5         stet could not run: no source, a full disk, damaged or newer state
      130, 143  Interrupted; finished items stay recorded
      """;
  private static final String KEYS =
      """
      The keys of a job file. Each is also a flag, which overrides the file:
      timeout = "30m" is --timeout 30m, and stdout = false is --no-stdout. The flag
      for params is --param, command follows --, and from and needs have no flag.
      """;
  private static final String PLACEHOLDERS =
      """
      {in}       The absolute path of the input
      {out}      The absolute path at which the command must write the output
      {outdir}   The folder that holds {out}
      {path}     The input's path below src, such as a/b.tar.gz
      {dir}      a
      {name}     b.tar.gz
      {stem}     b.tar
      {ext}      gz
      {NAME}     The value of NAME in params, each or match, or a column of rows
      """;
  private static final String STEPS =
      """
      A pipeline has one table for each step. Keys above the first are defaults.

      [steps.sort]
      src     = "data"
      out     = "sorted"
      command = "sort -o {out} {in}"

      [steps.merge]
      from  = "sort"
      group = "all.csv"
      out   = "merged"
      shell = "cat {in} > {out}"
      """;
  private static final String RECORD_KEYS =
      """
      A record job keeps a database table up to date with files or another database.
      Its keys go under [records] in the job file. Each, except columns, is also a
      flag of init, plan, apply, verify and report. With --since CURSOR, one run reads
      a database again from that value of the cursor.
      """;
  private static final String RECORDS = "records.";
  private static final int WIDTH = 80;
  private static final int TERM_WIDTH = 24;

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
        + "\nMore help:\n"
        + row("stet COMMAND --help", "The flags of a command, with examples")
        + row("stet help keys", "The keys, placeholders and steps of a job file")
        + row("stet help records", "The keys of a job that loads a database table")
        + row("stet --version", "The version");
  }

  /** A command's own flags, and the flags of those keys that {@code shown} names. */
  public static String help(CommandSpec command, List<String> shown) {
    UsageMessageSpec usage = command.usageMessage();
    StringBuilder text =
        new StringBuilder("Usage: stet " + command.name() + " " + usage.customSynopsis()[0]);
    text.append("\n\n" + usage.header()[0] + "\n\n" + usage.description()[0]);
    text.append("\nExamples:\n" + usage.footer()[0].indent(2) + "\nFlags:\n");
    List<String> keys = new ArrayList<>();
    for (OptionSpec option : command.options()) {
      String key = keyOf(option);
      if (key.isEmpty() || shown.contains(key)) {
        text.append(row(term(option), description(option)));
      }
      keys.add(key);
    }
    if (keys.contains("src")) {
      text.append("\nEvery key of the job file is also a flag. stet help keys lists them.\n");
    }
    if (keys.contains(RECORDS + "to")) {
      text.append("For a job that loads a database table, see stet help records.\n");
    }
    return text.toString();
  }

  /** Lists the keys of a record job, or else those of a file job. */
  public static String keysHelp(boolean ofRecords) {
    StringBuilder text = new StringBuilder(ofRecords ? RECORD_KEYS : KEYS).append('\n');
    for (JobKey key : JobFile.keys()) {
      if (key.name().startsWith(RECORDS) == ofRecords) {
        text.append(row(key.name().replace(RECORDS, "") + " " + key.label(), key.help()));
      }
    }
    return text
        + (ofRecords
            ? ""
            : "\nPlaceholders:\n" + PLACEHOLDERS.indent(2) + "\nSteps:\n" + STEPS.indent(2));
  }

  /** A term, and beside it a text that is wrapped at spaces. A long term gets a line of its own. */
  private static String row(String term, String text) {
    StringBuilder lines = new StringBuilder();
    String line = "  " + term + " ";
    if (line.length() > TERM_WIDTH) {
      lines.append(line.stripTrailing()).append('\n');
      line = "";
    }
    line += " ".repeat(TERM_WIDTH - line.length());
    for (String word : text.split(" ", -1)) {
      if (line.length() + 1 + word.length() > WIDTH) {
        lines.append(line).append('\n');
        line = " ".repeat(TERM_WIDTH);
      }
      line = line.concat(" " + word);
    }
    return lines + line + "\n";
  }

  /** The key that a flag stands for, or "" for one of the command's own flags. */
  private static String keyOf(OptionSpec option) {
    return option.userObject() instanceof JobKey key ? key.name() : "";
  }

  private static String description(OptionSpec option) {
    return option.description()[0].replace("%%", "%");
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
    page.append(verbatim("PLACEHOLDERS", PLACEHOLDERS));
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
    page.append(roff(usage.description()[0]).replace("\n\n", "\n.PP\n"));
    Map<String, StringBuilder> sections = new TreeMap<>();
    for (OptionSpec option : command.options()) {
      String key = keyOf(option);
      String kind = key.startsWith(RECORDS) ? " FOR RECORD JOBS" : " FOR JOB FILE KEYS";
      sections
          .computeIfAbsent("OPTIONS" + (key.isEmpty() ? "" : kind), _ -> new StringBuilder())
          .append(entry(term(option), description(option)));
    }
    sections.forEach((heading, entries) -> page.append(".SH " + heading + "\n" + entries));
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
