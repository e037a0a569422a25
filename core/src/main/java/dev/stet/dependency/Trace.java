package dev.stet.dependency;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a trace saw.
 *
 * @param accesses in order. Each use of a path is there once.
 * @param reopened how often a path was opened for reading after the first time
 * @param programs those that stet itself looked for on PATH
 * @param began the {@link System#nanoTime} of the first
 * @param shared the paths that another command overwrote too while this one ran
 * @param flaw why the command may have gone otherwise than it would have untraced, or null
 */
public record Trace(
    List<Access> accesses,
    Map<String, Integer> reopened,
    Set<String> programs,
    Coverage coverage,
    long began,
    Set<String> shared,
    @Nullable String flaw) {
  /** What the path of GDAL's library holds. */
  static final String GDAL = "/libgdal";

  boolean usedGdal() {
    return accesses.stream().anyMatch(access -> access.path().contains(GDAL));
  }

  public static Trace none(Coverage coverage) {
    return new Trace(List.of(), Map.of(), Set.of(), coverage, System.nanoTime(), Set.of(), null);
  }
}
