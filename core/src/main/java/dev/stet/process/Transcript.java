package dev.stet.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * At most 64 KiB of what was printed. A longer text first loses the progress lines that a carriage
 * return has overwritten, and then its middle: the start says what a program set out to do, and the
 * end how that went. Another thread may follow it as it grows.
 */
public final class Transcript {
  private static final int START = 1 << 14;

  /** This leaves room for the line that stands for the middle. */
  private static final int KEPT = (1 << 16) - 64;

  /** A cut moves this far at most to meet the end of a line. */
  private static final int LONGEST_LINE = 1000;

  private static final int MOST_UNREAD = 1 << 18;

  private byte[] buffer = new byte[0];
  private int used;

  /** Where the middle was, once {@link #leftOut} is not zero. */
  private int gap;

  private long leftOut;
  private boolean hasErrors;

  /** What a follower has yet to take. It is null until there is a follower. */
  private @Nullable ByteArrayOutputStream unread;

  private long leftOutOfUnread;

  /** Adds text that did not come through a pipe. */
  public void add(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    add(bytes, 0, bytes.length);
  }

  synchronized void add(byte[] bytes, int from, int length) {
    if (used + length > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (used + length));
    }
    System.arraycopy(bytes, from, buffer, used, length);
    used += length;
    if (used > 2 * KEPT) {
      shorten();
    }
    if (unread != null) {
      if (unread.size() > MOST_UNREAD) {
        leftOutOfUnread += unread.size();
        unread.reset();
      }
      unread.write(bytes, from, length);
    }
  }

  synchronized void noteErrors() {
    hasErrors = true;
  }

  /** Whether any of it came from standard error. */
  public synchronized boolean hasErrors() {
    return hasErrors;
  }

  public synchronized String text() {
    if (used > KEPT) {
      shorten();
    }
    if (leftOut == 0) {
      return used == 0 ? "" : new String(buffer, 0, used, UTF_8);
    }
    return new String(buffer, 0, gap, UTF_8)
        + (buffer[gap - 1] == '\n' ? "" : "\n")
        + gapOf(leftOut)
        + new String(buffer, gap, used - gap, UTF_8);
  }

  /** Returns what has been added since the last call. */
  public synchronized byte[] takeNew() {
    if (unread == null) {
      unread = new ByteArrayOutputStream();
      // The bytes may end in the middle of a character, whose rest is still to come.
      return leftOut == 0 ? Arrays.copyOf(buffer, used) : text().getBytes(UTF_8);
    }
    ByteArrayOutputStream taken = new ByteArrayOutputStream();
    if (leftOutOfUnread > 0) {
      taken.writeBytes(("\n" + gapOf(leftOutOfUnread)).getBytes(UTF_8));
    }
    taken.writeBytes(unread.toByteArray());
    unread.reset();
    leftOutOfUnread = 0;
    return taken.toByteArray();
  }

  private static String gapOf(long bytes) {
    return "[stet: " + bytes + " bytes are left out]\n";
  }

  private void shorten() {
    dropOverwrittenLines();
    if (used > KEPT) {
      gap = leftOut == 0 ? cutAfter(START - LONGEST_LINE) : gap;
      int resume = cutAfter(used - KEPT + gap);
      System.arraycopy(buffer, resume, buffer, gap, used - resume);
      leftOut += resume - gap;
      used -= resume - gap;
    }
  }

  private void dropOverwrittenLines() {
    int line = gap;
    int to = gap;
    for (int at = gap; at < used; at++) {
      byte one = buffer[at];
      buffer[to++] = one;
      if (one == '\n') {
        line = to;
      } else if (one == '\r' && at + 1 < used && buffer[at + 1] != '\n' && buffer[at + 1] != '\r') {
        to = line;
      }
    }
    used = to;
  }

  /** The start of the next line if that is near, or else of the next character. */
  private int cutAfter(int position) {
    for (int at = position; at < position + LONGEST_LINE; at++) {
      if (buffer[at - 1] == '\n') {
        return at;
      }
    }
    int at = position;
    while (at < position + 3 && (buffer[at] & 0xC0) == 0x80) {
      at++;
    }
    return at;
  }
}
