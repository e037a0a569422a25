package dev.stet.execute.slurm;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.job.StetException;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.process.Deadline;
import dev.stet.recipe.Recipe;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.MadeBySteps;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import dev.stet.store.ListedFile;
import dev.stet.store.Reading;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator tells one task, and its form in the spool.
 *
 * @param inputs what the node needs to find each, and to tell whether it sees the same as the
 *     coordinator
 * @param terms null for a task that only reads its inputs
 */
record TaskOrder(Settings job, List<Input> inputs, @Nullable Terms terms) {
  /** The prefix keeps a job's variables from acting on sbatch and on the node's JVM. */
  private static final String CARRIER = "STET_CARRIED_";

  /**
   * These values may be secret, so they travel in the task's environment and are never written to a
   * file.
   */
  private static final List<Setting<Map<String, String>>> CARRIED = List.of(Keys.ENV, Keys.PARAMS);

  private static final int SINGLE_FILE = 0;
  private static final int FILE_WITH_COMPANIONS = 1;
  private static final int WHOLE_FOLDER = 2;
  private static final int GROUP = 3;
  private static final int BROKEN = 4;
  private static final int ROW = 5;

  /**
   * What a task that processes items is told.
   *
   * @param recipe the coordinator's recipe, which the node's must equal
   * @param staging the folder in which the task makes its own staging folder
   * @param patience how long the node may wait to see an input as the coordinator did
   * @param until when {@code max-time} is up, in milliseconds. Slurm requires the clocks to agree.
   * @param attempt the value of STET_ATTEMPT for each of its items
   */
  record Terms(Recipe recipe, Path staging, Duration patience, long until, int attempt) {
    /** The time left by {@code max-time}, on this machine's clock. */
    Deadline maxTime() {
      return Deadline.after(
          Duration.ofNanos(TimeUnit.MILLISECONDS.toNanos(until - System.currentTimeMillis())));
    }
  }

  byte[] pack() {
    Packer to = new Packer();
    packJob(job, to);
    to.list(inputs, input -> packInput(input, to));
    to.truth(terms != null);
    if (terms != null) {
      to.recipe(terms.recipe).text(Names.whole(terms.staging));
      to.count(terms.patience.toMillis()).count(terms.until).count(terms.attempt);
    }
    return to.take();
  }

  /** Reads an order on a node. Its inputs count as seen at {@code seenAt}, in milliseconds. */
  static TaskOrder unpack(Unpacker from, long seenAt) {
    return new TaskOrder(
        unpackJob(from, System.getenv()),
        from.list(() -> unpackInput(from, seenAt)),
        from.truth() ? unpackTerms(from) : null);
  }

  private static Terms unpackTerms(Unpacker from) {
    return new Terms(
        from.recipe(),
        Names.path(from.text()),
        Duration.ofMillis(from.count()),
        from.count(),
        from.smallCount());
  }

  /** The variables that carry a job's {@link #CARRIED} values to its tasks. */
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

  /** Writes each row of {@link Keys} that nodes need. */
  static void packJob(Settings job, Packer to) {
    Settings absolute = job.with(Keys.STATE, Optional.of(new Location.Folder(job.state())));
    to.text(Names.whole(job.directory()));
    CARRIED.forEach(table -> to.names(job.get(table).keySet()));
    Map<String, String> fromFolders = new TreeMap<>();
    job.get(Keys.FROM_FOLDERS).forEach((step, folder) -> fromFolders.put(step, folder.text()));
    to.texts(fromFolders);
    to.list(job.get(Keys.PIPELINE_FOLDERS), folder -> to.text(Names.whole(folder)));
    MadeBySteps made = job.get(Keys.MADE_BY_STEPS);
    List.of(made.before(), made.beside(), made.after(), job.get(Keys.TYPED_NAMES))
        .forEach(to::names);
    for (Setting<?> row : Keys.TABLE.rows()) {
      if (row.isOnNodes()) {
        to.names(absolute.texts(row));
      }
    }
  }

  /** The job as a task runs it: one item at a time, which the coordinator may try again. */
  static Settings unpackJob(Unpacker from, Map<String, String> environment) {
    Path directory = Names.path(from.text());
    Settings job = Settings.DEFAULTS;
    for (Setting<Map<String, String>> table : CARRIED) {
      Map<String, String> values = new TreeMap<>();
      from.names().forEach(name -> values.put(name, carried(table, name, environment)));
      job = job.with(table, values);
    }
    Map<String, Location> fromFolders = new TreeMap<>();
    from.texts()
        .forEach(
            (step, folder) ->
                fromFolders.put(
                    step, Settings.DEFAULTS.withTexts(Keys.SRC, List.of(folder)).get(Keys.SRC)));
    job = job.with(Keys.FROM_FOLDERS, fromFolders).with(Keys.DIRECTORY, Optional.of(directory));
    job = job.with(Keys.PIPELINE_FOLDERS, from.list(() -> Names.path(from.text())));
    job =
        job.with(Keys.MADE_BY_STEPS, new MadeBySteps(from.names(), from.names(), from.names()))
            .with(Keys.TYPED_NAMES, from.names());
    for (Setting<?> row : Keys.TABLE.rows()) {
      if (row.isOnNodes()) {
        job = job.withTexts(row, from.names());
      }
    }
    return job.with(Keys.JOBS, job.get(Keys.CPUS).orElse(1)).with(Keys.RETRIES, 0).checked();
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
    return Names.decode(HexFormat.of().parseHex(hex));
  }

  static void packInput(Input input, Packer to) {
    to.text(input.path()).text(input.variant()).truth(input.isListed());
    RemoteReading.packStamp(input.stamp(), to);
    switch (input) {
      case Input.SingleFile file -> packListed(file.listed(), to.count(SINGLE_FILE));
      case Input.FileWithCompanions file ->
          packMembers(file.members(), to.count(FILE_WITH_COMPANIONS));
      case Input.WholeFolder folder -> packMembers(folder.members(), to.count(WHOLE_FOLDER));
      case Input.Group group ->
          to.count(GROUP).list(group.group(), member -> packInput(member, to));
      case Input.Row row -> to.count(ROW).word(row.modified());
      case Input.Broken broken -> to.count(BROKEN).text(broken.problem());
    }
  }

  static Input unpackInput(Unpacker from, long seenAt) {
    String path = from.text();
    String variant = from.text();
    Input.Origin origin = from.truth() ? Input.Origin.LISTING : Input.Origin.SHARE;
    Stamp stamp = RemoteReading.unpackStamp(from);
    return switch (from.smallCount()) {
      case SINGLE_FILE ->
          new Input.SingleFile(path, variant, stamp, seenAt, origin, unpackListed(from));
      case FILE_WITH_COMPANIONS ->
          new Input.FileWithCompanions(path, variant, stamp, seenAt, origin, unpackMembers(from));
      case WHOLE_FOLDER ->
          new Input.WholeFolder(path, variant, stamp, seenAt, origin, unpackMembers(from));
      case GROUP ->
          new Input.Group(
              path,
              variant,
              stamp,
              seenAt,
              origin,
              from.list(() -> unpackInput(from, seenAt)),
              null);
      case ROW -> new Input.Row(path, variant, stamp, from.word());
      default -> new Input.Broken(path, variant, from.text());
    };
  }

  private static void packMembers(List<Input.Member> members, Packer to) {
    to.list(
        members,
        member -> packListed(member.listed(), to.text(member.name()).truth(member.inDigest())));
  }

  /** The node stamps the members itself. */
  private static List<Input.Member> unpackMembers(Unpacker from) {
    return from.list(
        () ->
            new Input.Member(
                from.text(), Stamp.NONE, Reading.Part.Kind.FILE, from.truth(), unpackListed(from)));
  }

  private static void packListed(@Nullable ListedFile file, Packer to) {
    to.truth(file != null);
    if (file != null) {
      to.text(file.name()).count(file.size()).word(file.mtime());
      to.optional(file.digest(), to::digest).text(file.tag());
    }
  }

  private static @Nullable ListedFile unpackListed(Unpacker from) {
    return from.truth()
        ? new ListedFile(
            from.text(),
            from.count(),
            from.word(),
            from.truth() ? from.digest() : null,
            from.text())
        : null;
  }
}
