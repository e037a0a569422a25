package dev.stet.cli;

import dev.stet.cli.flags.Syntax;
import dev.stet.cli.flags.UsageException;
import dev.stet.job.Spelling;
import java.util.List;

/** Finds a command by its name. Only the one that is asked for is loaded. */
final class Commands {
  private static final List<String> NAMES =
      List.of(
          "init",
          "plan",
          "apply",
          "report",
          "why",
          "lineage",
          "verify",
          "try",
          "adopt",
          "clean",
          "hash",
          "tune",
          "completion",
          "man");

  private Commands() {}

  static Command named(String name) {
    return switch (name) {
      case "init" -> new InitCommand();
      case "plan" -> new PlanCommand();
      case "apply" -> new ApplyCommand();
      case "report" -> new ReportCommand();
      case "why" -> new WhyCommand();
      case "lineage" -> new LineageCommand();
      case "verify" -> new VerifyCommand();
      case "try" -> new TryCommand();
      case "adopt" -> new AdoptCommand();
      case "clean" -> new CleanCommand();
      case "hash" -> new HashCommand();
      case "tune" -> new TuneCommand();
      case "completion" -> new CompletionCommand();
      case "man" -> new ManCommand();
      default -> throw unknown(name);
    };
  }

  static List<Syntax> all() {
    return NAMES.stream().map(name -> named(name).syntax()).toList();
  }

  private static UsageException unknown(String name) {
    String problem =
        name.startsWith("-")
            ? "the command comes before " + name + ", as in: stet apply -f job.toml."
            : "there is no command \"" + name + "\"." + Spelling.suggest(name, NAMES);
    return new UsageException(problem + " See stet --help.");
  }
}
