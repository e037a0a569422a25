package dev.stet.recipe;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Companions;
import dev.stet.store.Formats;
import dev.stet.store.MadeFiles;
import dev.stet.store.TemporaryOutputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Finds the files whose content is part of the recipe. Each map leads from the name that the job
 * gives a file to its path from the job's folder.
 */
public final class RecipeFiles {
  private final Path directory;
  private final List<Path> ownFolders;
  private final Templates templates;
  private final List<String> depends = new ArrayList<>();
  private final List<Template> perItem = new ArrayList<>();
  private final List<Glob> excluded;
  private final TemporaryOutputs temporary;
  private final MadeFiles made;
  private final boolean isTraced;
  private final Optional<Path> sheet;

  /** Globs stay out of {@code ownFolders}, which hold the job's outputs and state. */
  public RecipeFiles(Settings job, Templates templates, List<Path> ownFolders) {
    this(job, templates, ownFolders, TemporaryOutputs.NONE);
  }

  /** The same, where a temporary output that was removed is still found. */
  public RecipeFiles(
      Settings job, Templates templates, List<Path> ownFolders, TemporaryOutputs temporary) {
    this.temporary = temporary;
    this.directory = job.directory();
    this.ownFolders = ownFolders;
    this.templates = templates;
    made = templates.made();
    isTraced = job.isTraced();
    sheet = job.get(Keys.ROWS);
    List<String> negated = new ArrayList<>();
    for (String glob : job.get(Keys.DEPENDS)) {
      if (glob.startsWith("!")) {
        negated.add(glob.substring(1));
      } else if (hasPlaceholders(Template.parse(glob))) {
        perItem.add(Template.parse(glob));
      } else {
        depends.add(glob);
      }
    }
    excluded = Glob.filtering("depends", negated);
  }

  MadeFiles made() {
    return made;
  }

  TemporaryOutputs temporary() {
    return temporary;
  }

  /** Whether a path from the job's folder leads to a file, or to a temporary one. */
  boolean isFile(String path) {
    Path place = Names.resolve(directory, path);
    return Files.isRegularFile(place) || temporary.hasFile(Names.whole(place));
  }

  boolean isFolder(String path) {
    Path place = Names.resolve(directory, path);
    return Files.isDirectory(place) || temporary.hasFolder(Names.whole(place));
  }

  /** Other braces belong to the glob. */
  private boolean hasPlaceholders(Template entry) {
    List<String> names = entry.placeholders();
    return !names.isEmpty() && names.stream().allMatch(templates::describesInput);
  }

  /** The entries of {@code depends} that give each item files of its own. */
  List<Template> perItem() {
    return perItem;
  }

  /** The paths of the files that a glob matches, or that are in a folder. */
  List<String> pathsOf(String glob) throws IOException {
    return List.copyOf(matches(glob, true).values());
  }

  /** The files that the command and {@code validate} name. */
  public Map<String, String> namedByCommand() {
    return existing(templates.mentions().constant());
  }

  /** The files that the {@code after} line names and that exist now, but for its redirections. */
  public Map<String, Path> namedByAfter() {
    Map<String, Path> files = new TreeMap<>();
    existing(templates.afterMentions().constant())
        .forEach((name, path) -> files.put(name, Names.resolve(directory, path)));
    return files;
  }

  /** The words of the {@code after} line that may name a file, whether or not it exists. */
  public List<String> wordsOfAfter() {
    return possibleFiles(templates.afterMentions().constant().values());
  }

  /** The same for the probe. */
  public List<String> wordsOfProbe() {
    return possibleFiles(templates.probeMentions().constant().values());
  }

  /**
   * The paths that the recipe has or may come to have, with those that its probe names. A glob of
   * {@code depends} also stands for its folder.
   */
  public List<String> possiblePaths() throws IOException {
    List<String> paths = new ArrayList<>(possibleFiles(templates.mentions().constant().values()));
    paths.addAll(wordsOfProbe());
    sheet.ifPresent(file -> paths.add(Names.whole(file)));
    paths.addAll(globbed(_ -> {}).values());
    depends.forEach(
        glob -> paths.add(Names.withHome(glob.replaceFirst("(?s)[^/]*[*?\\[{].*", ""))));
    return paths;
  }

  /** A word without a slash lies in no step's out, though it may be spelled like one. */
  private List<String> possibleFiles(Collection<String> words) {
    return words.stream()
        .filter(word -> word.contains("/") || made.isOfOtherStep(made.absolute(word)))
        .filter(word -> !isDevice(word) && !isExcluded(word))
        .toList();
  }

  /** The files that {@code depends} matches. */
  public Map<String, String> globbed(Consumer<String> unmatched) throws IOException {
    Map<String, String> files = new TreeMap<>();
    for (String glob : depends) {
      Map<String, String> matches = matches(glob, true);
      files.putAll(existing(matches));
      if (matches.isEmpty()) {
        unmatched.accept(glob);
      }
    }
    return files;
  }

  /**
   * What the command names and the globs match, without the sidecars, and without the dot files
   * that count only because their folder is named.
   */
  public Map<String, String> namedOutright() throws IOException {
    Map<String, String> files = new TreeMap<>(templates.mentions().constant());
    for (String glob : depends) {
      files.putAll(matches(glob, false));
    }
    return files;
  }

  private Map<String, String> existing(Map<String, String> mentions) {
    Map<String, String> files = new TreeMap<>();
    mentions.forEach((name, path) -> addWithCompanions(files, name, path));
    return files;
  }

  private Map<String, String> matches(String text, boolean withDotNames) throws IOException {
    if (isFile(Names.withHome(text))) {
      return Map.of(text, Names.withHome(text));
    }
    // The part before the first wildcard may lead anywhere, "../" and "/" included.
    String literal =
        isFolder(Names.withHome(text))
            ? text.replaceFirst("/*$", "/")
            : text.split("[*?\\[{\\\\]", -1)[0];
    String base = literal.substring(0, literal.lastIndexOf('/') + 1);
    String rest = base.length() >= text.length() ? "**" : text.substring(base.length());
    List<Glob> globs = Glob.choosing("depends", List.of(base.isEmpty() ? rest : "/" + rest));
    Path root = locate(base);
    if (!isFolder(Names.withHome(base))) {
      return Map.of();
    }
    // A wildcard passes over dot names, but a folder that is named counts whole.
    Predicate<String> isWantedDotName =
        name ->
            withDotNames
                && rest.equals("**")
                && !ToolFiles.covers(name)
                && isReadable(Names.resolve(root, name));
    Path real = RealPaths.of(root);
    Predicate<String> enters =
        folder ->
            !Names.name(folder).equals("__pycache__")
                && !ownFolders.contains(Names.resolve(real, folder))
                && !Glob.covers(excluded, Names.normalize(base + folder))
                && (Glob.covers(globs, folder)
                    || globs.stream().anyMatch(glob -> glob.mayMatchBelow(folder))
                    || isWantedDotName.test(folder));
    Map<String, String> matches = new TreeMap<>();
    List<String> names =
        new ArrayList<>(Files.isDirectory(root) ? Trees.files(root, enters) : List.of());
    addTemporary(Names.whole(real), "", enters, names);
    for (String name : names) {
      if (Glob.covers(globs, name) || isWantedDotName.test(name)) {
        matches.put(base + name, Names.withHome(base + name));
      }
    }
    return matches;
  }

  private void addTemporary(
      String root, String folder, Predicate<String> enters, List<String> files) {
    for (String name : temporary.namesIn(root + "/" + folder)) {
      String below = Names.join(folder, name);
      if (temporary.hasFile(root + "/" + below)) {
        files.add(below);
      } else if (enters.test(below)) {
        addTemporary(root, below, enters, files);
      }
    }
  }

  private boolean isReadable(Path path) {
    return Files.isReadable(path)
        || temporary.hasFile(Names.whole(path))
        || temporary.hasFolder(Names.whole(path));
  }

  private void addWithCompanions(Map<String, String> files, String name, String path) {
    if (isDevice(path) || !isFile(path) || isExcluded(name) || made.isListed(made.absolute(path))) {
      return;
    }
    files.put(name, path);
    for (String companion : Companions.BUILT_IN.of(path)) {
      for (String spelling : Formats.spellings(companion)) {
        Path found = Names.resolve(directory, beside(path, spelling));
        if (isCompanion(spelling, found)
            && !isExcluded(beside(name, spelling))
            && !made.isMadeApart(
                made.absolute(beside(path, spelling)), made.absolute(path), isTraced)) {
          // A command cannot read what stet cannot, so only a main sidecar may stop the job.
          if (isReadable(found) || Formats.sidecarsInDigest(path).contains(companion)) {
            files.put(beside(name, spelling), beside(path, spelling));
          }
          break;
        }
      }
    }
  }

  private boolean isCompanion(String name, Path file) {
    TemporaryOutputs.Versions output = temporary.outputAt(Names.whole(file));
    if (output != null) {
      return !output.known().isFolder() && !Formats.isEmptyLog(name, output.known().size());
    }
    try {
      return Files.isRegularFile(file) && !Formats.isEmptyLog(name, Files.size(file));
    } catch (IOException _) {
      return false;
    }
  }

  /** Whether a !GLOB of {@code depends} takes this path out. */
  public boolean isExcluded(String name) {
    if (excluded.isEmpty()) {
      return false;
    }
    String inJob = Names.whole(directory) + "/";
    return Glob.covers(excluded, Names.normalize(name))
        || (name.startsWith(inJob) && Glob.covers(excluded, name.substring(inJob.length())));
  }

  /** /dev/stdout is a regular file whenever stet's own output goes to one. */
  private static boolean isDevice(String path) {
    return (path.startsWith("/dev/") && !path.startsWith("/dev/shm/"))
        || path.startsWith("/proc/")
        || path.startsWith("/sys/");
  }

  /** The path of the file with this name in the same folder. */
  public static String beside(String path, String name) {
    return path.substring(0, path.lastIndexOf('/') + 1) + name;
  }

  private Path locate(String name) {
    return Names.resolve(directory, Names.withHome(name));
  }
}
