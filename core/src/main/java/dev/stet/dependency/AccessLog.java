package dev.stet.dependency;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import dev.stet.job.StetException;
import dev.stet.store.FetchedNeighbours;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the paths that a trace hears of, and looks at each while the command still waits in its
 * call. What the command saw is thus known, whatever happens to the path later. One log serves the
 * commands of a lane in turn, and two threads use it.
 */
public final class AccessLog {
  /** This bounds the memory of a trace, and the size of an entry. */
  public static final int MOST_PATHS = 100_000;

  private final DependencyFiles files;
  private final DependencyPaths paths;
  private final OwnWrites own;
  private final SharedFiles shared;

  private List<Access> accesses = new ArrayList<>();
  private Map<String, Set<Access.Use>> seen = new HashMap<>();
  private Map<String, Integer> reopened = new HashMap<>();
  private Set<String> programs = new HashSet<>();
  private SharedFiles.Overwrites overwrites = new SharedFiles.Overwrites();
  private long began = System.nanoTime();
  private volatile boolean madeLinks;
  private @Nullable String gap;
  private @Nullable String flaw;

  AccessLog(DependencyFiles files, OwnWrites own, SharedFiles shared) {
    this.files = files;
    this.own = own;
    this.shared = shared;
    paths = files.paths;
  }

  /** Whether a path of the operating system has been looked at in this run. */
  public boolean isKnown(String path) {
    return files.systemRead(path) != null;
  }

  /** Notes a use. Files are looked at without the lock, since a share may keep that waiting. */
  public void note(String path, Access.Use use) {
    if (use == Access.Use.CREATE && files.stat(path) != null) {
      return;
    }
    if (!isNew(path, use)) {
      if (use.readsContent()) {
        noteReopened(path);
      }
      return;
    }
    Access access =
        use.onlyReads() && isKnown(path)
            ? new Access(path, path, use, null, null)
            : observe(path, use);
    if (access != null) {
      synchronized (this) {
        accesses.add(access);
      }
    }
  }

  /** Notes that the command makes a symbolic link, after which a path may lead elsewhere. */
  public void noteLink(String link, String target) {
    synchronized (this) {
      madeLinks = true;
      seen.values().forEach(uses -> uses.removeIf(Access.Use::onlyReads));
    }
    note(target.startsWith("/") ? target : Names.folder(link) + "/" + target, Access.Use.LOOK);
  }

  /** Notes a program that stet itself has looked for on PATH. */
  public synchronized void noteProgram(String name) {
    programs.add(name);
  }

  /** Notes that the trace misses something. What it saw until then still counts. */
  public synchronized void noteGap(String why) {
    gap = gap == null ? why : gap;
  }

  /** Notes that the command may go otherwise than it would untraced, so that its result is void. */
  public synchronized void noteFlaw(String why) {
    flaw = why;
  }

  /** Returns the trace so far, and starts the next. {@code gaps} hears why it is not whole. */
  public synchronized Trace take(Consumer<String> gaps) {
    Trace trace =
        new Trace(
            accesses,
            reopened,
            programs,
            gap == null ? Coverage.FULL : Coverage.FAILED,
            began,
            shared.end(overwrites),
            flaw);
    if (gap != null) {
      gaps.accept(gap);
    }
    accesses = new ArrayList<>();
    seen = new HashMap<>();
    reopened = new HashMap<>();
    programs = new HashSet<>();
    overwrites = new SharedFiles.Overwrites();
    madeLinks = false;
    gap = null;
    flaw = null;
    return trace;
  }

  /**
   * After a gap nothing more is stamped, since that could wait for a mount of the command's own.
   */
  private synchronized boolean isNew(String path, Access.Use use) {
    if (seen.isEmpty()) {
      began = System.nanoTime();
    }
    if (seen.size() >= MOST_PATHS || accesses.size() >= 4 * MOST_PATHS) {
      noteGap("it used more than " + MOST_PATHS + " paths");
    }
    return gap == null
        && seen.computeIfAbsent(path, _ -> EnumSet.noneOf(Access.Use.class)).add(use);
  }

  private synchronized void noteReopened(String path) {
    if (gap == null) {
      reopened.merge(path, 1, Integer::sum);
    }
  }

  /** Returns null for a path that no result rests on. */
  private @Nullable Access observe(String path, Access.Use use) {
    String spelled = DependencyPaths.tidy(path);
    String object = files.bucket == null ? null : files.bucket.objectAt(spelled);
    if (object != null) {
      return inBucket(requireNonNull(files.bucket), object, spelled, use);
    }
    if (DependencyPaths.isKernels(spelled) || (!madeLinks && paths.isStets(spelled))) {
      return null;
    }
    // Such a call acts on a link itself, and not on what that leads to.
    String real =
        use == Access.Use.REPLACE
            ? DependencyPaths.tidy(paths.real(Names.folder(path) + "/") + "/" + Names.name(path))
            : paths.real(path);
    if (DependencyPaths.isKernels(real) || paths.isStets(real)) {
      return null;
    }
    Stat before = files.stat(path);
    Dependency like = Dependency.at(paths.name(real, path), paths.roleOf(real));
    Dependency found = null;
    if (use == Access.Use.LIST) {
      found =
          new Dependency(
              real,
              Dependency.Kind.NAMES,
              like.role(),
              Dependency.NO_VALUE,
              null,
              files.listings.read(real, before));
    } else if (use == Access.Use.TOUCH && before != null && !files.listings.isInput(real)) {
      own.noteTouched(real);
      found = paths.isExcluded(like.name()) ? null : files.observeAgain(like);
    } else if (use.writes()) {
      own.noteWritten(real, before != null);
    }
    if (use.startsAnew()) {
      synchronized (this) {
        shared.noteOverwrite(overwrites, real, use == Access.Use.CREATE);
      }
    }
    return new Access(path, real, use, before, found);
  }

  /** The copy is this item's own, so only what it reads there counts. */
  private @Nullable Access inBucket(
      FetchedNeighbours bucket, String object, String copy, Access.Use use) {
    if (use.writes()) {
      return null;
    }
    try {
      String counted = use == Access.Use.LIST ? bucket.fetchListed(copy) : bucket.fetch(copy);
      return counted == null
          ? null
          : new Access(paths.inSrc(counted), paths.inSrc(counted), use, null, null);
    } catch (IOException | UncheckedIOException | StetException e) {
      noteFlaw(
          "its command looked for " + object + ", which could not be fetched: " + e.getMessage());
      return null;
    }
  }
}
