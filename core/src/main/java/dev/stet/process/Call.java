package dev.stet.process;

import dev.stet.files.Names;
import dev.stet.recipe.Templates;
import dev.stet.recipe.Values;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One item to run. Closing it removes the lists of a group's members.
 *
 * @param inputs its input, or the members of its group
 * @param out its staged output; null for a job without one
 * @param own a private path. The files that the call needs are named after it.
 * @param keys the items that it is for
 */
public record Call(
    List<String> keys, Values values, List<Path> inputs, @Nullable Path out, Path own, Seat seat)
    implements Closeable {
  /** Makes the call for the item with this key, and lists the members if it is a group. */
  public static Call prepare(
      Templates templates, String key, List<Path> inputs, @Nullable Path out, Path own, Seat seat)
      throws IOException {
    Call call =
        new Call(
            List.of(key),
            templates.values(key, inputs, out == null ? "" : Names.whole(out)),
            inputs,
            out,
            own,
            seat);
    if (call.isGroup()) {
      call.list(".inputs0", '\0');
    }
    if (call.hasListByLines()) {
      call.list(".inputs", '\n');
    }
    return call;
  }

  public Map<String, String> variables() {
    Map<String, String> variables =
        new HashMap<>(
            Map.of(
                "STET_IN",
                values.in(),
                "STET_OUT",
                values.out(),
                "STET_SLOT",
                Integer.toString(seat.slot()),
                "STET_ATTEMPT",
                Integer.toString(seat.attempt()),
                "STET_FACTS",
                Names.whole(factsFile()),
                "STET_READS",
                Names.whole(readsFile())));
    if (isGroup()) {
      variables.put("STET_INPUTS0", Names.whole(file(".inputs0")));
    }
    if (hasListByLines()) {
      variables.put("STET_INPUTS", Names.whole(file(".inputs")));
    }
    return variables;
  }

  /** The private folder of its outputs, or null for a job without them. */
  @Nullable String folder() {
    return out == null ? null : Names.folder(Names.whole(out));
  }

  boolean isGroup() {
    return !values.members().isEmpty();
  }

  /** Where a command may leave its facts. */
  Path factsFile() {
    return file(".json");
  }

  /** Where a command may list what it read. */
  Path readsFile() {
    return file(".reads");
  }

  /**
   * A list that lacked a member would give a wrong result, so there is none if a name holds a line
   * break.
   */
  private boolean hasListByLines() {
    return isGroup() && values.members().stream().noneMatch(member -> member.contains("\n"));
  }

  private void list(String suffix, char end) throws IOException {
    try (OutputStream list = new BufferedOutputStream(Files.newOutputStream(file(suffix)))) {
      for (String member : values.members()) {
        list.write(Names.bytes(member));
        list.write(end);
      }
    }
  }

  private Path file(String suffix) {
    return own.resolveSibling(own.getFileName() + suffix);
  }

  @Override
  public void close() throws IOException {
    if (isGroup()) {
      Files.deleteIfExists(file(".inputs0"));
      Files.deleteIfExists(file(".inputs"));
    }
  }
}
