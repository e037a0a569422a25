package dev.stet.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Json;
import dev.stet.recipe.Values;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One worker process, which takes a line for each item and answers with a line. */
final class Worker implements AutoCloseable {
  /** One answer too many shows the fault, so a flood of them is not kept. */
  private static final int MOST_UNREAD = 2;

  private static final Pattern OK_FIELD = Pattern.compile("\"ok\"\\s*:\\s*(true|false)");

  /**
   * A worker's answer for one item.
   *
   * @param id the id that the worker gave back, or null if it gave none
   * @param error null if the item went well
   */
  record Answer(@Nullable String id, @Nullable String error, String facts, List<String> reads) {
    static Answer failed(String error) {
      return new Answer(null, error, "", List.of());
    }
  }

  private final Deque<Answer> unread = new ArrayDeque<>();
  private final LineSplitter output = new LineSplitter(this::takeLine);
  private final Supplier<CommandLog> logs;
  private final @Nullable PythonFunction function;
  private final ChildProcess child;
  private CommandLog log;
  private long lastId;
  private boolean answeredWithoutId;

  /** {@code function} is null unless the worker is stet's own. */
  Worker(
      Launcher launcher,
      Launch launch,
      @Nullable PythonFunction function,
      Supplier<CommandLog> logs)
      throws IOException {
    this.function = function;
    this.logs = logs;
    log = logs.get();
    child = launcher.start(launch, true, output, this::takeErrors);
  }

  /** Sends an item. Returns the next answer, or null if the worker exits or the time is up. */
  @Nullable Answer ask(Call call, Set<String> params, Deadline deadline)
      throws InterruptedException {
    log = logs.get();
    Values item = call.values();
    Map<String, @Nullable Object> request = new LinkedHashMap<>();
    request.put("in", item.in().isEmpty() ? null : item.in());
    request.put("out", item.out().isEmpty() ? null : item.out());
    request.put("path", item.path());
    request.put("id", ++lastId);
    if (call.place().attempt() > 1) {
      request.put("attempt", call.place().attempt());
    }
    if (!item.members().isEmpty()) {
      request.put("members", item.members());
    }
    Map<String, String> own = new TreeMap<>(item.params());
    own.keySet().removeAll(params);
    if (!own.isEmpty()) {
      request.put("values", own);
    }
    if (function != null) {
      request.putAll(function.fields());
    }
    child.send((Json.writeAscii(request) + "\n").getBytes(US_ASCII));
    child.await(deadline, () -> !unread.isEmpty());
    if (unread.isEmpty()) {
      output.flush();
    }
    Answer answer = unread.poll();
    answeredWithoutId |= answer != null && answer.id() == null;
    return answer;
  }

  /** The name of a process that goes on writing to this folder after the answer, or null. */
  @Nullable String awaitWriters(String staged) throws InterruptedException {
    return child.awaitLeftovers(staged);
  }

  /** The id that was sent with the latest item. */
  String lastId() {
    return Long.toString(lastId);
  }

  boolean hasExtraAnswer() {
    return !unread.isEmpty();
  }

  /** Whether any answer so far was tied to its item by nothing but its order. */
  boolean answeredWithoutId() {
    return answeredWithoutId;
  }

  /** Whether the worker still runs, and has not answered since its latest item. */
  boolean isReady() {
    child.drain();
    return child.status().isEmpty() && unread.isEmpty();
  }

  /** Ends the worker's input, and waits for it to exit. */
  void finish(Deadline deadline) throws InterruptedException {
    child.closeInput();
    child.await(deadline, () -> false);
    output.flush();
  }

  OptionalInt status() {
    return child.status();
  }

  /** What the worker has printed since its latest item was sent, but for answers. */
  CommandLog log() {
    return log;
  }

  @Override
  public void close() {
    child.close();
  }

  private void takeErrors(byte[] bytes, int from, int length) {
    log.takeErrors(bytes, from, length);
  }

  private void takeLine(String line) {
    // What a function prints need not end in a line break, so its answer may follow in mid line.
    int at = function == null ? 0 : line.lastIndexOf(PythonFunction.MARK);
    Answer answer =
        at < 0
            ? null
            : parse(function == null ? line : line.substring(at + PythonFunction.MARK.length()));
    if (answer == null || at > 0) {
      byte[] bytes = ((answer == null ? line : line.substring(0, at)) + "\n").getBytes(UTF_8);
      log.takeOutput(bytes, 0, bytes.length);
    }
    if (answer != null && unread.size() < MOST_UNREAD) {
      unread.add(answer);
    }
  }

  /** Null unless the line is a JSON object with a boolean "ok", or is evidently meant as one. */
  private static @Nullable Answer parse(String line) {
    if (!line.stripLeading().startsWith("{")) {
      return null;
    }
    try {
      Map<String, Object> fields = Json.parseObject(line);
      return fields.get("ok") instanceof Boolean ok ? answer(ok, fields) : null;
    } catch (IOException e) {
      // Were a broken answer only logged, the run would wait for another one for ever.
      return OK_FIELD.matcher(line).find() || LineSplitter.isCut(line)
          ? Answer.failed("the worker's answer cannot be read: " + Json.describe(e))
          : null;
    }
  }

  private static Answer answer(boolean ok, Map<String, Object> fields) {
    String id = fields.containsKey("id") ? String.valueOf(fields.get("id")) : null;
    Object listed = fields.getOrDefault("reads", List.of());
    List<?> paths = listed instanceof List<?> several ? several : List.of(listed);
    if (!paths.stream().allMatch(path -> path instanceof String text && text.indexOf(0) < 0)) {
      return new Answer(id, "the worker's \"reads\" must be a list of paths", "", List.of());
    }
    List<String> reads = paths.stream().map(String::valueOf).toList();
    if (!ok) {
      Object error = fields.getOrDefault("error", "the worker gave no reason");
      return new Answer(id, String.valueOf(error), "", reads);
    }
    try {
      return new Answer(
          id,
          null,
          fields.get("facts") instanceof Map<?, ?> facts ? Facts.write(facts) : "",
          reads);
    } catch (IllegalArgumentException e) {
      return new Answer(id, "the worker's facts cannot be stored: " + e.getMessage(), "", reads);
    }
  }
}
