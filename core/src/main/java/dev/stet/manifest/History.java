package dev.stet.manifest;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Past runs: one LZ4 frame each, holding the time of the last success so far, the run, and its
 * first items. No decision rests on it, so it is appended to without a sync.
 */
public record History(List<RunDetails> details, Optional<Instant> lastSuccess) {
  public static final int MOST_ITEMS = 1000;

  private static final String NAME = "history.lz4";
  private static final String KIND = "stethist";
  private static final int VERSION = 1;
  private static final int MOST_RUNS = 400;
  private static final int TRIM_AT_BYTES = 1 << 20;

  /** After a trim, the latest runs that fit into this keep their items. */
  private static final int BYTES_WITH_ITEMS = TRIM_AT_BYTES / 2;

  /** Each run checks all frames, and the bytes alone would allow thousands of idle runs. */
  private static final int TRIM_AT_RUNS = MOST_RUNS + 100;

  /** The whole frames of the file, and whether more than a torn tail follows them. */
  private record WholeFrames(List<byte[]> whole, long end, boolean damaged) {
    boolean isTooLong() {
      return end > TRIM_AT_BYTES || whole.size() >= TRIM_AT_RUNS;
    }

    long lastSuccess() {
      return whole.isEmpty() ? 0 : StoredRun.decode(whole.getLast()).lastSuccess();
    }

    List<byte[]> recent() {
      return whole.subList(Math.max(0, whole.size() - MOST_RUNS), whole.size());
    }
  }

  public List<Run> runs() {
    return details.stream().map(RunDetails::run).toList();
  }

  public static History read(Path state, Consumer<String> warn) throws IOException {
    WholeFrames frames = frames(state.resolve(NAME));
    if (frames.damaged) {
      warn.accept(
          Names.whole(state.resolve(NAME))
              + " is damaged, so some runs are left out. The next apply sets it aside.");
    }
    List<RunDetails> runs =
        frames.recent().stream().map(frame -> StoredRun.decode(frame).details()).toList();
    long success = frames.lastSuccess();
    return new History(
        runs, success == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(success)));
  }

  /** Adds a run. The caller holds the lock. */
  public static void append(Path state, RunDetails details, Consumer<String> warn)
      throws IOException {
    Run run = details.run();
    Path path = state.resolve(NAME);
    WholeFrames frames = frames(path);
    long success =
        run.outcome() == Run.Outcome.DONE
            ? run.started().plus(run.summary().time()).toEpochMilli()
            : frames.lastSuccess();
    byte[] frame = new StoredRun(success, details).encode();
    if (frames.damaged) {
      Path aside = state.resolve(NAME + ".damaged");
      Files.copy(path, aside, REPLACE_EXISTING);
      warn.accept("the run history was damaged, and is kept as " + Names.whole(aside));
    }
    if (frames.damaged || frames.whole.isEmpty() || frames.isTooLong()) {
      FramedFile.replace(
          path,
          KIND,
          VERSION,
          0,
          file -> {
            long position = FramedFile.HEADER;
            long rest = frames.recent().stream().mapToLong(old -> old.length).sum();
            for (byte[] old : frames.recent()) {
              position = file.writeFrame(position, rest > BYTES_WITH_ITEMS ? countsOf(old) : old);
              rest -= old.length;
            }
            file.writeFrame(position, frame);
          });
      return;
    }
    try (FramedFile file = requireNonNull(FramedFile.open(path, KIND, VERSION, true))) {
      file.truncate(frames.end);
      file.writeFrame(frames.end, frame);
    }
  }

  private static byte[] countsOf(byte[] frame) {
    Run run = StoredRun.decode(frame).details().run();
    return new StoredRun(0, new RunDetails(run, List.of(), Map.of())).encode();
  }

  private static WholeFrames frames(Path path) throws IOException {
    try (FramedFile file = FramedFile.open(path, KIND, VERSION, false)) {
      if (file == null) {
        return new WholeFrames(List.of(), 0, false);
      }
      long size = file.size();
      file.hold((int) Math.min(size, TRIM_AT_BYTES));
      FramedFile.Frames whole = file.framesFrom(FramedFile.HEADER);
      long end = whole.end();
      int claimed = size - end < FramedFile.FRAMING ? 0 : file.read(end, Integer.BYTES).getInt();
      return new WholeFrames(
          whole.payloads(), end, claimed != 0 && end + FramedFile.FRAMING + claimed < size);
    } catch (StetException e) {
      if (e.kind() != StetException.Kind.DAMAGED_STATE) {
        throw e;
      }
      return new WholeFrames(List.of(), 0, true);
    }
  }
}
