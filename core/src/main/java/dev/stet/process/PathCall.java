package dev.stet.process;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A system call that a trace watches.
 *
 * @param folderArgument the argument that holds the descriptor from which a relative path starts,
 *     or {@link #NONE} if it starts at the current folder
 */
record PathCall(Effect effect, int folderArgument, int pathArgument) {
  static final int NONE = -1;

  /** What a call does with its path. */
  enum Effect {
    LOOK,
    /** As {@link #LOOK}, with flags in the fourth argument that may make it a mere fstat. */
    STAT_AT,
    /** As {@link #LOOK}, with such flags in the third argument. */
    STATX,
    RUN,
    /** The argument after the path has the flags of {@code open}. */
    OPEN,
    /** The argument after the path points to those flags. */
    OPEN_HOW,
    /**
     * It sets the file's times, mode or owner, which a cache may do to a file that it only reads.
     */
    TOUCH,
    /** It cuts the file short, or empties it. */
    OVERWRITE,
    /** It removes the name, or makes a folder or a node there. */
    REPLACE,
    /** It makes a symbolic link, whose target is its first argument. */
    SYMLINK,
    /** It has a second path, in the arguments that follow, and writes both. */
    RENAME,
    /** It has a second path, in the arguments that follow, and writes only that. */
    LINK,
    /** It reads the names in the folder that the descriptor stands for. */
    LIST,
    /** The process wants to follow another, and a process can have only one follower. */
    PTRACE,
    /** After it a path may mean another file to the process than it does to stet. */
    REMAP
  }

  /** The calls of this machine by their numbers. It is empty on a CPU whose numbers are unknown. */
  static Map<Integer, PathCall> table(String architecture) {
    Table table = new Table(architecture);
    table.add(Effect.OPEN, NONE, 0, "2/-");
    table.add(Effect.OPEN, 0, 1, "257/56");
    table.add(Effect.OPEN_HOW, 0, 1, "437/437");
    // These are stat, lstat, access, readlink, chdir, statfs, and the calls that read attributes.
    table.add(Effect.LOOK, NONE, 0, "4/- 6/- 21/- 89/- 80/49 137/43 191/8 192/9 194/11 195/12");
    // A change of mode or owner needs the file, and leaves its content alone.
    table.add(Effect.TOUCH, NONE, 0, "90/- 92/- 94/- 188/5 189/6 197/14 198/15");
    table.add(Effect.TOUCH, 0, 1, "260/54 268/53 452/452 463/463 466/466");
    // These are readlinkat, both faccessat, name_to_handle_at, getxattrat and listxattrat.
    table.add(Effect.LOOK, 0, 1, "267/78 269/48 439/439 303/264 464/464 465/465");
    table.add(Effect.STAT_AT, 0, 1, "262/79");
    table.add(Effect.STATX, 0, 1, "332/291");
    table.add(Effect.RUN, NONE, 0, "59/221");
    table.add(Effect.RUN, 0, 1, "322/281");
    table.add(Effect.TOUCH, NONE, 0, "132/- 235/-");
    table.add(Effect.TOUCH, 0, 1, "261/- 280/88");
    // These are truncate and creat, and then mkdir, rmdir, unlink and mknod.
    table.add(Effect.OVERWRITE, NONE, 0, "76/45 85/-");
    table.add(Effect.REPLACE, NONE, 0, "83/- 84/- 87/- 133/-");
    table.add(Effect.REPLACE, 0, 1, "258/34 259/33 263/35");
    table.add(Effect.SYMLINK, NONE, 1, "88/-");
    table.add(Effect.SYMLINK, 1, 2, "266/36");
    table.add(Effect.RENAME, NONE, 0, "82/-");
    table.add(Effect.RENAME, 0, 1, "264/38 316/276");
    table.add(Effect.LINK, NONE, 0, "86/-");
    table.add(Effect.LINK, 0, 1, "265/37");
    table.add(Effect.LIST, 0, NONE, "78/- 217/61");
    // These are chroot, pivot_root, mount, move_mount, setns and open_by_handle_at.
    table.add(Effect.REMAP, NONE, NONE, "161/51 155/41 165/40 429/429 308/268 304/265");
    table.add(Effect.PTRACE, NONE, NONE, "101/-");
    return table.calls;
  }

  /** The second path of a call that has two. */
  PathCall second() {
    return folderArgument == NONE
        ? new PathCall(Effect.REPLACE, NONE, 1)
        : new PathCall(Effect.REPLACE, 2, 3);
  }

  private static final class Table {
    private final Map<Integer, PathCall> calls = new HashMap<>();
    private final int column;

    Table(String architecture) {
      column = List.of("amd64", "aarch64").indexOf(architecture);
    }

    /** Each call has its number on x86-64, a slash, and its number on Arm if it exists there. */
    void add(Effect effect, int folderArgument, int pathArgument, String numbers) {
      for (String pair : numbers.split(" ", -1)) {
        String number = column < 0 ? "-" : pair.split("/", -1)[column];
        if (!number.equals("-")) {
          calls.put(Integer.parseInt(number), new PathCall(effect, folderArgument, pathArgument));
        }
      }
    }
  }
}
