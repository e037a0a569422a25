package dev.stet.dependency;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.job.Runner;
import dev.stet.recipe.Environment;
import dev.stet.settings.Keys;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts dependencies into the form that a cache holds, and tells whether such facts hold in this
 * project today. Nothing is in doubt here: a fact that differs in any way is a miss. It is
 * thread-safe.
 */
public final class CachedFacts {
  /**
   * Facts that hold, as this project would record them.
   *
   * @param pending the work of another step that may yet change some of them, or null
   */
  public record Today(List<Dependency> facts, @Nullable Upstream pending) {}

  private final JobDependencies job;
  private final DependencyCheck check;
  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final ResultOrigin here;
  private final Map<String, Digest> bareListings = new ConcurrentHashMap<>();
  private volatile boolean sawGdal;

  public CachedFacts(JobDependencies job) {
    this.job = job;
    check = job.check();
    files = job.files;
    paths = files.paths;
    SortedMap<String, String> places = new TreeMap<>();
    Map<String, String> variables = Environment.of(job.settings);
    ResultOrigin.VARIABLES.forEach(name -> places.put(name, variables.getOrDefault(name, "")));
    String home = variables.getOrDefault("HOME", "/");
    Map.of(
            "HOME",
            home,
            "TMPDIR",
            "/tmp",
            "XDG_CONFIG_HOME",
            home + "/.config",
            "XDG_DATA_HOME",
            home + "/.local/share")
        .forEach(
            (name, otherwise) ->
                places.put(name, paths.real(variables.getOrDefault(name, otherwise))));

    places.put(ResultOrigin.JOB, paths.path("."));
    places.put(ResultOrigin.SRC, paths.inSrc(""));
    places.put(ResultOrigin.OUT, DependencyPaths.tidy(requireNonNullElse(paths.inOut(""), "/")));
    places.put(ResultOrigin.BUCKET, job.settings.localOut().isEmpty() ? "yes" : "");
    places.put(
        ResultOrigin.NODES,
        job.settings.get(Keys.RUNNER) == Runner.SLURM
            ? "sbatch " + job.settings.get(Keys.SLURM_ARGS)
            : "");
    here = new ResultOrigin(places);
  }

  /** The origin of the results that this run makes. */
  public ResultOrigin origin() {
    SortedMap<String, String> places = new TreeMap<>(here.places());
    if (!job.sawOtherSystem) {
      places.remove(ResultOrigin.NODES);
    }
    return new ResultOrigin(places);
  }

  /**
   * The facts without their stamps, which mean nothing elsewhere. It is null if the command left a
   * file outside its private folder, since no cache could bring that back.
   */
  public static @Nullable List<Dependency> unstamped(List<Dependency> recorded) {
    return recorded.stream().anyMatch(fact -> fact.kind() == Dependency.Kind.WRITTEN)
        ? null
        : recorded.stream().map(fact -> fact.with(fact.kind(), fact.value())).toList();
  }

  /**
   * As {@link #unstamped}, and without the names in listings that do not count. For a shared cache,
   * the system's files go by their content. It is null if one of those has changed since.
   */
  public @Nullable List<Dependency> forCache(List<Dependency> recorded, boolean isShared) {
    List<Dependency> facts = new ArrayList<>();
    for (Dependency fact : recorded) {
      List<String> names = fact.isListing() ? DependencySet.textsOf(fact, job.sets) : null;
      Digest value = names == null ? fact.value() : bare(fact, names);
      if (isShared && fact.kind() == Dependency.Kind.OTHER_NAMES && !usesGdal()) {
        // Another project may have further inputs there, which a wildcard would find.
        Dependency all = files.current(fact.with(Dependency.Kind.BUSY_NAMES, Dependency.NO_VALUE));
        facts.add(all.with(all.kind(), bare(all, requireNonNull(all.texts()))));
      } else if (isShared && isOfEnvironment(fact)) {
        if (!fact.agreesWith(files.current(fact))) {
          return null;
        }
        value = withoutOwnPath(fact);
      } else if (isShared && isOfSystemFile(fact)) {
        Dependency content = contentOf(fact);
        // Of a file that cannot be read, the stamp is all that is known.
        boolean isUnread =
            content.reading() == null
                && content.value().first() == value.first()
                && content.value().second() == value.second();
        if (!isUnread && !fact.agreesWith(content)) {
          return null;
        }
        value = content.value();
      }
      facts.add(fact.with(fact.kind(), value));
    }
    return unstamped(facts);
  }

  /** Returns null unless the facts hold. Their variables are left to {@link #forItem}. */
  public @Nullable Today today(List<Dependency> cached, ResultOrigin origin) {
    List<Dependency> facts = new ArrayList<>();
    Upstream pending = null;
    for (Dependency fact : cached) {
      for (Dependency was : withTwins(fact, origin)) {
        // This comes first, since a file that is read before it may be replaced in between.
        Upstream writer = job.waitsFor(List.of(was));
        Dependency now =
            writer != null || was.kind() == Dependency.Kind.VARIABLES || !job.counts(was)
                ? was
                : ifAsCached(was, origin);
        if (now == null || (writer != null && writer.isFinal())) {
          return null;
        }
        pending = pending == null ? writer : pending;
        facts.add(now);
      }
    }
    return new Today(facts, pending);
  }

  /** Whether this job may take outputs that were made there, whatever they depend on. */
  public boolean mayTakeFrom(ResultOrigin origin, boolean linksOutside) {
    return Stream.of(ResultOrigin.BUCKET, ResultOrigin.NODES)
            .allMatch(name -> origin.get(name).isEmpty() || !origin.differs(here, name))
        && (!linksOutside || origin.isLaidOutAs(here));
  }

  /**
   * The dependencies of an item that takes a result whose facts hold {@link #today}. It is null if
   * the variables differ, or the item names a file that the result knows nothing of.
   *
   * @param maker the path of the item that made the result
   */
  public @Nullable FoundDependencies forItem(
      Input input, String maker, List<Dependency> facts, ResultOrigin origin) throws IOException {
    job.keepOnDisk(facts);
    List<Dependency> named = check.unrecordedNamed(input, Dependencies.NONE);
    FoundDependencies found =
        job.withVariables(new FoundDependencies(List.of(), facts, Coverage.FULL));
    // Today's variables come last.
    if (!facts.contains(found.others().getLast()) || spellsOut(origin, facts, input)) {
      return null;
    }
    if (!maker.equals(input.path())) {
      return new DependencyInference(job, check)
          .forCopy(maker, new Dependencies(0, found.others(), Coverage.FULL), input);
    }
    Set<Dependency> others = new LinkedHashSet<>(found.others());
    return named.stream().allMatch(others::remove) ? found.with(named, List.copyOf(others)) : null;
  }

  /**
   * Whether the job names a variable that was otherwise where the result was made. So too if it
   * holds a path of that project, since its command then reads that project's files and not these.
   */
  private boolean spellsOut(ResultOrigin origin, List<Dependency> facts, Input input) {
    CountedVariables variables = job.variables;
    List<String> small =
        input.inputs().stream()
            .filter(
                each -> !each.folder() && each.stamp().size() <= CountedVariables.LARGEST_SCRIPT)
            .map(each -> paths.inSrc(each.path()))
            .filter(path -> files.stat(path) != null)
            .toList();
    for (String place : List.of(ResultOrigin.JOB, ResultOrigin.SRC)) {
      for (String word :
          origin.differs(here, place) ? origin.spellingsOf(place) : List.<String>of()) {
        if (variables.isNamed(word, facts, CachedFacts::mayHoldPaths)
            || small.stream().anyMatch(path -> variables.isInFile(word, path))) {
          return true;
        }
      }
    }
    // An output that holds the folder's whole path depends on that. Only its name could pass
    // unseen.
    boolean isRenamed =
        origin.differs(here, ResultOrigin.JOB)
            && !Names.name(origin.get(ResultOrigin.JOB))
                .equals(Names.name(here.get(ResultOrigin.JOB)));
    return Stream.concat(
            ResultOrigin.VARIABLES.stream().filter(name -> origin.differs(here, name)),
            isRenamed ? ResultOrigin.ASKING_FOR_FOLDER.stream() : Stream.empty())
        .anyMatch(word -> variables.isNamed(word, facts, variables::isScript));
  }

  private static boolean mayHoldPaths(Dependency fact) {
    Reading reading = fact.reading();
    return reading != null
        && fact.isContent()
        && !fact.isSystem()
        && reading.stamp().size() <= CountedVariables.LARGEST_SCRIPT;
  }

  /** Adds the same fact about each path that the command may use here in the place of its own. */
  private List<Dependency> withTwins(Dependency fact, ResultOrigin origin) {
    String name = fact.name();
    if (origin.places().isEmpty()
        || !fact.isAboutPath()
        || fact.isSystem()
        || name.startsWith(DependencyPaths.IN_SRC)) {
      return List.of(fact);
    }
    boolean isOutside = name.startsWith("/");
    String path =
        isOutside ? name : DependencyPaths.tidy(origin.get(ResultOrigin.JOB) + "/" + name);
    Set<String> twins = new TreeSet<>();
    for (String folder : isOutside ? ResultOrigin.FOLDERS : List.<String>of()) {
      if (Names.isWithin(path, origin.get(folder))) {
        twins.add(origin.twinOf(path, folder, here));
      }
    }
    // An installation seldom lies where it does because of the project, so its twin may be absent.
    boolean isInstalled = path.contains("/lib/python3") || files.searchPath.isInstalled(path);
    int toJob = origin.nearness(path, ResultOrigin.JOB);
    String fromJob = origin.twinOf(path, ResultOrigin.JOB, here);
    if (isOutside && toJob > 0 && (!isInstalled || files.stat(fromJob) != null)) {
      twins.add(fromJob);
    }
    String fromSrc = origin.twinOf(path, ResultOrigin.SRC, here);
    if (!isInstalled
        && (origin.nearness(path, ResultOrigin.SRC) > toJob
            || (fact.isFile() && files.stat(fromSrc) != null))) {
      twins.add(fromSrc);
    }
    twins.remove(paths.path(name));
    return Stream.concat(
            Stream.of(fact), twins.stream().map(twin -> fact.as(paths.name(twin, ""), fact.role())))
        .toList();
  }

  /** GDAL lists the folder of each input, but only for sidecars. */
  private boolean usesGdal() {
    if (!sawGdal) {
      sawGdal =
          job.sets.values().stream()
              .flatMap(set -> set.members().stream())
              .anyMatch(fact -> fact.isFile() && fact.name().contains(Trace.GDAL));
    }
    return sawGdal;
  }

  private static boolean isOfEnvironment(Dependency fact) {
    return fact.isContent() && !fact.isSystem() && Names.name(fact.name()).equals("pyvenv.cfg");
  }

  /**
   * A virtual environment notes the command that made it, with its own path. Python ignores that.
   */
  private Digest withoutOwnPath(Dependency environment) {
    try {
      return Ids.digestOf(
          Files.readAllLines(paths.locate(environment.name()), ISO_8859_1).stream()
              .filter(line -> !line.startsWith("command ="))
              .toList());
    } catch (IOException _) {
      return Dependency.NO_VALUE;
    }
  }

  /** Today's fact, or null if it says something else. */
  private @Nullable Dependency ifAsCached(Dependency was, ResultOrigin origin) {
    Dependency now = files.current(was);
    if (was.role() == Dependency.Role.OPTIONAL && files.stat(was.name()) == null) {
      return was;
    }
    boolean holds;
    if (was.isListing()) {
      holds = was.agreesWith(now) || was.value().equals(bare(now, requireNonNull(now.texts())));
    } else if (was.kind() == Dependency.Kind.PLACE) {
      // An output that holds the project's path may hold that of src or out, which lie in it.
      holds =
          was.agreesWith(now)
              && !origin.differs(here, ResultOrigin.SRC)
              && !origin.differs(here, ResultOrigin.OUT);
    } else if (!origin.places().isEmpty() && isOfEnvironment(was)) {
      holds = now.isFile() && was.value().equals(withoutOwnPath(was));
    } else if (!origin.places().isEmpty() && isOfSystemFile(was)) {
      Dependency content = contentOf(was);
      holds = was.agreesWith(content) && (content.reading() == null || now.agreesWith(content));
    } else {
      holds = was.agreesWith(now) && !job.rules.isKept(now);
    }
    return holds ? now : null;
  }

  private static boolean isOfSystemFile(Dependency fact) {
    return fact.isSystem() && fact.isFile();
  }

  private Dependency contentOf(Dependency systemFile) {
    return files.current(Dependency.at(systemFile.name(), Dependency.Role.PROJECT));
  }

  /** The digest of a listing without the names that commands made, or that a !GLOB takes out. */
  private Digest bare(Dependency listing, List<String> names) {
    String folder = paths.path(listing.name());
    return bareListings.computeIfAbsent(
        listing.key() + listing.value().hex(),
        _ ->
            Ids.digestOf(
                names.stream()
                    .filter(name -> !job.rules.isIgnored(listing, folder, name))
                    .toList()));
  }
}
