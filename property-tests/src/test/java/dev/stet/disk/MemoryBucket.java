package dev.stet.disk;

import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.store.ListedFile;
import dev.stet.store.bucket.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * An object store whose objects are the files in a folder of a {@link Disk}, so that tests edit and
 * crash it as they do that.
 */
public record MemoryBucket(Disk disk, Path root) implements ObjectStore {
  @FunctionalInterface
  private interface Answer<T> {
    T give() throws IOException;
  }

  @Override
  public void list(String prefix, Consumer<ListedFile> each) throws IOException {
    List<ListedFile> objects =
        request(
            () -> {
              List<ListedFile> found = new ArrayList<>();
              for (Path file : filesUnder(root)) {
                String key = root.relativize(file).toString();
                if (key.startsWith(prefix)) {
                  found.add(listed(key));
                }
              }
              return found;
            });
    // Some stores do not sort.
    objects.reversed().forEach(each);
  }

  @Override
  public ListedFile look(String key) throws IOException {
    return request(() -> listed(key));
  }

  @Override
  public <T> T read(ListedFile object, Receiver<T> receiver) throws IOException {
    Document found = readDocument(object.name());
    if (found == null || !found.tag().equals(object.tag())) {
      throw new ChangedWhileReadException(object.name());
    }
    return receiver.take(new ByteArrayInputStream(found.content()));
  }

  @Override
  public Document readDocument(String key) throws IOException {
    return request(
        () -> {
          ListedFile object = listed(key);
          return object == null
              ? null
              : new Document(
                  Files.readAllBytes(root.resolve(key)),
                  object.tag(),
                  Duration.between(Instant.EPOCH.plusNanos(object.mtime()), disk.now()));
        });
  }

  @Override
  public String write(String key, Slice content) throws IOException {
    byte[] bytes = bytesOf(content);
    return request(() -> put(key, bytes));
  }

  @Override
  public String writeIf(String key, String tag, byte[] content) throws IOException {
    return request(
        () -> tag.equals(listed(key) == null ? "" : listed(key).tag()) ? put(key, content) : null);
  }

  @Override
  public void copy(String key, String newKey) throws IOException {
    request(() -> put(newKey, Files.readAllBytes(root.resolve(key))));
  }

  @Override
  public void delete(String key) throws IOException {
    request(() -> Files.deleteIfExists(root.resolve(key)));
  }

  @Override
  public String beginUpload(String key) throws IOException {
    String upload = UUID.randomUUID().toString();
    request(
        () -> Files.createFile(Files.createDirectories(uploads().resolve(key)).resolve(upload)));
    return upload;
  }

  /** No file of the laws is long enough for a second part. */
  @Override
  public String uploadPart(String key, String upload, int number, Slice content)
      throws IOException {
    byte[] bytes = bytesOf(content);
    request(
        () -> Files.write(uploads().resolve(key).resolve(upload), bytes, StandardOpenOption.WRITE));
    return "part";
  }

  @Override
  public String completeUpload(String key, String upload, List<String> partTags)
      throws IOException {
    Path parts = uploads().resolve(key).resolve(upload);
    return request(
        () -> {
          String tag = put(key, Files.readAllBytes(parts));
          Files.delete(parts);
          return tag;
        });
  }

  @Override
  public void abortUpload(String key, String upload) throws IOException {
    request(() -> Files.deleteIfExists(uploads().resolve(key).resolve(upload)));
  }

  @Override
  public void writeDocument(String key, byte[] content) throws IOException {
    request(() -> put(key, content));
  }

  @Override
  public void close() {}

  private Path uploads() {
    return disk.path("/uploads");
  }

  private <T> T request(Answer<T> answer) throws IOException {
    AtomicReference<T> given = new AtomicReference<>();
    disk.onRequest(() -> given.set(answer.give()));
    return given.get();
  }

  private String put(String key, byte[] content) throws IOException {
    Files.createDirectories(root.resolve(key).getParent());
    Files.write(root.resolve(key), content);
    return listed(key).tag();
  }

  /**
   * The same content gets another tag when it is written at another time, as it does in parts or
   * under encryption.
   */
  private ListedFile listed(String key) throws IOException {
    Path file = root.resolve(key);
    if (!Files.isRegularFile(file)) {
      return null;
    }
    long mtime = Files.getLastModifiedTime(file).to(TimeUnit.NANOSECONDS);
    return new ListedFile(
        key,
        Files.size(file),
        mtime,
        null,
        Fingerprinter.ofBytes(Files.readAllBytes(file)).hex().substring(0, 16) + mtime);
  }

  private static byte[] bytesOf(Slice slice) throws IOException {
    return Arrays.copyOfRange(
        Files.readAllBytes(slice.file()),
        (int) slice.from(),
        (int) (slice.from() + slice.length()));
  }

  private List<Path> filesUnder(Path folder) {
    List<Path> files = new ArrayList<>();
    disk.byHand(
        () -> {
          try (Stream<Path> tree = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            tree.filter(Files::isRegularFile).forEach(files::add);
          }
        });
    return files;
  }
}
