package dev.stet.store;

import dev.stet.files.Names;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The order in which one item's files in a folder are replaced. */
record FolderReplacement(
    FolderDestination destination,
    FolderPublisher publisher,
    Publisher.Change change,
    Consumer<String> warn) {
  void carryOut() throws IOException {
    String main = change.main();
    List<Output> obsolete = change.obsolete();
    List<StagedFile> mainFiles =
        change.files().stream().filter(file -> isInMain(file.output())).toList();
    boolean differs =
        mainFiles.stream().anyMatch(file -> !file.unchanged())
            || obsolete.stream().anyMatch(this::isInMain);
    publisher.checkRoom(main, change.folder(), change.files());
    boolean isFolder =
        mainFiles.stream()
            .anyMatch(file -> file.output().isFolder() || !file.output().name().equals(main));
    Set<String> foreign =
        differs && isFolder && destination.exists(main) ? foreignFiles() : new HashSet<>();
    if (change.altersAnything()) {
      setViewerFilesAside(isFolder, foreign);
    }
    boolean whole = differs && isFolder && foreign.isEmpty();
    for (Output output : obsolete) {
      if (!whole || !isInMain(output)) {
        publisher.delete(output, change.oldMain());
      }
    }
    for (StagedFile file : change.files()) {
      if (!isInMain(file.output())) {
        publisher.put(file, main);
      }
    }
    if (!whole || !publisher.putFolder(change.folder(), main, mainFiles)) {
      for (Output output : whole ? obsolete : List.<Output>of()) {
        publisher.delete(output, change.oldMain());
      }
      for (StagedFile file : mainFiles) {
        publisher.put(file, main);
      }
    }
    if (!foreign.isEmpty()) {
      warn.accept(
          destination.describe(foreign.iterator().next())
              + (foreign.size() > 1 ? ", with " + (foreign.size() - 1) + " more," : "")
              + " lies in the output folder that was just replaced, and stet has no record of it, so it stays. If it is left from an older output, delete it.");
    }
  }

  private boolean isInMain(Output output) {
    return Names.isWithin(output.name(), change.main());
  }

  /** The files in a published folder that stet did not put there. */
  private Set<String> foreignFiles() throws IOException {
    Set<String> files = destination.filesIn(change.main());
    change.previous().forEach(output -> files.remove(output.name()));
    return files;
  }

  /**
   * This comes before any rename, so that no crash leaves a new output beside an old viewer's file.
   */
  private void setViewerFilesAside(boolean isFolder, Set<String> foreign) throws IOException {
    String main = change.main();
    boolean replaces = !change.previous().isEmpty() || destination.exists(main);
    Set<String> own = new LinkedHashSet<>(List.of(main));
    change.files().forEach(file -> own.add(file.output().name()));
    for (String dataset : own) {
      boolean inFolder = isFolder && !dataset.equals(main) && Names.isWithin(dataset, main);
      for (String name :
          ViewerFiles.of(
              dataset,
              replaces && !inFolder ? publisher.extending(dataset) : List.of(),
              each ->
                  !own.contains(each)
                      && (!inFolder || foreign.contains(each))
                      && publisher.hasContent(each),
              change.owners())) {
        warn.accept(
            ViewerFiles.movedAside(
                destination.describe(name), dataset, publisher.setAside(name, main)));
        foreign.remove(name);
      }
    }
  }
}
