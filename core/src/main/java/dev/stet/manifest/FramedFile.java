package dev.stet.manifest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Causes;
import dev.stet.files.Durable;
import dev.stet.files.IoConsumer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The layout that all state files share. Slurm's tasks use its frames too. Numbers are big-endian.
 *
 * <pre>
 * header  kind[8] version:4 generation:8 crc32c:4     the same in every version, for ever
 * frame   length:4 crc32c:4 payload[length]
 * </pre>
 *
 * A frame's checksum also covers the generation and its own position, so that blocks left on the
 * disk by another file never pass for data.
 */
public final class FramedFile implements Closeable {
  public static final int HEADER = 24;
  static final int FRAMING = 8;

  private static final int VERSION_AT = 8;
  private static final int GENERATION_AT = 12;

  private final Path path;
  private final FileChannel channel;
  private final int version;
  private final long generation;
  private ByteBuffer held = ByteBuffer.allocate(0);

  /** Whole frames, and the position after them. */
  public record Frames(List<byte[]> payloads, long end) {}

  private FramedFile(Path path, FileChannel channel, int version, long generation) {
    this.path = path;
    this.channel = channel;
    this.version = version;
    this.generation = generation;
  }

  /** Opens a file of any format up to {@code newest}. Returns null if there is no such file. */
  public static @Nullable FramedFile open(Path path, String kind, int newest, boolean writable)
      throws IOException {
    FileChannel channel;
    try {
      channel = writable ? FileChannel.open(path, READ, WRITE) : FileChannel.open(path, READ);
    } catch (NoSuchFileException _) {
      return null;
    }
    try {
      ByteBuffer header = read(channel, 0, HEADER);
      checkHeader(path, kind, newest, header);
      return new FramedFile(
          path, channel, header.getInt(VERSION_AT), header.getLong(GENERATION_AT));
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Opens a file that holds only frames, and that no other version of stet reads. */
  public static FramedFile withoutHeader(Path path, OpenOption mode) throws IOException {
    return new FramedFile(path, FileChannel.open(path, mode), 0, 0);
  }

  /** Replaces a file as a whole: write, sync, rename, sync the folder. */
  public static void replace(
      Path path, String kind, int version, long generation, IoConsumer<FramedFile> body)
      throws IOException {
    Path draft = path.resolveSibling(path.getFileName() + ".tmp");
    try {
      try (FileChannel channel = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
        FramedFile file = new FramedFile(draft, channel, version, generation);
        ByteBuffer header =
            ByteBuffer.allocate(HEADER)
                .put(kind.getBytes(US_ASCII))
                .putInt(version)
                .putLong(generation);
        file.write(0, header.putInt(headerChecksum(header)).flip());
        body.accept(file);
        file.sync();
      }
      Files.move(draft, path, ATOMIC_MOVE);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
    Durable.syncFolder(requireNonNull(path.getParent()));
  }

  Path path() {
    return path;
  }

  int version() {
    return version;
  }

  public long generation() {
    return generation;
  }

  public long size() throws IOException {
    return channel.size();
  }

  /**
   * Returns the payload at this position, or null unless its frame is whole and ends by the limit.
   */
  byte @Nullable [] frame(long position, long limit) throws IOException {
    if (position < 0 || position > limit - FRAMING) {
      return null;
    }
    ByteBuffer head = read(position, FRAMING);
    int length = head.remaining() < FRAMING ? -1 : head.getInt();
    if (length < 0 || length > limit - position - FRAMING) {
      return null;
    }
    byte[] payload = read(position + FRAMING, length).array();
    return head.getInt() == checksum(position, payload) ? payload : null;
  }

  /** Reads from this position up to the first frame that is not whole. */
  public Frames framesFrom(long position) throws IOException {
    List<byte[]> payloads = new ArrayList<>();
    long size = size();
    long end = position;
    for (byte[] frame = frame(end, size); frame != null; frame = frame(end, size)) {
      payloads.add(frame);
      end += FRAMING + frame.length;
    }
    return new Frames(payloads, end);
  }

  /** Writes a frame, and returns the position after it. */
  public long writeFrame(long position, byte[] payload) throws IOException {
    write(
        position,
        ByteBuffer.allocate(FRAMING + payload.length)
            .putInt(payload.length)
            .putInt(checksum(position, payload))
            .put(payload)
            .flip());
    return position + FRAMING + payload.length;
  }

  /** Reads the start of the file at once, so that many small frames need no call each. */
  void hold(int length) throws IOException {
    held = read(channel, 0, length);
  }

  ByteBuffer read(long position, int length) throws IOException {
    if (position + length <= held.limit()) {
      return ByteBuffer.wrap(
          Arrays.copyOfRange(held.array(), (int) position, (int) position + length));
    }
    return read(channel, position, length);
  }

  void truncate(long size) throws IOException {
    channel.truncate(size);
  }

  public void sync() throws IOException {
    try {
      channel.force(false);
    } catch (IOException e) {
      throw named(e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private void write(long position, ByteBuffer bytes) throws IOException {
    try {
      while (bytes.hasRemaining()) {
        channel.write(bytes, position + bytes.position());
      }
    } catch (IOException e) {
      throw named(e);
    }
  }

  private IOException named(IOException error) {
    IOException named = new FileSystemException(path.toString(), null, Causes.of(error));
    named.initCause(error);
    return named;
  }

  private static void checkHeader(Path path, String kind, int newest, ByteBuffer header) {
    if (header.remaining() < HEADER
        || !header.slice(0, kind.length()).equals(US_ASCII.encode(kind))
        || header.getInt(HEADER - Integer.BYTES) != headerChecksum(header)) {
      throw StateErrors.damaged(path, "its header is not valid");
    }
    int version = header.getInt(VERSION_AT);
    if (version > newest) {
      throw StateErrors.tooNew(path, "has format " + version);
    }
    if (version < OldRecords.FORMAT_1) {
      throw StateErrors.tooOld(path, version);
    }
  }

  private static ByteBuffer read(FileChannel channel, long position, int length)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    int last = 0;
    while (bytes.hasRemaining() && last >= 0) {
      last = channel.read(bytes, position + bytes.position());
    }
    return bytes.flip();
  }

  private int checksum(long position, byte[] payload) {
    CRC32C crc = new CRC32C();
    crc.update(
        ByteBuffer.allocate(20)
            .putLong(generation)
            .putLong(position)
            .putInt(payload.length)
            .array());
    crc.update(payload);
    return (int) crc.getValue();
  }

  private static int headerChecksum(ByteBuffer header) {
    CRC32C crc = new CRC32C();
    crc.update(header.slice(0, HEADER - Integer.BYTES));
    return (int) crc.getValue();
  }
}
