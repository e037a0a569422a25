package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.job.Check;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the files of another source into the items of a job that has {@code group} or {@code each}.
 * The files that give the same key become one input, and every input is yielded once for each
 * combination of the values of {@code each}.
 *
 * @param keyOf gives the {@link ItemKey} of the group that a path belongs to; null without groups
 * @param members how many members a group must have, or 0 for any number
 * @param variants what each combination adds to the key, in the order of keys; empty without {@code
 *     each}
 * @param check says which members of a group a read may take from the earlier reading
 */
public record ItemSource(
    Source base,
    @Nullable UnaryOperator<String> keyOf,
    int members,
    List<String> variants,
    Check check,
    Readers readers)
    implements Source {
  @Override
  public Walk walk(Walk.Rules rules, Readers listers, Consumer<String> warn)
      throws IOException, InterruptedException {
    Selection selection = isGrouped() ? rules.selection().everywhere() : rules.selection();
    Walk files =
        base.walk(new Walk.Rules(selection, rules.fenced(), rules.mounts()), listers, warn);
    Walk inputs = keyOf == null ? files : groups(files, keyOf);
    Queue<Found> ready = new ArrayDeque<>();
    return new Walk() {
      @Override
      public @Nullable Found next() throws InterruptedException {
        Found found = ready.isEmpty() ? inputs.next() : null;
        if (found instanceof Input input) {
          for (String variant : variants) {
            ready.add(input.as(input.variant() + variant));
          }
        }
        return ready.isEmpty() ? found : ready.remove();
      }

      @Override
      public Set<String> mounts() {
        return files.mounts();
      }
    };
  }

  /**
   * Any input may belong to any group, so all are seen first. The folders that could not be seen
   * then come first.
   */
  private Walk groups(Walk inputs, UnaryOperator<String> keyOf) throws InterruptedException {
    HeldInputs held = new HeldInputs(inputs);
    Queue<Found> unreadable = new ArrayDeque<>();
    Map<String, IntStream.Builder> byKey = new HashMap<>();
    for (Found found = inputs.next(); found != null; found = inputs.next()) {
      if (found instanceof Input input) {
        byKey
            .computeIfAbsent(keyOf.apply(input.path()), _ -> IntStream.builder())
            .add(held.add(input));
      } else {
        unreadable.add(found);
      }
    }
    Iterator<String> keys = byKey.keySet().stream().sorted(Names.PATH_ORDER).toList().iterator();
    return () -> {
      if (!unreadable.isEmpty() || !keys.hasNext()) {
        return unreadable.poll();
      }
      String key = keys.next();
      return group(key, requireNonNull(byKey.remove(key)).build().mapToObj(held::get).toList());
    };
  }

  private Input group(String key, List<Input> found) {
    Input group = Input.group(key, found);
    if (members == 0 || found.size() == members) {
      return group;
    }
    List<String> shown = found.stream().limit(members + 1L).map(Input::path).toList();
    String problem =
        "it has %d where members = %d: %s%s. Add what is missing, or exclude what does not belong."
            .formatted(
                found.size(),
                members,
                String.join(", ", shown),
                shown.size() < found.size() ? ", ..." : "");
    return new Input.Group(
        group.path(),
        group.variant(),
        group.stamp(),
        group.seenAt(),
        group.origin(),
        found,
        problem);
  }

  @Override
  public Path locate(String path) {
    return base.locate(path);
  }

  @Override
  public String describe(String path) {
    return base.describe(path);
  }

  /** A group's name is no file. */
  @Override
  public boolean exists(String path) {
    return !isGrouped() && base.exists(path);
  }

  @Override
  public boolean holds(String path) {
    return base.holds(path);
  }

  @Override
  public boolean lacks(String path) {
    return base.lacks(path);
  }

  @Override
  public boolean isEmpty() throws IOException {
    return base.isEmpty();
  }

  @Override
  public boolean selects(Selection selection, String path, @Nullable Reading recorded) {
    return (isGrouped() && recorded == null) || base.selects(selection, path, recorded);
  }

  @Override
  public Input lookAgain(Input earlier) {
    return isGrouped()
        ? group(earlier.key(), earlier.group().stream().map(base::lookAgain).toList())
        : base.lookAgain(earlier).as(earlier.variant());
  }

  @Override
  public Reading read(Input input, @Nullable Reading earlier) throws IOException {
    if (!isGrouped()) {
      return base.read(input, earlier);
    }
    Map<String, Reading.Part> recorded = membersOf(earlier);
    Check policy = hasExactStamps() ? Check.STAT : check;
    return reading(
        input,
        forEachMember(
            input,
            member -> {
              Reading.Part part = recorded.get(member.path());
              Reading was = part == null ? null : part.member();
              return part != null && was != null && was.vouchesFor(member.stamp(), policy)
                  ? part
                  : base.read(member, was).asMember(member.path());
            }));
  }

  @Override
  public LocalInput open(Input input) throws IOException {
    if (!isGrouped()) {
      return base.open(input);
    }
    Map<String, LocalInput> opened = new ConcurrentHashMap<>();
    try {
      forEachMember(
          input,
          member -> {
            opened.put(member.path(), base.open(member));
            return member;
          });
    } catch (IOException e) {
      for (LocalInput each : opened.values()) {
        each.close();
      }
      throw e;
    }
    List<Path> paths = new ArrayList<>();
    List<Path> fetched = new ArrayList<>();
    List<Reading.Part> parts = new ArrayList<>();
    for (Input member : input.group()) {
      LocalInput local = requireNonNull(opened.get(member.path()));
      paths.addAll(local.paths());
      fetched.addAll(local.fetched());
      if (local.reading() != null) {
        parts.add(local.reading().asMember(member.path()));
      }
    }
    return new LocalInput(
        paths, parts.size() == paths.size() ? reading(input, parts) : null, fetched);
  }

  @Override
  public boolean isGrouped() {
    return keyOf != null;
  }

  @Override
  public boolean hasExactStamps() {
    return base.hasExactStamps();
  }

  @Override
  public boolean mustFetch(Input input, @Nullable Reading earlier) {
    if (!isGrouped()) {
      return base.mustFetch(input, earlier);
    }
    Map<String, Reading.Part> recorded = membersOf(earlier);
    for (Input member : input.group()) {
      Reading.Part part = recorded.get(member.path());
      if (base.mustFetch(member, part == null ? null : part.member())) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void prefetch(Input input) {
    if (!isGrouped()) {
      base.prefetch(input);
    }
  }

  private static Map<String, Reading.Part> membersOf(@Nullable Reading reading) {
    Map<String, Reading.Part> byName = new HashMap<>();
    if (reading != null) {
      reading.groupMembers().forEach(part -> byName.put(part.name(), part));
    }
    return byName;
  }

  /** A group's reading is as old, and as little to be trusted, as that of its weakest member. */
  private static Reading reading(Input input, List<Reading.Part> parts) {
    List<Reading> members = parts.stream().map(part -> requireNonNull(part.member())).toList();
    return new Reading(
        Fingerprinter.ofSet(
            parts.stream()
                .map(part -> new Fingerprinter.NamedDigest(Names.bytes(part.name()), part.digest()))
                .toList()),
        input.stamp(),
        members.stream().mapToLong(Reading::readAt).min().orElseThrow(),
        members.stream().allMatch(Reading::mtimeSettled),
        members.stream().allMatch(Reading::statSettled),
        parts);
  }

  @FunctionalInterface
  private interface MemberWork<T> {
    T on(Input member) throws IOException;
  }

  private <T> List<T> forEachMember(Input input, MemberWork<T> work) throws IOException {
    AtomicReferenceArray<T> results = new AtomicReferenceArray<>(input.group().size());
    int step = Math.clamp(results.length() / (4L * readers.count()), 1, readers.grain());
    readers.forEachOrFail(
        results.length(), step, i -> results.set(i, work.on(input.group().get(i))));
    return IntStream.range(0, results.length()).mapToObj(results::get).toList();
  }
}
