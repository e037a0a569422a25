package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of a job with {@code makes}. They lie among the project's own files, where commands
 * write them, so {@code out} is the job's folder. An item's private folder stands for all of that.
 */
public final class InPlaceDestination extends FolderDestination {
  InPlaceDestination(
      JobFolders folders, UnaryOperator<String> outName, MadeFiles made, Volume volume) {
    super(folders, List.of(), outName, made, volume);
  }

  @Override
  public boolean isInPlace() {
    return true;
  }

  @Override
  public List<MadePath> madeInPlace(String key) {
    return made.ofItem(key);
  }

  @Override
  public String stagedAs(String main) {
    return "";
  }

  @Override
  public Path staged(Path folder, String main) {
    return Names.resolve(folder, main);
  }

  @Override
  public Path writtenAt(Path folder, String main) {
    return locate(main);
  }

  @Override
  public boolean keepsFolder(String name) {
    return made.isShared(made.absolute(name)) || InPlace.isStanding(locate(""), name);
  }

  @Override
  @Nullable String objectionToPlace(Path folder, Path top) throws IOException {
    if (!folder.startsWith(top)) {
      return "a link leads it out of the job's folder, to " + Names.whole(folder);
    }
    return Stat.of(RealPaths.nearestExisting(folder)).device() == Stat.of(top).device()
        ? null
        : "it lies on another file system than the job's folder, so its old files could not be moved aside";
  }

  /** The first entry of an item's {@code makes} that matches nothing, or null. */
  public @Nullable MadePath missing(String key) throws IOException {
    for (MadePath path : madeInPlace(key)) {
      if (!path.isSidecar() && path.find(locate("")).isEmpty()) {
        return path;
      }
    }
    return null;
  }

  /** Reads all that has these paths. */
  public List<Output> readInPlace(List<MadePath> paths) throws IOException {
    return read(leavesInPlace(paths));
  }

  @Override
  public Set<String> straysAmong(String key, List<Output> recorded) throws IOException {
    Set<String> strays = new TreeSet<>();
    for (MadePath path : madeInPlace(key)) {
      if (path.isFolder() && !InPlace.isStanding(locate(""), path.name())) {
        leavesInPlace(List.of(path))
            .forEach(
                (name, stat) -> {
                  if (!stat.isFolder()) {
                    strays.add(name);
                  }
                });
      }
    }
    recorded.forEach(output -> strays.remove(output.name()));
    return strays;
  }

  /** Dot files in a folder are left out, since tools put them there. */
  private Map<String, Stat> leavesInPlace(List<MadePath> paths) throws IOException {
    Map<String, Stat> leaves = new TreeMap<>();
    for (MadePath path : paths) {
      for (String name : path.find(locate(""))) {
        Map<String, Stat> found = Trees.leaves(locate(name), name);
        found.keySet().removeIf(each -> each.indexOf("/.", name.length()) >= 0);
        leaves.putAll(found);
      }
    }
    return leaves;
  }
}
