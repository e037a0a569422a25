package dev.stet.execute.slurm;

import dev.stet.files.Names;
import dev.stet.recipe.Environment;
import dev.stet.recipe.Quoting;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The batch script, which starts a JVM like this one on the node. */
final class TaskScript {
  /** The status of a task whose node cannot see what it needs. */
  static final int UNSHARED = 66;

  private static final String ENTRY = "dev.stet.engine.SlurmTask";

  private TaskScript() {}

  /**
   * The script opens its log itself, since Slurm would fail a task whose node sees the folder late.
   * Listing the folder above makes NFS look again. A requeued task has been given up already.
   *
   * <p>Like the start script, it hands on the kernel's copy of its variables, and keeps from the
   * JVM those of Java's own that the JVM cannot start with.
   */
  static String of(Path spool) throws IOException {
    return String.format(
        Locale.ROOT,
        """
        #!/bin/sh
        [ "${SLURM_RESTART_COUNT:-0}" = 0 ] || exit 0
        stet_spool=%s stet_java=%s stet_waited=0
        until [ -e "$stet_spool/$SLURM_ARRAY_TASK_ID.log" ]; do
          [ $((stet_waited += 1)) -le %d ] || exit %d
          sleep 1
          ls "$stet_spool/.." "$stet_spool" >/dev/null 2>&1
        done
        exec >>"$stet_spool/$SLURM_ARRAY_TASK_ID.log" 2>&1
        [ -x "$stet_java" ] || { echo "there is no $stet_java on this node"; exit %4$d; }
        stet_parts=0
        for stet_part in $(PATH=/usr/bin:/bin:$PATH exec base64 -w 100000); do
          export "STET_CALLER_$((stet_parts += 1))=$stet_part"
        done </proc/self/environ
        export LC_ALL=C.UTF-8
        set -- %s "-D%s=$stet_parts" -cp %s %s "$stet_spool" "$SLURM_ARRAY_TASK_ID"
        if [ -n "${JAVA_TOOL_OPTIONS:-}${JDK_JAVA_OPTIONS:-}${_JAVA_OPTIONS:-}" ]; then
          export _JAVA_OPTIONS="${_JAVA_OPTIONS:-} -Dstet.hashInPlace=false"
          "$stet_java" --dry-run "$@" || unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
        fi
        exec "$stet_java" "$@"
        """,
        Quoting.quote(Names.whole(spool)),
        Quoting.quote(System.getProperty("java.home") + "/bin/java"),
        Spool.LAG.toSeconds(),
        UNSHARED,
        Quoting.quote(flags()),
        Environment.CALLER_PARTS,
        Quoting.quote(classPath()),
        ENTRY);
  }

  /** A task gets the start script's JVM flags, for its cache. Another program's may not suit it. */
  private static List<String> flags() throws IOException {
    Path own = Path.of("/proc/self/cmdline");
    if (System.getProperty(Environment.CALLER_PARTS) != null && Files.isReadable(own)) {
      List<String> words = List.of(Names.decode(Files.readAllBytes(own)).split("\0", -1));
      if (words.contains("-cp")) {
        return words.subList(1, words.indexOf("-cp"));
      }
    }
    return List.of("-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED");
  }

  /** A build tool or a container may have loaded the library from beyond the class path. */
  private static String classPath() throws IOException {
    List<String> entries = new ArrayList<>();
    for (ClassLoader loader = TaskScript.class.getClassLoader();
        loader instanceof URLClassLoader known;
        loader = loader.getParent()) {
      for (URL url : known.getURLs()) {
        if (url.getProtocol().equals("file")) {
          entries.add(fileOf(url));
        }
      }
    }
    entries.addAll(List.of(System.getProperty("java.class.path", "").split(File.pathSeparator)));
    for (String entry : System.getProperty("jdk.module.path", "").split(File.pathSeparator, -1)) {
      entries.add(entry);
      if (!entry.isEmpty() && Files.isDirectory(Path.of(entry))) {
        entries.add(entry + "/*");
      }
    }
    Set<String> absolute = new LinkedHashSet<>();
    for (String entry : entries) {
      if (!entry.isEmpty()) {
        absolute.add(Path.of(entry).toAbsolutePath().toString());
      }
    }
    return String.join(File.pathSeparator, absolute);
  }

  private static String fileOf(URL url) throws IOException {
    try {
      return Path.of(url.toURI()).toString();
    } catch (URISyntaxException e) {
      throw new IOException("the class path holds " + url + ", which a task cannot load", e);
    }
  }
}
