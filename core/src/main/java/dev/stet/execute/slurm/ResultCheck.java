package dev.stet.execute.slurm;

import dev.stet.dependency.JobDependencies;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.plan.DueItem;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.StagedFile;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks what a node made against the files as the coordinator sees them. */
public record ResultCheck(Source source, Destination destination, JobDependencies dependencies) {
  /**
   * Returns the reading to record under this machine's stamp, or null if the node saw other
   * content.
   *
   * @param sent the input as it was stamped here before the task was submitted
   */
  @Nullable Reading confirm(DueItem item, Input sent, RemoteReading remote, long submittedAt)
      throws IOException {
    Input now = source.lookAgain(sent);
    if (now.problem() != null || !now.stamp().sameMtime(remote.stamp())) {
      return null;
    }
    Reading reading = remote.reading(sent, submittedAt, item.lastReading());
    boolean disputed = item.reading() != null && !item.reading().sameContent(reading);
    if (now.stamp().sameStat(sent.stamp()) && !disputed && !reading.mayHideWrite()) {
      return reading;
    }
    try {
      Reading own = source.read(now, item.lastReading());
      return own.sameContent(reading) ? own : null;
    } catch (ChangedWhileReadException _) {
      return null;
    }
  }

  /** Whether all the files that a node staged show on this machine yet. */
  boolean areVisible(List<StagedFile> files) throws IOException {
    for (StagedFile file : files) {
      if (!destination.isVisible(file)) {
        return false;
      }
    }
    return true;
  }
}
