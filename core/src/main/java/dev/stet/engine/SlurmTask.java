package dev.stet.engine;

import dev.stet.dependency.OtherSteps;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Slots;
import dev.stet.execute.slurm.NodeWork;
import dev.stet.manifest.Manifest;
import dev.stet.plan.PathClaims;
import dev.stet.plan.Reporter;
import dev.stet.plan.RunOptions;
import dev.stet.process.Cancellation;
import dev.stet.store.Listing;
import dev.stet.store.bucket.BucketConnections;
import dev.stet.store.s3.Connections;
import java.io.IOException;
import java.nio.file.Path;

/** The entry point of a Slurm task's JVM. */
final class SlurmTask {
  private SlurmTask() {}

  /** Takes the array's folder and the task's index. */
  static void main(String[] arguments) throws IOException, InterruptedException {
    try (BucketConnections buckets = new BucketConnections(Connections::toS3, "task")) {
      NodeWork.serve(
          Path.of(arguments[0]),
          Integer.parseInt(arguments[1]),
          (settings, listener) -> {
            CheckedJob checked = CheckedJob.of(settings);
            return () -> {
              Reporter reporter = new Reporter(listener);
              Stores stores = new Stores(checked, Listing::new, buckets, reporter);
              JobContext context =
                  new JobContext(
                      new Manifest(settings.state()),
                      stores,
                      new SharedFiles(),
                      OtherSteps.NONE,
                      new PathClaims(),
                      new Slots().ofStep(settings, 0),
                      new Cancellation(),
                      RunOptions.NONE,
                      null,
                      null,
                      null);
              OpenJob job =
                  new OpenJob(checked, checked.probe(), context, reporter, reporter::warn);
              LiveRun live = LiveRun.startOnNode(Path.of(arguments[0]), reporter.meter());
              return new NodeWork.Node(
                  job.recipe(),
                  stores.readers,
                  new JobWork(job, checked, context, reporter).localExecutor(),
                  () -> {
                    live.close();
                    stores.close();
                    job.close();
                  });
            };
          });
    }
  }
}
