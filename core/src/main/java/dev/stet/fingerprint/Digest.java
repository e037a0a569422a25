package dev.stet.fingerprint;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The 32 bytes of a digest, as four big-endian words so that it compares by value. */
public record Digest(long first, long second, long third, long fourth) {
  /** The name under which manifests store the content digest. */
  public static final String ALGORITHM = "blake2b-8x1m/1";

  public static final int BYTES = 32;

  public static Digest of(byte[] bytes) {
    return read(ByteBuffer.wrap(bytes));
  }

  public static Digest read(ByteBuffer from) {
    return new Digest(from.getLong(), from.getLong(), from.getLong(), from.getLong());
  }

  public byte[] bytes() {
    return ByteBuffer.allocate(BYTES)
        .putLong(first)
        .putLong(second)
        .putLong(third)
        .putLong(fourth)
        .array();
  }

  public String hex() {
    return HexFormat.of().formatHex(bytes());
  }

  /** Written out because the generated one takes a new JVM milliseconds to link. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Digest that
        && first == that.first
        && second == that.second
        && third == that.third
        && fourth == that.fourth;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(first);
  }

  @Override
  public String toString() {
    return hex();
  }
}
