package dev.stet.dependency;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import dev.stet.settings.Keys;
import dev.stet.store.Formats;
import dev.stet.store.Reading;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out from one trace what the command depends on. docs/dependencies.md lists the rules. */
final class TraceAnalysis {
  /** A larger file that the command wrote goes by its stamp, since each item would read it anew. */
  private static final long LARGEST_WRITTEN_READ = 16 << 20;

  final Map<String, Dependency> found = new LinkedHashMap<>();
  final List<String> left = new ArrayList<>();
  final List<String> maybeEdited = new ArrayList<>();
  final Set<String> scratch = new TreeSet<>();

  /** Why the result is void, or null. */
  @Nullable String objection;

  /** A file that this command and another both overwrote, and that this one read; or null. */
  @Nullable String contested;

  private final JobDependencies job;
  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final Trace trace;
  private final Predicate<String> isOwn;
  private final Predicate<String> holdsInput;
  private final boolean writesResults;
  private final boolean lastTry;
  private final Map<String, List<Access>> byFile = new LinkedHashMap<>();
  private final Set<String> written = new HashSet<>();
  private final Set<String> replaced = new HashSet<>();
  private final Set<String> overwritten = new HashSet<>();
  private final Set<String> scanned = new HashSet<>();
  private final Set<String> sourcesSeen = new HashSet<>();

  /** The files that the command depends on, apart from the operating system's. */
  private final List<Access> filesRead = new ArrayList<>();

  /**
   * Analyses a trace.
   *
   * @param isOwn whether an absolute path is the item's input or output
   * @param holdsInput whether a folder lies above the item's input, or above what it makes in place
   * @param writesResults whether the command runs for its effect, so that what it writes is its
   *     result and no dependency
   */
  TraceAnalysis(
      JobDependencies job,
      Trace trace,
      Predicate<String> isOwn,
      Predicate<String> holdsInput,
      boolean writesResults,
      boolean lastTry) {
    this.job = job;
    this.trace = trace;
    this.isOwn = isOwn;
    this.holdsInput = holdsInput;
    this.writesResults = writesResults;
    this.lastTry = lastTry;
    files = job.files;
    paths = files.paths;
    objection = trace.flaw();
    List<Access> listings = sort();
    listings.stream().filter(this::isScan).forEach(listing -> scanned.add(listing.real()));
    byFile.forEach(this::addFile);
    addListings(listings);
  }

  /** Whether the command wrote this absolute path. */
  boolean wrote(String path) {
    return written.contains(path);
  }

  void voidFor(String name) {
    if (objection == null && !paths.isExcluded(name)) {
      objection = BatchCheck.keptChanging(paths.show(name));
    }
  }

  /**
   * Takes what needs no more thought, groups the other accesses by file, and returns the listings.
   */
  private List<Access> sort() {
    Set<Access> searching = Collections.newSetFromMap(new IdentityHashMap<>());
    files
        .searchPath
        .searchesIn(trace.accesses(), job::writesOut)
        .forEach(
            (program, passedOver) -> {
              addProgram(program);
              searching.addAll(passedOver);
            });
    trace.programs().forEach(this::addProgram);
    List<Access> listings = new ArrayList<>();
    for (Access access : trace.accesses()) {
      if (access.path().endsWith(".py")) {
        sourcesSeen.add(Names.name(access.path()));
      }
      if (searching.contains(access)) {
        continue;
      }
      List<Dependency> known = access.use().onlyReads() ? files.systemRead(access.path()) : null;
      if (known != null) {
        known.forEach(fact -> found.putIfAbsent(fact.key(), fact));
      } else if (access.use() == Access.Use.LIST && access.seen() == null) {
        // In a bucket, the listing of the input's folder goes by the name of the input.
        listings.add(access);
      } else if (isOwn.test(access.spelled()) || DependencyPaths.isJvmCounters(access.real())) {
        continue;
      } else if (access.use() == Access.Use.LIST) {
        listings.add(access);
      } else {
        byFile.computeIfAbsent(access.real(), _ -> new ArrayList<>()).add(access);
      }
      if (access.use().startsAnew() && !isOwn.test(access.real())) {
        overwritten.add(access.real());
      }
      if (access.use() == Access.Use.REPLACE) {
        Collections.addAll(replaced, access.spelled(), access.real());
      }
    }
    listings.removeIf(access -> access.seen() != null && isOwn.test(access.real()));
    return listings;
  }

  /**
   * Whether the command stamped everything in a busy folder, as a Java compiler does on its class
   * path.
   */
  private boolean isScan(Access listing) {
    Dependency seen = listing.seen();
    return seen != null
        && paths.isBusy(listing.real())
        && requireNonNull(seen.texts()).stream()
            .map(name -> listing.real() + "/" + name)
            .allMatch(
                path ->
                    byFile.containsKey(path)
                        || isOwn.test(path)
                        || paths.isStets(path)
                        || Names.name(path).startsWith(".")
                        || files.stat(path) == null
                        || Files.isSymbolicLink(paths.locate(path)));
  }

  private void addProgram(String name) {
    Dependency fact = files.searchPath.known(name);
    found.put(fact.key(), fact);
  }

  private void addFile(String path, List<Access> accesses) {
    for (Access access : accesses) {
      if (access.use().readsContent() && !overwritten.isEmpty()) {
        noteScratch(access, path);
        noteScratch(access, access.spelled());
      }
    }
    Access first = accesses.getFirst();
    String database = Formats.databaseOf(path, paths::locate);
    boolean isLog = database != null && Formats.isLog(path);
    if (isOwn.test(path) || (database != null && !isLog) || isCache(first)) {
      noteSystemReads(accesses, List.of());
      return;
    }
    Stat before = first.before();
    if (before != null && !before.isFile() && !before.isFolder()) {
      return;
    }
    Set<Access.Use> uses = EnumSet.noneOf(Access.Use.class);
    accesses.forEach(access -> uses.add(access.use()));
    boolean reads = uses.stream().anyMatch(Access.Use::readsContent);
    if (uses.stream().allMatch(Access.Use::onlyReads) || files.isInBucket(path)) {
      addRead(accesses, reads);
      return;
    }
    Stat now = files.stat(path);
    if (now != null && now.isFolder()) {
      // mkdir -p asks to make a folder that is there, which is no use of it.
      if (before != null && uses.stream().anyMatch(Access.Use::onlyReads)) {
        addRead(accesses, false);
      }
    } else if (!isLog && uses.stream().anyMatch(Access.Use::writes)) {
      addWritten(accesses, reads, now);
    } else if (files.isAsBefore(path, before, now)) {
      if (reads) {
        addRead(accesses, true);
      }
    } else {
      addMaybeWritten(accesses, reads, now, database == null ? path : database);
    }
  }

  /** Python checks its bytecode against the source, which counts in its place. */
  private boolean isCache(Access access) {
    String source = DependencyPaths.sourceOfBytecode(access.real());
    return source != null
        ? sourcesSeen.contains(source)
        : access.real().endsWith("/__pycache__")
            && !files.counts(access.real(), files.stat(access.real()));
  }

  /**
   * Notes a path that the command both overwrote and read. A !GLOB does not excuse it, since a
   * scratch file that the job's line names must be taken out of the recipe by one.
   */
  private void noteScratch(Access read, String path) {
    String name = overwritten.contains(path) ? paths.name(path, read.path()) : null;
    if (name == null
        || (read.before() != null && read.before().isFolder())
        || isCache(read)
        || Formats.databaseOf(path, paths::locate) != null) {
      return;
    }
    if (trace.shared().contains(path)) {
      contested = paths.show(name);
      objection =
          "another command overwrote "
              + contested
              + " while this one used it. Give each item a file of its own, as mktemp does.";
    }
    // mktemp creates a file or a folder that nobody else has.
    if (byFile.getOrDefault(path, List.of(read)).getFirst().use() != Access.Use.CREATE
        && !isInRemovedFolder(path)) {
      scratch.add(paths.show(name));
    }
  }

  private boolean isInRemovedFolder(String path) {
    return isInMadeFolder(path) && files.stat(Names.folder(path)) == null;
  }

  /** The file changed while the command had it open in a way that allows writing. */
  private void addMaybeWritten(
      List<Access> accesses, boolean reads, @Nullable Stat now, String database) {
    Access first = accesses.getFirst();
    String path = first.real();
    Dependency untouched =
        accesses.stream().map(Access::seen).filter(Objects::nonNull).findFirst().orElse(null);
    if (reads && untouched != null && untouched.agreesWith(files.observeAgain(untouched))) {
      addLinks(accesses);
      addUnderEachName(files.current(Dependency.at(paths.name(first), untouched.role())), accesses);
      return;
    }
    boolean journalled =
        byFile.getOrDefault(Formats.journalOf(database), List.of()).stream()
            .anyMatch(access -> access.use().writes());
    boolean certain = !reads || journalled || job.own.changesWithCommands(database, trace.began());
    if (!certain && !writesResults) {
      voidFor(paths.name(first));
      return;
    }
    if (!certain) {
      maybeEdited.add(paths.name(first));
    }
    job.own.noteWritten(path, true);
    job.own.noteWritten(database, true);
    addWritten(accesses, reads, now);
  }

  /** A file that the command wrote and also read counts as the command left it. */
  private void addWritten(List<Access> accesses, boolean reads, @Nullable Stat now) {
    Access first = accesses.getFirst();
    written.add(first.real());
    if (now != null) {
      left.add(paths.name(first));
      if (!writesResults
          && paths.mayBeResult(first.real())
          && accesses.stream().anyMatch(access -> access.use().startsAnew())
          && accesses.stream().noneMatch(access -> access.use() == Access.Use.APPEND)) {
        found.put(Dependency.LEFT_A_FILE.key(), Dependency.LEFT_A_FILE);
      }
    }
    Access.Use start =
        accesses.stream()
            .map(Access::use)
            .filter(use -> use != Access.Use.LOOK && use != Access.Use.CREATE)
            .findFirst()
            .orElse(Access.Use.LOOK);
    boolean needsOld = first.before() != null && !start.discardsContent();
    boolean ignoresOld = first.before() != null && first.use().discardsContent();
    if (!reads || writesResults || ignoresOld || (now == null && !needsOld)) {
      return;
    }
    Dependency.Role role = paths.roleOf(first.real());
    Dependency like =
        Dependency.at(
            paths.name(first),
            needsOld || role == Dependency.Role.SYSTEM ? role : Dependency.Role.OPTIONAL);
    if (paths.isExcluded(like.name())) {
      return;
    }
    if (first.before() != null) {
      job.own.noteRewritten(first.real());
    }
    if (needsOld) {
      // What the command found in the file is not on record.
      found.put(Dependency.LEFT_A_FILE.key(), Dependency.LEFT_A_FILE);
    }
    files.noteDependedOn(first.real());
    addLinks(accesses);
    add(
        now != null && now.stamp().size() > LARGEST_WRITTEN_READ
            ? files.byStamp(like, now)
            : files.observeAgain(like));
  }

  private void addRead(List<Access> accesses, boolean reads) {
    Access first = accesses.getFirst();
    String path = first.real();
    Stat before = first.before();
    boolean isFolder = before != null && before.isFolder();
    if (isInMadeFolder(path) && files.stat(path) == null) {
      return;
    }
    addLinks(accesses);
    if (isFolder && (paths.holdsJobFolder(path) || holdsInput.test(path))) {
      return;
    }
    Dependency.Role role = paths.roleOf(path);
    if (role == Dependency.Role.SYSTEM) {
      addSystemReads(accesses);
      return;
    }
    Dependency like = Dependency.at(paths.name(first), role);
    if (!reads && before != null && scanned.contains(Names.folder(path))) {
      add(files.byStamp(like.as(like.name(), Dependency.Role.SCANNED), before));
      if (!isFolder) {
        filesRead.add(first);
      }
    } else if (!paths.isExcluded(like.name())) {
      addUnderEachName(asItWasRead(like, first, reads), accesses);
    }
  }

  /** A link of the system, such as a library's name, stays valid when its target is upgraded. */
  private void addSystemReads(List<Access> accesses) {
    for (Access access : accesses) {
      boolean byLink = isSystem(access.spelled()) && !access.path().contains("/../");
      Dependency like =
          Dependency.at(byLink ? access.spelled() : access.real(), Dependency.Role.SYSTEM);
      boolean counts = !paths.isExcluded(like.name()) && !paths.isExcluded(access.real());
      List<Dependency> facts =
          !counts
              ? List.of()
              : List.of(
                  files.goesByStamp(like)
                      ? files.byStamp(like, access.before())
                      : asItWasRead(like, access, true));
      facts.forEach(this::add);
      noteSystemReads(List.of(access), facts);
    }
  }

  private void noteSystemReads(List<Access> accesses, List<Dependency> facts) {
    for (Access access : accesses) {
      if (access.use().onlyReads() && isSystem(access.real()) && isSystem(access.spelled())) {
        files.noteSystemRead(access.path(), facts);
      }
    }
  }

  /** Today's fact. The result is void unless that describes what the command found. */
  private Dependency asItWasRead(Dependency like, Access access, boolean reads) {
    Dependency fact = files.current(like);
    if (files.isInBucket(access.real()) || fits(fact, access)) {
      return fact;
    }
    fact = files.observeAgain(like);
    // Another item may have been half way through writing the file, so the first try is void.
    boolean isOwnChange = job.own.wasWritten(access.real()) || job.own.wasTouched(access.real());
    if (!fits(fact, access) && (!isOwnChange || (reads && !lastTry && !writesResults))) {
      voidFor(like.name());
    }
    return fact;
  }

  private boolean fits(Dependency fact, Access access) {
    Stat before = access.before();
    Reading reading = fact.reading();
    if (reading == null || before == null) {
      Dependency stamped = files.byStamp(fact, before);
      return fact.kind() == stamped.kind()
          && fact.value().first() == stamped.value().first()
          && fact.value().second() == stamped.value().second();
    }
    // A new ctime that comes on the second try too is from a share.
    return reading.stamp().sameMtime(before.stamp())
        && (lastTry
            || job.own.wasTouched(access.real())
            || reading.stamp().ctime() == before.stamp().ctime());
  }

  void addUnderEachName(Dependency fact, List<Access> accesses) {
    for (Access access : accesses) {
      Dependency named = fact.as(paths.name(access), fact.role());
      add(named);
      Dependency other = fact.isFile() ? paths.underOtherName(named, access) : null;
      if (other != null) {
        add(other);
      }
    }
    if (fact.isFile()) {
      filesRead.add(accesses.getFirst());
    }
  }

  private void addLinks(List<Access> accesses) {
    for (Access access : accesses) {
      String spelled = access.spelled();
      if (spelled.equals(access.real())
          || paths.isStets(spelled)
          || (isSystem(spelled) && isSystem(access.real()))) {
        continue;
      }
      boolean leadsThere = paths.real(access.path()).equals(access.real());
      // The name keeps any "..", since that may follow the link.
      String name =
          access.path().contains("/../")
              ? paths.name(access.path(), "")
              : paths.name(spelled, access.path());
      boolean isOwnLink = replaced.contains(spelled) || isInMadeFolder(spelled);
      if (leadsThere && (!isOwnLink || isNewName(spelled))) {
        add(
            files.observeAgain(
                Dependency.of(
                    name,
                    Dependency.Kind.LINK,
                    isOwnLink ? Dependency.Role.OPTIONAL : paths.roleOf(spelled))));
      } else if (!leadsThere && !isOwnLink) {
        voidFor(name);
      }
    }
  }

  private boolean isNewName(String path) {
    List<Access> accesses = byFile.getOrDefault(path, List.of());
    return !accesses.isEmpty() && accesses.getFirst().before() == null;
  }

  private boolean isInMadeFolder(String path) {
    for (String each = Names.folder(path);
        !each.isEmpty() && !replaced.isEmpty();
        each = Names.folder(each)) {
      if (replaced.contains(each)
          && (isNewName(each) || !Files.isDirectory(paths.locate(each), NOFOLLOW_LINKS))) {
        return true;
      }
    }
    return false;
  }

  /** Decides how the names in each folder that the command listed count. */
  private void addListings(List<Access> listings) {
    if (listings.isEmpty()) {
      return;
    }
    Map<String, List<Access>> readIn = new HashMap<>();
    filesRead.forEach(
        file ->
            readIn.computeIfAbsent(Names.folder(file.real()), _ -> new ArrayList<>()).add(file));
    Set<String> writtenIn = written.stream().map(Names::folder).collect(Collectors.toSet());
    for (Access listing : listings) {
      String folder = listing.real();
      addListing(listing, readIn.getOrDefault(folder, List.of()), writtenIn.contains(folder));
    }
  }

  private void addListing(Access listing, List<Access> readThere, boolean wroteThere) {
    String folder = listing.real();
    Dependency like =
        Dependency.of(paths.name(listing), Dependency.Kind.NAMES, paths.roleOf(folder));
    Dependency seen = listing.seen();
    if (seen == null) {
      // In a bucket this is a folder that was fetched whole, or the input whose neighbours were.
      boolean isFolder =
          files.current(Dependency.at(like.name(), like.role())).kind() == Dependency.Kind.FOLDER;
      add(
          files.current(
              isFolder ? like : like.with(Dependency.Kind.SIDECARS, Dependency.NO_VALUE)));
      return;
    }
    Dependency.Kind kind = kindOfListing(listing, readThere, wroteThere);
    boolean isGone = files.stat(folder) == null;
    if (kind == null || (isGone && files.listings.wasMadeByCommands(folder))) {
      return;
    }
    add(files.listings.fact(like.with(kind, Dependency.NO_VALUE), requireNonNull(seen.texts())));
    if (kind != Dependency.Kind.NAMES && trace.usedGdal()) {
      for (Access file : readThere) {
        if (Formats.isDataset(file.real())) {
          add(
              files.current(
                  Dependency.of(paths.name(file), Dependency.Kind.SIDECARS, like.role())));
        }
      }
    }
  }

  /** Returns null for a folder of the step's outputs, if the item read none of the others. */
  private Dependency.@Nullable Kind kindOfListing(
      Access listing, List<Access> readThere, boolean wroteThere) {
    String folder = listing.real();
    if (paths.isInOut(folder)) {
      return readAny(paths::isInOut) ? Dependency.Kind.BUSY_NAMES : null;
    }
    if (holdsInput.test(folder) && paths.inputPath(folder) != null) {
      // An earlier step may not have made the neighbours yet, or may have removed them.
      boolean mayHaveMissedSome =
          !job.settings.get(Keys.FROM).isEmpty() && !isSearchBesideInput(listing);
      return mayHaveMissedSome || readAny(files.listings::isInput)
          ? Dependency.Kind.BUSY_NAMES
          : Dependency.Kind.OTHER_NAMES;
    }
    return paths.isBusy(folder)
            || holdsInput.test(folder)
            || wroteThere
            || files.listings.wasMadeByCommands(folder)
            || isSearchForSidecars(listing, readThere)
        ? Dependency.Kind.BUSY_NAMES
        : Dependency.Kind.NAMES;
  }

  /** GDAL lists the folder of each dataset that it opens. */
  private boolean isSearchForSidecars(Access listing, List<Access> readThere) {
    Access dataset =
        readThere.stream().filter(file -> Formats.isDataset(file.real())).findFirst().orElse(null);
    return dataset != null
        && trace.usedGdal()
        && trace.accesses().indexOf(dataset) < trace.accesses().indexOf(listing);
  }

  /** A glob comes before the input is opened, and GDAL's search after that. */
  private boolean isSearchBesideInput(Access listing) {
    return trace.usedGdal()
        && trace.accesses().stream()
            .takeWhile(access -> !access.equals(listing))
            .anyMatch(access -> access.use().readsContent() && isOwn.test(access.spelled()));
  }

  private boolean readAny(Predicate<String> place) {
    return filesRead.stream().anyMatch(file -> place.test(file.real()));
  }

  private boolean isSystem(String path) {
    return paths.roleOf(path) == Dependency.Role.SYSTEM;
  }

  private void add(Dependency fact) {
    if (!paths.isExcluded(fact.name())) {
      found.merge(
          fact.key(), fact, (one, other) -> one.role() == Dependency.Role.OPTIONAL ? other : one);
    }
  }
}
