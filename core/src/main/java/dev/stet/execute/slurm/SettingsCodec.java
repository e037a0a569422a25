package dev.stet.execute.slurm;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Carries to a node each row of {@link Keys} that nodes need. The values of {@code env} and {@code
 * params} may be secret, so they travel in the task's environment and are never written to a file.
 */
final class SettingsCodec {
  /** The prefix keeps a job's variables from acting on sbatch and on the node's JVM. */
  private static final String CARRIER = "STET_CARRIED_";

  private static final List<Setting<Map<String, String>>> CARRIED = List.of(Keys.ENV, Keys.PARAMS);

  private SettingsCodec() {}

  static Map<String, String> variables(Settings job) {
    Map<String, String> carried = new HashMap<>();
    for (Setting<Map<String, String>> table : CARRIED) {
      job.get(table)
          .forEach(
              (name, value) ->
                  carried.put(carrier(table, name), HexFormat.of().formatHex(Names.bytes(value))));
    }
    return carried;
  }

  static void pack(Settings job, Packer to) {
    Settings absolute = job.with(Keys.STATE, Optional.of(new Location.Folder(job.state())));
    to.text(Names.whole(job.directory()));
    CARRIED.forEach(table -> pack(job.get(table).keySet(), to));
    Map<String, String> fromFolders = new TreeMap<>();
    job.get(Keys.FROM_FOLDERS).forEach((step, folder) -> fromFolders.put(step, folder.text()));
    to.texts(fromFolders);
    for (Setting<?> row : Keys.TABLE.rows()) {
      if (row.isOnNodes()) {
        pack(absolute.texts(row), to);
      }
    }
  }

  /** The job as a task runs it: one item at a time. */
  static Settings unpack(Unpacker from, Map<String, String> environment) {
    Path directory = Names.resolve(Path.of("/"), from.text());
    Settings job = Settings.DEFAULTS;
    for (Setting<Map<String, String>> table : CARRIED) {
      Map<String, String> values = new TreeMap<>();
      texts(from).forEach(name -> values.put(name, carried(table, name, environment)));
      job = job.with(table, values);
    }
    Map<String, Location> fromFolders = new TreeMap<>();
    from.texts()
        .forEach(
            (step, folder) ->
                fromFolders.put(
                    step, Settings.DEFAULTS.withTexts(Keys.SRC, List.of(folder)).get(Keys.SRC)));
    job =
        job.with(Keys.FROM_FOLDERS, fromFolders)
            .with(Keys.DIRECTORY, Optional.of(directory))
            .with(Keys.JOBS, 1);
    for (Setting<?> row : Keys.TABLE.rows()) {
      if (row.isOnNodes()) {
        job = job.withTexts(row, texts(from));
      }
    }
    return job.checked();
  }

  /** A param's name may hold characters that a variable's may not. */
  private static String carrier(Setting<?> table, String name) {
    return CARRIER + table.name() + "_" + HexFormat.of().formatHex(Names.bytes(name));
  }

  private static String carried(Setting<?> table, String name, Map<String, String> environment) {
    String hex = environment.get(carrier(table, name));
    if (hex == null) {
      throw StetException.invalid(
          table.name(),
          name + " did not reach the node. The cluster must allow sbatch --export=ALL.");
    }
    byte[] bytes = HexFormat.of().parseHex(hex);
    return Names.decode(bytes, 0, bytes.length);
  }

  private static void pack(Collection<String> texts, Packer to) {
    to.count(texts.size());
    texts.forEach(to::text);
  }

  private static List<String> texts(Unpacker from) {
    List<String> texts = new ArrayList<>();
    for (int left = from.smallCount(); left > 0; left--) {
      texts.add(from.text());
    }
    return texts;
  }
}
