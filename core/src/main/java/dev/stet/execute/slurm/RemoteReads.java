package dev.stet.execute.slurm;

import dev.stet.files.Readers;
import dev.stet.job.StetException;
import dev.stet.manifest.Unpacker;
import dev.stet.plan.BulkReader;
import dev.stet.plan.Reporter;
import dev.stet.process.Deadline;
import dev.stet.report.Failure;
import dev.stet.settings.Settings;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Has Slurm's nodes read inputs. What they do not read, for whatever reason, is read here. */
final class RemoteReads implements JobArray.TaskListener<BulkReader.Request> {
  /** This machine reads less than this in about the time that tasks take to start. */
  private static final long WORTHWHILE_BYTES = 1L << 30;

  /**
   * The queue may be hours long, so after this time the coordinator reads too, from the other end.
   */
  private static final Duration HEAD_START = Duration.ofSeconds(10);

  private static final long BYTES_A_MILLI = 200_000;

  private final Source source;
  private final Readers readers;
  private final Reporter reporter;
  private final Map<String, Reading> readings = new ConcurrentHashMap<>();
  private long submittedAt;
  private boolean warned;

  RemoteReads(Source source, Readers readers, Reporter reporter) {
    this.source = source;
    this.readers = readers;
    this.reporter = reporter;
  }

  /** Returns the readings that could be had, by path. It needs the lock. */
  Map<String, Reading> read(Settings job, List<BulkReader.Request> requests)
      throws IOException, InterruptedException {
    if (requests.stream().mapToLong(RemoteReads::size).sum() < WORTHWHILE_BYTES) {
      return Map.of();
    }
    try (JobArray<BulkReader.Request> array = new JobArray<>(job, this)) {
      array.submit(requests, BulkReader.Request::input, each -> size(each) / BYTES_A_MILLI, null);
      submittedAt = array.submittedAt();
      collect(array, requests);
    } catch (StetException e) {
      warning("the inputs are read on this machine, since " + e.getMessage());
    }
    return readings;
  }

  private void collect(JobArray<BulkReader.Request> array, List<BulkReader.Request> requests)
      throws IOException, InterruptedException {
    Deadline headStart = Deadline.after(HEAD_START);
    int untried = requests.size();
    for (array.poll(); !array.isOver() && untried > 0; array.poll()) {
      if (!headStart.isOver()) {
        array.pause();
        continue;
      }
      List<BulkReader.Request> share = new ArrayList<>();
      for (long bytes = 0; untried > 0 && bytes < WORTHWHILE_BYTES / 4; ) {
        BulkReader.Request next = requests.get(--untried);
        if (!readings.containsKey(next.input().key())) {
          share.add(next);
          bytes += size(next);
        }
      }
      readers.forEach(share.size(), 1, i -> readHere(share.get(i)));
    }
  }

  private void readHere(BulkReader.Request request) {
    try {
      readings.put(request.input().key(), source.read(request.input(), request.recorded()));
    } catch (IOException _) {
      // The item's check meets the same fault, and reports it.
    }
  }

  /** The stamp is from before the node's read, so a later write shows in the next run. */
  @Override
  public void result(BulkReader.Request request, Unpacker result) {
    Reading reading =
        RemoteReading.unpack(result).reading(request.input(), submittedAt, request.recorded());
    if (readings.putIfAbsent(request.input().key(), reading) == null) {
      reporter.meter().read(size(request));
    }
  }

  @Override
  public void unfinished(BulkReader.Request request, Failure failure, boolean started) {
    if (!warned) {
      warned = true;
      warning(request.input().path() + " is read on this machine, since " + failure.error());
    }
  }

  @Override
  public void warning(String message) {
    reporter.warn(message);
  }

  private static long size(BulkReader.Request request) {
    return request.input().stamp().size();
  }
}
