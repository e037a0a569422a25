package dev.stet.files;

import dev.stet.fingerprint.Blake2b;
import dev.stet.fingerprint.Digest;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Short, stable ids of texts. Recipe ids are made this way, so the method must never change. */
public final class Ids {
  private Ids() {}

  /** The first 64 bits of {@link #digestOf}. */
  public static long of(List<String> fields) {
    return digestOf(fields).first();
  }

  /** Each field follows its length, so that no two lists give the same bytes. */
  public static Digest digestOf(List<String> fields) {
    Blake2b hash = new Blake2b(Digest.BYTES, "stet.recipe.1");
    ByteBuffer length = ByteBuffer.allocate(Long.BYTES);
    for (String field : fields) {
      byte[] bytes = Names.bytes(field);
      hash.update(length.putLong(0, bytes.length).array()).update(bytes);
    }
    return Digest.of(hash.finish());
  }

  public static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }

  /** The id of these texts, in a form that any name of a file can hold. */
  public static String hexOf(String... fields) {
    return hex(of(List.of(fields)));
  }

  public static String randomHex() {
    return hex(ThreadLocalRandom.current().nextLong());
  }
}
