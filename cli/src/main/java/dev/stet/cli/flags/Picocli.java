package dev.stet.cli.flags;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** A command's syntax as a picocli model. */
final class Picocli {
  private Picocli() {}

  static CommandSpec model(Syntax syntax) {
    CommandSpec spec = CommandSpec.create().name(syntax.name()).interpolateVariables(false);
    for (List<Flag> group : List.of(syntax.flags(), Syntax.COMMON, syntax.settings())) {
      group.forEach(flag -> spec.addOption(option(flag)));
    }
    if (syntax.mostOperands() > 0) {
      spec.addPositional(
          PositionalParamSpec.builder()
              .paramLabel("PATH")
              .arity("0..*")
              .type(List.class)
              .auxiliaryTypes(String.class)
              .build());
    }
    spec.usageMessage().description(syntax.summary());
    return spec;
  }

  static OptionSpec option(Flag flag) {
    OptionSpec.Builder option =
        flag.alias().isEmpty()
            ? OptionSpec.builder(flag.spelling())
            : OptionSpec.builder(flag.alias(), flag.spelling());
    option.description(flag.help().replace("%", "%%"));
    if (flag.form() == Flag.Form.SWITCH) {
      return option.type(boolean.class).arity("0").build();
    }
    if (!flag.choices().isEmpty()) {
      option.completionCandidates(flag.choices());
    }
    return option
        .type(String.class)
        .paramLabel(flag.label())
        .arity(flag.form() == Flag.Form.VALUE ? "1" : "0..1")
        .build();
  }

  static Arguments parse(Syntax syntax, List<String> words, List<String> rest) {
    ParseResult result;
    try {
      result =
          new CommandLine(model(syntax))
              .setExpandAtFiles(false)
              .setAllowOptionsAsOptionParameters(true)
              .setOverwrittenOptionsAllowed(true)
              .parseArgs(words.toArray(String[]::new));
    } catch (UnmatchedArgumentException e) {
      throw unexpected(syntax, e.getUnmatched().getFirst());
    } catch (ParameterException e) {
      throw new UsageException(e.getMessage() + ". " + syntax.seeHelp(), e);
    }
    Map<String, List<String>> values = new HashMap<>();
    for (OptionSpec option : result.matchedOptionsSet()) {
      values.put(option.longestName().substring(2), option.stringValues());
    }
    List<String> operands = result.matchedPositionalValue(0, List.of());
    if (operands.size() > syntax.mostOperands()) {
      throw unexpected(syntax, operands.get(syntax.mostOperands()));
    }
    return new Arguments(syntax, values, operands, rest);
  }

  private static UsageException unexpected(Syntax syntax, String word) {
    if (!word.startsWith("-")) {
      return syntax.unexpected(word);
    }
    List<String> known = new ArrayList<>();
    model(syntax).options().forEach(option -> known.add(option.longestName()));
    String flag = word.split("=", 2)[0];
    String hint = flag.length() > 2 ? Spelling.suggest(flag, known) : "";
    return new UsageException(
        syntax.name() + " has no flag " + flag + "." + hint + " " + syntax.seeHelp());
  }
}
