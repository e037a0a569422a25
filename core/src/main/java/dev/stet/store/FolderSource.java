package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Inputs in a local folder. */
public final class FolderSource implements Source {

  private final Stamper stamper;
  private final Fingerprinter fingerprinter;
  private final InstantSource clock;

  public FolderSource(
      Path root, Volume volume, Companions companions, InstantSource clock, LongConsumer bytesRead)
      throws IOException {
    this.stamper = new Stamper(root, volume, companions, clock);
    this.fingerprinter = new Fingerprinter(volume, bytesRead);
    this.clock = clock;
  }

  @Override
  public Walk walk(Walk.Rules rules, Readers readers, Consumer<String> warn)
      throws IOException, InterruptedException {
    return new FolderWalk(this, rules, readers, warn);
  }

  @Override
  public Path locate(String path) {
    return stamper.locate(path);
  }

  @Override
  public String describe(String path) {
    return Names.whole(locate(path));
  }

  @Override
  public boolean exists(String path) {
    return Files.exists(locate(path));
  }

  @Override
  public LocalInput open(Input input) {
    return LocalInput.at(locate(input.path()));
  }

  @Override
  public boolean isEmpty() throws IOException {
    return Trees.list(locate("")).isEmpty();
  }

  @Override
  public boolean selects(Selection selection, String path, @Nullable Reading recorded) {
    return selection.selects(
        path,
        recorded,
        () -> exists(path) ? !Files.isRegularFile(locate(path)) : selection.includesFolder(path));
  }

  /** Stamps one input without listing its folder. A failure to do so becomes its problem. */
  public Input look(String path) {
    return stamper.look(path, List.of());
  }

  /** Stamps one file, without its companions and its run bit. */
  public Input lookAlone(String path) throws IOException {
    return stamper.alone(path);
  }

  @Override
  public Input lookAgain(Input earlier) {
    Input now = stamper.lookAgain(earlier);
    return now.stamp().sameStat(earlier.stamp()) ? now.with("", earlier.seenAt()) : now;
  }

  @Override
  public Reading read(Input input, @Nullable Reading earlier) throws IOException {
    return InputReader.read(
        input,
        clock.millis(),
        earlier,
        (path, member) -> fingerprinter.digest(locate(path), member.stamp()));
  }

  Stamper stamper() {
    return stamper;
  }
}
