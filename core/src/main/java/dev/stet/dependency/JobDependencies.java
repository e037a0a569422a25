package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import dev.stet.recipe.NamedFiles;
import dev.stet.recipe.Placeholders;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.Templates;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.store.FetchedNeighbours;
import dev.stet.store.Input;
import dev.stet.store.JobFolders;
import dev.stet.store.Selection;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one operation knows of a job's dependencies. It makes the parts that find and check them.
 */
public final class JobDependencies {
  /**
   * What the dependencies of a job need to know of its surroundings.
   *
   * @param neighbours null unless inputs are in a bucket
   * @param sets a live view of the stored sets
   * @param readAll whether no stamp is trusted
   */
  public record Surroundings(
      JobFolders folders,
      Selection selection,
      @Nullable FetchedNeighbours neighbours,
      Map<Long, DependencySet> sets,
      SharedFiles shared,
      OtherSteps others,
      boolean readAll) {}

  final Settings settings;
  final DependencyFiles files;
  final NamedFiles namedFiles;
  final OwnWrites own;
  final DependencyRules rules;
  final CountedVariables variables;
  final HarmlessEndings harmless;
  final Map<Long, DependencySet> sets;

  /** Whether a Slurm node has used a file of its system that this machine has otherwise. */
  volatile boolean sawOtherSystem;

  private final DependencyPaths paths;
  private final SharedFiles shared;
  private final OtherSteps others;
  private final RecipeFiles finder;
  private final RecipeDependencies recipeFiles;
  private final Recipe recipe;
  private final String lines;

  private final AtomicInteger contests = new AtomicInteger();

  /**
   * Every item with an earlier recipe asks this, and the answer takes a pass over all templates.
   */
  private final Map<String, Boolean> isUnusedParam = new ConcurrentHashMap<>();

  /**
   * Reads the files of the recipe. {@code probed} is what the probe printed, or null without one.
   */
  public JobDependencies(
      Settings job,
      Templates templates,
      RecipeFiles finder,
      @Nullable String probed,
      Surroundings around,
      Consumer<String> warn)
      throws IOException {
    this.finder = finder;
    settings = job;
    sets = around.sets;
    shared = around.shared;
    others = around.others;
    paths = new DependencyPaths(job, around.folders, templates.made(), finder::isExcluded, others);
    own = new OwnWrites(paths, shared, sets);
    Listings listings = new Listings(paths, around.selection, templates.companions(), own);
    files =
        new DependencyFiles(
            job,
            paths,
            listings,
            around.neighbours,
            around.readAll,
            fact -> waitsFor(List.of(fact)) != null);
    namedFiles = new NamedFiles(job, templates, finder);
    rules = new DependencyRules(files, own, sets, others::isKept);
    recipeFiles = new RecipeDependencies(files, finder, sets, warn);
    recipe = Recipe.of(job, templates, recipeFiles.digests(), probed);
    harmless = new HarmlessEndings(paths, recipe.id(), sets);
    Map<String, String> parts = recipe.parts();
    lines =
        String.join(
            "\n",
            parts.getOrDefault("command", ""),
            parts.getOrDefault("shell", ""),
            parts.getOrDefault("validate", ""),
            String.join("\n", job.get(Keys.PARAMS).values()));
    variables =
        new CountedVariables(job, paths, lines, runsCommands() ? recipeFiles.facts() : List.of());
    keepOnDisk(recipeFiles.facts());
  }

  public Recipe recipe() {
    return recipe;
  }

  public RecipeDependencies recipeFiles() {
    return recipeFiles;
  }

  public DependencyFiles files() {
    return files;
  }

  public boolean isTraced() {
    return settings.isTraced();
  }

  public DependencyCheck check() {
    return new DependencyCheck(this);
  }

  /** The work of another step that may yet change one of these facts, or null. */
  @Nullable Upstream waitsFor(List<Dependency> facts) {
    return waitsFor(facts, System.nanoTime());
  }

  /**
   * The same for what a try of an item used, which began at this value of {@link System#nanoTime}.
   * If it need not wait, the facts are noted for {@link #hasAnyChanged}.
   */
  public @Nullable Upstream waitsForUsed(FoundDependencies found, long began) {
    Upstream cause = isStep() ? waitsFor(found.all(), began) : null;
    cause = cause != null ? cause : lacked(found, began);
    if (cause == null && others.wereAtWorkAfter(began)) {
      files.noteUsed(found.all());
    }
    return cause;
  }

  /** As {@link OtherSteps#lacked}, for all that a command used. */
  public @Nullable Upstream lacked(FoundDependencies found, long began) {
    keepOnDisk(found.all());
    Upstream first = null;
    for (OtherSteps.Use use : isStep() ? usesIn(found.all()) : List.<OtherSteps.Use>of()) {
      Upstream cause = others.lacked(use.path(), use.extent(), began);
      first = first == null ? cause : first;
    }
    return first;
  }

  /**
   * Keeps the temporary outputs whose records would not say enough: which variables a script names,
   * that a file is a program, and where a link leads.
   */
  void keepOnDisk(List<Dependency> facts) {
    for (Dependency fact : isStep() ? facts : List.<Dependency>of()) {
      boolean isLink =
          fact.kind() == Dependency.Kind.LINK && Files.isSymbolicLink(paths.locate(fact.name()));
      if (!fact.isSystem()
          && (isLink
              || fact.kind() == Dependency.Kind.EXECUTABLE
              || (runsCommands() && variables.isScript(fact)))) {
        others.keepOnDisk(paths.path(fact.name()));
      }
    }
  }

  /** The files that every item uses. */
  public List<OtherSteps.Use> usesOfRecipe() {
    return usesIn(recipeFiles.facts());
  }

  /** The files that an item names, and those that it used in its last run. */
  public List<OtherSteps.Use> usesOf(Input input, Dependencies recorded) throws IOException {
    List<OtherSteps.Use> uses = usesIn(recorded.all(sets));
    for (NamedFiles.Mention file : namedFiles.of(input.key(), paths.inSrc(input.path()))) {
      uses.add(new OtherSteps.Use(paths.path(paths.nameOf(file.path())), OtherSteps.Extent.FILE));
    }
    return uses;
  }

  /** The absolute paths of the project's files whose content a result came from. */
  public List<String> filesRead(Dependencies recorded) {
    return recorded.all(sets).stream()
        .filter(fact -> fact.isContent() && !fact.isSystem())
        .map(fact -> paths.path(fact.name()))
        .toList();
  }

  private List<OtherSteps.Use> usesIn(List<Dependency> facts) {
    List<OtherSteps.Use> uses = new ArrayList<>();
    for (Dependency fact : facts) {
      if (!fact.isSystem() && fact.isAboutPath()) {
        uses.add(new OtherSteps.Use(paths.path(fact.name()), extentOf(fact)));
      }
    }
    return uses;
  }

  /** Work that has changed a fact after {@code since} counts too. */
  private @Nullable Upstream waitsFor(List<Dependency> facts, long since) {
    if (!isStep()) {
      return null;
    }
    for (Dependency fact : facts) {
      Upstream cause =
          fact.isSystem() || !fact.isAboutPath()
              ? null
              : others.writerOf(paths.path(fact.name()), extentOf(fact), since);
      if (cause != null) {
        return cause;
      }
    }
    return null;
  }

  /** Whether a file of the recipe or a dependency has changed in a way that nobody announced. */
  public boolean hasAnyChanged() throws IOException {
    try {
      recipeFiles.check();
    } catch (RecipeDependencies.Changed _) {
      return true;
    }
    return files.hasAnyChanged(own::wasWritten);
  }

  /**
   * The unfinished work of another step that bears on all that the {@code after} line names or used
   * when it last ran.
   */
  public @Nullable Upstream afterWaitsFor(long since) {
    List<Dependency> facts = DependencySet.membersOf(DependencySet.AFTER, sets);
    for (String word : finder.wordsOfAfter()) {
      facts.add(Dependency.at(files.paths.nameOf(word), Dependency.Role.PROJECT));
    }
    return waitsFor(facts, since);
  }

  /**
   * The other names beside an input are left out, since nearly every item of a step has that fact.
   * {@link #hasAnyChanged} covers them.
   */
  private static OtherSteps.Extent extentOf(Dependency fact) {
    return switch (fact.kind()) {
      case FILE, EXECUTABLE, FOLDER, LINK -> OtherSteps.Extent.FILE;
      case ABSENT, NAMES, BUSY_NAMES -> OtherSteps.Extent.TREE;
      case OTHER_NAMES, SIDECARS, WRITTEN, VARIABLES, PROGRAM, PLACE, TEXT ->
          OtherSteps.Extent.NOTHING;
    };
  }

  public DependencyFinder finder(
      DependencyFinder.ClockProbe probe, boolean lastTry, Consumer<String> warn) {
    return new DependencyFinder(this, probe, lastTry, warn);
  }

  public AccessLog newLog() {
    return new AccessLog(files, own, shared);
  }

  /**
   * The lock that a command holds while it runs. Items that have voided each other run again alone,
   * and so do all further items once that has happened too often to be chance.
   */
  public Lock turn(boolean lastTry) {
    return shared.turn(contests.get() > (lastTry ? 0 : 2 * settings.get(Keys.JOBS)));
  }

  /** The fact that the job's folder, or else {@code src}, is where it is today. */
  public Dependency place(boolean ofSrc) {
    return files.current(
        Dependency.of(
            ofSrc ? DependencyPaths.IN_SRC : ".", Dependency.Kind.PLACE, Dependency.Role.PROJECT));
  }

  /**
   * Whether a difference between two recipes only moves a variable, with the value that an item
   * had.
   */
  public boolean onlyMovesVariable(RecipeChange change, Recipe before, Dependencies recorded) {
    String[] words = change.part().split(" ", 2);
    if (!words[0].equals("env") && !words[0].equals("depends-env")) {
      return false;
    }
    String name = words[1];
    String part =
        before.parts().getOrDefault("env " + name, before.parts().get("depends-env " + name));
    List<String> texts = variablesIn(recorded);
    return part != null
        ? variables.isAsToday(name, part)
        : texts != null && variables.wasAsToday(texts, name);
  }

  /**
   * Whether a difference between two recipes is a param of the whole pipeline that this step never
   * used.
   */
  public boolean onlyDropsUnusedParam(RecipeChange change) {
    return change.part().startsWith("param ")
        && change.current().isEmpty()
        && !settings.get(Keys.STEP).isEmpty()
        && runsCommands()
        && settings.get(Keys.FUNCTION).isEmpty()
        && isUnusedParam.computeIfAbsent(
            change.part().substring("param ".length()),
            name -> !Placeholders.of(settings).contains(name));
  }

  /** Whether a record does not say with which variables its command ran. */
  public boolean lacksVariables(Dependencies recorded) {
    return runsCommands() && variablesIn(recorded) == null;
  }

  /** The set to store before a batch of results, or null. */
  public @Nullable DependencySet ownWritesWhileRunning() {
    return own.whileRunning();
  }

  /** The set to store once the items' commands have ended, or null. */
  public @Nullable DependencySet ownWritesAfterItems(boolean reachedAll) {
    return own.afterItems(files, reachedAll);
  }

  /**
   * The set to store once {@code after} has run, or null. What that line rewrites stays a change.
   */
  public @Nullable DependencySet ownNames() {
    return own.withNames(files);
  }

  /** Whether another step has the dependency with this name among its outputs. */
  public boolean isOfOtherStep(String name) {
    String path = files.realPath(Names.withHome(name));
    return paths.made.comesFromOtherStep(Names.resolve(settings.directory(), path));
  }

  /** Whether the dependency with this name was written after a time. */
  public boolean wasWrittenAfter(String name, Instant time) {
    Stat stat = files.stat(files.realPath(Names.withHome(name)));
    return stat != null && Instant.EPOCH.plusNanos(stat.stamp().ctime()).isAfter(time);
  }

  /** Whether there are other steps, whose work may bear on this one. */
  public boolean isStep() {
    return !others.equals(OtherSteps.NONE);
  }

  boolean runsCommands() {
    return !(settings.work().orElse(null) instanceof Work.Lambda);
  }

  boolean counts(Dependency fact) {
    return fact.kind() != Dependency.Kind.WRITTEN
        && (fact.kind() != Dependency.Kind.PROGRAM
            || !settings.get(Keys.DEPENDS_ENV).contains("!PATH"));
  }

  boolean writesOut(String path) {
    return lines.contains(path);
  }

  void noteContest() {
    contests.incrementAndGet();
  }

  CountedVariables variablesOfAfter() {
    List<Dependency> named =
        finder.namedByAfter().values().stream()
            .filter(
                file ->
                    Optional.ofNullable(Stat.ifReachable(file))
                        .filter(stat -> stat.stamp().size() <= CountedVariables.LARGEST_SCRIPT)
                        .isPresent())
            .map(
                file ->
                    files.current(
                        Dependency.at(
                            files.paths.nameOf(Names.whole(file)), Dependency.Role.PROJECT)))
            .toList();
    return new CountedVariables(settings, files.paths, settings.get(Keys.AFTER).orElse(""), named);
  }

  /** These dependencies, with today's values of the variables that count for them. */
  FoundDependencies withVariables(FoundDependencies found) {
    if (!runsCommands()) {
      return found;
    }
    List<Dependency> named = new ArrayList<>(found.named());
    List<Dependency> others = new ArrayList<>(found.others());
    named.removeIf(fact -> fact.kind() == Dependency.Kind.VARIABLES);
    others.removeIf(fact -> fact.kind() == Dependency.Kind.VARIABLES);
    others.add(variables.fact(variables.namedIn(found.all())));
    return found.with(named, others);
  }

  private @Nullable List<String> variablesIn(Dependencies recorded) {
    for (Dependency fact : recorded.all(sets)) {
      if (fact.kind() == Dependency.Kind.VARIABLES) {
        return DependencySet.textsOf(fact, sets);
      }
    }
    return null;
  }
}
