package dev.stet.recipe;

import dev.stet.settings.Keys;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.store.Sheet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Tells which placeholders a job uses, before its templates are checked. */
public final class Placeholders {
  private static final Set<String> OF_FILES = Set.of("in", "out", "outdir", "cpus");

  private Placeholders() {}

  /** The placeholders in all that the job says. The default of {@code out-name} is left out. */
  public static Set<String> of(Settings job) {
    List<String> texts = new ArrayList<>();
    for (Setting<?> key :
        List.<Setting<?>>of(
            Keys.OUT_NAME,
            Keys.MAKES,
            Keys.GROUP,
            Keys.COMPANIONS,
            Keys.DEPENDS,
            Keys.VALIDATE,
            Keys.COMPARE,
            Keys.UNDO,
            Keys.AFTER,
            Keys.PROBE)) {
      texts.addAll(job.isDefault(key) ? List.of() : job.texts(key));
    }
    Work work = job.work().orElse(null);
    if (work instanceof Work.CommandWords command) {
      command.words().forEach(word -> texts.add(word.equals("{}") ? "{in}" : word));
    } else if (work instanceof Work.ShellLine shell) {
      texts.add(shell.line());
    }

    Set<String> names = new TreeSet<>();
    for (String text : texts) {
      names.addAll(Template.parse(text).placeholders());
      if (text.contains("STET_IN")) {
        names.add("in");
      }
    }
    return names;
  }

  /** What a job takes of its rows. Any placeholder that nothing else gives must be a column. */
  static Sheet.Use ofRows(Settings job, List<String> captures) {
    Set<String> used = of(job);
    Set<String> reserved = new HashSet<>(job.get(Keys.PARAMS).keySet());
    reserved.addAll(job.get(Keys.EACH).keySet());
    reserved.addAll(captures);
    if (!job.takesAllValues()) {
      reserved.retainAll(used);
    }
    used.stream().filter(OF_FILES::contains).forEach(reserved::add);

    List<String> needed = new ArrayList<>(used);
    needed.removeAll(reserved);
    needed.removeAll(Template.NAME_PARTS);
    needed.removeAll(job.get(Keys.COMPARE).isPresent() ? List.of("old", "new") : List.of());
    if (job.get(Keys.GROUP).filter(template -> !template.contains("{group}")).isPresent()) {
      needed.remove("group");
    }
    return new Sheet.Use(
        needed,
        Template.NAME_PARTS.stream().filter(used::contains).toList(),
        reserved,
        job.takesAllValues() || used.contains("in"));
  }
}
