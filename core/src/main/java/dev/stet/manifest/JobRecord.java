package dev.stet.manifest;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is recorded of the job as a whole.
 *
 * @param mounts the paths below {@code src} that were mount points
 * @param afterDone the id of the {@code after} line that last succeeded, or 0 if a try is owed
 * @param afterInputs the id of the outputs and files that the line then had
 * @param auditedAt the time up to which the audit has read its share, or 0
 * @param owner the job that this state belongs to; null until a job has claimed it
 * @param namesOfOut where the recorded outputs are: the absolute path or address of {@code out},
 *     and for a folder also a relative path, which a move of the whole project keeps. It is empty
 *     until a job has claimed the state.
 * @param upgraded whether all that an earlier release stored has been converted
 */
public record JobRecord(
    Set<String> mounts,
    long afterDone,
    long afterInputs,
    long auditedAt,
    @Nullable Owner owner,
    List<String> namesOfOut,
    boolean upgraded) {
  static final JobRecord NONE = new JobRecord(Set.of(), 0, 0, 0, null, List.of(), false);

  /**
   * Where a job is defined and where its inputs are.
   *
   * @param fromState the path of the job's folder from the state folder, which a move of the whole
   *     project keeps
   * @param directory the absolute path of the job's folder
   * @param jobFile the job file's name in that folder; empty for a job without a file
   * @param src the absolute path of its inputs
   */
  public record Owner(String fromState, String directory, String jobFile, String src) {
    /** Written out because the generated equals takes a new JVM milliseconds to link. */
    public boolean sameAs(@Nullable Owner other) {
      return other != null
          && fromState.equals(other.fromState)
          && directory.equals(other.directory)
          && jobFile.equals(other.jobFile)
          && src.equals(other.src);
    }
  }

  /** Written out because the generated equals takes a new JVM milliseconds to link. */
  boolean sameAs(JobRecord other) {
    return afterDone == other.afterDone
        && afterInputs == other.afterInputs
        && auditedAt == other.auditedAt
        && upgraded == other.upgraded
        && mounts.equals(other.mounts)
        && namesOfOut.equals(other.namesOfOut)
        && (owner == null ? other.owner == null : owner.sameAs(other.owner));
  }

  public JobRecord withAfter(long line, long inputs) {
    return new JobRecord(mounts, line, inputs, auditedAt, owner, namesOfOut, upgraded);
  }

  public JobRecord withSurvey(Set<String> mountPoints, long auditedUntil) {
    return new JobRecord(
        mountPoints, afterDone, afterInputs, auditedUntil, owner, namesOfOut, upgraded);
  }

  public JobRecord withOwner(Owner job) {
    return new JobRecord(mounts, afterDone, afterInputs, auditedAt, job, namesOfOut, upgraded);
  }

  public JobRecord withOut(List<String> names) {
    return new JobRecord(mounts, afterDone, afterInputs, auditedAt, owner, names, upgraded);
  }

  public JobRecord withUpgraded(boolean whole) {
    return new JobRecord(mounts, afterDone, afterInputs, auditedAt, owner, namesOfOut, whole);
  }
}
