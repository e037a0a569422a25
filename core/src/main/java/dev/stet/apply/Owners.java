package dev.stet.apply;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.Output;
import dev.stet.plan.Agenda;
import dev.stet.plan.Context;
import dev.stet.plan.Places;
import dev.stet.plan.Targets;
import dev.stet.scan.Names;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one item from replacing another's files. The index of all outputs is built only if needed.
 */
final class Owners {
  private final Context context;
  private final Manifest manifest;
  private final Targets targets;
  private final Map<String, Entry> dueEntries = new HashMap<>();
  private @Nullable Map<String, String> index;
  private @Nullable Boolean ignoresCase;

  Owners(Context context, Manifest manifest, Agenda agenda) {
    this.context = context;
    this.manifest = manifest;
    targets = agenda.targets();
    agenda.survey().dues().forEach(due -> dueEntries.put(due.path(), due.entry()));
  }

  /** One spelling for all names of one file. */
  String key(String name) throws IOException {
    if (ignoresCase == null) {
      Path shouted = context.places().output(Places.OWN_FOLDER.toUpperCase(Locale.ROOT));
      ignoresCase =
          Files.exists(shouted)
              && Files.isSameFile(shouted, context.places().output(Places.OWN_FOLDER));
    }
    return ignoresCase ? Names.folded(name) : name;
  }

  /** Takes these files for an entry, or fails if one of them is another's. */
  void claim(Entry entry, List<Output> outputs) throws IOException {
    Set<String> owned = new HashSet<>();
    entry.outputs().forEach(output -> owned.add(output.name()));
    for (Output output : outputs) {
      if (!output.isFolder() && !owned.contains(output.name())) {
        claim(entry.path(), output.name());
      }
    }
    for (Output output : outputs) {
      if (index != null && !output.isFolder()) {
        index.put(key(output.name()), entry.path());
      }
    }
  }

  /** Notes that an entry no longer owns this file. */
  void release(String name) throws IOException {
    if (index != null) {
      index.remove(key(name));
    }
  }

  boolean isOwned(String name) throws IOException {
    return targets.holding(name) != null || index().containsKey(key(name));
  }

  private void claim(String input, String name) throws IOException {
    String key = key(name);
    String target = targets.holding(name);
    if (target != null && !input.equals(targets.inputs().get(target))) {
      throw taken(name, requireNonNull(targets.inputs().get(target)));
    }
    if (target != null
        && !targets.contested().contains(target)
        && Boolean.FALSE.equals(ignoresCase)) {
      return;
    }
    String holder = index().get(key);
    if (holder != null && !holder.equals(input)) {
      takeOver(name, holder);
    }
  }

  /**
   * A holder gives way if it made the file under a recipe that is being replaced, or has lost it.
   */
  private void takeOver(String name, String holder) throws IOException {
    Entry due = dueEntries.get(holder);
    if (due == null && Files.exists(context.places().output(name), NOFOLLOW_LINKS)) {
      throw taken(name, holder);
    }
    Entry entry = due != null ? manifest.latest(due) : manifest.find(holder);
    if (entry == null) {
      return;
    }
    boolean outdated =
        entry.made() != null
            && entry.made().recipe() != context.recipe().id()
            && entry.status() != Entry.Status.UNFINISHED;
    if (due != null && !outdated) {
      throw taken(name, holder);
    }
    manifest.put(
        entry
            .with(entry.outputs().stream().filter(output -> !output.name().equals(name)).toList())
            .damaged());
  }

  private Map<String, String> index() throws IOException {
    if (index == null) {
      index = new HashMap<>();
      Entries entries = manifest.entries();
      for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
        for (Output output : entry.outputs()) {
          index.put(key(output.name()), entry.path());
        }
      }
    }
    return index;
  }

  private static IOException taken(String name, String holder) {
    return new FileSystemException(
        name,
        null,
        "it is an output of "
            + holder
            + ". Have each item name its files after its own input; or, if that input is no longer wanted, delete this output.");
  }
}
