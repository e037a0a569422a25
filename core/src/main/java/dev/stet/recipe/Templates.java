package dev.stet.recipe;

import dev.stet.job.StetException;
import dev.stet.scan.Companions;
import dev.stet.scan.Names;
import dev.stet.spec.Spec;
import dev.stet.spec.Work;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All templates of a job, parsed and checked.
 *
 * @param command null if the work is a lambda
 * @param mentions each word that may name a file of the recipe, and the path that it would be
 */
public record Templates(
    Map<String, String> params,
    Template outName,
    Companions companions,
    @Nullable Invocation command,
    @Nullable Invocation validate,
    @Nullable Invocation undo,
    @Nullable Invocation after,
    @Nullable Invocation probe,
    Map<String, String> mentions) {

  public static Templates of(Spec job) {
    TemplateReader reader = new TemplateReader(job);
    List<String> inCommand = job.worker() ? List.of() : Template.PER_ITEM;
    Work work =
        job.work()
            .orElseThrow(
                () ->
                    StetException.invalid(
                        "command",
                        "the job has none. Set command or shell, or give one after --."));
    // Not a switch on types: a new JVM takes milliseconds to generate the class behind one.
    Invocation command = null;
    if (work instanceof Work.Command program) {
      command = reader.program(program.words(), inCommand);
    } else if (work instanceof Work.Shell shell) {
      command = reader.script("shell", shell.line(), inCommand, true);
    }
    return new Templates(
        job.params(),
        reader.template("out-name", job.outName(), Template.NAME_PARTS),
        new Companions(
            job.companions().stream().map(text -> companion(job, reader, text)).toList()),
        command,
        job.validate()
            .map(line -> reader.script("validate", line, Template.PER_ITEM, true))
            .orElse(null),
        job.undo().map(line -> reader.script("undo", line, Template.PER_ITEM, false)).orElse(null),
        job.after().map(line -> reader.script("after", line, List.of(), false)).orElse(null),
        job.probe().map(line -> reader.script("probe", line, List.of(), false)).orElse(null),
        reader.mentions());
  }

  /** The main output of an input, relative to {@code out}. */
  public String outputOf(String input) {
    String filled = outName.fill(new Values(params, input, "", ""));
    String name = Names.normalize(filled);
    if (filled.startsWith("/") || name.isEmpty() || Names.isWithin(name, "..")) {
      throw StetException.invalid(
          "out-name",
          "the output of "
              + input
              + " would be \""
              + filled
              + "\", which is not inside out. Give a relative path, such as {dir}/{stem}.tif.");
    }
    return name;
  }

  /**
   * A template that spells the input's folder starts at {@code src}; any other, beside the input.
   */
  private static UnaryOperator<String> companion(Spec job, TemplateReader reader, String text) {
    if (text.contains("*") || text.startsWith("/")) {
      throw StetException.invalid(
          "companions",
          text + " must name one file from the input's folder, such as {stem}.xmp. List each one.");
    }
    Template template = reader.template("companions", text, Template.NAME_PARTS);
    boolean fromSource =
        template.placeholders().contains("path") || template.placeholders().contains("dir");
    return input -> {
      String name = Names.normalize(template.fill(new Values(job.params(), input, "", "")));
      StringBuilder up = new StringBuilder();
      for (String folder = Names.folder(input);
          fromSource && !folder.isEmpty();
          folder = Names.folder(folder)) {
        if (name.startsWith(folder + "/")) {
          return up + name.substring(folder.length() + 1);
        }
        up.append("../");
      }
      return up + name;
    };
  }
}
