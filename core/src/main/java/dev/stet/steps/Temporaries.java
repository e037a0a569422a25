package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.OtherSteps;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.settings.Keys;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.TemporaryOutputs;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of a {@code temporary} step: which are on disk, who still needs them, and which must
 * be made again. Nothing of this is stored. An output that is on record and not on disk has been
 * removed, and one that is removed too early is only made again.
 *
 * <p>Later steps ask through their {@link Loans}. Only the step's own thread makes and removes
 * files.
 */
public final class Temporaries {
  /** A later step that has not said how far it has come keeps every output. */
  private static final long UNKNOWN = -1;

  /** An item that has to be made again, and the item that asked for it. */
  public record Wanted(String key, String by) {}

  /** The outputs of one item. They are made and removed together. */
  final class Item {
    private Entry entry;
    private boolean isWhole;
    private boolean isOnDisk;
    private boolean wasRemoved;
    private long wholeSince = began;
    private int loans;

    /** How many items the step had made in this run when it made this one. */
    private long number;

    /** Why it was not made again, or null. */
    private @Nullable Upstream refusal;

    private Item(Entry entry) {
      this.entry = entry;
    }

    void keep() {
      synchronized (Temporaries.this) {
        loans++;
        unused.remove(this);
      }
    }

    void release() {
      synchronized (Temporaries.this) {
        if (--loans == 0 && isOnDisk) {
          unused.add(this);
          wake.run();
        }
      }
    }

    /** Asks the step to make it again, unless it is on disk. Returns whether it is missing. */
    boolean want(String by) {
      synchronized (Temporaries.this) {
        if (!isWhole && (refusal == null || !refusal.isFinal())) {
          refusal = null;
          wanted.putIfAbsent(entry.key(), by);
          wake.run();
        }
        return !isWhole;
      }
    }

    boolean isWhole() {
      synchronized (Temporaries.this) {
        return isWhole;
      }
    }

    @Nullable Upstream refusal() {
      synchronized (Temporaries.this) {
        return refusal == null && isClosed
            ? cause(entry.key(), "could not be made again", true)
            : refusal;
      }
    }
  }

  /** What the step knows of a step that uses its outputs. */
  static final class User {
    /** How many of this run's items it has heard of. It keeps those that it needs. */
    private long heardOf;

    /** Whether it reads outputs other than its inputs. It then keeps all until it has ended. */
    private boolean readsByName;

    private boolean hasEnded;

    /** How many more items it could run at once. */
    private int room = Integer.MAX_VALUE;

    private User(long heardOf) {
      this.heardOf = heardOf;
    }
  }

  private record Owned(Item item, TemporaryOutputs.Versions versions) {}

  private final String step;
  private final Predicate<String> willStart;
  private final long began = System.nanoTime();
  private final Map<String, User> users = new HashMap<>();
  private final Map<String, Item> items = new HashMap<>();
  private final NavigableMap<String, Owned> byName = new TreeMap<>();
  private final Set<Item> unused = new LinkedHashSet<>();
  private final Map<String, String> wanted = new LinkedHashMap<>();
  private final List<UnaryOperator<String>> groupings = new CopyOnWriteArrayList<>();
  private StepOutputs.@Nullable Records records;
  private Runnable wake = () -> {};
  private long made;
  private boolean isLoaded;
  private boolean isClosed;

  /**
   * {@code all} has the steps that this operation leaves out too. They keep every output.
   *
   * @param willStart whether a later step is sure to start while this one holds its items back
   */
  Temporaries(Step own, List<Step> all, Predicate<String> willStart) {
    this.willStart = willStart;
    step = own.name();
    for (Step other : all) {
      boolean isAfter = other.name().equals(step) && own.settings().get(Keys.AFTER).isPresent();
      if (isAfter || other.before().contains(step)) {
        User user = new User(other.from().contains(step) ? UNKNOWN : Long.MAX_VALUE);
        user.readsByName = isAfter || other.needs().contains(step);
        users.put(other.name(), user);
      }
    }
  }

  synchronized void open(StepOutputs.Records where) {
    records = where;
  }

  /** Has this called whenever the step may have something to do. */
  synchronized void wakeBy(Runnable wakeStep) {
    wake = wakeStep;
  }

  /** Notes an item that is current now. Returns how many such the later steps are to hear of. */
  synchronized long noteMade(Entry entry) {
    load();
    put(entry).number = ++made;
    return made;
  }

  /** Notes an item that was made again as it was, which is no news to later steps. */
  public synchronized void noteRemade(Entry entry) {
    put(entry);
  }

  synchronized void noteGone(String key) {
    load();
    Item item = items.remove(key);
    if (item != null) {
      forgetNames(item);
      unused.remove(item);
      item.isWhole = false;
      item.isOnDisk = false;
      item.refusal = cause(key, "is gone", true);
    }
  }

  /** Returns the items that were asked for since the last call. */
  public synchronized List<Wanted> takeWanted() {
    List<Wanted> all = new ArrayList<>();
    wanted.forEach((key, by) -> all.add(new Wanted(key, by)));
    wanted.clear();
    return all;
  }

  /**
   * Says that an item will not be made again now.
   *
   * @param isFinal false if it may be asked for again once the step has ended
   */
  public synchronized void refuse(String key, String why, boolean isFinal) {
    Item item = items.get(key);
    if (item != null) {
      item.refusal = cause(key, why, isFinal);
    }
  }

  /** Returns the keys of the items that nobody needs. From now on they count as removed. */
  public synchronized List<String> takeUnused(Predicate<String> isCurrent) {
    load();
    long heardOf = Long.MAX_VALUE;
    for (User user : users.values()) {
      heardOf = Math.min(heardOf, user.readsByName ? UNKNOWN : user.heardOf);
    }
    List<String> keys = new ArrayList<>();
    for (Iterator<Item> each = unused.iterator(); heardOf != UNKNOWN && each.hasNext(); ) {
      Item item = each.next();
      if (item.number <= heardOf) {
        each.remove();
        if (isCurrent.test(item.entry.key())) {
          item.isWhole = false;
          item.isOnDisk = false;
          item.wasRemoved = true;
          keys.add(item.entry.key());
        }
      }
    }
    return keys;
  }

  /** How many more inputs the later steps can start on. Below 0, inputs wait for them on disk. */
  public synchronized long room() {
    long room = Integer.MAX_VALUE;
    for (Map.Entry<String, User> each : users.entrySet()) {
      User user = each.getValue();
      if (user.heardOf != UNKNOWN) {
        room = Math.min(room, user.room - Math.max(0, made - user.heardOf));
      } else if (!user.hasEnded && !user.readsByName && willStart.test(each.getKey())) {
        room = Math.min(room, 1 - made);
      }
    }
    return room;
  }

  /**
   * Stands for the group that an output will end up in, or is empty if there is none. Making the
   * members of a group together lets them go soon.
   */
  public String groupOf(String name) {
    return groupings.stream()
        .map(grouping -> grouping.apply(name))
        .filter(group -> !group.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** Says that the step will make nothing more. */
  public synchronized void close() {
    isClosed = true;
  }

  synchronized void wake() {
    wake.run();
  }

  /** No trace shows who reads such outputs. */
  synchronized boolean isInBucket() {
    return requireNonNull(records).destination().isRemote();
  }

  void groupBy(UnaryOperator<String> grouping) {
    groupings.add(grouping);
  }

  /** Notes how far a step that has this one in its {@code from} has come. */
  synchronized void noteProgress(String name, long heardOf, int room) {
    User user = requireNonNull(users.get(name));
    if (!user.hasEnded && (user.heardOf != heardOf || user.room != room)) {
      user.heardOf = heardOf;
      user.room = room;
      wake.run();
    }
  }

  synchronized void noteReadByName(String name) {
    User user = users.computeIfAbsent(name, _ -> new User(Long.MAX_VALUE));
    user.readsByName |= !user.hasEnded;
  }

  synchronized boolean isReadByName(String name) {
    User user = users.get(name);
    return user != null && user.readsByName;
  }

  /**
   * Notes that a step has ended.
   *
   * @param keepsItsOwn whether it keeps the inputs of all its unfinished items
   * @param isFinished whether it has none
   */
  synchronized void noteEnd(String name, boolean keepsItsOwn, boolean isFinished) {
    User user = users.get(name);
    if (user != null && !user.hasEnded) {
      user.hasEnded = true;
      user.heardOf = keepsItsOwn ? Long.MAX_VALUE : UNKNOWN;
      user.readsByName &= !isFinished;
      user.room = Integer.MAX_VALUE;
      wake.run();
    }
  }

  synchronized TemporaryOutputs.@Nullable Versions versionsOf(String name) {
    load();
    Owned owned = byName.get(name);
    return owned == null ? null : owned.versions;
  }

  synchronized List<String> namesIn(String folder) {
    load();
    NavigableMap<String, Owned> below = below(folder);
    int start = folder.isEmpty() ? 0 : folder.length() + 1;
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, Owned> next = below.firstEntry(); next != null; ) {
      String name = next.getKey();
      int slash = name.indexOf('/', start);
      names.add(slash < 0 ? name.substring(start) : name.substring(start, slash));
      // "0" is the character after "/".
      next =
          slash < 0 ? below.higherEntry(name) : below.ceilingEntry(name.substring(0, slash) + "0");
    }
    return names;
  }

  /** The items that must be on disk for a command to find this name as it is on record. */
  synchronized List<Item> itemsAt(String name, OtherSteps.Extent extent) {
    load();
    Owned owned = byName.get(name);
    if (extent == OtherSteps.Extent.NOTHING || owned != null) {
      return extent == OtherSteps.Extent.NOTHING ? List.of() : List.of(requireNonNull(owned).item);
    }
    List<Item> below = below(name).values().stream().map(Owned::item).distinct().toList();
    if (extent == OtherSteps.Extent.TREE || below.isEmpty()) {
      return below;
    }
    // Any one file makes a folder exist.
    return List.of(
        below.stream().filter(item -> item.isWhole).findFirst().orElse(below.getFirst()));
  }

  /** As {@link OtherSteps#lacked}. */
  synchronized @Nullable Upstream lacked(String name, OtherSteps.Extent extent, long since) {
    for (Item item : itemsAt(name, extent)) {
      if (!item.isWhole || (item.wasRemoved && item.wholeSince - since > 0)) {
        return cause(item.entry.key(), "is temporary, and was not on disk", false);
      }
    }
    return null;
  }

  /** The item with this key if its outputs were missing at any time in this run, or else null. */
  synchronized @Nullable Item ifRemoved(String key) {
    Item item = items.get(key);
    return item != null && item.wasRemoved ? item : null;
  }

  private NavigableMap<String, Owned> below(String folder) {
    return folder.isEmpty() ? byName : byName.subMap(folder + "/", true, folder + "0", false);
  }

  private void load() {
    if (isLoaded) {
      return;
    }
    StepOutputs.Records where = requireNonNull(records);
    try (Manifest manifest = where.open()) {
      manifest.forEach(
          entry -> {
            if (entry.made() != null && where.scope().selects(entry)) {
              put(entry);
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    items.values().forEach(item -> item.wholeSince = began);
    isLoaded = true;
  }

  private Item put(Entry entry) {
    Item item = items.computeIfAbsent(entry.key(), _ -> new Item(entry));
    forgetNames(item);
    item.entry = entry;
    List<Output> outputs = entry.outputs();
    List<Output> known = entry.knownOutputs();
    Destination destination = requireNonNull(records).destination();
    int onDisk = 0;
    for (int i = 0; i < outputs.size(); i++) {
      Output output = outputs.get(i);
      byName.put(
          output.name(), new Owned(item, new TemporaryOutputs.Versions(output, known.get(i))));
      onDisk += destination.exists(output.name()) ? 1 : 0;
    }
    // The files of an item that was cut off may be ahead of its record.
    boolean isWhole =
        onDisk == outputs.size()
            && (entry.status() == Entry.Status.DONE
                || destination.check(outputs, false).fault() == null);
    item.wholeSince = isWhole && !item.isWhole ? System.nanoTime() : item.wholeSince;
    item.isWhole = isWhole;
    item.wasRemoved |= !isWhole;
    item.isOnDisk = onDisk > 0;
    if (isWhole) {
      wanted.remove(entry.key());
    }
    if (item.isOnDisk && item.loans == 0) {
      unused.add(item);
    }
    return item;
  }

  /** Another item may have taken over a name. */
  private void forgetNames(Item item) {
    for (Output output : item.entry.outputs()) {
      byName.computeIfPresent(output.name(), (_, owned) -> owned.item.equals(item) ? null : owned);
    }
  }

  private Upstream cause(String key, String what, boolean isFinal) {
    return new Upstream(step, key, ItemKey.show(key, step) + " " + what, isFinal);
  }
}
