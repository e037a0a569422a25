package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.cli.text.SafeText;
import dev.stet.report.ItemLog;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The logs of items. Their text goes to standard output, without its colours and with other control
 * characters escaped. What stet has to say of them goes to standard error.
 */
public final class LogView {
  /** A sequence that sets a colour, moves the cursor or erases. */
  private static final Pattern CONTROL = Pattern.compile("\033\\[[0-9;?]{0,40}[A-Za-z]");

  private static final Pattern CONTROL_AT_END = Pattern.compile("\033(\\[[0-9;?]{0,40})?\\z");

  private final Console console;
  private final boolean headings;
  private final boolean json;
  private final Set<String> withText = new HashSet<>();
  private String heading = "";

  /** The start of a control sequence whose rest has yet to come. */
  private String held = "";

  private boolean lineIsOpen;
  private boolean afterReturn;

  public LogView(Console console, boolean headings, boolean json) {
    this.console = console;
    this.headings = headings;
    this.json = json;
  }

  public void whole(ItemLog log) {
    show(log, false);
    end(log);
  }

  /** On a terminal, a progress line then overwrites the one before it, as its program meant. */
  public void piece(ItemLog log) {
    show(log, ProgressBar.mayBeTerminal("/dev/stdout"));
    if (log.state() != ItemLog.State.RUNNING) {
      end(log);
    }
    console.flush();
  }

  private void show(ItemLog log, boolean overwrites) {
    if (json) {
      JsonObject.line("log")
          .withAll(Label.json(log.step(), log.path(), log.each()))
          .with("state", log.state())
          .with("text", log.text())
          .with("error", log.error())
          .print(console);
      return;
    }
    String label = labelOf(log) + (log.state() == ItemLog.State.CUT_OFF ? " (cut off)" : "");
    if (headings && !label.equals(heading)) {
      endLine();
      console.print(heading.isEmpty() ? "" : "\n");
      console.line("==> " + label + " <==");
    }
    heading = label;
    if (!log.text().isEmpty()) {
      withText.add(labelOf(log));
    }
    String text = held + log.text();
    Matcher unfinished = CONTROL_AT_END.matcher(text);
    int whole = unfinished.find() ? unfinished.start() : text.length();
    held = text.substring(whole);
    print(CONTROL.matcher(text.substring(0, whole)).replaceAll(""), overwrites);
  }

  private static String labelOf(ItemLog log) {
    return Label.of(log.step(), log.path(), log.each());
  }

  private void print(String text, boolean overwrites) {
    for (String part : text.splitWithDelimiters("[\r\n]", -1)) {
      if (part.equals("\r")) {
        afterReturn = lineIsOpen;
      } else if (part.equals("\n")) {
        console.print("\n");
        lineIsOpen = false;
        afterReturn = false;
      } else if (!part.isEmpty()) {
        console.print(!afterReturn ? "" : overwrites ? "\r\033[K" : "\n");
        console.print(SafeText.shownLines(part));
        lineIsOpen = true;
        afterReturn = false;
      }
    }
  }

  private void endLine() {
    print(held, false);
    held = "";
    print(lineIsOpen ? "\n" : "", false);
  }

  private void end(ItemLog log) {
    if (json) {
      return;
    }
    endLine();
    boolean isEmpty = !withText.remove(labelOf(log));
    String note =
        switch (log.state()) {
          case NOT_RUN -> "has not run yet";
          case RUNNING -> "is running" + (isEmpty ? ", and has printed nothing yet" : "");
          case CUT_OFF -> "was cut off here, when its run was stopped";
          case FAILED -> "failed: " + log.error().orElse("");
          case SUCCEEDED -> isEmpty ? "printed nothing, or its log is no longer kept" : "";
          case RESTORED -> "was restored from the cache, so no command ran";
        };
    if (!note.isEmpty()) {
      console.message(SafeText.shown("stet: " + labelOf(log) + " " + note));
    }
  }
}
