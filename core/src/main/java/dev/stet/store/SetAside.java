package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Durable;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A folder for files that are in the way, but that stet may not delete. Each use gets a new one.
 */
final class SetAside {
  private final Supplier<Path> own;
  private @Nullable Path folder;

  SetAside(Destination destination) {
    own = () -> destination.locate(JobFolders.OWN_FOLDER);
  }

  /** Takes the folder that is stet's own. */
  SetAside(Path own) {
    this.own = () -> own;
  }

  /** Moves a file or folder there under this name, and returns its new place. */
  Path move(Path file, String name) throws IOException {
    if (folder == null || Files.exists(Names.resolve(folder, name), NOFOLLOW_LINKS)) {
      folder = own.get().resolve("set-aside-" + Ids.randomHex());
    }
    Path place = Names.resolve(folder, name);
    Path parent = requireNonNull(place.getParent());
    Durable.createFolders(parent);
    if (Files.isRegularFile(file, NOFOLLOW_LINKS)
        && Stat.of(file).device() != Stat.of(parent).device()) {
      // This may be the only copy, so it goes only once the other would survive a loss of power.
      Files.copy(file, place, COPY_ATTRIBUTES);
      Durable.syncFile(place);
      Durable.syncFolder(parent);
      Files.delete(file);
    } else {
      Files.move(file, place);
      Durable.syncFolder(parent);
    }
    return place;
  }
}
