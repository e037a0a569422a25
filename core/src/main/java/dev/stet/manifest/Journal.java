package dev.stet.manifest;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The changes since the snapshot of the same generation.
 *
 * <pre>
 * header  mark mark  frame...
 * mark    a frame that holds the length up to which the file is known to be synced
 * </pre>
 *
 * The marks are rewritten in turn after each sync, so one of them is always whole. A bad frame
 * below the mark is damage. One beyond it is a torn tail, and is dropped with all that follows.
 */
final class Journal implements Closeable {
  static final String NAME = "manifest.journal";

  private static final String KIND = "stetjrnl";
  private static final int MARK = FramedFile.FRAMING + Long.BYTES;
  private static final int START = FramedFile.HEADER + 2 * MARK;

  private final FramedFile file;
  private long end = START;
  private long synced;
  private int nextMark;
  private boolean appended;
  private @Nullable IOException failedSync;

  private Journal(FramedFile file) {
    this.file = file;
  }

  /** Null if there is none. */
  static @Nullable Journal open(Path state, boolean writable) throws IOException {
    FramedFile file = FramedFile.open(state.resolve(NAME), KIND, writable);
    return file == null ? null : new Journal(file);
  }

  /** Puts an empty journal in the place of any other. */
  static Journal create(Path state, long generation) throws IOException {
    byte[] mark = new Packer().word(START).take();
    FramedFile.replace(
        state.resolve(NAME),
        KIND,
        generation,
        file -> file.writeFrame(file.writeFrame(FramedFile.HEADER, mark), mark));
    return requireNonNull(open(state, true));
  }

  long generation() {
    return file.generation();
  }

  void replay(Consumer<byte[]> frames) throws IOException {
    long first = mark(0);
    long second = mark(1);
    synced = Math.max(first, second);
    nextMark = first > second ? 1 : 0;
    long size = file.size();
    for (byte[] frame = file.frame(end, size); frame != null; frame = file.frame(end, size)) {
      frames.accept(frame);
      end += FramedFile.FRAMING + frame.length;
    }
    if (synced < 0 || end < synced || size < START) {
      throw FramedFile.damaged(
          file.path(),
          size < Math.max(synced, START) ? "it has been cut short" : "a checksum fails");
    }
  }

  void append(byte[] frame) throws IOException {
    refuseAfterFailedSync();
    if (!appended && file.size() > end) {
      file.truncate(end);
      file.sync();
    }
    appended = false;
    end = file.writeFrame(end, frame);
    appended = true;
  }

  void sync() throws IOException {
    if (end > synced) {
      force();
      file.writeFrame(FramedFile.HEADER + (long) nextMark * MARK, new Packer().word(end).take());
      nextMark = 1 - nextMark;
      synced = end;
    }
  }

  /** Syncs what was appended, and then the mark that says so. */
  void finish() throws IOException {
    if (appended) {
      sync();
      force();
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** The kernel may have dropped the pages, and would call the next sync good. */
  private void refuseAfterFailedSync() throws IOException {
    if (failedSync != null) {
      throw new IOException(failedSync.getMessage(), failedSync);
    }
  }

  private void force() throws IOException {
    refuseAfterFailedSync();
    try {
      file.sync();
    } catch (IOException e) {
      failedSync = e;
      throw e;
    }
  }

  private long mark(int index) throws IOException {
    byte[] mark = file.frame(FramedFile.HEADER + (long) index * MARK, START);
    return mark == null ? -1 : new Unpacker(mark).word();
  }
}
