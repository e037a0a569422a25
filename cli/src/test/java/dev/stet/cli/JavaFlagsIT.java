package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No JVM flag of a user's or a site's keeps stet from running. {@link HashIT} covers crashes. */
class JavaFlagsIT extends InProject {
  @ParameterizedTest
  @CsvSource({
    "STET_JAVA_OPTS,    -XX:+UseParallelGC,                  true",
    "JAVA_TOOL_OPTIONS, -XX:+UseG1GC,                        true",
    "JDK_JAVA_OPTIONS,  -XX:+UseZGC,                         true",
    "_JAVA_OPTIONS,     -XX:+UseG1GC -Xmx64m,                true",
    "STET_JAVA_OPTS,    -Xint,                               true",
    "JAVA_TOOL_OPTIONS, -XX:TieredStopAtLevel=1,             true",
    "STET_JAVA_OPTS,    -Xmx2m,                              false",
    "STET_JAVA_OPTS,    -version,                            false",
    "STET_JAVA_OPTS,    -XX:+UseG1GC -XX:+UseParallelGC,     false",
    "JAVA_TOOL_OPTIONS, -XX:+UseConcMarkSweepGC,             false",
    "JAVA_TOOL_OPTIONS, -javaagent:missing.jar,              false",
    "JDK_JAVA_OPTIONS,  -Djava.security.manager=allow,       false",
    "_JAVA_OPTIONS,     -Xmx16m,                             false",
    "_JAVA_OPTIONS,     -Xshare:auto,                        false"
  })
  void stetRunsAndCommandsGetTheVariableUnchanged(String variable, String flags, boolean usable)
      throws Exception {
    fill(1, "input");
    write("work.sh", "#!/bin/sh\nenv | grep '^[A-Z_]*%s=' > \"$2\"\n".formatted(variable));
    Ran ran = ok("%s='%s' stet apply --json".formatted(variable, flags));
    ran.counts("processed", 1);
    assertThat(read("output/f00.txt")).isEqualTo(variable + "=" + flags + "\n");
    assertThat(ran.err().contains("stet runs without them")).as(ran.err()).isEqualTo(!usable);
  }
}
