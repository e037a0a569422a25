package dev.stet.cli;

import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.job.Spelling;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;

/** The table of commands. A run builds the spec of its own command only. */
final class Commands {
  private static final Map<String, Command> TABLE = new LinkedHashMap<>();

  static {
    TABLE.put("init", new InitCommand());
    TABLE.put("plan", new PlanCommand());
    TABLE.put("apply", new ApplyCommand());
    TABLE.put("report", new ReportCommand());
    TABLE.put("why", new WhyCommand());
    TABLE.put("lineage", new LineageCommand());
    TABLE.put("verify", new VerifyCommand());
    TABLE.put("try", new TryCommand());
    TABLE.put("adopt", new AdoptCommand());
    TABLE.put("clean", new CleanCommand());
    TABLE.put("hash", new HashCommand());
    TABLE.put("tune", new TuneCommand());
    TABLE.put("completion", new CompletionCommand());
    TABLE.put("man", new ManCommand());
  }

  private Commands() {}

  static Command named(String name) {
    Command command = TABLE.get(name);
    if (command == null) {
      String problem =
          name.startsWith("-")
              ? "the command comes before " + name + ", as in: stet apply -f job.toml."
              : "there is no command \"" + name + "\"." + Spelling.suggest(name, TABLE.keySet());
      throw new UsageException(problem + " See stet --help.");
    }
    return command;
  }

  /** A command with all of its flags. */
  static CommandSpec spec(String name) {
    CommandSpec spec = named(name).spec().name(name);
    named(name).keys().forEach(key -> spec.addOption(Flags.of(key)));
    return spec;
  }

  /** The program with every subcommand. */
  static CommandSpec program() {
    CommandSpec program = CommandSpec.create().name("stet").addOption(Flags.HELP.build());
    program.addOption(Flags.plain("Prints the version.", "--version").build());
    TABLE.keySet().forEach(name -> program.addSubcommand(name, spec(name)));
    return program;
  }
}
