package dev.stet.plan;

import dev.stet.dependency.Change;
import dev.stet.files.Names;
import dev.stet.manifest.Entry;
import dev.stet.process.Effort;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.GroupChanges;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import dev.stet.store.Upstream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An item that needs work.
 *
 * @param entry its record, or a waiting entry if it has none
 * @param reading the input's digest, if examining it took a read
 * @param note a detail of the reason
 * @param change the change of a dependency that is the reason, or null
 * @param deferred whether the input may still be arriving
 * @param waitsFor the unfinished work that keeps it from running, or null
 * @param unconfirmed whether it has only a new stamp, so that it is fresh if its content is as
 *     recorded
 */
public record DueItem(
    Input input,
    Entry entry,
    Reason reason,
    @Nullable Reading reading,
    @Nullable String note,
    @Nullable Change change,
    boolean deferred,
    @Nullable Upstream waitsFor,
    boolean unconfirmed)
    implements Finding {
  public static final String REWROTE_INPUT =
      "the command rewrote its own input. This item does not run again until the input or the recipe changes, or with --force. Have the command write to {out}, or work on a copy.";

  public DueItem(
      Input input,
      Entry entry,
      Reason reason,
      @Nullable Reading reading,
      @Nullable String note,
      boolean deferred) {
    this(input, entry, reason, reading, note, null, deferred, null, false);
  }

  /** An item with a new stamp, whose attempt compares its content before any command runs. */
  static DueItem ifContentDiffers(Input input, Entry entry, boolean deferred) {
    return new DueItem(input, entry, Reason.CONTENT, null, null, null, deferred, null, true);
  }

  DueItem because(Change cause) {
    return new DueItem(input, entry, reason, reading, note, cause, deferred, waitsFor, unconfirmed);
  }

  public String key() {
    return input.key();
  }

  /** The same item with another version of its input, which has not been read. */
  public DueItem with(Input other) {
    return new DueItem(other, entry, reason, null, note, change, deferred, waitsFor, unconfirmed);
  }

  /** The same item with a reading of its input, unless that is null. */
  public DueItem read(@Nullable Reading found) {
    return found == null
        ? this
        : new DueItem(input, entry, reason, found, note, change, deferred, waitsFor, unconfirmed);
  }

  /** The same item, whose command runs even if its content turns out to be as recorded. */
  public DueItem confirmed() {
    return new DueItem(input, entry, reason, reading, note, deferred);
  }

  public DueItem waitingFor(Upstream cause) {
    return new DueItem(
        input,
        entry,
        reason,
        reading,
        note == null || reason == Reason.UPSTREAM ? cause.note() : note,
        change,
        false,
        cause,
        false);
  }

  /** The latest reading of the input, which may show that its stamp has settled. */
  public @Nullable Reading lastReading() {
    return reading != null || entry.made() == null ? reading : entry.made().reading();
  }

  /** What the listener is told of an item for which no command ran. */
  public Item report(Result result, List<String> outputs, @Nullable String detail) {
    return report(result, outputs, 0, Effort.NONE, detail, null);
  }

  public Item report(
      Result result,
      List<String> outputs,
      long millis,
      Effort effort,
      @Nullable String detail,
      @Nullable Failure failure) {
    return new Item(
        input.path(),
        reason,
        result,
        input.stamp().size(),
        outputs,
        Duration.ofMillis(millis),
        effort.usage(),
        effort.tries(),
        effort.wroteErrors(),
        Optional.ofNullable(detail),
        Optional.ofNullable(failure),
        "",
        ItemKey.each(key()));
  }

  /** What the listener is told of a recorded input that is gone. */
  public static Item reportGone(
      Entry entry, Result result, @Nullable String detail, @Nullable Failure failure) {
    return new Item(
        ItemKey.path(entry.key()),
        Reason.GONE,
        result,
        entry.size(),
        entry.outputNames(),
        Duration.ZERO,
        Usage.NONE,
        0,
        false,
        Optional.ofNullable(detail),
        Optional.ofNullable(failure),
        "",
        ItemKey.each(entry.key()));
  }

  /** Orders items by path, with retries last. */
  public static int inOrderOfWork(DueItem one, DueItem other) {
    int retries = Boolean.compare(one.isRetry(), other.isRetry());
    return retries != 0 ? retries : Names.PATH_ORDER.compare(one.key(), other.key());
  }

  /** Whether the input is as its command left it after rewriting it, so that no command may run. */
  public boolean isHeld() {
    Entry.Rewrite rewrite = entry.rewrite();
    return reason == Reason.RETRY
        && rewrite != null
        && reading != null
        && reading.whole().equals(rewrite.content());
  }

  boolean isRetry() {
    return entry.status() == Entry.Status.UNFINISHED;
  }

  /** The recorded members that its group no longer has. */
  public List<String> lostMembers() {
    return entry.made() == null || !input.isGroup()
        ? List.of()
        : GroupChanges.of(entry.made().reading(), input).removed();
  }
}
