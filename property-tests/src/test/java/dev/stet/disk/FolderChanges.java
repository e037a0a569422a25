package dev.stet.disk;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The creations, renames and removals that a loss of power could still undo. Each is atomic, and
 * they keep their order only where they touch the same name. POSIX promises no more.
 */
final class FolderChanges {
  /** A name in a folder. */
  record Slot(Node folder, Path name) {
    Node node() {
      return folder.children.get(name);
    }
  }

  /** Either end may be null. */
  private record Change(Slot from, Slot to, Node node) {
    List<Slot> slots() {
      return Stream.of(from, to).filter(Objects::nonNull).toList();
    }

    void applyTo(Function<Node, Map<Path, Node>> children) {
      if (from != null) {
        children.apply(from.folder).remove(from.name);
      }
      if (to != null) {
        children.apply(to.folder).put(to.name, node);
      }
    }
  }

  private final List<Change> unsynced = new ArrayList<>();

  void make(Slot from, Slot to, Node node, boolean synced) {
    Change change = new Change(from, to, node);
    change.applyTo(folder -> folder.children);
    unsynced.add(change);
    if (synced) {
      persist(each -> each == change);
    }
  }

  void sync(Node folder) {
    persist(change -> change.slots().stream().anyMatch(slot -> slot.folder == folder));
  }

  void losePower(Random luck) {
    double share = luck.nextInt(3) / 3.0;
    persist(_ -> luck.nextDouble() < share);
    unsynced.clear();
  }

  private void persist(Predicate<Change> chosen) {
    Set<Slot> touched = new HashSet<>();
    Deque<Change> due = new ArrayDeque<>();
    for (int i = unsynced.size() - 1; i >= 0; i--) {
      Change change = unsynced.get(i);
      if (chosen.test(change) || !Collections.disjoint(touched, change.slots())) {
        touched.addAll(change.slots());
        due.addFirst(unsynced.remove(i));
      }
    }
    due.forEach(change -> change.applyTo(folder -> folder.syncedChildren));
  }
}
