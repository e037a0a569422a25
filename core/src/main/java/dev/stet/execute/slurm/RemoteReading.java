package dev.stet.execute.slurm;

import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An input's digest, members, size and mtime as a Slurm node read them. Inode, ctime and the time
 * of day are left out because they differ between machines.
 *
 * @param after how many milliseconds into its task the read began
 */
record RemoteReading(Digest digest, List<Reading.Part> parts, Stamp stamp, long after) {
  static RemoteReading unpack(Unpacker from) {
    return new RemoteReading(from.digest(), from.parts(), unpackStamp(from), from.count());
  }

  void pack(Packer to) {
    packStamp(stamp, to.digest(digest).parts(parts));
    to.count(after);
  }

  /**
   * Joins what the node read to the coordinator's own stamp, which was taken before the task was
   * submitted. The reading is dated as early as it can have begun.
   */
  Reading reading(Input own, long submittedAt, @Nullable Reading earlier) {
    return Reading.of(own, digest, parts, submittedAt + after, earlier);
  }

  static void packStamp(Stamp stamp, Packer to) {
    to.count(stamp.size()).word(stamp.mtime()).word(stamp.members());
  }

  static Stamp unpackStamp(Unpacker from) {
    return new Stamp(from.count(), from.word(), 0, 0, from.word());
  }
}
