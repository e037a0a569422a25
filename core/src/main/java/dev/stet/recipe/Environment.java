package dev.stet.recipe;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The variables that commands inherit. */
public final class Environment {
  /**
   * The system property by which a script that starts the JVM says that it hands on its caller's
   * variables. They come as Base64, in this many variables from STET_CALLER_1 on.
   */
  public static final String CALLER_PARTS = "stet.callerParts";

  private static final Map<String, String> INHERITED = read();

  /** Common libraries take the number of their threads from these. */
  private static final List<String> THREADS =
      List.of(
          "OMP_NUM_THREADS",
          "OPENBLAS_NUM_THREADS",
          "MKL_NUM_THREADS",
          "BLIS_NUM_THREADS",
          "VECLIB_MAXIMUM_THREADS",
          "NUMEXPR_NUM_THREADS",
          "NUMBA_NUM_THREADS",
          "GDAL_NUM_THREADS",
          "RAYON_NUM_THREADS",
          "POLARS_MAX_THREADS",
          "JULIA_NUM_THREADS",
          "GOMAXPROCS",
          "MAGICK_THREAD_LIMIT",
          "VIPS_CONCURRENCY");

  private Environment() {}

  /**
   * A copy of the caller's variables that keeps every byte, in the form that {@link Names} has. The
   * JDK's own copy replaces the bytes that its locale cannot decode.
   */
  public static Map<String, String> inherited() {
    return new LinkedHashMap<>(INHERITED);
  }

  private static Map<String, String> read() {
    Map<String, String> variables = new LinkedHashMap<>();
    try {
      byte[] bytes = callersBytes();
      for (String each : Names.decode(bytes).split("\0", -1)) {
        int equals = each.indexOf('=');
        if (equals > 0) {
          variables.putIfAbsent(each.substring(0, equals), each.substring(equals + 1));
        }
      }
    } catch (IOException _) {
      // A JVM that has file capabilities may not read that file.
      variables.putAll(System.getenv());
    }
    return variables;
  }

  private static byte[] callersBytes() throws IOException {
    int parts = Integer.getInteger(CALLER_PARTS, 0);
    if (parts == 0) {
      return Files.readAllBytes(Path.of("/proc/self/environ"));
    }
    StringBuilder text = new StringBuilder();
    for (int part = 1; part <= parts; part++) {
      text.append(System.getenv("STET_CALLER_".concat(Integer.toString(part))));
    }
    return Base64.getDecoder().decode(text.toString());
  }

  /**
   * The variables that a job's commands get. They have one locale and one folder whoever runs stet,
   * so that cron and a login shell make the same outputs.
   */
  public static Map<String, String> of(Settings job) {
    Map<String, String> variables = inherited();
    List<String> passed = job.get(Keys.DEPENDS_ENV);
    variables.keySet().removeIf(name -> isOfLocale(name) && !passed.contains(name));
    if (!passed.contains("LANG")) {
      variables.put("LANG", "C.UTF-8");
    }
    variables.remove("OLDPWD");
    variables.put("PWD", Names.whole(job.directory().normalize()));
    variables.putAll(job.get(Keys.ENV));
    return variables;
  }

  /**
   * The further variables that tell an item's command of its {@code cpus}. A variable that the job
   * names in {@code env} or {@code depends-env} keeps the value that the recipe has.
   */
  public static Map<String, String> ofCpus(Settings job) {
    String cpus = Integer.toString(job.cpus());
    Map<String, String> variables = new LinkedHashMap<>();
    for (String name : job.get(Keys.CPUS).isPresent() ? THREADS : List.<String>of()) {
      if (!job.get(Keys.ENV).containsKey(name) && !job.get(Keys.DEPENDS_ENV).contains(name)) {
        variables.put(name, cpus);
      }
    }
    variables.put("STET_CPUS", cpus);
    return variables;
  }

  public static boolean isOfThreads(String name) {
    return THREADS.contains(name);
  }

  public static boolean isOfLocale(String name) {
    return name.equals("LANG") || name.equals("LANGUAGE") || name.startsWith("LC_");
  }

  /** What is stored in the place of a variable's value, which may be a secret. */
  public static String digest(String name, String value) {
    return Ids.digestOf(List.of(name, value)).hex();
  }
}
