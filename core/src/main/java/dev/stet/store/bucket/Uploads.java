package dev.stet.store.bucket;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Volume;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends staged files in parts, which no reader sees until their upload is completed. An empty
 * marker object comes before each upload. So any later run finds what a killed one left open, from
 * the listing that it makes anyway.
 */
final class Uploads {
  /** A smaller file is sent in one request when it is published. */
  static final long LEAST_BYTES = 32 << 20;

  private static final long PART_BYTES = 16 << 20;
  private static final int MOST_PARTS = 10_000;
  private static final long MOST_BYTES = 5L << 40;
  private static final int PARTS_AT_ONCE = 4;
  private final BucketFolder folder;

  /** Jobs may share an {@code out}, so each has markers that only it sweeps. */
  final String markers;

  Uploads(BucketFolder folder, Settings job) {
    this.folder = folder;
    markers =
        JobFolders.OWN_FOLDER
            + "/uploads-"
            + Ids.hex(
                Ids.of(
                    List.of(
                        Names.whole(job.get(Keys.SRC).path()),
                        job.get(Keys.OUT_NAME).toString(),
                        job.get(Keys.GROUP).orElse(""))));
  }

  /**
   * Returns what {@link #complete} needs, as text that can go from a Slurm node to the coordinator.
   */
  String send(Output output, Path file) throws IOException {
    if (output.size() > MOST_BYTES) {
      throw new FileSystemException(
          folder.address(output.name()),
          null,
          "an object can have at most 5 TiB. Have the command split it.");
    }
    String key = folder.key(output.name());
    folder.write(markerOf(output.name()), file, 0, 0);
    String upload = folder.store().beginUpload(key);
    long partBytes = Math.max(PART_BYTES, Math.ceilDiv(output.size(), MOST_PARTS));
    String[] tags = new String[(int) Math.max(1, Math.ceilDiv(output.size(), partBytes))];
    try (Readers senders = new Readers(Volume.SHARE, PARTS_AT_ONCE)) {
      senders.forEachOrFail(
          tags.length,
          1,
          i -> {
            long from = i * partBytes;
            ObjectStore.Slice part =
                new ObjectStore.Slice(file, from, Math.min(partBytes, output.size() - from));
            tags[i] = folder.store().uploadPart(key, upload, i + 1, part);
          });
    }
    return upload + "\n" + String.join("\n", tags);
  }

  /**
   * Returns the new object's tag. The marker stays for the sweep, since an earlier try at the same
   * item may have left an upload too.
   */
  String complete(String name, String sent) throws IOException {
    List<String> lines = sent.lines().toList();
    return folder
        .store()
        .completeUpload(folder.key(name), lines.getFirst(), lines.subList(1, lines.size()));
  }

  /** Aborts what is open, and removes the markers. */
  void sweep(Buckets.Permit permit) throws IOException {
    List<String> names = new ArrayList<>();
    folder.forEach(
        markerOf(""), marker -> names.add(marker.name().substring(markerOf("").length())));
    try (Readers sweepers = new Readers(Volume.SHARE, 0)) {
      sweepers.forEachOrFail(
          names.size(),
          1,
          i -> {
            permit.check();
            folder.store().abortUploads(folder.key(names.get(i)));
            folder.delete(markerOf(names.get(i)));
          });
    }
  }

  private String markerOf(String name) {
    return markers + "/" + name;
  }
}
