package dev.stet.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Standard output for results, and standard error for messages and a status line. A failed write is
 * remembered and not thrown, since a night's work must not end because its reader went away.
 */
public final class Console {
  private static final String ERASE_LINE = "\r\033[K";
  private static final String WRAP_OFF = "\033[?7l";
  private static final String WRAP_ON = "\033[?7h";

  private final OutputStream out;
  private final PrintStream err;
  private @Nullable IOException fault;
  private boolean statusShown;

  public Console(OutputStream out, PrintStream err) {
    this.out = new BufferedOutputStream(out, 1 << 16);
    this.err = err;
  }

  /** Writes one line of results, with control characters escaped. */
  public void line(String text) {
    print(Names.shown(text).concat("\n"));
  }

  /** Writes results that the caller has made safe. */
  public void print(String text) {
    write(text.getBytes(UTF_8));
  }

  public synchronized void write(byte[] bytes) {
    if (fault == null) {
      status("");
      try {
        out.write(bytes);
      } catch (IOException e) {
        fault = e;
      }
    }
  }

  public synchronized void flush() {
    if (fault == null) {
      try {
        out.flush();
      } catch (IOException e) {
        fault = e;
      }
    }
  }

  /** Writes lines to standard error, after all results so far. */
  public synchronized void message(String text) {
    status("");
    flush();
    err.writeBytes(Names.shownLines(text).concat("\n").getBytes(UTF_8));
    err.flush();
  }

  /** Replaces the terminal's last line, until anything else is written. Empty text removes it. */
  public synchronized void status(String text) {
    if (text.isEmpty() && !statusShown) {
      return;
    }
    statusShown = !text.isEmpty();
    if (statusShown) {
      flush();
    }
    // A line that wrapped, because the window shrank, could not be erased.
    String drawn = statusShown ? "\r" + WRAP_OFF + text + "\033[K" + WRAP_ON : ERASE_LINE;
    err.writeBytes(drawn.getBytes(UTF_8));
    err.flush();
  }

  /** Whether results no longer arrive. */
  public synchronized boolean broken() {
    return fault != null;
  }

  /** Why results were lost, unless their reader just had enough, as {@code head} does. */
  public synchronized Optional<String> loss() {
    String reason = fault == null ? null : Faults.reason(fault);
    return "Broken pipe".equals(reason) ? Optional.empty() : Optional.ofNullable(reason);
  }
}
