package dev.stet.manifest;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pass over a snapshot's blocks. Other cores decode the next few while the caller uses one. */
final class BlockPass implements Entries {
  /** The limit is in stored bytes, since one group's record may outweigh thousands of blocks. */
  private static final int BYTES_AHEAD = 1 << 17;

  private record Block(int bytes, ForkJoinTask<List<Entry>> entries) {}

  private final Snapshot snapshot;
  private final long end;
  private final Function<byte[], List<Entry>> decoder;
  private final Queue<Block> ahead = new ArrayDeque<>();
  private long position = FramedFile.HEADER;
  private long bytesAhead;
  private Iterator<Entry> current = Collections.emptyIterator();

  /** {@code decoder} takes one frame, and may be called on any thread. */
  BlockPass(Snapshot snapshot, long end, Function<byte[], List<Entry>> decoder) {
    this.snapshot = snapshot;
    this.end = end;
    this.decoder = decoder;
  }

  @Override
  public @Nullable Entry next() throws IOException {
    while (!current.hasNext() && (position < end || !ahead.isEmpty())) {
      current = nextBlock().iterator();
    }
    return current.hasNext() ? current.next() : null;
  }

  private List<Entry> nextBlock() throws IOException {
    Block block = ahead.poll();
    if (block == null) {
      byte[] frame = nextFrame();
      fill();
      return decoder.apply(frame);
    }
    bytesAhead -= block.bytes;
    fill();
    return block.entries.join();
  }

  private void fill() throws IOException {
    while (position < end && bytesAhead < BYTES_AHEAD) {
      byte[] frame = nextFrame();
      bytesAhead += frame.length;
      ahead.add(new Block(frame.length, ForkJoinTask.adapt(() -> decoder.apply(frame)).fork()));
    }
  }

  private byte[] nextFrame() throws IOException {
    byte[] frame = snapshot.frame(position);
    position += FramedFile.FRAMING + frame.length;
    return frame;
  }
}
