package dev.stet.upgrade;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.manifest.OldRecords;
import dev.stet.store.Formats;
import dev.stet.store.Input;
import dev.stet.store.Input.Member;
import dev.stet.store.Reading;
import dev.stet.store.Reading.Part;
import dev.stet.store.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What an earlier release recorded of one input, beside that input as it is today. stet 0.1.0 knew
 * no run bits and no members outside the digest, and 0.2.0 passed over a folder's lock files.
 *
 * @param madeAt when the recorded result was made, in milliseconds
 */
record OldReading(Reading recorded, long madeAt, Input input) {
  /** A local file system's clock lags by less than this. */
  private static final int TICK_MILLIS = 20;

  /** No file has this digest, so a part that holds it counts as changed. */
  private static final Digest UNKNOWN = new Digest(0, 0, 0, 1);

  static boolean mayLackMembers(Reading reading) {
    return OldRecords.lacksParts(reading)
        || (!reading.stamp().isOfOneFile() && reading.groupMembers().isEmpty());
  }

  /** The reading that this version would have recorded. Most inputs need not be read for it. */
  Reading complete(Source source) throws IOException {
    if (!OldRecords.lacksParts(recorded)) {
      Reading now = hadItsLocks() ? source.read(input, recorded) : recorded;
      boolean same =
          now.digest().equals(recorded.digest()) && now.parts().containsAll(recorded.parts());
      return same ? now : recorded;
    }
    List<Member> members = input.allMembers();
    if (recorded.stamp().size() != input.stamp().size()
        || members.stream().allMatch(each -> each.inDigest() && each.kind() == Part.Kind.FILE)) {
      return with(List.of());
    }
    Reading now = source.read(input, recorded);
    boolean sameDigest = now.digest().equals(recorded.digest());
    List<Part> parts = partsAsTheyWere(now.parts(), sameDigest);
    return sameDigest && parts.equals(now.parts()) ? now : with(parts).distrusted();
  }

  /** Takes today's parts as they are, but for those whose times are newer than the result. */
  private List<Part> partsAsTheyWere(List<Part> today, boolean sameDigest) {
    List<Member> members = input.allMembers();
    List<Member> counted = members.stream().filter(Member::inDigest).toList();
    // A copy, an unpacking or a chown of the project renews every ctime, which then says nothing.
    boolean someCtimeIsOld = counted.stream().anyMatch(member -> !hasNewCtime(member));
    boolean sameOnlyFile = counted.size() == 1 && hasRecordedInode(counted.getFirst());
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get(i);
      Part part = today.get(i);
      Stamp stamp = member.stamp();
      boolean written = NANOSECONDS.toMillis(stamp.mtime()) > madeAt;
      boolean ctimesCount =
          input.local() && (someCtimeIsOld || (sameOnlyFile && member.inDigest()));
      // A write or a touch sets both times, and so explains a new ctime.
      boolean altered = ctimesCount && hasNewCtime(member) && stamp.ctime() != stamp.mtime();
      if (member.inDigest() ? written && !sameDigest : written || altered) {
        parts.add(new Part(part.name(), part.kind(), UNKNOWN));
      } else if (part.kind() == Part.Kind.EXECUTABLE && altered) {
        parts.add(new Part(part.name(), Part.Kind.FILE, part.digest()));
      } else {
        parts.add(part);
      }
    }
    return parts;
  }

  /** Whether the record left out lock files that were there, and have not changed since. */
  private boolean hadItsLocks() {
    List<Member> locks = new ArrayList<>();
    List<Member> others = new ArrayList<>();
    for (Member member : input.allMembers()) {
      (Formats.isLock(member.name()) ? locks : others).add(member);
    }
    Stamp ofLocks = Input.combine(locks);
    return input.local()
        && !locks.isEmpty()
        && recorded.stamp().sameStat(Input.combine(others))
        && NANOSECONDS.toMillis(Math.max(ofLocks.mtime(), ofLocks.ctime()))
            < recorded.readAt() - TICK_MILLIS;
  }

  /** Tells a chmod from a copy for an input of one file, whose only ctime both would renew. */
  private boolean hasRecordedInode(Member only) {
    Stamp was = recorded.stamp();
    Stamp rewound = new Stamp(0, 0, was.ctime(), only.stamp().inode(), 0);
    if (!was.isOfOneFile()) {
      // A folder's stamp mixes the inode with the name and the ctime.
      rewound = Input.combine(List.of(new Member(only.name(), rewound)));
    }
    return rewound.inode() == was.inode();
  }

  private boolean hasNewCtime(Member member) {
    return NANOSECONDS.toMillis(member.stamp().ctime()) > Math.max(madeAt, recorded.readAt());
  }

  private Reading with(List<Part> parts) {
    return new Reading(
        recorded.digest(),
        recorded.stamp(),
        recorded.readAt(),
        recorded.mtimeSettled(),
        recorded.statSettled(),
        parts);
  }
}
