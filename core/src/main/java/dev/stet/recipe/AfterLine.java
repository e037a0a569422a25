package dev.stet.recipe;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.TemporaryOutputs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The job's {@code after} line, and what it depends on besides the outputs. */
public record AfterLine(Settings job, String line, RecipeFiles files) {
  /** A line may name a huge file that it writes, and an idle night should not read that. */
  private static final long LARGEST_READ = 16 << 20;

  /** The id of the line and the params that it uses. It is stored, so it must never change. */
  public long id() {
    List<String> fields = new ArrayList<>(List.of(line));
    job.get(Keys.PARAMS)
        .forEach(
            (name, value) -> {
              if (line.contains("{" + name + "}")) {
                fields.add(value);
              }
            });
    return Ids.of(fields);
  }

  /** The state of the line's variables and files, as texts that change when one of them does. */
  public List<String> dependencies(Function<String, @Nullable Digest> digests) throws IOException {
    List<String> fields = new ArrayList<>();
    job.get(Keys.ENV).forEach((name, value) -> Collections.addAll(fields, name, value));

    for (Map.Entry<String, Path> file : new TreeMap<>(files.namedByAfter()).entrySet()) {
      if (job.get(Keys.TEMPORARY) && isOutput(RealPaths.of(file.getValue()))) {
        // The file comes and goes, and the list of outputs covers it.
        continue;
      }
      TemporaryOutputs.Versions temporary =
          files.temporary().outputAt(Names.whole(file.getValue()));
      if (temporary != null) {
        Collections.addAll(fields, file.getKey(), temporary.known().digest().hex());
        continue;
      }
      Stamp stamp = Stat.of(file.getValue()).stamp();
      Digest digest =
          stamp.size() > LARGEST_READ ? null : digests.apply(Names.whole(file.getValue()));
      // The stamp stands in for the content, and the line itself reports a file that it cannot
      // read.
      String state =
          digest != null ? digest.hex() : stamp.size() + " " + stamp.mtime() + " " + stamp.ctime();
      Collections.addAll(fields, file.getKey(), state);
    }
    return fields;
  }

  private boolean isOutput(Path file) throws IOException {
    return job.runsInPlace()
        ? files.made().isOfThisStep(Names.whole(file))
        : file.startsWith(RealPaths.of(job.out().orElseThrow()));
  }

  /** Whether the line reads the list in which each path ends in a NUL. */
  public boolean usesNulList() {
    return line.contains("STET_OUTPUTS0");
  }
}
