package dev.stet.cli.flags;

import dev.stet.FileNames;
import dev.stet.job.JobKey;
import dev.stet.job.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import picocli.CommandLine;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** One command line. It is the user object of a command's spec, which picocli's parser fills. */
public final class Arguments {
  /** Takes values as text. picocli's own rules would let a toggle take the next word. */
  static final IParameterPreprocessor COLLECTOR =
      (words, spec, option, match) -> {
        ((Arguments) spec.userObject()).take(words, (OptionSpec) option, match);
        return true;
      };

  private final Map<String, List<String>> values = new HashMap<>();
  private final List<String> operands = new ArrayList<>();
  private final List<String> program = new ArrayList<>();
  private List<JobKey> keys = List.of();
  private String command = "";

  Arguments() {}

  /**
   * Parses the words after a command's name.
   *
   * @param spec a new one from {@link Flags#command}
   * @param keys the keys that the command takes as flags too, each of which has a flag
   */
  public static Arguments parse(CommandSpec spec, List<JobKey> keys, List<String> words) {
    Arguments parsed = (Arguments) spec.userObject();
    parsed.command = spec.name();
    parsed.keys = keys;
    int dashes = words.indexOf("--");
    List<String> own = dashes < 0 ? words : words.subList(0, dashes);
    if (!own.isEmpty()) {
      parsed.parseFlags(spec, own);
    }
    if (dashes >= 0) {
      List<String> rest = words.subList(dashes + 1, words.size());
      (keys.isEmpty() ? parsed.operands : parsed.program).addAll(rest);
    }
    int most =
        spec.positionalParameters().isEmpty()
            ? 0
            : spec.positionalParameters().getFirst().arity().max();
    if (parsed.operands.size() > most) {
      throw parsed.unexpected(parsed.operands.get(most));
    }
    return parsed;
  }

  /** The command's name. */
  public String command() {
    return command;
  }

  public List<String> operands() {
    return operands;
  }

  /** What follows {@code --}, for a command that takes a job. */
  public List<String> program() {
    return program;
  }

  /** The values of the keys that were given as flags, in the order of the table of keys. */
  public Map<String, List<String>> overrides() {
    Map<String, List<String>> overrides = new LinkedHashMap<>();
    for (JobKey key : keys) {
      List<String> given = values.get(key.flags().getFirst());
      if (given != null) {
        overrides.put(key.name(), given);
      }
    }
    return overrides;
  }

  public boolean has(OptionSpec.Builder flag) {
    return !all(flag).isEmpty();
  }

  public List<String> all(OptionSpec.Builder flag) {
    return values.getOrDefault(flag.names()[0], List.of());
  }

  /** A flag's value. Of several, the last holds. */
  public Optional<String> value(OptionSpec.Builder flag) {
    return has(flag) ? Optional.of(all(flag).getLast()) : Optional.empty();
  }

  /** The file or folder that a flag names. */
  public Optional<Path> path(OptionSpec.Builder flag) {
    String text = value(flag).orElse(null);
    if (text != null && text.isEmpty()) {
      throw new UsageException(flag.names()[0] + ": it is empty. Give a path.");
    }
    return text == null ? Optional.empty() : Optional.of(FileNames.path(FileNames.withHome(text)));
  }

  private void parseFlags(CommandSpec spec, List<String> words) {
    String line = String.join(" ", words);
    for (JobKey key : keys) {
      // Options for all keys would cost an idle run 2 ms, so those that cannot match are left out.
      if (key.flags().size() > 1 || line.contains(key.flags().getFirst().substring(2))) {
        spec.addOption(Flags.of(key));
      }
    }
    try {
      operands.addAll(
          new CommandLine(spec)
              .setExpandAtFiles(false)
              .parseArgs(words.toArray(new String[0]))
              .matchedPositionalValue(0, List.of()));
    } catch (UnmatchedArgumentException e) {
      String word = e.getUnmatched().getFirst();
      throw word.startsWith("-") ? unknownFlag(spec, withoutValue(word)) : unexpected(word);
    } catch (ParameterException e) {
      throw e.getCause() instanceof UsageException usage
          ? usage
          : new UsageException(e.getMessage() + ". " + seeHelp(), e);
    }
  }

  @SuppressWarnings("JdkObsolete") // picocli's interface has a Stack.
  private void take(Stack<String> words, OptionSpec option, Map<String, Object> match) {
    String name = option.longestName();
    boolean negated = Boolean.TRUE.equals(match.get("negated"));
    boolean afterEquals = "=".equals(match.get("separator"));
    boolean needsValue = option.arity().min() > 0;
    if (afterEquals && (option.negatable() ? negated : option.arity().max() == 0)) {
      String typed = negated ? "--no-" + name.substring(2) : name;
      throw new UsageException(typed + " takes no value. " + seeHelp());
    }
    if (needsValue && " ".equals(match.get("separator"))) {
      requireValue(words, option);
    }
    String implied = negated ? "false" : option.fallbackValue();
    String value = afterEquals || needsValue ? words.pop() : implied;
    List<String> given = values.computeIfAbsent(name, _ -> new ArrayList<>());
    if (needsValue && !option.isMultiValue() && !given.isEmpty() && !given.contains(value)) {
      throw new UsageException(
          "%s takes one value, but has two: %s and %s. Run stet once for each."
              .formatted(name, given.getFirst(), value));
    }
    given.add(value);
  }

  /** If one of the command's flags comes next, the user has probably forgotten the value. */
  private static void requireValue(List<String> stack, OptionSpec option) {
    String name = option.longestName();
    String problem = name + " needs a value: " + option.paramLabel() + ".";
    if (stack.isEmpty()) {
      throw new UsageException(problem);
    }
    String next = stack.getLast();
    if (option.command().optionsMap().containsKey(withoutValue(next))) {
      throw new UsageException(problem + " If that is " + next + ", write " + name + "=" + next);
    }
  }

  private UsageException unknownFlag(CommandSpec spec, String typed) {
    List<String> known = new ArrayList<>();
    spec.options().forEach(option -> known.add(option.longestName()));
    keys.forEach(key -> known.add(key.flags().getFirst()));
    if (typed.startsWith("--no-")) {
      keys.stream()
          .filter(key -> key.label().isEmpty())
          .forEach(key -> known.add("--no-" + key.name()));
    }
    String hint = Spelling.suggest(typed, known);
    return new UsageException(command + " has no flag " + typed + "." + hint + " " + seeHelp());
  }

  private UsageException unexpected(String operand) {
    String hint =
        keys.isEmpty()
            ? ""
            : "Put a glob in quotes, a job file after -f, and the command after --. ";
    return new UsageException("\"" + operand + "\" was not expected. " + hint + seeHelp());
  }

  private String seeHelp() {
    return "See stet " + command + " --help.";
  }

  private static String withoutValue(String word) {
    int equals = word.indexOf('=');
    return equals < 0 ? word : word.substring(0, equals);
  }
}
