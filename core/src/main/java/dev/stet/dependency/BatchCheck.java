package dev.stet.dependency;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether dependencies stayed the same until their commands ended. It looks at each once for
 * a whole batch.
 */
public final class BatchCheck {
  /** Why a result is void, and whether a second try may fare better. */
  public record Objection(String why, boolean mayPass) {}

  private final JobDependencies job;
  private final DependencyFiles files;
  private final boolean lastTry;
  private final Map<String, Dependency> now = new ConcurrentHashMap<>();

  /** A worker's items share the very same facts, which may be thousands. */
  private final Set<Dependency> passed =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  /** Make it once the last command of the batch has ended. */
  public BatchCheck(JobDependencies job, boolean lastTry) {
    this.job = job;
    this.lastTry = lastTry;
    files = job.files;
  }

  static String keptChanging(String name) {
    return "its dependency "
        + name
        + " changed during each of two tries. If the outputs do not depend on it, leave it out with a !GLOB in depends.";
  }

  /** How many dependencies it has looked at. */
  public int size() {
    return now.size();
  }

  /**
   * Returns null if the result stands. {@code changed} words the objection to a dependency that
   * differs.
   */
  public @Nullable Objection judge(
      FoundDependencies found, Dependencies recorded, UnaryOperator<String> changed) {
    for (Dependency fact : found.all()) {
      if (!mustStay(fact) || passed.contains(fact)) {
        continue;
      }
      Dependency today = lookAt(fact);
      if (job.rules.isKept(today)) {
        return new Objection(
            job.rules.describeKept(fact)
                + ". Bring that input back, or change the command so that it does not read the file.",
            false);
      }
      if (!stayed(fact, today)) {
        return new Objection(changed.apply(files.paths.show(fact.name())), true);
      }
      passed.add(fact);
    }
    // A file that the item only read before was probably edited. If it changes again, the command
    // writes it.
    if (!lastTry && !found.maybeEdited().isEmpty()) {
      for (Dependency was : recorded.all(job.sets)) {
        if (was.isFile() && found.maybeEdited().contains(was.name())) {
          return new Objection(changed.apply(files.paths.show(was.name())), true);
        }
      }
    }
    return null;
  }

  public @Nullable Objection judge(FoundDependencies found, Dependencies recorded) {
    return judge(found, recorded, BatchCheck::keptChanging);
  }

  /** What another machine found, under this machine's stamps, since the next plan is made here. */
  public FoundDependencies fromNode(FoundDependencies found) {
    for (String name : found.written()) {
      job.own.noteWritten(files.paths.path(name), false);
    }
    List<Dependency> named = found.named().stream().map(this::fromNode).toList();
    List<Dependency> others = found.others().stream().map(this::fromNode).toList();
    return job.withVariables(found.with(named, others));
  }

  private Dependency fromNode(Dependency fact) {
    Dependency unstamped = fact.with(fact.kind(), fact.value());
    if (!mustStay(fact)) {
      Dependency ours = files.current(unstamped);
      if (fact.isSystem() && !ours.agreesWith(unstamped)) {
        job.sawOtherSystem = true;
      }
      return ours;
    }
    Dependency here = lookAt(unstamped);
    return here.agreesWith(unstamped) ? here : unstamped;
  }

  /**
   * A change that is only in doubt is left to the next run, since the fact is from before the
   * command.
   */
  private boolean mustStay(Dependency fact) {
    return !files.goesByStamp(fact)
        && (fact.isState()
            || fact.kind() == Dependency.Kind.NAMES
            || fact.kind() == Dependency.Kind.LINK
            || fact.kind() == Dependency.Kind.SIDECARS
            || fact.kind() == Dependency.Kind.PROGRAM);
  }

  private boolean stayed(Dependency fact, Dependency today) {
    String path = files.paths.path(fact.name());
    if (fact.isSameVersion(today) || (!fact.isListing() && job.own.wasWritten(path))) {
      return true;
    }
    // A file that was written and is the same again may have differed while the command ran.
    return fact.agreesWith(today)
        ? job.own.wasTouched(path)
        : job.rules.compare(fact, today).stream().noneMatch(Change::isCertain);
  }

  private Dependency lookAt(Dependency fact) {
    return now.computeIfAbsent(fact.key(), _ -> files.observeAgain(fact))
        .as(fact.name(), fact.role());
  }
}
