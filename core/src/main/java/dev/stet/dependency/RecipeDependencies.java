package dev.stet.dependency;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.job.StetException;
import dev.stet.recipe.RecipeFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The files of the recipe, which every item depends on. They are observed as any dependency is. A
 * change during a run stops that run, since the recipe's id would no longer stand for them.
 */
public final class RecipeDependencies {
  /** A file of the recipe is no longer what the recipe's id stands for. */
  public static final class Changed extends Exception {
    private static final long serialVersionUID = 1;

    Changed(String name, String how) {
      super(
          name
              + " "
              + how
              + " during the run. It is part of the recipe, so the results of the running items are discarded. Run again. If the command writes it as a result, list it in makes. If the outputs do not depend on it, leave it out with a !GLOB: depends = [\"!"
              + Names.normalize(name)
              + "\"]");
    }
  }

  private final DependencyFiles files;
  private final RecipeFiles finder;
  private final Map<String, Dependency> facts = new TreeMap<>();
  private final Map<String, Digest> digests = new TreeMap<>();
  private final Map<String, Dependency> stored = new HashMap<>();
  private final Set<String> paths = new HashSet<>();
  private final long began = System.nanoTime();
  private Map<String, String> globbed;
  private long globbingNanos;
  private volatile long touchedAt = began;

  RecipeDependencies(
      DependencyFiles files,
      RecipeFiles finder,
      Map<Long, DependencySet> sets,
      Consumer<String> warn)
      throws IOException {
    this.files = files;
    this.finder = finder;
    DependencySet.membersOf(DependencySet.RECIPE_FILES, sets)
        .forEach(fact -> stored.put(fact.name(), fact));
    globbed =
        finder.globbed(
            glob ->
                warn.accept(
                    "depends: " + glob + " matches no file, so it adds nothing to the recipe"));
    for (Map.Entry<String, String> file : present().entrySet()) {
      String name = files.paths.nameOf(file.getValue());
      Dependency fact =
          files.current(stored.getOrDefault(name, Dependency.at(name, Dependency.Role.PROJECT)));
      if (fact.isFile() && fact.reading() == null) {
        throw unreadable(file.getKey(), name);
      }
      facts.put(file.getKey(), fact);
      paths.add(files.paths.real(files.paths.path(name)));
      digests.put(file.getKey(), fact.isFile() ? fact.value() : Fingerprinter.ofBytes(new byte[0]));
    }
  }

  /** What each file holds, by the name that the job gives it. */
  public Map<String, Digest> digests() {
    return digests;
  }

  /** The mtime of each file, in milliseconds. */
  public synchronized Map<String, Long> mtimes() {
    Map<String, Long> mtimes = new TreeMap<>();
    facts.forEach(
        (name, fact) ->
            mtimes.put(
                name,
                fact.reading() == null ? 0 : NANOSECONDS.toMillis(fact.reading().stamp().mtime())));
    return mtimes;
  }

  public RecipeFiles finder() {
    return finder;
  }

  /**
   * Whether a file was found written to, with the same content, after this value of {@link
   * System#nanoTime}. It may have differed in between.
   */
  public boolean wereTouchedAfter(long time) {
    return touchedAt - time > 0;
  }

  /**
   * Looks at every file again. A result stands only after a check that began once its command had
   * ended.
   */
  public synchronized void check() throws Changed, IOException {
    // A glob may walk a large tree. The next run sees a new file anyway, so this may lag.
    long start = System.nanoTime();
    if (globbingNanos < TimeUnit.SECONDS.toNanos(1) + (start - began) / 20) {
      globbed = finder.globbed(_ -> {});
      globbingNanos += System.nanoTime() - start;
    }
    for (String name : present().keySet()) {
      if (!facts.containsKey(name)) {
        throw new Changed(name, "appeared");
      }
    }
    for (Map.Entry<String, Dependency> file : facts.entrySet()) {
      Dependency now = files.observeAgain(file.getValue());
      if (!now.value().equals(file.getValue().value())) {
        throw new Changed(file.getKey(), "changed");
      }
      if (!now.isSameVersion(file.getValue())) {
        touchedAt = System.nanoTime();
      }
      file.setValue(now);
    }
  }

  synchronized List<Dependency> facts() {
    return List.copyOf(facts.values());
  }

  /** Whether a fact is about the content of one of these files. */
  boolean holds(Dependency fact) {
    return fact.isState()
        && !paths.isEmpty()
        && paths.contains(files.paths.real(files.paths.path(fact.name())));
  }

  /** The facts with their stamps, or null if no later run would gain by them. */
  synchronized @Nullable DependencySet toStore() {
    for (Dependency now : facts.values()) {
      Dependency was = stored.get(now.name());
      if (files.trustsStamps()
          && (was == null || !was.equals(now) || files.isWorthSaving(was, now))) {
        facts.values().forEach(fact -> stored.put(fact.name(), fact));
        return new DependencySet(DependencySet.RECIPE_FILES, 0, facts());
      }
    }
    return null;
  }

  private Map<String, String> present() {
    Map<String, String> all = finder.namedByCommand();
    all.putAll(globbed);
    return all;
  }

  private StetException unreadable(String given, String name) {
    String cause = "it is being written";
    try (InputStream in = Files.newInputStream(files.paths.locate(name))) {
      in.read();
    } catch (IOException e) {
      cause = Causes.of(e);
    }
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "cannot read "
            + given
            + ", which is part of the recipe: "
            + cause
            + ". If the outputs do not depend on it, leave it out: depends = [\"!"
            + Names.normalize(given)
            + "\"]");
  }
}
