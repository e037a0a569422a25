package dev.stet.dependency;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.job.Check;
import dev.stet.job.TraceMode;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Companions;
import dev.stet.store.FetchedNeighbours;
import dev.stet.store.Formats;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.TemporaryOutputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one place that looks at dependencies as they are today, whoever supplied their paths. A run
 * examines each once, under the job's {@code check}. It is thread-safe.
 */
public final class DependencyFiles {
  /**
   * This bounds the memory of a run. Past it, a further path is examined each time it is asked for.
   */
  static final int MOST_REMEMBERED = 200_000;

  /** The value of a file or a folder that is there, but may not be read. */
  private static final Digest UNREADABLE = new Digest(0, 0, 1, 0);

  /** A fact, and the value of {@link System#nanoTime} by which it was known. */
  record Observation(Dependency fact, long knownAt) {}

  final DependencyPaths paths;
  final Listings listings;
  final SearchPath searchPath;
  final @Nullable FetchedNeighbours bucket;

  /**
   * Whether another step has yet to write a fact. Such a fact is not remembered, since it will
   * change.
   */
  private final Predicate<Dependency> isPending;

  private final InstantSource clock;
  private final Check check;
  private final long auditMillis;
  private final boolean systemIsCertain;
  private final long localDevice;
  private final Fingerprinter local = new Fingerprinter(Volume.LOCAL, _ -> {});
  private final Fingerprinter remote = new Fingerprinter(Volume.SHARE, _ -> {});
  private final Map<String, Observation> seen = new ConcurrentHashMap<>();

  /** The paths for which this run has had two different answers. */
  private final Set<String> changed = ConcurrentHashMap.newKeySet();

  private final Set<String> dependedOn = ConcurrentHashMap.newKeySet();

  /** What reading each of these paths of the operating system adds. It is worked out once a run. */
  private final Map<String, List<Dependency>> systemReads = new ConcurrentHashMap<>();

  /**
   * {@code bucket} is null unless inputs are fetched. With {@code readAll}, no stamp is trusted.
   */
  DependencyFiles(
      Settings job,
      DependencyPaths paths,
      Listings listings,
      @Nullable FetchedNeighbours bucket,
      boolean readAll,
      Predicate<Dependency> isPending)
      throws IOException {
    this.isPending = isPending;
    this.paths = paths;
    this.listings = listings;
    this.bucket = bucket;
    searchPath = new SearchPath(job, paths);
    clock = job.clock();
    check = readAll ? Check.HASH : job.get(Keys.CHECK);
    auditMillis = job.get(Keys.AUDIT).toMillis();
    systemIsCertain = job.get(Keys.TRACE) == TraceMode.ALL;
    localDevice =
        Volume.of(job.directory()) == Volume.LOCAL ? Stat.of(job.directory()).device() : -1;
  }

  /** Whether a change of the fact is only in doubt, so that a stamp is enough. */
  boolean goesByStamp(Dependency fact) {
    return fact.isSystem() ? !systemIsCertain : fact.role() == Dependency.Role.SCANNED;
  }

  /** Notes the facts of a try that was made while other steps were still at work. */
  void noteUsed(List<Dependency> facts) {
    for (Dependency fact : facts) {
      if (!fact.isSystem()
          && (fact.isListing() || fact.isState())
          && seen.size() < MOST_REMEMBERED) {
        Observation known = seen.putIfAbsent(keyOf(fact), new Observation(fact, System.nanoTime()));
        if (known != null && !known.fact.agreesWith(fact)) {
          changed.add(paths.path(fact.name()));
        }
      }
    }
  }

  /**
   * Whether anything that this run has gone by is otherwise now, apart from the system's files and
   * those that the job's own commands wrote.
   */
  boolean hasAnyChanged(Predicate<String> isOwn) {
    if (bucket != null) {
      bucket.forgetListing();
    }
    for (Observation known : List.copyOf(seen.values())) {
      if (!known.fact.isSystem()) {
        observeAgain(known.fact);
      }
    }
    return !changed.stream().allMatch(isOwn) || seen.size() >= MOST_REMEMBERED;
  }

  /** The real path of a dependency. */
  public String realPath(String name) {
    return paths.real(paths.path(name));
  }

  /** The digest of a file as it is now, or null if it cannot be read. */
  public @Nullable Digest digest(String path) {
    Dependency fact = observeAgain(Dependency.at(paths.nameOf(path), Dependency.Role.PROJECT));
    return fact.reading() == null ? null : fact.value();
  }

  @Nullable List<Dependency> systemRead(String path) {
    return systemReads.get(path);
  }

  void noteSystemRead(String path, List<Dependency> facts) {
    if (!systemIsCertain && systemReads.size() < MOST_REMEMBERED) {
      systemReads.put(path, facts);
    }
  }

  /** Today's answer to the question that a fact answered. */
  public Dependency current(Dependency like) {
    return observe(like).fact.as(like.name(), like.role());
  }

  Observation observe(Dependency like) {
    String key = keyOf(like);
    Observation known = seen.get(key);
    if (known != null) {
      return known;
    }
    return seen.size() < MOST_REMEMBERED && !isPending.test(like)
        ? seen.computeIfAbsent(key, _ -> examine(like, check))
        : examine(like, check);
  }

  /** Examines a dependency anew, and returns what is found. Later questions get that answer. */
  Dependency observeAgain(Dependency like) {
    String key = keyOf(like);
    Observation earlier = seen.get(key);
    boolean remembers = earlier != null || (seen.size() < MOST_REMEMBERED && !isPending.test(like));
    Observation now = earlier == null ? examine(like, check) : examine(earlier.fact, Check.STAT);
    if (earlier != null && !earlier.fact.agreesWith(now.fact) && !like.isSystem()) {
      changed.add(paths.path(like.name()));
    }
    if (remembers) {
      seen.put(
          key,
          earlier != null && earlier.fact.isSameVersion(now.fact)
              ? new Observation(now.fact, earlier.knownAt)
              : now);
    }
    return now.fact.as(like.name(), like.role());
  }

  /** Whether this run has had reason to look at what lies at an absolute path. */
  boolean wasObserved(String path) {
    return seen.containsKey(path) || dependedOn.contains(path);
  }

  /** Notes a file that an item depends on, though only its stamp may have been taken. */
  void noteDependedOn(String path) {
    if (dependedOn.size() < MOST_REMEMBERED) {
      dependedOn.add(path);
    }
  }

  boolean isInBucket(String path) {
    return objectAt(path) != null;
  }

  /** What a path leads to, or null if nothing can be found there. */
  @Nullable Stat stat(String name) {
    return Stat.ifReachable(paths.locate(name));
  }

  /** The fact that a stamp alone gives. */
  Dependency byStamp(Dependency like, @Nullable Stat stat) {
    if (stat != null && stat.isFolder()) {
      Path folder = paths.locate(like.name());
      boolean open = like.isSystem() || (Files.isReadable(folder) && Files.isExecutable(folder));
      return like.with(Dependency.Kind.FOLDER, open ? Dependency.NO_VALUE : UNREADABLE);
    }
    if (!counts(like.name(), stat)) {
      return like.with(Dependency.Kind.ABSENT, Dependency.NO_VALUE);
    }
    return like.with(
        requireNonNull(stat).isExecutable() ? Dependency.Kind.EXECUTABLE : Dependency.Kind.FILE,
        Dependency.valueOf(stat.stamp()));
  }

  /** Whether there is a file, other than the empty log of a database. */
  boolean counts(String name, @Nullable Stat stat) {
    return stat != null
        && stat.isFile()
        && (!Formats.isEmptyLog(name, stat.stamp().size())
            || Formats.databaseOf(paths.path(name), paths::locate) == null);
  }

  /** Whether a file was not written between two looks. */
  boolean isAsBefore(String name, @Nullable Stat before, @Nullable Stat now) {
    boolean existed = counts(name, before);
    return existed == counts(name, now)
        && (!existed || requireNonNull(before).stamp().sameMtime(requireNonNull(now).stamp()));
  }

  /** The name of the object that an absolute path stands for, or null for a local file. */
  private @Nullable String objectAt(String path) {
    String name = bucket == null ? null : paths.inputPath(path);
    return name != null && requireNonNull(bucket).isRemote(name) ? name : null;
  }

  /** One file may have several names. A stamp and a digest are answers to different questions. */
  private String keyOf(Dependency fact) {
    if (!fact.isAboutPath() || fact.kind() == Dependency.Kind.LINK) {
      return fact.key();
    }
    String path = paths.path(fact.name());
    if (fact.isState()) {
      return goesByStamp(fact) ? path.concat("\0") : path;
    }
    return path + '\0' + fact.kind().name();
  }

  private Observation examine(Dependency like, Check trust) {
    String name = like.name();
    String object = like.isAboutPath() ? objectAt(paths.path(name)) : null;
    Dependency fact =
        object != null
            ? inBucket(like, object, requireNonNull(bucket))
            : switch (like.kind()) {
              case FILE, EXECUTABLE, ABSENT, FOLDER -> state(like, trust);
              case LINK ->
                  withValue(
                      like, List.of(paths.name(paths.real(Names.whole(paths.locate(name))), "")));
              case NAMES, BUSY_NAMES, OTHER_NAMES ->
                  listings.fact(like, listings.read(paths.path(name), stat(name)));
              case SIDECARS -> withValue(like, sidecars(name));
              case PROGRAM -> searchPath.fact(name).as(name, like.role());
              case PLACE -> withValue(like, List.of(paths.real(paths.path(name))));
              case WRITTEN, VARIABLES, TEXT -> like;
            };
    return new Observation(fact, System.nanoTime());
  }

  private Dependency state(Dependency like, Check trust) {
    String name = like.name();
    long now = clock.millis();
    Stat stat = stat(name);
    if (stat == null && !like.isSystem()) {
      return asRecorded(like);
    }
    Dependency stamped = byStamp(like, stat);
    if (stat == null || !stamped.isFile() || goesByStamp(like)) {
      return stamped;
    }
    Stamp stamp = stat.stamp();
    Reading recorded = like.reading();
    if (recorded != null
        && stamped.kind() == like.kind()
        && recorded.vouchesFor(stamp, trust)
        && !recorded.isOverdue(now, auditMillis)) {
      return like;
    }
    boolean isLocal = stat.device() == localDevice;
    try {
      Digest digest = (isLocal ? local : remote).digest(paths.locate(name), stamp);
      TemporaryOutputs.Versions output = paths.temporaryOutput(name);
      digest =
          output != null && output.made().digest().equals(digest)
              ? output.known().digest()
              : digest;
      Input file = Input.file(name, stamp, now, isLocal);
      Reading reading = Reading.of(file, digest, List.of(), now, recorded);
      return new Dependency(name, stamped.kind(), like.role(), digest, reading, null);
    } catch (IOException _) {
      // The file is unreadable or is being written. Either way its stamp is all that can be known.
      return like.with(
          stamped.kind(), new Digest(stamp.size(), stamp.mtime(), UNREADABLE.third(), 0));
    }
  }

  /** What a path that leads nowhere would hold if no temporary output had been removed. */
  private Dependency asRecorded(Dependency like) {
    String name = like.name();
    TemporaryOutputs.Versions output = paths.temporaryOutput(name);
    if (output == null || output.made().isFolder()) {
      return like.with(
          paths.isFolder(name) ? Dependency.Kind.FOLDER : Dependency.Kind.ABSENT,
          Dependency.NO_VALUE);
    }

    Stamp stamp = new Stamp(output.made().size(), output.made().mtime(), 0, 0, 0);
    Digest digest = output.known().digest();
    return goesByStamp(like)
        ? like.with(Dependency.Kind.FILE, Dependency.valueOf(stamp))
        : new Dependency(
            name,
            Dependency.Kind.FILE,
            like.role(),
            digest,
            new Reading(digest, stamp, clock.millis(), false, false, List.of()),
            null);
  }

  boolean trustsStamps() {
    return check != Check.HASH;
  }

  /** Whether a folder of the system still has the stamp that its names were read under. */
  boolean isListedAsBefore(Dependency fact) {
    Reading reading = fact.isListing() && goesByStamp(fact) ? fact.reading() : null;
    Stat stat = reading == null ? null : stat(fact.name());
    return stat != null && requireNonNull(reading).stamp().sameStat(stat.stamp());
  }

  /** Whether a new reading of the same content spares a later run a read. */
  boolean isWorthSaving(Dependency was, Dependency now) {
    Reading before = was.reading();
    Reading after = now.reading();
    return before != null
        && after != null
        && trustsStamps()
        && (!before.stamp().sameStat(after.stamp())
            || (after.vouchesFor(after.stamp(), check) && after.readAt() > before.readAt()));
  }

  private List<String> sidecars(String name) {
    List<String> found = new ArrayList<>();
    for (String companion : Companions.BUILT_IN.lastingOf(name)) {
      for (String spelling : Formats.spellings(companion)) {
        String sidecar = Names.join(Names.folder(name), spelling);
        if (Files.exists(paths.locate(sidecar)) || paths.temporaryOutput(sidecar) != null) {
          found.add(spelling);
        }
      }
    }
    return found;
  }

  private Dependency inBucket(Dependency like, String name, FetchedNeighbours objects) {
    if (like.isListing()) {
      return listings.fact(like, objects.namesIn(name));
    }
    if (!like.isState()) {
      return withValue(like, objects.namedAfter(name));
    }
    String version = objects.versionOf(name);
    return version != null
        ? like.with(Dependency.Kind.FILE, Ids.digestOf(List.of(version)))
        : like.with(
            objects.isFolder(name) ? Dependency.Kind.FOLDER : Dependency.Kind.ABSENT,
            Dependency.NO_VALUE);
  }

  private static Dependency withValue(Dependency like, List<String> texts) {
    return like.with(like.kind(), Ids.digestOf(texts));
  }
}
