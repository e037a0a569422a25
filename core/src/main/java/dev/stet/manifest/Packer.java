package dev.stet.manifest;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.recipe.Recipe;
import dev.stet.report.Usage;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes fields: numbers as LEB128 or as eight big-endian bytes, and text after its length. */
public final class Packer {
  private ByteBuffer bytes = ByteBuffer.allocate(512);

  /** Writes a number in as few bytes as it needs. */
  public Packer count(long value) {
    room(10);
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      bytes.put((byte) (rest | 0x80));
      rest >>>= 7;
    }
    bytes.put((byte) rest);
    return this;
  }

  public Packer word(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  public Packer text(String value) {
    return bytes(Names.bytes(value));
  }

  public Packer bytes(byte[] value) {
    count(value.length).room(value.length).put(value);
    return this;
  }

  public Packer digest(Digest value) {
    return word(value.first()).word(value.second()).word(value.third()).word(value.fourth());
  }

  public Packer output(Output output) {
    return text(output.name())
        .count(output.size())
        .word(output.mtime())
        .digest(output.digest())
        .truth(output.link())
        .text(output.tag());
  }

  public Packer truth(boolean value) {
    return count(value ? 1 : 0);
  }

  public Packer stamp(Stamp stamp) {
    return count(stamp.size())
        .word(stamp.mtime())
        .word(stamp.ctime())
        .count(stamp.inode())
        .count(stamp.members());
  }

  public Packer recipe(Recipe recipe) {
    return word(recipe.id()).texts(recipe.parts());
  }

  public Packer usage(Usage usage) {
    return count(usage.peakBytes()).count(usage.cpu().toMillis());
  }

  /** Writes a count, and then has each element written. */
  public <T> Packer list(Collection<T> elements, Consumer<T> write) {
    count(elements.size());
    elements.forEach(write);
    return this;
  }

  /** Writes whether there is a value, and then has any value written. */
  public <T> Packer optional(@Nullable T value, Consumer<T> write) {
    truth(value != null);
    if (value != null) {
      write.accept(value);
    }
    return this;
  }

  public Packer names(Collection<String> names) {
    return list(names, this::text);
  }

  public Packer texts(Map<String, String> texts) {
    count(texts.size());
    texts.forEach((name, value) -> text(name).text(value));
    return this;
  }

  @SuppressWarnings("EnumOrdinal")
  public Packer parts(List<Reading.Part> parts) {
    count(parts.size());
    for (Reading.Part part : parts) {
      text(part.name()).count(part.kind().ordinal()).digest(part.digest());
      Reading member = part.member();
      if (member != null) {
        stamp(member.stamp())
            .word(member.readAt())
            .truth(member.mtimeSettled())
            .truth(member.statSettled());
      }
    }
    return this;
  }

  /** Starts a tagged field, and returns what {@link #end} needs. Fields may nest. */
  int begin(int tag) {
    return count(tag).size();
  }

  /** Ends a field, by putting its length in front of what was written since {@link #begin}. */
  void end(int start) {
    byte[] value = Arrays.copyOfRange(bytes.array(), start, size());
    bytes.position(start);
    count(value.length).room(value.length).put(value);
  }

  public int size() {
    return bytes.position();
  }

  /** Returns what was written, and starts again. */
  public byte[] take() {
    byte[] taken = Arrays.copyOf(bytes.array(), bytes.position());
    bytes.clear();
    return taken;
  }

  private ByteBuffer room(int more) {
    if (bytes.remaining() < more) {
      bytes =
          ByteBuffer.allocate(Math.max(2 * bytes.capacity(), bytes.position() + more))
              .put(bytes.flip());
    }
    return bytes;
  }
}
