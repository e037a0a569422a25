package dev.stet.dependency;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.recipe.Environment;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.Secrets;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which variables a result rests on. No trace sees a program read one, so those count that
 * programs commonly heed, and those that the job's line or its scripts name. It is thread-safe.
 */
final class CountedVariables {
  private static final Set<String> ALWAYS =
      Set.of(
          "TZ",
          "TZDIR",
          "LD_LIBRARY_PATH",
          "LD_PRELOAD",
          "PYTHONPATH",
          "PYTHONHOME",
          "PYTHONUSERBASE",
          "PERL5LIB",
          "PERLLIB",
          "R_LIBS",
          "R_LIBS_USER",
          "R_LIBS_SITE",
          "NODE_PATH",
          "CLASSPATH",
          "RUBYLIB",
          "GEM_HOME",
          "GEM_PATH",
          "LUA_PATH",
          "LUA_CPATH",
          "JULIA_LOAD_PATH",
          "AWKPATH",
          "CPATH",
          "C_INCLUDE_PATH",
          "CPLUS_INCLUDE_PATH",
          "LIBRARY_PATH",
          "PKG_CONFIG_PATH",
          "TEXINPUTS",
          "BIBINPUTS",
          "BSTINPUTS");
  private static final List<String> ALWAYS_PREFIXES = List.of("GDAL_", "OGR_", "PROJ_");

  /** These say who runs stet, and where. They differ between cron, a login shell and a node. */
  private static final Set<String> NEVER =
      Set.of(
          "HOME",
          "PWD",
          "OLDPWD",
          "TMPDIR",
          "TMP",
          "TEMP",
          "PATH",
          "USER",
          "LOGNAME",
          "HOSTNAME",
          "SHELL",
          "SHLVL",
          "_",
          "TERM",
          "COLUMNS",
          "LINES",
          "DISPLAY",
          "MAIL",
          "MAILTO",
          "INVOCATION_ID",
          "JOURNAL_STREAM",
          "BASH_FUNC_module%%",
          "BASH_FUNC_ml%%",
          "BASH_FUNC_scl%%",
          "BASH_FUNC_spack%%",
          "BASH_FUNC_which%%");

  private static final List<String> NEVER_PREFIXES =
      List.of("STET_", "SLURM_", "SSH_", "XDG_", "SUDO_");

  private static final Set<String> SCRIPT_ENDINGS =
      Set.of(
          "",
          "sh",
          "bash",
          "zsh",
          "ksh",
          "csh",
          "fish",
          "py",
          "ipynb",
          "r",
          "rmd",
          "qmd",
          "rprofile",
          "pl",
          "pm",
          "rb",
          "js",
          "mjs",
          "cjs",
          "ts",
          "jl",
          "lua",
          "php",
          "awk",
          "jq",
          "tcl",
          "m",
          "ps1",
          "java",
          "groovy",
          "scala",
          "kts",
          "go",
          "sql",
          "mk",
          "smk",
          "nf",
          "env",
          "inc",
          "yaml",
          "yml",
          "toml",
          "ini",
          "cfg",
          "conf",
          "tmpl",
          "j2");

  /** A library's code names many variables that the job never sets, such as EDITOR. */
  private static final List<String> LIBRARIES =
      List.of(
          "/site-packages/",
          "/dist-packages/",
          "/node_modules/",
          "/lib/python3",
          "/lib/R/",
          "/lib/perl5/",
          "/lib/ruby/",
          "/R/x86_64-",
          "/R/aarch64-",
          "/envs/",
          "conda3/",
          "/miniforge3/");

  /** Outside the project, a path with one of these belongs to an installed program. */
  private static final List<String> INSTALLED =
      List.of("//usr/", "//bin/", "//opt/", "//nix/", "/.");

  private static final String FUNCTION = "BASH_FUNC_";

  static final int LARGEST_SCRIPT = 1 << 20;

  private final DependencyPaths paths;
  private final String lines;
  private final List<Dependency> namedFiles;
  private final Map<String, String> values;
  private final List<String> listed;
  private final Set<String> inRecipe;
  private final List<String> candidates = new ArrayList<>();
  private final Set<String> always = new HashSet<>();
  private final Map<String, Set<String>> byScript = new ConcurrentHashMap<>();
  private final Map<List<String>, Boolean> wordsInFiles = new ConcurrentHashMap<>();
  private final Map<Set<String>, Dependency> facts = new ConcurrentHashMap<>();

  /**
   * {@code lines} is the text of the lines that run, and {@code named} are the files that they
   * name.
   */
  CountedVariables(Settings job, DependencyPaths paths, String lines, List<Dependency> named) {
    this.paths = paths;
    this.lines = lines;
    namedFiles = named;
    values = Environment.of(job);
    listed = job.get(Keys.DEPENDS_ENV);
    inRecipe = new HashSet<>(listed);
    inRecipe.addAll(job.get(Keys.ENV).keySet());
    for (String name : values.keySet()) {
      if (mayCount(name)) {
        boolean counts =
            ALWAYS.contains(name)
                || startsWithAny(name, ALWAYS_PREFIXES)
                || holdsWord(lines, wordFor(name));
        (counts ? always : candidates).add(name);
      }
    }
    always.addAll(namedIn(named));
  }

  /** The variables that are set, and that the scripts among these dependencies name. */
  Set<String> namedIn(Collection<Dependency> dependencies) {
    Set<String> named = new HashSet<>();
    for (Dependency each : dependencies) {
      if (isScript(each)) {
        named.addAll(byScript.computeIfAbsent(each.name(), script -> scan(script, candidates)));
      }
    }
    return named;
  }

  /**
   * Whether a word is in the job's lines, in a variable that counts, or in one of the files that
   * {@code isSearched} picks from those of the recipe and these.
   */
  boolean isNamed(String word, List<Dependency> dependencies, Predicate<Dependency> isSearched) {
    return holdsWord(lines, word)
        || Stream.of(always, inRecipe, namedIn(dependencies))
            .flatMap(Set::stream)
            .anyMatch(name -> holdsWord(values.getOrDefault(name, ""), word))
        || Stream.concat(namedFiles.stream(), dependencies.stream())
            .filter(isSearched)
            .anyMatch(
                file ->
                    wordsInFiles.computeIfAbsent(
                        List.of(file.name(), word), _ -> isInFile(word, file.name())));
  }

  /** A file that cannot be read is taken to hold the word. */
  boolean isInFile(String word, String file) {
    return !scan(file, List.of(new String(Names.bytes(word), ISO_8859_1))).isEmpty();
  }

  /** Whether a file is the project's own code or configuration, going by its name and place. */
  boolean isScript(Dependency file) {
    Reading reading = file.reading();
    if (reading == null || file.isSystem() || reading.stamp().size() > LARGEST_SCRIPT) {
      return false;
    }
    String name = "/".concat(file.name());
    return (file.kind() == Dependency.Kind.EXECUTABLE
            || SCRIPT_ENDINGS.contains(Names.extension(name).toLowerCase(Locale.ROOT)))
        && !holdsAny(name, LIBRARIES)
        && !(name.startsWith("//")
            && !file.name().startsWith(DependencyPaths.IN_SRC)
            && holdsAny(name, INSTALLED));
  }

  /** The fact for an item whose scripts name these variables. */
  Dependency fact(Set<String> named) {
    return facts.computeIfAbsent(
        named,
        _ -> {
          Set<String> texts = new TreeSet<>();
          always.forEach(name -> texts.add(textOf(name)));
          named.forEach(name -> texts.add(textOf(name)));
          return Dependency.of("", Dependency.Kind.VARIABLES, Dependency.Role.PROJECT)
              .with(List.copyOf(texts));
        });
  }

  /** Names the variables that differ between two such facts, or returns null. */
  @Nullable Change change(Dependency was, List<String> recorded, Dependency now) {
    Map<String, String> differences = new TreeMap<>();
    boolean lost = false;
    for (String text : recorded) {
      String name = nameIn(text);
      if (mayCount(name) && !inRecipe.contains(name) && !text.equals(textOf(name))) {
        differences.put(name, values.containsKey(name) ? " changed" : " is no longer set");
        lost |= !values.containsKey(name);
      }
    }
    for (String text : requireNonNull(now.texts())) {
      if (!recorded.contains(text) && !inRecipe.contains(nameIn(text))) {
        differences.putIfAbsent(nameIn(text), " is now set");
      }
    }
    StringJoiner all = new StringJoiner(", ");
    differences.forEach((name, how) -> all.add("the variable " + name + how));
    return differences.isEmpty() ? null : Change.ofEnvironment(was, now, all.toString(), lost);
  }

  /** Whether the texts of a recorded fact show that a variable had the value that it has today. */
  boolean wasAsToday(List<String> recorded, String name) {
    return recorded.contains(textOf(name));
  }

  /** Whether a part of a recipe holds the value that a variable has today. */
  boolean isAsToday(String name, String part) {
    return part.equals(Recipe.variable(name, values));
  }

  static String nameIn(String text) {
    return text.substring(0, text.lastIndexOf('='));
  }

  private String textOf(String name) {
    return name + "=" + Recipe.variable(name, values);
  }

  private boolean mayCount(String name) {
    return !NEVER.contains(name)
        && !startsWithAny(name, NEVER_PREFIXES)
        && !Environment.isOfLocale(name)
        && !Environment.isOfThreads(name)
        && !Secrets.isSecret(name)
        && !listed.contains("!".concat(name));
  }

  private Set<String> scan(String script, List<String> words) {
    Set<String> named = new HashSet<>(words);
    try {
      String text = new String(Files.readAllBytes(paths.locate(script)), ISO_8859_1);
      named.removeIf(name -> !holdsWord(text, wordFor(name)));
    } catch (IOException _) {
      // The script has changed or gone, which makes its items due in any case.
    }
    return named;
  }

  /** Bash exports a function as a variable, and a script calls it by its own name. */
  private static String wordFor(String variable) {
    return variable.startsWith(FUNCTION) && variable.endsWith("%%")
        ? variable.substring(FUNCTION.length(), variable.length() - 2)
        : variable;
  }

  private static boolean holdsWord(String text, String word) {
    for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      if (!isInWord(text, at - 1) && !isInWord(text, at + word.length())) {
        return true;
      }
    }
    return false;
  }

  private static boolean isInWord(String text, int at) {
    return at >= 0
        && at < text.length()
        && (text.charAt(at) == '_' || Character.isLetterOrDigit(text.charAt(at)));
  }

  private static boolean startsWithAny(String name, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static boolean holdsAny(String text, List<String> parts) {
    for (String part : parts) {
      if (text.contains(part)) {
        return true;
      }
    }
    return false;
  }
}
