package dev.stet.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Standard output for results, and standard error for messages and a status line. A failed write is
 * remembered and not thrown, since a night's work must not end because its reader went away.
 */
public final class Console {
  private static final String ERASE_TO_END = "\033[J";
  private static final String ERASE_LINE = "\033[K";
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
    print(SafeText.shown(text).concat("\n"));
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
    err.writeBytes(SafeText.shownLines(text).concat("\n").getBytes(UTF_8));
    err.flush();
  }

  public void warn(String text) {
    message("stet: warning: " + text);
  }

  /** Replaces the terminal's last lines, until anything else is written. Empty text removes it. */
  public synchronized void status(String text) {
    if (text.isEmpty() && !statusShown) {
      return;
    }
    statusShown = !text.isEmpty();
    if (statusShown) {
      flush();
    }
    // The cursor rests at the first line's start, so that all of it is erased even after a
    // shrinking
    // window has folded it. Erasing never starts in the first column: from the top left corner,
    // tmux would keep a copy of the screen.
    long below = text.chars().filter(c -> c == '\n').count();
    String drawn =
        "\r"
            + WRAP_OFF
            + (statusShown ? text.replace("\n", ERASE_LINE + "\r\n") : " ")
            + ERASE_TO_END
            + WRAP_ON
            + (below == 0 ? "" : "\033[" + below + "A")
            + "\r";
    err.writeBytes(drawn.getBytes(UTF_8));
    err.flush();
  }

  /** Whether a write to standard output has failed. */
  public synchronized boolean broken() {
    return fault != null;
  }

  /** Why results were lost, unless their reader closed the pipe, as {@code head} does. */
  public synchronized Optional<String> loss() {
    return Optional.ofNullable(fault).filter(error -> !isBrokenPipe(error)).map(Faults::reason);
  }

  /** Java gives no errno, and the text is translated. So this breaks a pipe, and compares texts. */
  private static boolean isBrokenPipe(IOException error) {
    try {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException brokenPipe) {
      return Objects.equals(brokenPipe.getMessage(), error.getMessage());
    }
  }
}
