package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The files in a local folder.
 *
 * @param verified the stamp under which each file last proved to have its listed digest
 */
record FolderFiles(Path root, Fingerprinter fingerprinter, Map<String, Stamp> verified)
    implements StoredFiles {
  FolderFiles(Path root, Fingerprinter fingerprinter) {
    this(root, fingerprinter, new ConcurrentHashMap<>());
  }

  @Override
  public boolean isLocal() {
    return true;
  }

  @Override
  public Path locate(String name) {
    return Names.resolve(root, name);
  }

  @Override
  public String describe(String name) {
    return Names.whole(locate(name));
  }

  @Override
  public List<ListedFile> examine(String name) throws IOException {
    List<ListedFile> found = new ArrayList<>();
    for (String below :
        Files.isDirectory(locate(name)) ? Trees.files(locate(name), _ -> true) : List.of("")) {
      String file = below.isEmpty() ? name : name + "/" + below;
      Stat stat = Stat.orNull(locate(file));
      if (stat != null && stat.isFile()) {
        found.add(ListedFile.of(Output.read(file, locate(file), stat, fingerprinter)));
      }
    }
    return found;
  }

  @Override
  public ListedFile again(ListedFile file) throws IOException {
    Stamp stamp = Stat.of(locate(file.name())).stamp();
    boolean restamped = stamp.size() != file.size() || stamp.mtime() != file.mtime();
    if (restamped || verified.containsKey(file.name())) {
      verify(file);
    }
    return file;
  }

  @Override
  public void verify(ListedFile file) throws IOException {
    if (file.isEmptyFolder()) {
      return;
    }
    Stamp stamp = Stat.of(locate(file.name())).stamp();
    Stamp known = verified.get(file.name());
    if (known != null && known.sameStat(stamp)) {
      return;
    }
    if (stamp.size() != file.size()
        || !fingerprinter.digest(locate(file.name()), stamp).equals(file.digest())) {
      throw StoredFiles.altered(describe(file.name()));
    }
    verified.put(file.name(), stamp);
  }

  @Override
  public Digest digest(ListedFile file) throws IOException {
    return fingerprinter.digest(locate(file.name()), Stat.of(locate(file.name())).stamp());
  }

  @Override
  public void fetch(ListedFile file, Path to) throws IOException {
    Files.copy(locate(file.name()), to, LinkOption.NOFOLLOW_LINKS);
  }
}
