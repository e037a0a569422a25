package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.store.Input.Member;
import dev.stet.store.Reading.Part;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the members of an input that differ between its record and a new reading. */
record MemberChanges(Reading recorded, Reading now, Input input) {
  private static final int MOST_NAMED = 5;

  /** Returns what {@link Reading#changeSince} does. */
  @Nullable String describe() {
    boolean sameDigest = now.digest().equals(recorded.digest());
    if (!sameDigest && recorded.stamp().isOfOneFile() && now.stamp().isOfOneFile()) {
      return "";
    }
    if (input instanceof Input.Row) {
      return sameDigest ? null : "a cell of its row changed";
    }
    boolean knowsParts = !recorded.parts().isEmpty() || recorded.stamp().isOfOneFile();
    List<String> changes = knowsParts ? byParts() : beyondDigest();
    if (changes.isEmpty()) {
      return sameDigest ? null : "one of its files was changed, added or removed";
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
        changes.add(each.getKey() + " is new");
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

  private Map<String, Part> partsByName(Reading reading) {
    List<Part> parts = reading.parts();
    if (parts.isEmpty() && reading.stamp().isOfOneFile()) {
      parts = List.of(new Part("", Part.Kind.FILE, reading.digest()));
    }
    Map<String, Part> byName = new LinkedHashMap<>();
    for (Part part : parts) {
      byName.put(shown(part.name(), part.kind()), part);
    }
    return byName;
  }

  /** A record that lists no members had no run bit, and no member outside its digest. */
  private List<String> beyondDigest() {
    List<String> changes = new ArrayList<>();
    for (Member member : input.allMembers()) {
      if (!member.inDigest()) {
        changes.add(shown(member.name(), member.kind()) + " is new");
      } else if (member.kind() == Part.Kind.EXECUTABLE) {
        changes.add(member.name() + " became executable");
      }
    }
    return changes;
  }

  private String shown(String name, Part.Kind kind) {
    if (name.isEmpty()) {
      return Names.name(input.path());
    }
    return kind == Part.Kind.EMPTY_FOLDER ? "the empty folder " + name : name;
  }
}
