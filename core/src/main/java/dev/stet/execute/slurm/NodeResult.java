package dev.stet.execute.slurm;

import dev.stet.execute.Outcome;
import dev.stet.files.Names;
import dev.stet.manifest.DependencyCodec;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.plan.DueItem;
import dev.stet.process.Effort;
import dev.stet.report.Failure;
import dev.stet.report.Result;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.StagedFile;
import java.nio.file.Path;

/** What a node tells the coordinator of one item. Paths are sent relative to the staging folder. */
sealed interface NodeResult {
  /** {@code reading} is what the node read, which the coordinator has yet to confirm. */
  record Staged(Outcome.Made made, RemoteReading reading) implements NodeResult {}

  record NotMade(Outcome.Failed failed) implements NodeResult {}

  record Postponed(String why) implements NodeResult {}

  /** The node does not see the input as the coordinator did, and ran nothing. */
  record InputDiffers() implements NodeResult {}

  default void pack(Packer to, Path staging) {
    switch (this) {
      case Staged(Outcome.Made made, RemoteReading reading) -> {
        reading.pack(to.count(0));
        to.text(made.folder() == null ? "" : Names.under(staging, made.folder()));
        to.list(made.files(), file -> pack(file, staging, to));
        pack(made.effort(), to.count(made.millis()));
        DependencyCodec.write(to.text(made.facts()), made.dependencies());
      }
      case NotMade(Outcome.Failed failed) -> {
        Failure failure = failed.failure();
        to.count(1).text(failure.error()).text(failure.command()).text(failure.log());
        pack(failed.effort(), to.count(failed.millis()));
        to.truth(failed.diskFull())
            .optional(failed.rewritten(), to::digest)
            .truth(failed.refused());
      }
      case Postponed(String why) -> to.count(2).text(why);
      case InputDiffers _ -> to.count(3);
    }
  }

  private static void pack(StagedFile file, Path staging, Packer to) {
    to.output(file.output()).text(Names.under(staging, file.path()));
    to.truth(file.unchanged()).text(file.upload());
  }

  private static void pack(Effort effort, Packer to) {
    to.usage(effort.usage()).count(effort.tries());
    to.truth(effort.outOfMemory()).truth(effort.wroteErrors()).text(effort.log());
  }

  /** {@code input} is the item's input as it was stamped before the time {@code submittedAt}. */
  static NodeResult unpack(
      Unpacker from, Path staging, DueItem item, Input input, long submittedAt) {
    return switch (from.smallCount()) {
      case 0 -> {
        RemoteReading remote = RemoteReading.unpack(from);
        Reading reading = remote.reading(input, submittedAt, item.lastReading());
        yield new Staged(unpackMade(from, staging, item, reading), remote);
      }
      case 1 -> new NotMade(unpackFailed(from, item));
      case 2 -> new Postponed(from.text());
      default -> new InputDiffers();
    };
  }

  private static Outcome.Made unpackMade(
      Unpacker from, Path staging, DueItem item, Reading reading) {
    String folder = from.text();
    return new Outcome.Made(
        item,
        reading,
        folder.isEmpty() ? null : Names.resolve(staging, folder),
        from.list(() -> unpackFile(from, staging)),
        from.count(),
        unpackEffort(from),
        from.text(),
        Result.PROCESSED,
        DependencyCodec.found(from));
  }

  private static Outcome.Failed unpackFailed(Unpacker from, DueItem item) {
    return new Outcome.Failed(
        item,
        new Failure(from.text(), from.text(), from.text()),
        from.count(),
        unpackEffort(from),
        from.truth(),
        from.truth() ? from.digest() : null,
        from.truth());
  }

  private static StagedFile unpackFile(Unpacker from, Path staging) {
    return new StagedFile(
        from.output(), Names.resolve(staging, from.text()), from.truth(), from.text());
  }

  private static Effort unpackEffort(Unpacker from) {
    return new Effort(from.usage(), from.smallCount(), from.truth(), from.truth(), from.text());
  }
}
