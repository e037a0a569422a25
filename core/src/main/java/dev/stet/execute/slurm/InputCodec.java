package dev.stet.execute.slurm;

import dev.stet.fingerprint.Stamp;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.store.Input;
import dev.stet.store.ListedFile;
import dev.stet.store.Reading;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries to a node what it needs to find an input, and to tell whether it sees the same as the
 * coordinator.
 */
final class InputCodec {
  private static final int SINGLE_FILE = 0;
  private static final int FILE_WITH_COMPANIONS = 1;
  private static final int WHOLE_FOLDER = 2;
  private static final int GROUP = 3;
  private static final int BROKEN = 4;

  private InputCodec() {}

  static void pack(Input input, Packer to) {
    to.text(input.path()).text(input.variant()).truth(input.isListed());
    RemoteReading.packStamp(input.stamp(), to);
    switch (input) {
      case Input.SingleFile file -> pack(file.listed(), to.count(SINGLE_FILE));
      case Input.FileWithCompanions file -> pack(file.members(), to.count(FILE_WITH_COMPANIONS));
      case Input.WholeFolder folder -> pack(folder.members(), to.count(WHOLE_FOLDER));
      case Input.Group group -> {
        to.count(GROUP).count(group.count());
        group.group().forEach(member -> pack(member, to));
      }
      case Input.Broken broken -> to.count(BROKEN).text(broken.problem());
    }
  }

  static Input unpack(Unpacker from, long seenAt) {
    String path = from.text();
    String variant = from.text();
    Input.Origin origin = from.truth() ? Input.Origin.LISTING : Input.Origin.SHARE;
    Stamp stamp = RemoteReading.unpackStamp(from);
    return switch (from.smallCount()) {
      case SINGLE_FILE -> new Input.SingleFile(path, variant, stamp, seenAt, origin, listed(from));
      case FILE_WITH_COMPANIONS ->
          new Input.FileWithCompanions(path, variant, stamp, seenAt, origin, members(from));
      case WHOLE_FOLDER ->
          new Input.WholeFolder(path, variant, stamp, seenAt, origin, members(from));
      case GROUP ->
          new Input.Group(path, variant, stamp, seenAt, origin, group(from, seenAt), null);
      default -> new Input.Broken(path, variant, from.text());
    };
  }

  private static List<Input> group(Unpacker from, long seenAt) {
    List<Input> group = new ArrayList<>();
    for (int left = from.smallCount(); left > 0; left--) {
      group.add(unpack(from, seenAt));
    }
    return group;
  }

  private static void pack(List<Input.Member> members, Packer to) {
    to.count(members.size());
    members.forEach(
        member -> pack(member.listed(), to.text(member.name()).truth(member.inDigest())));
  }

  /** The node stamps the members itself. */
  private static List<Input.Member> members(Unpacker from) {
    List<Input.Member> members = new ArrayList<>();
    for (int left = from.smallCount(); left > 0; left--) {
      members.add(
          new Input.Member(
              from.text(), Stamp.NONE, Reading.Part.Kind.FILE, from.truth(), listed(from)));
    }
    return members;
  }

  private static void pack(@Nullable ListedFile file, Packer to) {
    to.truth(file != null);
    if (file != null) {
      to.text(file.name()).count(file.size()).word(file.mtime()).truth(file.digest() != null);
      if (file.digest() != null) {
        to.digest(file.digest());
      }
      to.text(file.tag());
    }
  }

  private static @Nullable ListedFile listed(Unpacker from) {
    return from.truth()
        ? new ListedFile(
            from.text(),
            from.count(),
            from.word(),
            from.truth() ? from.digest() : null,
            from.text())
        : null;
  }
}
