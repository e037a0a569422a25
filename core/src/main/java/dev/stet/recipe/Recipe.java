package dev.stet.recipe;

import dev.stet.fingerprint.Blake2b;
import dev.stet.fingerprint.Digest;
import dev.stet.report.RecipeChange;
import dev.stet.scan.Names;
import dev.stet.spec.Spec;
import dev.stet.spec.Work;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that shapes or judges an output, as named parts. The same parts give the id and the
 * explanation of a change, so the two cannot disagree.
 */
public record Recipe(long id, SortedMap<String, String> parts) {
  /**
   * The recipe of a job.
   *
   * @param files the digest of each tracked file, by the name that the job gives it
   * @param probed what the probe printed, or null without one
   */
  public static Recipe of(Spec job, Map<String, Digest> files, @Nullable String probed) {
    SortedMap<String, String> parts = new TreeMap<>();
    Work work = job.work().orElseThrow();
    if (work instanceof Work.Command command) {
      parts.put("command", Quoting.quote(command.words()));
    } else if (work instanceof Work.Shell shell) {
      parts.put("shell", shell.line());
    } else {
      parts.put("action", ((Work.Lambda) work).version());
    }
    if (job.stdout()) {
      parts.put("stdout", "true");
    }
    if (job.out().isPresent()) {
      parts.put("out-name", job.outName());
    }
    if (probed != null) {
      parts.put("probe", probed);
    }
    job.params().forEach((name, value) -> parts.put("param " + name, value));
    job.env().forEach((name, value) -> parts.put("env " + name, concealed(name, value)));
    for (String name : job.dependsEnv()) {
      String value = Environment.of(job).get(name);
      parts.put("depends-env " + name, value == null ? "unset" : concealed(name, value));
    }
    job.recipeVersion().ifPresent(version -> parts.put("recipe-version", version));
    job.validate().ifPresent(line -> parts.put("validate", line));
    job.failOnStderr().ifPresent(pattern -> parts.put("fail-on-stderr", pattern));
    files.forEach((name, digest) -> parts.put("file " + name, digest.hex()));
    return of(parts);
  }

  public static Recipe of(SortedMap<String, String> parts) {
    List<String> fields = new ArrayList<>();
    parts.forEach((name, value) -> Collections.addAll(fields, name, value));
    return new Recipe(idOf(fields), parts);
  }

  /** A 64-bit digest of a list of texts. Each is framed by its length. */
  public static long idOf(List<String> fields) {
    return digestOf(fields).first();
  }

  public static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }

  public String hex() {
    return hex(id);
  }

  public List<RecipeChange> changesFrom(Recipe recorded) {
    Set<String> names = new TreeSet<>(parts.keySet());
    names.addAll(recorded.parts.keySet());
    return names.stream()
        .map(
            name ->
                new RecipeChange(
                    name,
                    Optional.ofNullable(recorded.parts.get(name)),
                    Optional.ofNullable(parts.get(name))))
        .filter(change -> !change.recorded().equals(change.current()))
        .toList();
  }

  /** Variables often hold secrets. */
  private static String concealed(String name, String value) {
    return digestOf(List.of(name, value)).hex();
  }

  private static Digest digestOf(List<String> fields) {
    Blake2b hash = new Blake2b(Digest.BYTES, "stet.recipe.1");
    for (String field : fields) {
      byte[] bytes = Names.bytes(field);
      hash.update(ByteBuffer.allocate(Long.BYTES).putLong(bytes.length).array()).update(bytes);
    }
    return Digest.of(hash.finish());
  }
}
