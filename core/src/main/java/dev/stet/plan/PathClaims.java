package dev.stet.plan;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.store.ItemKey;
import dev.stet.store.MadePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Sees to it that no two items have a path in common, in any steps. Commands that run in place
 * would take each other's files, so this is checked before they start. It is thread-safe.
 */
public final class PathClaims {
  private record Claim(String step, String key, MadePath path, String example) {
    String owner() {
      return ItemKey.show(key, step);
    }
  }

  private final NavigableMap<String, Claim> byExample = new TreeMap<>();
  private final Map<String, List<Claim>> globsByStart = new HashMap<>();
  private final Set<Integer> lengthsOfStarts = new HashSet<>();

  /** Drops the claims of a step whose items are about to be surveyed. */
  public synchronized void forget(String step) {
    byExample.values().removeIf(claim -> claim.step.equals(step));
    globsByStart.values().forEach(claims -> claims.removeIf(claim -> claim.step.equals(step)));
  }

  /** Takes an absolute path for an item, or stops the run if another item has it. */
  public synchronized void claim(String step, String key, MadePath path, String directory) {
    Claim claim = new Claim(step, key, path, path.example());
    for (Claim other : near(claim)) {
      boolean isOwn = other.step.equals(step) && other.key.equals(key);
      String shared =
          isOwn
              ? null
              : other.path.covers(claim.example)
                  ? claim.example
                  : path.covers(other.example) ? other.example : null;
      if (shared != null) {
        throw StetException.invalid(
            "makes",
            other.owner()
                + " and "
                + claim.owner()
                + " would both make "
                + (shared.startsWith(directory + "/")
                    ? shared.substring(directory.length() + 1)
                    : shared)
                + ". Give each item paths of its own, as {stem} does, and narrow any glob. For a command that reads all inputs at once, remove src.");
      }
    }
    Claim known = byExample.put(claim.example, claim);
    if (path.isGlob() && (known == null || !known.path.text().equals(path.text()))) {
      globsByStart.computeIfAbsent(path.start(), _ -> new ArrayList<>()).add(claim);
      lengthsOfStarts.add(path.start().length());
    }
  }

  /** The claims that may cover this one, or that it may cover. */
  private List<Claim> near(Claim claim) {
    String start = claim.path.isGlob() ? claim.path.start() : claim.example + "/";
    List<Claim> near =
        new ArrayList<>(byExample.subMap(start, start + Character.MAX_VALUE).values());
    for (String above = claim.example; !above.isEmpty(); above = Names.folder(above)) {
      Optional.ofNullable(byExample.get(above)).ifPresent(near::add);
    }
    for (int length : lengthsOfStarts) {
      if (length <= claim.example.length()) {
        near.addAll(globsByStart.getOrDefault(claim.example.substring(0, length), List.of()));
      }
    }
    return near;
  }
}
