package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Files in the byte order of their names, at some 90 bytes each. Add all, sort, and then read from
 * any thread.
 */
public final class Listing {
  private static final int NAME = 0;
  private static final int TAG = 1;
  private static final int SIZE = 2;
  private static final int MTIME = 3;
  private static final int DIGEST_ROW = 4;
  private static final int NO_DIGEST = -1;

  private final TextPages texts = new TextPages();
  private final NumberRows files = new NumberRows(DIGEST_ROW + 1);
  private final NumberRows digests = new NumberRows(Digest.BYTES / Long.BYTES);

  /** The rows of {@link #files}, in the order of their names once they are sorted. */
  private int[] rows = new int[64];

  private int size;
  private String lastName = "";
  private boolean sorted = true;

  public void add(ListedFile file) {
    Digest digest = file.digest();
    int row =
        files.add(
            texts.add(file.name()),
            texts.add(file.tag()),
            file.size(),
            file.mtime(),
            digest == null
                ? NO_DIGEST
                : digests.add(digest.first(), digest.second(), digest.third(), digest.fourth()));

    sorted = sorted && Names.compare(lastName, file.name()) < 0;
    lastName = file.name();
    rows = size == rows.length ? Arrays.copyOf(rows, 2 * size) : rows;
    rows[size++] = row;
  }

  /** Of several files with one name, the last that was added stays. */
  public Listing sort() {
    if (!sorted) {
      List<Integer> order =
          Arrays.stream(rows, 0, size).boxed().sorted(this::compareNames).toList();
      size = 0;
      for (int row : order) {
        size -= size > 0 && compareNames(rows[size - 1], row) == 0 ? 1 : 0;
        rows[size++] = row;
      }
      sorted = true;
    }
    return this;
  }

  public int size() {
    return size;
  }

  String name(int index) {
    return texts.get((int) files.get(rows[index], NAME));
  }

  boolean isEmptyFolder(int index) {
    return files.get(rows[index], SIZE) < 0;
  }

  ListedFile get(int index) {
    return get(index, name(index));
  }

  /** As {@link #get(int)}, for a caller that has the name already. */
  ListedFile get(int index, String name) {
    int row = rows[index];
    int digest = (int) files.get(row, DIGEST_ROW);
    return new ListedFile(
        name,
        files.get(row, SIZE),
        files.get(row, MTIME),
        digest == NO_DIGEST
            ? null
            : new Digest(
                digests.get(digest, 0),
                digests.get(digest, 1),
                digests.get(digest, 2),
                digests.get(digest, 3)),
        texts.get((int) files.get(row, TAG)));
  }

  public @Nullable ListedFile find(String name) {
    int index = firstFrom(name);
    return index < size && name(index).equals(name) ? get(index) : null;
  }

  /** The files below a folder. */
  public List<ListedFile> below(String folder) {
    return startingWith(folder + "/");
  }

  /** The files whose names start with a text that ends in an ASCII character. */
  public List<ListedFile> startingWith(String start) {
    int last = start.length() - 1;
    String next = start.substring(0, last) + (char) (start.charAt(last) + 1);
    return IntStream.range(firstFrom(start), firstFrom(next)).mapToObj(this::get).toList();
  }

  /** Whether a file has this name, or lies below it. */
  public boolean holds(String name) {
    return find(name) != null || firstFrom(name + "/") < endOf(name);
  }

  /** The index after the last file below a folder. "0" is the character after "/". */
  int endOf(String folder) {
    return firstFrom(folder + "0");
  }

  private int firstFrom(String name) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (Names.compare(name(middle), name) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int compareNames(int row, int otherRow) {
    return texts.compare((int) files.get(row, NAME), (int) files.get(otherRow, NAME));
  }
}
