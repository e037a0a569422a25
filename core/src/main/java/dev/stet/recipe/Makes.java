package dev.stet.recipe;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.ItemKey;
import dev.stet.store.MadePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The templates of {@code makes}: what one item writes in place, and what any item may. */
public final class Makes {
  /** The placeholders whose values may hold a slash, beside those that a sheet gives. */
  private static final Set<String> PATHS = Set.of("path", "dir", "group");

  private final Settings job;
  private final List<Template> templates = new ArrayList<>();

  public Makes(Settings job) {
    this.job = job;
    for (String text : job.get(Keys.MAKES)) {
      templates.add(Template.parse(text));
    }
  }

  List<Template> templates() {
    return templates;
  }

  /** What the item with this key and these values writes. No value is read as a glob. */
  List<MadePath> of(String key, UnaryOperator<String> values) {
    List<MadePath> paths = new ArrayList<>();
    for (Template template : templates) {
      paths.add(
          MadePath.of(
              checked(
                  template.fill(name -> Glob.escape(values.apply(name))),
                  "the output of " + ItemKey.show(key) + " would be ")));
    }
    return paths;
  }

  /** Absolute globs that cover what any item writes. */
  public List<String> globs() {
    if (templates.isEmpty()) {
      return List.of();
    }
    String directory = Glob.escape(Names.whole(RealPaths.orAsGiven(job.directory())));
    Map<String, String> params = new HashMap<>(job.get(Keys.PARAMS));
    params.replaceAll((_, value) -> Glob.escape(value));
    List<String> globs = new ArrayList<>();
    for (Template template : templates) {
      globs.add(directory + "/" + checked(withWildcards(template.with(params)), "it has "));
    }
    return globs;
  }

  /**
   * Those of the {@link #globs} that every item has, since no placeholder differs between items.
   */
  public List<MadePath> fixed() {
    List<String> globs = globs();
    return IntStream.range(0, globs.size())
        .filter(i -> templates.get(i).constant(job.get(Keys.PARAMS)).isPresent())
        .mapToObj(i -> MadePath.of(globs.get(i)))
        .toList();
  }

  private String withWildcards(Template template) {
    StringBuilder glob = new StringBuilder();
    List<Template.Piece> pieces = template.pieces();
    for (int i = 0; i < pieces.size(); i++) {
      String text = pieces.get(i).text();
      boolean startsName = glob.isEmpty() || glob.charAt(glob.length() - 1) == '/';
      boolean isPath =
          PATHS.contains(text)
              || (job.get(Keys.ROWS).isPresent() && !job.get(Keys.EACH).containsKey(text));
      if (!pieces.get(i).placeholder()) {
        glob.append(text);
      } else if (startsName && text.equals("dir") && pieces.get(i + 1).text().startsWith("/")) {
        glob.append("**");
      } else {
        glob.append(startsName && isPath ? "**/*" : "*");
      }
    }
    return glob.toString();
  }

  private static String checked(String text, String subject) {
    String name = Names.normalize(text);
    if (text.startsWith("/")
        || text.startsWith("~/")
        || name.isEmpty()
        || List.of(text.split("/")).contains("..")) {
      throw StetException.invalid(
          "makes",
          subject
              + "\""
              + text
              + "\", which is not a path below the job's folder. Give one without .., or move the job file up.");
    }
    return text.endsWith("/") ? name + "/" : name;
  }
}
