package dev.stet.store.bucket;

import dev.stet.files.Faults;
import dev.stet.files.Ids;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Volume;
import dev.stet.store.Destination;
import dev.stet.store.JobFolders;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import dev.stet.store.StagedFile;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes the outputs in a bucket. Each item is sent by a thread of its own. */
record BucketPublisher(
    Destination destination,
    BucketFolder folder,
    PublishedObjects published,
    Uploads uploads,
    BucketConnections.Permit permit)
    implements Publisher {
  private static final int FILES_AT_ONCE = 8;

  @Override
  public StagedFile compareAgain(StagedFile file) {
    return file;
  }

  @Override
  public Published replace(OutputChange change, Consumer<String> warn) throws IOException {
    setAllViewerFilesAside(change, warn);
    FutureTask<List<Output>> sending = new FutureTask<>(() -> send(change));
    Thread.ofPlatform().daemon().name("stet-publish").start(sending);
    return () -> Faults.awaitOrFail(sending);
  }

  @Override
  public void delete(Output output, String main) throws IOException {
    permit.check();
    folder.delete(output.name());
    published.remove(output.name());
  }

  @Override
  public String setAside(String name, String main) throws IOException {
    String place = JobFolders.OWN_FOLDER + "/set-aside-" + Ids.randomHex() + "/" + name;
    permit.check();
    folder.store().copy(folder.key(name), folder.key(place));
    folder.delete(name);
    published.remove(name);
    return folder.address(place);
  }

  /** A store answers only once a change is durable. */
  @Override
  public void sync() {}

  private List<Output> send(OutputChange change) throws IOException {
    for (Output output : change.obsolete()) {
      delete(output, change.oldMain());
    }
    List<StagedFile> files = change.files();
    Output[] outputs = new Output[files.size()];
    try (Readers senders = new Readers(Volume.SHARE, FILES_AT_ONCE)) {
      for (boolean mainsTurn : List.of(false, true)) {
        int[] indexes =
            IntStream.range(0, files.size())
                .filter(i -> change.isInMain(files.get(i).output()) == mainsTurn)
                .toArray();
        senders.forEachOrFail(
            indexes.length, 1, i -> outputs[indexes[i]] = put(files.get(indexes[i])));
      }
    }
    return List.of(outputs);
  }

  private Output put(StagedFile file) throws IOException {
    permit.check();
    Output staged = file.output();
    String tag =
        file.upload().isEmpty()
            ? folder.write(staged.name(), file.path(), 0, staged.size())
            : uploads.complete(staged.name(), file.upload());
    Output output = staged.stamped(staged.mtime(), tag);
    published.put(output);
    return output;
  }

  private void setAllViewerFilesAside(OutputChange change, Consumer<String> warn)
      throws IOException {
    Set<String> own =
        Stream.concat(change.previous().stream(), change.files().stream().map(StagedFile::output))
            .map(Output::name)
            .collect(Collectors.toSet());
    boolean replaces = !change.previous().isEmpty() || destination.exists(change.main());
    Predicate<String> exists = name -> !own.contains(name) && published.find(name) != null;
    for (StagedFile file : change.files()) {
      String dataset = file.output().name();
      List<String> longerNames = replaces ? published.extending(dataset) : List.of();
      setViewerFilesAside(change, dataset, longerNames, exists, warn);
    }
  }
}
