package dev.stet.store.bucket;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.store.ListedFile;
import dev.stet.store.Listing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one bucket whose keys share a prefix. They are named by what follows it.
 *
 * @param prefix empty, or ends in a slash
 */
public record BucketFolder(ObjectStore store, String bucket, String prefix) {
  public String key(String name) {
    return prefix.concat(name);
  }

  public String address(String name) {
    return "s3://" + bucket + "/" + key(name);
  }

  /** The name that another folder has in this one, or null if it lies elsewhere. */
  @Nullable String nameOf(String otherAddress) {
    return otherAddress.startsWith(address(""))
        ? otherAddress.substring(address("").length())
        : null;
  }

  /** Passes on every object whose name starts so, in any order. */
  public void forEach(String start, Consumer<ListedFile> each) throws IOException {
    store.list(
        key(start), object -> each.accept(object.named(object.name().substring(prefix.length()))));
  }

  public <T> T read(ListedFile object, ObjectStore.Receiver<T> receiver) throws IOException {
    return store.read(object.named(key(object.name())), receiver);
  }

  /** Makes an object of a stretch of a local file, and returns its tag. */
  public String write(String name, Path file, long from, long length) throws IOException {
    return store.write(key(name), new ObjectStore.Slice(file, from, length));
  }

  public void delete(String name) throws IOException {
    store.delete(key(name));
  }

  /**
   * Lists all objects but those in the folders with these names. The markers that some tools write
   * for folders are no objects.
   */
  public Listing list(List<String> fenced) {
    Listing listing = new Listing();
    try {
      forEach(
          "",
          file -> {
            String name = file.name();
            if (!name.isEmpty()
                && !name.endsWith("/")
                && fenced.stream().noneMatch(folder -> Names.isWithin(name, folder))) {
              listing.add(file);
            }
          });
    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN, "cannot list " + address("") + ": " + Causes.of(e), e);
    }
    return listing.sort();
  }
}
