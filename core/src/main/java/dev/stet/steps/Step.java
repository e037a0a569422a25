package dev.stet.steps;

import dev.stet.job.StetException;
import dev.stet.records.RecordJob;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A job as a part of a pipeline. A plain job is one step without a name.
 *
 * @param settings those of a record job hold only its needs
 * @param records null for a file job
 * @param locate adds the file and line to a complaint about one of its keys
 */
public record Step(
    String name,
    Settings settings,
    @Nullable RecordJob records,
    UnaryOperator<StetException> locate) {
  public List<String> from() {
    return settings.get(Keys.FROM);
  }

  public List<String> needs() {
    return settings.get(Keys.NEEDS);
  }

  /** The steps that it waits for directly. */
  public List<String> before() {
    List<String> all = new ArrayList<>(from());
    all.addAll(needs());
    return all;
  }

  public boolean isRecordJob() {
    return records != null;
  }

  public Step with(Settings other) {
    return new Step(name, other, records, locate);
  }

  /** The same fault, saying which step it is of. */
  public StetException blame(StetException fault) {
    return name.isEmpty()
        ? fault
        : new StetException(
            fault.kind(), "step " + name + ": " + locate.apply(fault).getMessage(), fault);
  }
}
