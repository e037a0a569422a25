package dev.stet.process;

import dev.stet.files.Names;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Memory for the arguments of C functions, handed out from its start. It is a byte buffer because
 * the accessors of a memory segment are slow until they are compiled.
 */
final class NativeMemory {
  private final ByteBuffer buffer;
  private final long start;

  NativeMemory(int size) {
    buffer = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    start = MemorySegment.ofBuffer(buffer).address();
  }

  int size() {
    return buffer.capacity();
  }

  /** Takes back all that was handed out. */
  void reset() {
    buffer.clear();
  }

  /** Returns the address of so many bytes, aligned for any field. They are not cleared. */
  long reserve(int bytes) {
    int at = (buffer.position() + Long.BYTES - 1) & -Long.BYTES;
    buffer.position(at + bytes);
    return start + at;
  }

  long copyOf(byte[] bytes) {
    long address = reserve(bytes.length);
    put(address, bytes);
    return address;
  }

  void put(long address, byte[] bytes) {
    buffer.put(offset(address), bytes);
  }

  /** A C string. Bytes that are not UTF-8 come back as {@link Names} has kept them. */
  long string(String text) {
    return string(Names.bytes(text));
  }

  long string(byte[] text) {
    long address = copyOf(text);
    buffer.put((byte) 0);
    return address;
  }

  /** An array of C strings that ends with a null pointer. */
  long strings(List<byte[]> texts) {
    long array = reserve(Long.BYTES * (texts.size() + 1));
    int at = offset(array);
    for (byte[] text : texts) {
      buffer.putLong(at, string(text));
      at += Long.BYTES;
    }
    buffer.putLong(at, 0);
    return array;
  }

  /** The most bytes that {@link #strings} takes for these texts. */
  static int roomFor(List<byte[]> texts) {
    int bytes = 2 * Long.BYTES;
    for (byte[] text : texts) {
      bytes += text.length + 3 * Long.BYTES;
    }
    return bytes;
  }

  int getInt(long address) {
    return buffer.getInt(offset(address));
  }

  void putInt(long address, int value) {
    buffer.putInt(offset(address), value);
  }

  short getShort(long address) {
    return buffer.getShort(offset(address));
  }

  void putShort(long address, short value) {
    buffer.putShort(offset(address), value);
  }

  long getLong(long address) {
    return buffer.getLong(offset(address));
  }

  void putLong(long address, long value) {
    buffer.putLong(offset(address), value);
  }

  void get(long address, byte[] into, int at, int length) {
    buffer.get(offset(address), into, at, length);
  }

  private int offset(long address) {
    return (int) (address - start);
  }
}
