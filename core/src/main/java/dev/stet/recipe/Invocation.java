package dev.stet.recipe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A command or a shell line, ready to be filled in. */
public sealed interface Invocation {
  /** The program and its arguments. */
  List<String> words(Values values);

  /** The variables that it needs beside them. */
  Map<String, String> variables(Values values);

  /** As a person would have typed it. */
  String show(Values values);

  /** A program with arguments. */
  record Program(List<Template> templates) implements Invocation {
    @Override
    public List<String> words(Values values) {
      List<String> words = new ArrayList<>();
      for (Template template : templates) {
        words.add(template.fill(values));
      }
      return words;
    }

    @Override
    public Map<String, String> variables(Values values) {
      return Map.of();
    }

    @Override
    public String show(Values values) {
      return Quoting.quote(words(values));
    }
  }

  /** A shell line, whose script finds each placeholder's value in a variable. */
  record Script(Template line, String script) implements Invocation {
    @Override
    public List<String> words(Values values) {
      return List.of("/bin/sh", "-c", script, "sh");
    }

    @Override
    public Map<String, String> variables(Values values) {
      Map<String, String> variables = new HashMap<>();
      for (String placeholder : line.placeholders()) {
        variables.put(ShellLexer.variable(variables.size()), values.apply(placeholder));
      }
      return variables;
    }

    @Override
    public String show(Values values) {
      return line.fill(placeholder -> Quoting.quote(values.apply(placeholder)));
    }
  }
}
