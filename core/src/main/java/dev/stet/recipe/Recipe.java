package dev.stet.recipe;

import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that shapes or judges an output, as named parts. The same parts give the id and the
 * explanation of a change, so the two cannot disagree.
 */
public record Recipe(long id, SortedMap<String, String> parts) {
  private static final String DIGEST = "the digest ";

  /** Most jobs have no probe, and need not compile this. */
  private static final class VersionLine {
    static final Pattern PATTERN = Pattern.compile("(?=.{1,100}$)[^=@]*\\d\\.\\d[^=@]*");
  }

  /**
   * The recipe of a job.
   *
   * @param files the digest of each tracked file, by the name that the job gives it
   * @param probed what the probe printed, or null without one
   */
  public static Recipe of(
      Settings job, Templates templates, Map<String, Digest> files, @Nullable String probed) {
    SortedMap<String, String> parts = job.recipeParts();
    if (templates.usesCaptures()) {
      parts.put("match", job.get(Keys.MATCH).orElseThrow());
    }
    Work work = job.work().orElseThrow();
    if (work instanceof Work.CommandWords command) {
      parts.put("command", Quoting.quote(command.words()));
    } else if (work instanceof Work.ShellLine shell) {
      parts.put("shell", shell.line());
    } else {
      parts.put("action", ((Work.Lambda) work).version());
    }
    if (job.get(Keys.FUNCTION).isPresent() && !job.isDefault(Keys.TYPED_NAMES)) {
      parts.put("typed", String.join(" ", job.get(Keys.TYPED_NAMES)));
    }
    if (job.out().isPresent() && !job.runsInPlace()) {
      parts.put("out-name", job.get(Keys.OUT_NAME));
    }
    if (probed != null) {
      parts.put("probe", probed);
    }
    job.get(Keys.PARAMS).forEach((name, value) -> parts.put("param " + name, value));
    job.get(Keys.ENV)
        .forEach((name, value) -> parts.put("env " + name, Environment.digest(name, value)));
    List<String> named = job.get(Keys.DEPENDS_ENV);
    Map<String, String> variables = named.isEmpty() ? Map.of() : Environment.of(job);
    for (String name : named) {
      if (!name.startsWith("!")) {
        parts.put("depends-env " + name, variable(name, variables));
      }
    }
    files.forEach((name, digest) -> parts.put("file " + name, digest.hex()));
    return of(parts);
  }

  public static Recipe of(SortedMap<String, String> parts) {
    List<String> fields = new ArrayList<>();
    parts.forEach((name, value) -> Collections.addAll(fields, name, value));
    return new Recipe(Ids.of(fields), parts).concealed();
  }

  /** Whether a part's text stands for one that is concealed. */
  public static boolean isDigest(String text) {
    return text.startsWith(DIGEST);
  }

  /** What a part holds for a variable. */
  public static String variable(String name, Map<String, String> variables) {
    String value = variables.get(name);
    return value == null ? "unset" : Environment.digest(name, value);
  }

  /** This recipe with a digest in the place of each text that may be a secret. Its id stays. */
  public Recipe concealed() {
    SortedMap<String, String> safe = new TreeMap<>(parts);
    for (Map.Entry<String, String> part : safe.entrySet()) {
      String name = part.getKey();
      String text = part.getValue();
      boolean secret =
          name.equals("probe")
              ? !VersionLine.PATTERN.matcher(text.strip()).matches()
              : name.startsWith("param ") && Secrets.mayBeSecret(name.substring("param ".length()));
      if (secret && !isDigest(text)) {
        part.setValue(DIGEST + Environment.digest(name, text));
      }
    }
    return new Recipe(id, safe);
  }

  public String hex() {
    return Ids.hex(id);
  }

  /** The parts that differ from those of an earlier recipe. */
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
}
