package dev.stet.manifest;

import dev.stet.dependency.Dependencies;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.job.Check;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commonest kind of entry, read in place: a finished item of one file, with at most one output.
 * One object serves many entries in turn.
 */
public final class PlainEntry {
  private static final int DONE = Format2.STATUSES.indexOf(Entry.Status.DONE);
  private static final byte[] NO_BYTES = {};
  private Unpacker record = new Unpacker(NO_BYTES);
  private int digestAt;
  private int flags;
  private long recipe;
  private Stamp stamp = Stamp.NONE;
  private long readAt;
  private long millis;
  private long peakBytes;
  private byte[] dependencies = NO_BYTES;
  private byte[] output = NO_BYTES;
  private long outputSize;
  private long outputMtime;

  PlainEntry() {}

  /** As {@link Reading#vouchesFor}. */
  public boolean vouchesFor(Stamp now, Check check) {
    return check == Check.STAT
        ? (flags & Format2.STAT_SETTLED) != 0 && stamp.sameStat(now)
        : check == Check.MTIME && (flags & Format2.MTIME_SETTLED) != 0 && stamp.sameMtime(now);
  }

  public boolean hasMtimeOf(Stamp now) {
    return stamp.sameMtime(now);
  }

  public boolean hasDigest(@Nullable Digest found) {
    return found != null && found.equals(record.digestAt(digestAt));
  }

  public long recipe() {
    return recipe;
  }

  public long readAt() {
    return readAt;
  }

  public long peakBytes() {
    return peakBytes;
  }

  public long millis() {
    return millis;
  }

  /**
   * Its dependencies as they are stored. Most entries have the same as the one before, which is
   * then quick to see.
   */
  public byte[] storedDependencies() {
    return dependencies;
  }

  /** Null if they are of a later version. */
  public @Nullable Dependencies dependencies() {
    try {
      return dependencies.length == 0
          ? Dependencies.NONE
          : DependencyCodec.dependencies(new Unpacker(dependencies));
    } catch (IndexOutOfBoundsException _) {
      return null;
    }
  }

  /** The bytes of its output's name. They are empty if it has none. */
  public byte[] output() {
    return output;
  }

  public long outputSize() {
    return outputSize;
  }

  public long outputMtime() {
    return outputMtime;
  }

  /**
   * Reads what follows the key of a record of {@link Format2}. Returns false for any other kind of
   * entry.
   */
  boolean read(Unpacker from, int recordEnd, byte[] key) {
    if (from.smallCount() != DONE) {
      return false;
    }
    dependencies = NO_BYTES;
    output = NO_BYTES;
    peakBytes = 0;
    byte[] main = null;
    while (from.isBefore(recordEnd)) {
      int tag = from.smallCount();
      int end = from.end();
      if (tag == Format2.MADE) {
        main = readMade(from, key);
      } else if (tag == Format2.DEPENDENCIES) {
        dependencies = from.bytesUpTo(end);
      } else if (tag == Format2.USAGE) {
        peakBytes = from.count();
      } else if (tag != Format2.FOR_CACHE
          && (tag != Format2.OUTPUTS || main == null || !readOutput(from, main))) {
        return false;
      }
      from.skipTo(end);
    }
    return main != null;
  }

  /**
   * Passes over the next record if it is a plain entry of another size, and says whether it did.
   */
  boolean skipsUnlessSizeIn(Unpacker from, Set<Long> sizes) {
    int start = from.position();
    boolean isEntry = from.smallCount() == Format2.ENTRY;
    int end = from.end();
    if (isEntry) {
      from.skipTo(from.end());
    }
    boolean skips = isEntry && read(from, end, NO_BYTES) && !sizes.contains(stamp.size());
    from.skipTo(skips ? end : start);
    return skips;
  }

  /** Returns the name of the main output. */
  private byte[] readMade(Unpacker from, byte[] key) {
    flags = from.smallCount();
    from.smallCount();
    recipe = from.word();
    record = from;
    digestAt = from.position();
    from.skip(Digest.BYTES);
    stamp = from.stamp();
    readAt = from.word();
    byte[] main = (flags & Format2.OUTPUT_IS_PATH) != 0 ? key : from.bytesOfText();
    from.skip(Long.BYTES);
    millis = from.count();
    return main;
  }

  private boolean readOutput(Unpacker from, byte[] main) {
    if (from.smallCount() != 1 || from.smallCount() != 0) {
      return false;
    }
    output = main;
    outputSize = from.count();
    outputMtime = from.word();
    return true;
  }
}
