package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.execute.Outcome;
import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import dev.stet.store.StagedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Puts what one item staged in the place of what it published before. */
public record Replacement(
    Destination destination, Publisher publisher, OutputOwners owners, Consumer<String> warn) {
  /** Checks the staged names, and whether the outputs that were found identical are still there. */
  Outcome.Made checkAgain(Outcome.Made made) throws IOException {
    List<StagedFile> files = new ArrayList<>();
    for (StagedFile file : made.files()) {
      publisher.checkName(file.output().name());
      files.add(publisher.compareAgain(file));
    }
    return made.with(files);
  }

  Publisher.Published carryOut(Entry entry, Outcome.Made made) throws IOException {
    List<Output> obsolete = obsolete(entry, made);
    String main = destination.mainOutput(entry.key());
    String oldMain = entry.made() == null ? main : entry.made().output();
    List<Output> toDelete = new ArrayList<>();
    for (Output output : obsolete) {
      if (destination.isMadeElsewhere(output.name())) {
        continue;
      }
      if (!destination.isAnothers(output)) {
        toDelete.add(output);
      } else if (isPartOf(main, oldMain, output.name())) {
        warn.accept(
            isNotAsRecorded(output)
                + " Its item no longer makes it, so it was moved to "
                + publisher.setAside(output.name(), oldMain));
        toDelete.add(output);
      } else {
        warn.accept(
            isNotAsRecorded(output) + " Its item no longer makes it, and it is left where it is.");
      }
    }
    Publisher.Published published =
        publisher.replace(
            new Publisher.OutputChange(
                main,
                oldMain,
                requireNonNull(made.folder()),
                made.files(),
                entry.outputs(),
                toDelete,
                owners),
            warn);
    for (Output output : obsolete) {
      owners.release(output.name());
    }
    return published;
  }

  /** A file that someone has altered is left, and so are the others of its item. */
  public void removeTemporary(Entry entry) {
    List<Output> present =
        entry.outputs().stream().filter(output -> destination.exists(output.name())).toList();
    String fault = destination.check(present, false).fault();
    try {
      for (Output output : fault == null ? present.reversed() : List.<Output>of()) {
        publisher.delete(output, requireNonNull(entry.made()).output());
      }
    } catch (IOException e) {
      fault = Causes.describe(e);
    }
    if (fault != null) {
      warn.accept(
          "the temporary outputs of " + ItemKey.show(entry.key()) + " are not removed: " + fault);
    }
  }

  String isNotAsRecorded(Output output) {
    return destination.describe(output.name())
        + " is not the file that stet made, so it is not deleted.";
  }

  /**
   * Whether a file would be in the way of the new output, or be read as a part or a sidecar of it.
   */
  private boolean isPartOf(String main, String oldMain, String name) throws IOException {
    return (oldMain.equals(main) || Names.isWithin(name, main) || Names.isWithin(main, name))
        && destination.objection(Destination.folderOf(name)) == null;
  }

  /** The entry's outputs that the item no longer makes. */
  List<Output> obsolete(Entry entry, Outcome.Made made) throws IOException {
    Set<String> current = new HashSet<>();
    for (Output output : made.outputs()) {
      current.add(keyWithKind(output));
    }
    List<Output> obsolete = new ArrayList<>();
    for (Output output : entry.outputs()) {
      if (!current.contains(keyWithKind(output))) {
        obsolete.add(output);
      }
    }
    return obsolete;
  }

  private String keyWithKind(Output output) throws IOException {
    return owners.key(output.name()) + (output.isFolder() ? "/" : "");
  }
}
