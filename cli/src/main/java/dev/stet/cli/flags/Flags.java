package dev.stet.cli.flags;

import dev.stet.job.JobKey;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * Makes picocli's specs, without annotations, which would be read at every start. Several commands
 * share a flag as a builder, because a finished option belongs to one command. A flag's names are
 * as they are typed, the long one first.
 */
public final class Flags {
  static {
    // Else picocli searches every jar for Groovy, and loads converters for java.sql and java.time.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.*");
  }

  public static final OptionSpec.Builder HELP = plain("Shows this help.", "--help", "-h");
  public static final OptionSpec.Builder DEBUG =
      plain("Shows the stack trace of an error.", "--debug");

  private Flags() {}

  /**
   * A command with these flags, and those that every command has.
   *
   * @param summary one sentence
   * @param synopsis what follows the command's name
   */
  public static CommandSpec command(
      String summary,
      String synopsis,
      String description,
      String examples,
      OptionSpec.Builder... flags) {
    CommandSpec spec = CommandSpec.wrapWithoutInspection(new Arguments());
    spec.interpolateVariables(false)
        .usageMessage()
        .header(summary)
        .customSynopsis(synopsis)
        .description(description)
        .footer(examples);
    for (OptionSpec.Builder flag : flags) {
      spec.addOption(flag.build());
    }
    return spec.addOption(DEBUG.build()).addOption(HELP.build());
  }

  /** The words that are no flags. An arity such as "0..1" says how many there may be. */
  public static PositionalParamSpec operands(String arity) {
    return PositionalParamSpec.builder()
        .paramLabel("PATH")
        .arity(arity)
        .type(List.class)
        .auxiliaryTypes(String.class)
        .build();
  }

  /** A flag without a value. */
  public static OptionSpec.Builder plain(String help, String... names) {
    return flag(help, "", names).type(boolean.class).arity("0").fallbackValue("true");
  }

  /** {@code --x} or {@code --x=VALUE}. The next word is never its value. */
  public static OptionSpec.Builder optional(
      String help, String label, String implied, String... names) {
    return flag(help, label, names).type(String.class).arity("0..1").fallbackValue(implied);
  }

  /** A flag with one value. A second one is refused, since the user would expect both to count. */
  public static OptionSpec.Builder valued(String help, String label, String... names) {
    return flag(help, label, names).type(String.class).arity("1");
  }

  /** A flag whose values make a list, or whose last value overrides the earlier ones. */
  public static OptionSpec.Builder repeated(String help, String label, String... names) {
    return flag(help, label, names).type(List.class).auxiliaryTypes(String.class).arity("1");
  }

  /** The flag of a job file's key. That of a truth value has a negation, to override the file. */
  public static OptionSpec of(JobKey key) {
    String[] names = key.flags().toArray(new String[0]);
    OptionSpec.Builder flag =
        key.label().isEmpty()
            ? plain(key.help(), names).negatable(true)
            : repeated(key.help(), key.label(), names);
    if (key.label().contains("|")) {
      flag.completionCandidates(List.of(key.label().split("\\|", -1)));
    }
    return flag.userObject(key).build();
  }

  private static OptionSpec.Builder flag(String help, String label, String... names) {
    return OptionSpec.builder(names)
        .paramLabel(label)
        .description(help.replace("%", "%%"))
        .preprocessor(Arguments.COLLECTOR);
  }
}
