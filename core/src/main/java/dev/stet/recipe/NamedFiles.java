package dev.stet.recipe;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.settings.Settings;
import dev.stet.store.Formats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The files that a job names for one item, and that its recipe cannot hold. It is thread-safe. */
public final class NamedFiles {
  /**
   * A path that may be a file.
   *
   * @param path absolute, or relative to the job's folder
   * @param mayBeWritten whether it is an argument, which may as well name a file that the command
   *     writes
   */
  public record Mention(String path, boolean mayBeWritten) {}

  private final Templates templates;
  private final RecipeFiles files;
  private final List<Template> arguments = new ArrayList<>();

  /**
   * The arguments that are the same for every item and name no file today, as most flags do not.
   */
  private final List<Template> unlikely = new ArrayList<>();

  public NamedFiles(Settings job, Templates templates, RecipeFiles files) {

    this.templates = templates;
    this.files = files;
    for (Template argument : templates.mentions().perItem()) {
      Optional<String> constant = argument.constant(templates.params());
      if (constant.isPresent()) {
        boolean exists = files.isFile(constant.get());
        (exists ? arguments : unlikely).add(argument);
      } else if (job.out().isPresent()) {
        // Without out, such an argument is most likely where the command writes its result.
        arguments.add(argument);
      }
    }
  }

  /** Whether no item has any. */
  public boolean isEmpty() {
    return arguments.isEmpty() && files.perItem().isEmpty();
  }

  /** The paths to look at for an item. Takes its key, and its absolute path. */
  public List<Mention> of(String item, String absolute) throws IOException {
    return mentions(item, absolute, true);
  }

  /** As {@link #of}, without the words that name no file now. Most cells of a sheet are such. */
  public List<Mention> ofFiles(String item, String absolute) throws IOException {
    return mentions(item, absolute, false);
  }

  private List<Mention> mentions(String item, String absolute, boolean withAbsent)
      throws IOException {
    Values values = templates.values(item, absolute, "");
    List<Mention> mentions = new ArrayList<>();
    for (Template entry : files.perItem()) {
      for (String path : expand(entry, values)) {
        add(new Mention(path, false), withAbsent, mentions);
      }
    }
    for (Template argument : arguments) {
      add(new Mention(argument.fill(values), true), withAbsent, mentions);
    }
    return mentions;
  }

  /** As {@link #of}, with the paths that a command could yet create. */
  public List<Mention> beforeCommand(String item, String absolute) throws IOException {
    List<Mention> mentions = isEmpty() ? new ArrayList<>() : of(item, absolute);
    for (Template argument : unlikely) {
      mentions.add(new Mention(argument.constant(templates.params()).orElseThrow(), true));
    }
    return mentions;
  }

  private List<String> expand(Template entry, Values values) throws IOException {
    String path = Names.withHome(entry.fill(values));
    boolean isGlob = entry.fill(_ -> "").matches("(?s).*[*?\\[{].*");
    if (!isGlob && !files.isFolder(path)) {
      return List.of(path);
    }
    return files.pathsOf(isGlob ? entry.fill(name -> Glob.escape(values.apply(name))) : path);
  }

  private void add(Mention mention, boolean withAbsent, List<Mention> mentions) {
    String path = mention.path;
    if (path.isEmpty() || files.isExcluded(path)) {
      return;
    }
    boolean isFile = files.isFile(path);
    if (isFile || withAbsent) {
      mentions.add(mention);
    }
    if (isFile) {
      for (String companion : Formats.likelySidecars(path)) {
        mentions.add(new Mention(RecipeFiles.beside(path, companion), mention.mayBeWritten));
      }
    }
  }
}
