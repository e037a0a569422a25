package dev.stet.manifest;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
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
  private static final int READ_AT_ONCE = 1 << 20;

  private final FramedFile file;
  private long end = START;
  private long synced;
  private int nextMark;
  private boolean appended;
  private @Nullable IOException failedSync;

  private Journal(FramedFile file) {
    this.file = file;
  }

  /** Returns null if there is no journal. */
  static @Nullable Journal open(Path state, boolean writable) throws IOException {
    FramedFile file = FramedFile.open(state.resolve(NAME), KIND, Format2.VERSION, writable);
    return file == null ? null : new Journal(file);
  }

  /** Puts an empty journal in the place of any other. */
  static Journal create(Path state, long generation) throws IOException {
    byte[] mark = new Packer().word(START).take();
    FramedFile.replace(
        state.resolve(NAME),
        KIND,
        Format2.VERSION,
        generation,
        file -> file.writeFrame(file.writeFrame(FramedFile.HEADER, mark), mark));
    return requireNonNull(open(state, true));
  }

  long generation() {
    return file.generation();
  }

  int version() {
    return file.version();
  }

  long length() {
    return end;
  }

  /** Applies every whole frame, and returns how many records they held. */
  long replay(Changes into) throws IOException {
    long records = 0;
    long first = mark(0);
    long second = mark(1);
    synced = Math.max(first, second);
    nextMark = first > second ? 1 : 0;
    if (version() == OldRecords.FORMAT_1) {
      into.markOutdated();
    }
    long size = file.size();
    file.hold((int) Math.min(size, READ_AT_ONCE));
    for (byte[] frame = file.frame(end, size); frame != null; frame = file.frame(end, size)) {
      records +=
          version() == OldRecords.FORMAT_1
              ? OldRecords.replay(file.path(), frame, into)
              : Format2.replay(file.path(), new Unpacker(frame), into);
      end += FramedFile.FRAMING + frame.length;
    }
    file.hold(0);
    if (synced < 0 || end < synced || size < START) {
      throw StateErrors.damaged(
          file.path(),
          size < Math.max(synced, START) ? "it has been cut short" : "a checksum fails");
    }
    return records;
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

  /** After a failed sync the kernel may drop the pages, and then report the next sync as good. */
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
