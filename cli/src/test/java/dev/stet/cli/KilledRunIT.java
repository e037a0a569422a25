package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class KilledRunIT extends InProject {
  private List<Object> outcomes() throws Exception {
    return ok("stet report --json").lines("run").stream()
        .<Object>map(run -> run.get("outcome"))
        .toList();
  }

  /** Starts a run that finishes two items and waits in the third, and has saved those counts. */
  private Process startAndSave() throws Exception {
    fill(2, "longer than the last input");
    write("data/z.txt", "WAIT");
    Process run = startWaiting("apply -j 1");
    // The copy has no lock, and so shows what a kill at this moment would leave.
    String look = "rm -rf copy; cp -r output/.stet copy; stet report --state copy";
    Outside.until("the counts are saved", () -> sh(look).out().contains("2 processed"));
    return run;
  }

  @Test
  void aKilledRunShowsInEveryFormAndStaysAfterLaterRuns() throws Exception {
    Process run = startAndSave();
    assertThat(ok("stet report").out()).contains("In progress").doesNotContain("cut off");
    run.destroyForcibly().waitFor();

    assertThat(ok("stet report").out())
        .contains("Last run: ", "cut off", "3 to process", "2 processed", "f01.txt")
        .doesNotContain("In progress", "No run");
    assertThat(ok("stet report -q").out()).contains("cut off");
    assertThat(ok("stet report --html -").out()).contains("cut off", "f01.txt");
    assertThat(ok("stet report --prometheus -").out())
        .containsPattern("outcome=\"interrupted\"} 1\n")
        .containsPattern("stet_last_run_success\\{.*} 0\n");
    Ran json = ok("stet report --json").counts("processed", 2);
    Instant started = Instant.parse(String.valueOf(json.summary().get("started")));

    ok("touch go; stet apply --json").counts("processed", 1);
    ok("stet apply");
    assertThat(outcomes()).containsExactly("interrupted", "done", "done");
    assertThat(ok("stet report --run 3").out()).contains("cut off", "2 processed", "f01.txt");
    assertThat(ok("stet report --prometheus -").out())
        .containsPattern("interrupted_timestamp_seconds\\{.*} " + started.getEpochSecond());
    assertThat(root.resolve("output/.stet/started.d")).doesNotExist();
  }

  @Test
  void eachKilledRunCountsOnceAndTheRunInProgressNotAtAll() throws Exception {
    write("data/z.txt", "WAIT");
    startWaiting("apply").destroyForcibly().waitFor();
    startWaiting("apply").destroyForcibly().waitFor();
    Process third = startWaiting("apply");
    assertThat(outcomes()).containsExactly("interrupted", "interrupted");
    ok("cp -r output/.stet/started.d left; touch go");
    assertThat(third.waitFor()).isZero();

    // A kill between adding the runs to the history and removing their files leaves this.
    Files.move(root.resolve("left"), root.resolve("output/.stet/started.d"));
    assertThat(outcomes()).containsExactly("interrupted", "interrupted", "done");
    ok("stet apply");
    assertThat(outcomes()).containsExactly("interrupted", "interrupted", "done", "done");
  }

  @Test
  void eachStepOfAKilledPipelineShowsItsCountsAndItsTimeSoFar() throws Exception {
    write(
        "stet.toml",
        "[steps.one]\n" + JOB + "[steps.two]\nfrom = 'one'\nout = 'two'\nshell = 'cp {in} {out}'");
    fill(2, "input");
    write("data/z.txt", "WAIT");
    Process run = startWaiting("apply -j 3");
    String look = "rm -rf copy; cp -r .stet copy; stet report --state copy";
    Outside.until("the counts are saved", () -> sh(look).out().contains("4 processed"));
    run.destroyForcibly().waitFor();
    assertThat(ok("stet report").out())
        .contains("cut off", "one: 2 processed", "two: 2 processed")
        .doesNotContain("(-");
  }

  @Test
  void aRunWhoseCountsWereLostStillShowsWhenItStarted() throws Exception {
    write("output/.stet/started.d/1800000000000", "\0".repeat(100));
    assertThat(ok("stet report --json").summary())
        .containsEntry("started", "2027-01-15T08:00:00Z")
        .containsEntry("outcome", "interrupted");
  }
}
