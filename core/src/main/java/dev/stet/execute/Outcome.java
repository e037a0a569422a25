package dev.stet.execute;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.BatchCheck;
import dev.stet.dependency.FoundDependencies;
import dev.stet.files.Causes;
import dev.stet.fingerprint.Digest;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputRules;
import dev.stet.process.Effort;
import dev.stet.report.Failure;
import dev.stet.report.Result;
import dev.stet.store.Input;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import dev.stet.store.Reading;
import dev.stet.store.StagedFile;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** What an executor tells the thread that writes the manifest. */
public sealed interface Outcome {
  /** An outcome that ends one item's attempt. */
  sealed interface OfItem extends Outcome {
    DueItem item();
  }

  /**
   * The outcomes of those items for which no command may run. Their input is still arriving, or a
   * command has rewritten it. With {@code each}, one input has several items.
   */
  static List<OfItem> withoutCommand(List<DueItem> items) {
    Map<String, Digest> rewritten = new HashMap<>();
    for (DueItem item : items) {
      if (item.isHeld()) {
        rewritten.put(item.input().path(), requireNonNull(item.entry().rewrite()).content());
      }
    }
    List<OfItem> outcomes = new ArrayList<>();
    for (DueItem item : items) {
      if (item.deferred()) {
        outcomes.add(new Deferred(item, InputRules.ARRIVING));
      } else if (rewritten.containsKey(item.input().path())) {
        outcomes.add(Failed.byRewriting(item, rewritten.get(item.input().path())));
      }
    }
    return outcomes;
  }

  /** The outcome of an item whose result does not stand, because of a dependency. */
  static Outcome ofObjection(DueItem item, BatchCheck.Objection objection) {
    return objection.mayPass()
        ? new Voided(item, objection.why())
        : Failed.refused(item, objection.why());
  }

  /**
   * The command went well.
   *
   * @param folder where its outputs are staged; null for a job without {@code out}
   */
  record Made(
      DueItem item,
      Reading reading,
      @Nullable Path folder,
      List<StagedFile> files,
      long millis,
      Effort effort,
      String facts,
      Result result,
      FoundDependencies dependencies)
      implements OfItem {
    public Made with(List<StagedFile> staged) {
      return new Made(item, reading, folder, staged, millis, effort, facts, result, dependencies);
    }

    /** The same result, for an item whose input is known otherwise. */
    public Made with(DueItem known, Reading read) {
      return new Made(known, read, folder, files, millis, effort, facts, result, dependencies);
    }

    public Made with(FoundDependencies found) {
      return new Made(item, reading, folder, files, millis, effort, facts, result, found);
    }

    public List<Output> outputs() {
      return files.stream().map(StagedFile::output).toList();
    }
  }

  /**
   * The item has no new result.
   *
   * @param rewritten null unless the command rewrote its input. It is then the content on which the
   *     command must not run again.
   * @param refused whether stet itself objects to the item, as it would again after a pause
   */
  record Failed(
      DueItem item,
      Failure failure,
      long millis,
      Effort effort,
      boolean diskFull,
      @Nullable Digest rewritten,
      boolean refused)
      implements OfItem {
    public Failed(
        DueItem item,
        Failure failure,
        long millis,
        Effort effort,
        boolean diskFull,
        @Nullable Digest rewritten) {
      this(item, failure, millis, effort, diskFull, rewritten, false);
    }

    public Failed(DueItem item, Failure failure, long millis, boolean diskFull) {
      this(item, failure, millis, Effort.NONE, diskFull, null);
    }

    /** Whether another try in this run is safe, and may fare better. */
    public boolean mayPass() {
      return rewritten == null && !diskFull;
    }

    /** Whether the same may fare better after a pause. */
    boolean isWorthRetry() {
      return mayPass() && !refused;
    }

    /** The same failure, as that of the item's try with this number. */
    Failed inTry(int number) {
      return new Failed(
          item, failure, millis, effort.withTries(number), diskFull, rewritten, refused);
    }

    /** A failure that no command has a part in, and that no pause would mend. */
    public static Failed refused(DueItem item, String why) {
      return new Failed(item, new Failure(why, "", ""), 0, Effort.NONE, false, null, true);
    }

    /** The input is not taken as it is now. One that cannot be read may be back after a pause. */
    static Failed refused(DueItem item, Input input, String why) {
      boolean isBroken =
          input.problem() != null
              || input.group().stream().anyMatch(member -> member.problem() != null);
      return isBroken ? because(item, why) : refused(item, why);
    }

    /** A failure that no command has a part in. */
    public static Failed because(DueItem item, String why) {
      return new Failed(item, new Failure(why, "", ""), 0, false);
    }

    /** {@code content} is null if another item of the same input rewrote it. */
    public static Failed byRewriting(DueItem item, @Nullable Digest content) {
      return new Failed(
          item, new Failure(DueItem.REWROTE_INPUT, "", ""), 0, Effort.NONE, false, content, true);
    }

    public static Failed by(DueItem item, String doing, IOException error) {
      return new Failed(
          item,
          new Failure(doing + " " + Causes.describe(error), "", ""),
          0,
          error instanceof Publisher.NoRoomException || Causes.isFullDisk(error));
    }
  }

  /**
   * Something changed under the command, so that its result says nothing. The executor tries once
   * more, and then fails the item for this reason. It never passes this outcome on.
   */
  record Voided(DueItem item, String why) implements Outcome {}

  /** The command used a file that another step has yet to make, so its result says nothing. */
  record Waiting(DueItem item, Upstream cause) implements Outcome {}

  /** The input of an unconfirmed item has its recorded content, so no command ran. */
  record Unchanged(DueItem item, Reading reading) implements Outcome {}

  record Deferred(DueItem item, String why) implements OfItem {
    public static Deferred byMaxTime(DueItem item) {
      return new Deferred(item, "max-time is up");
    }
  }

  /** The item's command waits until the manifest says durably that the item is no longer fresh. */
  record Intent(DueItem item, CountDownLatch recorded) implements Outcome {}

  /**
   * A worker failed at the end of its input, so its work on these items is in doubt. This comes
   * after the outcomes of those items.
   */
  record WorkerFailed(List<DueItem> items, Failure failure) implements Outcome {
    public List<Failed> failures() {
      return items.stream().map(item -> new Failed(item, failure, 0, false)).toList();
    }
  }

  /** The run cannot go on. */
  record Stopped(Throwable cause) implements Outcome {}

  /** Nothing more will come. */
  record End() implements Outcome {}
}
