package dev.stet.cache;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.FoundDependencies;
import dev.stet.execute.Outcome;
import dev.stet.files.Links;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.plan.DueItem;
import dev.stet.process.Effort;
import dev.stet.report.Result;
import dev.stet.store.Destination;
import dev.stet.store.MadePath;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stages an earlier result for an item, as if its command had just run. The result may come from a
 * cache, or under {@code reuse} from the outputs of another item. It is thread-safe.
 */
public record Restorer(Destination destination, Staging staging) {
  /** Puts the content of a result's file at a path. */
  @FunctionalInterface
  public interface Content {
    void put(CachedFile file, Path to) throws IOException;
  }

  /**
   * A result that is right for an item, with the item's input and dependencies as they are today.
   */
  public record Hit(
      CachedResult result, Content content, Reading reading, FoundDependencies dependencies) {}

  /** Returns null unless every file came with its recorded digest. The command must then run. */
  public Outcome.@Nullable Made stage(DueItem item, Hit hit, Result how) throws IOException {
    String main = destination.mainOutput(item.key());
    CachedResult result = hit.result;
    SortedMap<String, CachedFile> files = namesBeside(main, result);
    if (files == null || !areDeclared(files, destination.madeInPlace(item.key()))) {
      return null;
    }
    Path folder = staging.createFolder(staging.reserve(), main);
    try {
      make(folder, files, hit.content);
      List<StagedFile> staged = files.isEmpty() ? List.of() : destination.readStaged(folder, main);
      if (digestsOf(files, main).equals(digestsOf(staged))) {
        Effort effort = new Effort(result.usage(), 0, false, false);
        return new Outcome.Made(
            item,
            hit.reading,
            folder,
            staged,
            result.millis(),
            effort,
            result.facts(),
            how,
            hit.dependencies);
      }
    } catch (IOException _) {
      // If the fault is not the cache's, the command meets it too, and it is reported then.
    }
    Staging.discard(folder);
    return null;
  }

  /** No record may put a file anywhere in the project but where the item's command does. */
  private static boolean areDeclared(Map<String, CachedFile> files, List<MadePath> declared) {
    return declared.isEmpty()
        || files.entrySet().stream()
            .allMatch(
                file ->
                    declared.stream()
                        .anyMatch(
                            path ->
                                path.covers(file.getKey())
                                    || (file.getValue().isFolder()
                                        && path.mayLieIn(file.getKey()))));
  }

  private static void make(Path folder, SortedMap<String, CachedFile> files, Content content)
      throws IOException {
    for (Map.Entry<String, CachedFile> each : files.entrySet()) {
      Path path = Names.resolve(folder, each.getKey());
      CachedFile file = each.getValue();
      Files.createDirectories(file.isFolder() ? path : requireNonNull(path.getParent()));
      if (file.isFile()) {
        content.put(file, path);
      } else if (file.isLink()) {
        Links.create(path, file.target());
      }
    }
    for (Map.Entry<String, CachedFile> each : files.reversed().entrySet()) {
      if (!each.getValue().isLink()) {
        each.getValue().setMode(Names.resolve(folder, each.getKey()));
      }
    }
  }

  /**
   * The files by their names in the item's private folder. It is null if one has no such name, or
   * would be written through a link, so that no record can lead a file out of that folder.
   */
  private @Nullable SortedMap<String, CachedFile> namesBeside(String main, CachedResult result) {
    String start = Names.join(destination.stagedAs(result.main()), "");
    SortedMap<String, CachedFile> files = new TreeMap<>();
    Set<String> links = new HashSet<>();
    for (CachedFile file : result.files()) {
      String name = file.name().startsWith(start) ? file.name().substring(start.length()) : null;
      if (name != null && !main.equals(result.main())) {
        // A link beside the output was written for its first place, and may lead elsewhere from
        // here.
        name = file.isLink() && !name.contains("/") ? null : renamed(name, result.main(), main);
      }
      if (name == null || !isPlain(name) || files.put(name, file) != null) {
        return null;
      }
      if (file.isLink()) {
        links.add(Names.folded(name));
      }
    }
    for (String name : links.isEmpty() ? Set.<String>of() : files.keySet()) {
      for (String above = Names.folder(name); !above.isEmpty(); above = Names.folder(above)) {
        if (links.contains(Names.folded(above))) {
          return null;
        }
      }
    }
    return files;
  }

  private static boolean isPlain(String name) {
    return name.indexOf(0) < 0
        && Stream.of(name.split("/", -1))
            .noneMatch(part -> part.isEmpty() || part.equals(".") || part.equals(".."));
  }

  /**
   * The name beside the new main output, or null for a sidecar that is not named after the old one.
   */
  private static @Nullable String renamed(String name, String oldMain, String newMain) {
    if (isNamedAfter(name, Names.name(oldMain))) {
      return Names.name(newMain) + name.substring(Names.name(oldMain).length());
    }
    return isNamedAfter(name, Names.stem(oldMain))
        ? Names.stem(newMain) + name.substring(Names.stem(oldMain).length())
        : null;
  }

  /** "a.prj" and "a_thumb.png" are named after "a", and "all.json" is not. */
  private static boolean isNamedAfter(String name, String start) {
    return name.startsWith(start)
        && (name.length() == start.length()
            || !Character.isLetterOrDigit(name.codePointAt(start.length())));
  }

  private Map<String, Digest> digestsOf(Map<String, CachedFile> files, String main) {
    Map<String, Digest> digests = new HashMap<>();
    files.forEach(
        (name, file) -> {
          if (!file.isFolder()) {
            digests.put(Names.join(destination.stagedAs(main), name), file.digest());
          }
        });
    return digests;
  }

  private static Map<String, Digest> digestsOf(List<StagedFile> staged) {
    return staged.stream()
        .map(StagedFile::output)
        .filter(output -> !output.isFolder())
        .collect(Collectors.toMap(Output::name, Output::digest));
  }
}
