package dev.stet.manifest;

import dev.stet.dependency.Coverage;
import dev.stet.dependency.Dependencies;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.FoundDependencies;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.store.Reading;
import java.util.List;

/**
 * The bytes of dependencies, as the manifest and the cache store them, and as Slurm's nodes send
 * them.
 */
public final class DependencyCodec {
  private static final int SYSTEM = 1;
  private static final int HAS_VALUE = 2;
  private static final int HAS_READING = 4;
  private static final int STAT_SETTLED = 8;
  private static final int MTIME_SETTLED = 16;
  private static final int OPTIONAL = 32;
  private static final int SCANNED = 64;

  // These are stored by position: add to the end only.
  private static final List<Dependency.Kind> KINDS = List.of(Dependency.Kind.values());
  private static final List<Coverage> COVERAGES = List.of(Coverage.values());

  private DependencyCodec() {}

  static void write(Packer to, Dependencies dependencies) {
    to.count(COVERAGES.indexOf(dependencies.coverage())).word(dependencies.shared());
    write(to, dependencies.own());
  }

  static Dependencies dependencies(Unpacker from) {
    Coverage coverage = COVERAGES.get(from.smallCount());
    return new Dependencies(from.word(), list(from), coverage);
  }

  static void write(Packer to, DependencySet set) {
    write(to.word(set.id()).word(set.parent()), set.members());
  }

  static DependencySet set(Unpacker from) {
    return new DependencySet(from.word(), from.word(), list(from));
  }

  public static void write(Packer to, FoundDependencies found) {
    write(to, found.named());
    write(to, found.others());
    to.count(COVERAGES.indexOf(found.coverage()));
    to.names(found.written()).names(found.maybeEdited()).names(found.scratch());
  }

  public static FoundDependencies found(Unpacker from) {
    return new FoundDependencies(
        list(from),
        list(from),
        COVERAGES.get(from.smallCount()),
        from.names(),
        from.names(),
        from.names());
  }

  public static void write(Packer to, List<Dependency> all) {
    to.count(all.size());
    for (Dependency each : all) {
      Reading reading = each.reading();
      boolean hasValue = !each.value().equals(Dependency.NO_VALUE);
      to.text(each.name()).count(KINDS.indexOf(each.kind()));
      to.count(
          flagOf(each.role())
              | (reading != null && reading.mtimeSettled() ? MTIME_SETTLED : 0)
              | (hasValue ? HAS_VALUE : 0)
              | (reading == null ? 0 : HAS_READING | (reading.statSettled() ? STAT_SETTLED : 0)));
      if (hasValue) {
        to.digest(each.value());
      }
      if (reading != null) {
        Stamp stamp = reading.stamp();
        to.count(stamp.size()).word(stamp.mtime()).word(stamp.ctime()).count(stamp.inode());
        to.word(reading.readAt());
      }
    }
  }

  public static List<Dependency> list(Unpacker from) {
    Dependency[] all = new Dependency[from.smallCount()];
    for (int i = 0; i < all.length; i++) {
      String name = from.text();
      Dependency.Kind kind = KINDS.get(from.smallCount());
      int flags = from.smallCount();
      Digest value = (flags & HAS_VALUE) == 0 ? Dependency.NO_VALUE : from.digest();
      Reading reading = null;
      if ((flags & HAS_READING) != 0) {
        Stamp stamp = new Stamp(from.count(), from.word(), from.word(), from.count(), 0);
        reading =
            new Reading(
                value,
                stamp,
                from.word(),
                (flags & MTIME_SETTLED) != 0,
                (flags & STAT_SETTLED) != 0,
                List.of());
      }
      all[i] = new Dependency(name, kind, roleOf(flags), value, reading, null);
    }
    return List.of(all);
  }

  private static int flagOf(Dependency.Role role) {
    return switch (role) {
      case PROJECT -> 0;
      case SYSTEM -> SYSTEM;
      case OPTIONAL -> OPTIONAL;
      case SCANNED -> SCANNED;
    };
  }

  private static Dependency.Role roleOf(int flags) {
    return switch (flags & (SYSTEM | OPTIONAL | SCANNED)) {
      case SYSTEM -> Dependency.Role.SYSTEM;
      case OPTIONAL -> Dependency.Role.OPTIONAL;
      case SCANNED -> Dependency.Role.SCANNED;
      default -> Dependency.Role.PROJECT;
    };
  }
}
