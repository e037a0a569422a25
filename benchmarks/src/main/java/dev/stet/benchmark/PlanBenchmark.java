package dev.stet.benchmark;

import dev.stet.Job;
import dev.stet.Stet;
import dev.stet.job.Check;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The time of a whole plan over many unchanged files, under each policy. The state is local. */
public class PlanBenchmark extends Profiled {
  @Param public Check check = Check.HASH;

  private Path src = Path.of("");
  private Path state = Path.of("");
  private List<Path> read = List.of();

  @Setup
  public void create() throws IOException {
    src = profile.files(profile.manyFiles(), 4);
    state = Files.createTempDirectory(Profile.WARM.folder("plans"), "state");
    // A stamp is trusted once it has been seen twice, some time apart.
    job(Duration.ZERO).apply();
    job(Duration.ofMinutes(1)).apply();
    read = Profile.filesIn(check == Check.HASH ? src : state);
  }

  @Setup(Level.Invocation)
  public void forget() throws IOException, InterruptedException {
    profile.forgetContent(read);
    profile.forgetStamps();
  }

  @Benchmark
  public Summary plan() {
    Summary summary = job(Duration.ofMinutes(2)).plan().summary();
    if (summary.todo() > 0 || (check == Check.MTIME && summary.bytesRead() > 0)) {
      throw new IllegalStateException("the files are not settled: " + summary);
    }
    return summary;
  }

  private Stet job(Duration later) {
    return Stet.of(
        Job.from(src)
            .state(state)
            .check(check)
            .audit(Duration.ZERO)
            .clock(Clock.offset(Clock.systemUTC(), later))
            .action("1", _ -> {})
            .build());
  }
}
