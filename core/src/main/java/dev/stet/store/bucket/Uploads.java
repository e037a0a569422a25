package dev.stet.store.bucket;

import dev.stet.files.Causes;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Volume;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Sends staged files in parts, which no reader sees until their upload is completed. A marker
 * object names each upload before its first part. So any later run finds what a killed one left
 * open, from the listing that it makes anyway, and needs no right to list uploads.
 */
final class Uploads {
  /** A smaller file is sent in one request when it is published. */
  static final long LEAST_BYTES = 32 << 20;

  private static final long PART_BYTES = 16 << 20;
  private static final long MOST_BYTES = UploadParts.MOST * (5L << 30);
  private static final int PARTS_AT_ONCE = 4;
  private final BucketFolder folder;

  /** The markers of the uploads that this run has completed. */
  private final Set<String> completed = ConcurrentHashMap.newKeySet();

  /** Jobs may share an {@code out}, so each has markers that only it sweeps. */
  final String markers;

  Uploads(BucketFolder folder, Settings job) {
    this.folder = folder;
    markers =
        JobFolders.OWN_FOLDER
            + "/uploads-"
            + Ids.hexOf(
                Names.whole(job.get(Keys.SRC).path()),
                job.get(Keys.OUT_NAME).toString(),
                job.get(Keys.GROUP).orElse(""));
  }

  /**
   * Returns what {@link #complete} needs, as text that can go from a Slurm node to the coordinator.
   */
  String send(Output output, Path file) throws IOException {
    if (output.size() > MOST_BYTES) {
      throw new FileSystemException(
          folder.address(output.name()),
          null,
          "an object can have at most 50,000 GiB. Have the command split it.");
    }
    String key = folder.key(output.name());
    String upload = folder.store().beginUpload(key);
    folder
        .store()
        .writeDocument(
            folder.key(markerOf(upload)),
            (upload + "\n" + output.name()).getBytes(StandardCharsets.UTF_8));
    List<String> tags =
        UploadParts.send(
            upload,
            output.size(),
            PART_BYTES,
            PARTS_AT_ONCE,
            UploadParts.ofFile(folder.store(), key, file));
    return upload + "\n" + String.join("\n", tags);
  }

  /** Returns the new object's tag. */
  String complete(String name, String sent) throws IOException {
    List<String> lines = sent.lines().toList();
    String tag =
        folder
            .store()
            .completeUpload(folder.key(name), lines.getFirst(), lines.subList(1, lines.size()));
    completed.add(markerOf(lines.getFirst()));
    return tag;
  }

  /** Aborts what is open, and removes the markers. What stays costs money, but harms no result. */
  void sweep(BucketConnections.Permit permit, Consumer<String> warn) {
    List<String> names = new ArrayList<>();
    try (Readers sweepers = new Readers(Volume.SHARE, 0)) {
      folder.forEach(markers + "/", marker -> names.add(marker.name()));
      sweepers.forEachOrFail(
          names.size(),
          1,
          i -> {
            permit.check();
            if (!completed.contains(names.get(i))) {
              abort(names.get(i));
            }
            folder.delete(names.get(i));
          });
    } catch (IOException e) {
      warn.accept(
          "cannot clear away the uploads that "
              + folder.address(markers)
              + " lists, so their parts may still be stored. "
              + Causes.describe(e));
    }
  }

  private void abort(String marker) throws IOException {
    ObjectStore.Document found = folder.store().readDocument(folder.key(marker));
    String[] lines =
        found == null
            ? new String[0]
            : new String(found.content(), StandardCharsets.UTF_8).split("\n", 2);
    if (lines.length == 2) {
      folder.store().abortUpload(folder.key(lines[1]), lines[0]);
    }
  }

  /** An upload's id may be too long for a key. */
  private String markerOf(String upload) {
    return markers + "/" + Ids.hexOf(upload);
  }
}
