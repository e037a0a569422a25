package dev.stet.cli;

import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.Manual;
import dev.stet.cli.flags.UsageException;
import dev.stet.job.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;

/** The table of commands. A run makes only its own command, and builds only that spec. */
final class Commands {
  private static final Map<String, Supplier<Command>> TABLE = new LinkedHashMap<>();

  static {
    TABLE.put("init", InitCommand::new);
    TABLE.put("plan", PlanCommand::new);
    TABLE.put("apply", ApplyCommand::new);
    TABLE.put("report", ReportCommand::new);
    TABLE.put("why", WhyCommand::new);
    TABLE.put("log", LogCommand::new);
    TABLE.put("lineage", LineageCommand::new);
    TABLE.put("verify", VerifyCommand::new);
    TABLE.put("try", TryCommand::new);
    TABLE.put("adopt", AdoptCommand::new);
    TABLE.put("clean", CleanCommand::new);
    TABLE.put("rollback", RollbackCommand::new);
    TABLE.put("cache", CacheCommand::new);
    TABLE.put("hash", HashCommand::new);
    TABLE.put("tune", TuneCommand::new);
    TABLE.put("completion", CompletionCommand::new);
    TABLE.put("man", ManCommand::new);
  }

  private Commands() {}

  static Command named(String name) {
    Supplier<Command> command = TABLE.get(name);
    if (command == null) {
      List<String> known = new ArrayList<>(TABLE.keySet());
      known.addAll(List.of("help", "--version", "plan --graph"));
      String problem =
          name.startsWith("-")
              ? "the command comes before " + name + ", as in: stet apply -f job.toml."
              : "there is no command \"" + name + "\"." + Spelling.suggest(name, known);
      throw new UsageException(problem + " See stet --help.");
    }
    return command.get();
  }

  /** The help for a command, or for the keys of one kind of job. */
  static String help(String topic) {
    return switch (topic) {
      case "keys", "steps" -> Manual.keysHelp(false);
      case "records" -> Manual.keysHelp(true);
      default -> Manual.help(spec(topic), named(topic).keysInHelp());
    };
  }

  /** A command with all of its flags. */
  static CommandSpec spec(String name) {
    Command command = named(name);
    CommandSpec spec = command.spec().name(name);
    command.keys().forEach(key -> spec.addOption(Flags.of(key)));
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
