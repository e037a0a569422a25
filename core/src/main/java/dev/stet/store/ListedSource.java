package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Causes;
import dev.stet.files.Faults;
import dev.stet.files.IoSupplier;
import dev.stet.files.Readers;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Inputs that are known from a {@link Listing}: the objects in a bucket, or the outputs of earlier
 * steps.
 */
public final class ListedSource implements Source {

  private final IoSupplier<Listing> catalogue;
  private final Map<String, StoredFiles> stores;
  private final Companions companions;
  private final InstantSource clock;
  private final Fetcher fetcher;
  private WeakReference<@Nullable Listing> listing = new WeakReference<>(null);

  /**
   * {@code catalogue} makes the sorted listing. {@code stores} has one store under "", or several
   * under the folders that their names start with.
   */
  public ListedSource(
      IoSupplier<Listing> catalogue,
      Map<String, StoredFiles> stores,
      Companions companions,
      InstantSource clock,
      Fetcher fetcher) {
    this.catalogue = catalogue;
    this.stores = stores;
    this.companions = companions;
    this.clock = clock;
    this.fetcher = fetcher;
  }

  @Override
  public Walk walk(Walk.Rules rules, Readers readers, Consumer<String> warn) throws IOException {
    return new ListedWalk(listing(), rules.selection(), companions, clock, warn);
  }

  @Override
  public Path locate(String path) {
    return storeOf(path).locate(nameIn(path));
  }

  @Override
  public String describe(String path) {
    return storeOf(path).describe(nameIn(path));
  }

  @Override
  public boolean exists(String path) {
    return Faults.getUnchecked(this::listing).holds(path);
  }

  @Override
  public boolean isEmpty() throws IOException {
    return listing().size() == 0;
  }

  @Override
  public boolean selects(Selection selection, String path, @Nullable Reading recorded) {
    return selection.selects(path, recorded, () -> selection.includesFolder(path));
  }

  @Override
  public Input lookAgain(Input earlier) {
    if (earlier instanceof Input.Broken broken) {
      return Input.broken(broken.path(), broken.problem());
    }
    try {
      Map<String, ListedFile> now = new HashMap<>();
      for (Input.Member member : earlier.allMembers()) {
        String name = requireNonNull(member.listed()).name();
        now.put(name, storeOf(name).again(member.listed().named(nameIn(name))).named(name));
      }
      return earlier.as("").withListed(file -> requireNonNull(now.get(file.name())));
    } catch (IOException e) {
      return Input.broken(earlier.path(), "cannot read " + Causes.describe(e));
    }
  }

  @Override
  public Reading read(Input input, @Nullable Reading earlier) throws IOException {
    if (earlier != null && hasSameTags(input, earlier) && !isKnown(input)) {
      return Reading.of(
          input, earlier.digest(), requireNonNull(earlier.parts()), earlier.readAt(), null);
    }
    return Reading.read(
        input,
        clock.millis(),
        null,
        (_, member) -> {
          ListedFile file = requireNonNull(member.listed());
          return file.digest() != null
              ? file.digest()
              : storeOf(file.name()).digest(file.named(nameIn(file.name())));
        });
  }

  /** The item will be recorded with the listed digests, so they must be those of what it reads. */
  @Override
  public LocalInput open(Input input) throws IOException {
    if (!isLocal(input.path())) {
      return fetcher.take(input, this::fetch);
    }
    for (Input.Member member : input.allMembers()) {
      ListedFile file = requireNonNull(member.listed());
      storeOf(file.name()).verify(file.named(nameIn(file.name())));
    }
    return LocalInput.at(locate(input.path()));
  }

  @Override
  public boolean hasExactStamps() {
    return true;
  }

  @Override
  public boolean mustFetch(Input input, @Nullable Reading earlier) {
    return !isKnown(input) && (earlier == null || !hasSameTags(input, earlier));
  }

  @Override
  public void prefetch(Input input) {
    if (input.problem() == null && !isLocal(input.path())) {
      fetcher.start(input, this::fetch);
    }
  }

  /**
   * Only a walk holds on to the listing, so the steps of a pipeline never have theirs in memory
   * together.
   */
  synchronized Listing listing() throws IOException {
    Listing known = listing.get();
    if (known == null) {
      known = catalogue.get();
      listing = new WeakReference<>(known);
    }
    return known;
  }

  /** Says that an earlier step may have changed the files. */
  public synchronized void forgetListing() {
    listing.clear();
  }

  /** The inputs that are in another listing of the same stores. */
  public ListedSource over(Listing part) {
    return new ListedSource(() -> part, stores, companions, clock, fetcher);
  }

  void fetch(ListedFile file, Path to) throws IOException {
    storeOf(file.name()).fetch(file.named(nameIn(file.name())), to);
  }

  boolean isLocal(String path) {
    return storeOf(path).isLocal();
  }

  /** Whether any input is fetched. */
  public boolean fetches() {
    return stores.values().stream().anyMatch(store -> !store.isLocal());
  }

  private static boolean isKnown(Input input) {
    return input.allMembers().stream()
        .allMatch(member -> requireNonNull(member.listed()).digest() != null);
  }

  /** An object that is uploaded again gets a new mtime, and keeps its tag. */
  private static boolean hasSameTags(Input input, Reading earlier) {
    return earlier.statSettled()
        && earlier.stamp().ctime() == 0
        && earlier.stamp().inode() == input.stamp().inode()
        && earlier.stamp().size() == input.stamp().size();
  }

  private StoredFiles storeOf(String path) {
    return stores.getOrDefault(path.split("/", 2)[0], stores.values().iterator().next());
  }

  private String nameIn(String path) {
    return stores.size() == 1 ? path : path.substring(path.indexOf('/') + 1);
  }
}
