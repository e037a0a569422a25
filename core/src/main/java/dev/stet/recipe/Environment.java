package dev.stet.recipe;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The variables that commands inherit. */
public final class Environment {
  private static final Map<String, String> INHERITED = read();

  /** The start script puts this before the name of a variable that the JVM cannot start with. */
  private static final String HIDDEN = "STET_CALLER_";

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
   * Undoes the start script's change of locale in a copy of this process's variables. The script
   * sets UTF-8 for the JVM, and leaves the caller's own value in a system property.
   */
  private static void restoreLocale(Map<String, String> variables) {
    String own = System.getProperty("stet.callerLocale");
    if (own == null) {
      return;
    }
    if (own.isEmpty()) {
      variables.remove("LC_ALL");
    } else {
      variables.put("LC_ALL", own);
    }
  }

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
      byte[] bytes = Files.readAllBytes(Path.of("/proc/self/environ"));
      for (String each : Names.decode(bytes, 0, bytes.length).split("\0", -1)) {
        int equals = each.indexOf('=');
        if (equals > 0) {
          variables.putIfAbsent(each.substring(0, equals), each.substring(equals + 1));
        }
      }
    } catch (IOException _) {
      // A JVM that has file capabilities may not read that file.
      variables.putAll(System.getenv());
    }
    restoreLocale(variables);
    return variables;
  }

  /**
   * The variables that a job's commands get. They have one locale whoever runs stet, so that cron
   * and a login shell make the same outputs.
   */
  public static Map<String, String> of(Settings job) {
    Map<String, String> variables = inherited();
    for (String name : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      String hidden = variables.remove(HIDDEN.concat(name));
      if (hidden != null) {
        variables.put(name, hidden);
      }
    }
    List<String> passed = job.get(Keys.DEPENDS_ENV);
    variables.keySet().removeIf(name -> isOfLocale(name) && !passed.contains(name));
    if (!passed.contains("LANG")) {
      variables.put("LANG", "C.UTF-8");
    }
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
