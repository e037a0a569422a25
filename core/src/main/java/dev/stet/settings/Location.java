package dev.stet.settings;

import dev.stet.files.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where inputs, outputs or state lie. */
public sealed interface Location {
  /** A folder on this machine. A relative path starts in the job's folder. */
  record Folder(Path path) implements Location {
    @Override
    public String text() {
      return Names.whole(path);
    }

    @Override
    public Path resolveIn(Path directory) {
      return directory.resolve(path);
    }

    // Every start compares a folder, and a record's own methods take milliseconds to link.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Folder folder && path.equals(folder.path);
    }

    @Override
    public int hashCode() {
      return path.hashCode();
    }
  }

  /**
   * The objects in a bucket whose keys share a prefix.
   *
   * @param prefix has no slash at either end, and is empty for the whole bucket
   */
  record Bucket(String name, String prefix) implements Location {
    @Override
    public String text() {
      return "s3://" + (prefix.isEmpty() ? name : name + "/" + prefix);
    }

    @Override
    public Path path() {
      return Names.path(text());
    }

    @Override
    public Path resolveIn(Path directory) {
      return Names.resolve(directory, text());
    }
  }

  /** Reads a path that a user gave, which may be {@code Path.of("s3://BUCKET/PREFIX")}. */
  static Location of(Path given) {
    if (!given.startsWith("s3:")) {
      return new Folder(given);
    }
    List<String> parts = new ArrayList<>();
    for (int i = 1; i < given.getNameCount(); i++) {
      parts.add(Names.last(given.getName(i)));
    }
    String name = parts.isEmpty() ? "" : parts.removeFirst();
    return new Bucket(name, String.join("/", parts));
  }

  /** The location as people write it. */
  String text();

  /** The location as the Java API shows it. {@link #of} reverses this. */
  Path path();

  /**
   * An absolute path that stands for the location, so that files can be named below it. For a
   * bucket nothing exists there. Stored ids depend on this path.
   */
  Path resolveIn(Path directory);
}
