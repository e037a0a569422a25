package dev.stet.execute.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stet.files.Trees;
import dev.stet.manifest.FramedFile;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * One array's folder on the shared file system. Task N reads {@code N.order}, and appends to {@code
 * N.results} and {@code N.log}. Orders and results are the frames of a {@link FramedFile}.
 *
 * <p>The coordinator makes all three files, and each use opens its file anew: NFS may hide a new
 * name for a minute, but shows a known file's content on opening. A frame that does not check out
 * has yet to arrive.
 */
record Spool(Path folder) {
  /** How long a machine may take to see another's change. NFS caches attributes for up to 60 s. */
  static final Duration LAG = Duration.ofSeconds(65);

  private static final int LOG_SHOWN = 4096;

  Path script() {
    return folder.resolve("task.sh");
  }

  Path order(int task) {
    return folder.resolve(task + ".order");
  }

  Path results(int task) {
    return folder.resolve(task + ".results");
  }

  void prepare(int task, byte[] order) throws IOException {
    append(Files.createFile(order(task)), List.of(order));
    Files.createFile(results(task));
    // The script waits for this one.
    Files.createFile(folder.resolve(task + ".log"));
  }

  /** Fails if the file is gone, which is how a task learns that it has been given up. */
  static void append(Path file, List<byte[]> payloads) throws IOException {
    try (FramedFile frames = FramedFile.withoutHeader(file, WRITE)) {
      long end = frames.size();
      for (byte[] payload : payloads) {
        end = frames.writeFrame(end, payload);
      }
    }
  }

  static FramedFile.Frames read(Path file, long from) throws IOException {
    try (FramedFile frames = FramedFile.withoutHeader(file, READ)) {
      return frames.framesFrom(from);
    }
  }

  /** Returns the end of what a task's script and JVM printed. */
  String log(int task) throws IOException {
    try (FileChannel channel = FileChannel.open(folder.resolve(task + ".log"))) {
      channel.position(Math.max(0, channel.size() - LOG_SHOWN));
      return new String(Channels.newInputStream(channel).readNBytes(LOG_SHOWN), UTF_8);
    }
  }

  void delete() throws IOException {
    try {
      for (Path file : Trees.list(folder)) {
        Files.deleteIfExists(file);
      }
      Files.delete(folder);
    } catch (NoSuchFileException _) {
      // It was never made, or went with the outputs.
    }
  }
}
