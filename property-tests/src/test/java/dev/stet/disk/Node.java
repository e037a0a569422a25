package dev.stet.disk;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A file or folder, both as the cache has it and as it would survive a loss of power. */
final class Node {
  /** A write. If {@code bytes} is null, the file is truncated at the position. */
  private record Write(int position, byte[] bytes) {}

  final boolean folder;
  final long inode;
  final Map<Path, Node> children = new TreeMap<>();
  final Map<Path, Node> syncedChildren = new TreeMap<>();
  private final List<Write> unsynced = new ArrayList<>();
  private byte[] syncedData = {};
  byte[] data = {};
  int permissions;
  long device;
  long mtime;
  long ctime;
  boolean unlistable;

  Node(boolean folder, long inode, long device) {
    this.folder = folder;
    this.inode = inode;
    this.device = device;
    permissions = folder ? 0755 : 0644;
  }

  void write(int position, byte[] bytes) {
    unsynced.add(new Write(position, bytes));
    data = applied(data, unsynced.getLast());
  }

  void cut(int size) {
    write(size, null);
  }

  void sync() {
    syncedData = data;
    unsynced.clear();
  }

  /** Keeps, drops or tears each write that was not synced, here and below. */
  void losePower(Random random) {
    data = syncedData;
    for (Write write : unsynced) {
      int fate = random.nextInt(4);
      if (fate == 0) {
        data = applied(data, write);
      } else if (fate > 1 && write.bytes != null) {
        data = applied(data, torn(write, random.nextInt(write.bytes.length + 1)));
        // The length may reach the disk without the data.
        int end = write.position + write.bytes.length;
        data = fate == 2 ? data : Arrays.copyOf(data, Math.max(data.length, end));
      }
    }
    sync();
    children.clear();
    children.putAll(syncedChildren);
    children.values().forEach(child -> child.losePower(random));
  }

  /** How many names a node has in this folder and below. */
  int namesOf(Node node) {
    return children.values().stream()
        .mapToInt(child -> child == node ? 1 : child.namesOf(node))
        .sum();
  }

  /** A copy of the tree as the cache has it, all synced. */
  Node copy() {
    return copy(new HashMap<>());
  }

  /** A file with several names is copied once, so that its names stay links to one file. */
  private Node copy(Map<Node, Node> copies) {
    if (copies.containsKey(this)) {
      return copies.get(this);
    }
    Node copy = new Node(folder, inode, device);
    copies.put(this, copy);
    copy.permissions = permissions;
    copy.data = data;
    copy.mtime = mtime;
    copy.ctime = ctime;
    copy.sync();
    children.forEach((name, child) -> copy.children.put(name, child.copy(copies)));
    copy.syncedChildren.putAll(copy.children);
    return copy;
  }

  private static Write torn(Write write, int kept) {
    return new Write(write.position, Arrays.copyOf(write.bytes, kept));
  }

  private static byte[] applied(byte[] before, Write write) {
    if (write.bytes == null) {
      return Arrays.copyOf(before, Math.min(before.length, write.position));
    }
    byte[] after =
        Arrays.copyOf(before, Math.max(before.length, write.position + write.bytes.length));
    System.arraycopy(write.bytes, 0, after, write.position, write.bytes.length);
    return after;
  }
}
