package dev.stet.manifest;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.recipe.Recipe;
import dev.stet.report.Usage;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Reads what a {@link Packer} wrote. Its bytes have passed a checksum. */
public final class Unpacker {
  private static final List<Reading.Part.Kind> KINDS = List.of(Reading.Part.Kind.values());

  private final byte[] bytes;

  private int position;

  public Unpacker(byte[] bytes) {
    this.bytes = bytes;
  }

  public boolean hasMore() {
    return position < bytes.length;
  }

  public long count() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte each = bytes[position++];
      value |= (each & 0x7FL) << shift;
      if (each >= 0) {
        return value;
      }
    }
  }

  public int smallCount() {
    return bytes[position] >= 0 ? bytes[position++] : Math.toIntExact(count());
  }

  public long word() {
    // A byte buffer is slower until all its layers have been compiled.
    return (long) half() << Integer.SIZE | Integer.toUnsignedLong(half());
  }

  private int half() {
    position += Integer.BYTES;
    return bytes[position - 4] << 24
        | (bytes[position - 3] & 0xFF) << 16
        | (bytes[position - 2] & 0xFF) << 8
        | (bytes[position - 1] & 0xFF);
  }

  public String text() {
    int length = smallCount();
    position += length;
    return length == 0 ? "" : Names.decode(bytes, position - length, length);
  }

  public Digest digest() {
    return new Digest(word(), word(), word(), word());
  }

  public Output output() {
    return new Output(text(), count(), word(), digest(), truth(), text());
  }

  public boolean truth() {
    return smallCount() != 0;
  }

  public Stamp stamp() {
    return new Stamp(count(), word(), word(), count(), count());
  }

  public Recipe recipe() {
    return new Recipe(word(), texts());
  }

  public Usage usage() {
    return new Usage(count(), Duration.ofMillis(count()));
  }

  /** Reads a count, and then so many elements. */
  public <T> List<T> list(Supplier<T> element) {
    List<T> elements = new ArrayList<>();
    for (int left = smallCount(); left > 0; left--) {
      elements.add(element.get());
    }
    return elements;
  }

  public List<String> names() {
    return list(this::text);
  }

  public SortedMap<String, String> texts() {
    SortedMap<String, String> texts = new TreeMap<>();
    for (int left = smallCount(); left > 0; left--) {
      texts.put(text(), text());
    }
    return texts;
  }

  public List<Reading.Part> parts() {
    Reading.Part[] parts = new Reading.Part[smallCount()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = part();
    }
    return List.of(parts);
  }

  Reading.Part part() {
    String name = text();
    Reading.Part.Kind kind = KINDS.get(smallCount());
    Digest digest = digest();
    return new Reading.Part(
        name,
        kind,
        digest,
        kind == Reading.Part.Kind.GROUP_MEMBER
            ? new Reading(digest, stamp(), word(), truth(), truth(), List.of())
            : null);
  }

  /** Reads the length that follows a tag, and returns the position at which that field ends. */
  int end() {
    int length = smallCount();
    return position + length;
  }

  boolean isBefore(int end) {
    return position < end;
  }

  /** Reads a digest elsewhere, and stays where it is. */
  Digest digestAt(int start) {
    Unpacker there = new Unpacker(bytes);
    there.skipTo(start);
    return there.digest();
  }

  int position() {
    return position;
  }

  void skip(int length) {
    position += length;
  }

  byte[] bytesUpTo(int end) {
    return Arrays.copyOfRange(bytes, position, end);
  }

  /** Reads what {@link Packer#bytes} or {@link Packer#text} wrote. */
  public byte[] bytesOfText() {
    int length = smallCount();
    position += length;
    return Arrays.copyOfRange(bytes, position - length, position);
  }

  /** Reads a text, and compares its bytes with these. */
  int compareText(byte[] other) {
    int length = smallCount();
    position += length;
    return length == other.length && Names.hasAt(bytes, position - length, other)
        ? 0
        : Arrays.compareUnsigned(bytes, position - length, position, other, 0, other.length);
  }

  void skipTo(int end) {
    position = end;
  }
}
