package dev.stet.execute;

import dev.stet.files.Names;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds out which of a few texts some content holds, in one pass. If the shortest text has n bytes,
 * only one pair of bytes in every n - 1 is looked at, since any match must cover such a pair.
 */
final class TextSearch {
  static final int CHUNK_BYTES = 1 << 18;

  /** Pairs share the places of a small table, so a hit only says that a closer look is needed. */
  private static final int PLACES = 1 << 12;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Sought(String text, byte[] bytes) {}

  private final List<Sought> missing = new ArrayList<>();
  private final Set<String> found = new HashSet<>();
  private final boolean[] pairs = new boolean[PLACES];
  private final int stride;
  private final int overlap;

  /** Each text must have two bytes or more. */
  TextSearch(Collection<String> texts) {
    int shortest = Integer.MAX_VALUE;
    int longest = 0;
    for (String text : texts) {
      byte[] bytes = Names.bytes(text);
      missing.add(new Sought(text, bytes));
      shortest = Math.min(shortest, bytes.length);
      longest = Math.max(longest, bytes.length);
    }
    stride = shortest - 1;
    overlap = longest - 1;
    for (Sought each : missing) {
      for (int at = 0; at < stride; at++) {
        pairs[placeOf(each.bytes, at)] = true;
      }
    }
  }

  boolean foundAny(Collection<String> texts) {
    return !found.isEmpty() && !Collections.disjoint(found, texts);
  }

  /** Looks for the texts only at the start of this one. */
  void searchStart(String content) {
    byte[] bytes = Names.bytes(content);
    searchFrom(bytes, bytes.length, 0, 0);
  }

  /** Looks in the first {@code size} bytes of a stream. */
  void search(InputStream in, long size) throws IOException {
    byte[] chunk = new byte[overlap + Math.clamp(size, 1, CHUNK_BYTES)];
    int kept = 0;
    for (long left = size; left > 0; ) {
      int read = in.readNBytes(chunk, kept, (int) Math.min(left, chunk.length - kept));
      int end = kept + read;
      search(chunk, end);
      kept = Math.min(overlap, end);
      System.arraycopy(chunk, end - kept, chunk, 0, kept);
      left = read == 0 ? 0 : left - read;
    }
  }

  private void search(byte[] content, int end) {
    for (int at = 0; at < end - 1; at += stride) {
      if (pairs[placeOf(content, at)]) {
        searchFrom(content, end, Math.max(0, at - stride + 1), at);
      }
    }
  }

  /** Tries each start from {@code first} to {@code last}. */
  private void searchFrom(byte[] content, int end, int first, int last) {
    for (int index = missing.size() - 1; index >= 0; index--) {
      byte[] text = missing.get(index).bytes;
      for (int start = first; start <= Math.min(last, end - text.length); start++) {
        if (content[start] == text[0] && Names.hasAt(content, start, text)) {
          found.add(missing.remove(index).text);
          break;
        }
      }
    }
  }

  private static int placeOf(byte[] bytes, int at) {
    return ((bytes[at] << 5) ^ bytes[at + 1]) & (PLACES - 1);
  }
}
