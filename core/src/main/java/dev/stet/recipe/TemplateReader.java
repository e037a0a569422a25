package dev.stet.recipe;

import dev.stet.files.Names;
import dev.stet.job.Spelling;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import dev.stet.store.MadePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and checks the templates of one job, and notes the words in them that may name a file. */
final class TemplateReader {
  private static final Set<String> SHELLS = Set.of("sh", "bash", "dash", "ash", "ksh", "zsh");

  private static final String CPUS = "cpus";

  private final Settings job;
  private final ItemShape shape;

  /** The placeholders that the templates so far have used. */
  final Set<String> used = new HashSet<>();

  TemplateReader(Settings job, ItemShape shape) {
    this.job = job;
    this.shape = shape;
    job.get(Keys.PARAMS)
        .forEach(
            (name, value) -> {
              if (!Template.isWord(name) || Template.PER_ITEM.contains(name)) {
                throw StetException.invalid(
                    "params",
                    "\""
                        + name
                        + "\" cannot be a param's name. Use a word other than "
                        + String.join(", ", Template.PER_ITEM)
                        + ".");
              }
              refuseNul("params", value);
            });
    job.get(Keys.ENV).values().forEach(value -> refuseNul("env", value));
  }

  /** The value of <code>{cpus}</code>, unless the line has none or the job uses that name. */
  private Map<String, String> ofRun(String setting) {
    return List.of("command", "shell", "validate").contains(setting)
            && !job.get(Keys.PARAMS).containsKey(CPUS)
            && !job.get(Keys.EACH).containsKey(CPUS)
            && !shape.captures().contains(CPUS)
        ? Map.of(CPUS, Integer.toString(job.cpus()))
        : Map.of();
  }

  /** Stands for {@link #ofRun} in a word that may name a file, since that is not in the recipe. */
  private Map<String, String> asWritten(String setting) {
    return ofRun(setting).isEmpty() ? Map.of() : Map.of(CPUS, "{" + CPUS + "}");
  }

  private boolean isOfBatch(String setting) {
    return job.get(Keys.BATCH).orElse(1) > 1 && List.of("command", "shell").contains(setting);
  }

  /** What <code>{in}</code> stands for if that is several paths, or else null. */
  private @Nullable String severalInputs(String setting) {
    if (isOfBatch(setting)) {
      return "all inputs of a batch";
    }
    return shape.isGrouped() ? "all members of a group" : null;
  }

  Template template(String setting, String text, List<String> allowed) {
    refuseNul(setting, text);
    Template template = Template.parse(text);
    for (String name : template.placeholders()) {
      used.add(name);
      if (job.get(Keys.PARAMS).containsKey(name) || ofRun(setting).containsKey(name)) {
        continue;
      }
      List<String> known = new ArrayList<>(allowed);
      known.addAll(ofRun(setting).keySet());
      known.addAll(job.get(Keys.PARAMS).keySet());
      String choice =
          known.isEmpty()
              ? "It takes params only."
              : "It takes {" + String.join("}, {", known) + "}.";
      if (shape.isGrouped()
          && shape.captures().contains(name)
          && !shape.names().contains(name)
          && !allowed.contains(name)) {
        throw StetException.invalid(
            setting,
            "{"
                + name
                + "} differs between the members of a group. Use it in group too, or leave it out here.");
      }
      if (!Template.PER_ITEM.contains(name)
          && !name.equals(CPUS)
          && !allowed.contains(name)
          && !shape.names().contains(name)
          && !shape.captures().contains(name)) {
        throw StetException.invalid(
            setting,
            "unknown placeholder {"
                + name
                + "}."
                + Spelling.suggest(name, known.stream().map(each -> "{" + each + "}").toList())
                + " "
                + choice
                + " Write {{"
                + name
                + "}} for the text itself.");
      }
      if (name.equals("in") && job.hasNoInput()) {
        throw StetException.invalid(
            setting,
            "{in} has no value, since src is missing. Name the inputs with src, from or rows.");
      }
      if (name.startsWith("out")
          && allowed.contains(name)
          && Template.PER_ITEM.contains(name)
          && job.runsInPlace()
          && MadePath.of(Template.parse(job.get(Keys.MAKES).getFirst()).fill(_ -> "_")).isGlob()) {
        throw StetException.invalid(
            setting,
            "{"
                + name
                + "} comes from the first path in makes, but that is a glob. Write the path itself in the command.");
      }
      if (!allowed.contains(name) && isOfBatch(setting)) {
        throw StetException.invalid(
            setting,
            "{"
                + name
                + "} differs between the items of a batch. Have the command write each output into {outdir}, under the last part of its out-name, or remove batch.");
      }
      if (!allowed.contains(name)) {
        String why =
            job.get(Keys.WORKER)
                    && allowed.isEmpty()
                    && List.of("command", "shell").contains(setting)
                ? job.get(Keys.FUNCTION).isPresent()
                    ? "With function, command names only the Python to use, such as venv/bin/python."
                    : "A worker reads its items from standard input."
                : choice;
        throw StetException.invalid(setting, "{" + name + "} has no value here. " + why);
      }
      if ((name.equals("out") || name.equals("outdir")) && job.out().isEmpty()) {
        throw StetException.invalid(
            setting, "{" + name + "} has no value, since the job has no output folder. Set out.");
      }
    }
    return template;
  }

  /** Adds each word to {@code mentions}. */
  Invocation program(List<String> texts, List<String> allowed, Mentions mentions) {
    List<Template> templates = new ArrayList<>();
    List<ShellWords.Word> words = new ArrayList<>();
    for (String text : texts) {
      Template parsed = template("command", text.equals("{}") ? "{in}" : text, allowed);
      Template template = parsed.with(asWritten("command"));
      String value = template.constant(job.get(Keys.PARAMS)).orElse(null);
      String several = severalInputs("command");
      if (several != null && template.placeholders().contains("in") && !template.isOnlyInput()) {
        throw StetException.invalid(
            "command",
            "{in} stands for "
                + several
                + ", so it must be an argument of its own, and not a part of "
                + text);
      }
      templates.add(parsed.with(ofRun("command")));
      words.add(
          new ShellWords.Word(
              value == null ? text : value,
              value,
              !template.placeholders().isEmpty(),
              false,
              template));
    }
    note("command", words, mentions);
    return new Invocation.Program(templates);
  }

  /** The line of this key as a {@link #script}, or null if the job has none. */
  @Nullable Invocation line(
      Setting<Optional<String>> key, List<String> allowed, Mentions mentions) {
    Optional<String> text = job.get(key);
    return text.isEmpty() ? null : script(key.name(), text.get(), allowed, mentions);
  }

  /** As {@link #program}, for a shell line. The target of a redirection is no mention. */
  Invocation script(String setting, String text, List<String> allowed, Mentions mentions) {
    Template line = template(setting, text, allowed);
    boolean strict = job.get(Keys.STRICT);
    Map<String, String> constants = new HashMap<>(job.get(Keys.PARAMS));
    constants.putAll(asWritten(setting));
    String several = severalInputs(setting);
    Map<String, String> variables = Environment.of(job);
    ShellLexer lexer = new ShellLexer(setting, line, constants, variables, strict, several);
    if (several != null
        && !strict
        && line.placeholders().contains("in")
        && Pattern.compile("\\(\\s*\\)|\\bshift\\b|\\bset\\s+(--|[^-+\\s])").matcher(text).find()) {
      throw StetException.invalid(
          setting,
          "sh has "
              + several
              + " as its arguments, which a function, shift or set would hide from {in}. Set strict = true.");
    }
    note(setting, lexer.words(), mentions);
    // Bash writes its own options into these, and would pass them on to each script that it starts.
    boolean passesOptions =
        strict && (variables.containsKey("SHELLOPTS") || variables.containsKey("BASHOPTS"));
    return new Invocation.Script(
        line,
        ofRun(setting),
        passesOptions ? "export -n SHELLOPTS BASHOPTS; ".concat(lexer.script()) : lexer.script(),
        strict,
        lexer.hasSeveralCommands(),
        lexer.evaluates());
  }

  private void note(String setting, List<ShellWords.Word> words, Mentions mentions) {
    for (int i = 0; i < words.size(); i++) {
      ShellWords.Word word = words.get(i);
      if (!word.target() && word.value() != null) {
        mentions.add(word.written(), word.value());
      }
      if (!word.target() && word.template() != null) {
        mentions.addPerItem(word.template(), job.get(Keys.PARAMS));
      }
      int script = SHELLS.contains(Names.name(word.written())) ? scriptAfter(words, i) : -1;
      if (script < 0) {
        continue;
      }
      if (words.get(script).hasPlaceholder()) {
        throw StetException.invalid(
            setting,
            "a placeholder inside the script of "
                + word.written()
                + " -c would run a file's name as code. Put the line itself in shell = \"...\", or pass the placeholder after the script and use \"$1\".");
      }
      Template inner = Template.literal(words.get(script).written());
      note(
          setting,
          new ShellLexer(setting, inner, Map.of(), Environment.of(job), false, null).words(),
          mentions);
    }
  }

  /** The index of the script that the shell at {@code shell} gets with -c, or -1. */
  private static int scriptAfter(List<ShellWords.Word> words, int shell) {
    boolean inline = false;
    int i = shell + 1;
    while (i < words.size()) {
      String option = words.get(i).written();
      if (!option.startsWith("-") && !option.startsWith("+")) {
        return inline ? i : -1;
      }
      boolean letters = !option.startsWith("--");
      inline |= letters && option.contains("c");
      i += letters && (option.endsWith("o") || option.endsWith("O")) ? 2 : 1;
    }
    return -1;
  }

  private static void refuseNul(String setting, String text) {
    if (text.indexOf(0) >= 0) {
      throw StetException.invalid(
          setting, "it holds a NUL character, which no command can be given. Remove it.");
    }
  }
}
