package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.store.Formats.Sidecar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives the names of the files that may belong to a file, relative to its folder. */
public final class Companions {
  /** The sidecars that need no mention in a job. */
  public static final Companions BUILT_IN = new Companions(Map.of());

  private final Map<String, UnaryOperator<String>> named;
  private final @Nullable BiPredicate<String, String> isLeftOut;

  /**
   * Adds a job's own companions to the built-in ones.
   *
   * @param named for each entry of the setting, the function from an input's path to a name
   *     relative to that input's folder
   */
  public Companions(Map<String, UnaryOperator<String>> named) {
    this(named, null);
  }

  private Companions(
      Map<String, UnaryOperator<String>> named, @Nullable BiPredicate<String, String> isLeftOut) {
    this.named = named;
    this.isLeftOut = isLeftOut;
  }

  /**
   * The same without some built-in sidecars. The test gets the paths of a sidecar and of its file.
   */
  public Companions without(BiPredicate<String, String> leftOut) {
    return new Companions(named, leftOut);
  }

  public List<String> of(String path) {
    return List.copyOf(candidates(path, rulesFor(path)).keySet());
  }

  /** As {@link #of}, without SQLite's log, which comes and goes with its readers. */
  public List<String> lastingOf(String path) {
    return of(path).stream().filter(name -> !Formats.isLog(name)).toList();
  }

  Map<String, UnaryOperator<String>> named() {
    return named;
  }

  List<Sidecar> rulesFor(String path) {
    return Formats.sidecarsFor(Formats.extensionOf(path));
  }

  /** The names that these rules and the job's own give, each with whether it is in the digest. */
  Map<String, Boolean> candidates(String path, List<Sidecar> rules) {
    String name = Names.name(path);
    Map<String, Boolean> names = new LinkedHashMap<>();
    for (Sidecar rule : rules) {
      names.putIfAbsent(rule.nameFor(name), rule.inDigest());
    }
    if (isLeftOut != null) {
      names
          .keySet()
          .removeIf(sidecar -> isLeftOut.test(Names.join(Names.folder(path), sidecar), path));
    }
    for (UnaryOperator<String> each : named.values()) {
      names.put(each.apply(path), true);
    }
    names.remove(name);
    return names;
  }
}
