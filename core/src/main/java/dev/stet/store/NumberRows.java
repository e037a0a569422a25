package dev.stet.store;

import java.util.Arrays;

/**
 * Holds many rows of so many numbers, with no object for each. One thread adds, and then any may
 * read. A byte buffer would take several times as long until it was compiled.
 */
final class NumberRows {
  private static final int PAGE_BITS = 11;
  private static final int PAGE_ROWS = 1 << PAGE_BITS;

  private final int width;
  private long[][] pages = {};
  private int size;

  NumberRows(int width) {
    this.width = width;
  }

  /** Returns the row's number. */
  int add(long... row) {
    if (size == pages.length * PAGE_ROWS) {
      pages = Arrays.copyOf(pages, pages.length + 1);
      pages[pages.length - 1] = new long[PAGE_ROWS * width];
    }
    System.arraycopy(row, 0, pages[size >> PAGE_BITS], size % PAGE_ROWS * width, width);
    return size++;
  }

  long get(int row, int column) {
    return pages[row >> PAGE_BITS][row % PAGE_ROWS * width + column];
  }
}
