package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.text.Console;
import dev.stet.report.ItemLog;
import dev.stet.report.ItemLog.State;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LogViewTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Console console = new Console(out, new PrintStream(err));

  private static ItemLog log(String path, State state, String text) {
    return new ItemLog(path, state, text, Optional.of("it broke"), "", Map.of());
  }

  private String printed() {
    console.flush();
    return out.toString(UTF_8);
  }

  @Test
  void coloursGoProgressBecomesLinesAndOtherControlsAreEscaped() {
    new LogView(console, false, false)
        .whole(
            log(
                "a",
                State.SUCCEEDED,
                "\033[31mred\033[0m\r\n\r1%\r2%\r\033]0;title\007\u009b2J\033"));
    assertThat(printed()).isEqualTo("red\n1%\n2%\n\\x1b]0;title\\x07\\u009b2J\\x1b\n");
    assertThat(err.size()).isZero();
  }

  @Test
  void piecesShowAtOnceAndMaySplitAColourOrALineEnd() {
    LogView view = new LogView(console, false, false);
    view.piece(log("a", State.RUNNING, "0...10\033[3"));
    assertThat(out.toString(UTF_8)).isEqualTo("0...10");
    view.piece(log("a", State.RUNNING, "1m...20\r"));
    view.piece(log("a", State.RUNNING, "\nlast"));
    view.piece(log("a", State.FAILED, ""));
    assertThat(printed()).isEqualTo("0...10...20\nlast\n");
    assertThat(err.toString(UTF_8)).isEqualTo("stet: a failed: it broke\n");
  }

  @Test
  void severalLogsHaveHeadingsAndAnEmptyOneSaysWhy() {
    LogView view = new LogView(console, true, false);
    view.whole(log("a\n", State.SUCCEEDED, "one"));
    view.whole(log("b", State.NOT_RUN, ""));
    assertThat(printed()).isEqualTo("==> a\\n <==\none\n\n==> b <==\n");
    assertThat(err.toString(UTF_8)).isEqualTo("stet: b has not run yet\n");
  }
}
