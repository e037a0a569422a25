package dev.stet.slurm;

import dev.stet.job.StetException;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.scan.Names;
import dev.stet.spec.Draft;
import dev.stet.spec.Spec;
import dev.stet.spec.Work;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries to a node the settings that bear on one item. The values of {@code env} may be secret, so
 * they go in the task's environment and not in its order.
 */
final class JobCodec {
  /** Under their own names they would act on sbatch and the JVM, as they do not in a local run. */
  private static final String CARRIER = "STET_CARRIED_";

  private JobCodec() {}

  static Map<String, String> variables(Spec job) {
    Map<String, String> carried = new HashMap<>();
    job.env()
        .forEach(
            (name, value) ->
                carried.put(CARRIER + name, HexFormat.of().formatHex(Names.bytes(value))));
    return carried;
  }

  static void pack(Spec job, Packer to) {
    to.text(Names.whole(job.src())).text(Names.whole(job.directory()));
    to.text(Names.whole(job.state())).text(job.outName());
    pack(job.out().map(Names::whole), to);
    switch (job.work().orElseThrow()) {
      case Work.Command command -> pack(command.words(), to.count(0));
      case Work.Shell shell -> to.count(1).text(shell.line());
      case Work.Lambda _ -> throw new IllegalArgumentException("an action cannot leave its JVM");
    }
    to.count(job.stdout() ? 1 : 0).count(job.worker() ? 1 : 0).count(job.allowEmpty() ? 1 : 0);
    pack(job.companions(), to);
    pack(job.depends(), to);
    pack(job.dependsEnv(), to);
    pack(job.params().keySet(), to);
    job.params().values().forEach(to::text);
    pack(job.env().keySet(), to);
    pack(job.probe(), to);
    pack(job.recipeVersion(), to);
    pack(job.validate(), to);
    pack(job.failOnStderr(), to);
    pack(job.timeout().map(Duration::toString), to);
    to.text(job.settle().toString()).count(job.readers());
  }

  /** The job as a task runs it: one item at a time. */
  static Spec unpack(Unpacker from, Map<String, String> environment) {
    Draft job = new Draft(path(from.text()));
    job.directory = path(from.text());
    job.state = path(from.text());
    job.outName = from.text();
    job.out = optional(from).map(JobCodec::path).orElse(null);
    job.work = from.count() == 0 ? new Work.Command(texts(from)) : new Work.Shell(from.text());
    job.stdout = from.count() == 1;
    job.worker = from.count() == 1;
    job.allowEmpty = from.count() == 1;
    job.companions.addAll(texts(from));
    job.depends.addAll(texts(from));
    job.dependsEnv.addAll(texts(from));
    texts(from).forEach(name -> job.params.put(name, from.text()));
    texts(from).forEach(name -> job.env.put(name, carried(name, environment.get(CARRIER + name))));
    job.probe = optional(from).orElse(null);
    job.recipeVersion = optional(from).orElse(null);
    job.validate = optional(from).orElse(null);
    job.failOnStderr = optional(from).orElse(null);
    job.timeout = optional(from).map(Duration::parse).orElse(null);
    job.settle = Duration.parse(from.text());
    job.readers = from.smallCount();
    job.jobs = 1;
    return job.finish();
  }

  private static String carried(String name, @Nullable String hex) {
    if (hex == null) {
      throw StetException.invalid(
          "env", name + " did not reach the node. The cluster must allow sbatch --export=ALL.");
    }
    byte[] bytes = HexFormat.of().parseHex(hex);
    return Names.decode(bytes, 0, bytes.length);
  }

  private static Path path(String whole) {
    return Names.resolve(Path.of("/"), whole);
  }

  private static void pack(Optional<String> text, Packer to) {
    pack(text.map(List::of).orElse(List.of()), to);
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

  private static Optional<String> optional(Unpacker from) {
    return texts(from).stream().findFirst();
  }
}
