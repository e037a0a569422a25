package dev.stet.execute.slurm;

import dev.stet.dependency.FoundDependencies;
import dev.stet.execute.Outcome;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.DependencyCodec;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.plan.DueItem;
import dev.stet.process.Effort;
import dev.stet.report.Failure;
import dev.stet.report.Usage;
import dev.stet.store.StagedFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node tells the coordinator of one item. Paths are sent relative to the staging folder. */
sealed interface NodeResult {
  record Staged(
      RemoteReading reading,
      @Nullable Path folder,
      List<StagedFile> files,
      long millis,
      Effort effort,
      String facts,
      FoundDependencies dependencies)
      implements NodeResult {}

  record NotMade(
      Failure failure,
      long millis,
      Effort effort,
      boolean diskFull,
      @Nullable Digest rewritten,
      boolean refused)
      implements NodeResult {
    NotMade(Outcome.Failed failed) {
      this(
          failed.failure(),
          failed.millis(),
          failed.effort(),
          failed.diskFull(),
          failed.rewritten(),
          failed.refused());
    }

    Outcome.Failed of(DueItem item) {
      return new Outcome.Failed(item, failure, millis, effort, diskFull, rewritten, refused);
    }
  }

  record Postponed(String why) implements NodeResult {}

  /** The node does not see the input as the coordinator did, and ran nothing. */
  record InputDiffers() implements NodeResult {}

  default void pack(Packer to, Path staging) {
    switch (this) {
      case Staged made -> {
        made.reading.pack(to.count(0));
        to.text(made.folder == null ? "" : Names.under(staging, made.folder));
        to.count(made.files.size());
        for (StagedFile file : made.files) {
          to.output(file.output())
              .text(Names.under(staging, file.path()))
              .truth(file.unchanged())
              .text(file.upload());
        }
        pack(made.effort, to.count(made.millis));
        DependencyCodec.write(to.text(made.facts), made.dependencies);
      }
      case NotMade failed -> {
        Failure failure = failed.failure;
        to.count(1).text(failure.error()).text(failure.command()).text(failure.log());
        pack(failed.effort, to.count(failed.millis));
        to.truth(failed.diskFull).truth(failed.rewritten != null);
        if (failed.rewritten != null) {
          to.digest(failed.rewritten);
        }
        to.truth(failed.refused);
      }
      case Postponed(String why) -> to.count(2).text(why);
      case InputDiffers _ -> to.count(3);
    }
  }

  private static void pack(Effort effort, Packer to) {
    to.count(effort.usage().peakBytes()).count(effort.usage().cpu().toMillis());
    to.count(effort.tries()).truth(effort.outOfMemory()).truth(effort.wroteErrors());
    to.text(effort.log());
  }

  static NodeResult unpack(Unpacker from, Path staging) {
    return switch (from.smallCount()) {
      case 0 -> unpackMade(from, staging);
      case 1 ->
          new NotMade(
              new Failure(from.text(), from.text(), from.text()),
              from.count(),
              unpackEffort(from),
              from.truth(),
              from.truth() ? from.digest() : null,
              from.truth());
      case 2 -> new Postponed(from.text());
      default -> new InputDiffers();
    };
  }

  private static Staged unpackMade(Unpacker from, Path staging) {
    RemoteReading reading = RemoteReading.unpack(from);
    String folder = from.text();
    List<StagedFile> files = new ArrayList<>();
    for (int left = from.smallCount(); left > 0; left--) {
      files.add(
          new StagedFile(
              from.output(), Names.resolve(staging, from.text()), from.truth(), from.text()));
    }
    return new Staged(
        reading,
        folder.isEmpty() ? null : Names.resolve(staging, folder),
        files,
        from.count(),
        unpackEffort(from),
        from.text(),
        DependencyCodec.found(from));
  }

  private static Effort unpackEffort(Unpacker from) {
    Usage usage = new Usage(from.count(), Duration.ofMillis(from.count()));
    return new Effort(usage, from.smallCount(), from.truth(), from.truth(), from.text());
  }
}
