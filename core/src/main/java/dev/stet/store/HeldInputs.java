package dev.stet.store;

import dev.stet.fingerprint.Stamp;
import java.util.ArrayList;
import java.util.List;

/** Holds the inputs of a whole walk until their groups are known. A single file takes no object. */
final class HeldInputs {
  private static final int PATH = 0;
  private static final int STAMP = 1;
  private static final int SEEN_AT = 6;
  private static final int LOCAL = 7;

  private final TextPages paths = new TextPages();
  private final NumberRows rows = new NumberRows(LOCAL + 1);
  private final List<Input> unusual = new ArrayList<>();
  private final Walk walk;

  HeldInputs(Walk walk) {
    this.walk = walk;
  }

  /** Takes the input that the walk has just yielded, and returns its number for {@link #get}. */
  int add(Input input) {
    if (!(input instanceof Input.SingleFile)) {
      unusual.add(input);
      return -unusual.size();
    }
    if (walk instanceof ListedWalk listed) {
      return listed.lastIndex();
    }
    Stamp stamp = input.stamp();
    return rows.add(
        paths.add(input.path()),
        stamp.size(),
        stamp.mtime(),
        stamp.ctime(),
        stamp.inode(),
        stamp.members(),
        input.seenAt(),
        input.local() ? 1 : 0);
  }

  Input get(int number) {
    if (number < 0) {
      return unusual.get(-number - 1);
    }
    if (walk instanceof ListedWalk listed) {
      return listed.alone(number);
    }
    return Input.file(
        paths.get((int) rows.get(number, PATH)),
        new Stamp(
            rows.get(number, STAMP),
            rows.get(number, STAMP + 1),
            rows.get(number, STAMP + 2),
            rows.get(number, STAMP + 3),
            rows.get(number, STAMP + 4)),
        rows.get(number, SEEN_AT),
        rows.get(number, LOCAL) != 0);
  }
}
