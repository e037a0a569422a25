package dev.stet.inspect.tune;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Volume;
import dev.stet.process.Deadline;
import dev.stet.report.Tuning.Speed;
import dev.stet.store.FolderSource;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Times the engine's own listing, stamping and reading on samples of a volume. */
final class SpeedMeter {
  private static final long MOST_BYTES = 768L << 20;
  private static final Duration FOR_STAMPS = Duration.ofMillis(250);

  /** One folder or one window can take this long, since neither can be cut short. */
  private static final double TOO_SLOW_TO_REPEAT_SECONDS = 4;

  /** FUSE keeps a stamp for a second. */
  private static final Duration STAMPS_CACHED = Duration.ofMillis(1100);

  /** An amount of work, and the seconds that it took. */
  private record Throughput(double amount, double seconds) {
    double rate() {
      return amount == 0 ? 0 : amount / seconds;
    }

    /** The seconds by which this was slower than the same work later. */
    double lostTo(double laterRate) {
      return laterRate == 0 ? 0 : Math.max(0, seconds - amount / laterRate);
    }
  }

  /** The throughput of small inputs is in files, and that of large ones in bytes. */
  private record Reads(Throughput small, Throughput large) {}

  /**
   * @param speeds empty if nothing could be read in time
   * @param warmUp the seconds that the first read lost, while its code was being compiled
   */
  record MeasuredSpeeds(List<Speed> speeds, double warmUp) {}

  private interface TimedCall<T> {
    /** Returns the amount that it did. */
    long call(T item) throws IOException;
  }

  /** Ends the read of a large input part way. */
  private static final class ReadLimitReached extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final MeasuredFolder measured;
  private final FolderSource source;

  private final Deadline end;
  private final Consumer<String> warn;
  private final boolean local;
  private final Duration forReads;

  private final AtomicBoolean dropped = new AtomicBoolean();
  private final AtomicBoolean warned = new AtomicBoolean();
  private List<Input> small = List.of();
  private List<Input> large = List.of();
  private Throughput names = new Throughput(0, 0);
  private boolean outOfTime;

  SpeedMeter(MeasuredFolder measured, Deadline end, Consumer<String> warn) throws IOException {
    this.measured = measured;
    this.source = measured.source(_ -> {});

    this.end = end;
    this.warn = warn;
    local = measured.volume == Volume.LOCAL;
    forReads = Duration.ofMillis(local ? 700 : 1200);
  }

  boolean droppedCache() {
    return dropped.get();
  }

  /** Tries each number of readers for as long as there is time. The first is 1. */
  MeasuredSpeeds run(int[] counts) throws IOException, InterruptedException {
    Reads first = cold(1);
    if (outOfTime || first.small.amount + first.large.amount == 0) {
      return new MeasuredSpeeds(List.of(), 0);
    }
    List<Speed> speeds = new ArrayList<>();
    for (int readers : counts) {
      boolean slow = first.small.seconds + first.large.seconds > TOO_SLOW_TO_REPEAT_SECONDS;
      speed(readers, readers == 1 && slow ? first : null).ifPresent(speeds::add);
    }
    if (outOfTime) {
      warn.accept(
          "time ran out before "
              + counts[speeds.size()]
              + " readers were tried, so the times may be too long");
    }
    if (speeds.isEmpty()) {
      speeds.add(new Speed(1, 0, 0, first.small.rate(), first.large.rate()));
    }
    Speed alone = speeds.getFirst();
    return new MeasuredSpeeds(
        List.copyOf(speeds),
        first.small.lostTo(alone.smallInputs()) + first.large.lostTo(alone.bytes()));
  }

  /** Measures one number of readers. The result is empty if time ran out. */
  private Optional<Speed> speed(int readers, @Nullable Reads known)
      throws IOException, InterruptedException {
    if (!local && !end.isOver()) {
      Thread.sleep(STAMPS_CACHED);
    }
    List<Input> inputs = measured.any.take(local ? 8192 : 64 + 16 * readers);
    Throughput stamps =
        measure(
            readers,
            inputs,
            FOR_STAMPS,
            input -> {
              source.lookAlone(input.path());
              return 1;
            });
    List<String> folders =
        inputs.stream().map(each -> Names.folder(each.path())).distinct().toList();
    if (names.seconds < TOO_SLOW_TO_REPEAT_SECONDS / 2) {
      names =
          measure(readers, folders, FOR_STAMPS, folder -> Trees.list(source.locate(folder)).size());
    }
    Reads reads = known == null ? cold(readers) : known;
    return outOfTime
        ? Optional.empty()
        : Optional.of(
            new Speed(
                readers, names.rate(), stamps.rate(), reads.small.rate(), reads.large.rate()));
  }

  /** Reads a fresh sample, which is first put out of the page cache. */
  private Reads cold(int readers) throws IOException, InterruptedException {
    small = measured.small.take(local ? 2048 : 32 + 8 * readers);
    large = new ArrayList<>();
    for (long bytes = 0; bytes < MOST_BYTES && large.size() < measured.large.size(); ) {
      large.addAll(measured.large.take(1));
      // The cap leaves a file for every reader, however large the files are.
      bytes += Math.min(large.getLast().stamp().size(), MOST_BYTES / readers);
    }
    if (PageCache.canDrop()) {
      List<Path> files = new ArrayList<>();
      small.forEach(input -> files.addAll(filesOf(input)));
      large.forEach(input -> files.addAll(filesOf(input)));
      Throughput drops =
          measure(
              measured.volume.readers(),
              files,
              Duration.ofSeconds(5),
              file -> PageCache.drop(file, 2 * MOST_BYTES) ? 1 : 0);
      dropped.compareAndSet(false, drops.amount > 0);
    }
    return read(readers);
  }

  /** Measures the same readers with reads from the page cache, as far as this volume uses it. */
  Speed cached(Speed cold) throws IOException, InterruptedException {
    int readers = cold.readers();
    // A share is too slow to cache the whole sample in time, so it gets a smaller one.
    if (!local) {
      small = small.subList(0, Math.min(small.size(), 4 * readers));
      large = large.subList(0, Math.min(large.size(), 4));
    }
    read(readers);
    Reads reads = read(readers);
    return outOfTime
        ? cold
        : new Speed(
            readers,
            cold.names(),
            cold.stamps(),
            Math.max(cold.smallInputs(), reads.small.rate()),
            Math.max(cold.bytes(), reads.large.rate()));
  }

  private Reads read(int readers) throws IOException, InterruptedException {
    Throughput ofSmall =
        measure(
            readers,
            small,
            forReads.dividedBy(2),
            input -> {
              source.read(input, null);
              return 1;
            });
    AtomicLong bytes = new AtomicLong();
    Deadline enough = Deadline.after(forReads);
    FolderSource metered =
        measured.source(
            more -> {
              if (bytes.addAndGet(more) >= MOST_BYTES || enough.isOver()) {
                throw new ReadLimitReached();
              }
            });
    Throughput ofLarge =
        measure(
            readers,
            large,
            forReads,
            input -> {
              try {
                if (bytes.get() < MOST_BYTES) {
                  metered.read(input, null);
                }
              } catch (ReadLimitReached _) {
                // What it read so far has been counted.
              }
              return 0;
            });
    return new Reads(ofSmall, new Throughput((double) bytes.get(), ofLarge.seconds));
  }

  /** Runs the work on this many readers, until the items or the time are used up. */
  private <T> Throughput measure(int readers, List<T> items, Duration time, TimedCall<T> work)
      throws IOException, InterruptedException {
    AtomicLong amount = new AtomicLong();
    Deadline enough = Deadline.after(time);
    long began = System.nanoTime();
    try (Readers pool = new Readers(measured.volume, readers)) {
      outOfTime |=
          end.isOver()
              || !Tune.finishes(
                  end,
                  () -> {
                    pool.forEach(
                        items.size(),
                        1,
                        i -> amount.addAndGet(enough.isOver() ? 0 : attempt(work, items.get(i))));
                    return amount;
                  });
    }
    return new Throughput((double) amount.get(), Tune.secondsSince(began));
  }

  private <T> long attempt(TimedCall<T> work, T item) {
    try {
      return work.call(item);
    } catch (IOException e) {
      if (!Thread.currentThread().isInterrupted() && !warned.getAndSet(true)) {
        warn.accept("left out what could not be read, such as " + Causes.describe(e));
      }
      return 0;
    }
  }

  private List<Path> filesOf(Input input) {
    return input.allMembers().stream()
        .filter(member -> member.kind() != Reading.Part.Kind.EMPTY_FOLDER)
        .map(member -> source.locate(input.pathOf(member)))
        .toList();
  }
}
