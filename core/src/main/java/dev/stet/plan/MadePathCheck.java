package dev.stet.plan;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.MadeFiles;
import dev.stet.store.MadePath;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the paths that each item of a step writes, where any step writes in place. */
public final class MadePathCheck {
  private final Settings job;
  private final MadeFiles made;
  private final InputScope scope;
  private final Destination destination;
  private final PathClaims claims;
  private final String out;
  private final String src;

  private MadePathCheck(
      Settings job, MadeFiles made, InputScope scope, Destination destination, PathClaims claims) {
    this.job = job;
    this.made = made;
    this.scope = scope;
    this.destination = destination;
    this.claims = claims;
    out = Names.whole(RealPaths.orAsGiven(destination.locate("")));
    src = Names.whole(RealPaths.orAsGiven(scope.source().locate("")));
  }

  /** Begins the check of all items. It is null for a step whose paths are its own in any case. */
  public static @Nullable MadePathCheck begin(
      Settings job, MadeFiles made, InputScope scope, Destination destination, PathClaims claims) {
    if (made.isEmpty() || job.localOut().isEmpty()) {
      return null;
    }
    MadePathCheck check = new MadePathCheck(job, made, scope, destination, claims);
    claims.forget(job.get(Keys.STEP));
    return made.isInPlace() || made.othersWriteIn(check.out) ? check : null;
  }

  /** Claims the paths of an item, or stops the run if they are an input's or another item's. */
  void claim(Input input) {
    String key = input.key();
    List<MadePath> paths =
        made.isInPlace()
            ? made.absoluteOfItem(key)
            : List.of(MadePath.of(Glob.escape(destination.mainOutput(key))).within(out));
    for (MadePath path : paths) {
      if (!path.isSidecar()) {
        if (made.isInPlace() && job.readsFolder()) {
          checkApartFromInputs(input, path);
        }
        claims.claim(job.get(Keys.STEP), key, path, made.absolute("."));
      }
    }
  }

  /**
   * What to tell the user if files that stet did not make lie in a folder that the item's command
   * creates, or null. stet never deletes them, and a later command may read them.
   */
  @Nullable String straysOf(Entry entry) throws IOException {
    Set<String> strays =
        entry.status() == Entry.Status.DONE
            ? destination.straysAmong(entry.key(), entry.outputs())
            : Set.of();
    return strays.isEmpty()
        ? null
        : destination.describe(strays.iterator().next())
            + (strays.size() > 1 ? ", with " + (strays.size() - 1) + " more," : "")
            + " lies in a folder that a command creates, and stet has no record of it. It stays, so a later command may read it. If it is left from a run by hand, delete it.";
  }

  private void checkApartFromInputs(Input input, MadePath path) {
    for (Input each : input.inputs()) {
      String file = src + "/" + each.path();
      if (path.covers(file) || Names.isWithin(path.example(), file)) {
        throw StetException.invalid(
            "makes",
            "it matches the input "
                + each.path()
                + " or a part of it, which stet would move away while the command runs. Have the command write elsewhere.");
      }
    }
    String name =
        path.example().startsWith(src + "/") ? path.example().substring(src.length() + 1) : null;
    if (name != null
        && (scope.selection().selects(name)
            || (path.isFolder() && scope.selection().reaches(name)))) {
      throw StetException.invalid(
          "makes",
          ItemKey.show(input.key())
              + " makes "
              + name
              + " in src, which the next run would take as an input. Narrow the inputs with include, such as \"/*."
              + Names.extension(input.path())
              + "\".");
    }
  }
}
