package dev.stet.plan;

import dev.stet.fingerprint.Stamp;
import dev.stet.job.Check;
import dev.stet.manifest.Entry;
import dev.stet.report.Reason;
import dev.stet.store.GroupChanges;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import org.jspecify.annotations.Nullable;

/** The decisions on one item, as pure functions of its record, today's facts and the policy. */
final class Verdicts {
  private Verdicts() {}

  /** The reason for work that shows without reading the input, or null if there is none. */
  static @Nullable Reason withoutReading(
      Entry entry, Input input, CurrentRecipe recipe, boolean force) {
    Entry.Made made = entry.made();
    if (force || entry.forced()) {
      return Reason.FORCED;
    }
    if (entry.status() == Entry.Status.UNFINISHED) {
      return Reason.RETRY;
    }
    if (made == null) {
      return Reason.NEW;
    }
    if (!recipe.matches(made)) {
      return Reason.RECIPE;
    }
    if (input.problem() != null) {
      return Reason.CONTENT;
    }
    if (input.isGroup()
        && made.reading().stamp().members() != input.stamp().members()
        && GroupChanges.of(made.reading(), input).describe() != null) {
      return Reason.MEMBERS;
    }
    return made.reading().stamp().size() == input.stamp().size() ? null : Reason.SIZE;
  }

  static boolean mustRead(Reading recorded, Stamp stamp, CheckPolicy policy) {
    return !recorded.vouchesFor(stamp, policy.check()) || isOverdue(recorded.readAt(), policy);
  }

  /** Whether the audit's period has passed without a read. */
  static boolean isOverdue(long readAt, CheckPolicy policy) {
    return Reading.isOverdue(readAt, policy.now(), policy.auditMillis());
  }

  /** Whether the reason says that the input differs, which an earlier step may yet change. */
  static boolean isOfInput(Reason reason) {
    return reason == Reason.SIZE || reason == Reason.CONTENT || reason == Reason.MEMBERS;
  }

  /**
   * Whether a reading that found the same content is worth recording. An unsettled reading of the
   * same stamp is not, because the date of the older reading is what will settle that stamp.
   */
  static boolean worthSaving(Reading recorded, Reading fresh, Check check) {
    boolean restamped =
        check == Check.STAT
            ? !recorded.stamp().sameStat(fresh.stamp())
            : !recorded.stamp().sameMtime(fresh.stamp());
    return restamped || fresh.vouchesFor(fresh.stamp(), check);
  }
}
