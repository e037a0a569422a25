package dev.stet.store.bucket;

import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.store.ListedFile;
import dev.stet.store.Listing;
import dev.stet.store.Output;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** What is in {@code out}: one listing, and this run's changes since. It is thread-safe. */
final class PublishedObjects {
  private final FutureTask<Listing> listing;
  private final NavigableMap<String, Optional<ListedFile>> changes = new ConcurrentSkipListMap<>();

  PublishedObjects(BucketFolder folder, List<String> fenced) {
    listing = new FutureTask<>(() -> folder.list(fenced));
  }

  /** Lets the listing go on beside that of the inputs. */
  void startListing() {
    Thread.ofPlatform().daemon().name("stet-list").start(listing);
  }

  @Nullable ListedFile find(String name) {
    Optional<ListedFile> changed = changes.get(name);
    return changed != null ? changed.orElse(null) : listed().find(name);
  }

  /** The objects at or below a name. */
  List<ListedFile> within(String name) {
    Set<String> names = new TreeSet<>(changes.subMap(name + "/", name + "0").keySet());
    names.add(name);
    listed().below(name).forEach(file -> names.add(file.name()));
    return names.stream().map(this::find).filter(Objects::nonNull).toList();
  }

  /** The names beside an object that start with its own and a dot. */
  List<String> extending(String name) {
    return listed().startingWith(name + ".").stream()
        .map(ListedFile::name)
        .filter(other -> Names.folder(other).equals(Names.folder(name)))
        .toList();
  }

  void put(Output output) {
    changes.put(output.name(), Optional.of(ListedFile.of(output)));
  }

  void remove(String name) {
    changes.put(name, Optional.empty());
  }

  private Listing listed() {
    listing.run();
    return Faults.getUnchecked(() -> Faults.awaitOrFail(listing));
  }
}
