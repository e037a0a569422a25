package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import java.util.Arrays;

/** Holds many short texts with no object for each. One thread adds, and then any may read. */
final class TextPages {
  /** The address of the empty text, which takes no room. */
  private static final int EMPTY = -1;

  private static final int PAGE_BITS = 17;
  private static final int PAGE_BYTES = 1 << PAGE_BITS;
  private static final int MOST_PAGES = Integer.MAX_VALUE >> PAGE_BITS;
  private static final int LENGTH_BYTES = 2;

  private byte[][] pages = {};
  private int used = PAGE_BYTES;

  /** Returns the text's address. */
  int add(String text) {
    if (text.isEmpty()) {
      return EMPTY;
    }
    byte[] bytes = Names.bytes(text);
    if (used + LENGTH_BYTES + bytes.length > PAGE_BYTES) {
      addPage();
    }
    byte[] page = pages[pages.length - 1];
    int start = used;
    page[start] = (byte) (bytes.length >> Byte.SIZE);
    page[start + 1] = (byte) bytes.length;
    System.arraycopy(bytes, 0, page, start + LENGTH_BYTES, bytes.length);
    used += LENGTH_BYTES + bytes.length;
    return (pages.length - 1) << PAGE_BITS | start;
  }

  String get(int address) {
    if (address == EMPTY) {
      return "";
    }
    byte[] page = pages[address >> PAGE_BITS];
    int start = address & (PAGE_BYTES - 1);
    return Names.decode(page, start + LENGTH_BYTES, lengthAt(page, start));
  }

  /** Compares two texts by their bytes. */
  int compare(int address, int other) {
    if (address == EMPTY || other == EMPTY) {
      return Boolean.compare(address != EMPTY, other != EMPTY);
    }
    byte[] page = pages[address >> PAGE_BITS];
    byte[] otherPage = pages[other >> PAGE_BITS];
    int start = address & (PAGE_BYTES - 1);
    int otherStart = other & (PAGE_BYTES - 1);
    return Arrays.compareUnsigned(
        page,
        start + LENGTH_BYTES,
        start + LENGTH_BYTES + lengthAt(page, start),
        otherPage,
        otherStart + LENGTH_BYTES,
        otherStart + LENGTH_BYTES + lengthAt(otherPage, otherStart));
  }

  private static int lengthAt(byte[] page, int start) {
    return (page[start] & 0xFF) << Byte.SIZE | (page[start + 1] & 0xFF);
  }

  private void addPage() {
    if (pages.length == MOST_PAGES) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "the names of the inputs take more than 2 GiB. Split the job by folder.");
    }
    pages = Arrays.copyOf(pages, pages.length + 1);
    pages[pages.length - 1] = new byte[PAGE_BYTES];
    used = 0;
  }
}
