package dev.stet.plan;

import dev.stet.job.Option;
import java.util.List;

/**
 * How closely a survey looks.
 *
 * @param thorough whether every input and output is read, whatever the policy
 */
public record Inquiry(boolean thorough, boolean yes, boolean force, boolean allowDeletes) {
  public static final Inquiry ORDINARY = new Inquiry(false, false, false, false);
  public static final Inquiry THOROUGH = new Inquiry(true, false, false, false);

  public static Inquiry of(Option... options) {
    List<Option> given = List.of(options);
    return new Inquiry(
        false,
        given.contains(Option.YES),
        given.contains(Option.FORCE),
        given.contains(Option.ALLOW_DELETES));
  }
}
