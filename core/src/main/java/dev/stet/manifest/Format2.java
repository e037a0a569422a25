package dev.stet.manifest;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Coverage;
import dev.stet.dependency.Dependencies;
import dev.stet.dependency.DependencySet;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import dev.stet.recipe.Recipe;
import dev.stet.report.Result;
import dev.stet.report.Usage;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The records of format 2, as the journal and the snapshot both hold them.
 *
 * <pre>
 * record  tag length key field...    an entry, a removal, a recipe, a set of dependencies or the job
 * field   tag length value           in the order of their tags; one that is absent has its default
 * </pre>
 *
 * <p>A later version adds a field or a kind of record under a new tag. A tag from {@link #OPTIONAL}
 * on is for what can be lost without making a result stale: a reader that does not know it skips
 * it. Any other unknown tag, status or kind is refused as too new.
 */
final class Format2 {
  static final int VERSION = 2;
  static final int OPTIONAL = 64;

  // The tags of records.
  static final int ENTRY = 1;
  private static final int REMOVAL = 2;
  private static final int SPLIT_RECIPE = 3;
  private static final int JOB = 4;
  private static final int DEPENDENCY_SET = 5;
  private static final int RECIPE = 6;

  // The fields of an entry. Its key is its path and status.
  private static final int FORCED = 1;
  private static final int ACCEPTED = 2;
  private static final int PARTS = 3;
  static final int DEPENDENCIES = 4;
  static final int MADE = 5;
  static final int OUTPUTS = 6;
  private static final int FAILURES = 7;
  private static final int OUTPUT_DETAILS = 8;
  private static final int SUCCESSORS = OPTIONAL;
  private static final int REWRITE = OPTIONAL + 1;
  static final int USAGE = OPTIONAL + 2;
  private static final int KNOWN_AS = OPTIONAL + 3;
  static final int FOR_CACHE = OPTIONAL + 4;

  // A recipe is all key, and has no fields yet.

  // The fields of the job record, which has no key.
  private static final int MOUNT = 1;
  private static final int AFTER = 2;
  private static final int AUDITED = 3;
  private static final int OWNER = 4;
  private static final int NAME_OF_OUT = OPTIONAL;
  private static final int UPGRADED = OPTIONAL + 1;

  // The flags at the start of MADE.
  static final int MTIME_SETTLED = 1;
  static final int STAT_SETTLED = 2;
  static final int OUTPUT_IS_PATH = 4;
  private static final int PARTS_UNKNOWN = 8;

  // These are stored by position: add to the end only.
  static final List<Entry.Status> STATUSES = List.of(Entry.Status.values());
  private static final List<Result> RESULTS =
      List.of(Result.PROCESSED, Result.REUSED, Result.ADOPTED, Result.RESTORED);

  private Format2() {}

  /** Applies the records that are left in {@code from}, and returns how many there were. */
  static int replay(Path file, Unpacker from, Changes into) {
    int records = 0;
    for (; from.hasMore(); records++) {
      int tag = from.smallCount();
      int end = from.end();
      switch (tag) {
        case ENTRY -> into.put(entry(file, from, end));
        case REMOVAL -> into.remove(from.text());
        case RECIPE -> into.add(recipe(file, from, end));
        case SPLIT_RECIPE -> OldRecords.addSplitRecipe(from, into);
        case JOB -> into.setJob(job(file, from, end));
        case DEPENDENCY_SET -> into.put(set(file, from, end));
        default -> checkOptional(file, tag);
      }
      from.skipTo(end);
    }
    return records;
  }

  static void writeRemoval(Packer to, String path) {
    int record = to.begin(REMOVAL);
    to.text(path).end(record);
  }

  static void write(Packer to, Entry entry) {
    int record = to.begin(ENTRY);
    to.text(entry.key()).count(STATUSES.indexOf(entry.status()));
    if (entry.forced()) {
      to.end(to.begin(FORCED));
    }
    if (entry.accepted() != 0) {
      int field = to.begin(ACCEPTED);
      to.word(entry.accepted()).end(field);
    }
    Entry.Made made = entry.made();
    if (made != null) {
      write(to, made, entry.key());
    }
    if (!entry.outputs().isEmpty()) {
      write(to, entry.outputs(), made);
    }
    Entry.Failures failures = entry.failures();
    if (failures != null) {
      int field = to.begin(FAILURES);
      to.word(failures.since()).count(failures.count()).text(failures.error()).end(field);
    }
    writeDetails(to, entry.outputs());
    writeSuccessors(to, entry.outputs());
    Entry.Rewrite rewrite = entry.rewrite();
    if (rewrite != null) {
      int field = to.begin(REWRITE);
      to.word(rewrite.recipe()).digest(rewrite.content()).end(field);
    }
    Usage usage = entry.usage();
    if (usage.peakBytes() != 0 || !usage.cpu().isZero()) {
      int field = to.begin(USAGE);
      to.usage(usage).end(field);
    }
    if (made != null && !made.knownAs().isEmpty()) {
      int field = to.begin(KNOWN_AS);
      made.knownAs().forEach(to::output);
      to.end(field);
    }
    if (made != null && (made.firstAt() != made.at() || made.ignored() != 0)) {
      int field = to.begin(FOR_CACHE);
      to.word(made.ignored()).word(made.firstAt()).end(field);
    }
    to.end(record);
  }

  /** Reads the next record of a block, which holds only entries. */
  static Entry entry(Path file, Unpacker block) {
    int tag = block.smallCount();
    if (tag != ENTRY) {
      throw StateErrors.tooNew(file, "holds a record with the tag " + tag);
    }
    return entry(file, block, block.end());
  }

  private static Entry entry(Path file, Unpacker from, int recordEnd) {
    String path = from.text();
    Entry.Status status = known(file, STATUSES, from.smallCount());
    boolean forced = false;
    long accepted = 0;
    List<Reading.Part> parts = List.of();
    Dependencies dependencies = Dependencies.NONE;
    Entry.Made made = null;
    List<Output> outputs = List.of();
    Entry.Failures failures = null;
    while (from.isBefore(recordEnd)) {
      int tag = from.smallCount();
      int end = from.end();
      switch (tag) {
        case FORCED -> forced = true;
        case ACCEPTED -> accepted = from.word();
        case PARTS -> parts = StoredParts.of(file, from.bytesUpTo(end));
        case DEPENDENCIES -> dependencies = dependencies(file, from);
        case MADE -> made = made(file, from, path, parts, dependencies);
        case OUTPUTS -> outputs = outputs(from, made);
        case OUTPUT_DETAILS -> outputs = withDetails(from, outputs);
        case SUCCESSORS -> outputs = withSuccessors(from, outputs);
        case FAILURES ->
            failures = new Entry.Failures(from.word(), from.smallCount(), from.text(), null);
        case USAGE -> made = requireNonNull(made).with(from.usage());
        case KNOWN_AS -> made = requireNonNull(made).knownAs(outputsUpTo(from, end));
        case FOR_CACHE -> made = requireNonNull(made).forCache(from.word(), from.word());
        case REWRITE -> failures = withRewrite(from, requireNonNull(failures));
        default -> checkOptional(file, tag);
      }
      from.skipTo(end);
    }
    return new Entry(path, status, made, outputs, forced, accepted, failures);
  }

  private static void write(Packer to, Entry.Made made, String path) {
    Reading reading = made.reading();
    List<Reading.Part> parts = reading.parts();
    if (!parts.isEmpty()) {
      int field = to.begin(PARTS);
      to.parts(parts).end(field);
    }
    if (!made.dependencies().isEmpty() || made.dependencies().coverage() != Coverage.OFF) {
      int field = to.begin(DEPENDENCIES);
      DependencyCodec.write(to, made.dependencies());
      to.end(field);
    }
    int field = to.begin(MADE);
    boolean outputIsPath = made.output().equals(path);
    to.count(
        (reading.mtimeSettled() ? MTIME_SETTLED : 0)
            | (reading.statSettled() ? STAT_SETTLED : 0)
            | (outputIsPath ? OUTPUT_IS_PATH : 0)
            | (OldRecords.lacksParts(reading) ? PARTS_UNKNOWN : 0));
    to.count(RESULTS.indexOf(made.result())).word(made.recipe()).digest(reading.digest());
    to.stamp(reading.stamp()).word(reading.readAt());
    if (!outputIsPath) {
      to.text(made.output());
    }
    to.word(made.at()).count(made.millis()).text(made.facts()).end(field);
  }

  private static Entry.Made made(
      Path file, Unpacker from, String path, List<Reading.Part> parts, Dependencies dependencies) {
    int flags = from.smallCount();
    Result result = known(file, RESULTS, from.smallCount());
    long recipe = from.word();
    Digest digest = from.digest();
    Stamp stamp = from.stamp();
    Reading reading =
        new Reading(
            digest,
            stamp,
            from.word(),
            (flags & MTIME_SETTLED) != 0,
            (flags & STAT_SETTLED) != 0,
            (flags & PARTS_UNKNOWN) != 0 ? OldRecords.UNKNOWN_PARTS : parts);
    String output = (flags & OUTPUT_IS_PATH) != 0 ? path : from.text();
    return new Entry.Made(
        recipe,
        reading,
        output,
        from.word(),
        from.count(),
        Usage.NONE,
        from.text(),
        result,
        dependencies);
  }

  /** The main output's name is stored as an empty text, since MADE already holds it. */
  private static void write(Packer to, List<Output> outputs, Entry.@Nullable Made made) {
    int field = to.begin(OUTPUTS);
    to.count(outputs.size());
    for (Output output : outputs) {
      to.text(made != null && output.name().equals(made.output()) ? "" : output.name());
      to.count(output.size()).word(output.mtime()).digest(output.digest());
    }
    to.end(field);
  }

  private static List<Output> outputs(Unpacker from, Entry.@Nullable Made made) {
    Output[] outputs = new Output[from.smallCount()];
    for (int i = 0; i < outputs.length; i++) {
      String stored = from.text();
      String name = stored.isEmpty() && made != null ? made.output() : stored;
      outputs[i] = new Output(name, from.count(), from.word(), from.digest());
    }
    return List.of(outputs);
  }

  /** Most outputs are no link and have no tag, and then the field is left out. */
  private static void writeDetails(Packer to, List<Output> outputs) {
    boolean any = false;
    for (Output output : outputs) {
      any |= output.link() || !output.tag().isEmpty();
    }
    if (any) {
      int field = to.begin(OUTPUT_DETAILS);
      outputs.forEach(output -> to.truth(output.link()).text(output.tag()));
      to.end(field);
    }
  }

  private static List<Output> withDetails(Unpacker from, List<Output> outputs) {
    List<Output> detailed = new ArrayList<>();
    for (Output plain : outputs) {
      detailed.add(
          new Output(
              plain.name(),
              plain.size(),
              plain.mtime(),
              plain.digest(),
              from.truth(),
              from.text()));
    }
    return detailed;
  }

  /** Only an item whose publishing was cut off has this field. */
  private static void writeSuccessors(Packer to, List<Output> outputs) {
    boolean any = false;
    for (Output output : outputs) {
      any |= !output.successors().isEmpty();
    }
    if (any) {
      int field = to.begin(SUCCESSORS);
      for (Output output : outputs) {
        to.list(output.successors().reversed(), to::output);
      }
      to.end(field);
    }
  }

  private static List<Output> withSuccessors(Unpacker from, List<Output> outputs) {
    List<Output> complete = new ArrayList<>();
    for (Output recorded : outputs) {
      Output output = recorded;
      for (int left = from.smallCount(); left > 0; left--) {
        output = output.succeededBy(from.output());
      }
      complete.add(output);
    }
    return complete;
  }

  private static List<Output> outputsUpTo(Unpacker from, int end) {
    List<Output> outputs = new ArrayList<>();
    while (from.isBefore(end)) {
      outputs.add(from.output());
    }
    return outputs;
  }

  private static Entry.Failures withRewrite(Unpacker from, Entry.Failures failures) {
    return new Entry.Failures(
        failures.since(),
        failures.count(),
        failures.error(),
        new Entry.Rewrite(from.word(), from.digest()));
  }

  private static Dependencies dependencies(Path file, Unpacker from) {
    try {
      return DependencyCodec.dependencies(from);
    } catch (IndexOutOfBoundsException _) {
      throw StateErrors.tooNew(file, "holds an unknown kind of dependency");
    }
  }

  static void write(Packer to, DependencySet set) {
    int record = to.begin(DEPENDENCY_SET);
    DependencyCodec.write(to, set);
    to.end(record);
  }

  private static DependencySet set(Path file, Unpacker from, int recordEnd) {
    try {
      DependencySet set = DependencyCodec.set(from);
      skipUnknownFields(file, from, recordEnd);
      return set;
    } catch (IndexOutOfBoundsException _) {
      throw StateErrors.tooNew(file, "holds an unknown kind of dependency");
    }
  }

  static void write(Packer to, Recipe recipe) {
    int record = to.begin(RECIPE);
    to.recipe(recipe).end(record);
  }

  private static Recipe recipe(Path file, Unpacker from, int recordEnd) {
    Recipe recipe = from.recipe();
    skipUnknownFields(file, from, recordEnd);
    return recipe;
  }

  private static void skipUnknownFields(Path file, Unpacker from, int recordEnd) {
    while (from.isBefore(recordEnd)) {
      checkOptional(file, from.smallCount());
      from.skipTo(from.end());
    }
  }

  static void write(Packer to, JobRecord job) {
    int record = to.begin(JOB);
    for (String mount : new TreeSet<>(job.mounts())) {
      int field = to.begin(MOUNT);
      to.text(mount).end(field);
    }
    int after = to.begin(AFTER);
    to.word(job.afterDone()).word(job.afterInputs()).end(after);
    int audited = to.begin(AUDITED);
    to.word(job.auditedAt()).end(audited);
    JobRecord.Owner owner = job.owner();
    if (owner != null) {
      int field = to.begin(OWNER);
      to.text(owner.fromState()).text(owner.directory());
      to.text(owner.jobFile()).text(owner.src()).end(field);
    }
    for (String name : job.namesOfOut()) {
      int field = to.begin(NAME_OF_OUT);
      to.text(name).end(field);
    }
    if (job.upgraded()) {
      to.end(to.begin(UPGRADED));
    }

    to.end(record);
  }

  private static JobRecord job(Path file, Unpacker from, int recordEnd) {
    Set<String> mounts = new HashSet<>();
    long afterDone = 0;
    long afterInputs = 0;
    long auditedAt = 0;
    JobRecord.Owner owner = null;
    List<String> namesOfOut = new ArrayList<>();
    boolean upgraded = false;

    while (from.isBefore(recordEnd)) {
      int tag = from.smallCount();
      int end = from.end();
      switch (tag) {
        case MOUNT -> mounts.add(from.text());
        case AFTER -> {
          afterDone = from.word();
          afterInputs = from.word();
        }
        case AUDITED -> auditedAt = from.word();
        case NAME_OF_OUT -> namesOfOut.add(from.text());
        case UPGRADED -> upgraded = true;

        case OWNER ->
            owner = new JobRecord.Owner(from.text(), from.text(), from.text(), from.text());
        default -> checkOptional(file, tag);
      }
      from.skipTo(end);
    }
    return new JobRecord(mounts, afterDone, afterInputs, auditedAt, owner, namesOfOut, upgraded);
  }

  private static void checkOptional(Path file, int unknownTag) {
    if (unknownTag < OPTIONAL) {
      throw StateErrors.tooNew(file, "holds a field with the tag " + unknownTag);
    }
  }

  private static <T> T known(Path file, List<T> values, int position) {
    if (position >= values.size()) {
      throw StateErrors.tooNew(file, "holds an entry in an unknown state");
    }
    return values.get(position);
  }
}
