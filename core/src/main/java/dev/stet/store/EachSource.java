package dev.stet.store;

import dev.stet.files.Readers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Yields every input of another source once for each combination of the values of {@code each}.
 *
 * @param variants what each combination adds to the {@link ItemKey}, in the order of keys
 */
public record EachSource(Source base, List<String> variants) implements Source {
  @Override
  public Walk walk(Walk.Rules rules, Readers readers, Consumer<String> warn)
      throws IOException, InterruptedException {
    Walk inputs =
        base.walk(new Walk.Rules(rules.selection(), rules.fenced(), rules.mounts()), readers, warn);
    Queue<Found> ready = new ArrayDeque<>();
    return new Walk() {
      @Override
      public @Nullable Found next() throws InterruptedException {
        Found found = ready.isEmpty() ? inputs.next() : null;
        if (found instanceof Input input) {
          variants.forEach(variant -> ready.add(input.as(input.variant() + variant)));
        }
        return ready.isEmpty() ? found : ready.remove();
      }

      @Override
      public Set<String> mounts() {
        return inputs.mounts();
      }
    };
  }

  @Override
  public Path locate(String path) {
    return base.locate(path);
  }

  @Override
  public String describe(String path) {
    return base.describe(path);
  }

  @Override
  public boolean exists(String path) {
    return base.exists(path);
  }

  @Override
  public boolean holds(String path) {
    return base.holds(path);
  }

  @Override
  public boolean lacks(String path) {
    return base.lacks(path);
  }

  @Override
  public boolean isEmpty() throws IOException {
    return base.isEmpty();
  }

  @Override
  public boolean selects(Selection selection, String path, @Nullable Reading recorded) {
    return base.selects(selection, path, recorded);
  }

  @Override
  public Input lookAgain(Input earlier) {
    return base.lookAgain(earlier).as(earlier.variant());
  }

  @Override
  public Reading read(Input input, @Nullable Reading earlier) throws IOException {
    return base.read(input, earlier);
  }

  @Override
  public LocalInput open(Input input) throws IOException {
    return base.open(input);
  }

  @Override
  public boolean isGrouped() {
    return base.isGrouped();
  }

  @Override
  public boolean hasExactStamps() {
    return base.hasExactStamps();
  }

  @Override
  public boolean mustFetch(Input input, @Nullable Reading earlier) {
    return base.mustFetch(input, earlier);
  }

  @Override
  public void prefetch(Input input) {
    base.prefetch(input);
  }
}
