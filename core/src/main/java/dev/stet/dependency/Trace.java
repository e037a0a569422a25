package dev.stet.dependency;

import dev.stet.report.Tracing;
import java.util.List;

/**
 * What a trace saw.
 *
 * @param accesses in order. Each use of a path is there once, except that each listing is.
 * @param interrupted whether a signal may have failed a call that would have worked untraced
 */
public record Trace(List<Access> accesses, Tracing tracing, boolean interrupted) {
  public static final Trace OFF = new Trace(List.of(), Tracing.OFF, false);
}
