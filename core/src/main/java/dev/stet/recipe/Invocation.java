package dev.stet.recipe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command or a shell line, ready to be filled in. */
public sealed interface Invocation {
  /** The program and its arguments. */
  List<String> words(Values values);

  /** The variables that the program needs beside those of the job. */
  Map<String, String> variables(Values values);

  /** The invocation as a person would have typed it. */
  String show(Values values);

  /** Whether it has the placeholder of the input. */
  boolean namesInput();

  /** A program with arguments. */
  record Program(List<Template> templates) implements Invocation {
    /** The same with further arguments, in which nothing is a placeholder. */
    public Program with(List<String> arguments) {
      return new Program(
          Stream.concat(templates.stream(), arguments.stream().map(Template::literal)).toList());
    }

    @Override
    public List<String> words(Values values) {
      List<String> words = new ArrayList<>();
      for (Template template : templates) {
        words.addAll(
            !values.members().isEmpty() && template.isOnlyInput()
                ? values.members()
                : List.of(template.fill(values)));
      }
      return words;
    }

    @Override
    public Map<String, String> variables(Values values) {
      return Map.of();
    }

    @Override
    public boolean namesInput() {
      return templates.stream().anyMatch(template -> template.placeholders().contains("in"));
    }

    @Override
    public String show(Values values) {
      return Quoting.quote(words(values.abridged()));
    }
  }

  /**
   * A shell line, whose script finds each placeholder's value in a variable.
   *
   * @param ofRun the values of the placeholders that the run's settings give
   * @param strict whether bash runs it, and stops at the first command that fails
   * @param severalCommands whether {@code sh} would pass over the failure of one of its commands
   * @param evaluates whether bash evaluates any value in it as arithmetic or as a variable's name
   */
  record Script(
      Template line,
      Map<String, String> ofRun,
      String script,
      boolean strict,
      boolean severalCommands,
      boolean evaluates)
      implements Invocation {
    /**
     * With -p bash takes no code or options from the environment, such as BASH_ENV, SHELLOPTS and
     * exported functions. Without --norc it reads ~/.bashrc under ssh. None of those is in the
     * recipe.
     */
    @Override
    public List<String> words(Values values) {
      List<String> shell =
          strict
              ? List.of(
                  "bash",
                  "--norc",
                  "-peu",
                  "-o",
                  "pipefail",
                  "-O",
                  "inherit_errexit",
                  "-c",
                  script,
                  "bash")
              : List.of("/bin/sh", "-c", script, "sh");
      return namesInput()
          ? Stream.concat(shell.stream(), values.members().stream()).toList()
          : shell;
    }

    @Override
    public boolean namesInput() {
      return line.placeholders().contains("in");
    }

    /**
     * Whether a file's name or a cell could reach bash's arithmetic through a variable, and run
     * there.
     */
    public boolean couldRunName(Values values) {
      return evaluates
          && (couldRun(values.in())
              || couldRun(values.out())
              || couldRun(values.path())
              || line.placeholders().stream().anyMatch(name -> couldRun(valueOf(name, values)))
              || values.members().stream().anyMatch(Script::couldRun));
    }

    /** Whether bash could run a part of this text, were it to evaluate it. */
    private static boolean couldRun(String text) {
      return text.contains("$(") || text.contains("${") || text.contains("`");
    }

    @Override
    public Map<String, String> variables(Values values) {
      Map<String, String> variables = new HashMap<>();
      for (String placeholder : line.placeholders()) {
        variables.put(ShellLexer.variable(variables.size()), valueOf(placeholder, values));
      }
      return variables;
    }

    @Override
    public String show(Values values) {
      return line.fill(
          placeholder ->
              placeholder.equals("in") && !values.members().isEmpty()
                  ? Quoting.quote(values.abridged().members())
                  : Quoting.quote(valueOf(placeholder, values)));
    }

    private String valueOf(String placeholder, Values values) {
      String value = ofRun.get(placeholder);
      return value != null ? value : values.apply(placeholder);
    }
  }
}
