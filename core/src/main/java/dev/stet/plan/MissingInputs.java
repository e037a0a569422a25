package dev.stet.plan;

import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.store.ItemKey;
import dev.stet.store.Mounts;
import dev.stet.store.Source;
import dev.stet.store.UnreadableFolder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the recorded inputs that the walk did not yield are gone. It is told of entries
 * and unreadable folders in {@link Names#PATH_ORDER}.
 */
final class MissingInputs {
  private final InputScope scope;
  private final Source source;
  private final Set<String> knownMounts;
  private final boolean allowDeletes;
  private final Consumer<String> problem;
  private final List<Entry> missing = new ArrayList<>();

  private final List<Entry> unselectedAndGone = new ArrayList<>();

  /** The paths that the known mounts serve. */
  private final NavigableSet<String> mountPaths = new TreeSet<>();

  /** Those of them that hold a missing input, or for which the walk left something out. */
  private final Set<String> needed = new HashSet<>();

  /** Those of them that hold a recorded input which the globs do not select now. */
  private final Set<String> neededLater = new HashSet<>();

  /** The folders that were reported as a problem. Nothing in them is gone. */
  private final Set<String> unseen = new HashSet<>();

  /** The folders and inputs that the walk left out, because they need a missing mount. */
  private final Set<String> heldBack = new HashSet<>();

  /** The broken links by their paths. */
  private final Map<String, UnreadableFolder> brokenLinks = new HashMap<>();

  private @Nullable UnreadableFolder latest;

  MissingInputs(
      InputScope scope, Set<String> knownMounts, boolean allowDeletes, Consumer<String> problem) {
    this.scope = scope;
    source = scope.source();
    this.knownMounts = knownMounts;
    this.allowDeletes = allowDeletes;
    this.problem = problem;
    for (String mount : knownMounts) {
      mountPaths.add(Mounts.pathOf(mount));
    }
  }

  /** Notes a folder that the walk did not look into. The entries under it come next. */
  void enter(UnreadableFolder folder) {
    latest = folder;
    if (folder.kind() == UnreadableFolder.Kind.BROKEN_LINK && source.isGrouped()) {
      brokenLinks.put(folder.folder(), folder);
    }
    if (folder.kind() == UnreadableFolder.Kind.UNMOUNTED) {
      heldBack.add(folder.folder());
      needed.add(Mounts.pathOf(folder.cause()));
    } else if (folder.kind() == UnreadableFolder.Kind.UNLISTABLE) {
      unseen.add(folder.folder());
      problem.accept(
          "cannot list "
              + source.describe(folder.folder())
              + ": "
              + folder.cause()
              + ". Nothing under it was processed or pruned. Fix that, or exclude it.");
    }
  }

  /** Notes an entry whose input the walk did not yield. */
  void missing(Entry entry) {
    String path = ItemKey.path(entry.key());
    if (!scope.selects(entry)) {
      if (isSurelyGone(entry)) {
        unselectedAndGone.add(entry);
      } else {
        addMountsOf(path, neededLater);
      }
      return;
    }
    UnreadableFolder folder = source.isGrouped() ? null : latest;
    boolean inFolder = folder != null && path.startsWith(folder.key());
    boolean brokenLink = folder != null && folder.kind() == UnreadableFolder.Kind.BROKEN_LINK;
    if (!inFolder || (brokenLink && allowDeletes)) {
      missing.add(entry);
      addMountsOf(path, needed);
      if (entry.made() != null) {
        entry.made().reading().groupMembers().forEach(member -> missingMember(member.name()));
      }
    } else if (folder != null && brokenLink) {
      reportBroken(folder);
    }
  }

  /** Notes a recorded member that its group no longer has. */
  void missingMember(String path) {
    addMountsOf(path, needed);
    for (String each = path;
        !each.isEmpty() && !brokenLinks.isEmpty() && !allowDeletes;
        each = Names.folder(each)) {
      UnreadableFolder link = brokenLinks.get(each);
      if (link != null) {
        reportBroken(link);
      }
    }
  }

  /**
   * A folder whose inputs are unknown, or null if there is none. It is valid after {@link #mounts}.
   */
  @Nullable String anyUnseen() {
    return unseen.isEmpty() ? null : Collections.min(unseen);
  }

  private void reportBroken(UnreadableFolder link) {
    if (unseen.add(link.folder())) {
      problem.accept(
          source.describe(link.folder())
              + " held inputs and now leads nowhere: "
              + link.cause()
              + ". Nothing under it was pruned. Fix the link, or pass --allow-deletes if it is gone for good.");
    }
  }

  /**
   * Reports the known mounts that are missing, once the walk is over.
   *
   * @return the mounts to record: those that were found, and those that may come back
   */
  Set<String> mounts(Set<String> found) {
    Set<String> mounts = new HashSet<>(found);
    for (String known : new TreeSet<>(knownMounts)) {
      String path = Mounts.pathOf(known);
      if (found.contains(known) || !Mounts.isMount(known)) {
        continue;
      }
      boolean covered = Names.isWithinAny(path, unseen);
      boolean lost = needed.contains(path) && !allowDeletes;
      if (covered || lost || neededLater.contains(path)) {
        mounts.add(known);
      }
      if (lost && !covered) {
        unseen.add(path);
        problem.accept(
            source.describe(path)
                + (path.equals(known)
                    ? " was a mount point and no longer is"
                    : " led into a mount point and no longer does")
                + ". Nothing under it was processed or pruned. Mount it, or pass --allow-deletes if it is gone for good.");
      }
    }
    unseen.addAll(heldBack);
    if (!unseen.isEmpty()) {
      missing.removeIf(
          entry -> source.isGrouped() || Names.isWithinAny(ItemKey.path(entry.key()), unseen));
    }
    // The place of the source is of no use without a mount.
    return mounts.size() == 1 ? Set.of() : mounts;
  }

  /** The entries whose inputs are gone. It is valid after {@link #mounts}. */
  List<Entry> gone() {
    return missing;
  }

  /** The entries of inputs that the globs do not select, and that no longer exist. */
  List<Entry> unselectedAndGone() {
    return unselectedAndGone;
  }

  /** The walk did not go there, so a folder that is empty may be a volume that is not mounted. */
  private boolean isSurelyGone(Entry entry) {
    for (String path : entry.inputs()) {
      if (!source.lacks(path)) {
        return false;
      }
      Set<String> mounts = new HashSet<>();
      addMountsOf(path, mounts);
      String folder = Names.folder(path);
      if (!mounts.isEmpty()
          && (mounts.contains(folder) || mounts.contains(path) || source.lacks(folder))) {
        return false;
      }
    }
    return true;
  }

  /** Adds the paths of the known mounts that an input lies on or holds. */
  private void addMountsOf(String input, Set<String> paths) {
    if (mountPaths.isEmpty()) {
      return;
    }
    for (String each = input; !each.isEmpty(); each = Names.folder(each)) {
      if (mountPaths.contains(each)) {
        paths.add(each);
      }
    }
    // "0" is the character after "/".
    paths.addAll(mountPaths.subSet(input + "/", input + "0"));
  }
}
