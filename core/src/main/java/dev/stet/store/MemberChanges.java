package dev.stet.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.store.Input.Member;
import dev.stet.store.Reading.Part;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the members of an input that differ between its record and a new reading.
 *
 * @param recordedAt when the recorded result was made, in milliseconds
 */
record MemberChanges(Reading recorded, long recordedAt, Reading now, Input input) {
  private static final int MOST_NAMED = 5;

  /** A local file system's clock lags by less than this. */
  private static final int TICK_MILLIS = 20;

  /** Returns what {@link Reading#changeSince} does. */
  @Nullable String describe() {
    boolean sameDigest = now.digest().equals(recorded.digest());
    if (!sameDigest && recorded.stamp().isOfOneFile() && now.stamp().isOfOneFile()) {
      return "";
    }
    List<Part> parts = recorded.parts();
    boolean knowsParts = parts != null && (!parts.isEmpty() || recorded.stamp().isOfOneFile());
    List<String> changes = knowsParts ? byParts() : byTimes(sameDigest);
    if (changes.isEmpty()) {
      return sameDigest ? null : "one of its files changed, came or went";
    }
    return brief(changes);
  }

  static String brief(List<String> changes) {
    int unnamed = changes.size() - MOST_NAMED;
    return unnamed <= 0
        ? String.join(", ", changes)
        : String.join(", ", changes.subList(0, MOST_NAMED)) + ", and " + unnamed + " more";
  }

  private List<String> byParts() {
    List<String> changes = new ArrayList<>();
    Map<String, Part> before = partsByName(recorded);
    for (Map.Entry<String, Part> each : partsByName(now).entrySet()) {
      Part part = each.getValue();
      Part old = before.remove(each.getKey());
      if (old == null) {
        if (!Companions.isLock(part.name()) || !hadItsLocks()) {
          changes.add(each.getKey() + " is new");
        }
      } else if (!old.digest().equals(part.digest())) {
        changes.add(each.getKey() + " changed");
      } else if (old.kind() != part.kind()) {
        boolean runs = part.kind() == Part.Kind.EXECUTABLE;
        changes.add(each.getKey() + (runs ? " became executable" : " is no longer executable"));
      }
    }
    for (String name : before.keySet()) {
      changes.add(name + " is gone");
    }
    return changes;
  }

  /**
   * Whether the record is from stet 0.2.0, which passed over lock files that have not changed
   * since.
   */
  private boolean hadItsLocks() {
    Map<Boolean, List<Member>> locks =
        input.allMembers().stream()
            .collect(Collectors.partitioningBy(member -> Companions.isLock(member.name())));
    return input.local()
        && recorded.stamp().sameStat(Input.combine(requireNonNull(locks.get(false))))
        && NANOSECONDS.toMillis(latest(Input.combine(requireNonNull(locks.get(true)))))
            < recorded.readAt() - TICK_MILLIS;
  }

  private static long latest(Stamp stamp) {
    return Math.max(stamp.mtime(), stamp.ctime());
  }

  private Map<String, Part> partsByName(Reading reading) {
    List<Part> parts = reading.parts();
    if (parts == null || (parts.isEmpty() && reading.stamp().isOfOneFile())) {
      parts = List.of(new Part("", Part.Kind.FILE, reading.digest()));
    }
    Map<String, Part> byName = new LinkedHashMap<>();
    for (Part part : parts) {
      byName.put(shown(part.name(), part.kind()), part);
    }
    return byName;
  }

  /**
   * Compares with a record that lists no members. One from stet 0.1.0 knows nothing of run bits, or
   * of members outside the digest, so it takes them as they are unless they are newer than it is.
   * Once it is upgraded, it knows that there were none.
   */
  private List<String> byTimes(boolean sameDigest) {
    boolean upgraded = recorded.parts() != null;
    List<Member> counted = input.allMembers().stream().filter(Member::inDigest).toList();
    // A copy, an unpacking or a chown of the project renews every ctime, which then says nothing.
    boolean someCtimeIsOld = counted.stream().anyMatch(member -> !hasNewCtime(member));
    boolean sameOnlyFile = counted.size() == 1 && hasRecordedInode(counted.getFirst());
    List<String> changes = new ArrayList<>();
    for (Member member : input.allMembers()) {
      Stamp stamp = member.stamp();
      String name = shown(member.name(), member.kind());
      boolean written = NANOSECONDS.toMillis(stamp.mtime()) > recordedAt;
      boolean ctimesCount =
          input.local() && (someCtimeIsOld || (sameOnlyFile && member.inDigest()));
      // A write or a touch sets both times, and so explains a new ctime.
      boolean altered = ctimesCount && hasNewCtime(member) && stamp.ctime() != stamp.mtime();
      if (!member.inDigest() && upgraded) {
        changes.add(name + " is new");
      } else if (member.inDigest() ? written && !sameDigest : written || altered) {
        changes.add(name + " is newer than the record");
      } else if (member.kind() == Part.Kind.EXECUTABLE && (upgraded || altered)) {
        changes.add(name + " became executable");
      }
    }
    return changes;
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
    return NANOSECONDS.toMillis(member.stamp().ctime()) > Math.max(recordedAt, recorded.readAt());
  }

  private String shown(String name, Part.Kind kind) {
    if (name.isEmpty()) {
      return Names.name(input.path());
    }
    return kind == Part.Kind.EMPTY_FOLDER ? "the empty folder " + name : name;
  }
}
