package dev.stet.recipe;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.store.Companions;
import dev.stet.store.ItemKey;
import dev.stet.store.MadeFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All templates of a job, parsed and checked.
 *
 * @param batchSize how many items one command may take
 * @param listsInput whether a command gets even its one input as a list, as with a batch of 1
 * @param usesCaptures whether an output depends on what {@code match} captures
 * @param outName null for the default, which is the item's path
 * @param command null if the work is a lambda
 * @param mentions the words of the command and of {@code validate} that may name a file
 * @param afterMentions the same for the {@code after} line
 * @param probeMentions the same for the probe
 */
public record Templates(
    Map<String, String> params,
    ItemShape shape,
    int batchSize,
    boolean listsInput,
    boolean usesCaptures,
    @Nullable Template outName,
    Makes makes,
    MadeFiles made,
    Companions companions,
    @Nullable Invocation command,
    @Nullable Invocation validate,
    @Nullable Invocation undo,
    @Nullable Invocation after,
    @Nullable Invocation probe,
    @Nullable Invocation compare,
    Mentions mentions,
    Mentions afterMentions,
    Mentions probeMentions) {

  public static Templates of(Settings job) {
    ItemShape shape = new ItemShape(job);
    TemplateReader reader = new TemplateReader(job, shape);
    List<String> perItem = joined(Template.PER_ITEM, shape.names());
    int batch = job.get(Keys.BATCH).orElse(1);
    List<String> inCommand = job.get(Keys.WORKER) ? List.of() : perItem;
    if (batch > 1) {
      inCommand = joined(List.of("in", "outdir"), List.copyOf(job.get(Keys.EACH).keySet()));
    }
    Work work =
        job.work()
            .orElseThrow(
                () ->
                    StetException.invalid(
                        "command",
                        "the job has nothing to run. Set command or shell, or give a command after --."));
    Mentions mentions = new Mentions();
    Mentions afterMentions = new Mentions();
    Mentions probeMentions = new Mentions();
    // This is no switch on types, since a new JVM takes milliseconds to generate the class behind
    // one.
    Invocation command = null;
    if (work instanceof Work.CommandWords program) {
      command = reader.program(program.words(), inCommand, mentions);
    } else if (work instanceof Work.ShellLine shell) {
      command = reader.script("shell", shell.line(), inCommand, mentions);
    }
    job.functionFile().ifPresent(file -> mentions.add(file, file));

    Map<String, UnaryOperator<String>> companions = new LinkedHashMap<>();
    for (String text : job.get(Keys.COMPANIONS)) {
      companions.put(text, companion(shape, reader, text));
    }
    job.get(Keys.GROUP)
        .ifPresent(
            text -> reader.template("group", text, joined(Template.NAME_PARTS, shape.captures())));
    List<String> inName = joined(Template.NAME_PARTS, shape.names());
    Template outName = reader.template("out-name", job.get(Keys.OUT_NAME), inName);
    Makes makes = new Makes(job);
    for (String text : job.get(Keys.MAKES)) {
      if (!reader
          .template("makes", text, inName)
          .placeholders()
          .containsAll(job.get(Keys.EACH).keySet())) {
        throw StetException.invalid(
            "makes",
            text + " must use every name in each, or the items of one input would share it.");
      }
    }
    for (String name : job.get(Keys.EACH).keySet()) {
      if (job.out().isPresent() && !job.runsInPlace() && !outName.placeholders().contains(name)) {
        throw StetException.invalid(
            "each",
            "out-name must use {"
                + name
                + "}, or the items of one input would share an output. Try out-name = \"{"
                + name
                + "}/{path}\".");
      }
    }
    Invocation validate = reader.line(Keys.VALIDATE, perItem, mentions);
    // A worker or an action may use any capture.
    boolean usesCaptures =
        !shape.isGrouped()
            && shape.matched().stream()
                .anyMatch(name -> reader.used.contains(name) || job.takesAllValues());
    // The members of a group and the cells of a row are gone with it.
    List<String> inUndo =
        perItem.stream()
            .filter(
                name -> shape.isGrouped() ? !name.equals("in") : !shape.columns().contains(name))
            .toList();
    return new Templates(
        job.get(Keys.PARAMS),
        shape,
        batch,
        job.get(Keys.BATCH).isPresent() && batch == 1 && !job.get(Keys.WORKER),
        usesCaptures,
        job.isDefault(Keys.OUT_NAME) ? null : outName,
        makes,
        new MadeFiles(
            job,
            makes.globs(),
            key -> makes.of(key, new Values(shape.values(key), ItemKey.path(key), "", ""))),
        new Companions(companions),
        command,
        validate,
        reader.line(Keys.UNDO, inUndo, new Mentions()),
        reader.line(Keys.AFTER, List.of(), afterMentions),
        reader.line(Keys.PROBE, List.of(), probeMentions),
        reader.line(Keys.COMPARE, joined(List.of("old", "new"), inName), new Mentions()),
        mentions,
        afterMentions,
        probeMentions);
  }

  private static List<String> joined(List<String> some, List<String> more) {
    List<String> all = new ArrayList<>(some);
    all.addAll(more);
    return all;
  }

  /** Whether any line of the job runs under bash. */
  public boolean needsBash() {
    for (Invocation each : new Invocation[] {command, validate, undo, after, probe, compare}) {
      if (each instanceof Invocation.Script script && script.strict()) {
        return true;
      }
    }
    return false;
  }

  /** Whether a placeholder has its value before the item runs. */
  boolean describesInput(String placeholder) {
    return placeholder.equals("in")
        || Template.NAME_PARTS.contains(placeholder)
        || params.containsKey(placeholder)
        || shape.names().contains(placeholder);
  }

  /** What placeholders stand for in one item. Both paths are absolute, or empty if it has none. */
  public Values values(String key, String in, String out) {
    return new Values(shape.values(key), ItemKey.path(key), in, out);
  }

  /**
   * The same for a command, which finds the item's input, or the members of its group, at these
   * paths.
   */
  public Values values(String key, List<Path> inputs, String out) {
    String in = shape.isGrouped() ? "" : Names.whole(inputs.getFirst());
    return shape.isGrouped() || listsInput
        ? new Values(
            shape.values(key),
            ItemKey.path(key),
            in,
            out,
            inputs.stream().map(Names::whole).toList())
        : values(key, in, out);
  }

  /** The same for a batch, whose items have the values of {@code each} in common. */
  public Values valuesOfBatch(String firstKey, List<Path> inputs, @Nullable String folder) {
    Map<String, String> common = new HashMap<>(shape.values(firstKey));
    shape.captures().forEach(common::remove);
    return new Values(
        common,
        ItemKey.path(firstKey),
        "",
        folder == null ? "" : folder + "/",
        inputs.stream().map(Names::whole).toList());
  }

  /** The main output of an input, relative to {@code out}. */
  public String outputOf(String key) {
    if (made.isInPlace()) {
      return makes.of(key, values(key, "", "")).getFirst().name();
    }
    String filled = outName == null ? ItemKey.path(key) : outName.fill(values(key, "", ""));
    String name = Names.normalize(filled);
    if (filled.startsWith("/") || name.isEmpty() || Names.isWithin(name, "..")) {
      throw StetException.invalid(
          "out-name",
          "the output of "
              + ItemKey.show(key)
              + " would be \""
              + filled
              + "\", which is not inside out. Give a relative path, such as {dir}/{stem}.tif.");
    }
    return name;
  }

  /**
   * A template that spells the input's folder starts at {@code src}; any other, beside the input.
   */
  private static UnaryOperator<String> companion(
      ItemShape shape, TemplateReader reader, String text) {
    if (text.contains("*") || text.startsWith("/")) {
      throw StetException.invalid(
          "companions",
          text + " must name one file from the input's folder, such as {stem}.xmp. List each one.");
    }
    Template template =
        reader.template("companions", text, joined(Template.NAME_PARTS, shape.captures()));
    boolean fromSource =
        template.placeholders().contains("path") || template.placeholders().contains("dir");
    return input -> {
      String name =
          Names.normalize(template.fill(new Values(shape.valuesOfInput(input), input, "", "")));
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
