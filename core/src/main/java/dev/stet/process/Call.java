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
 * One item or one batch to run. Closing it removes the lists of its inputs.
 *
 * @param inputs its input, the members of its group, or the inputs of its batch
 * @param out its staged output; null for a job without one, and for a batch
 * @param own a private path. The files that the call needs are named after it.
 * @param keys the items that it is for
 * @param batch the calls of a batch's items; else empty
 */
public record Call(
    List<String> keys,
    Values values,
    List<Path> inputs,
    @Nullable Path out,
    Path own,
    PlaceInRun place,
    boolean inPlace,
    List<Call> batch)
    implements Closeable {
  /** Makes the call for the item with this key, and lists the members if it is a group. */
  public static Call prepare(
      Templates templates,
      String key,
      List<Path> inputs,
      @Nullable Path out,
      Path own,
      PlaceInRun place)
      throws IOException {
    return new Call(
            List.of(key),
            templates.values(key, inputs, out == null ? "" : Names.whole(out)),
            inputs,
            out,
            own,
            place,
            templates.made().isInPlace(),
            List.of())
        .listed();
  }

  /** Makes one call for the items of a batch, whose outputs lie in one folder. */
  public static Call ofBatch(Templates templates, List<Call> items) throws IOException {
    Call first = items.getFirst();
    List<String> keys = items.stream().map(item -> item.keys.getFirst()).toList();
    List<Path> inputs = items.stream().map(item -> item.inputs.getFirst()).toList();
    Values values = templates.valuesOfBatch(keys.getFirst(), inputs, first.folder());
    return new Call(keys, values, inputs, null, first.own, first.place, false, items).listed();
  }

  /** The calls of a batch's items, or else this one. */
  public List<Call> items() {
    return batch.isEmpty() ? List.of(this) : batch;
  }

  /** Which facts of a result belong to which input. Only a job with {@code batch} divides them. */
  public Facts.OfInputs factsIn(CallResult result) {
    boolean isGroup = batch.isEmpty() && values.in().isEmpty();
    return Facts.divide(result.facts(), isGroup ? List.of() : values.members());
  }

  private Call listed() throws IOException {
    if (hasLists()) {
      list(".inputs0", '\0');
    }
    if (hasListByLines()) {
      list(".inputs", '\n');
    }
    return this;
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
                Integer.toString(place.slot()),
                "STET_ATTEMPT",
                Integer.toString(place.attempt()),
                "STET_FACTS",
                Names.whole(factsFile()),
                "STET_READS",
                Names.whole(readsFile())));
    if (hasLists()) {
      variables.put("STET_INPUTS0", Names.whole(file(".inputs0")));
    }
    if (hasListByLines()) {
      variables.put("STET_INPUTS", Names.whole(file(".inputs")));
    }
    return variables;
  }

  /**
   * The private folder of its outputs, or null for a job without them. In place it is the main
   * output itself, since other programs use the folder around that.
   */
  @Nullable String folder() {
    return inPlace ? values.out() : values.out().isEmpty() ? null : Names.folder(values.out());
  }

  private boolean hasLists() {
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
    return hasLists() && values.members().stream().noneMatch(member -> member.contains("\n"));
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
    if (hasLists()) {
      Files.deleteIfExists(file(".inputs0"));
      Files.deleteIfExists(file(".inputs"));
    }
  }
}
